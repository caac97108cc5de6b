package dev.sluice.internal.values;

import dev.sluice.Column;
import dev.sluice.DatabaseException;
import dev.sluice.Row;
import dev.sluice.internal.base.Converters;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.values.RowCopy.Cell;
import dev.sluice.internal.values.SqlValue.Json;
import java.lang.reflect.Type;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the row that a driver's result set is on. Its subclass moves through the rows, may have
 * copied them, and says where the current one is.
 */
public abstract class RowReader implements Row {
  /** A result does not fit what the caller asked for. */
  public static final class Mismatch extends DatabaseException {
    private static final long serialVersionUID = 1L;

    public Mismatch(String message, @Nullable Throwable cause) {
      super(message, "22000", cause, false);
    }
  }

  private final ResultSet driver;
  private final PoolName pool;
  private final ValueMapping mapping;
  private final Conversion conversion;
  private final String[] labels;
  private final int[] fixedTypes;

  /** Each is looked up when its column is first read the general way. */
  private final TypeTable.@Nullable Entry<?>[] entries;

  private @Nullable List<Column> columns;
  private @Nullable Map<String, Integer> byLabel;
  private long bytesRead;

  protected RowReader(ResultSet driver, PoolName pool, Converters converters, ValueMapping mapping)
      throws SQLException {
    this.driver = driver;
    this.pool = pool;
    this.mapping = mapping;
    conversion = new Conversion(converters, mapping.zone());
    ResultSetMetaData metaData = driver.getMetaData();
    labels = new String[metaData.getColumnCount()];
    fixedTypes = new int[labels.length];
    entries = new TypeTable.Entry<?>[labels.length];
    for (int i = 0; i < labels.length; i++) {
      labels[i] = metaData.getColumnLabel(i + 1);
      fixedTypes[i] = mapping.hasFixedTypes() ? metaData.getColumnType(i + 1) : Types.OTHER;
    }
  }

  /** Returns the driver's rows if they can be read and are on the current row, and else null. */
  protected abstract @Nullable ResultSet driversRow();

  /** Returns the copy whose first row is the current one, or null if there is no current row. */
  protected abstract @Nullable RowCopy copiedRow();

  /** Throws if the rows can no longer be read. */
  protected abstract void checkReadable() throws SQLException;

  /** Hears that the connection was lost while a value was read, and returns what to throw. */
  protected abstract SQLException lost(SQLException e);

  /** Reads a column as a class that only the driver knows. */
  protected abstract @Nullable Object fromDriver(int column, Class<?> type) throws SQLException;

  public final String prefix() {
    return pool.prefix();
  }

  public final String[] labels() {
    return labels;
  }

  /** Returns each column's constant of {@link Types}, or OTHER where its values may differ. */
  final int[] fixedTypes() {
    return fixedTypes;
  }

  final Converters converters() {
    return conversion.converters();
  }

  /** Notes memory that the rows have taken. */
  protected final void count(long bytes) {
    bytesRead += bytes;
  }

  /** Returns about how much memory the values that have been read take. */
  public final long bytesRead() {
    return bytesRead;
  }

  /** Adds the driver's row to {@code copy}. A value that cannot be read fails only its reader. */
  protected final void copyTo(RowCopy copy) throws SQLException {
    Cell[] cells = new Cell[labels.length];
    for (int column = 1; column <= cells.length; column++) {
      TypeTable.Entry<?> entry = entry(column);
      Object value = attempt(entry.value, column);
      boolean isOwnText = value == null || value instanceof String || entry.text == entry.value;
      cells[column - 1] =
          new Cell(
              value,
              isOwnText ? value : attempt(entry.text, column),
              Conversion.isStandIn(value) ? attempt(entry.own, column) : value);
    }
    copy.add(cells);
  }

  /** Returns what the reader gives, or the {@link Misfit} that says why it cannot. */
  private @Nullable Object attempt(TypeTable.Reader reader, int column) throws SQLException {
    try {
      Object value = reader.read(driver, column);
      bytesRead += MemoryLimits.sizeOf(value);
      return value;
    } catch (Misfit e) {
      return e;
    } catch (SQLException | RuntimeException e) {
      checkConnection(e);
      return new Misfit("has a value that the driver cannot read. Try it as a String.", e);
    }
  }

  /** A driver may give the SQLState of a lost connection to a value that it cannot parse. */
  private void checkConnection(Exception e) throws SQLException {
    checkReadable();
    Statement statement = driver.getStatement();
    if (e instanceof SQLException failure
        && statement != null
        && statement.getConnection().isClosed()) {
      throw lost(failure);
    }
  }

  private TypeTable.Entry<?> entry(int column) throws SQLException {
    TypeTable.Entry<?> entry = entries[column - 1];
    if (entry == null) {
      entry = mapping.column(driver, column);
      entries[column - 1] = entry;
    }
    return entry;
  }

