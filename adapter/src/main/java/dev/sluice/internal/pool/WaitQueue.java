package dev.sluice.internal.pool;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.pool.LimitSource.Standing;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The slots under the limit, and the one first-come-first-served queue for them. A borrower holds a
 * slot until its borrow ends. Nobody takes the lock while the queue is empty.
 */
public final class WaitQueue {
  private final Pool pool;
  private final Capacity capacity;
  private final AtomicInteger slots = new AtomicInteger();

  @GuardedBy("this")
  private final Set<Waiter> queue = new LinkedHashSet<>();

  /** The promoted waiters, which may pass a soft limit, since their threads hold a connection. */
  @GuardedBy("this")
  private final Map<Waiter, Standing> ahead = new LinkedHashMap<>();

  /** How many waiters the two hold together. Written under the lock. */
  private volatile int queued;

  private volatile boolean abandoned;

  WaitQueue(Pool pool, Capacity capacity) {
    this.pool = pool;
    this.capacity = capacity;
  }

  public int slots() {
    return slots.get();
  }

  public int queued() {
    return queued;
  }

  /** Takes a slot whatever the limit. */
  public void acquireIgnoringLimit() {
    slots.incrementAndGet();
  }

  /** Takes a slot, waiting for it if need be. */
  public void acquire(Waiter waiter) throws SQLException {
    if (queued > 0 || !tryTake(capacity.callers())) {
      await(waiter);
    } else if (capacity.callers() == 0 && !abandoned) {
      // A drain that began just now may have found no slot taken, and reported that it is done.
      release();
      await(waiter);
    }
  }

  private boolean tryTake(int limit) {
    for (int taken = slots.get(); abandoned || taken < limit; taken = slots.get()) {
      if (slots.compareAndSet(taken, taken + 1)) {
        return true;
      }
    }
    return false;
  }

  private void await(Waiter waiter) throws SQLException {
    waiter.startClock();
    long since = pool.scheduler().now();
    synchronized (this) {
      queue.add(waiter);
      queued = queue.size() + ahead.size();
    }
    if (capacity.isSoftlyLimited()) {
      promote(waiter, pool.standingOf(waiter.thread()));
    }
    pool.parked().unparkAll();
    admit(0);
    boolean served = false;
    try {
      if (!waiter.granted) {
        waiter.count(since);
        waiter.await(() -> waiter.granted);
      }
      served = true;
    } finally {
      if (!served && !remove(waiter)) {
        release();
      }
    }
  }

  /** Lets a waiter pass the limits that yield to its thread. */
  synchronized void promote(Waiter waiter, Standing standing) {
    if (standing != Standing.NOTHING && queue.remove(waiter)) {
      ahead.put(waiter, standing);
    }
  }

  /** Returns false if a slot came first. */
  private synchronized boolean remove(Waiter waiter) {
    boolean removed = queue.remove(waiter) || ahead.remove(waiter) != null;
    queued = queue.size() + ahead.size();
    return removed;
  }

  /** Gives a slot back. */
  public void release() {
    slots.decrementAndGet();
    admit(0);
  }

  /** Gives a slot back for a caller that goes on to {@link #admit}. */
  void releaseUnannounced() {
    slots.decrementAndGet();
  }

  /** Grants what slots there are, and {@code beyond} more than the limit. */
  public void admit(int beyond) {
    int extra = beyond;
    while (queued > 0) {
      Waiter next;
      synchronized (this) {
        next = ahead.isEmpty() ? null : passing();
        if (next == null && queue.isEmpty()) {
          return;
        } else if (next == null && !tryTake(capacity.callers())) {
          if (extra-- <= 0) {
            return;
          }
          acquireIgnoringLimit();
        }
        next = next != null ? next : queue.iterator().next();
        remove(next);
        next.granted = true;
      }
      LockSupport.unpark(next.thread());
    }
  }

  /** Takes a slot for the first promoted waiter that may have one, and returns that waiter. */
  @GuardedBy("this")
  private @Nullable Waiter passing() {
    for (Map.Entry<Waiter, Standing> each : ahead.entrySet()) {
      if (tryTake(capacity.callers(each.getValue()))) {
        return each.getKey();
      }
    }
    return null;
  }

  /** Lets everyone through, now and later, to find that the pool is no more. */
  public void abandon() {
    abandoned = true;
    admit(0);
  }
}
