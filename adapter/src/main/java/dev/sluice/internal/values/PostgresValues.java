package dev.sluice.internal.values;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.values.SqlValue.Elements;
import dev.sluice.internal.values.SqlValue.Json;
import dev.sluice.internal.values.SqlValue.Other;
import dev.sluice.internal.values.Undecided.Expected;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.RowId;
import java.sql.SQLData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Struct;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAmount;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Values through pgjdbc. */
public final class PostgresValues extends ValueMapping {
  /** POSIX counts its hours westwards. */
  private static final Pattern POSIX_ZONE =
      Pattern.compile("(?:<[^>]*>|[A-Za-z]*)([+-]?)(\\d{1,2})(?::(\\d\\d))?");

  /** An interval in the default IntervalStyle. */
  private static final Pattern INTERVAL =
      Pattern.compile(
          "(?:([+-]?\\d+) years? ?)?(?:([+-]?\\d+) mons? ?)?(?:([+-]?\\d+) days? ?)?(?:([+-]?)(\\d+):(\\d\\d):([\\d.]+))?");

  /** An amount's digits, with the marks between them, and its last group. */
  private static final Pattern AMOUNT = Pattern.compile("\\D*(?:(\\d.*)(\\D))?(\\d+)\\D*");

  /** The types time, timetz, point and box, whose text the driver cannot make from binary. */
  private static final List<Integer> KEPT_AS_TEXT = List.of(1083, 1266, 600, 603);

  private final SessionQuery session;

  /** Null where a wrapper hides the driver's own connection. */
  private final @Nullable Pgjdbc driver;

  private final @Nullable PostgresPlans plans;
  private String zoneName = "";

  /** What Sluice needs of pgjdbc beyond JDBC. */
  private record Pgjdbc(
      Object connection,
      Method status,
      Object typeInfo,
      Method typeName,
      Method columnOid,
      Class<?> object) {}

  public PostgresValues(SessionQuery session, Connection connection) throws SQLException {
    super("org.postgresql.");
    this.session = session;
    DriverReflection own = DriverReflection.of(connection, "org.postgresql.core.BaseConnection");
    driver = own == null ? null : open(own);
    plans = own == null ? null : plansOf(own);

    // From a statement's sixth run the driver gets most of these in binary, and would write their
    // text in Java's way.
    addStructuredTypes();
    types.refuse(Struct.class, Ref.class, RowId.class, SQLData.class);
    types.add(Boolean.class, "bool");
    types
        .add(Boolean.class, "bit")
        .reads(fromText(bits -> bits.length() == 1 ? bits.equals("1") : new Other(bits)));
    types.add(Integer.class, "int2", "int4");
    types.add(Long.class, "int8", "oid");
    types.add(BigDecimal.class, "xid", "xid8", "cid").reads(fromText(BigDecimal::new));
    types.add(Double.class, "float4", "float8").showsValue();
    types.add(BigDecimal.class, "numeric").showsValue();
    types.add(BigDecimal.class, "money").reads(fromText(PostgresValues::money));
    types.add(String.class, Types.VARCHAR, Types.CHAR, Types.SQLXML).reads(ResultSet::getString);
    types.add(Enum.class).binds((statement, at, value) -> untyped(statement, at, value.name()));
    types.add(UUID.class, "uuid");
    types.add(byte[].class, "bytea").showsValue();
    types.add(LocalDate.class, "date").reads(as(LocalDate.class)).showsValue();
    types.add(LocalDateTime.class, "timestamp").reads(as(LocalDateTime.class)).showsValue();
    types.add(OffsetDateTime.class, "timestamptz").reads(as(OffsetDateTime.class)).showsValue();
    // The driver would give the last nanosecond of a day for 24:00.
    types
        .add(LocalTime.class, "time")
        .reads(
            fromText(time -> time.startsWith("24") ? Duration.ofDays(1) : LocalTime.parse(time)));
    types
        .add(OffsetTime.class, "timetz")
        .reads(
            fromText(
                time ->
                    time.startsWith("24")
                        ? new Other(time)
                        : OffsetTime.parse(time.replaceFirst("[+-]\\d\\d$", "$0:00"))));
    types
        .add(Duration.class, "interval")
        .binds(this::bindInterval)
        .reads(fromText(PostgresValues::interval));
    types.add(Period.class).binds(this::bindInterval);
    types
        .add(Json.class, "json", "jsonb")
        .binds(PostgresValues::untyped)
        .reads(fromText(Json::new));
    types.add(Elements.class, Types.ARRAY).shows(this::arrayText).owns(ValueMapping::driversArray);
    types
        .add(
            Elements.class,
            "_int2",
            "_int4",
            "_int8",
            "_oid",
            "_float4",
            "_float8",
            "_text",
            "_varchar",
            "_bytea")
        .reads(ValueMapping::driversArray)
        .shows(this::arrayText)
        .owns(ValueMapping::driversArray);
    // The driver gives these their type, as a function such as unnest needs.
    types.accept(short[].class, int[].class, long[].class, float[].class, double[].class);
    types.accept(Short[].class, Integer[].class, Long[].class, Float[].class, Double[].class);
    types.accept(boolean[].class, Boolean[].class, String[].class, UUID[].class, byte[][].class);
    // The driver's own object for a cursor would fetch its rows, and close it.
    types.add(String.class, "refcursor").reads(ResultSet::getString);
    otherColumns.reads(fromText(Other::new));
  }

