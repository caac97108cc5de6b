package dev.sluice.internal.values;

import dev.sluice.internal.values.SqlValue.Bits;
import dev.sluice.internal.values.SqlValue.Json;
import dev.sluice.internal.values.SqlValue.Other;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneRules;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Values on MySQL and MariaDB, where a moment travels as the session's wall clock. */
public final class MySqlValues extends ValueMapping {
  private static final String USE_UTC =
      "Run the session in UTC, with initSql=set time_zone = '+00:00', once you have moved the moments in DATETIME columns as docs/databases.md says.";
  private static final Pattern TIME = Pattern.compile("(-?)(\\d+):(\\d\\d):([\\d.]+)");

  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

  /** The SQL that reports on the statement before it. */
  private static final Pattern DIAGNOSTICS =
      Pattern.compile(
          "(?i)\\b(found_rows|row_count)\\s*\\(|\\b(warning|error)_count\\b|\\b(show|\\*\\))\\s+(warnings|errors)\\b|\\b(get|current)\\s+diagnostics\\b");

  private static final String OTHER_ZONE =
      "the driver converts a java.sql.Timestamp in the JVM's time zone, which is not the session's. Use Instant or LocalDateTime.";

  /** The scale that the drivers report for a number or a time that has none. */
  private static final int NO_SCALE = 31;

  private final SessionQuery session;
  private final ZoneCache zones;
  private final boolean isMariaDbDriver;

