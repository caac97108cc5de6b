package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Converters;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.jdbc.GuardedConnection;
import dev.sluice.internal.sqltext.Placeholders;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.values.ValueMapping;
import java.lang.reflect.Array;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A call's SQL and arguments as the driver gets them: with names and lists as plain placeholders,
 * and the application's types converted.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Arguments(String sql, @Nullable Object[] values) {
  /** More than any database takes. */
  private static final int MOST = 100_000;

  static Arguments of(
      String sql, @Nullable Object @Nullable [] args, GuardedConnection connection) {
    Objects.requireNonNull(sql, "sql");
    Converters converters = connection.bounds().converters();
    @Nullable Object[] values = args == null ? new Object[1] : args;
    boolean hasFields = values.length == 1 && Fields.areIn(values[0]);
    boolean hasList = false;
    for (Object value : values) {
      hasList |= value instanceof Collection;
    }
    if (!hasFields && !hasList) {
      return new Arguments(sql, convert(values, converters));
    }
    Syntax syntax = connection.dialect().syntax();
    Placeholders text = new Placeholders(sql, syntax);
    Object source = hasFields ? Objects.requireNonNull(values[0]) : null;
    boolean isNamed =
        source != null
            && !text.named().isEmpty()
            && (text.marks().isEmpty() || converters.toWrite(source) == null);
    List<Placeholders.Place> places = isNamed ? text.named() : text.marks();
    if (isNamed && source != null) {
      values = Fields.byName(source, places, connection.lease().name());
    } else if (!hasList || places.size() != values.length) {
      // The driver says what is wrong.
      return new Arguments(sql, convert(values, converters));
    }
    List<@Nullable Object> given = new ArrayList<>(Arrays.asList(values));
    for (int i = 0; i < given.size(); i++) {
      given.set(i, places.get(i).list() == null ? given.get(i) : asList(given.get(i), connection));
    }
    List<@Nullable Object> flat = new ArrayList<>();
    String plain = text.render(places, given, isNamed && syntax.hasMarkOperators(), flat);
    return new Arguments(plain, convert(flat.toArray(), converters));
  }

  private static @Nullable Object asList(@Nullable Object value, GuardedConnection connection) {
    Object list =
        value == null || !value.getClass().isArray() || value instanceof byte[]
            ? value
            : IntStream.range(0, Array.getLength(value))
                .mapToObj(at -> Array.get(value, at))
                .toList();
    if (list instanceof Collection<?> elements && elements.size() > MOST) {
      throw new DatabaseException(
          "%sa list for IN has %d elements, and may have %d. Join a table, or pass Arg.array."
              .formatted(connection.lease().name().prefix(), elements.size(), MOST),
          "54000",
          null,
          false);
    }
    return list;
  }

  /** Returns the same array if nothing in it needs converting. */
  static @Nullable Object[] convert(@Nullable Object[] values, Converters converters) {
    @Nullable Object[] stored = values;
    for (int i = 0; i < values.length; i++) {
      Object value = converters.stored(values[i]);
      if (value != values[i]) {
        stored = stored == values ? Arrays.copyOf(values, values.length, Object[].class) : stored;
        stored[i] = value;
      }
    }
    return stored;
  }

  /** Returns the SQL as the driver would get it with one value for each name. */
  static String withoutNames(String sql, Syntax syntax) {
    Placeholders text = new Placeholders(sql, syntax);
    List<@Nullable Object> ones = Collections.nCopies(text.named().size(), List.of(1));
    return ones.isEmpty()
        ? sql
        : text.render(text.named(), ones, syntax.hasMarkOperators(), new ArrayList<>());
  }

  static void bind(Dialect dialect, PreparedStatement statement, @Nullable Object[] values)
      throws SQLException {
    ValueMapping mapping = dialect.values();
    mapping.readyZone();
    mapping.checkCount(statement, values.length);
    for (int i = 0; i < values.length; i++) {
      mapping.bind(statement, i + 1, values[i]);
    }
    mapping.bound(statement);
  }
}
