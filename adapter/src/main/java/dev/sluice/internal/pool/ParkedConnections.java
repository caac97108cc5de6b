package dev.sluice.internal.pool;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The fast path of a pool without a server. A connection that comes back while nobody waits is
 * parked near its thread, together with its borrower's slot under the limit. The next borrower
 * takes both with one compare-and-set, and writes nothing that another thread reads.
 *
 * <p>To the rest of the pool a parked connection still looks lent. So whatever counts connections,
 * looks for an idle one or changes a limit first calls {@link #unparkAll}, as does each tick.
 */
public final class ParkedConnections {
  private static final int STRIPES = 16;

  /** Keeps neighbouring stripes on different cache lines. */
  private static final int STRIDE = 32;

  private final Pool pool;

  /** Chosen by thread id, since a ThreadLocal would be of no use to virtual threads. */
  private final AtomicReferenceArray<@Nullable PooledConnection> stripes =
      new AtomicReferenceArray<>((STRIPES + 1) * STRIDE);

  /** Spares the pools in a server, which never park, the look at every stripe. */
  private volatile boolean used;

  /** Whether connections may be on their way from the stripes to the idle ones. */
  private volatile boolean isUnparking;

  ParkedConnections(Pool pool) {
    this.pool = pool;
  }

  private static int index(int stripe) {
    return ((stripe & (STRIPES - 1)) + 1) * STRIDE;
  }

  private static int ownStripe() {
    return (int) Thread.currentThread().getId();
  }

  /** Returns whether the pool could keep every connection idle, and has room for every borrower. */
  private boolean isAllowed() {
    WaitQueue waitQueue = pool.waitQueue();
    Capacity capacity = pool.capacity();
    return waitQueue.queued() == 0
        && waitQueue.slots() <= capacity.callers()
        && capacity.open() <= pool.limits().maxIdle()
        && capacity.excess() <= 0
        && !pool.changed.hasWaiters();
  }

  /** Parks a clean connection with its borrower's slot. Returns false if the caller keeps both. */
  public boolean park(PooledConnection connection) {
    long now = pool.scheduler().now();
    if (!isAllowed() || pool.evictor().expiry(connection, now) != null) {
      return false;
    } else if (!used) {
      used = true;
    }
    connection.since = now;
    for (int stripe = ownStripe(), end = stripe + STRIPES; stripe != end; stripe++) {
      if (stripes.get(index(stripe)) == null
          && stripes.compareAndSet(index(stripe), null, connection)) {
        if (!isAllowed() || pool.evictor().isRetired(connection)) {
          // Whoever has just changed that may have looked before this connection was here.
          unparkAll();
        }
        return true;
      }
    }
    return false;
  }

  /** Takes a connection that needs no validation, with its slot, or returns null. */
  public @Nullable PooledConnection take() {
    for (int stripe = ownStripe(), end = stripe + STRIPES; used && stripe != end; stripe++) {
      PooledConnection connection = takeFrom(stripe);
      if (connection != null) {
        long now = pool.scheduler().now();
        if (isAllowed()
            && connection.login.servesAnyThread(null)
            && pool.evictor().expiry(connection, now) == null
            && pool.supply().isTrusted(connection, now)) {
          connection.since = now;
          return connection;
        }
        makeIdle(connection);
        settle();
        break;
      }
    }
    return null;
  }

  private @Nullable PooledConnection takeFrom(int stripe) {
    return stripes.get(index(stripe)) == null ? null : stripes.getAndSet(index(stripe), null);
  }

  /**
   * Makes each one an ordinary idle connection, and frees its slot. It also waits for another
   * thread that is doing so, since the caller would otherwise miss the connections in between.
   */
  void unparkAll() {
    if (used && (isAnyParked() || isUnparking)) {
      moveAll();
      settle();
    }
  }

  private boolean isAnyParked() {
    for (int stripe = 0; stripe < STRIPES; stripe++) {
      if (stripes.get(index(stripe)) != null) {
        return true;
      }
    }
    return false;
  }

  private synchronized void moveAll() {
    isUnparking = true;
    List<PooledConnection> parked = new ArrayList<>();
    for (int stripe = 0; stripe < STRIPES; stripe++) {
      PooledConnection connection = takeFrom(stripe);
      if (connection != null) {
        parked.add(connection);
      }
    }
    parked.sort((one, other) -> Long.signum(one.since - other.since));
    parked.forEach(this::makeIdle);
    isUnparking = false;
  }

  private void makeIdle(PooledConnection connection) {
    pool.idle.add(connection);
    pool.waitQueue().releaseUnannounced();
  }

  /**
   * Wakes the callers that can use the connections just made idle, and closes the unwanted ones.
   */
  private void settle() {
    pool.evictor().sweep(pool.scheduler().now());
    pool.changed.wake();
    pool.waitQueue().admit(0);
  }
}
