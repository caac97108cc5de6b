package dev.sluice.internal.pool;

import dev.sluice.Stats;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A pool's running totals, and the flight recorder's event for each thing counted. */
final class Counters {
  private final Map<Retirement, Long> closed = new ConcurrentHashMap<>();
  private final AtomicLong dials = new AtomicLong();
  private final AtomicLong waits = new AtomicLong();
  private final AtomicLong waitNanos = new AtomicLong();
  private final AtomicInteger waiting = new AtomicInteger();

  private record Snapshot(
      int maxOpen,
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
      long dials)
      implements Stats {}

  void dialled() {
    dials.incrementAndGet();
  }

  void retired(String pool, Retirement reason) {
    closed.merge(reason, 1L, Long::sum);
    Events.Retired event = new Events.Retired();
    event.pool = pool;
    event.reason = reason.name();
    event.commit();
  }

  long closed(Retirement reason) {
    return closed.getOrDefault(reason, 0L);
  }

  long dials() {
    return dials.get();
  }

  int waiting() {
    return waiting.get();
  }

  void waitBegan() {
    waiting.incrementAndGet();
    waits.incrementAndGet();
  }

  void waitEnded(String pool, long nanos, boolean served) {
    waitNanos.addAndGet(nanos);
    waiting.decrementAndGet();
    Events.Wait event = new Events.Wait();
    event.pool = pool;
    event.waited = nanos;
    event.served = served;
    event.commit();
  }

  Stats snapshot(int maxOpen, int open, int idle) {
    return new Snapshot(
        maxOpen,
        open,
        open - idle,
        idle,
        waiting.get(),
        waits.get(),
        Duration.ofNanos(waitNanos.get()),
        closed(Retirement.MAX_IDLE),
        closed(Retirement.MAX_IDLE_TIME),
        closed(Retirement.MAX_LIFETIME),
        closed(Retirement.BROKEN),
        closed(Retirement.SERVER),
        dials.get());
  }
}
