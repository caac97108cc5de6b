package dev.sluice.internal.values;

import dev.sluice.Arg;
import dev.sluice.internal.values.SqlValue.Elements;
import dev.sluice.internal.values.SqlValue.Json;
import dev.sluice.internal.values.TypeTable.Binder;
import dev.sluice.internal.values.Undecided.Expected;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.RowId;
import java.sql.SQLData;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Struct;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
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
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How values pass through one connection's driver unchanged. This class fills the {@link TypeTable}
 * with what JDBC 4.2 defines, and each database's subclass says where its driver differs. Only the
 * thread that has the connection may use it.
 */
public class ValueMapping {
  final TypeTable types = new TypeTable(this::readByClass);

  /** Reads the columns that the table does not name. */
  final TypeTable.Entry<Object> otherColumns = types.unlisted();

  private final List<String> driverPackages;

  private final Undecided undecided = new Undecided();
  private @Nullable ZoneRules zone;
  private boolean knowsZone;

  /** Takes the beginnings of the names of the driver's own classes. */
  ValueMapping(String... driverPackages) {
    this.driverPackages = List.of(driverPackages);
    types.accept(Boolean.class, Byte.class, Short.class, Integer.class, Long.class);
    types.accept(Float.class, Double.class, BigDecimal.class, String.class, byte[].class);
    types.accept(LocalDate.class, LocalTime.class, LocalDateTime.class, UUID.class);
    types.accept(OffsetTime.class, OffsetDateTime.class, Duration.class, Period.class);
    types.accept(java.sql.Date.class, Time.class, Timestamp.class, Blob.class, Clob.class);
    types.add(Enum.class).binds((statement, at, value) -> statement.setString(at, value.name()));
    types.add(InputStream.class).binds(PreparedStatement::setBinaryStream);
    types.add(Reader.class).binds(PreparedStatement::setCharacterStream);
    types.add(Json.class).binds(ValueMapping::bindText);
    types
        .add(Arg.class)
        .binds((statement, at, arg) -> bindNull(statement, at, arg.nullType().orElseThrow()));
  }

  /** Adds arrays and JDBC's other structured types, for a database that may have them. */
  final void addStructuredTypes() {
    types.accept(java.sql.Array.class, SQLXML.class, Struct.class, Ref.class, RowId.class);
    types.accept(SQLData.class);
    types.add(Elements.class, Types.ARRAY).binds(this::bindArray).owns(ValueMapping::driversArray);
  }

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

