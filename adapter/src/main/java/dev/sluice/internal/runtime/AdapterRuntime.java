package dev.sluice.internal.runtime;

import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.borrow.Jta;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.pool.Pool;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.Map;
import java.util.ResourceBundle;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** What the pools of one adapter share: threads, transactions and the deadlock watch. */
public final class AdapterRuntime {
  /** Sluice's version, which the build writes into a resource beside this class. */
  public static final String VERSION =
      ResourceBundle.getBundle("dev.sluice.internal.runtime.build").getString("version");

  final Scheduler scheduler;
  final Jta jta;

  /** The pools that are in use, with what each does at a tick. */
  private final Map<Pool, LongConsumer> active = new ConcurrentHashMap<>();

  private final Set<Dialer> dataKeepers = ConcurrentHashMap.newKeySet();

  public AdapterRuntime(
      Scheduler scheduler, @Nullable TransactionSynchronizationRegistry registry) {
    this.scheduler = scheduler;
    jta = new Jta(registry);
  }

  /** Does what is due in each pool. Runs on the timer. */
  public void tick() {
    long now = scheduler.now();
    active.values().forEach(tick -> tick.accept(now));
    DeadlockWatch.look(active.keySet(), now);
  }

  boolean isAnyHeldBy(Thread thread) {
    return active.keySet().stream().anyMatch(pool -> pool.isHeldBy(thread));
  }

  void add(Pool pool, LongConsumer tick) {
    active.put(pool, tick);
  }

  /** Notes a pool that may keep an in-memory database. No server says when a pool is removed. */
  void keepDataUntilStop(Dialer dialer) {
    dataKeepers.add(dialer);
  }

  void remove(Pool pool) {
    // Once the scheduler has stopped, stop() may have yet to reach this pool.
    if (!scheduler.isStopped()) {
      active.remove(pool);
    }
  }

  /** Waits so long for borrowers to finish, since a commit that is cut has no known outcome. */
  public void awaitReturns(long nanos) {
    long start = System.nanoTime();
    while (nanos > 0
        && System.nanoTime() - start < nanos
        && !Thread.currentThread().isInterrupted()
        && active.keySet().stream().anyMatch(pool -> !pool.holders().isEmpty())) {
      // It polls, so that a return need not signal.
      LockSupport.parkNanos(Scheduler.TICK);
    }
  }

  /** Ends every borrow and connection. The scheduler has stopped by now. */
  public void stop() {
    active.forEach(
        (pool, tick) -> {
          pool.stop("the adapter was stopped");
          tick.accept(scheduler.now());
        });
    dataKeepers.forEach(Dialer::releaseData);
  }
}