  @Override
  @SuppressWarnings({"unchecked", "NullAway"}) // A primitive's value is its box, and NULL is null.
  public final <T> T get(int column, Class<T> type) {
    return (T) read(column, type);
  }

  final @Nullable Object read(int column, Type type) {
    try {
      Class<?> stored = conversion.storedClass(type);
      Object value = stored(column, stored);
      if (value == null || stored != type || converters().toRead(stored) != null) {
        return conversion.to(value, type);
      }
      // The usual cases, which need nothing taken apart.
      return value.getClass() == Scalars.boxed(stored)
          ? value
          : Scalars.isListed(stored) && !(value instanceof Json)
              ? Scalars.convert(value, stored, conversion.zone())
              : conversion.to(value, type);
    } catch (Misfit e) {
      throw mismatch(column, String.valueOf(e.getMessage()), e.getCause());
    } catch (SQLException e) {
      throw Failures.api(prefix(), e);
    }
  }

  /** Returns whether a column is NULL. One that cannot be read is not. */
  final boolean isNull(int column) {
    return peek(column) == null;
  }

  /** Returns whether a column has a JSON object, also as plain text, or is a NULL of type JSON. */
  final boolean holdsDocument(int column) {
    Object value = peek(column);
    TypeTable.Entry<?> entry = entries[column - 1];
    return (entry != null && entry.type == Json.class)
        || (value instanceof String text && text.stripLeading().startsWith("{"));
  }

  private @Nullable Object peek(int column) {
    try {
      Cell cell = cell(column);
      return cell != null ? cell.value() : attempt(entry(column).value, column);
    } catch (SQLException e) {
      throw Failures.api(prefix(), e);
    }
  }

  /** Returns a column of the copied row, or null where the driver has the row. */
  private @Nullable Cell cell(int column) throws SQLException {
    RowCopy copy = null;
    if (driversRow() == null) {
      checkReadable();
      copy = copiedRow();
      if (copy == null) {
        throw new Mismatch(prefix() + "there is no current row. Call next() first.", null);
      }
    }
    if (column < 1 || column > labels.length) {
      throw new Mismatch(
          "%sthere is no column %d. They count from 1, and are %s."
              .formatted(prefix(), column, Arrays.toString(labels)),
          null);
    }
    return copy == null ? null : copy.cell(column);
  }

  /**
   * Returns the column's text, its value or the driver's object, whichever leads to {@code type}.
   */
  private @Nullable Object stored(int column, Class<?> type) throws SQLException {
    Cell cell = cell(column);
    TypeTable.Entry<?> entry = entry(column);
    if (type == String.class) {
      Object text = orThrow(cell != null ? cell.text() : attempt(entry.text, column));
      return text == null || text instanceof String ? text : mapping.textOf(text);
    }
    Object value = orThrow(cell != null ? cell.value() : attempt(entry.value, column));
    if (value == null
        || value.getClass() == Scalars.boxed(type)
        || conversion.decides(value, type)
        || (value instanceof Json && type != Object.class && !mapping.isDriversOwn(type))) {
      return value;
    }
    mapping.checkDriverMaps(type);
    if (Conversion.isStandIn(value)) {
      Object own = orThrow(cell != null ? cell.own() : attempt(entry.own, column));
      if (type.isInstance(own)) {
        return own;
      }
    }
    if (cell != null) {
      throw new Misfit(
          "cannot be read as %s once another statement on this connection has had the rows copied. Use a type that the manual lists."
              .formatted(type.getTypeName()),
          null);
    }
    try {
      // NULL would be another value.
      return type.cast(Objects.requireNonNull(fromDriver(column, type)));
    } catch (SQLException | RuntimeException e) {
      checkConnection(e);
      throw Misfit.ofKind(type, e);
    }
  }

  private static @Nullable Object orThrow(@Nullable Object attempted) {
    if (attempted instanceof Misfit failure) {
      throw failure;
    }
    return attempted;
  }

  @Override
  public final <T> T as(Class<T> type) {
    return Mappers.of(type, this).map(this);
  }

  public final Mismatch mismatch(int column, String problem, @Nullable Throwable cause) {
    String type;
    try {
      String name =
          columns != null ? columns.get(column - 1).typeName() : mapping.typeName(driver, column);
      type = " Its SQL type is " + name + ".";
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
      found = matching(label -> Names.plain(label).equals(Names.plain(name)));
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

  @Override
  public final List<Column> columns() {
    try {
      checkReadable();
      return describe();
    } catch (SQLException e) {
      throw Failures.api(prefix(), e);
    }
  }

  /** Returns the columns, which can be asked for only while the driver's rows are open. */
  protected final List<Column> describe() throws SQLException {
    if (columns == null) {
      ResultSetMetaData metaData = driver.getMetaData();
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
