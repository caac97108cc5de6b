package dev.sluice.internal.pool;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.CloseReason;
import dev.sluice.PoolListener;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.connection.Login;
import dev.sluice.internal.connection.PhysicalConnection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Opens and closes a pool's sessions, on workers. Each keeps its place in the {@link Capacity}
 * until the driver is done with it.
 */
public final class ConnectionLifecycle {
  /** How long a caller waits for a close, so that the database has usually heard of it by then. */
  private static final long CLOSE_WAIT = TimeUnit.MILLISECONDS.toNanos(50);

  /** How long a driver has to obey a cut. After that its session is taken to be gone. */
  private static final long CUT_WAIT = TimeUnit.SECONDS.toNanos(5);

  private final Pool pool;
  private final Capacity capacity;
  private final Scheduler scheduler;
  private final Listeners listeners;
  private final Set<PooledConnection> open = ConcurrentHashMap.newKeySet();

  private final AtomicInteger loggingIn = new AtomicInteger();

  /** An open connection counts its own borrows, so that borrowers share no counter. */
  @GuardedBy("this")
  private long borrowsOfClosed;

  private volatile long lastLoginTime;

  ConnectionLifecycle(Pool pool) {
    this.pool = pool;
    capacity = pool.capacity();
    scheduler = pool.scheduler();
    listeners = pool.listener();
  }

  /** Returns how long the last successful login took. */
  long lastLoginTime() {
    return lastLoginTime;
  }

  Collection<PooledConnection> open() {
    return open;
  }

  /** Has the limits stop counting the open connections that do not lead to {@code url}. */
  void leaveAllBut(String url) {
    int left = 0;
    synchronized (this) {
      for (PooledConnection each : open) {
        if (!each.isLeftBehind && !each.login.dialer().settings().url().equals(url)) {
          each.isLeftBehind = true;
          left++;
        }
      }
    }
    capacity.leaveBehind(left);
  }

  public int loggingIn() {
    return loggingIn.get();
  }

  public synchronized long borrows() {
    long all = borrowsOfClosed;
    for (PooledConnection connection : open) {
      all += connection.borrows;
    }
    return all;
  }

  /** Logs in at {@code place}. A connection that comes after the deadline goes idle. */
  PooledConnection login(
      Capacity.Transit place,
      @Nullable Credentials credentials,
      ClassLoader callers,
      Deadline deadline)
      throws SQLException {
    return attempt(
        deadline,
        place::end,
        () -> dial(place, credentials, callers),
        late -> pool.supply().giveBack(late, false));
  }

  /**
   * Logs in ahead of need, or returns null if there is no room. It asks {@code isWanted} once it
   * has the place, since only from then on does a drain or a close wait for this login.
   */
  @Nullable PooledConnection loginAhead(ClassLoader callers, BooleanSupplier isWanted)
      throws SQLException {
    Capacity.Transit place = capacity.reserve();
    if (place != null && (pool.evictor().isPoolClosed() || !isWanted.getAsBoolean())) {
      place.end();
      return null;
    }
    return place == null ? null : login(place, null, callers, Deadline.NONE);
  }

  private PooledConnection dial(
      Capacity.Transit place, @Nullable Credentials credentials, ClassLoader callers)
      throws SQLException {
    PooledConnection opened = null;
    long start = scheduler.now();
    long realStart = System.nanoTime();
    loggingIn.incrementAndGet();
    // Both are read before the dialer, so that whatever happens during the login applies to it.
    long generation = pool.evictor().generation();
    int trust = pool.supply().breakages();
    listeners.tellAll(PoolListener::loginBegan);
    try {
      Login login = pool.dialer().login(credentials, callers);
      opened = new PooledConnection(login, generation, trust, scheduler.now());
      open.add(opened);
      pool.outage.loggedIn(login.dialer().settings().url());
      place.opened();
      pool.full.loggedIn();
      return opened;
    } catch (SQLException e) {
      // Both come before the place is free, so that no other caller tries at once.
      pool.outage.loginFailed(e, realStart);
      if (credentials == null && Dialer.isFull(e)) {
        pool.full.refused(e);
      }
      throw e;
    } finally {
      place.end();
      loggingIn.decrementAndGet();
      boolean succeeded = opened != null;
      long nanos = scheduler.now() - start;
      lastLoginTime = succeeded ? nanos : lastLoginTime;
      listeners.tellAll(listener -> listener.loginEnded(nanos, succeeded));
    }
  }

