package dev.sluice.internal.values;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.time.zone.ZoneRules;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Derby knows neither java.time nor time zones, so a moment is stored as its time in UTC. */
public final class DerbyValues extends ValueMapping {

  @Override
  ZoneRules askZone() {
    return ZoneOffset.UTC.getRules();
  }

  /** A batch would take them from the row before. */
  @Override
  public void checkCount(PreparedStatement statement, int arguments) throws SQLException {
    countParameters(statement, arguments);
  }

  @Override
  void bindNull(PreparedStatement statement, int index, int type) throws SQLException {
    statement.setNull(index, statement.getParameterMetaData().getParameterType(index));
  }

  @Override
  void bindOther(PreparedStatement statement, int index, Object value) throws SQLException {
    if (value instanceof OffsetDateTime moment) {
      bindOther(statement, index, wallClockAt(moment, ""));
    } else if (value instanceof LocalDateTime time) {
      statement.setTimestamp(index, Timestamp.from(time.toInstant(ZoneOffset.UTC)), utc());
    } else if (value instanceof LocalDate || value instanceof UUID) {
      statement.setString(index, value.toString());
    } else if (value instanceof LocalTime time) {
      statement.setString(index, time.format(DateTimeFormatter.ofPattern("HH:mm:ss")));
    } else {
      super.bindOther(statement, index, value);
    }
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
