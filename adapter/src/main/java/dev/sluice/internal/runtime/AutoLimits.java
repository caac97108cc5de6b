package dev.sluice.internal.runtime;

import dev.sluice.Notice;
import dev.sluice.PoolListener;
import dev.sluice.StatementRun;
import dev.sluice.Stats;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.pool.Pool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs the limits that are set to {@code auto}. Its state is the timer's own. */
public final class AutoLimits {
  /** One beyond the limit is kept for so long, since the next trial may want it. */
  private static final long BETWEEN_TRIALS = TimeUnit.SECONDS.toNanos(10);

  private final Pool pool;
  private @Nullable Run run;

  public AutoLimits(Pool pool) {
    this.pool = pool;
  }

  /** One stretch of {@code maxOpenConns=auto}. Callers add to its sums. */
  private final class Run implements PoolListener {
    final Object serverHandle;
    final Tuner tuner = new Tuner(pool.limits().callers());
    private final AtomicReference<Holds> holds = new AtomicReference<>(Holds.NONE);
    private long lastTick;
    private long waits = pool.stats().waitCount();

    Run(Object serverHandle, long now) {
      this.serverHandle = serverHandle;
      lastTick = now;
    }

    @Override
    public void returned(long heldNanos) {
      add(Holds.of(heldNanos / 1e9));
    }

    @Override
    public void statementRan(StatementRun statement) {
      if (statement.failed()) {
        add(new Holds(0, 1, 0, 0, 0, 0));
      }
    }

    private void add(Holds more) {
      holds.accumulateAndGet(more, (sums, one) -> sums.plus(one, 1));
    }

    Tuner.Tick take(long now) {
      Stats stats = pool.stats();
      boolean isInForce = pool.capacity().callers() >= tuner.limit();
      Tuner.Tick tick =
          new Tuner.Tick(
              Math.max(1, Math.min(now - lastTick, 5 * Scheduler.TICK)) / 1e9,
              holds.getAndSet(Holds.NONE),
              stats.inUse(),
              isInForce && (stats.waiting() > 0 || stats.waitCount() > waits),
              stats.waiting() > 0
                  && pool.holders().stream().anyMatch(each -> each.quietFor(now) > 0),
              pool.lifecycle().loggingIn() > 0,
              Math.max(1, pool.capacity().hardCallers()));
      lastTick = now;
      waits = stats.waitCount();
      return tick;
    }
  }

  /** Runs on the timer. */
  public void tick(long now) {
    Object serverHandle = pool.limits().tuning();
    if (run != null && run.serverHandle != serverHandle) {
      pool.listener().unwatch(run);
      run = null;
    }
    if (run == null && serverHandle != null) {
      run = new Run(serverHandle, now);
      pool.listener().watch(run);
    } else if (run != null) {
      tune(run, now);
    }
  }

  private void tune(Run current, long now) {
    Tuner tuner = current.tuner;
    int before = tuner.limit();
    Tuner.Tick tick = current.take(now);
    tuner.observe(tick);
    if (pool.limits().tune(current.serverHandle, tuner.limit(), tuner.reason())
        && tuner.limit() != before) {
      pool.limitChanged();
      tell("maxOpenConns=auto is at %d, since %s.".formatted(tuner.limit(), tuner.reason()));
    }
    if (pool.capacity().open() > tuner.limit()) {
      pool.evictor()
          .closeUnused(
              now - BETWEEN_TRIALS,
              Math.max(pool.limits().minIdle(), tuner.limit() - tick.inUse()));
    }
  }

  private void tell(String message) {
    pool.scheduler().execute(() -> pool.listener().notice(Notice.Kind.TUNING, message, null));
  }
}
