package dev.sluice.internal.runtime;

import dev.sluice.Notice;
import dev.sluice.PoolListener;
import dev.sluice.StatementRun;
import dev.sluice.Stats;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.pool.Holder;
import dev.sluice.internal.pool.Pool;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@code maxOpenConns=auto}: it tells the {@link Tuner} what the pool does, and applies its
 * limit. Its state is the timer's own.
 */
public final class AutoLimits {
  /** An idle connection beyond the limit is kept for so long, since the next trial may want it. */
  private static final long BETWEEN_TRIALS = TimeUnit.SECONDS.toNanos(10);

  private final Pool pool;
  private @Nullable Run run;

  public AutoLimits(Pool pool) {
    this.pool = pool;
  }

  /** One stretch of {@code maxOpenConns=auto}. Callers add to its sums. */
  private final class Run implements PoolListener {
    final Object stretch;
    final Tuner tuner = new Tuner(pool.limits().callers());
    private final AtomicReference<Holds> holds = new AtomicReference<>(Holds.NONE);
    private long lastTick;
    private long waits = pool.stats().waitCount();

    Run(Object stretch, long now) {
      this.stretch = stretch;
      lastTick = now;
    }

    @Override
    public void returned(long heldNanos) {
      if (!tuner.isLong(heldNanos / 1e9)) {
        add(Holds.of(heldNanos / 1e9));
      }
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
      List<Holder> holders = pool.holders();
      int ceiling = Math.max(1, pool.capacity().hardCallers());
      // The waits in a suspended pool say nothing about its size.
      boolean isInForce = pool.capacity().callers() >= Math.min(tuner.limit(), ceiling);
      Tuner.Tick tick =
          new Tuner.Tick(
              Math.max(1, Math.min(now - lastTick, 5 * Scheduler.TICK)) / 1e9,
              holds.getAndSet(Holds.NONE),
              holders.stream().map(each -> (now - each.since()) / 1e9).toList(),
              isInForce && (stats.waiting() > 0 || stats.waitCount() > waits),
              pool.waiters().stream().mapToDouble(each -> each.patienceUsed(now)).max().orElse(0),
              holders.stream().anyMatch(each -> each.quietFor(now) > 0),
              pool.lifecycle().loggingIn() > 0,
              ceiling);
      lastTick = now;
      waits = stats.waitCount();
      return tick;
    }
  }

  /** Runs on the timer. */
  public void tick(long now) {
    Object stretch = pool.limits().tuning();
    if (run != null && run.stretch != stretch) {
      pool.listener().unwatch(run);
      run = null;
    }
    if (run == null && stretch != null) {
      run = new Run(stretch, now);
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
    if (pool.limits().tune(current.stretch, tuner.limit(), tuner.reason())
        && tuner.limit() != before) {
      pool.limitChanged();
      tell("maxOpenConns=auto is at %d, since %s.".formatted(tuner.limit(), tuner.reason()));
    }
    if (pool.capacity().open() > tuner.limit()) {
      pool.evictor()
          .closeUnused(
              now - BETWEEN_TRIALS,
              Math.max(pool.limits().minIdle(), tuner.limit() - tick.ages().size()));
    }
  }

  private void tell(String message) {
    pool.scheduler().execute(() -> pool.listener().notice(Notice.Kind.TUNING, message, null));
  }
}
