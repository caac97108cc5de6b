package dev.sluice.internal.pool;

import dev.sluice.PoolMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** A pool in JMX. Its registration is also what makes the pool's name unique in this JVM. */
final class PoolBean implements PoolMXBean {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  private final Pool pool;
  private final String name;
  private boolean unregistered;

  private PoolBean(Pool pool, String name) {
    this.pool = pool;
    this.name = name;
  }

  /** Registers the pool under the name that it had last or, if that is taken, a numbered one. */
  static PoolBean register(Pool pool) {
    if (pool.isReplaced) {
      PoolBean unseen = new PoolBean(pool, pool.name());
      unseen.unregistered = true;
      return unseen;
    }
    for (int number = 1; ; number++) {
      PoolBean bean =
          new PoolBean(pool, number == 1 ? pool.name() : pool.settings.name() + "-" + number);
      try {
        ManagementFactory.getPlatformMBeanServer()
            .registerMBean(new StandardMBean(bean, PoolMXBean.class, true), bean.objectName());
        return bean;
      } catch (InstanceAlreadyExistsException taken) {
        // Try the next number.
      } catch (JMException e) {
        LOG.log(Level.WARNING, pool.prefix() + "could not register its MXBean", e);
        return bean;
      }
    }
  }

  /** Acts once, since the name may be another pool's afterwards. Needs the pool's lock. */
  void unregister() {
    if (unregistered) {
      return;
    }
    unregistered = true;
    try {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean(objectName());
    } catch (JMException e) {
      LOG.log(Level.FINE, "The MXBean had already gone", e);
    }
  }

  String name() {
    return name;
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
    return Holders.list(pool);
  }

  @Override
  public int getMaxOpenConns() {
    return pool.limits().maxOpenConns();
  }

  @Override
  public void setMaxOpenConns(int n) {
    pool.setMaxOpen(n);
  }

  @Override
  public int getMaxIdleConns() {
    return pool.limits().maxIdleConns();
  }

  @Override
  public void setMaxIdleConns(int n) {
    pool.setMaxIdle(n);
  }

  @Override
  public long getConnMaxIdleTimeMillis() {
    return pool.limits().connMaxIdleTime().toMillis();
  }

  @Override
  public void setConnMaxIdleTimeMillis(long millis) {
    pool.setMaxIdleTime(Duration.ofMillis(millis));
  }

  @Override
  public long getConnMaxLifetimeMillis() {
    return pool.limits().connMaxLifetime().toMillis();
  }

  @Override
  public void setConnMaxLifetimeMillis(long millis) {
    pool.setMaxLifetime(Duration.ofMillis(millis));
  }
}
