package dev.sluice.internal.cluster;

import dev.sluice.Notice;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.connection.DatabaseDown;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.connection.DriverCallRunner;
import dev.sluice.internal.connection.Login;
import dev.sluice.internal.connection.PhysicalConnection;
import dev.sluice.internal.dialect.HostList;
import dev.sluice.internal.pool.Configuration;
import dev.sluice.internal.pool.Pool;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Leads each login to a host. It stays with the last good one, so that a primary which comes back
 * after a failover gets no writes.
 */
public final class Hosts implements Dialer.Route {
  private static final long AFTER_FAILURE = TimeUnit.SECONDS.toNanos(30);
  private static final long AFTER_WRONG_ROLE = TimeUnit.SECONDS.toNanos(5);

  private final Pool pool;
  private final HostList list;
  private final List<Host> hosts;
  private final long loginTimeout;
  private final AtomicInteger turn = new AtomicInteger(ThreadLocalRandom.current().nextInt(1000));
  private final AtomicLong failures = new AtomicLong();

  /** The last host that was of the wanted kind. Written under the lock. */
  private volatile @Nullable Host current;

  private final AtomicBoolean hasFallenBack = new AtomicBoolean();

  private Hosts(Pool pool, HostList list, long deadAfter) {
    this.pool = pool;
    this.list = list;
    hosts = list.urls().stream().map(Host::new).toList();
    long usual = pool.connectTimeout();
    loginTimeout = deadAfter > 0 && (usual == 0 || deadAfter < usual) ? deadAfter : usual;
  }

  /** Takes over the pool's choice of a host, if it needs that. */
  public static void install(
      Pool pool, Configuration configuration, Supplier<ClassLoader> drivers) {
    HostList list = configuration.dialer().hosts();
    long deadAfter = Durations.nanos(configuration.settings().cluster().deadHostTimeout());
    if (deadAfter > 0 || list.isDriverUnfit()) {
      Hosts route = new Hosts(pool, list, deadAfter);
      configuration.dialer().routeBy(route);
      if (deadAfter > 0) {
        route.hosts.forEach(
            host ->
                pool.attach(
                    new HostWatch(pool, host, deadAfter, drivers, () -> route.failed(host))));
      }
    }
  }

  private void failed(Host host) {
    host.failure = failures.incrementAndGet();
    host.unlikelyUntil = System.nanoTime() + AFTER_FAILURE;
  }

  private List<Host> inOrder() {
    List<Host> order = new ArrayList<>(hosts);
    Host last = current;
    if (list.isBalanced()) {
      Collections.rotate(order, turn.incrementAndGet());
    } else if (last != null) {
      Collections.rotate(order, -order.indexOf(last));
    }
    Map<Host, Long> failed = order.stream().collect(Collectors.toMap(host -> host, this::rank));
    order.sort(Comparator.comparing(failed::get));
    return order;
  }

  /** Where logins take turns, a host that has failed gets its own again in time. */
  private long rank(Host host) {
    return list.isBalanced() && System.nanoTime() - host.unlikelyUntil >= 0 ? 0 : host.failure;
  }

  @Override
  public Login login(Dialer.Attempt attempt) throws SQLException {
    Search search = new Search(attempt);
    try {
      for (Host host : inOrder()) {
        Login found = search.at(host, host == current);
        if (found != null) {
          return found;
        } else if (search.isOvertaken()) {
          return login(attempt);
        }
      }
      return search.fallBack();
    } finally {
      search.dropSecondBest();
    }
  }

  /** One login's way over the hosts. */
  private final class Search {
    private final Dialer.Attempt attempt;
    private final @Nullable Host currentAtStart = current;
    private final boolean mayFallBack =
        hosts.size() == 1 || list.wanted() != HostList.Wanted.PRIMARY || current == null;
    private @Nullable Login secondBest;
    private @Nullable SQLException failure;

    Search(Dialer.Attempt attempt) {
      this.attempt = attempt;
    }

    /** Returns whether another login has moved the pool since this one began. */
    boolean isOvertaken() {
      return current != currentAtStart && !list.isBalanced();
    }

    @Nullable Login at(Host host, boolean mayRetry) throws SQLException {
      if (secondBest != null && System.nanoTime() - host.unlikelyUntil < 0) {
        return null;
      }
      long start = System.nanoTime();
      try {
        Login login = attempt.at(host.url, loginTimeout);
        host.add(login.connection());
        return judge(host, login);
      } catch (SQLException e) {
        // A host that refuses is alive, and another would be the wrong one.
        if (isRefusal(e) && host == current && !list.isBalanced()) {
          throw e;
        } else if (!isRefusal(e) && mayRetry && System.nanoTime() - start < loginTimeout / 2) {
          // One cut connection must not send this login, or any other, to an old primary.
          return at(host, false);
        } else if (!isRefusal(e)) {
          failed(host);
        }
        failure = failure != null && (isRefusal(failure) || !isRefusal(e)) ? failure : e;
        return null;
      }
    }

    private @Nullable Login judge(Host host, Login login) throws SQLException {
      PhysicalConnection connection = login.connection();
      boolean takesWrites;
      try {
        takesWrites =
            connection
                .calls()
                .run(
                    Deadline.in(loginTimeout),
                    null,
                    DriverCallRunner.Effect.NONE,
                    connection.cluster()::takesWrites);
      } catch (SQLException e) {
        connection.close(loginTimeout);
        String message = "could not log in: " + host + " did not tell its role: " + e.getMessage();
        throw new DatabaseDown(pool.name().prefix() + message, "08001", e);
      }
      if (host == current || !isOvertaken()) {
        host.failure = 0;
      }
      if (takesWrites != (list.wanted() == HostList.Wanted.STANDBY_IF_ANY)) {
        if (choose(host, takesWrites, this)) {
          return login;
        }
        connection.close(loginTimeout);
        return null;
      }
      host.unlikelyUntil = System.nanoTime() + AFTER_WRONG_ROLE;
      if (mayFallBack && secondBest == null) {
        secondBest = login;
      } else {
        connection.close(loginTimeout);
      }
      return null;
    }

    Login fallBack() throws SQLException {
      Login fallback = secondBest;
      if (failure != null && (fallback == null || isRefusal(failure))) {
        throw failure;
      } else if (fallback == null) {
        String message = "could not log in: none of " + list + " takes writes.";
        throw new DatabaseDown(pool.name().prefix() + message, "08001", null);
      }
      secondBest = null;
      hasFallenBack.set(true);
      return fallback;
    }

    void dropSecondBest() {
      if (secondBest != null) {
        secondBest.connection().close(loginTimeout);
      }
    }
  }

  private static boolean isRefusal(SQLException e) {
    return Dialer.isFull(e) || Dialer.isLasting(e);
  }

  /**
   * Returns false for a slow login, which must not lead the pool back to a host that it has left.
   */
  private boolean choose(Host host, boolean takesWrites, Search search) {
    Host before;
    synchronized (this) {
      before = current;
      if (search.isOvertaken() && host != before) {
        return false;
      }
      current = host;
    }
    host.isPrimary.set(takesWrites);
    boolean hasMoved = before != null && before != host && !list.isBalanced();
    if (hasFallenBack.getAndSet(false) || hasMoved) {
      // Those on the other host would not see what is written here.
      pool.evictor().retireAll();
    }
    if (hasMoved) {
      pool.listener()
          .notice(Notice.Kind.HOST_CHOSEN, "new connections now go to " + host + ".", null);
    }
    return true;
  }
}
