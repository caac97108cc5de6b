package dev.sluice.internal.values;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;

/** Values on SQLite, where a column may hold a value of any type. */
public final class SqliteValues extends ValueMapping {

  @Override
  ZoneRules askZone() {
    // As its own date functions have it.
    return ZoneOffset.UTC.getRules();
  }

  @Override
  public boolean hasFixedTypes() {
    return false;
  }

  /** The driver would send NULL. */
  @Override
  public void checkCount(PreparedStatement statement, int arguments) throws SQLException {
    countParameters(statement, arguments);
  }

  @Override
  void bindOther(PreparedStatement statement, int index, Object value) throws SQLException {
    if ((value instanceof Double || value instanceof Float)
        && Double.isNaN(((Number) value).doubleValue())) {
      throw new SQLException("SQLite would store NaN as NULL.", "22003");
    }
    super.bindOther(statement, index, value);
  }
}
