package dev.sluice.internal.pool;

import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The server's timer and worker threads. Nothing that can block runs on the timer. */
public final class Scheduler {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  /** A timer keeps a cancelled task until it is due, unless purged. */
  private static final int PURGE_EVERY = 1024;

  /** How long work may wait for one of the server's workers before it gets a thread to itself. */
  private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(25);

  private final Supplier<Timer> timers;
  private final Timer timer;
  private final Executor workers;
  private final AtomicInteger cancelled = new AtomicInteger();
  private volatile boolean stopped;

  public Scheduler(Supplier<Timer> timers, Executor workers) {
    this.timers = timers;
    this.timer = timers.get();
    this.workers = workers;
  }

  /** Runs {@code action} on the timer, and returns what calls it off. */
  public Runnable after(long nanos, Runnable action) {
    TimerTask task =
        new TimerTask() {
          @Override
          public void run() {
            try {
              action.run();
            } catch (RuntimeException | Error e) {
              // Thrown on, it would end the timer, and with it every deadline.
              LOG.log(Level.WARNING, "A timer task of Sluice failed", e);
            }
          }
        };
    try {
      timer.schedule(task, (Math.max(0, nanos) + 999_999) / 1_000_000);
    } catch (IllegalStateException e) {
      LOG.log(Level.FINE, "The adapter has stopped", e);
    }
    return () -> {
      if (task.cancel() && cancelled.incrementAndGet() % PURGE_EVERY == 0) {
        timer.purge();
      }
    };
  }

  /**
   * Runs {@code work} on a worker or a spare thread, or here if the adapter has stopped and has
   * neither.
   */
  public void execute(Runnable work) {
    AtomicBoolean begun = new AtomicBoolean();
    Runnable once =
        () -> {
          if (!begun.getAndSet(true)) {
            work.run();
          }
        };
    // Liberty's workers are its request threads, and all of those may be waiting for this work.
    after(
        PATIENCE,
        () -> {
          if (!begun.get()) {
            runOnSpareThread(once);
          }
        });
    try {
      workers.execute(once);
    } catch (RejectedExecutionException e) {
      if (stopped) {
        once.run();
      }
    }
  }

  /** A new timer is the only other thread that a server gives an adapter. */
  private void runOnSpareThread(Runnable work) {
    Timer spare = timers.get();
    spare.schedule(
        new TimerTask() {
          @Override
          public void run() {
            spare.cancel();
            work.run();
          }
        },
        0);
  }

  boolean isStopped() {
    return stopped;
  }

  void stop() {
    stopped = true;
    timer.cancel();
  }
}
