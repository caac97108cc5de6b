package dev.sluice.it.databases.suite;

import dev.sluice.ra.SluiceManagedConnectionFactory;
import dev.sluice.ra.SluiceResourceAdapter;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.work.WorkManager;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Timer;

/** A running adapter with no transaction manager, so that a test can drive XA branches itself. */
public final class BareServer implements AutoCloseable {
  private final SluiceResourceAdapter adapter = new SluiceResourceAdapter();

  public BareServer() {
    WorkManager workers =
        proxy(
            WorkManager.class,
            (self, method, arguments) -> {
              new Thread((Runnable) arguments[0]).start();
              return null;
            });
    adapter.start(
        proxy(
            BootstrapContext.class,
            (self, method, arguments) ->
                switch (method.getName()) {
                  case "createTimer" -> new Timer(true);
                  case "getWorkManager" -> workers;
                  default -> null;
                }));
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /** Returns the factory of a pool with {@code xa=true}, which has no login yet. */
  public SluiceManagedConnectionFactory xaPool(String url) throws ResourceException {
    SluiceManagedConnectionFactory pool = new SluiceManagedConnectionFactory();
    pool.setResourceAdapter(adapter);
    pool.setUrl(url);
    pool.setXa("true");
    return pool;
  }

  @Override
  public void close() {
    adapter.stop();
  }
}
