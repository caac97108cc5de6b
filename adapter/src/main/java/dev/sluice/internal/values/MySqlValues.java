package dev.sluice.internal.values;

import java.io.Reader;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Values on MySQL and MariaDB, where a moment travels as the session's wall clock. */
public final class MySqlValues extends ValueMapping {
  private static final String USE_UTC = "Run the session in UTC: initSql=set time_zone = '+00:00'";
  private static final Pattern TIME = Pattern.compile("(-?)(\\d+):(\\d\\d):([\\d.]+)");

  private final SessionQuery session;
  private final ZoneCache zones;

  public MySqlValues(SessionQuery session, ZoneCache zones) {
    this.session = session;
    this.zones = zones;
  }

  @Override
  ZoneRules askZone() throws SQLException {
    String name =
        session
            .strings("select if(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone)")
            .get(0);
    return name.matches("UTC|[+-]\\d\\d:\\d\\d")
            || (name.contains("/") && ZoneId.getAvailableZoneIds().contains(name))
        ? ZoneId.of(name).getRules()
        : zones.learn(name, this::wallClocks);
  }

  private List<LocalDateTime> wallClocks(List<Long> moments) throws SQLException {
    String query =
        moments.stream()
            .map(at -> "from_unixtime(" + at + ")")
            .collect(Collectors.joining(", ", "select concat_ws(',', ", ")"));
    return Stream.of(session.strings(query).get(0).split(","))
        .map(text -> LocalDateTime.parse(text.replace(' ', 'T')))
        .toList();
  }

  @Override
  void bindOther(PreparedStatement statement, int index, Object value) throws SQLException {
    if (value instanceof OffsetDateTime moment) {
      statement.setObject(index, wallClockAt(moment, USE_UTC));
    } else if (value instanceof UUID) {
      statement.setString(index, value.toString());
    } else if (value instanceof Duration time) {
      Duration length = time.abs();
      statement.setString(
          index,
          String.format(
              Locale.ROOT,
              "%s%d:%02d:%02d.%06d",
              time.isNegative() ? "-" : "",
              length.toHours(),
              length.toMinutesPart(),
              length.toSecondsPart(),
              length.toNanosPart() / 1000));
    } else {
      super.bindOther(statement, index, value);
    }
  }

  @Override
  public Reader reader(ResultSetMetaData columns, int column) throws SQLException {
    return switch (columns.getColumnType(column)) {
      case Types.TIME -> MySqlValues::time;
      case Types.DATE -> (rows, at) -> rows.getObject(at, LocalDate.class);
      case Types.TIMESTAMP -> this::wallClock;
      case Types.BIT, Types.BOOLEAN ->
          columns.getPrecision(column) == 1 || columns.getColumnTypeName(column).equals("BOOLEAN")
              ? MySqlValues::flag
              : super.reader(columns, column);
      default -> super.reader(columns, column);
    };
  }

  /** A TIME can be negative, and up to 838 hours. */
  private static @Nullable Object time(ResultSet rows, int column) throws SQLException {
    String text = rows.getString(column);
    Matcher parts = text == null ? null : TIME.matcher(text);
    if (parts == null || !parts.matches()) {
      return text;
    }
    Duration time = Duration.parse(parts.replaceFirst("$1PT$2H$3M$4S"));
    return time.isNegative() || time.toDays() > 0 ? time : LocalTime.MIDNIGHT.plus(time);
  }

  /** MariaDB's driver would pass it through the JVM's zone, and move a time that that skips. */
  private @Nullable Object wallClock(ResultSet rows, int column) throws SQLException {
    Timestamp stamp = rows.getTimestamp(column, utc());
    return stamp == null ? null : inUtc(stamp);
  }

  /** A driver takes TINYINT(1) for a boolean, whatever number it holds. */
  private static @Nullable Object flag(ResultSet rows, int column) throws SQLException {
    int number = rows.getInt(column);
    return rows.wasNull() ? null : number == 0 || number == 1 ? (Object) (number == 1) : number;
  }
}
