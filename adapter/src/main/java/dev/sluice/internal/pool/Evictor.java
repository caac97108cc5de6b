package dev.sluice.internal.pool;

import dev.sluice.CloseReason;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which idle connections close. Each connection belongs to the generation in which its
 * login began. A flush, a failover, a new login or new settings retire the generations so far:
 * their idle connections close at once, and the others as they come back.
 */
public final class Evictor {
  private final Pool pool;
  private final IdleConnections idle;
  private final PoolLimits limits;
  private final Capacity capacity;
  private final ConnectionLifecycle lifecycle;
  private final AtomicLong generation = new AtomicLong();

  /** Each generation before this one is retired. */
  private final AtomicLong oldestGeneration = new AtomicLong();

  Evictor(Pool pool) {
    this.pool = pool;
    idle = pool.idle;
    limits = pool.limits();
    capacity = pool.capacity();
    lifecycle = pool.lifecycle();
  }

  // Generations

  long generation() {
    return generation.get();
  }

  /** Begins a generation, to which each connection from now on belongs, and returns it. */
  public long newGeneration() {
    return generation.incrementAndGet();
  }

  /** Returns a number that rises whenever connections are retired. */
  public long oldestGeneration() {
    return oldestGeneration.get();
  }

  public void retireBefore(long first) {
    oldestGeneration.accumulateAndGet(first, Math::max);
    pool.parked().unparkAll();
    lifecycle.close(idle.takeAll(this::isRetired), CloseReason.SERVER);
  }

  public void retireAll() {
    retireBefore(newGeneration());
  }

  boolean isRetired(PooledConnection connection) {
    return connection.generation < oldestGeneration.get() || pool.scheduler().isStopped();
  }

  /** Returns whether even the generations to come are retired. */
  boolean isPoolClosed() {
    return oldestGeneration.get() == Long.MAX_VALUE;
  }

  /** Returns whether a retired connection may still be open or opening. */
  public boolean hasRetiredConnections() {
    return lifecycle.loggingIn() > 0 || lifecycle.open().stream().anyMatch(this::isRetired);
  }

  // One connection

  /** Returns why a connection is not to be lent again, or null if it may be. */
  @Nullable CloseReason expiry(PooledConnection connection, long now) {
    if (connection.physical().isBroken()) {
      return CloseReason.BROKEN;
    }
    return isRetired(connection)
        ? CloseReason.SERVER
        : connection.expiry(limits, now, limits.keepsMinIdle());
  }

  /**
   * Closes what a connection that has just gone idle makes unwanted. That may be itself: whoever
   * has just retired it or lowered a limit may have looked before it was there.
   */
  void review(PooledConnection stored, int spare) {
    if (isRetired(stored)) {
      retireBefore(0);
    } else if (isOverLimit(spare)) {
      trim();
    }
  }

  // The limits

  boolean isOverLimit(int spare) {
    return spare > limits.maxIdle() || capacity.excess() > 0 || limits.isDraining();
  }

  /** Closes the oldest while there are too many, and waits briefly for that. */
  void trim() {
    lifecycle.close(takeSurplus(), surplusReason());
  }

  CloseReason surplusReason() {
    return limits.isDraining() ? CloseReason.SERVER : CloseReason.MAX_IDLE;
  }

  private List<PooledConnection> takeSurplus() {
    // Callers that wait out a drain are not to keep any.
    return limits.isDraining()
        ? idle.takeAll(any -> true)
        : idle.takeSurplus(limits.maxIdle(), capacity.excess());
  }

  /** Closes the oldest while more than {@code sessions} are open, as the server asks. */
  public void shrinkTo(int sessions) {
    lifecycle.close(
        idle.takeSurplus(LimitSource.NONE, capacity.open() - sessions), CloseReason.SERVER);
  }

  /** Closes those that are past any limit. It waits for no close, so the timer may call it. */
  void sweep(long now) {
    for (PooledConnection expired : idle.takeAll(each -> expiry(each, now) != null)) {
      lifecycle.closeLater(
          expired, Objects.requireNonNullElse(expiry(expired, now), CloseReason.MAX_IDLE));
    }
    takeSurplus().forEach(each -> lifecycle.closeLater(each, surplusReason()));
    if (limits.keepsMinIdle()) {
      closeOldest(
          each -> each.expiry(limits, now, false) != null,
          limits.minIdle(),
          CloseReason.MAX_IDLE_TIME);
    }
  }

  /**
   * Closes those that nobody has used since {@code time}, down to {@code keep}, and counts them.
   */
  public int closeUnused(long time, int keep) {
    return closeOldest(each -> each.since - time < 0, keep, CloseReason.MAX_IDLE);
  }

  private int closeOldest(Predicate<PooledConnection> test, int keep, CloseReason reason) {
    int closed = 0;
    for (PooledConnection each; (each = idle.takeOldest(test, keep)) != null; closed++) {
      lifecycle.closeLater(each, reason);
    }
    return closed;
  }

  /** Closes every idle connection as broken, without a check. */
  public void dropIdle() {
    pool.parked().unparkAll();
    for (PooledConnection each : idle.takeAll(any -> true)) {
      each.physical().markBroken();
      lifecycle.closeLater(each, CloseReason.BROKEN);
    }
  }
}