  private static Pgjdbc open(DriverReflection own) throws SQLException {
    DriverReflection executor = own.then("getQueryExecutor");
    for (int oid : KEPT_AS_TEXT) {
      DriverReflection.invoke(
          executor.method("removeBinaryReceiveOid", int.class), executor.target(), oid);
    }
    DriverReflection typeInfo = own.then("getTypeInfo");
    try {
      ClassLoader loader = own.type().getClassLoader();
      return new Pgjdbc(
          own.target(),
          own.method("getParameterStatus", String.class),
          typeInfo.target(),
          typeInfo.method("getPGType", int.class),
          loader.loadClass("org.postgresql.jdbc.PgResultSet").getMethod("getColumnOID", int.class),
          loader.loadClass("org.postgresql.util.PGobject"));
    } catch (ReflectiveOperationException e) {
      throw new SQLFeatureNotSupportedException(
          "This version of the driver lacks " + e.getMessage(), e);
    }
  }

  private @Nullable PostgresPlans plansOf(DriverReflection driver) throws SQLException {
    try {
      return new PostgresPlans(this, driver.type().getClassLoader());
    } catch (ReflectiveOperationException anotherVersion) {
      // Plans that cannot be checked are not kept.
      DriverReflection.invoke(driver.method("setPrepareThreshold", int.class), driver.target(), 0);
      return null;
    }
  }

  @Override
  public void bound(PreparedStatement statement) throws SQLException {
    if (plans != null) {
      plans.check(statement);
    }
  }

  private @Nullable String reportedZone() throws SQLException {
    return driver == null
        ? null
        : (String) DriverReflection.invoke(driver.status, driver.connection, "TimeZone");
  }

  /** The server tells the driver of each change. */
  @Override
  public void readyZone() throws SQLException {
    String reported = reportedZone();
    if (reported != null && !reported.equals(zoneName)) {
      forgetZone();
    }
    super.readyZone();
  }

  @Override
  public Runnable saveZone() {
    return driver == null ? this::forgetZone : () -> {};
  }

  @Override
  @Nullable ZoneRules askZone() throws SQLException {
    String reported = reportedZone();
    zoneName = reported != null ? reported : session.strings("show timezone").get(0);
    Matcher posix = POSIX_ZONE.matcher(zoneName);
    if (posix.matches()) {
      int minutes =
          60 * Integer.parseInt(posix.group(2))
              + Integer.parseInt(Objects.requireNonNullElse(posix.group(3), "0"));
      return minutes > 18 * 60
          ? null
          : ZoneOffset.ofTotalSeconds((posix.group(1).equals("-") ? 60 : -60) * minutes).getRules();
    }
    try {
      return ZoneId.of(zoneName).getRules();
    } catch (DateTimeException unknownToJava) {
      return null;
    }
  }

  /** The driver leaves the type of a NULL date or time to the server, unless it is named. */
  @Override
  void bindNull(PreparedStatement statement, int index, int type) throws SQLException {
    String name =
        switch (type) {
          case Types.TIMESTAMP -> "timestamp";
          case Types.TIMESTAMP_WITH_TIMEZONE -> "timestamptz";
          case Types.TIME -> "time";
          case Types.TIME_WITH_TIMEZONE -> "timetz";
          default -> null;
        };
    statement.setNull(index, type, name);
  }

  /** A value with no type takes that of its place: text, an enum type, json or jsonb alike. */
  private static void untyped(PreparedStatement statement, int index, Object value)
      throws SQLException {
    statement.setObject(index, value.toString(), Types.OTHER);
  }

