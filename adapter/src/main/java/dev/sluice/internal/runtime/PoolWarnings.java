package dev.sluice.internal.runtime;

import dev.sluice.Notice;
import dev.sluice.PoolListener;
import dev.sluice.Stats;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.pool.Pool;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;

/** What a pool tells its operator in the log, settings that work against each other included. */
public final class PoolWarnings implements PoolListener {
  private static final Logger LOG = Logger.getLogger("dev.sluice");
  private static final long CHURN_WINDOW = TimeUnit.SECONDS.toNanos(10);
  private static final int CHURN_RECONNECTS = 30;
  private static final long HINT_EVERY = TimeUnit.HOURS.toNanos(1);

  private final Pool pool;

  // The timer's own.
  private long windowStart;
  private long closedAtStart;
  private long dialsAtStart;
  private int peak;
  private long nextHint;

  public PoolWarnings(Pool pool) {
    this.pool = pool;
    windowStart = pool.scheduler().now();
    nextHint = windowStart;
  }

  @Override
  public void noticed(Notice notice) {
    // The tuner changes its limit all day.
    Level level =
        notice.kind().isWarning()
            ? Level.WARNING
            : notice.kind() == Notice.Kind.TUNING ? Level.FINE : Level.INFO;
    LOG.log(level, pool.name().prefix() + notice.message(), notice.detail());
  }

  /** Hints when connections are closed as surplus only to be opened again. Runs on the timer. */
  public void checkChurn(long now) {
    Stats stats = pool.stats();
    long closed = stats.maxIdleClosed() - closedAtStart;
    peak = Math.max(peak, pool.capacity().takePeak());
    // One large burst also closes many, but opens no more than were needed at once.
    boolean churns =
        closed >= CHURN_RECONNECTS && stats.dials() - dialsAtStart >= peak + CHURN_RECONNECTS / 2;
    if (!churns && now - windowStart < CHURN_WINDOW) {
      return;
    }
    int maxIdle = pool.limits().maxIdle();
    if (churns && peak > maxIdle && now - nextHint >= 0) {
      nextHint = now + HINT_EVERY;
      String hint =
          "maxIdleConns is %d, so %d connections were closed within %s, only to be opened again. Set maxIdleConns to %d, or to auto, to stop that."
              .formatted(maxIdle, closed, Durations.format(now - windowStart), peak);
      // From a worker, since a log can block the timer.
      pool.scheduler().execute(() -> pool.listener().notice(Notice.Kind.ADVICE, hint, null));
    }
    peak = 0;
    windowStart = now;
    closedAtStart = stats.maxIdleClosed();
    dialsAtStart = stats.dials();
  }
}
