package dev.sluice.internal.runtime;

import dev.sluice.ConnectionHolder;
import dev.sluice.Notice;
import dev.sluice.PoolMXBean;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.pool.Holders;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Suspension;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** A pool in JMX. Its registration is also what makes the pool's name unique in this JVM. */
public final class PoolBean implements PoolMXBean {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  private final Pool pool;
  private final String name;

  private PoolBean(Pool pool, String name) {
    this.pool = pool;
    this.name = name;
  }

  /** Registers the pool under the name that it had last or, if that is taken, a numbered one. */
  public static PoolBean register(Pool pool) {
    for (int number = 1; ; number++) {
      String name = number == 1 ? pool.name().toString() : pool.settings().name() + "-" + number;
      PoolBean bean = new PoolBean(pool, name);
      try {
        ManagementFactory.getPlatformMBeanServer()
            .registerMBean(new StandardMBean(bean, PoolMXBean.class, true), bean.objectName());
        pool.name().changeTo(name);
        return bean;
      } catch (InstanceAlreadyExistsException taken) {
        // Try the next number.
      } catch (JMException e) {
        LOG.log(Level.WARNING, pool.name().prefix() + "could not register its MXBean", e);
        return bean;
      }
    }
  }

  public void unregister() {
    try {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean(objectName());
    } catch (JMException e) {
      LOG.log(Level.FINE, "The MXBean had already gone", e);
    }
  }

  private ObjectName objectName() throws JMException {
    return new ObjectName("dev.sluice:type=Pool,name=" + ObjectName.quote(name));
  }

  @Override
  public int getMaxOpen() {
    return pool.stats().maxOpen();
  }

  @Override
  public int getOpen() {
    return pool.stats().open();
  }

  @Override
  public int getInUse() {
    return pool.stats().inUse();
  }

  @Override
  public int getIdle() {
    return pool.stats().idle();
  }

  @Override
  public int getWaiting() {
    return pool.stats().waiting();
  }

  @Override
  public long getWaitCount() {
    return pool.stats().waitCount();
  }

  @Override
  public long getMaxIdleClosed() {
    return pool.stats().maxIdleClosed();
  }

  @Override
  public long getMaxIdleTimeClosed() {
    return pool.stats().maxIdleTimeClosed();
  }

  @Override
  public long getMaxLifetimeClosed() {
    return pool.stats().maxLifetimeClosed();
  }

  @Override
  public long getBrokenClosed() {
    return pool.stats().brokenClosed();
  }

  @Override
  public long getServerClosed() {
    return pool.stats().serverClosed();
  }

  @Override
  public long getDials() {
    return pool.stats().dials();
  }

  @Override
  public long getWaitDurationMillis() {
    return pool.stats().waitDuration().toMillis();
  }

  @Override
  public List<String> getHolders() {
    long now = pool.scheduler().now();
    return pool.holders().stream()
        .map(holder -> Holders.describe(List.of(holder), now) + details(holder.describe(now)))
        .toList();
  }

  private static String details(ConnectionHolder holder) {
    return (holder.sessionId().isEmpty() ? "" : ", in session " + holder.sessionId())
        + (holder.callSite().isEmpty() ? "" : ", at " + holder.callSite())
        + (holder.statement().isEmpty()
            ? ""
            : (holder.isRunning() ? ", running: " : ", after: ") + holder.statement());
  }

  @Override
  public List<String> getCallSites() {
    return pool.callSites().list().stream()
        .map(
            site ->
                "%s in all, and %s at the longest: %s"
                    .formatted(
                        Durations.format(site.held().toNanos()),
                        Durations.format(site.longest().toNanos()),
                        site.frame()))
        .toList();
  }

  @Override
  public long getBorrowCount() {
    return pool.stats().borrowCount();
  }

  @Override
  public int getShare() {
    return pool.stats().share();
  }

  @Override
  public long getHostsGivenUp() {
    return pool.stats().hostsGivenUp();
  }

  @Override
  public Map<String, Long> getReplicaReads() {
    Map<String, Long> byName = new TreeMap<>();
    pool.stats().replicaReads().forEach((route, count) -> byName.put(route.name(), count));
    return byName;
  }

  @Override
  public String getLimitReason() {
    return pool.stats().limitReason();
  }

  @Override
  public String getState() {
    return pool.suspension() == Suspension.State.DRAINING && pool.isEmpty()
        ? "drained"
        : pool.suspension().name().toLowerCase(Locale.ROOT);
  }

  @Override
  public void suspend() {
    change(Suspension.State.SUSPENDED);
  }

  @Override
  public void drain() {
    change(Suspension.State.DRAINING);
  }

  @Override
  public void resume() {
    change(Suspension.State.RUNNING);
  }

  private void change(Suspension.State state) {
    pool.suspend(state);
    pool.listener()
        .notice(Notice.Kind.LIMIT, "the pool is " + getState() + ", as asked through JMX.", null);
  }

  @Override
  public int getMaxOpenConns() {
    return pool.limitsNow().maxOpenConns();
  }

  @Override
  public void setMaxOpenConns(int n) {
    pool.setMaxOpen(n);
  }

  @Override
  public int getMaxIdleConns() {
    return pool.limitsNow().maxIdleConns();
  }

  @Override
  public void setMaxIdleConns(int n) {
    pool.setMaxIdle(n);
  }

  @Override
  public boolean isMaxOpenConnsAuto() {
    return pool.stats().isMaxOpenAuto();
  }

  @Override
  public void setMaxOpenConnsAuto(boolean auto) {
    if (auto) {
      pool.setMaxOpenAuto();
    } else {
      setMaxOpenConns(getMaxOpenConns());
    }
  }

  @Override
  public boolean isMaxIdleConnsAuto() {
    return pool.stats().isMaxIdleAuto();
  }

  @Override
  public void setMaxIdleConnsAuto(boolean auto) {
    if (auto) {
      pool.limits().setMaxIdleAuto();
    } else {
      setMaxIdleConns(getMaxIdleConns());
    }
  }

  @Override
  public long getConnMaxIdleTimeMillis() {
    return pool.limitsNow().connMaxIdleTime().toMillis();
  }

  @Override
  public void setConnMaxIdleTimeMillis(long millis) {
    pool.limits().setMaxIdleTime(Duration.ofMillis(millis));
  }

  @Override
  public long getConnMaxLifetimeMillis() {
    return pool.limitsNow().connMaxLifetime().toMillis();
  }

  @Override
  public void setConnMaxLifetimeMillis(long millis) {
    pool.limits().setMaxLifetime(Duration.ofMillis(millis));
  }
}
