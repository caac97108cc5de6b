package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Converters;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.sqltext.Placeholders;
import dev.sluice.internal.sqltext.Placeholders.Item;
import dev.sluice.internal.sqltext.Placeholders.Place;
import dev.sluice.internal.sqltext.SqlRewrite;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.values.Lists;
import dev.sluice.internal.values.Normalizer;
import dev.sluice.internal.values.Snapshots;
import dev.sluice.internal.values.ValueMapping;
import java.io.Closeable;
import java.sql.Blob;
import java.sql.Clob;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A call's SQL and arguments as the driver gets them: with names and lists as plain placeholders,
 * and the application's types converted.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Arguments(String sql, @Nullable Object[] values) {
  /** More values than any database takes in a list. */
  private static final int MOST = 100_000;

  private static final Object[] NO_TUPLE = {};

  static Arguments of(
      String sql,
      @Nullable Object @Nullable [] args,
      Syntax syntax,
      Converters converters,
      PoolName pool) {
    Objects.requireNonNull(sql, "sql");
    @Nullable Object[] given = args == null ? new Object[1] : args;
    // Java passes an array such as a String[] as all of the arguments, though it may be one list.
    boolean isTypedArray = given.getClass() != Object[].class;
    boolean hasList = false;
    int sources = 0;
    for (Object value : given) {
      if (!Lists.isSurelySingle(value)) {
        hasList |= isList(value);
        sources += Fields.areIn(value) ? 1 : 0;
      }
    }
    if (!hasList && sources == 0 && !isTypedArray) {
      return new Arguments(sql, convert(given, converters));
    }
    Placeholders text = Placeholders.of(sql, syntax);
    List<Place> marks = text.marks();
    boolean isNamed =
        sources > 0
            && !text.named().isEmpty()
            && (marks.size() != given.length
                || (sources == given.length && !converts(converters, given[0])));
    if (isNamed) {
      return fill(text, true, Fields.byName(given, text.named(), pool), converters, pool);
    } else if (isTypedArray && marks.size() == 1 && marks.get(0).item() != null && !hasList) {
      return fill(text, false, new Object[] {given}, converters, pool);
    } else if (marks.size() == given.length && !text.hasNumberedMarks()) {
      return fill(text, false, given, converters, pool);
    } else if (hasList) {
      throw refusal(
          pool,
          "a list needs one plain ? for each argument, and the SQL has %d for %d. Fill :names from a record or a map."
              .formatted(text.hasNumberedMarks() ? 0 : marks.size(), given.length));
    }
    // The driver knows its own placeholders, or says what is wrong.
    return new Arguments(sql, convert(given, converters));
  }

  /** Returns the values as the database takes them, and refuses one that it has no type for. */
  @Nullable Object[] normalized(ValueMapping mapping, Converters converters, PoolName pool) {
    return new Normalizer(mapping, converters).all(values, pool);
  }

  /** Returns about how many bytes they take on the network at most. Nobody knows a stream's. */
  long mostBytes() {
    boolean hasStream = false;
    for (Object value : values) {
      hasStream |=
          !Lists.isSurelySingle(value)
              && (value instanceof Closeable || value instanceof Blob || value instanceof Clob);
    }
    return hasStream ? Integer.MAX_VALUE : 3 * (sql.length() + Snapshots.sizeOf(values));
  }

  private static boolean converts(Converters converters, @Nullable Object value) {
    return value != null && converters.toWrite(value) != null;
  }

  private static Arguments fill(
      Placeholders text,
      boolean isNamed,
      @Nullable Object[] given,
      Converters converters,
      PoolName pool) {
    List<Place> places = isNamed ? text.named() : text.marks();
    boolean hasLists = false;
    for (int i = 0; i < given.length; i++) {
      hasLists |= places.get(i).isInList();
    }
    if (!hasLists) {
      return new Arguments(isNamed ? text.withoutNames() : text.sql(), convert(given, converters));
    }
    SqlRewrite rewrite = new SqlRewrite(text, isNamed);
    for (int i = 0; i < given.length; i++) {
      Place place = places.get(i);
      Item item = place.item();
      Object value = Fields.present(given[i]);
      if (item != null && value != null && isList(value)) {
        rewrite.list(place, item, elements(value, converters, pool));
      } else {
        Object stored = converters.stored(value);
        rewrite.value(place, place.isInList() ? single(stored, pool) : stored);
      }
    }
    return new Arguments(rewrite.sql(), rewrite.values());
  }

  private static boolean isList(@Nullable Object argument) {
    Object value = argument instanceof Optional<?> optional ? optional.orElse(null) : argument;
    return value instanceof Collection
        || (value != null && value.getClass().isArray() && !(value instanceof byte[]));
  }

  /** Returns what is stored for each element of an IN list, with an array for a tuple. */
  private static List<@Nullable Object> elements(
      Object list, Converters converters, PoolName pool) {
    Collection<?> given = Lists.asCollection(list);
    List<@Nullable Object> elements = new ArrayList<>(Math.min(given.size(), MOST));
    int count = 0;
    for (Object element : given) {
      Object stored = converters.stored(element);
      @Nullable Object[] tuple =
          stored == null || Lists.isSurelySingle(stored) ? NO_TUPLE : tuple(stored);
      for (int i = 0; i < tuple.length; i++) {
        tuple[i] = single(converters.stored(tuple[i]), pool);
      }
      elements.add(tuple.length > 1 ? tuple : single(stored, pool));
      count += Math.max(1, tuple.length);
      if (count > MOST) {
        throw new DatabaseException(
            "%sa list for IN has %d elements, and may have %d values in all. Join a table, or pass an array to = any(?)."
                .formatted(pool.prefix(), given.size(), MOST),
            "54000",
            null,
            false);
      }
    }
    return elements;
  }

  private static @Nullable Object[] tuple(Object element) {
    if (element instanceof Record components) {
      return Fields.inOrder(components);
    }
    return isList(element) && !(element instanceof Set)
        ? Lists.asCollection(element).toArray()
        : NO_TUPLE;
  }

  /**
   * Returns a value that stands in an IN list. As JSON or an array, a list or a record there would
   * equal nothing, and NOT IN would then hold for every row.
   */
  private static @Nullable Object single(@Nullable Object stored, PoolName pool) {
    if (stored != null
        && !Lists.isSurelySingle(stored)
        && (isList(stored) || Fields.areIn(stored))) {
      throw refusal(
          pool,
          "a %s is no single value for an IN list. Give its type a Converter. A list fills a placeholder that is a whole item, as in \"in (?)\", and its tuples are records, lists or arrays of two or more values."
              .formatted(stored.getClass().getTypeName()));
    }
    return stored;
  }

  /** Returns the failure of a call whose arguments do not fit its placeholders. */
  static DatabaseException refusal(PoolName pool, String message) {
    return new DatabaseException(pool.prefix() + message, "07001", null, false);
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

  /** Returns SQL that a driver can prepare without arguments: each list has one element. */
  static String sample(String sql, Syntax syntax) {
    Placeholders text = Placeholders.of(sql, syntax);
    boolean isNamed = !text.named().isEmpty();
    SqlRewrite rewrite = new SqlRewrite(text, isNamed);
    for (Place place : isNamed ? text.named() : text.marks()) {
      Item item = place.item();
      if (item == null) {
        rewrite.value(place, null);
      } else {
        Object element = item.width() > 1 ? new Object[item.width()] : null;
        rewrite.list(place, item, Collections.singletonList(element));
      }
    }
    return rewrite.sql();
  }
}
