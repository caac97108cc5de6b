package dev.sluice.internal.values;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Types;
import java.time.Duration;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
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

  public SqlServerValues() {
    super("com.microsoft.sqlserver.", "microsoft.sql.");
    types.accept(SQLXML.class);
    types.refuse(Duration.class, Period.class);
    // The driver would send a DATETIME, which rounds to 1/300 s.
    types
        .add(LocalTime.class)
        .binds((statement, at, time) -> statement.setString(at, time.format(TIME)));
    // A column without a zone drops the offset.
    types
        .add(OffsetDateTime.class, DATETIMEOFFSET)
        .binds(
            (statement, at, moment) ->
                statement.setObject(at, moment.withOffsetSameInstant(ZoneOffset.UTC)))
        .reads(as(OffsetDateTime.class));
  }

  /** The driver would send a VARBINARY, which converts to no date and no floating-point number. */
  @Override
  void bindNull(PreparedStatement statement, int index, int type) throws SQLException {
    if (type == Types.NULL) {
      statement.setObject(index, null);
    } else {
      statement.setNull(index, type);
    }
  }

  @Override
  ZoneRules askZone() {
    return ZoneOffset.UTC.getRules();
  }
}
