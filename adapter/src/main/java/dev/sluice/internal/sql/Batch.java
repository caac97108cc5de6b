package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.TxOptions;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.connection.Transaction;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.sqltext.Placeholders;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.values.Snapshots;
import java.sql.BatchUpdateException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Runs one statement for many rows of arguments, so that all are stored or none. */
final class Batch<K> {
  /** Rows sent at once, which with their bytes bounds the driver's memory. */
  private static final int CHUNK = 1000;

  private static final String SAVEPOINT = "sluice_batch";

  private final Call call;

  /** Null unless the caller wants each row's key, in place of its count. */
  private final @Nullable GeneratedKeys<K> generated;

  private final List<K> keys = new ArrayList<>();
  private final LongStream.Builder counts = LongStream.builder();
  private long sent;

  /** Names the rows that the last failure is about. */
  private String where = "";

  /** A batch's SQL as the driver gets it, and its rows of arguments in the order of the marks. */
  record Input(String sql, Iterator<@Nullable Object[]> rows) {}

  private Batch(Call call, @Nullable GeneratedKeys<K> generated) {
    this.call = call;
    this.generated = generated;
  }

  long[] counts() {
    return counts.build().toArray();
  }

  List<K> keys() {
    return keys;
  }

  /** Runs in the current transaction, or else in one of its own. The caller holds the lock. */
  static <K> Batch<K> run(
      ApiHandle connection,
      StatementRunner runner,
      Deadline deadline,
      Input input,
      @Nullable GeneratedKeys<K> generated)
      throws SQLException {
    Transaction transaction = runner.transaction();
    runner.checkContext(SqlTraits.WRITE, deadline);
    boolean isOutside = transaction.isAutoCommit();
    boolean isRaw = isOutside && isInRawTransaction(connection.borrow().name(), runner, deadline);
    JdbcAction undo =
        isRaw
            ? runner.call(
                deadline, null, () -> runner.dialect().transactions().setRawSavepoint(SAVEPOINT))
            : null;
    if (isOutside && !isRaw) {
      connection.begin(TxOptions.DEFAULT, deadline);
    }
    Call call =
        generated == null
            ? Call.of(connection, deadline, input.sql, null)
            : generated.prepare(connection, deadline, input.sql, null);
    Batch<K> batch = new Batch<>(call, generated);
    try {
      while (input.rows.hasNext()) {
        batch.sendChunk(input.rows);
      }
    } catch (SQLException | RuntimeException e) {
      // The database might commit the rows that got through.
      if (undo != null) {
        runner.tidyOrDrop(connection.callOptions(), undo);
      }
      connection.setRollbackOnly(
          e instanceof SQLException failure ? failure : new SQLException(e.toString(), e));
      if (e instanceof SQLException failure) {
        throw batch.call.failure(failure, batch.where);
      }
      throw e;
    }
    if (isOutside && !isRaw) {
      connection.commitAndEnd(deadline);
    }
    return batch;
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

  /** A wrong guess would either store half of the batch, or commit the caller's transaction. */
  private static boolean isInRawTransaction(
      PoolName pool, StatementRunner runner, Deadline deadline) throws SQLException {
    if (!runner.transaction().mayBeRaw()) {
      return false;
    }
    runner.drainRows(deadline);
    return runner
        .call(deadline, null, runner.dialect().transactions()::isInRawTransaction)
        .orElseThrow(
            () ->
                pool.failure(
                    "after SQL such as BEGIN or SET AUTOCOMMIT, this driver does not show whether a transaction is open, so a batch could be half stored. Nothing was sent. Use begin() or inTransaction() instead of that SQL.",
                    "25000"));
  }

  private void sendChunk(Iterator<@Nullable Object[]> rows) throws SQLException {
    // Gathered first, since the caller's iterator may itself use the connection.
    List<@Nullable Object[]> chunk = new ArrayList<>();
    Snapshots snapshots = new Snapshots();
    long bytes = 0;
    // A value that cannot be copied is sent before the iterator can touch it.
    while (chunk.size() < CHUNK
        && bytes < MemoryLimits.TRANSFER
        && snapshots.areComplete()
        && rows.hasNext()) {
      @Nullable Object[] row = converted(rows.next());
      chunk.add(snapshots.of(row));
      bytes += Snapshots.sizeOf(row);
    }
    boolean canBatch = chunk.stream().allMatch(call.connection().dialect().values()::canBatch);
    if (generated == null) {
      for (int count : call.runUnbound(driver -> send(driver, chunk, canBatch))) {
        counts.add(count);
      }
    } else if (canBatch && generated.comeFromBatches()) {
      @SuppressWarnings("ArrayRecordComponent") // It is never compared.
      record Sent(int[] counts, ResultSet keys) {}
      Sent result =
          call.runUnbound(driver -> new Sent(send(driver, chunk, true), driver.getGeneratedKeys()));
      keys.addAll(generated.ofBatch(call, result.keys, result.counts));
    } else {
      // Other drivers give only a batch's last key, or count on from its first.
      for (int row = 0; row < chunk.size(); row++) {
        try {
          keys.add(generated.insert(call.with(chunk.get(row)), true));
        } catch (SQLException e) {
          failedAt(row, chunk.size());
          throw e;
        }
      }
    }
    sent += chunk.size();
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

  /** Notes a failure of the chunk's row at {@code index}, or of any of its rows if that is -1. */
  private void failedAt(int index, int size) {
    where =
        index < 0 && size > 1
            ? String.format(Locale.ROOT, "in rows %,d to %,d of the batch: ", sent + 1, sent + size)
            : String.format(
                Locale.ROOT,
                "in row %,d of the batch (index %d): ",
                sent + Math.max(0, index) + 1,
                sent + Math.max(0, index));
  }

  private int[] send(PreparedStatement driver, List<@Nullable Object[]> chunk, boolean canBatch)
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
      failedAt(row < chunk.size() ? row : inBatch, chunk.size());
      throw e;
    }
  }
}
