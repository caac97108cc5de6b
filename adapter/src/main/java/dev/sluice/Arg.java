package dev.sluice;

import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An argument whose SQL type its Java value does not tell. Immutable. */
public final class Arg {
  private final int jdbcType;
  private final String elementType;
  private final @Nullable Object @Nullable [] elements;

  private Arg(int jdbcType, String elementType, @Nullable Object @Nullable [] elements) {
    this.jdbcType = jdbcType;
    this.elementType = elementType;
    this.elements = elements;
  }

  /**
   * Returns an SQL array, as for {@code where id = any(?)}.
   *
   * @param elementType the database's name for the elements' type, such as {@code "bigint"}
   * @param elements the values, or one {@code long[]} or {@code int[]} of them
   */
  public static Arg array(String elementType, @Nullable Object... elements) {
    Stream<@Nullable Object> values = Arrays.stream(elements);
    if (elements.length == 1 && elements[0] instanceof long[] longs) {
      values = Arrays.stream(longs).mapToObj(value -> value);
    } else if (elements.length == 1 && elements[0] instanceof int[] ints) {
      values = Arrays.stream(ints).mapToObj(value -> value);
    }
    return new Arg(
        Types.ARRAY,
        Objects.requireNonNull(elementType, "elementType"),
        values.map(Arg::fixed).toArray());
  }

  /** Returns a value that later changes to {@code element} do not reach. */
  @SuppressWarnings("JavaUtilDate") // Callers bring java.sql's dates.
  private static @Nullable Object fixed(@Nullable Object element) {
    if (element instanceof byte[] bytes) {
      return bytes.clone();
    } else if (element instanceof java.util.Date date) {
      return date.clone();
    }
    return element instanceof CharSequence text ? text.toString() : element;
  }

  /** Like {@link #array(String, Object...)}, from a collection. */
  public static Arg array(String elementType, Collection<?> elements) {
    return array(elementType, elements.toArray());
  }

  /** Returns a NULL of a type, for a place where the database cannot infer one. */
  public static Arg nullOf(JDBCType type) {
    return nullOf(type.getVendorTypeNumber());
  }

  /** Like {@link #nullOf(JDBCType)}, with a constant of {@link Types}. */
  public static Arg nullOf(int jdbcType) {
    return new Arg(jdbcType, "", null);
  }

  /** Returns the constant of {@link Types} that a NULL has, and nothing for an array. */
  public OptionalInt nullType() {
    return elements == null ? OptionalInt.of(jdbcType) : OptionalInt.empty();
  }

  /** Returns the database's name for the type of an array's elements, and "" for a NULL. */
  public String elementType() {
    return elementType;
  }

  /** Returns an array's elements, and none for a NULL. */
  public List<@Nullable Object> elements() {
    return elements == null ? List.of() : Arrays.stream(elements).map(Arg::fixed).toList();
  }

  /** Binds this argument to a parameter, counted from 1, of a plain JDBC statement. */
  public void bind(PreparedStatement statement, int index) throws SQLException {
    if (elements == null) {
      statement.setNull(index, jdbcType);
    } else {
      Object[] values =
          Arrays.stream(elements)
              .map(each -> each instanceof Enum<?> constant ? constant.name() : each)
              .toArray();
      statement.setArray(index, statement.getConnection().createArrayOf(elementType, values));
    }
  }
}
