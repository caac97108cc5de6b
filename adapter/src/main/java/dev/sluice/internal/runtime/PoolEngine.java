package dev.sluice.internal.runtime;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.PoolListener;
import dev.sluice.internal.borrow.ConnectionSource;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.cluster.Hosts;
import dev.sluice.internal.cluster.Replicas;
import dev.sluice.internal.cluster.SharedLimit;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.pool.Configuration;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Suspension;
import dev.sluice.internal.pool.Warmer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One pool with its monitors. No server says that a pool was removed, so it is in JMX and on the
 * timer only while there is something in it.
 */
public final class PoolEngine {
  /** What holds the pool's entries. */
  public interface Host {
    boolean hasEntries();

    /** Returns whether the server is known to have the pool still, even if it is empty. */
    default boolean isDefined() {
      return false;
    }

    /** Hears that the pool is empty and not known to be defined, and so has left JMX. */
    default void fellOutOfUse() {}

    /** Returns where a login with no caller looks for the driver, if not beside the adapter. */
    default @Nullable ClassLoader usersLoader() {
      return null;
    }

    /** Finds the pool that an entry of {@code replicas} stands for. */
    default ConnectionSource standby(String name) throws SQLException {
      return StandbyLookup.find(name);
    }

    /** Sees to it that there are entries for so many sessions, or returns false. It may block. */
    boolean makeRoom(int sessions);

    /** Runs on the timer. */
    void tick(long now);
  }

  private final AdapterRuntime runtime;
  private final Pool pool;
  private final Lender lender;
  private final Host host;

  /** What the pool's features do at each tick. Replaced whole, under the lock. */
  private volatile List<LongConsumer> chores = List.of();

  private final AutoLimits autoLimits;
  private final IdleDemand idleDemand;

  @GuardedBy("this")
  private @Nullable PoolListener slowStatements;

  @GuardedBy("this")
  private @Nullable PoolBean bean;

  public PoolEngine(AdapterRuntime runtime, Settings settings, Pool.Hints hints, Host host) {
    this.runtime = runtime;
    this.host = host;
    pool = new Pool(settings, runtime.scheduler, hints, runtime::isAnyHeldBy);

    lender = new Lender(pool, runtime.jta, host instanceof DefaultConnectionManager);
    pool.listener().add(new FlightEvents(pool.name()));
    pool.listener().add(new PoolWarnings(pool));
    idleDemand = new IdleDemand(pool);
    pool.listener().add(idleDemand);
    autoLimits = new AutoLimits(pool);
    Hosts.install(pool, pool.configuration(), this::driversLoader);
    startFeatures();
  }

  /** Gives the pool new settings, and the features that those ask for. */
  public synchronized void reconfigure(Settings settings) {
    Configuration old = pool.configuration();
    Configuration next = pool.configure(settings);
    pool.replaceSidecars(
        () -> {
          Hosts.install(pool, next, this::driversLoader);
          pool.reconfigure(next);
          startFeatures();
        });
    if (old.dialer().keepsData()) {
      runtime.keepDataUntilStop(old.dialer());
    }
    if (!settings.name().equals(old.settings().name())) {
      hide();
      pool.name().changeTo(settings.name());
    }
    review();
  }

  private ClassLoader driversLoader() {
    return Objects.requireNonNullElseGet(host.usersLoader(), Dialer::callersLoader);
  }

  private synchronized void startFeatures() {
    Settings.Cluster cluster = pool.settings().cluster();
    if (cluster.shareDatabaseLimit()) {
      SharedLimit shared = new SharedLimit(pool, this::driversLoader);
      pool.limitBy(shared);
      pool.attach(shared);
    }
    if (!cluster.replicas().isEmpty()) {
      pool.attach(new Replicas(pool, host::standby));
    }
    Settings.Upkeep upkeep = pool.settings().upkeep();
    Warmer warmer = new Warmer(pool, host::makeRoom, this::driversLoader);
    List<LongConsumer> due =
        new ArrayList<>(List.of(autoLimits::tick, idleDemand::tick, warmer::tick));
    if (pool.dialer().poolLogin().canChange()) {
      due.add(new LoginRotation(pool, this::driversLoader)::tick);
    }
    chores = due;
    if (slowStatements != null) {
      pool.listener().unwatch(slowStatements);
      slowStatements = null;
    }
    if (!upkeep.slowStatementTime().isZero()) {
      slowStatements = new SlowStatements(pool, upkeep.slowStatementTime());
      pool.listener().watch(slowStatements);
    }
  }

  public Pool pool() {
    return pool;
  }

  public Lender lender() {
    return lender;
  }

  /** Joins or leaves JMX and the timer, as there is now need. */
  public synchronized void review() {
    boolean isInUse =
        !runtime.scheduler.isStopped() && (host.hasEntries() || !pool.isEmpty() || isAwaited());
    if (isInUse) {
      runtime.add(pool, this::tick);
    } else {
      runtime.remove(pool);
      if (pool.dialer().keepsData()) {
        runtime.keepDataUntilStop(pool.dialer());
      }
    }
    if (!isInUse) {
      hide();
      host.fellOutOfUse();
    } else if (bean == null) {
      bean = PoolBean.register(pool);
    }
  }

  @GuardedBy("this")
  private void hide() {
    if (bean != null) {
      bean.unregister();
      bean = null;
    }
  }

  /** Returns whether an operator may yet want to drain or resume it. */
  private boolean isAwaited() {
    return host.isDefined() || pool.suspension() != Suspension.State.RUNNING;
  }

  private void tick(long now) {
    if (!runtime.scheduler.isStopped()) {
      host.tick(now);
      pool.tick(now);
      chores.forEach(chore -> chore.accept(now));
    }
    if (runtime.scheduler.isStopped() || !host.hasEntries()) {
      review();
    }
  }
}
