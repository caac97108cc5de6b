package dev.sluice.internal.runtime;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.Notice;
import dev.sluice.PoolListener;
import dev.sluice.StatementRun;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.pool.Pool;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Reports the statements that take over {@code slowStatementTime}, at most ten in a second. */
public final class SlowStatements implements PoolListener {
  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int BURST = 10;

  private final Pool pool;
  private final long threshold;

  /** When the next statement may be logged. It lies in the past while a burst is allowed. */
  @GuardedBy("this")
  private long allowedFrom;

  /** How many slow statements have gone unlogged since the last that was logged. */
  @GuardedBy("this")
  private long leftOut;

  public SlowStatements(Pool pool, Duration threshold) {
    this.pool = pool;
    this.threshold = Durations.nanos(threshold);
    allowedFrom = pool.scheduler().now() - BURST * PAUSE;
  }

  @Override
  public void statementRan(StatementRun run) {
    long before = run.nanos() < threshold ? -1 : admit();
    if (before >= 0) {
      String message =
          "slow statement: %s at %s%s: %s"
              .formatted(
                  Durations.format(run.nanos()),
                  pool.callSites().here(),
                  before == 0 ? "" : " (after " + before + " that were not logged)",
                  run.sql());
      pool.listener().notice(Notice.Kind.SLOW_STATEMENT, message, null);
    }
  }

  /** Returns -1 if this statement is not to be logged, or else how many before it were not. */
  private synchronized long admit() {
    long now = pool.scheduler().now();
    if (now - allowedFrom < 0) {
      leftOut++;
      return -1;
    }
    allowedFrom = now - Math.min(now - allowedFrom, (BURST - 1) * PAUSE) + PAUSE;
    long before = leftOut;
    leftOut = 0;
    return before;
  }
}
