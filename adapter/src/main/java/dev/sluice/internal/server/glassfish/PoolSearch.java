package dev.sluice.internal.server.glassfish;

import dev.sluice.internal.base.Scheduler;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Logger;

/**
 * Has the server make its pools, with no traffic, until those of the earlier runs have appeared.
 */
final class PoolSearch {
  private static final Logger LOG = Logger.getLogger("dev.sluice");
  private static final long PAUSE = TimeUnit.SECONDS.toNanos(1);
  private static final int ROUNDS_BEFORE_WARNING = 60;

  private final Scheduler scheduler;
  private final EarlierRuns earlier;
  private final Runnable lookUpPools;
  private final AtomicBoolean isRunning = new AtomicBoolean();

  PoolSearch(Scheduler scheduler, EarlierRuns earlier, Runnable lookUpPools) {
    this.scheduler = scheduler;
    this.earlier = earlier;
    this.lookUpPools = lookUpPools;
  }

  void begin() {
    if (isRunning.compareAndSet(false, true)) {
      next(1);
    }
  }

  /** Polls, since nothing tells an adapter that an application was deployed. */
  private void next(int round) {
    Map<Path, String> missing = earlier.missingPools();
    if (missing.isEmpty() || scheduler.isStopped()) {
      isRunning.set(false);
      return;
    }
    if (round == ROUNDS_BEFORE_WARNING) {
      missing.forEach(
          (file, pool) ->
              LOG.warning(
                  "XA recovery is waiting for the Sluice pool %s, whose database may hold prepared branches and their locks. Deploy it with xa=true. If it has gone for good, delete %s."
                      .formatted(pool, file)));
    }
    scheduler.executeAfter(
        PAUSE,
        () -> {
          if (!scheduler.isStopped()) {
            lookUpPools.run();
          }
          next(Math.min(round, ROUNDS_BEFORE_WARNING) + 1);
        });
  }
}
