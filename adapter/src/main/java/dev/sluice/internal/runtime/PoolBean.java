package dev.sluice.internal.runtime;

import dev.sluice.PoolMXBean;
import dev.sluice.internal.pool.Pool;
import java.lang.management.ManagementFactory;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** A pool's registration in JMX, which is also what makes the pool's name unique in this JVM. */
public final class PoolBean {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  private final String name;

  private PoolBean(String name) {
    this.name = name;
  }

  /** Registers the pool under the name that it had last or, if that is taken, a numbered one. */
  public static PoolBean register(Pool pool) {
    for (int number = 1; ; number++) {
      String name = number == 1 ? pool.name().toString() : pool.settings().name() + "-" + number;
      PoolBean bean = new PoolBean(name);
      try {
        ManagementFactory.getPlatformMBeanServer()
            .registerMBean(
                new StandardMBean(PoolAttributes.of(pool), PoolMXBean.class, true),
                bean.objectName());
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
}
