package dev.sluice.internal.server;

import jakarta.resource.spi.ManagedConnection;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** Stands for a managed connection in a request to the server. */
public record StandIn(ManagedConnection entry) implements InvocationHandler {
  @SuppressWarnings("ReferenceEquality") // Its equals asks this.
  public static boolean isFor(@Nullable Object candidate, ManagedConnection entry) {
    return candidate instanceof Proxy
        && Proxy.getInvocationHandler(candidate) instanceof StandIn standIn
        && standIn.entry == entry;
  }

  @Override
  public @Nullable Object invoke(Object standIn, Method method, Object @Nullable [] args)
      throws Throwable {
    try {
      return method.invoke(entry, args);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
