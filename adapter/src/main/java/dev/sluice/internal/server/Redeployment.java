package dev.sluice.internal.server;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Leads one connection factory of a stopped adapter to its pool in the adapter's next deployment.
 * That has classes of its own, so the two have only {@link DataSource} in common.
 */
public final class Redeployment {
  /** For how long a deployment is waited for. */
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(60);

  private static final long LOOK_EVERY = TimeUnit.MILLISECONDS.toNanos(50);

  private final ConnectionManager manager;

  /** The last that it found, and the factory that made that. */
  @GuardedBy("this")
  private @Nullable DataSource found;

  @GuardedBy("this")
  private @Nullable ManagedConnectionFactory maker;

  /** When its callers stop waiting, or 0 before the first has. */
  @GuardedBy("this")
  private long end;

  public Redeployment(ConnectionManager manager) {
    this.manager = manager;
  }

  /**
   * Returns the data source that stands for {@code stopped}'s, or null if there is none.
   *
   * @param waits whether to wait for one, as the callers of a suspended pool do
   */
  public @Nullable DataSource successor(
      ServerProfile server, ManagedConnectionFactory stopped, boolean waits) {
    while (true) {
      ManagedConnectionFactory live = server.factoryBehind(manager);
      boolean isOfThisDeployment = live != null && live.getClass() == stopped.getClass();
      DataSource next = remember(isOfThisDeployment ? null : live);
      if (next != null || isOfThisDeployment || !waits || hasWaitedEnough()) {
        return next;
      }
      // Nothing tells a stopped adapter of the next.
      LockSupport.parkNanos(LOOK_EVERY);
    }
  }

  /** Without a live factory it returns the last it found, which knows whether to wait. */
  @SuppressWarnings("ReferenceEquality") // Two pools may have equal properties.
  private synchronized @Nullable DataSource remember(@Nullable ManagedConnectionFactory live) {
    try {
      if (live != null
          && live != maker
          && live.createConnectionFactory(manager) instanceof DataSource next) {
        found = next;
        maker = live;
      }
    } catch (ResourceException notSluices) {
      // The caller hears that its own adapter has stopped.
    }
    return found;
  }

  private synchronized boolean hasWaitedEnough() {
    long now = System.nanoTime();
    end = end != 0 ? end : (now + PATIENCE) | 1;
    return now - end >= 0 || Thread.currentThread().isInterrupted();
  }
}
