package dev.sluice.internal.base;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Wrapper;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A driver's own object, called by reflection because the adapter is not built against any. */
public record DriverReflection(Object target, Class<?> type) {
  /** Unwraps {@code jdbc}, or returns null where it is not, or hides, that class. */
  public static @Nullable DriverReflection of(Wrapper jdbc, String className) throws SQLException {
    try {
      Class<?> type = Class.forName(className, false, jdbc.getClass().getClassLoader());
      return jdbc.isWrapperFor(type) ? new DriverReflection(jdbc.unwrap(type), type) : null;
    } catch (ClassNotFoundException | SQLFeatureNotSupportedException anotherDriver) {
      return null;
    }
  }

  public Method method(String name, Class<?>... parameters) throws SQLException {
    try {
      return type.getMethod(name, parameters);
    } catch (NoSuchMethodException e) {
      throw new SQLFeatureNotSupportedException(
          "This version of the driver lacks " + e.getMessage(), e);
    }
  }

  /** Returns {@code target} as a public type of the same driver as {@code beside}. */
  public static DriverReflection of(Object target, DriverReflection beside, String className)
      throws SQLException {
    try {
      return new DriverReflection(target, beside.type.getClassLoader().loadClass(className));
    } catch (ClassNotFoundException e) {
      throw new SQLFeatureNotSupportedException("This version of the driver lacks " + className, e);
    }
  }

  public static DriverReflection of(Object target) {
    return new DriverReflection(target, target.getClass());
  }

  /** Calls a getter, for more calls on its result. */
  public DriverReflection then(String name) throws SQLException {
    Method getter = method(name);
    return new DriverReflection(invoke(getter, target), getter.getReturnType());
  }

  /** Returns a field that the driver keeps to itself, or null in a version that lacks it. */
  public @Nullable Field privateField(String name) {
    for (Class<?> owner = target.getClass(); owner != null; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          return field.trySetAccessible() ? field : null;
        }
      }
    }
    return null;
  }

  /** Returns such a method, which takes no arguments, or null. */
  public @Nullable Method privateMethod(String name) {
    for (Class<?> owner = target.getClass(); owner != null; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == 0) {
          return method.trySetAccessible() ? method : null;
        }
      }
    }
    return null;
  }

  /** Returns the value of a {@link #privateField}, or null. */
  public @Nullable Object peek(String name) {
    Field field = privateField(name);
    try {
      return field == null ? null : field.get(target);
    } catch (IllegalAccessException e) {
      return null;
    }
  }

  public Object call(String name) throws SQLException {
    return invoke(method(name), target);
  }

  public static Object invoke(Method method, Object target, Object... arguments)
      throws SQLException {
    try {
      return method.invoke(target, arguments);
    } catch (ReflectiveOperationException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      if (cause instanceof Error error) {
        throw error;
      }
      throw cause instanceof SQLException failure
          ? failure
          : new SQLException(cause.toString(), cause);
    }
  }
}
