package dev.sluice.internal.values;

import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Values through Oracle's driver. */
public final class OracleValues extends ValueMapping {
  private static final int TIMESTAMP_WITH_LOCAL_ZONE = -102;
  private static final int TIMESTAMP_WITH_ZONE = -101;

  private final SessionQuery session;

  public OracleValues(SessionQuery session) {
    this.session = session;
  }

  @Override
  @Nullable ZoneRules askZone() throws SQLException {
    String name = session.strings("select sessiontimezone from dual").get(0).strip();
    try {
      return ZoneId.of(name).getRules();
    } catch (DateTimeException unknownToJava) {
      return null;
    }
  }

  @Override
  void bindOther(PreparedStatement statement, int index, Object value) throws SQLException {
    ZoneRules zone = zone();
    if (value instanceof OffsetDateTime moment && zone != null) {
      // A column without a zone drops the offset, and is read in the session's.
      ZoneOffset offset = zone.getOffset(moment.toInstant());
      if (offset.getTotalSeconds() % 60 != 0) {
        throw new SQLException(
            "a moment was not sent, since the session's zone was then no whole minutes from UTC. Run the session in UTC: initSql=alter session set time_zone = 'UTC'",
            "22008");
      }
      statement.setObject(index, moment.withOffsetSameInstant(offset));
    } else if (value instanceof UUID) {
      statement.setString(index, value.toString());
    } else {
      super.bindOther(statement, index, value);
    }
  }

  /** The driver would give classes of its own. */
  @Override
  public Reader reader(ResultSetMetaData columns, int column) throws SQLException {
    return switch (columns.getColumnType(column)) {
      case TIMESTAMP_WITH_ZONE, TIMESTAMP_WITH_LOCAL_ZONE ->
          (rows, at) -> rows.getObject(at, OffsetDateTime.class);
      case Types.TIMESTAMP, Types.DATE -> (rows, at) -> rows.getObject(at, LocalDateTime.class);
      default -> super.reader(columns, column);
    };
  }
}
