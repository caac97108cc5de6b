package dev.sluice.internal.runtime;

import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.pool.Pool;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps {@code minIdleConns} open ahead of need. It logs in on one worker, one at a time. */
final class Warmer {
  private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(10);

  private final Pool pool;
  private final IntPredicate makeRoom;
  private final Supplier<@Nullable ClassLoader> usersLoader;
  private final AtomicBoolean working = new AtomicBoolean();

  // Handed from one worker to the next by the above.
  private volatile long pause;
  private volatile long resumeAt;

  /** Creates one that asks {@code makeRoom} for the server's leave to have so many sessions. */
  Warmer(Pool pool, IntPredicate makeRoom, Supplier<@Nullable ClassLoader> usersLoader) {
    this.usersLoader = usersLoader;
    this.pool = pool;
    this.makeRoom = makeRoom;
    resumeAt = pool.scheduler().now();
  }

  /** Runs on the timer. */
  void tick(long now) {
    if (now - resumeAt >= 0 && isWanted(now) && working.compareAndSet(false, true)) {
      pool.scheduler().execute(this::work);
    }
  }

  /** Callers that wait have better use for any room. */
  private boolean isWanted(long now) {
    return !pool.scheduler().isStopped()
        && !pool.hasWaiters()
        && pool.supply().shortOfMinIdle(now) > 0;
  }

  /** The driver, or the credentials provider, may be the application's. */
  private boolean openIdle() throws SQLException {
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    ClassLoader users = usersLoader.get();
    thread.setContextClassLoader(users != null ? users : own);
    try {
      return pool.supply().openIdle();
    } finally {
      thread.setContextClassLoader(own);
    }
  }

  private void work() {
    try {
      // Bounded, since a lifetime may be so short that each new one is soon to expire too.
      for (int left = pool.limits().minIdle();
          left > 0 && isWanted(pool.scheduler().now());
          left--) {
        int wanted =
            Math.min(pool.stats().inUse() + pool.limits().minIdle(), pool.capacity().hardCallers());
        if (!makeRoom.test(wanted) || !openIdle()) {
          return;
        }
      }
      pause = 0;
    } catch (SQLException e) {
      if (pause == 0) {
        pool.listener()
            .warned("minIdleConns cannot be kept up, and is tried again. " + e.getMessage(), null);
      }
      pause = Math.min(LONGEST_PAUSE, 2 * pause + Scheduler.TICK);
      resumeAt = pool.scheduler().now() + pause;
    } finally {
      working.set(false);
    }
  }
}
