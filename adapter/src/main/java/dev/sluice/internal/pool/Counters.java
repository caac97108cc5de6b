package dev.sluice.internal.pool;

import dev.sluice.CloseReason;
import dev.sluice.Notice;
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

/** A pool's running totals. */
final class Counters implements PoolListener {
  private final Map<CloseReason, Long> closed = new ConcurrentHashMap<>();
  private final AtomicLong dials = new AtomicLong();
  private final LongAdder resets = new LongAdder();
  private final AtomicLong waits = new AtomicLong();
  private final AtomicLong waitNanos = new AtomicLong();
  private final AtomicInteger waiting = new AtomicInteger();

  private final AtomicLong hostsGivenUp = new AtomicLong();
  private final Map<ReadRoute, LongAdder> reads = new ConcurrentHashMap<>();
  private volatile int share;

  private record Snapshot(
      int maxOpen,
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
      long maxIdleClosed,
      long maxIdleTimeClosed,
      long maxLifetimeClosed,
      long brokenClosed,
      long serverClosed,
      long sessionResets,
      long dials,
      int share,
      long hostsGivenUp,
      Map<ReadRoute, Long> replicaReads)
      implements Stats {}

  @Override
  public void shareChanged(int connections) {
    share = connections;
  }

  @Override
  public void noticed(Notice notice) {
    hostsGivenUp.addAndGet(notice.kind() == Notice.Kind.HOST_GIVEN_UP ? 1 : 0);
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
    dials.addAndGet(succeeded ? 1 : 0);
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
        closed.getOrDefault(CloseReason.MAX_IDLE, 0L),
        closed.getOrDefault(CloseReason.MAX_IDLE_TIME, 0L),
        closed.getOrDefault(CloseReason.MAX_LIFETIME, 0L),
        closed.getOrDefault(CloseReason.BROKEN, 0L),
        closed.getOrDefault(CloseReason.SERVER, 0L),
        resets.sum(),
        dials.get(),
        share,
        hostsGivenUp.get(),
        reads());
  }
}
