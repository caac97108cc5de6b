package dev.sluice.internal.values;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.time.zone.ZoneRules;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Derby knows neither java.time nor time zones, so a moment is stored as its time in UTC. */
public final class DerbyValues extends ValueMapping {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT);

  public DerbyValues() {
    types.refuse(OffsetTime.class, Duration.class, Period.class);
    types.add(UUID.class).binds(ValueMapping::bindText);
    // The driver gives a large object only once, but its content as often as it is asked.
    types.add(String.class, Types.CLOB).reads(ResultSet::getString);
    types.add(byte[].class, Types.BLOB).reads(ResultSet::getBytes);
    types.add(LocalDate.class).binds(ValueMapping::bindText);
    types
        .add(LocalTime.class)
        .binds((statement, at, time) -> statement.setString(at, time.format(TIME)));
    types.add(LocalDateTime.class).binds(DerbyValues::bindWallClock);
    types
        .add(OffsetDateTime.class)
        .binds((statement, at, moment) -> bindWallClock(statement, at, wallClockAt(moment, "")));
  }

  @Override
  ZoneRules askZone() {
    return ZoneOffset.UTC.getRules();
  }

  /** A batch would take them from the row before. */
  @Override
  void checkCount(PreparedStatement statement, int arguments) throws SQLException {
    countParameters(statement, arguments);
  }

  @Override
  void bindNull(PreparedStatement statement, int index, int type) throws SQLException {
    statement.setNull(index, statement.getParameterMetaData().getParameterType(index));
  }

  private static void bindWallClock(PreparedStatement statement, int index, LocalDateTime time)
      throws SQLException {
    statement.setTimestamp(index, Timestamp.from(time.toInstant(ZoneOffset.UTC)), utc());
  }

  /** A batch passes them through the JVM's zone. */
  @Override
  public boolean canBatch(@Nullable Object[] row) {
    return Stream.of(row).noneMatch(TemporalAccessor.class::isInstance);
  }

  @Override
  Object reread(ResultSet rows, int column, Class<?> type) throws SQLException {
    LocalDateTime time = inUtc(rows.getTimestamp(column, utc()));
    return type == LocalDate.class
        ? time.toLocalDate()
        : type == LocalTime.class ? time.toLocalTime() : time;
  }
}