  /** Returns whether {@code sql} could tell that the zone has just been asked for. */
  boolean seesEarlierStatement(String sql) {
    return false;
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

  /** Returns the zone as the last statement began, or null if it was not known. */
  final @Nullable ZoneRules zone() {
    return zone;
  }

  /** Returns the session's wall clock at {@code moment}, for a database that takes no other. */
  final LocalDateTime wallClockAt(OffsetDateTime moment, String advice) throws SQLException {
    ZoneRules rules = zone();
    if (rules == null) {
      throw new SQLException(
          "a moment was not sent, since the session's time zone is not known to this statement. Pass a LocalDateTime.",
          "22008");
    }
    LocalDateTime local =
        LocalDateTime.ofInstant(moment.toInstant(), rules.getOffset(moment.toInstant()));
    if (rules.getValidOffsets(local).size() != 1) {
      throw new SQLException(
          "a moment was not sent, since the session's clock shows the same time for another. "
              + advice,
          "22008");
    }
    return local;
  }

  // Arguments

  final boolean isDriversOwn(@Nullable Class<?> type) {
    return type != null
        && (driverPackages.stream().anyMatch(type.getName()::startsWith)
            || isDriversOwn(type.getSuperclass()));
  }

  /** Returns whether a date in that year reaches the database as it is. These are SQL's years. */
  boolean hasYear(int year) {
    return year >= 1 && year <= 9999;
  }

  /** Returns whether the database tells which parameters are JSON, and which are arrays. */
  boolean describesParameters() {
    return false;
  }

  Expected expected(ParameterMetaData parameters, int index) throws SQLException {
    return Expected.OTHER;
  }

  /**
   * Binds all of a statement's arguments, from a {@link Normalizer}. For a text of several
   * statements they are those of each in turn.
   */
  public final void bind(PreparedStatement statement, String sql, @Nullable Object[] values)
      throws SQLException {
    bind(statement, sql, values, at -> false);
  }

  /** Does the same for a procedure, but for the places, counted from 0, that only give a value. */
  public final void bind(
      PreparedStatement statement, String sql, @Nullable Object[] values, IntPredicate isOut)
      throws SQLException {
    if (knowsZone || !seesEarlierStatement(sql)) {
      readyZone();
    } else {
      zone = null;
    }
    checkCount(statement, values.length);
    boolean hasUndecided = false;
    for (int i = 0; i < values.length; i++) {
      if (Undecided.is(values[i])) {
        hasUndecided = true;
      } else if (!isOut.test(i)) {
        bind(statement, i + 1, values[i]);
      }
    }
    if (hasUndecided) {
      undecided.bind(this, statement, values);
    }
    bound(statement);
  }

  final void bind(PreparedStatement statement, int index, @Nullable Object value)
      throws SQLException {
    if (value instanceof Long number) {
      statement.setLong(index, number);
    } else if (value instanceof Integer number) {
      statement.setInt(index, number);
    } else if (value instanceof String text) {
      statement.setString(index, text);
    } else if (value == null) {
      bindNull(statement, index, Types.NULL);
    } else {
      Binder<Object> listed = types.binder(value.getClass());
      Binder<Object> binder = listed != null ? listed : PreparedStatement::setObject;
      binder.bind(statement, index, value);
    }
  }

  /** Throws for too few arguments, where the driver would make the rest up. */
  void checkCount(PreparedStatement statement, int arguments) throws SQLException {}

  static void countParameters(PreparedStatement statement, int arguments) throws SQLException {
    int parameters = statement.getParameterMetaData().getParameterCount();
    if (arguments != parameters) {
      throw new SQLException(
          "the statement has %d parameters, and was given %d arguments."
              .formatted(parameters, arguments),
          "07001");
    }
  }

  /** Binds a NULL, whose type is {@link Types#NULL} where the caller gave none. */
  void bindNull(PreparedStatement statement, int index, int type) throws SQLException {
    statement.setNull(index, type);
  }

  static void bindText(PreparedStatement statement, int index, Object value) throws SQLException {
    statement.setString(index, value.toString());
  }

  void bindArray(PreparedStatement statement, int index, Elements list) throws SQLException {
    Object[] elements = mapLeaves(list.values(), this::arrayElement);
    if (list.elementType() == null) {
      statement.setObject(index, elements);
    } else {
      statement.setArray(
          index, statement.getConnection().createArrayOf(list.elementType(), elements));
    }
  }

  /** Returns what the driver takes for an element of an array. */
  Object arrayElement(Object value) {
    return value instanceof Enum<?> constant
        ? constant.name()
        : value instanceof Json json ? json.text() : value;
  }

  private static @Nullable Object[] mapLeaves(
      @Nullable Object[] elements, Function<Object, Object> leaf) {
    return Stream.of(elements)
        .map(
            each ->
                each instanceof Object[] inner
                    ? mapLeaves(inner, leaf)
                    : each == null ? null : leaf.apply(each))
        .toArray();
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
  boolean hasFixedTypes() {
    return true;
  }

  /** Returns the table's row for a column. */
  final TypeTable.Entry<?> column(ResultSet rows, int column) throws SQLException {
    if (!hasFixedTypes()) {
      return otherColumns;
    }
    TypeTable.Entry<?> listed =
        types.column(typeName(rows, column), rows.getMetaData().getColumnType(column));
    return listed != null ? listed : otherColumns;
  }

  String typeName(ResultSet rows, int column) throws SQLException {
    return rows.getMetaData().getColumnTypeName(column);
  }

  /** Throws a {@link Misfit} where the driver would give a wrong value of a class of its own. */
  void checkDriverMaps(Class<?> type) {}

  /** Goes by the class of the driver's own object. */
  private @Nullable Object readByClass(ResultSet rows, int column) throws SQLException {
    Object value = rows.getObject(column);
    if (value == null || value instanceof Number || value instanceof String) {
      return value;
    }
    // The java.sql types pass through the JVM's zone and the Julian calendar: read them anew.
    if (value instanceof Timestamp) {
      return reread(rows, column, LocalDateTime.class);
    } else if (value instanceof java.sql.Date) {
      return reread(rows, column, LocalDate.class);
    } else if (value instanceof Time) {
      return reread(rows, column, LocalTime.class);
    } else if (value instanceof Clob text) {
      return text.getSubString(1, Math.toIntExact(text.length()));
    } else if (value instanceof SQLXML xml) {
      return xml.getString();
    } else if (value instanceof Blob bytes) {
      return bytes.length() == 0 ? new byte[0] : bytes.getBytes(1, Math.toIntExact(bytes.length()));
    }
    return value instanceof java.sql.Array array ? elementsOf(array) : value;
  }

  /** Reads a date or time as that class of {@code java.time}. */
  Object reread(ResultSet rows, int column, Class<?> type) throws SQLException {
    return rows.getObject(column, type);
  }

  /** Reads each element as a column of its type would be read. */
  final @Nullable Object[] elementsOf(java.sql.Array array) throws SQLException {
    List<@Nullable Object> elements = new ArrayList<>();
    try (ResultSet rows = array.getResultSet()) {
      TypeTable.Reader reader = null;
      while (rows.next()) {
        reader = reader != null ? reader : column(rows, 2).value;
        elements.add(reader.read(rows, 2));
      }
    }
    return elements.toArray();
  }

  /** Returns a reader that has the driver make a value of {@code type}. */
  static TypeTable.Reader as(Class<?> type) {
    return (rows, column) -> rows.getObject(column, type);
  }

  /** Returns a reader that makes a value from the driver's text. */
  static TypeTable.Reader fromText(Function<String, Object> parser) {
    return (rows, column) -> {
      String text = rows.getString(column);
      return text == null ? null : parser.apply(text);
    };
  }

  static @Nullable Object driversArray(ResultSet rows, int column) throws SQLException {
    java.sql.Array array = rows.getArray(column);
    return array == null ? null : array.getArray();
  }

  /** Returns the text of a binary column. A driver would replace what is not UTF-8. */
  String textOf(Object bytes) {
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap((byte[]) bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new Misfit("has bytes that are not UTF-8. Read it as byte[].", null);
    }
  }

  /** Returns a calendar with no zone to skip an hour, and no Julian past. */
  static Calendar utc() {
    return GregorianCalendar.from(Instant.EPOCH.atZone(ZoneOffset.UTC));
  }

  static LocalDateTime inUtc(Timestamp stamp) {
    return LocalDateTime.ofInstant(stamp.toInstant(), ZoneOffset.UTC);
  }
}
