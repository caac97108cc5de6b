package dev.sluice.internal.runtime;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Scheduler;
import java.util.NavigableSet;
import java.util.Timer;
import java.util.TimerTask;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The server's timer and workers. It keeps the tasks itself and has the timer only wake it, so that
 * one that is called off is gone at once, and none is lost with the timer's thread.
 */
public final class ServerScheduler implements Scheduler {

  private static final Logger LOG = Logger.getLogger("dev.sluice");

  private static final long STALL = 10 * TICK;
  private static final long EARLY = TimeUnit.MILLISECONDS.toNanos(1);

  private record Task(long due, long serial, Runnable action) {}

  private final Supplier<Timer> timers;
  private final Workers workers;
  private final LongSupplier clock;

  @GuardedBy("this")
  private final NavigableSet<Task> tasks =
      new TreeSet<>(
          (one, other) ->
              Long.signum(one.due == other.due ? one.serial - other.serial : one.due - other.due));

  @GuardedBy("this")
  private long serials;

  @GuardedBy("this")
  private Timer timer;

  /** When the timer is next to wake, unless that time has passed. */
  @GuardedBy("this")
  private long wakesAt = System.nanoTime();

  private volatile Runnable tick = () -> {};
  private volatile long lastTick;
  private volatile boolean stopped;

  /** What a task threw, until there is the memory to log it. */
  private volatile @Nullable Throwable mishap;

  public ServerScheduler(Supplier<Timer> timers, Executor workers, LongSupplier clock) {
    this.timers = timers;
    this.workers = new Workers(workers, timers, this);
    this.clock = clock;
    timer = timers.get();
    lastTick = clock.getAsLong();
  }

  public synchronized void start(Runnable eachTick) {
    tick = eachTick;
    beat();
  }

  /** The timer repeats a task without taking any memory, so this outlives a full heap. */
  @GuardedBy("this")
  private void beat() {
    long millis = TimeUnit.NANOSECONDS.toMillis(TICK);
    timer.schedule(new Wake(true), millis, millis);
  }

  /** Also makes sure of the timer, since only callers are left to notice that it has died. */
  @Override
  public long now() {
    long now = clock.getAsLong();
    if (now - lastTick > STALL) {
      lastTick = now;
      synchronized (this) {
        wakeIn(0);
      }
    }
    return now;
  }

  @Override
  public Runnable after(long nanos, Runnable action) {
    long now = System.nanoTime();
    Task task;
    synchronized (this) {
      task = new Task(now + Math.max(0, nanos), serials++, action);
      if (!stopped) {
        tasks.add(task);
        wakeFor(task, now);
      }
    }
    return () -> {
      synchronized (this) {
        tasks.remove(task);
      }
    };
  }

  /** A task that is further off than two ticks is left to a later one. */
  @GuardedBy("this")
  private void wakeFor(Task task, long now) {
    if (task.due - now < 2 * TICK && (wakesAt - now <= 0 || task.due - wakesAt < 0)) {
      wakesAt = task.due;
      wakeIn(task.due - now);
    }
  }

  @GuardedBy("this")
  private void wakeIn(long nanos) {
    // The timer counts whole milliseconds, and rounds the present down.
    long millis = nanos <= 0 ? 0 : nanos / 1_000_000 + 1;
    try {
      timer.schedule(new Wake(false), millis);
    } catch (IllegalStateException threadHasDied) {
      if (!stopped) {
        mishap = threadHasDied;
        timer = timers.get();
        timer.schedule(new Wake(false), millis);
        beat();
      }
    }
  }

  private final class Wake extends TimerTask {
    private final boolean ticks;

    Wake(boolean ticks) {
      this.ticks = ticks;
    }

    @Override
    public void run() {
      try {
        for (Task task = nextDue(); task != null; task = nextDue()) {
          runQuietly(task.action);
        }
        if (ticks) {
          lastTick = clock.getAsLong();
          tick.run();
          report();
        }
      } catch (Throwable e) {
        mishap = e;
      }
    }
  }

  private synchronized @Nullable Task nextDue() {
    long now = System.nanoTime();
    if (tasks.isEmpty() || tasks.first().due - now <= 0) {
      return tasks.pollFirst();
    }
    // An early wake-up has used up the one that was asked for.
    wakesAt = wakesAt - now < EARLY ? now : wakesAt;
    wakeFor(tasks.first(), now);
    return null;
  }

  /** Thrown on, a failure would end the timer, and with it every deadline. */
  private void runQuietly(Runnable action) {
    try {
      action.run();
    } catch (Throwable e) {
      mishap = e;
    }
  }

  private void report() {
    Throwable failure = mishap;
    if (failure != null) {
      mishap = null;
      LOG.log(Level.WARNING, "Sluice's timer met a failure, and carries on", failure);
    }
  }

  @Override
  public void execute(Runnable work) {
    workers.execute(work);
  }

  @Override
  public boolean isStopped() {
    return stopped;
  }

  /** Drops what is timed, and runs the work that no worker may have taken. */
  public void stop() {
    synchronized (this) {
      stopped = true;
      tasks.clear();
      timer.cancel();
    }
    workers.runUnstarted();
  }
}
