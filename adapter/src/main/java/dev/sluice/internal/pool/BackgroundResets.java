package dev.sluice.internal.pool;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.SerialWork;
import dev.sluice.internal.connection.Dialer;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * Has workers reset the sessions of connections that come back. Those count as idle meanwhile. A
 * caller that finds no other waits for one of them, which is quicker than a login, and a pool whose
 * callers often have to do that opens a spare.
 */
final class BackgroundResets {
  /** So many waits within {@link #WINDOW} are worth a spare connection. */
  private static final int OFTEN = 3;

  private static final long WINDOW = TimeUnit.SECONDS.toNanos(1);

  private final Pool pool;
  private final IdleConnections idle;
  private final SerialWork openingSpare;

  /** How many callers wait for a reset. */
  private final AtomicInteger awaited = new AtomicInteger();

  @GuardedBy("this")
  private long windowStart;

  @GuardedBy("this")
  private int waitsInWindow;

  BackgroundResets(Pool pool) {
    this.pool = pool;
    idle = pool.idle;
    openingSpare = new SerialWork(pool.scheduler());
  }

  /** Has a worker reset the connection. Returns false if it would be reset only to be closed. */
  boolean start(PooledConnection connection) {
    boolean isWanted = idle.admitToWorker(pool.limits().maxIdle());
    if (isWanted) {
      pool.scheduler().execute(() -> reset(connection));
    }
    return isWanted;
  }

  private void reset(PooledConnection connection) {
    boolean isClean = false;
    try {
      connection.physical().cleanUp();
      pool.supply().tellOfReset(connection);
      isClean = true;
    } finally {
      if (!isClean) {
        connection.physical().markBroken();
      }
      connection.since = pool.scheduler().now();
      pool.supply().returnFromWorker(connection, true);
    }
  }

  /**
   * Waits until {@code take} has a connection, if a worker has one that no other caller waits for.
   * It gives up, with false, once a login would have been as quick.
   */
  boolean await(Deadline deadline, BooleanSupplier take) {
    try {
      if (awaited.incrementAndGet() > idle.withWorkers()) {
        return false;
      }
      wantSpare();
      boolean[] isTaken = {false};
      pool.changed.await(
          deadline.atMost(Math.max(Deadline.GRACE, pool.lifecycle().lastLoginTime())),
          () -> (isTaken[0] = take.getAsBoolean()) || idle.withWorkers() == 0);
      return isTaken[0];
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

  /** Has a worker open a spare connection, if one is often wanted. */
  void wantSpare() {
    if (isOften()) {
      ClassLoader callers = Dialer.callersLoader();
      openingSpare.start(() -> openSpare(callers));
    }
  }

  /**
   * Opens at most two spares for each borrower, since MySQL's reset takes two round trips where a
   * write takes one. Callers who never pause would otherwise find a reason for another at each
   * delay of a worker.
   */
  private void openSpare(ClassLoader callers) {
    Capacity capacity = pool.capacity();
    BooleanSupplier isWanted =
        () ->
            pool.limits().maxIdle() > Math.max(1, idle.size())
                && capacity.open() < Math.min(capacity.callers(), 3 * pool.waitQueue().slots())
                && !pool.full.isInForce();
    try {
      PooledConnection spare = pool.lifecycle().loginAhead(callers, isWanted);
      if (spare != null) {
        pool.supply().giveBack(spare, false);
      }
    } catch (SQLException e) {
      // The next caller that needs a login hears why.
    }
  }
}
