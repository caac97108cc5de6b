package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.sqltext.Placeholders.Place;
import dev.sluice.internal.values.Names;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The values of the maps and records that fill {@code :name} placeholders. */
final class Fields {
  /** Stands for the value of a name that a map or record does not have. */
  private static final Object ABSENT = new Object();

  /**
   * A record's accessors.
   *
   * @param bySpelling each under the names that SQL has had for it, so that one is matched once
   */
  private record Accessors(Map<String, Method> inOrder, Map<String, Method> bySpelling) {}

  /** Kept on the record's own class, so that it goes when the application does. */
  private static final ClassValue<Accessors> ACCESSORS =
      new ClassValue<>() {
        @Override
        protected Accessors computeValue(Class<?> type) {
          Map<String, Method> inOrder = new LinkedHashMap<>();
          for (RecordComponent component : type.getRecordComponents()) {
            component.getAccessor().trySetAccessible();
            inOrder.put(component.getName(), component.getAccessor());
          }
          return new Accessors(inOrder, new ConcurrentHashMap<>(inOrder));
        }
      };

  private Fields() {}

  static boolean areIn(@Nullable Object value) {
    return value instanceof Record || value instanceof Map;
  }

  /** Returns the content of an {@code Optional}, and any other value as it is. */
  static @Nullable Object present(@Nullable Object value) {
    return value instanceof Optional<?> optional ? optional.orElse(null) : value;
  }

  /** Returns the value for each place, from the one source that has its name. */
  static @Nullable Object[] byName(@Nullable Object[] sources, List<Place> places, PoolName pool) {
    @Nullable Object[] values = new Object[places.size()];
    for (int i = 0; i < values.length; i++) {
      String name = places.get(i).name();
      values[i] = find(sources, name, pool);
      if (values[i] == ABSENT) {
        throw Arguments.refusal(
            pool,
            "the arguments have no value for :%s. They have %s."
                .formatted(
                    name, Arrays.stream(sources).flatMap(each -> namesIn(each).stream()).toList()));
      }
    }
    return values;
  }

  static boolean has(@Nullable Object[] sources, String name, PoolName pool) {
    return find(sources, name, pool) != ABSENT;
  }

  private static @Nullable Object find(@Nullable Object[] sources, String name, PoolName pool) {
    Object found = ABSENT;
    for (Object source : sources) {
      if (source == null || !areIn(source)) {
        throw Arguments.refusal(
            pool,
            "SQL with :names takes only records and maps. Pass a further value as Map.of(\"name\", value).");
      }
      Object value = follow(source, name, pool);
      if (value != ABSENT && found != ABSENT) {
        throw ambiguous(name, pool);
      }
      found = value == ABSENT ? found : value;
    }
    return found;
  }

  /** Follows a name such as {@code price.amount}. All that a null record holds is null. */
  private static @Nullable Object follow(Object source, String path, PoolName pool) {
    int dot = path.indexOf('.');
    if (dot < 0 || (source instanceof Map<?, ?> map && map.containsKey(path))) {
      return get(source, path, pool);
    }
    Object value = source;
    for (String name : path.split("\\.", -1)) {
      value = present(value);
      if (value != null) {
        value = areIn(value) ? get(value, name, pool) : ABSENT;
      }
    }
    return value;
  }

  private static @Nullable Object get(Object source, String name, PoolName pool) {
    if (source instanceof Map<?, ?> map) {
      Object key = key(map, name, pool);
      return key == null ? ABSENT : map.get(key);
    }
    Accessors accessors = ACCESSORS.get(source.getClass());
    Method accessor = accessors.bySpelling.get(name);
    if (accessor == null) {
      accessor = accessors.inOrder.get(key(accessors.inOrder, name, pool));
      if (accessor == null) {
        return ABSENT;
      }
      accessors.bySpelling.put(name, accessor);
    }
    return read(accessor, source);
  }

  /** Returns the key that a name matches as a column's label would, if there is one. */
  private static @Nullable Object key(Map<?, ?> fields, String name, PoolName pool) {
    if (fields.containsKey(name)) {
      return name;
    }
    String plain = Names.plain(name);
    Object found = null;
    for (Object key : fields.keySet()) {
      if (Names.plain(String.valueOf(key)).equals(plain)) {
        if (found != null) {
          throw ambiguous(name, pool);
        }
        found = key;
      }
    }
    return found;
  }

  private static DatabaseException ambiguous(String name, PoolName pool) {
    return Arguments.refusal(
        pool, "the arguments have more than one value for :%s. Rename one.".formatted(name));
  }

  private static List<?> namesIn(@Nullable Object source) {
    Map<?, ?> fields =
        source instanceof Record ? ACCESSORS.get(source.getClass()).inOrder : (Map<?, ?>) source;
    return fields == null ? List.of() : new ArrayList<>(fields.keySet());
  }

  /** Returns a record's components. */
  static @Nullable Object[] inOrder(Record source) {
    Map<String, Method> accessors = ACCESSORS.get(source.getClass()).inOrder;
    @Nullable Object[] values = new Object[accessors.size()];
    int at = 0;
    for (Method accessor : accessors.values()) {
      values[at++] = read(accessor, source);
    }
    return values;
  }

  private static @Nullable Object read(Method accessor, Object source) {
    try {
      return accessor.invoke(source);
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof RuntimeException own
          ? own
          : new DatabaseException(
              "Sluice cannot read the record %s. Make it public, or open its package."
                  .formatted(source.getClass().getName()),
              null,
              e,
              false);
    }
  }
}
