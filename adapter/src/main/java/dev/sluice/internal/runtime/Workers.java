package dev.sluice.internal.runtime;

import dev.sluice.internal.base.Scheduler;
import java.util.Queue;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs work on the server's workers. Those may be its request threads, all of which may be waiting
 * for this very work. So work that no worker has begun in time gets a spare thread.
 */
final class Workers {
  private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(25);

  /** With so many at work, further work waits for one of them or for the server. */
  static final int MOST_SPARE_THREADS = 128;

  /** A piece of work, which runs once however many threads reach it. */
  private static final class Job extends AtomicReference<@Nullable Runnable> implements Runnable {
    private static final long serialVersionUID = 1L;
    final long due = System.nanoTime() + PATIENCE;

    Job(Runnable work) {
      super(work);
    }

    @Override
    public void run() {
      Runnable work = getAndSet(null);
      if (work != null) {
        work.run();
      }
    }
  }

  private final Executor server;
  private final Supplier<Timer> timers;
  private final Scheduler scheduler;

  /** The jobs that may not have begun, the oldest first. Only the timer removes one. */
  private final Queue<Job> recent = new ConcurrentLinkedQueue<>();

  private final AtomicBoolean isCheckDue = new AtomicBoolean();
  private final Semaphore spareThreads = new Semaphore(MOST_SPARE_THREADS);

  Workers(Executor server, Supplier<Timer> timers, Scheduler scheduler) {
    this.server = server;
    this.timers = timers;
    this.scheduler = scheduler;
  }

  void execute(Runnable work) {
    Job job = new Job(work);
    recent.add(job);
    if (scheduler.isStopped()) {
      recent.remove(job);
      job.run();
      return;
    }
    checkIn(PATIENCE);
    try {
      server.execute(job);
    } catch (RejectedExecutionException e) {
      // A spare thread runs it, or else the adapter's stop does.
    }
  }

  private void checkIn(long nanos) {
    if (!isCheckDue.get() && isCheckDue.compareAndSet(false, true)) {
      scheduler.after(nanos, this::check);
    }
  }

  private void check() {
    isCheckDue.set(false);
    for (Job job = recent.peek(); job != null; job = recent.peek()) {
      if (job.get() != null) {
        long left = job.due - System.nanoTime();
        if (left > 0 || !spareThreads.tryAcquire()) {
          checkIn(left > 0 ? left : PATIENCE);
          return;
        }
        runOnSpareThread(job);
      }
      recent.remove(job);
    }
  }

  /** A new timer is the only other thread that a server gives an adapter. */
  private void runOnSpareThread(Job job) {
    try {
      Timer spare = timers.get();
      spare.schedule(
          new TimerTask() {
            @Override
            public void run() {
              spare.cancel();
              try {
                job.run();
              } finally {
                spareThreads.release();
              }
            }
          },
          0);
    } catch (RuntimeException | Error noThread) {
      spareThreads.release();
      checkIn(PATIENCE);
      throw noThread;
    }
  }

  /** Runs here whatever no worker has begun. */
  void runUnstarted() {
    recent.forEach(Job::run);
  }
}