  /** MariaDB's driver makes a calendar lenient only to read the month 0 as the December before. */
  private final GregorianCalendar strictUtc =
      new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT) {
        @Override
        public void setLenient(boolean lenient) {
          throw new DateTimeException("The month or the day is zero");
        }
      };

  @SuppressWarnings("JavaUtilDate") // A calendar takes no other.
  public MySqlValues(SessionQuery session, ZoneCache zones, Connection connection)
      throws SQLException {
    super("com.mysql.", "org.mariadb.");
    this.session = session;
    this.zones = zones;
    isMariaDbDriver = connection.getMetaData().getDriverName().startsWith("MariaDB");
    strictUtc.setGregorianChange(new java.util.Date(Long.MIN_VALUE));

    types.refuse(OffsetTime.class, Period.class);
    types
        .add(Boolean.class, Types.BIT, Types.BOOLEAN)
        .reads(MySqlValues::bits)
        .shows(MySqlValues::bitsText);
    types.add(Integer.class, "YEAR").reads(MySqlValues::year).shows(MySqlValues::yearText);
    types.add(Double.class, Types.REAL, Types.DOUBLE).shows(MySqlValues::floatingText);
    types
        .add(BigDecimal.class, Types.DECIMAL)
        .shows(fromText(text -> text.contains("E") ? new BigDecimal(text).toPlainString() : text));
    types.add(UUID.class).binds(ValueMapping::bindText);
    types
        .add(byte[].class, Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB)
        .reads(ResultSet::getBytes)
        .showsValue();
    types.add(LocalDate.class, Types.DATE).reads(zeroRefused(as(LocalDate.class)));
    types
        .add(Duration.class, Types.TIME)
        .binds((statement, at, time) -> statement.setString(at, clockOf(time)))
        .reads(this::time)
        .shows(this::timeText);
    types
        .add(LocalDateTime.class, Types.TIMESTAMP)
        .reads(zeroRefused(this::wallClock))
        .shows(this::wallClockText);
    types
        .add(OffsetDateTime.class)
        .binds((statement, at, moment) -> statement.setObject(at, wallClockAt(moment, USE_UTC)));
    types.add(Timestamp.class).binds(this::bindTimestamp);
    types.add(Json.class, "JSON").reads(fromText(Json::new));
  }

  @Override
  boolean seesEarlierStatement(String sql) {
    return DIAGNOSTICS.matcher(sql).find();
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

  private void bindTimestamp(PreparedStatement statement, int index, Timestamp stamp)
      throws SQLException {
    if (!isInJvmsZone(stamp.toInstant())) {
      throw new SQLException("argument " + index + " was not sent, since " + OTHER_ZONE, "22008");
    }
    statement.setTimestamp(index, stamp);
  }

  @Override
  void checkDriverMaps(Class<?> type) {
    boolean isMoment =
        type == Timestamp.class || type == java.util.Date.class || type == Calendar.class;
    if (isMoment && !isInJvmsZone(Instant.now())) {
      throw new Misfit("is not read that way, since " + OTHER_ZONE, null);
    }
  }

  /** Looks at each season, so that a program does not work in winter and then fail in summer. */
  private boolean isInJvmsZone(Instant moment) {
    ZoneRules zone = zone();
    ZoneRules jvm = ZoneId.systemDefault().getRules();
    return zone != null
        && IntStream.range(0, 4)
            .mapToObj(season -> moment.plus(Duration.ofDays(91L * season)))
            .allMatch(at -> zone.getOffset(at).equals(jvm.getOffset(at)));
  }

  private static String clockOf(Duration time) {
    Duration length = time.abs();
    return String.format(
        Locale.ROOT,
        "%s%02d:%02d:%02d.%06d",
        time.isNegative() ? "-" : "",
        length.toHours(),
        length.toMinutesPart(),
        length.toSecondsPart(),
        length.toNanosPart() / 1000);
  }

  /**
   * A TIME can be negative, and up to 838 hours. In binary transfer, the text from MariaDB's driver
   * lacks the first zeros of a fraction.
   */
  private @Nullable Duration span(ResultSet rows, int column) throws SQLException {
    if (isMariaDbDriver) {
      return rows.getObject(column, Duration.class);
    }
    String text = rows.getString(column);
    return text == null ? null : Duration.parse(TIME.matcher(text).replaceFirst("$1PT$2H$3M$4S"));
  }

  private @Nullable Object time(ResultSet rows, int column) throws SQLException {
    Duration time = span(rows, column);
    return time == null || time.isNegative() || time.toDays() > 0
        ? time
        : LocalTime.MIDNIGHT.plus(time);
  }

  private @Nullable String timeText(ResultSet rows, int column) throws SQLException {
    Duration time = span(rows, column);
    return time == null ? null : withDigits(clockOf(time), rows, column, "-838:59:59");
  }

  /** MariaDB's driver would pass it through the JVM's zone, and move a time that that skips. */
  private @Nullable LocalDateTime wallClock(ResultSet rows, int column) throws SQLException {
    if (!isMariaDbDriver) {
      return rows.getObject(column, LocalDateTime.class);
    }
    Timestamp stamp = rows.getTimestamp(column, strictUtc);
    return stamp == null ? null : inUtc(stamp);
  }

  /** MariaDB's driver moves the text of a time as it does the time, unless a part of it is zero. */
  private @Nullable String wallClockText(ResultSet rows, int column) throws SQLException {
    String text = rows.getString(column);
    LocalDateTime time =
        text != null && isMariaDbDriver && !text.contains("-00") ? wallClock(rows, column) : null;
    return text == null
        ? null
        : withDigits(time == null ? text : CLOCK.format(time), rows, column, "0000-00-00 00:00:00");
  }

  /**
   * Gives a time as many digits after its seconds as the column has, and cuts none but zeros.
   * MySQL's driver tells their number only by how much wider the column is than {@code widest}.
   */
  private String withDigits(String time, ResultSet rows, int column, String widest)
      throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    int scale =
        isMariaDbDriver
            ? columns.getScale(column)
            : columns.getPrecision(column) - widest.length() - 1;
    String[] parts = (time + ".").split("\\.", -1);
    String fraction = parts[1].replaceFirst("0+$", "");
    fraction += "0".repeat(Math.max(0, Math.min(6, scale) - fraction.length()));
    return fraction.isEmpty() ? parts[0] : parts[0] + "." + fraction;
  }

  /** MariaDB's driver gives NULL for the date 0000-00-00. MySQL's does so only if it is told to. */
  private TypeTable.Reader zeroRefused(TypeTable.Reader reader) {
    return (rows, column) -> {
      Object value = reader.read(rows, column);
      String text = value == null && isMariaDbDriver ? rows.getString(column) : null;
      return text == null ? value : new Other(text);
    };
  }

  /** The drivers would give the first of January. */
  private static @Nullable Integer year(ResultSet rows, int column) throws SQLException {
    int year = rows.getInt(column);
    return rows.wasNull() ? null : year;
  }

  private static @Nullable String yearText(ResultSet rows, int column) throws SQLException {
    Integer year = year(rows, column);
    return year == null ? null : year == 0 ? "0000" : year.toString();
  }

  /** The drivers take a TINYINT(1) for one bit, whatever number it holds. */
  private static @Nullable Object bits(ResultSet rows, int column) throws SQLException {
    Object own = rows.getObject(column);
    if (!(own instanceof Boolean)) {
      return own instanceof byte[] bytes ? new Bits(bytes) : own;
    }
    int number = rows.getInt(column);
    return number == 0 || number == 1 ? new Bits(new byte[] {(byte) number}) : number;
  }

  private static @Nullable Object bitsText(ResultSet rows, int column) throws SQLException {
    Object value = bits(rows, column);
    return value == null ? null : Scalars.convert(value, String.class, null);
  }

  /** The drivers would write it in Java's way. The server sends a FLOAT's text with six digits. */
  private static @Nullable String floatingText(ResultSet rows, int column) throws SQLException {
    if (!(rows.getObject(column) instanceof Number number)) {
      return null;
    }
    double value = number.doubleValue();
    int scale = rows.getMetaData().getScale(column);
    if (scale > 0 && scale < NO_SCALE) {
      return Digits.shortest(value).setScale(scale, RoundingMode.HALF_EVEN).toPlainString();
    } else if (value == 0) {
      return number.toString().replace(".0", "");
    }
    BigDecimal digits =
        number instanceof Float
            ? new BigDecimal(value, new MathContext(6, RoundingMode.HALF_EVEN)).stripTrailingZeros()
            : Digits.shortest(number);
    int exponent = Digits.exponentOf(digits);
    return exponent >= -15 && (exponent < 15 || digits.scale() > 0)
        ? digits.toPlainString()
        : digits.scaleByPowerOfTen(-exponent).toPlainString() + "e" + exponent;
  }
}
