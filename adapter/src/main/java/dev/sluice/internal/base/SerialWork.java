package dev.sluice.internal.base;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Work that recurs on a worker, and never runs twice at once. Each run sees what the last one
 * wrote, so the state that only the runs use needs no lock.
 */
public final class SerialWork {
  private final Scheduler scheduler;
  private final AtomicBoolean isRunning = new AtomicBoolean();

  public SerialWork(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  public boolean isRunning() {
    return isRunning.get();
  }

  /** Has a worker run {@code work}, unless the last run has not ended yet. */
  public void start(Runnable work) {
    if (isRunning.compareAndSet(false, true)) {
      scheduler.execute(
          () -> {
            try {
              work.run();
            } finally {
              isRunning.set(false);
            }
          });
    }
  }
}
