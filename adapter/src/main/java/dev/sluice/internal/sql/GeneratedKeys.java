package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.NoRowsException;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.connection.StatementHints;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.dialect.ResultRules.KeySource;
import dev.sluice.internal.sqltext.InsertText;
import dev.sluice.internal.sqltext.Trait;
import dev.sluice.internal.values.RowReader;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs an insert, and gives the value that the row just inserted has in one column.
 *
 * @param column as the driver wants it named
 */
record GeneratedKeys<K>(Dialect dialect, String column, Class<K> type) {
  static <K> GeneratedKeys<K> of(Dialect dialect, String keyColumn, Class<K> type) {
    return new GeneratedKeys<>(
        dialect,
        dialect.results().keyColumn(keyColumn.strip()),
        Objects.requireNonNull(type, "type"));
  }

  /**
   * Prepares an insert so that it gives its key, or throws if the database cannot give that one.
   */
  Call prepare(
      ApiHandle connection, Deadline deadline, String sql, @Nullable Object @Nullable [] args)
      throws SQLException {
    KeySource source = dialect.results().keySource();
    Call call =
        Call.of(
            connection,
            deadline,
            sql,
            args,
            List.of(column),
            (driver, text) ->
                source == KeySource.RETURNING
                    ? driver.prepareStatement(InsertText.returning(text, column, dialect.syntax()))
                    // A driver may add to it, and a comment may end its last line.
                    : driver.prepareStatement(text + "\n", new String[] {column}));
    boolean mayBeNull = source == KeySource.AUTO_INCREMENT_OR_NULL;
    if ((source == KeySource.AUTO_INCREMENT || mayBeNull) && !isAutoIncrement(call)) {
      throw call.pool()
          .failure(
              "this database reports only an insert's auto-increment value, and \"%s\" is not that column. Nothing was sent. Make the value yourself, or select it afterwards."
                  .formatted(column),
              "0A000");
    }
    return call;
  }

  /**
   * Runs one that has been prepared so.
   *
   * @param isInBatch whether a second key is a failure, since it would pass for the next row's
   */
  K insert(Call call, boolean isInBatch) throws SQLException {
    KeySource source = dialect.results().keySource();
    if (source == KeySource.RETURNING) {
      return Queries.read(
          call,
          call.run(call::query),
          Deadline.NONE,
          cursor -> only(returned(cursor), cursor, isInBatch));
    }
    boolean mayBeNull = source == KeySource.AUTO_INCREMENT_OR_NULL;
    int[] count = {0};
    ResultSet keys =
        call.run(
                driver -> {
                  count[0] = driver.executeUpdate();
                  boolean isNone = count[0] == 0 && source != KeySource.NAMED_COLUMN && !mayBeNull;
                  return isNone
                      ? Optional.<ResultSet>empty()
                      : Optional.ofNullable(driver.getGeneratedKeys());
                })
            .orElseThrow(() -> noKey(call.pool().prefix()));
    return Queries.read(
        call,
        keys,
        Deadline.NONE,
        cursor -> {
          onKey(cursor);
          if (mayBeNull && cursor.get(1, Object.class) == null) {
            throw noKey(cursor.prefix());
          }
          K key = cursor.get(1, type);
          if (dialect.results().mayRepeatKey(call.text(), count[0])
              || (dialect.has(Quirk.KEYS_OVERFLOW) && String.valueOf(key).startsWith("-"))
              || (source == KeySource.UNKNOWN
                  && !cursor.labels()[0].equalsIgnoreCase(column)
                  && !isAutoIncrement(call))) {
            throw new RowReader.Mismatch(
                cursor.prefix() + "the driver's key may not be this insert's \"" + column + "\".",
                null);
          }
          // MariaDB's driver gives only the first key. An upsert counts a changed row twice.
          if (isInBatch
              && source == KeySource.AUTO_INCREMENT
              && count[0] > (call.text().has(Trait.UPSERTS) ? 2 : 1)) {
            throw notOneEach(cursor.prefix());
          }
          return only(key, cursor, isInBatch);
        });
  }

  /** Returns the key from the rows of a RETURNING clause. */
  K returned(Cursor cursor) throws SQLException {
    return onKey(cursor).get(column, type);
  }

  private K only(K key, Cursor cursor, boolean isInBatch) throws SQLException {
    if (isInBatch && cursor.advance()) {
      throw notOneEach(cursor.prefix());
    }
    return key;
  }

  /** Returns whether the driver reports the database's own key for each row of a JDBC batch. */
  boolean comeFromBatches() {
    return dialect.results().keySource() == KeySource.NAMED_COLUMN;
  }

  /** Returns the keys of such a batch, which has just run with these update counts. */
  List<K> ofBatch(Call call, ResultSet keys, int[] counts) throws SQLException {
    return Queries.read(
        call,
        keys,
        Deadline.NONE,
        cursor -> {
          List<K> all = new ArrayList<>();
          while (cursor.advance()) {
            all.add(cursor.get(1, type));
          }
          if (all.size() != counts.length || IntStream.of(counts).anyMatch(count -> count != 1)) {
            throw notOneEach(cursor.prefix());
          }
          return all;
        });
  }

  private static DatabaseException notOneEach(String prefix) {
    return new DatabaseException(
        prefix + "a batch gives keys only where each row of arguments inserts exactly one row.",
        "21000",
        null,
        false);
  }

  private Cursor onKey(Cursor cursor) throws SQLException {
    if (!cursor.advance()) {
      throw noKey(cursor.prefix());
    }
    return cursor;
  }

  private NoRowsException noKey(String prefix) {
    return new NoRowsException(
        "%sthe insert ran, but gave no value for %s, as when it inserts no row."
            .formatted(prefix, column));
  }

  /** Asks once for as long as the statement is cached. */
  private boolean isAutoIncrement(Call insert) throws SQLException {
    StatementHints hints = insert.hints();
    String table = hints.keyIsAutoIncrement ? "" : InsertText.table(insert.sql(), dialect.syntax());
    if (!table.isEmpty()) {
      String none = "select * from " + table + " where 1 = 0";
      Call probe = Call.of(insert.connection(), insert.deadline(), none, new Object[0]);
      hints.keyIsAutoIncrement =
          probe.runAhead(
              driver -> {
                try (ResultSet rows = driver.executeQuery()) {
                  ResultSetMetaData columns = rows.getMetaData();
                  return columns.isAutoIncrement(rows.findColumn(column));
                }
              });
    }
    return hints.keyIsAutoIncrement;
  }
}
