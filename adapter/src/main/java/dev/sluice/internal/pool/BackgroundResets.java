package dev.sluice.internal.pool;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Signal;
import dev.sluice.internal.connection.Dialer;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The connections whose sessions a worker is resetting. They count as idle. A caller that finds no
 * other waits for one of them, which is quicker than a login, and a pool whose callers often have
 * to do that opens a spare.
 */
final class BackgroundResets {
  /** So many waits within {@link #WINDOW} are worth a spare connection. */
  private static final int OFTEN = 3;

  private static final long WINDOW = TimeUnit.SECONDS.toNanos(1);

  private final Pool pool;
  private final Signal changed;
  private final AtomicInteger running = new AtomicInteger();
  private final AtomicInteger awaited = new AtomicInteger();
  private final AtomicBoolean openingSpare = new AtomicBoolean();

  @GuardedBy("this")
  private long windowStart;

  @GuardedBy("this")
  private int waitsInWindow;

  /** Creates one that wakes {@code changed} whenever a reset has ended. */
  BackgroundResets(Pool pool, Signal changed) {
    this.pool = pool;
    this.changed = changed;
  }

  int running() {
    return running.get();
  }

  /** Has a worker reset the connection and make it idle. */
  void start(PooledConnection connection) {
    running.incrementAndGet();
    pool.scheduler().execute(() -> reset(connection));
  }

  private void reset(PooledConnection connection) {
    try {
      connection.physical().cleanUp();
    } finally {
      pool.supply().resetEnded(connection, running::decrementAndGet);
      changed.wake();
    }
  }

  /**
   * Waits for a connection that is being reset, if there is one that no other caller waits for. It
   * gives up once a login would have been as quick.
   */
  @Nullable PooledConnection await(Deadline deadline, Supplier<@Nullable PooledConnection> take) {
    if (running.get() == 0) {
      // One may have ended since the caller looked.
      return take.get();
    }
    try {
      if (awaited.incrementAndGet() > running.get()) {
        return take.get();
      }
      if (isOften()) {
        openSpare();
      }
      AtomicReference<@Nullable PooledConnection> found = new AtomicReference<>();
      changed.await(
          deadline.atMost(Math.max(Deadline.GRACE, pool.lifecycle().lastLoginTime())),
          () -> {
            boolean isLast = running.get() == 0;
            found.set(take.get());
            return found.get() != null || isLast;
          });
      return found.get();
    } finally {
      awaited.decrementAndGet();
    }
  }

  private synchronized boolean isOften() {
    long now = pool.scheduler().now();
    if (waitsInWindow == 0 || now - windowStart > WINDOW) {
      windowStart = now;
      waitsInWindow = 0;
    }
    waitsInWindow = (waitsInWindow + 1) % OFTEN;
    return waitsInWindow == 0;
  }

  private void openSpare() {
    if (openingSpare.compareAndSet(false, true)) {
      ClassLoader callers = Dialer.callersLoader();
      pool.scheduler()
          .execute(
              () -> {
                try {
                  pool.supply().openSpare(callers);
                } catch (SQLException e) {
                  // The next caller that needs a login hears why.
                } finally {
                  openingSpare.set(false);
                }
              });
    }
  }
}
