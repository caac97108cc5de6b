package dev.sluice.internal.values;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The types of one database. Each row has a Java class, the way to bind it, and the column types
 * that are read as it. An argument whose class has no row is refused. docs/databases.md shows these
 * tables, and a test holds it to them.
 */
final class TypeTable {
  /** Binds an argument that is not null. */
  interface Binder<T> {
    void bind(PreparedStatement statement, int index, T value) throws SQLException;
  }

  /** Reads one column of the current row into a value that needs no connection. */
  interface Reader {
    @Nullable Object read(ResultSet rows, int column) throws SQLException;
  }

  /** One row. It starts with what JDBC defines, and its setters say where a driver differs. */
  final class Entry<T> {
    final Class<T> type;

    /** Gives the exact value. */
    Reader value = standard;

    /** Gives the database's own text, or a value for {@link ValueMapping#textOf}. */
    Reader text = ResultSet::getString;

    /** Gives the driver's own object, for a caller who asks for {@code Object} or for its class. */
    Reader own = ResultSet::getObject;

    private Entry(Class<T> type) {
      this.type = type;
    }

    @CanIgnoreReturnValue
    Entry<T> binds(Binder<? super T> binder) {
      binders.put(
          type, (statement, index, value) -> binder.bind(statement, index, type.cast(value)));
      return this;
    }

    @CanIgnoreReturnValue
    Entry<T> reads(Reader reader) {
      value = reader;
      return this;
    }

    @CanIgnoreReturnValue
    Entry<T> shows(Reader reader) {
      text = reader;
      return this;
    }

    /** Has the text made from the value, where the driver's own depends on how it was sent. */
    void showsValue() {
      text = value;
    }

    @CanIgnoreReturnValue
    Entry<T> owns(Reader reader) {
      own = reader;
      return this;
    }
  }

  private final Reader standard;
  private final Map<Class<?>, Binder<Object>> binders = new LinkedHashMap<>();
  private final Map<Object, Entry<?>> byColumnType = new HashMap<>();

  TypeTable(Reader standard) {
    this.standard = standard;
  }

  /**
   * Adds a row for a class that is both an argument and a result.
   *
   * @param columnTypes each a name as the driver reports it, or a constant of {@link Types}
   */
  @CanIgnoreReturnValue
  <T> Entry<T> add(Class<T> type, Object... columnTypes) {
    binders.putIfAbsent(type, PreparedStatement::setObject);
    Entry<T> entry = new Entry<>(type);
    Stream.of(columnTypes).forEach(columnType -> byColumnType.put(columnType, entry));
    return entry;
  }

  /** Returns a row for the columns that no other row names. */
  Entry<Object> unlisted() {
    return new Entry<>(Object.class);
  }

  /** Adds classes that the driver's {@code setObject} binds exactly. */
  void accept(Class<?>... types) {
    Stream.of(types).forEach(this::add);
  }

  /** Takes out classes that this database has no place for. */
  void refuse(Class<?>... types) {
    Stream.of(types).forEach(binders::remove);
  }

  /** Returns the binder for a class or one of its supertypes, or null. */
  @Nullable Binder<Object> binder(Class<?> type) {
    Binder<Object> exact = binders.get(type);
    if (exact != null || type.isArray()) {
      return exact;
    }
    for (Map.Entry<Class<?>, Binder<Object>> row : binders.entrySet()) {
      if (row.getKey().isAssignableFrom(type)) {
        return row.getValue();
      }
    }
    return null;
  }

  @Nullable Entry<?> column(String name, int jdbcType) {
    Entry<?> named = byColumnType.get(name);
    return named != null ? named : byColumnType.get(jdbcType);
  }
}
