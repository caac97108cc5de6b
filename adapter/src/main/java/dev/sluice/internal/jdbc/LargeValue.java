package dev.sluice.internal.jdbc;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.borrow.Borrow;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.sqltext.SqlTraits;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * An array or large object that runs statements of its own on the connection. It lasts as long as
 * the borrow and not the handle, since an ORM closes its handle and then reads on in the
 * transaction.
 */
final class LargeValue implements InvocationHandler {
  private final ConnectionWrapper owner;
  private final Object driver;

  private LargeValue(ConnectionWrapper owner, Object driver) {
    this.owner = owner;
    this.driver = driver;
  }

  /** Wraps {@code value} if it needs it. Other drivers' values stay as they are, for casts. */
  static Object guard(ConnectionWrapper owner, Object value) {
    Class<?> type =
        value instanceof Array
            ? Array.class
            : value instanceof Blob ? Blob.class : value instanceof Clob ? Clob.class : null;
    if (type == null || !owner.borrow().dialect().has(Quirk.LOBS_USE_SESSION)) {
      return value;
    }
    return Proxy.newProxyInstance(
        LargeValue.class.getClassLoader(), new Class<?>[] {type}, new LargeValue(owner, value));
  }

  /** Returns the driver's own value for one that {@link #guard} wrapped, and any other as it is. */
  // The proxy has no interface that the driver's value lacks, and only null gives null.
  @SuppressWarnings({"unchecked", "NullAway"})
  static <T extends @Nullable Object> T bare(T value) {
    return value instanceof Proxy && Proxy.getInvocationHandler(value) instanceof LargeValue guarded
        ? (T) guarded.driver
        : (T) Unwrapped.bare(value);
  }

  @Override
  public @Nullable Object invoke(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws SQLException {
    Borrow borrow = owner.borrow();
    switch (method.getName()) {
      case "equals" -> {
        return arguments != null && arguments[0] == proxy;
      }
      case "hashCode" -> {
        return System.identityHashCode(proxy);
      }
      case "toString" -> {
        return driver.toString();
      }
      default -> {}
    }
    Deadline deadline = owner.callOptions().start();
    borrow.lock(deadline);
    try {
      if (method.getName().equals("free") && !borrow.works()) {
        return null;
      }
      borrow.checkWorks();
      boolean writes = method.getName().startsWith("set") || method.getName().equals("truncate");
      if (writes) {
        owner.admit(borrow.runner(), SqlTraits.WRITE, deadline);
      }
      Object result =
          borrow
              .runner()
              .run(
                  deadline,
                  writes ? SqlTraits.WRITE : SqlTraits.READ,
                  () -> call(method, arguments));
      return result instanceof ResultSet rows
          ? owner.adopt(rows)
          : BorrowedStreams.guard(borrow, result);
    } finally {
      borrow.unlock();
    }
  }

  private Object call(Method method, @Nullable Object @Nullable [] arguments) throws SQLException {
    try {
      return method.invoke(driver, arguments);
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof SQLException failure ? failure : new SQLException(e.getCause());
    }
  }
}
