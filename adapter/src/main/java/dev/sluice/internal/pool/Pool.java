package dev.sluice.internal.pool;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.Limits;
import dev.sluice.PoolListener;
import dev.sluice.Stats;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.base.Signal;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.connection.Writers;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One pool, from its first use to its end. A change of its properties {@linkplain #reconfigure
 * reconfigures} it in place, so its waiters, counters, listeners and suspension carry on.
 */
public final class Pool {
  private final PoolName name;
  private final Scheduler scheduler;
  private final Hints hints;
  private final Predicate<Thread> holdsAny;

  private final Counters counters = new Counters();
  private final Listeners listeners = new Listeners();
  private final Suspension suspension = new Suspension();
  private final Writers writers = new Writers();
  private final CallSites callSites;
  private final PoolLimits limits;
  private final Capacity capacity;
  private final WaitQueue waitQueue;
  private final ConnectionLifecycle lifecycle;
  private final Evictor evictor;
  private final ConnectionSupply supply;
  private final ParkedConnections parked = new ParkedConnections(this);

  // The parts that only this package uses.
  final IdleConnections idle = new IdleConnections();
  final Waiters waiters = new Waiters(this);
  final FullDatabase full = new FullDatabase(this);
  final Outage outage = new Outage(this);
  final BackgroundResets resets;

  /** Woken when a connection goes idle, when there may be room for another, and at each tick. */
  final Signal changed = new Signal();

  /** Changed under the lock. */
  private final List<Sidecar> sidecars = new CopyOnWriteArrayList<>();

  @GuardedBy("this")
  private boolean isOver;

  private volatile Configuration configuration;
  private volatile int loginTimeoutSeconds;

  /** What a message can say about the server that the pool is in. */
  public interface Hints {
    /** Completes "put the driver's jar ...". */
    String whereDriversGo();

    /** Says how this server may make a caller wait although no connection is in use. */
    default String whyNoneIsInUse() {
      return "";
    }

    /** Returns whether a class is the server's own. */
    default boolean isServers(String className) {
      return false;
    }
  }

  /** Creates one that asks {@code holdsAny} whether a thread has a connection of any pool. */
  public Pool(Settings settings, Scheduler scheduler, Hints hints, Predicate<Thread> holdsAny) {
    this.scheduler = scheduler;
    this.hints = hints;
    this.holdsAny = holdsAny;
    name = new PoolName(settings.name());

    configuration = configure(settings);
    callSites = new CallSites(hints::isServers, scheduler.now());
    listeners.add(counters);
    limits = new PoolLimits(settings, suspension);
    capacity = new Capacity(changed);
    capacity.add(limits);
    capacity.add(suspension);
    capacity.add(full);
    waitQueue = new WaitQueue(this, capacity);
    lifecycle = new ConnectionLifecycle(this);
    evictor = new Evictor(this);
    resets = new BackgroundResets(this);
    supply = new ConnectionSupply(this);
  }

  /** Returns a configuration for {@link #reconfigure}. */
  public Configuration configure(Settings settings) {
    return new Configuration(
        settings,
        new Dialer(
            settings,
            name,
            scheduler,
            writers,
            message -> listeners.warned(message, null),
            hints.whereDriversGo()));
  }

  /** Applies new settings. Connections opened under the old ones close as their work ends. */
  public void reconfigure(Configuration next) {
    configuration = next;
    limits.apply(next.settings());
    evictor.retireAll();
    lifecycle.leaveAllBut(next.settings().url());
    full.forget();
  }

  public Configuration configuration() {
    return configuration;
  }

  public Settings settings() {
    return configuration.settings();
  }

  public Dialer dialer() {
    return configuration.dialer();
  }

  public long connectTimeout() {
    return configuration.connectTimeout();
  }

