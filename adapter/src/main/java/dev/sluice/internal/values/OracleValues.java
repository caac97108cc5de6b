package dev.sluice.internal.values;

import java.sql.PreparedStatement;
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
    super("oracle.");
    this.session = session;
    addStructuredTypes();
    types.add(UUID.class).binds(ValueMapping::bindText);
    // The driver would give classes of its own.
    types.add(LocalDateTime.class, Types.TIMESTAMP, Types.DATE).reads(as(LocalDateTime.class));
    types
        .add(OffsetDateTime.class, TIMESTAMP_WITH_ZONE, TIMESTAMP_WITH_LOCAL_ZONE)
        .binds(this::bindMoment)
        .reads(as(OffsetDateTime.class));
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

  /** A column without a zone drops the offset, and is read in the session's. */
  private void bindMoment(PreparedStatement statement, int index, OffsetDateTime moment)
      throws SQLException {
    ZoneRules zone = zone();
    ZoneOffset offset = zone == null ? moment.getOffset() : zone.getOffset(moment.toInstant());
    if (offset.getTotalSeconds() % 60 != 0) {
      throw new SQLException(
          "a moment was not sent, since the session's zone was then no whole minutes from UTC. Run the session in UTC: initSql=alter session set time_zone = 'UTC'",
          "22008");
    }
    statement.setObject(index, moment.withOffsetSameInstant(offset));
  }
}
