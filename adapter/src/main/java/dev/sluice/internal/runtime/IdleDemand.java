package dev.sluice.internal.runtime;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.CloseReason;
import dev.sluice.Notice;
import dev.sluice.PoolListener;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.PoolLimits;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Runs {@code maxIdleConns=auto}, and watches for churn: connections that are closed as surplus
 * only to be opened again. Churn turns {@code auto} on where the setting is unset, until the demand
 * has gone. Where a number is set, the log gets a hint.
 */
final class IdleDemand implements PoolListener {
  /** A connection that nobody has needed for this long is beyond recent demand. */
  private static final long RECENT = TimeUnit.SECONDS.toNanos(45);

  // How many must be opened again within that time, for each of the two answers.
  private static final int FOLLOW_AFTER = 8;
  private static final int HINT_AFTER = 30;

  private static final long HINT_EVERY = TimeUnit.HOURS.toNanos(1);

  private final Pool pool;
  private final PoolLimits limits;

  /** When the counts below began, or when churn turned {@code auto} on. */
  @GuardedBy("this")
  private long since;

  @GuardedBy("this")
  private int closed;

  @GuardedBy("this")
  private int reopened;

  /** The most that were open at once. */
  @GuardedBy("this")
  private int peak;

  @GuardedBy("this")
  private long nextHint;

  IdleDemand(Pool pool) {
    this.pool = pool;
    limits = pool.limits();
    nextHint = pool.scheduler().now();
  }

  @Override
  public synchronized void closed(CloseReason reason) {
    if (reason == CloseReason.MAX_IDLE && !limits.isMaxIdleAuto()) {
      long now = pool.scheduler().now();
      if (closed == 0 || now - since > RECENT) {
        startCounting(now);
      }
      closed++;
      peak = Math.max(peak, pool.capacity().open());
    }
  }

  @GuardedBy("this")
  private void startCounting(long now) {
    since = now;
    closed = 0;
    reopened = 0;
    peak = 0;
  }

  @Override
  public void loginBegan() {
    if (beginsToFollow(pool.scheduler().now())) {
      tell(
          Notice.Kind.TUNING,
          "connections were closed only to be opened again, so more stay idle.");
    }
  }

  private synchronized boolean beginsToFollow(long now) {
    boolean isReopening = reopened < closed && now - since <= RECENT;
    boolean follows = isReopening && ++reopened >= FOLLOW_AFTER && limits.followDemand(true);
    if (follows) {
      startCounting(now);
    }
    return follows;
  }

  /** Runs on the timer. */
  void tick(long now) {
    if (limits.isMaxIdleAuto()) {
      closeUnneeded(now);
    } else {
      takeHint(now).ifPresent(hint -> tell(Notice.Kind.ADVICE, hint));
    }
  }

  private void closeUnneeded(long now) {
    int least = Math.max(Settings.MAX_IDLE, limits.minIdle());
    int unneeded = pool.evictor().closeUnused(now - RECENT, least);
    if (unneeded > 0) {
      tell(
          Notice.Kind.TUNING,
          "maxIdleConns=auto has closed %d that nobody needed for %s."
              .formatted(unneeded, Durations.format(RECENT)));
    }
    synchronized (this) {
      if (now - since > RECENT && pool.capacity().open() <= least) {
        limits.followDemand(false);
      }
    }
  }

  private synchronized Optional<String> takeHint(long now) {
    if (reopened < HINT_AFTER || peak <= limits.maxIdle() || now - nextHint < 0) {
      return Optional.empty();
    }
    String hint =
        "maxIdleConns is %d, so %d connections were closed within %s, only to be opened again. Set maxIdleConns to %d, or remove it, to stop that."
            .formatted(limits.maxIdle(), closed, Durations.format(now - since), peak);
    nextHint = now + HINT_EVERY;
    startCounting(now);
    return Optional.of(hint);
  }

  /** Leaves the notice to a worker, since a log can block. */
  private void tell(Notice.Kind kind, String message) {
    pool.scheduler().execute(() -> pool.listener().notice(kind, message, null));
  }
}