  /** With no type, {@code now() - ?} would take it for a timestamp. */
  private void bindInterval(PreparedStatement statement, int index, TemporalAmount span)
      throws SQLException {
    if (driver == null) {
      untyped(statement, index, span);
      return;
    }
    try {
      Object value = driver.object.getConstructor().newInstance();
      driver.object.getMethod("setType", String.class).invoke(value, "interval");
      driver.object.getMethod("setValue", String.class).invoke(value, span.toString());
      statement.setObject(index, value);
    } catch (ReflectiveOperationException e) {
      throw new SQLException(e);
    }
  }

  /**
   * The driver sends each year before 4713 BC as minus infinity, which only the first stands for.
   */
  @Override
  boolean hasYear(int year) {
    return year >= -4712 || year == LocalDate.MIN.getYear();
  }

  @Override
  boolean describesParameters() {
    return true;
  }

  @Override
  Expected expected(ParameterMetaData parameters, int index) throws SQLException {
    int type = parameters.getParameterType(index);
    return switch (parameters.getParameterTypeName(index)) {
      case "json", "jsonb" -> Expected.JSON;
      case "_json", "_jsonb" -> Expected.JSON_ARRAY;
      // A domain may be one of an array.
      default -> type == Types.ARRAY || type == Types.DISTINCT ? Expected.ARRAY : Expected.OTHER;
    };
  }

  @Override
  void bindArray(PreparedStatement statement, int index, Elements list) throws SQLException {
    if (list.elementType() != null) {
      super.bindArray(statement, index, list);
    } else {
      // Should the column have become JSON since it was described, {} would be an object there. A
      // form feed is white space only in an array.
      untyped(statement, index, list.values().length == 0 ? "{\f}" : textOf(list));
    }
  }

  @Override
  Object arrayElement(Object value) {
    return textOf(value);
  }

  /** Where Java does not know the session's zone, a moment is written in UTC. */
  @Override
  String textOf(Object value) {
    return PostgresText.of(value, Objects.requireNonNullElse(zone(), ZoneOffset.UTC.getRules()));
  }

  /** The driver's own {@code getColumnTypeName} would query the catalog about the table. */
  @Override
  String typeName(ResultSet rows, int column) throws SQLException {
    if (driver == null) {
      return super.typeName(rows, column);
    }
    Class<?> own = driver.columnOid.getDeclaringClass();
    Object oid = DriverReflection.invoke(driver.columnOid, rows.unwrap(own), column);
    return (String) DriverReflection.invoke(driver.typeName, driver.typeInfo, oid);
  }

  /** In binary, an array begins with its number of dimensions, and then their bounds. */
  private @Nullable String arrayText(ResultSet rows, int column) throws SQLException {
    byte[] raw = rows.getBytes(column);
    if (raw == null || raw[0] != 0) {
      return rows.getString(column);
    }
    ByteBuffer header = ByteBuffer.wrap(raw);
    StringBuilder bounds = new StringBuilder();
    boolean beginsAtOne = true;
    for (int dimension = 0; dimension < header.getInt(0); dimension++) {
      int length = header.getInt(12 + 8 * dimension);
      int first = header.getInt(16 + 8 * dimension);
      bounds.append('[').append(first).append(':').append(first + length - 1).append(']');
      beginsAtOne &= first == 1;
    }
    return (beginsAtOne ? "" : bounds + "=") + textOf(rows.getArray(column).getArray());
  }

  /** Returns a Duration or a Period, where one of them holds the interval. */
  private static Object interval(String text) {
    Matcher parts = INTERVAL.matcher(text);
    String iso = text;
    if (parts.matches()) {
      String time = parts.replaceFirst("T$4$5H$4$6M$4$7S");
      iso =
          parts.replaceFirst("P$1Y$2M$3D").replaceAll("(?<!\\d)[YMD]", "")
              + (parts.group(5) == null ? "" : time);
    }
    if (!iso.startsWith("P") || iso.matches("P[^T]*[YM].*T.*")) {
      return new Other(text);
    }
    return iso.contains("T") ? Duration.parse(iso) : Period.parse(iso);
  }

  /** The text is in the form of lc_monetary, where either of two marks may be the decimal one. */
  private static Object money(String text) {
    Matcher amount = AMOUNT.matcher(text);
    if (!amount.matches()) {
      return new Other(text);
    }
    String front = Objects.requireNonNullElse(amount.group(1), "");
    int scale = front.isEmpty() || front.contains(amount.group(2)) ? 0 : amount.group(3).length();
    if (scale == 3 && front.matches("[1-9]\\d{0,2}")) {
      throw new Misfit(
          "has a mark that may stand for thousands or for a fraction. Cast it to numeric.", null);
    }
    BigDecimal number = new BigDecimal(new BigInteger(text.replaceAll("\\D", "")), scale);
    return text.contains("-") || text.contains("(") ? number.negate() : number;
  }
}
