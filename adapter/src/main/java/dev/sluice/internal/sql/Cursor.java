package dev.sluice.internal.sql;

import dev.sluice.Column;
import dev.sluice.Converter;
import dev.sluice.DatabaseException;
import dev.sluice.Row;
import dev.sluice.internal.base.Converters;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.jdbc.GuardedConnection;
import dev.sluice.internal.jdbc.GuardedResultSet;
import dev.sluice.internal.values.ValueMapping;
import java.lang.invoke.MethodType;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The current row of a result set, or of a copy of its remaining rows. */
class Cursor implements Row {
  private static final int ROW_BYTES = 16;

  /** A result does not fit what the caller asked for. */
  static final class Mismatch extends DatabaseException {
    private static final long serialVersionUID = 1L;

    Mismatch(String message, @Nullable Throwable cause) {
      super(message, "22000", cause, false);
    }
  }

  private final PoolName pool;
  private final ValueMapping values;

  /** Of the session as the query ran, if it could be told. */
  private final @Nullable ZoneRules zone;

  private final GuardedResultSet rows;
  private final Deadline deadline;
  private final String[] labels;
  private @Nullable List<Column> columns;
  private @Nullable Map<String, Integer> byLabel;
  private boolean onRow;

  private final ValueMapping.Reader[] readers;
  private final int[] fixedTypes;
  private final Converters converters;
  private final ResultSet driver;
  private long bytesRead;

  /** Null while the rows come from the driver. */
  private @Nullable RowCopy copy;

  Cursor(GuardedConnection connection, GuardedResultSet rows, Deadline deadline)
      throws SQLException {
    pool = connection.lease().name();
    values = connection.dialect().values();
    zone = values.zone();
    this.rows = rows;
    this.deadline = deadline;
    converters = connection.bounds().converters();
    driver = rows.delegate();
    ResultSetMetaData metaData = driver.getMetaData();
    fixedTypes = new int[metaData.getColumnCount()];
    labels = new String[metaData.getColumnCount()];
    readers = new ValueMapping.Reader[labels.length];
    for (int i = 0; i < labels.length; i++) {
      labels[i] = metaData.getColumnLabel(i + 1);
      readers[i] = values.reader(metaData, i + 1);
      fixedTypes[i] = values.hasFixedTypes() ? metaData.getColumnType(i + 1) : Types.OTHER;
    }
  }

  final String prefix() {
    return pool.prefix();
  }

  final String[] labels() {
    return labels;
  }

  /** Returns each column's constant of {@link Types}, or OTHER where its values may differ. */
  final int[] fixedTypes() {
    return fixedTypes;
  }

  final Converters converters() {
    return converters;
  }

  /** Returns the driver's rows if they are on the current row, and else null. */
  final @Nullable ResultSet driversRow() {
    return onRow && copy == null && !rows.hasEnded() ? driver : null;
  }

  /** Notes a value that was read from those. */
  final void count(long bytes) {
    bytesRead += bytes;
  }

  /** Moves on under the deadline of the call that made it. */
  final boolean advance() throws SQLException {
    return advance(deadline);
  }

  final boolean advance(Deadline within) throws SQLException {
    boolean wasOnRow = onRow;
    onRow = false;
    if (copy != null) {
      if (wasOnRow) {
        copy.dropFirst();
      }
      onRow = !copy.isEmpty();
      copy = onRow || copy.isWhole ? copy : null;
    }
    if (copy == null) {
      onRow = fetch(within);
    }
    if (!onRow) {
      ended();
    }
    return onRow;
  }

  private boolean fetch(Deadline within) throws SQLException {
    boolean more = rows.next(within);
    if (more) {
      fetched(driver);
      bytesRead += ROW_BYTES + 8L * labels.length;
    }
    return more;
  }

  /** Hears of each row that the driver gives. */
  void fetched(ResultSet driver) throws SQLException {}

  /** Hears that there are no more rows, and throws if that is for a failure. */
  void ended() throws SQLException {}

  /** Returns about how much memory the values that have been read take. */
  final long bytesRead() {
    return bytesRead;
  }

  /**
   * Copies the remaining rows, as far as they can be read, and closes the result set. Returns
   * false, with the rest still open, if they are too many.
   */
  final boolean copyRest(Deadline within) throws SQLException {
    RowCopy rest = copy != null ? copy : new RowCopy();
    try {
      rest.isWhole = true;
      describe();
      if (onRow && copy == null) {
        rest.add(copyRow());
      }
      while (!rest.isFull() && fetch(within)) {
        rest.add(copyRow());
      }
      rest.isWhole = !rest.isFull();
      return rest.isWhole;
    } finally {
      onRow &= !rest.isEmpty();
      copy = rest;
      if (rest.isWhole) {
        rows.close();
      }
    }
  }

  private RowCopy.Cell[] copyRow() throws SQLException {
    RowCopy.Cell[] cells = new RowCopy.Cell[labels.length];
    for (int column = 1; column <= cells.length; column++) {
      Object value = read(column);
      cells[column - 1] =
          new RowCopy.Cell(
              value,
              value instanceof String text
                  ? text
                  : value == null || value instanceof byte[]
                      ? null
                      : rows.delegate().getString(column));
    }
    return cells;
  }

  private @Nullable Object read(int column) throws SQLException {
    Object value = readers[column - 1].read(rows.delegate(), column);
    bytesRead += MemoryLimits.sizeOf(value);
    return value;
  }

