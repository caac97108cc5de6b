package dev.sluice.ra;

import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.LazyEnlistableConnectionManager;
import jakarta.resource.spi.LazyEnlistableManagedConnection;
import jakarta.resource.spi.ManagedConnection;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * Asks a server to enlist a connection that it lent before the transaction began.
 *
 * <p>A server takes that request only for a {@link LazyEnlistableManagedConnection}, but it stops
 * enlisting such connections by itself, and a missed request would then auto-commit half of a
 * transaction. So the marker is on a stand-in that equals the connection. Where a server does not
 * take the stand-in, the handle is refused.
 */
final class LateEnlistment implements InvocationHandler {
  private static final String WILDFLYS_CONNECTION_MANAGER = "TxConnectionManagerImpl";

  private final SluiceManagedConnection connection;

  private LateEnlistment(SluiceManagedConnection connection) {
    this.connection = connection;
  }

  /** Asks WildFly alone: after one such request, Payara stops enlisting that entry by itself. */
  static void request(@Nullable ConnectionManager server, SluiceManagedConnection connection)
      throws ResourceException {
    if (server instanceof LazyEnlistableConnectionManager willing
        && server.getClass().getSimpleName().equals(WILDFLYS_CONNECTION_MANAGER)) {
      willing.lazyEnlist(
          (ManagedConnection)
              Proxy.newProxyInstance(
                  LateEnlistment.class.getClassLoader(),
                  new Class<?>[] {ManagedConnection.class, LazyEnlistableManagedConnection.class},
                  new LateEnlistment(connection)));
    }
  }

  static boolean standsFor(@Nullable Object candidate, SluiceManagedConnection connection) {
    return candidate instanceof Proxy
        && Proxy.getInvocationHandler(candidate) instanceof LateEnlistment standIn
        && standIn.connection.equals(connection);
  }

  @Override
  public @Nullable Object invoke(Object standIn, Method method, Object @Nullable [] args)
      throws Throwable {
    try {
      return method.invoke(connection, args);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
