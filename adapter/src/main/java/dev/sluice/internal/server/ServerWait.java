package dev.sluice.internal.server;

import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Waiter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The callers that are inside the server's {@code allocateConnection}. Few wait there, since the
 * line holds the rest back. Only an interrupt gets one out, so the timer watches them closely: it
 * ends waits at their deadline, and makes up for the wake-ups that a server loses.
 */
final class ServerWait {
  static final long LOOK_EVERY = TimeUnit.MILLISECONDS.toNanos(3);

  /** Looks after which a caller is taken to be waiting, and not merely passing a lock. */
  private static final int SURE = 2;

  private static final int SEATS = 256;

  /** Keeps neighbouring threads' seats on different cache lines. Odd, so that all are used. */
  private static final int STRIDE = 17;

  /** What the timer puts on a seat while it has the caller, and once it has interrupted it. */
  private enum Mark {
    HELD,
    POKED
  }

  /** A caller's place, which holds its waiter or a mark. */
  static final class Seat extends AtomicReference<@Nullable Object> {
    private static final long serialVersionUID = 1L;

    /**
     * When its caller was first seen waiting, or 0. The timer writes it while it holds the seat.
     */
    private volatile long blockedSince;

    /** When its caller is to be called out to look at its transaction, or 0. */
    private volatile long expiry;

    /** Has its caller called out after so long. */
    void expireIn(long nanos) {
      expiry = (System.nanoTime() + nanos) | 1;
    }

    private boolean hasExpired() {
      long at = expiry;
      return at != 0 && System.nanoTime() - at >= 0;
    }

    long blockedFor() {
      long since = blockedSince;
      return since == 0 ? 0 : System.nanoTime() - since;
    }
  }

  private final Pool pool;
  private final PoolEntries entries;
  private final ServerLimit limit;

  /** Each caller takes the seat of its thread without a lock, or an extra one if that is taken. */
  private final Seat[] seats = Stream.generate(Seat::new).limit(SEATS).toArray(Seat[]::new);

  private final Set<Seat> extraSeats = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean watching = new AtomicBoolean();
  private final AtomicInteger roomMade = new AtomicInteger();

  /**
   * The timer's own: for how many looks each has been blocked, and how many of those beside room.
   */
  private Map<Waiter, int[]> blocked = new HashMap<>();

  /**
   * For how long the timer has seen callers blocked beside an entry that nobody uses. Each entry is
   * unused for a moment as it changes hands, which must not send the whole queue into the server.
   */
  private long unusedFor;

  ServerWait(Pool pool, PoolEntries entries, ServerLimit limit) {
    this.pool = pool;
    this.entries = entries;
    this.limit = limit;
  }

  Seat sit(Waiter waiter, boolean mayBlock) {
    Seat seat = seats[(int) (waiter.thread().getId() * STRIDE) & (SEATS - 1)];
    if (!seat.compareAndSet(null, waiter)) {
      seat = new Seat();
      seat.set(waiter);
      extraSeats.add(seat);
    }
    if (seat.blockedSince != 0) {
      seat.blockedSince = 0;
    }
    if (seat.expiry != 0) {
      seat.expiry = 0;
    }
    if (mayBlock) {
      watch();
    }
    return seat;
  }

  /** Returns whether the timer interrupted it there, and clears that interrupt. */
  boolean leave(Seat seat, Waiter waiter) {
    boolean poked = false;
    while (!poked && !seat.compareAndSet(waiter, null)) {
      // The timer holds it for a few instructions only.
      poked = seat.compareAndSet(Mark.POKED, null);
      LockSupport.parkNanos(poked ? 0 : 10_000);
    }
    if (poked) {
      Thread.interrupted();
    }
    if (!extraSeats.isEmpty()) {
      extraSeats.remove(seat);
    }
    return poked;
  }

  /** Notes a destroyed entry, for which a server may wake nobody. */
  void roomWasMade() {
    if (watching.get()) {
      roomMade.incrementAndGet();
    }
  }

  private Stream<Seat> taken() {
    return Stream.concat(Arrays.stream(seats), extraSeats.stream())
        .filter(seat -> seat.get() != null);
  }

  boolean hasCurrentThread() {
    Thread thread = Thread.currentThread();
    return taken().anyMatch(seat -> seat.get() instanceof Waiter each && each.thread() == thread);
  }

  boolean hasCallers() {
    return taken().findAny().isPresent();
  }

  /** Finds a caller that waits although the pool had room when it came. Called each tick. */
  void tick() {
    if (!watching.get() && hasCallers()) {
      watch();
    }
  }

  private void watch() {
    if (!watching.get() && watching.compareAndSet(false, true)) {
      pool.scheduler().after(LOOK_EVERY, this::look);
    }
  }

  private void look() {
    try {
      List<PoolEntry> live = entries.live();
      // A server has a caller wait if another takes the entry that it has just made for the first.
      boolean hasRoom =
          limit.allowsMoreThan(live.size()) || !live.stream().allMatch(PoolEntry::isLent);
      boolean mustRetry = roomMade.getAndSet(0) > 0;
      Map<Waiter, int[]> before = blocked;
      blocked = new HashMap<>();
      taken().forEach(seat -> lookAt(seat, before, hasRoom, mustRetry));
      boolean isAnyUnused = !blocked.isEmpty() && !live.stream().allMatch(PoolEntry::isInUse);
      unusedFor = isAnyUnused ? unusedFor + LOOK_EVERY : 0;
      if (blocked.isEmpty()) {
        limit.nobodyWaits();
      } else if (!hasRoom
          && !live.isEmpty()
          && blocked.values().stream().anyMatch(looks -> looks[0] >= SURE)) {
        limit.isFullAt(live.size(), unusedFor < Scheduler.TICK);
      }
    } finally {
      watching.set(false);
      tick();
    }
  }

  private void lookAt(Seat seat, Map<Waiter, int[]> before, boolean hasRoom, boolean mustRetry) {
    if (!(seat.get() instanceof Waiter waiter)
        || !isAsleep(waiter.thread())
        || !seat.compareAndSet(waiter, Mark.HELD)) {
      return;
    }
    Object next = waiter;
    try {
      int[] looks = before.getOrDefault(waiter, new int[2]);
      blocked.put(waiter, looks);
      looks[0]++;
      looks[1] = hasRoom ? looks[1] + 1 : 0;
      boolean mustEnd = waiter.isVictim() || waiter.deadline().isOver() || seat.hasExpired();
      if (looks[0] == SURE) {
        seat.blockedSince = System.nanoTime() - SURE * LOOK_EVERY;
      }
      if (mustEnd || looks[0] >= SURE) {
        waiter.count(pool.scheduler().now() - (looks[0] - 1) * LOOK_EVERY);
      }
      // Ever less often, since the room may not be for this caller.
      boolean lostWakeUp = looks[1] >= SURE && Integer.bitCount(looks[1]) == 1;
      // A real interrupt does the same, and must stay.
      if ((mustEnd || mustRetry || lostWakeUp) && !waiter.thread().isInterrupted()) {
        looks[0] = 0;
        next = Mark.POKED;
        waiter.thread().interrupt();
      }
    } finally {
      seat.set(next);
    }
  }

  private static boolean isAsleep(Thread thread) {
    Thread.State state = thread.getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }
}