  public PoolName name() {
    return name;
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  Hints hints() {
    return hints;
  }

  public PoolLimits limits() {
    return limits;
  }

  public Capacity capacity() {
    return capacity;
  }

  public WaitQueue waitQueue() {
    return waitQueue;
  }

  public ConnectionLifecycle lifecycle() {
    return lifecycle;
  }

  public ConnectionSupply supply() {
    return supply;
  }

  public Evictor evictor() {
    return evictor;
  }

  public ParkedConnections parked() {
    return parked;
  }

  public Writers writers() {
    return writers;
  }

  public Listeners listener() {
    return listeners;
  }

  public PoolListener.Registration addUsersListener(PoolListener listener) {
    UsersListener guarded = new UsersListener(listener, listeners, scheduler);
    listeners.watch(guarded);
    return guarded;
  }

  public CallSites callSites() {
    return callSites;
  }

  // Features

  public void limitBy(LimitSource source) {
    capacity.add(source);
  }

  public synchronized void attach(Sidecar sidecar) {
    sidecars.add(sidecar);
    if (isOver) {
      sidecar.stop();
    }
  }

  /**
   * Stops every sidecar, since new settings bring sidecars of their own. The old limits are lifted
   * only once {@code change} has attached the new ones, so that the pool is never without.
   */
  public synchronized void replaceSidecars(Runnable change) {
    List<Sidecar> old = List.copyOf(sidecars);
    sidecars.clear();
    try {
      change.run();
    } finally {
      for (Sidecar each : old) {
        if (each instanceof LimitSource limit) {
          capacity.remove(limit);
        }
        scheduler.execute(each::stop);
      }
    }
  }

  /** Returns its sidecar of that type, which {@code first} makes if it has none. */
  public <S extends Sidecar> S sidecar(Class<S> type, Supplier<S> first) {
    S known = find(type);
    return known != null ? known : findOrAttach(type, first);
  }

  private <S> @Nullable S find(Class<S> type) {
    for (Sidecar each : sidecars) {
      if (type.isInstance(each)) {
        return type.cast(each);
      }
    }
    return null;
  }

  private synchronized <S extends Sidecar> S findOrAttach(Class<S> type, Supplier<S> first) {
    S known = find(type);
    if (known == null) {
      known = first.get();
      attach(known);
    }
    return known;
  }

  // Callers

  /** Notes a caller that goes on either to acquire a connection or to {@link #withdraw}. */
  public Waiter arrive(Deadline deadline, boolean hasWayOut) {
    idle.expect();
    return new Waiter(this, deadline, hasWayOut);
  }

  /** Returns a waiter for work of Sluice's own, whose waits are not counted. */
  public Waiter unseen(Deadline deadline) {
    Waiter waiter = new Waiter(this, deadline, false);
    waiter.neverCount();
    return waiter;
  }

  /** Notes that a caller which has arrived goes without a connection of its own. */
  public void withdraw(Waiter waiter, boolean served) {
    waiter.finish(served);
    idle.expectOneLess();
    if (evictor.isOverLimit(idle.spare())) {
      evictor.trim();
    }
  }

  public List<Waiter> waiters() {
    return waiters.list();
  }

  public boolean hasWaiters() {
    return !waiters.isEmpty();
  }

  /** Returns the borrowers that have a connection, the oldest first. */
  public List<Holder> holders() {
    return lifecycle.open().stream()
        .map(PooledConnection::holder)
        .filter(Objects::nonNull)
        .sorted((one, other) -> Long.signum(one.since() - other.since()))
        .toList();
  }

  public boolean isHeldBy(Thread thread) {
    for (PooledConnection connection : lifecycle.open()) {
      Holder holder = connection.holder();
      if (holder != null && holder.thread() == thread) {
        return true;
      }
    }
    return false;
  }

  LimitSource.Standing standingOf(Thread thread) {
    if (isHeldBy(thread)) {
      return LimitSource.Standing.THIS_POOLS;
    }
    return holdsAny.test(thread)
        ? LimitSource.Standing.ANOTHER_POOLS
        : LimitSource.Standing.NOTHING;
  }

  // Limits and counters

  public Counters counters() {
    return counters;
  }

  public Stats stats() {
    parked.unparkAll();
    return counters.snapshot(capacity, limits, lifecycle.borrows(), idle.size());
  }

  public Limits limitsNow() {
    return limits.snapshot(capacity.open());
  }

  /** Applies a change in any {@link LimitSource}. */
  public void limitChanged() {
    capacity.review();
    parked.unparkAll();
    waitQueue.admit(0);
  }

  public Suspension.State suspension() {
    return suspension.state();
  }

  public void suspend(Suspension.State state) {
    suspension.set(state);
    limitChanged();
    evictor.trim();
  }

  public void setMaxOpen(int n) {
    limits.setMaxOpen(n);
    limitChanged();
    evictor.trim();
  }

  public void setMaxOpenAuto() {
    limits.setMaxOpenAuto();
    limitChanged();
  }

  public void setMaxIdle(int n) {
    limits.setMaxIdle(n);
    parked.unparkAll();
    evictor.trim();
  }

  public int loginTimeoutSeconds() {
    return loginTimeoutSeconds;
  }

  public void setLoginTimeoutSeconds(int seconds) {
    loginTimeoutSeconds = Math.max(0, seconds);
  }

  /** Closes expired connections, and looks after those in use. Runs on the timer. */
  public void tick(long now) {
    parked.unparkAll();
    evictor.sweep(now);
    // Those who wait for a later login have nothing else to wake them.
    changed.wake();
    callSites.tick(now);
    full.tick(now);
    sidecars.forEach(sidecar -> sidecar.tick(now));
    if (capacity.isSoftlyLimited() && waitQueue.queued() > 0) {
      // The limit may have come after they joined the queue.
      Set<Thread> holding = Holders.byThread(holders()).keySet();
      waiters.list().stream()
          .filter(waiter -> holding.contains(waiter.thread()))
          .forEach(waiter -> waitQueue.promote(waiter, LimitSource.Standing.THIS_POOLS));
      waitQueue.admit(0);
    }
    for (PooledConnection connection : lifecycle.open()) {
      Holder holder = connection.holder();
      if (holder != null) {
        holder.lookAfter(now);
      }
    }
  }

  // The end

  /** Returns whether it has neither a session nor a caller. */
  public boolean isEmpty() {
    return waitQueue.slots() == 0
        && capacity.inTransit() == 0
        && capacity.open() == 0
        && sidecars.stream().allMatch(Sidecar::isAtRest);
  }

  /** Ends every wait and closes every connection, each busy one as it comes back. */
  public void close() {
    suspension.set(Suspension.State.RUNNING);
    end();
    changed.await(
        Deadline.in(connectTimeout()), () -> idle.withWorkers() == 0 && capacity.inTransit() == 0);
  }

  /** Ends every wait, borrow and connection, now and later. */
  public void stop(String reason) {
    end();
    holders().forEach(holder -> holder.revoke(reason));
  }

  private void end() {
    synchronized (this) {
      isOver = true;
    }
    waitQueue.abandon();
    evictor.retireBefore(Long.MAX_VALUE);
    // So that each waiting caller hears the database's own answer.
    full.forget();
    sidecars.forEach(Sidecar::stop);
  }
}
