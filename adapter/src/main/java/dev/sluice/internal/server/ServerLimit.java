package dev.sluice.internal.server;

import dev.sluice.internal.pool.LimitSource;
import dev.sluice.internal.pool.Pool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The server's maximum pool size and wait limit, for the line to go by. They are read from the
 * pool's definition where the server shows it. Elsewhere they are learned from a caller that waits
 * in the server, and now and then one more is sent there in case the maximum has been raised.
 */
final class ServerLimit implements LimitSource {
  private static final long SCOUT_EVERY = TimeUnit.MILLISECONDS.toNanos(200);

  /** A scout that is already in the server may not be woken by a change. */
  private static final long RELIEVE_EVERY = TimeUnit.SECONDS.toNanos(1);

  private final Pool pool;
  private final PoolEntries entries;
  private final @Nullable PoolDefinition definition;
  private final Runnable proveRoom;

  /** Each is 0 while it is not known. */
  private volatile int maxSize;

  private volatile long maxWait;

  /**
   * Whether entries are lent that no borrow uses, so that slots say nothing of who may have one.
   */
  private volatile boolean entriesAreHeldBack;

  // The timer's own.
  private long lastScout = System.nanoTime();
  private int warnedOfMaxOpen;

  ServerLimit(
      Pool pool, PoolEntries entries, @Nullable PoolDefinition definition, Runnable proveRoom) {
    this.proveRoom = proveRoom;
    this.pool = pool;
    this.entries = entries;
    this.definition = definition;
  }

  @Override
  public int callers() {
    int known = maxSize;
    return known == 0 || entriesAreHeldBack ? NONE : known;
  }

  /** Until the maximum is known, only an entry proves that there is room for a session. */
  @Override
  public int sessions() {
    int known = maxSize;
    return known > 0 ? known : Math.max(1, entries.size());
  }

  @Override
  public String name() {
    return "the server's maximum pool size";
  }

  @Override
  public String reason() {
    int known = maxSize;
    return known == 0 ? name() : name() + " at " + known;
  }

  @Override
  public long waitLimit() {
    return maxWait;
  }

  @Override
  public void roomWanted() {
    if (maxSize == 0) {
      proveRoom.run();
    }
  }

  /** Returns whether the pool's definition shows that it may grow beyond so many entries. */
  boolean allowsMoreThan(int size) {
    return definition != null && size < maxSize;
  }

  /** Reads the definition again, or forgets a maximum that the entries have outgrown. */
  void review() {
    int size = definition == null ? 0 : definition.maxSize();
    if (definition != null && size > 0) {
      set(size, definition.maxWait());
    } else if (definition == null && entries.size() > maxSize) {
      set(0, maxWait);
      pool.limitChanged();
    }
  }

  private void set(int size, long wait) {
    boolean changesWait = wait != maxWait;
    if (size != maxSize || changesWait) {
      maxSize = size;
      maxWait = wait;
      pool.limitChanged();
    }
    if (changesWait) {
      pool.waiters().forEach(waiter -> LockSupport.unpark(waiter.thread()));
    }
  }

  /** Notes that the server has refused a caller after so long a wait. */
  void refusedAfter(long nanos) {
    if (definition == null) {
      set(maxSize, nanos);
    }
  }

  /** Notes that a caller waits in the server although each of so many entries is lent. */
  void isFullAt(int size, boolean allInUse) {
    if (definition == null) {
      holdBack(!allInUse);
      set(size, maxWait);
    }
  }

  void nobodyWaits() {
    holdBack(false);
  }

  private void holdBack(boolean now) {
    if (now != entriesAreHeldBack) {
      entriesAreHeldBack = now;
      pool.limitChanged();
    }
  }

  /** Runs on the timer. */
  void tick(BooleanSupplier someoneIsInServer) {
    if (definition != null) {
      review();
    }
    int known = maxSize;
    int maxOpen = pool.limits().sessions();
    if (known == 0 || known >= maxOpen || !pool.hasWaiters()) {
      return;
    }
    if (maxOpen != NONE && maxOpen > warnedOfMaxOpen) {
      warnedOfMaxOpen = maxOpen;
      String warning =
          "the server's maximum pool size (%d) is below maxOpenConns (%d), and so is the limit. Raise it to at least %d."
              .formatted(known, maxOpen, maxOpen);
      pool.scheduler().execute(() -> pool.listener().warned(warning, null));
    }
    long now = System.nanoTime();
    if (definition == null
        && pool.waitQueue().queued() > 0
        && pool.capacity().callers() >= known
        && pool.waitQueue().slots() < maxOpen
        && now - lastScout >= (someoneIsInServer.getAsBoolean() ? RELIEVE_EVERY : SCOUT_EVERY)) {
      lastScout = now;
      pool.waitQueue().admit(1);
    }
  }
}
