package dev.sluice.internal.base;

import java.util.concurrent.TimeUnit;

/** The adapter's clock, timer and worker threads. Nothing that can block runs on the timer. */
public interface Scheduler {
  /** How often idle connections, leaks, interrupts and deadlocks are looked at. */
  long TICK = TimeUnit.MILLISECONDS.toNanos(100);

  /** Reads the clock that ages connections and borrows. Deadlines go by the real one. */
  long now();

  /** Runs {@code action} on the timer, no sooner than asked, and returns what calls it off. */
  Runnable after(long nanos, Runnable action);

  /** Runs {@code work} on a worker, or here once the adapter has stopped. */
  void execute(Runnable work);

  /** Runs {@code work} on a worker after a while, and returns what calls it off. */
  default Runnable executeAfter(long nanos, Runnable work) {
    return after(nanos, () -> execute(work));
  }

  boolean isStopped();
}
