package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.sqltext.Placeholders;
import dev.sluice.internal.values.Snapshots;
import java.sql.BatchUpdateException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Runs one statement for many rows of arguments, so that all are stored or none. */
final class Batch<K> {
  /** Rows sent at once, which with their bytes bounds the driver's memory. */
  static final int CHUNK = 1000;

  private final Call call;

  /** Null unless the caller wants each row's key, in place of its count. */
  private final @Nullable GeneratedKeys<K> generated;

  private final List<K> keys = new ArrayList<>();
  private final LongConsumer counts;
  private long sent;

  /** The place in its chunk of the row that has failed, or -1 if that is not known. */
  private int failedRow = -1;

  /** A batch's SQL as the driver gets it, and its rows of arguments in the order of the marks. */
  record Input(String sql, Iterator<@Nullable Object[]> rows) {}

  /** What a batch gives: each row's count, or else its key. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Result<K>(long[] counts, List<K> keys) {}

  /** Creates one that tells {@code counts} how many rows each run of the statement affects. */
  Batch(Call call, @Nullable GeneratedKeys<K> generated, LongConsumer counts) {
    this.call = call;
    this.generated = generated;
    this.counts = counts;
  }

  /** Runs in the current transaction, or else in one of its own. */
  static <K> Result<K> run(
      ApiHandle connection, Deadline deadline, Input input, @Nullable GeneratedKeys<K> generated)
      throws SQLException {
    return AllOrNothing.run(
        connection,
        deadline,
        () -> {
          Call call =
              generated == null
                  ? Call.of(connection, deadline, input.sql, null)
                  : generated.prepare(connection, deadline, input.sql, null);
          LongStream.Builder counts = LongStream.builder();
          Batch<K> batch = new Batch<>(call, generated, counts);
          while (input.rows.hasNext()) {
            batch.send(batch.gather(input.rows, CHUNK), batch::sendAsBatch);
          }
          return new Result<>(counts.build().toArray(), batch.keys);
        });
  }

  /** Returns the input for rows that are records or maps. */
  static Input named(ApiHandle connection, String sql, Iterator<?> rows) {
    Placeholders text = Placeholders.of(sql, connection.dialect().syntax());
    List<Placeholders.Place> names = text.named();
    PoolName pool = connection.borrow().name();
    Iterator<@Nullable Object[]> values =
        new Iterator<>() {
          @Override
          public boolean hasNext() {
            return rows.hasNext();
          }

          @Override
          public @Nullable Object[] next() {
            Object row = rows.next();
            if (names.isEmpty() && row instanceof Record components) {
              return Fields.inOrder(components);
            } else if (names.isEmpty() || !Fields.areIn(row)) {
              throw new DatabaseException(
                  pool.prefix()
                      + "batchOf takes records, or maps for SQL with :names. Use batch for arrays.");
            }
            return Fields.byName(new Object[] {row}, names, pool);
          }
        };
    return new Input(text.withoutNames(), values);
  }

  /** Takes the next chunk. That comes first, since the caller's iterator may use the connection. */
  List<@Nullable Object[]> gather(Iterator<@Nullable Object[]> rows, int most) {
    List<@Nullable Object[]> chunk = new ArrayList<>();
    Snapshots snapshots = new Snapshots();
    long bytes = 0;
    // A value that cannot be copied is sent before the iterator can touch it.
    while (chunk.size() < most
        && bytes < MemoryLimits.TRANSFER
        && snapshots.areComplete()
        && rows.hasNext()) {
      @Nullable Object[] row = converted(rows.next());
      chunk.add(snapshots.of(row));
      bytes += Snapshots.sizeOf(row);
    }
    return chunk;
  }

  /** A way to store a chunk. */
  interface Sender {
    void send(List<@Nullable Object[]> chunk) throws SQLException;
  }

  /** Stores the next chunk, or throws a failure that names its row. */
  void send(List<@Nullable Object[]> chunk, Sender sender) {
    try {
      sender.send(chunk);
      sent += chunk.size();
    } catch (SQLException e) {
      throw call.failure(e, where(chunk.size()));
    }
  }

  void failedAt(int row) {
    failedRow = row;
  }

  void sendAsBatch(List<@Nullable Object[]> chunk) throws SQLException {
    boolean canBatch = chunk.stream().allMatch(call.connection().dialect().values()::canBatch);
    if (generated == null) {
      for (int count : call.runUnbound(driver -> execute(driver, chunk, canBatch))) {
        counts.accept(count);
      }
    } else if (canBatch && generated.comeFromBatches()) {
      @SuppressWarnings("ArrayRecordComponent") // It is never compared.
      record Sent(int[] counts, ResultSet keys) {}
      Sent result =
          call.runUnbound(
              driver -> new Sent(execute(driver, chunk, true), driver.getGeneratedKeys()));
      keys.addAll(generated.ofBatch(call, result.keys, result.counts));
    } else {
      // Other drivers give only a batch's last key, or count on from its first.
      for (int row = 0; row < chunk.size(); row++) {
        try {
          keys.add(generated.insert(call.with(chunk.get(row)), true));
        } catch (SQLException e) {
          failedRow = row;
          throw e;
        }
      }
    }
  }

  private @Nullable Object[] converted(@Nullable Object @Nullable [] row) {
    ApiHandle connection = call.connection();
    Arguments arguments =
        Arguments.of(
            call.sql(),
            row,
            connection.dialect().syntax(),
            connection.callOptions().converters(),
            call.pool());
    if (!arguments.sql().equals(call.sql())) {
      throw Arguments.refusal(
          call.pool(),
          "a batch runs the same SQL for each row, so a row cannot fill an IN list or :names. Use exec for a list, and batchOf for names.");
    }
    return arguments.normalized(
        connection.dialect().values(), connection.callOptions().converters(), call.pool());
  }

  private String where(int size) {
    int index = failedRow;
    return index < 0 && size > 1
        ? String.format(Locale.ROOT, "in rows %,d to %,d of the batch: ", sent + 1, sent + size)
        : String.format(
            Locale.ROOT,
            "in row %,d of the batch (index %d): ",
            sent + Math.max(0, index) + 1,
            sent + Math.max(0, index));
  }

  private int[] execute(PreparedStatement driver, List<@Nullable Object[]> chunk, boolean canBatch)
      throws SQLException {
    Dialect dialect = call.connection().dialect();
    int[] oneByOne = canBatch ? null : new int[chunk.size()];
    int row = 0;
    call.statement().willBatch();
    try {
      for (; row < chunk.size(); row++) {
        // Else a short row would silently take the rest of its values from the row before.
        driver.clearParameters();
        call.bind(chunk.get(row));
        if (oneByOne == null) {
          driver.addBatch();
        } else {
          oneByOne[row] = driver.executeUpdate();
        }
      }
      return oneByOne == null ? driver.executeBatch() : oneByOne;
    } catch (SQLException e) {
      int inBatch = e instanceof BatchUpdateException batch ? dialect.failedRow(batch, row) : -1;
      failedRow = row < chunk.size() ? row : inBatch;
      throw e;
    }
  }
}
