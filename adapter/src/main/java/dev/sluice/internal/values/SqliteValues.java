package dev.sluice.internal.values;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;

/** Values on SQLite, where a column may hold a value of any type. */
public final class SqliteValues extends ValueMapping {
  public SqliteValues() {
    // The driver stores the toString() of any class that it does not know. That suits UUID and
    // java.time, and not these.
    types.refuse(Blob.class, Clob.class, Reader.class);
    types.add(Float.class).binds(SqliteValues::bindFloating);
    types.add(Double.class).binds(SqliteValues::bindFloating);
    types.add(InputStream.class).binds(SqliteValues::bindStream);
    otherColumns.shows(
        (rows, at) -> rows.getObject(at) instanceof byte[] bytes ? bytes : rows.getString(at));
  }

  @Override
  ZoneRules askZone() {
    // As its own date functions have it.
    return ZoneOffset.UTC.getRules();
  }

  @Override
  boolean hasYear(int year) {
    return true;
  }

  @Override
  boolean hasFixedTypes() {
    return false;
  }

  /** The driver would send NULL. */
  @Override
  void checkCount(PreparedStatement statement, int arguments) throws SQLException {
    countParameters(statement, arguments);
  }

  private static void bindFloating(PreparedStatement statement, int index, Number number)
      throws SQLException {
    if (Double.isNaN(number.doubleValue())) {
      throw new SQLException("SQLite would store NaN as NULL.", "22003");
    }
    statement.setObject(index, number);
  }

  /** The driver takes a stream only with its length. */
  private static void bindStream(PreparedStatement statement, int index, InputStream bytes)
      throws SQLException {
    try {
      statement.setBytes(index, bytes.readAllBytes());
    } catch (IOException e) {
      throw new SQLException("argument " + index + " could not be read: " + e, "22000", e);
    }
  }
}
