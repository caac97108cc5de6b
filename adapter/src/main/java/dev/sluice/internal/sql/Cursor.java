package dev.sluice.internal.sql;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.borrow.Purpose;
import dev.sluice.internal.borrow.ResultHandle;
import dev.sluice.internal.jdbc.ConnectionWrapper;
import dev.sluice.internal.values.RowCopy;
import dev.sluice.internal.values.RowReader;
import java.lang.reflect.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Moves through the rows of a result set, or of a copy of its remaining rows. */
class Cursor extends RowReader {
  private static final int ROW_BYTES = 16;

  private final ApiHandle connection;
  private final ResultHandle rows;
  private final ResultSet driver;
  private final Deadline deadline;
  private boolean onRow;
  private @Nullable ConnectionWrapper jdbc;

  /** Null while the rows come from the driver. */
  private @Nullable RowCopy copy;

  Cursor(ApiHandle connection, ResultHandle rows, Deadline deadline) throws SQLException {
    super(
        rows.delegate(),
        connection.borrow().name(),
        connection.callOptions().converters(),
        connection.dialect().values());
    this.connection = connection;
    this.rows = rows;
    this.deadline = deadline;
    driver = rows.delegate();
  }

  @Override
  protected final @Nullable ResultSet driversRow() {
    return onRow && copy == null && !rows.hasEnded() ? driver : null;
  }

  @Override
  protected final @Nullable RowCopy copiedRow() {
    return onRow ? copy : null;
  }

  @Override
  protected final void checkReadable() throws SQLException {
    checkOpen();
    if (copy == null && onRow) {
      rows.checkOpen();
    }
  }

  @Override
  protected final SQLException lost(SQLException e) {
    return rows.failed(e);
  }

  /** A large object must not outlast the borrow, and so gets the wrapper that JDBC's would have. */
  @Override
  protected final @Nullable Object fromDriver(int column, Class<?> type) throws SQLException {
    Object value = driver.getObject(column, type);
    if (!(value instanceof Array || value instanceof Blob || value instanceof Clob)) {
      return value;
    } else if (jdbc == null) {
      jdbc =
          connection.open(
              ConnectionWrapper.OPENER, Purpose.JDBC, connection.callOptions(), deadline);
    }
    return jdbc.wrap(value, type);
  }

  /** Moves on under the deadline of the call that made it. */
  final boolean advance() throws SQLException {
    return advance(deadline);
  }

  final boolean advance(Deadline within) throws SQLException {
    boolean wasOnRow = onRow;
    onRow = false;
    if (copy != null) {
      if (wasOnRow) {
        copy.dropFirst();
      }
      onRow = !copy.isEmpty();
      copy = onRow || copy.isWhole ? copy : null;
    }
    if (copy == null) {
      onRow = fetch(within);
    }
    if (!onRow) {
      ended();
    }
    return onRow;
  }

  private boolean fetch(Deadline within) throws SQLException {
    boolean more = rows.next(within);
    if (more) {
      fetched(driver);
      count(ROW_BYTES + 8L * labels().length);
    }
    return more;
  }

  /** Hears of each row that the driver gives. */
  void fetched(ResultSet driver) throws SQLException {}

  /** Hears that there are no more rows, and throws if that is for a failure. */
  void ended() throws SQLException {}

  /**
   * Copies the remaining rows, as far as they can be read, and closes the result set. Returns
   * false, with the rest still open, if they are too many.
   */
  final boolean copyRest(Deadline within) throws SQLException {
    RowCopy rest = copy != null ? copy : new RowCopy();
    try {
      rest.isWhole = true;
      describe();
      if (onRow && copy == null) {
        copyTo(rest);
      }
      while (!rest.isFull() && fetch(within)) {
        copyTo(rest);
      }
      rest.isWhole = !rest.isFull();
      return rest.isWhole;
    } finally {
      onRow &= !rest.isEmpty();
      copy = rest;
      if (rest.isWhole) {
        rows.close();
      }
    }
  }

  /** Throws if the rows can no longer be read. */
  void checkOpen() throws SQLException {
    rows.checkOpen();
  }
}
