package dev.sluice.internal.values;

import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneRules;
import java.util.Locale;

/**
 * A session of SQL Server has no time zone, so a column without one holds a moment as its time in
 * UTC.
 */
public final class SqlServerValues extends ValueMapping {
  private static final int DATETIMEOFFSET = -155;

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH:mm:ss.SSSSSSS", Locale.ROOT);

  @Override
  ZoneRules askZone() {
    return ZoneOffset.UTC.getRules();
  }

  @Override
  void bindOther(PreparedStatement statement, int index, Object value) throws SQLException {
    if (value instanceof OffsetDateTime moment) {
      // Such a column drops the offset.
      statement.setObject(index, moment.withOffsetSameInstant(ZoneOffset.UTC));
    } else if (value instanceof LocalTime time) {
      // The driver would send a DATETIME, which rounds to 1/300 s.
      statement.setString(index, time.format(TIME));
    } else {
      super.bindOther(statement, index, value);
    }
  }

  @Override
  public Reader reader(ResultSetMetaData columns, int column) throws SQLException {
    return columns.getColumnType(column) == DATETIMEOFFSET
        ? (rows, at) -> rows.getObject(at, OffsetDateTime.class)
        : super.reader(columns, column);
  }
}
