package dev.sluice.internal.values;

import dev.sluice.Arg;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How values pass through one connection's driver unchanged. This class is JDBC 4.2; a dialect has
 * a subclass where its driver differs.
 */
public class ValueMapping {
  /** Reads one column of each row into a value that needs no connection. */
  public interface Reader {
    @Nullable Object read(ResultSet rows, int column) throws SQLException;
  }

  /** An array of dates or times as the driver gives it, and its elements read anew. */
  public record Times(Object drivers, List<@Nullable Object> exact) {}

  private final Reader byClass = this::read;
  private @Nullable ZoneRules zone;
  private boolean knowsZone;

  ValueMapping() {}

  // The session's time zone

  /** Asks for the zone of the session's wall clock. Returns null if it cannot be told. */
  @Nullable ZoneRules askZone() throws SQLException {
    return ZoneId.systemDefault().getRules();
  }

  public final void forgetZone() {
    knowsZone = false;
  }

  /** Asks for the zone if need be, which cannot be done once rows are on their way. */
  public void readyZone() throws SQLException {
    if (!knowsZone) {
      zone = askZone();
      knowsZone = true;
    }
  }

  /** Returns what gives back the zone as it is now known, for after a reset. */
  public Runnable saveZone() {
    ZoneRules saved = zone;
    boolean knew = knowsZone;
    return () -> {
      zone = saved;
      knowsZone = knew;
    };
  }

  /** Returns the zone as {@link #readyZone} found it. */
  public final @Nullable ZoneRules zone() {
    return zone;
  }

  /** Returns the session's wall clock at {@code moment}, for a database that takes no other. */
  final LocalDateTime wallClockAt(OffsetDateTime moment, String advice) throws SQLException {
    LocalDateTime local =
        zone == null
            ? null
            : LocalDateTime.ofInstant(moment.toInstant(), zone.getOffset(moment.toInstant()));
    if (zone == null || local == null || zone.getValidOffsets(local).size() != 1) {
      throw new SQLException(
          "a moment was not sent, since the session's clock shows the same time for another. "
              + advice,
          "22008");
    }
    return local;
  }

  // Arguments

  /** Throws for too few arguments, where the driver would make the rest up. */
  public void checkCount(PreparedStatement statement, int arguments) throws SQLException {}

  static void countParameters(PreparedStatement statement, int arguments) throws SQLException {
    int parameters = statement.getParameterMetaData().getParameterCount();
    if (arguments != parameters) {
      throw new SQLException(
          "the statement has %d parameters, and was given %d arguments."
              .formatted(parameters, arguments),
          "07001");
    }
  }

  /** Binds any value. */
  public final void bind(PreparedStatement statement, int index, @Nullable Object value)
      throws SQLException {
    if (value instanceof Long number) {
      statement.setLong(index, number);
    } else if (value instanceof Integer number) {
      statement.setInt(index, number);
    } else if (value == null) {
      bindNull(statement, index, Types.NULL);
    } else if (value instanceof CharSequence || value instanceof Character) {
      statement.setString(index, value.toString());
    } else if (value instanceof Enum<?> constant) {
      bindEnum(statement, index, constant.name());
    } else if (value instanceof Instant instant) {
      // JDBC defines no mapping for an Instant or a ZonedDateTime.
      bindOther(statement, index, instant.atOffset(ZoneOffset.UTC));
    } else if (value instanceof ZonedDateTime time) {
      bindOther(statement, index, time.toOffsetDateTime());
    } else if (value instanceof BigInteger number) {
      bindOther(statement, index, new BigDecimal(number));
    } else if (!(value instanceof Arg arg)) {
      bindOther(statement, index, value);
    } else if (arg.nullType().isPresent()) {
      bindNull(statement, index, arg.nullType().getAsInt());
    } else {
      arg.bind(statement, index);
    }
  }

  /** Binds a NULL, whose type is {@link Types#NULL} where the caller gave none. */
  void bindNull(PreparedStatement statement, int index, int type) throws SQLException {
    statement.setNull(index, type);
  }

  void bindEnum(PreparedStatement statement, int index, String name) throws SQLException {
    statement.setString(index, name);
  }

  /** Binds the rest. Every moment comes as an {@link OffsetDateTime}. */
  void bindOther(PreparedStatement statement, int index, Object value) throws SQLException {
    statement.setObject(index, value);
  }

  /**
   * Hears that a statement has its arguments, and is about to run or to add them to its batch. That
   * goes for plain JDBC too.
   */
  public void bound(PreparedStatement statement) throws SQLException {}

  /** Returns false if the driver would change one of these values as part of a batch. */
  public boolean canBatch(@Nullable Object[] row) {
    return true;
  }

  // Results

  /** Returns whether each value of a column has the type that its metadata names. */
  public boolean hasFixedTypes() {
    return true;
  }

  public Reader reader(ResultSetMetaData columns, int column) throws SQLException {
    return byClass;
  }

  private @Nullable Object read(ResultSet rows, int column) throws SQLException {
    Object value = rows.getObject(column);
    if (value == null || value instanceof Number || value instanceof String) {
      return value;
    }
    // The java.sql types pass through the JVM's zone and the Julian calendar: read them anew.
    if (value instanceof Timestamp) {
      return reread(
          rows, column, hasZone(rows, column) ? OffsetDateTime.class : LocalDateTime.class);
    } else if (value instanceof java.sql.Date) {
      return reread(rows, column, LocalDate.class);
    } else if (value instanceof Time) {
      return reread(rows, column, hasZone(rows, column) ? OffsetTime.class : LocalTime.class);
    } else if (value instanceof Clob text) {
      return text.getSubString(1, Math.toIntExact(text.length()));
    } else if (value instanceof SQLXML xml) {
      return xml.getString();
    } else if (value instanceof Blob bytes) {
      return bytes.length() == 0 ? new byte[0] : bytes.getBytes(1, Math.toIntExact(bytes.length()));
    }
    return value instanceof java.sql.Array array ? read(array) : value;
  }

  /** Reads a date or time as that class of {@code java.time}. */
  Object reread(ResultSet rows, int column, Class<?> type) throws SQLException {
    return rows.getObject(column, type);
  }

  /** Returns whether a column that the driver gives as a plain timestamp or time has a zone. */
  boolean hasZone(ResultSet rows, int column) throws SQLException {
    return false;
  }

  private Object read(java.sql.Array array) throws SQLException {
    Object drivers = array.getArray();
    if (!holdsTimes(drivers)) {
      return drivers;
    }
    List<@Nullable Object> exact = new ArrayList<>();
    try (ResultSet elements = array.getResultSet()) {
      while (elements.next()) {
        exact.add(read(elements, 2));
      }
    }
    return new Times(drivers, exact);
  }

  private static boolean holdsTimes(@Nullable Object value) {
    return value instanceof java.util.Date
        || value instanceof java.sql.Array
        || (value instanceof Object[] elements
            && Arrays.stream(elements).anyMatch(ValueMapping::holdsTimes));
  }

  /** Returns a calendar with no zone to skip an hour, and no Julian past. */
  static Calendar utc() {
    return GregorianCalendar.from(Instant.EPOCH.atZone(ZoneOffset.UTC));
  }

  static LocalDateTime inUtc(Timestamp stamp) {
    return LocalDateTime.ofInstant(stamp.toInstant(), ZoneOffset.UTC);
  }
}