  private @Nullable Object value(int column) throws SQLException {
    return copy != null ? copy.cell(column).value() : read(column);
  }

  private @Nullable String text(int column) throws SQLException {
    return copy != null ? copy.cell(column).text() : rows.delegate().getString(column);
  }

  /** Throws if the rows can no longer be read. */
  void checkOpen() throws SQLException {
    rows.checkOpen();
  }

  @Override
  @SuppressWarnings({
    "unchecked",
    "NullAway"
  }) // A primitive type's value is its box, and NULL is null.
  public final <T> T get(int column, Class<T> type) {
    try {
      checkOpen();
      if (!onRow) {
        throw new Mismatch(prefix() + "there is no current row. Call next() first.", null);
      }
      if (column < 1 || column > labels.length) {
        throw new Mismatch(
            prefix()
                + "there is no column "
                + column
                + ". They count from 1, and are "
                + Arrays.toString(labels)
                + ".",
            null);
      }
      Converter<?, ?> converter = converters.toRead(type);
      return (T) (converter == null ? plain(column, type) : converted(column, converter));
    } catch (SQLException e) {
      throw Failures.api(prefix(), rows.failed(e));
    }
  }

  private <S> @Nullable Object converted(int column, Converter<?, S> converter)
      throws SQLException {
    Object stored =
        plain(column, MethodType.methodType(converter.storedType()).wrap().returnType());
    try {
      @SuppressWarnings("unchecked") // A primitive type's value is its box.
      S typed = (S) stored;
      return typed == null ? null : converter.read(typed);
    } catch (RuntimeException e) {
      throw mismatch(
          column, "was refused by the converter for " + converter.type().getTypeName() + ".", e);
    }
  }

  @Override
  public final <T> T as(Class<T> type) {
    return Mappers.of(type, this).map(this);
  }

  private @Nullable Object plain(int column, Class<?> type) throws SQLException {
    Object value = value(column);
    if (value == null && type.isPrimitive()) {
      throw mismatch(
          column,
          "is NULL, which " + type + " cannot hold. Use its boxed type, or coalesce.",
          null);
    }
    return value == null || Values.isExactly(value, type) ? value : convert(value, column, type);
  }

  private Object convert(Object value, int column, Class<?> type) {
    try {
      Object converted =
          Values.convert(
              value,
              type,
              zone,
              () -> Objects.requireNonNullElseGet(text(column), value::toString));
      if (converted == null && copy == null && !Values.isScalar(type)) {
        converted = rows.getObject(column, type);
      }
      if (converted == null) {
        throw mismatch(
            column,
            "cannot be read as "
                + type.getTypeName()
                + (copy == null || Values.isScalar(type)
                    ? ""
                    : " once another statement on this connection has had the rows copied")
                + ". Use a type that fits it, or a Converter.",
            null);
      }
      return converted;
    } catch (Values.NoSuchMoment e) {
      throw mismatch(
          column,
          "has a time that is not one moment in the session's time zone. Read it as a LocalDateTime, or run the session in UTC.",
          null);
    } catch (ArithmeticException | IllegalArgumentException | DateTimeException e) {
      // Without the cause, which may quote the value.
      throw mismatch(
          column, "has a value that does not fit " + type.getTypeName() + " exactly.", null);
    } catch (SQLException e) {
      throw mismatch(column, "cannot be read as " + type.getTypeName() + ": " + e.getMessage(), e);
    }
  }

  final Mismatch mismatch(int column, String problem, @Nullable Throwable cause) {
    String type;
    try {
      type = " Its SQL type is " + describe().get(column - 1).typeName() + ".";
    } catch (SQLException rowsHaveEnded) {
      type = "";
    }
    return new Mismatch(
        prefix() + "column \"" + labels[column - 1] + "\" " + problem + type, cause);
  }

  @Override
  public final <T> T get(String label, Class<T> type) {
    if (byLabel == null) {
      byLabel = new HashMap<>();
    }
    return get(byLabel.computeIfAbsent(label, name -> find(name, "")), type);
  }

  /** Returns the one column that {@code name} means. {@code use} ends the sentence of a failure. */
  final int find(String name, String use) {
    int[] found = matching(label -> label.equals(name));
    if (found.length == 0) {
      found = matching(label -> plain(label).equals(plain(name)));
    }
    if (found.length != 1) {
      throw new Mismatch(
          "%sthere is %s column \"%s\"%s. The columns are %s: give one that label with AS."
              .formatted(
                  prefix(),
                  found.length == 0 ? "no" : "more than one",
                  name,
                  use,
                  Arrays.toString(labels)),
          null);
    }
    return found[0] + 1;
  }

  private int[] matching(Predicate<String> test) {
    return IntStream.range(0, labels.length).filter(i -> test.test(labels[i])).toArray();
  }

  static String plain(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }

  @Override
  public final List<Column> columns() {
    try {
      checkOpen();
      return describe();
    } catch (SQLException e) {
      throw Failures.api(prefix(), e);
    }
  }

  private List<Column> describe() throws SQLException {
    if (columns == null) {
      ResultSetMetaData metaData = rows.delegate().getMetaData();
      Column[] described = new Column[labels.length];
      for (int i = 0; i < labels.length; i++) {
        described[i] =
            new Column(labels[i], metaData.getColumnType(i + 1), metaData.getColumnTypeName(i + 1));
      }
      columns = List.of(described);
    }
    return columns;
  }
}
