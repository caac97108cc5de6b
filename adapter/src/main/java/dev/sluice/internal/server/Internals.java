package dev.sluice.internal.server;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reaches by name into a server, which promises none of it, on paths that need not be the fastest.
 */
public final class Internals {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  private record Name(Class<?> type, String member) {}

  private static final Map<Name, List<Method>> METHODS = new ConcurrentHashMap<>();
  private static final Map<Name, Field> FIELDS = new ConcurrentHashMap<>();
  private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

  private Internals() {}

  /** Reads or changes something in the server. */
  public interface Look<T> {
    public @Nullable T get();
  }

  /**
   * Returns what {@code look} finds, or {@code safe} if the server is not as Sluice knows it.
   *
   * @param loss what Sluice then cannot do, which is logged once
   */
  public static <T> T orElse(Look<T> look, T safe, String loss) {
    return Objects.requireNonNullElse(orNull(look, loss), safe);
  }

  public static <T> @Nullable T orNull(Look<T> look, String loss) {
    try {
      return look.get();
    } catch (RuntimeException | LinkageError e) {
      if (WARNED.add(loss)) {
        LOG.log(
            Level.WARNING,
            "This server is not as Sluice knows it, so Sluice cannot " + loss + ".",
            e);
      }
      return null;
    }
  }

  /** Loads a class as {@code neighbour}, which is an object or a class, would. */
  public static Class<?> type(Object neighbour, String name) {
    try {
      return Class.forName(name, false, typeOf(neighbour).getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Calls a method that must give something. It is a static one if {@code target} is a class. */
  public static Object get(Object target, String method, Object... arguments) {
    return Objects.requireNonNull(call(target, method, arguments), method);
  }

  public static @Nullable Object call(Object target, String method, Object... arguments) {
    for (Method candidate : METHODS.computeIfAbsent(name(target, method), Internals::methods)) {
      if (takes(candidate.getParameterTypes(), arguments)) {
        try {
          return candidate.invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
          throw new IllegalStateException(e);
        }
      }
    }
    throw new IllegalStateException("There is no such method: " + name(target, method));
  }

  public static Object create(Class<?> type, Object... arguments) {
    for (Constructor<?> candidate : type.getConstructors()) {
      if (takes(candidate.getParameterTypes(), arguments)) {
        try {
          return candidate.newInstance(arguments);
        } catch (ReflectiveOperationException e) {
          throw new IllegalStateException(e);
        }
      }
    }
    throw new IllegalStateException("There is no such constructor of " + type.getName());
  }

  /** Follows a chain of fields, none of which may be null. */
  public static Object field(Object target, String... chain) {
    Object value = target;
    for (String field : chain) {
      value = Objects.requireNonNull(nullableField(value, field), field);
    }
    return value;
  }

  public static @Nullable Object nullableField(Object target, String field) {
    try {
      return FIELDS.computeIfAbsent(name(target, field), Internals::declared).get(target);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Name name(Object target, String member) {
    return new Name(typeOf(target), member);
  }

  private static Class<?> typeOf(Object target) {
    return target instanceof Class<?> type ? type : target.getClass();
  }

  private static List<Method> methods(Name name) {
    return Stream.concat(
            Arrays.stream(name.type.getMethods()), Arrays.stream(name.type.getDeclaredMethods()))
        .filter(method -> method.getName().equals(name.member) && method.trySetAccessible())
        .toList();
  }

  private static boolean takes(Class<?>[] types, Object[] arguments) {
    boolean fits = types.length == arguments.length;
    for (int i = 0; fits && i < types.length; i++) {
      fits = types[i].isPrimitive() || types[i].isInstance(arguments[i]);
    }
    return fits;
  }

  private static Field declared(Name name) {
    for (Class<?> type = name.type; type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(name.member) && field.trySetAccessible()) {
          return field;
        }
      }
    }
    throw new IllegalStateException("There is no such field: " + name);
  }
}