  /** Logs in outside the pool's counts, for a ping or for recovery. The caller closes it. */
  public PhysicalConnection loginAside(@Nullable Credentials credentials, ClassLoader callers)
      throws SQLException {
    return loginAside(pool.dialer(), credentials, callers, Deadline.NONE);
  }

  public PhysicalConnection loginAside(
      Dialer dialer, @Nullable Credentials credentials, ClassLoader callers, Deadline deadline)
      throws SQLException {
    return attempt(
        deadline,
        () -> {},
        () -> dialer.login(credentials, callers).connection(),
        late -> late.close(pool.connectTimeout()));
  }

  /**
   * Logs in at one host, outside the pool's counts. It is empty if the network or the host fails.
   */
  public Optional<PhysicalConnection> probe(
      String host, long timeout, ClassLoader callers, Deadline deadline) throws SQLException {
    return attempt(
        deadline,
        () -> {},
        () -> Optional.ofNullable(pool.dialer().probe(host, timeout, callers)),
        late -> late.ifPresent(connection -> connection.close(pool.connectTimeout())));
  }

  private <T> T attempt(Deadline deadline, Runnable giveUp, JdbcCall<T> login, Consumer<T> late)
      throws SQLException {
    Dialer dialer = pool.dialer();
    LoginAttempt<T> attempt = new LoginAttempt<>();
    scheduler.execute(
        () ->
            bounded(
                () -> attempt.run(login, late),
                dialer.mayInterrupt() ? attempt::cut : () -> {},
                giveUp));
    return attempt.await(deadline, pool.connectTimeout(), pool.name(), dialer::whatHoldsLoginsUp);
  }

  /**
   * Runs {@code work}, cuts it after {@code connectTimeout}, and gives it up if that is ignored.
   */
  private void bounded(Runnable work, Runnable cut, Runnable giveUp) {
    long connectTimeout = pool.connectTimeout();
    if (connectTimeout == 0) {
      work.run();
      return;
    }
    Runnable stopCut = scheduler.executeAfter(connectTimeout + Deadline.GRACE, cut);
    Runnable stopGiveUp = scheduler.after(2 * connectTimeout + CUT_WAIT, giveUp);
    try {
      work.run();
    } finally {
      stopCut.run();
      stopGiveUp.run();
    }
  }

  /** Closes connections that the caller has to itself, and waits briefly for that. */
  void close(List<PooledConnection> connections, CloseReason reason) {
    if (connections.isEmpty()) {
      return;
    }
    Thread caller = Thread.currentThread();
    AtomicInteger left = new AtomicInteger(connections.size());
    for (PooledConnection connection : connections) {
      close(
          connection,
          reason,
          () -> {
            if (left.decrementAndGet() == 0) {
              LockSupport.unpark(caller);
            }
          });
    }
    Deadline.in(CLOSE_WAIT).outwait(() -> left.get() == 0);
  }

  /** Closes a connection that the caller has to itself, and does not wait. */
  void closeLater(PooledConnection connection, CloseReason reason) {
    close(connection, reason, () -> {});
  }

  private void close(PooledConnection connection, CloseReason reason, Runnable then) {
    boolean wasLeftBehind;
    synchronized (this) {
      wasLeftBehind = connection.isLeftBehind;
      open.remove(connection);
      borrowsOfClosed += connection.borrows;
    }
    listeners.tellAll(listener -> listener.closed(reason));
    Capacity.Transit place = capacity.closing();
    if (wasLeftBehind) {
      capacity.leaveBehind(-1);
    }
    PhysicalConnection physical = connection.physical();
    scheduler.execute(
        () -> {
          try {
            bounded(() -> physical.close(pool.connectTimeout()), physical::abort, place::end);
          } finally {
            place.end();
            then.run();
          }
        });
  }
}
