package dev.sluice.internal.jdbc;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.base.Failures;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One of the driver's own objects, as {@code unwrap} gives it out. It throws once its connection
 * handle is closed, since it would else reach into the next borrower's session. Where no proxy can
 * stand in front of it, or one of the driver's options is set through it, the physical connection
 * is closed at the end of the borrow.
 */
final class Unwrapped implements InvocationHandler {
  /** Results that lead to no connection. */
  private static final Pattern INERT =
      Pattern.compile("java\\..*|\\[.*|org\\.postgresql\\.(core\\.Encoding|util\\..*)");

  /** The setters of a connection's options, but for those that Sluice itself puts back. */
  private static final Pattern LASTING =
      Pattern.compile("set(?!AutoCommit|ReadOnly|TransactionIsolation|Savepoint).*");

  private final ConnectionWrapper owner;
  private final Object driver;

  private Unwrapped(ConnectionWrapper owner, Object driver) {
    this.owner = owner;
    this.driver = driver;
  }

  /** Returns what the caller gets for {@code driver}, which it has asked for as {@code type}. */
  static Object guard(ConnectionWrapper owner, Object driver, Class<?> type) {
    Set<Class<?>> interfaces = new LinkedHashSet<>();
    for (Class<?> each = driver.getClass(); each != null; each = each.getSuperclass()) {
      Stream.of(each.getInterfaces())
          .filter(face -> Modifier.isPublic(face.getModifiers()))
          .forEach(interfaces::add);
    }
    if (type.isInterface()) {
      interfaces.add(type);
      try {
        return Proxy.newProxyInstance(
            driver.getClass().getClassLoader(),
            interfaces.toArray(Class<?>[]::new),
            new Unwrapped(owner, driver));
      } catch (IllegalArgumentException hiddenByItsModule) {
        // As for a class.
      }
    }
    owner.borrow().closeAtEnd();
    return driver;
  }

  /** Returns the driver's own object for a proxy of this class, and anything else as it is. */
  static @Nullable Object bare(@Nullable Object value) {
    return value instanceof Proxy && Proxy.getInvocationHandler(value) instanceof Unwrapped guarded
        ? guarded.driver
        : value;
  }

  @Override
  public @Nullable Object invoke(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
    try {
      if (method.getDeclaringClass() != Object.class) {
        // In raw(), that is the Conn or Tx, since a listener keeps the object beyond its callback.
        owner.handle().checkOpen();
      }
      if (method.getName().startsWith("execute") || method.getName().equals("startCopy")) {
        owner.beforeUnwrappedSql();
      }
    } catch (SQLException refusal) {
      throw List.of(method.getExceptionTypes()).contains(SQLException.class)
          ? refusal
          : Failures.api("", refusal);
    }
    if (driver instanceof Connection && LASTING.matcher(method.getName()).matches()) {
      owner.borrow().closeAtEnd();
    }
    Object result;
    try {
      result =
          method.invoke(
              driver,
              arguments == null ? null : Stream.of(arguments).map(Unwrapped::bare).toArray());
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNull(e.getCause());
    }
    if (result == null
        || result instanceof Enum
        || INERT.matcher(result.getClass().getName()).matches()) {
      return result;
    } else if (result.getClass().getName().equals("org.postgresql.copy.CopyManager")) {
      // It is a class, but does all of its work through the connection that it is given.
      Constructor<?> manager = result.getClass().getConstructors()[0];
      Object connection = Objects.requireNonNull(DriverReflection.of(result).peek("connection"));
      return manager.newInstance(guard(owner, connection, manager.getParameterTypes()[0]));
    }
    Object asked = method.getName().equals("unwrap") && arguments != null ? arguments[0] : null;
    return guard(owner, result, asked instanceof Class<?> type ? type : method.getReturnType());
  }
}
