package dev.sluice.internal.pool;

import dev.sluice.CloseReason;
import dev.sluice.DatabaseException;
import dev.sluice.DeadlineExceededException;
import dev.sluice.Notice;
import dev.sluice.PoolExhaustedException;
import dev.sluice.PoolListener;
import dev.sluice.ReadRoute;
import dev.sluice.ResetCause;
import dev.sluice.Stats;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** A pool's running totals, which any thread may add to or read without a lock. */
public final class Counters implements PoolListener {
  private final Map<CloseReason, Long> closed = new ConcurrentHashMap<>();
  private final Map<Notice.Kind, Long> notices = new ConcurrentHashMap<>();
  private final AtomicLong dials = new AtomicLong();
  private final AtomicLong loginFailures = new AtomicLong();
  private final AtomicLong timeouts = new AtomicLong();
  private final AtomicLong slowStatements = new AtomicLong();
  private final LongAdder resets = new LongAdder();
  private final AtomicLong waits = new AtomicLong();
  private final AtomicLong waitNanos = new AtomicLong();
  private final AtomicInteger waiting = new AtomicInteger();
  private final Map<ReadRoute, LongAdder> reads = new ConcurrentHashMap<>();
  private volatile int share;

  private record Snapshot(
      int maxOpen,
      int limit,
      String limitReason,
      boolean isMaxOpenAuto,
      int maxIdle,
      boolean isMaxIdleAuto,
      long borrowCount,
      int open,
      int inUse,
      int idle,
      int waiting,
      long waitCount,
      Duration waitDuration,
      long timeouts,
      long slowStatements,
      long leaks,
      long maxIdleClosed,
      long maxIdleTimeClosed,
      long maxLifetimeClosed,
      long brokenClosed,
      long serverClosed,
      long sessionResets,
      long dials,
      long loginFailures,
      int share,
      long hostsGivenUp,
      Map<ReadRoute, Long> replicaReads)
      implements Stats {}

  Counters() {}

  /** Counts a call into the driver that the timer has found to be slow. */
  public void sawSlowStatement() {
    slowStatements.incrementAndGet();
  }

  @Override
  public void borrowFailed(long nanos, DatabaseException failure) {
    if (failure instanceof DeadlineExceededException || failure instanceof PoolExhaustedException) {
      timeouts.incrementAndGet();
    }
  }

  @Override
  public void shareChanged(int connections) {
    share = connections;
  }

  @Override
  public void noticed(Notice notice) {
    notices.merge(notice.kind(), 1L, Long::sum);
  }

  @Override
  public void readRouted(ReadRoute route) {
    reads.computeIfAbsent(route, any -> new LongAdder()).increment();
  }

  private Map<ReadRoute, Long> reads() {
    Map<ReadRoute, Long> counts = new EnumMap<>(ReadRoute.class);
    for (ReadRoute route : ReadRoute.values()) {
      counts.put(route, reads.containsKey(route) ? reads.get(route).sum() : 0);
    }
    return Collections.unmodifiableMap(counts);
  }

  @Override
  public void waitBegan() {
    waits.incrementAndGet();
    waiting.incrementAndGet();
  }

  @Override
  public void waitEnded(long nanos, boolean served) {
    waitNanos.addAndGet(nanos);
    waiting.decrementAndGet();
  }

  @Override
  public void loginEnded(long nanos, boolean succeeded) {
    (succeeded ? dials : loginFailures).incrementAndGet();
  }

  @Override
  public void sessionReset(ResetCause cause) {
    resets.increment();
  }

  @Override
  public void closed(CloseReason reason) {
    closed.merge(reason, 1L, Long::sum);
  }

  Stats snapshot(Capacity capacity, PoolLimits limits, long borrows, int idleNow) {
    int open = capacity.open();
    int idle = Math.min(open, idleNow);
    boolean isAuto = limits.tuning() != null;
    return new Snapshot(
        isAuto ? Math.min(capacity.maxOpen(), capacity.hardCallers()) : capacity.maxOpen(),
        capacity.limit(),
        capacity.inForce().reason(),
        isAuto,
        Math.min(limits.maxIdle(), limits.snapshot(open).maxIdleConns()),
        limits.isMaxIdleAuto(),
        borrows,
        open,
        open - idle,
        idle,
        waiting.get(),
        waits.get(),
        Duration.ofNanos(waitNanos.get()),
        timeouts.get(),
        slowStatements.get(),
        notices.getOrDefault(Notice.Kind.LEAK, 0L),
        closed.getOrDefault(CloseReason.MAX_IDLE, 0L),
        closed.getOrDefault(CloseReason.MAX_IDLE_TIME, 0L),
        closed.getOrDefault(CloseReason.MAX_LIFETIME, 0L),
        closed.getOrDefault(CloseReason.BROKEN, 0L),
        closed.getOrDefault(CloseReason.SERVER, 0L),
        resets.sum(),
        dials.get(),
        loginFailures.get(),
        share,
        notices.getOrDefault(Notice.Kind.HOST_GIVEN_UP, 0L),
        reads());
  }
}
