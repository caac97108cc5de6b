package dev.sluice.internal.runtime;

import dev.sluice.ConnectionHolder;
import dev.sluice.Notice;
import dev.sluice.PoolMXBean;
import dev.sluice.Stats;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.pool.Holders;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Suspension;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The attributes and operations of a pool's MXBean. An attribute that is not written here is the
 * method of {@link Stats} with the same name, as {@code getInUse()} is {@code inUse()}.
 */
interface PoolAttributes extends PoolMXBean {
  Pool pool();

  static PoolMXBean of(Pool pool) {
    InvocationHandler handler =
        (self, method, arguments) -> {
          String name = method.getName();
          if (method.isDefault()) {
            return InvocationHandler.invokeDefault(self, method, arguments);
          } else if (name.equals("pool")) {
            return pool;
          } else if (method.getDeclaringClass() == Object.class) {
            return method.invoke(pool, arguments);
          }
          return Stats.class
              .getMethod(Character.toLowerCase(name.charAt(3)) + name.substring(4))
              .invoke(pool.stats());
        };
    Class<?>[] types = {PoolAttributes.class};
    return (PoolMXBean) Proxy.newProxyInstance(types[0].getClassLoader(), types, handler);
  }

  @Override
  default String getVersion() {
    return AdapterRuntime.VERSION;
  }

  @Override
  default long getWaitDurationMillis() {
    return pool().stats().waitDuration().toMillis();
  }

  @Override
  default long getOldestHoldMillis() {
    return longest(holder -> true, ConnectionHolder::age);
  }

  @Override
  default long getOldestRunningHoldMillis() {
    return longest(ConnectionHolder::isRunning, ConnectionHolder::age);
  }

  @Override
  default long getOldestQuietHoldMillis() {
    return longest(holder -> !holder.isRunning(), ConnectionHolder::age);
  }

  @Override
  default long getOldestStatementMillis() {
    return longest(holder -> true, ConnectionHolder::runningFor);
  }

  private long longest(
      Predicate<ConnectionHolder> which, Function<ConnectionHolder, Duration> time) {
    long now = pool().scheduler().now();
    return pool().holders().stream()
        .map(holder -> holder.describe(now))
        .filter(which)
        .mapToLong(holder -> time.apply(holder).toMillis())
        .max()
        .orElse(0);
  }

  @Override
  default List<String> getHolders() {
    long now = pool().scheduler().now();
    return pool().holders().stream()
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
  default List<String> getCallSites() {
    return pool().callSites().list().stream()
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
  default Map<String, Long> getReplicaReads() {
    Map<String, Long> byName = new TreeMap<>();
    pool().stats().replicaReads().forEach((route, count) -> byName.put(route.name(), count));
    return byName;
  }

  @Override
  default String getState() {
    return pool().suspension() == Suspension.State.DRAINING && pool().isEmpty()
        ? "drained"
        : pool().suspension().name().toLowerCase(Locale.ROOT);
  }

  @Override
  default void suspend() {
    change(Suspension.State.SUSPENDED);
  }

  @Override
  default void drain() {
    change(Suspension.State.DRAINING);
  }

  @Override
  default void resume() {
    change(Suspension.State.RUNNING);
  }

  private void change(Suspension.State state) {
    pool().suspend(state);
    pool()
        .listener()
        .notice(Notice.Kind.LIMIT, "the pool is " + getState() + ", as asked through JMX.", null);
  }

  @Override
  default int getMaxOpenConns() {
    return pool().limitsNow().maxOpenConns();
  }

  @Override
  default void setMaxOpenConns(int n) {
    pool().setMaxOpen(n);
  }

  @Override
  default int getMaxIdleConns() {
    return pool().limitsNow().maxIdleConns();
  }

  @Override
  default void setMaxIdleConns(int n) {
    pool().setMaxIdle(n);
  }

  @Override
  default boolean isMaxOpenConnsAuto() {
    return pool().stats().isMaxOpenAuto();
  }

  @Override
  default void setMaxOpenConnsAuto(boolean auto) {
    if (auto) {
      pool().setMaxOpenAuto();
    } else {
      setMaxOpenConns(getMaxOpenConns());
    }
  }

  @Override
  default boolean isMaxIdleConnsAuto() {
    return pool().stats().isMaxIdleAuto();
  }

  @Override
  default void setMaxIdleConnsAuto(boolean auto) {
    if (auto) {
      pool().limits().setMaxIdleAuto();
    } else {
      setMaxIdleConns(getMaxIdleConns());
    }
  }

  @Override
  default long getConnMaxIdleTimeMillis() {
    return pool().limitsNow().connMaxIdleTime().toMillis();
  }

  @Override
  default void setConnMaxIdleTimeMillis(long millis) {
    pool().limits().setMaxIdleTime(Duration.ofMillis(millis));
  }

  @Override
  default long getConnMaxLifetimeMillis() {
    return pool().limitsNow().connMaxLifetime().toMillis();
  }

  @Override
  default void setConnMaxLifetimeMillis(long millis) {
    pool().limits().setMaxLifetime(Duration.ofMillis(millis));
  }
}
