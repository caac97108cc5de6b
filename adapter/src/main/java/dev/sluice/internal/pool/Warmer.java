package dev.sluice.internal.pool;

import dev.sluice.CloseReason;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.base.SerialWork;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/**
 * Keeps idle connections ready: it opens {@code minIdleConns}, and pings for {@code keepAliveTime}.
 */
public final class Warmer {
  private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(10);

  private final Pool pool;
  private final PoolLimits limits;
  private final IntPredicate makeRoom;
  private final Supplier<ClassLoader> drivers;
  private final long keepAliveTime;
  private final SerialWork logins;

  /** How long it has paused after the last failed login. Only {@link #logins} uses it. */
  private long pause;

  private volatile long resumeAt;

  /**
   * Creates one for the pool's present settings.
   *
   * @param makeRoom asks for the server's leave to have so many sessions
   * @param drivers gives the class loader in which to look for the driver
   */
  public Warmer(Pool pool, IntPredicate makeRoom, Supplier<ClassLoader> drivers) {
    this.pool = pool;
    this.makeRoom = makeRoom;
    this.drivers = drivers;
    limits = pool.limits();
    keepAliveTime = Durations.nanos(pool.settings().upkeep().keepAliveTime());
    logins = new SerialWork(pool.scheduler());
    resumeAt = pool.scheduler().now();
  }

  /** Runs on the timer. */
  public void tick(long now) {
    if (now - resumeAt >= 0 && isShort(now)) {
      logins.start(this::fill);
    }
    if (keepAliveTime > 0) {
      for (PooledConnection silent :
          pool.idle.takeForWorkers(
              each -> Math.min(now - each.since, now - each.keptAlive) >= keepAliveTime)) {
        silent.keptAlive = now;
        pool.scheduler().execute(() -> ping(silent));
      }
    }
  }

  private void ping(PooledConnection connection) {
    try {
      long timeout = pool.connectTimeout();
      if (!connection.physical().answers(Deadline.in(timeout), timeout)) {
        pool.supply().requireValidation();
      }
    } finally {
      pool.supply().returnFromWorker(connection, false);
    }
  }

  /** Those that are soon to expire do not count. Callers that wait have better use for any room. */
  private boolean isShort(long now) {
    return limits.keepsMinIdle()
        && !pool.scheduler().isStopped()
        && !pool.hasWaiters()
        && pool.idle.count(each -> !each.isNearItsEnd(limits, now)) < limits.minIdle();
  }

  private void fill() {
    try {
      // Bounded, since a lifetime may be so short that each new one is soon to expire too.
      for (int left = limits.minIdle(); left > 0 && isShort(pool.scheduler().now()); left--) {
        int wanted =
            Math.min(pool.stats().inUse() + limits.minIdle(), pool.capacity().hardCallers());
        if (!makeRoom.test(wanted) || !openOne()) {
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
    }
  }

  /** Opens one, and closes one that is soon to expire. Returns false if it could do neither. */
  private boolean openOne() throws SQLException {
    pool.dialer().checkNotRefused(null, drivers.get());
    PooledConnection fresh = pool.lifecycle().loginAhead(drivers.get(), limits::keepsMinIdle);
    long now = pool.scheduler().now();
    PooledConnection old = pool.idle.takeOldest(each -> each.isNearItsEnd(limits, now), 0);
    if (fresh != null) {
      pool.supply().giveBack(fresh, false);
    } else if (limits.keepsMinIdle()) {
      pool.capacity().hardLimit().roomWanted();
    }
    if (old != null) {
      pool.lifecycle().close(List.of(old), CloseReason.MAX_LIFETIME);
    }
    return fresh != null || old != null;
  }
}
