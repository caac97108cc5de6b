package dev.sluice.internal.pool;

import dev.sluice.PoolDeadlockException;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcAction;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One caller on its way to a connection. It counts as waiting from when it first has to wait until
 * it has its connection or gives up.
 */
public final class Waiter {
  private static final long LOOK_EVERY = TimeUnit.MILLISECONDS.toNanos(100);

  private enum State {
    WAITING,
    DONE
  }

  private final Pool pool;
  private final Thread thread = Thread.currentThread();
  private final Deadline deadline;
  private final boolean hasWayOut;

  /** Throws once the caller's JTA transaction has timed out. Null outside one. */
  private @Nullable JdbcAction transactionCheck;

  /** Null until it has had to wait. */
  private volatile @Nullable State state;

  private volatile long since;

  /** When its own thread left the fast path, in real time, or 0. */
  private long began;

  /** Makes the failure that ends its wait early: in a deadlock, or beyond {@code maxWaiters}. */
  private volatile @Nullable Supplier<SQLException> verdict;

  /** Set by the {@link WaitQueue} as it gives this waiter a slot. */
  volatile boolean granted;

  Waiter(Pool pool, Deadline deadline, boolean hasWayOut) {
    this.pool = pool;
    this.deadline = deadline;
    this.hasWayOut = hasWayOut;
  }

  public Thread thread() {
    return thread;
  }

  public Deadline deadline() {
    return deadline;
  }

  /** Returns whether its caller can carry on without the connection, at some cost. */
  public boolean hasWayOut() {
    return hasWayOut;
  }

  /** Has its wait end when {@code check} throws, which only its own thread can find out. */
  public void endWith(JdbcAction check) {
    transactionCheck = check;
  }

  /** Returns whether its caller is in a JTA transaction that the pool takes part in. */
  public boolean isInTransaction() {
    return transactionCheck != null;
  }

  /** Throws if its JTA transaction can no longer commit. Only its own thread calls this. */
  public void checkTransaction() throws SQLException {
    try {
      if (transactionCheck != null) {
        transactionCheck.run();
      }
    } catch (SQLException e) {
      throw Failures.amended(
          e, " That happened while it waited for a connection. " + pool.waiters.whoHolds());
    }
  }

  /**
   * Counts it as waiting since {@code start}, once, or makes it a victim if too many wait. Another
   * thread that calls this must keep the waiter from finishing meanwhile.
   */
  public void count(long start) {
    if (state == null) {
      since = start;
      int most = pool.settings().maxWaiters();
      boolean isAdmitted = pool.waiters.admit(this, most);
      state = isAdmitted ? State.WAITING : State.DONE;
      if (!isAdmitted) {
        String what = "too many callers wait already, for maxWaiters (" + most + ").";
        verdict = () -> pool.waiters.exhausted(what, pool.capacity().inForce(), null);
      }
    }
  }

  /** Starts the time that {@code maxWait} bounds, unless it runs already, and returns its start. */
  long startClock() {
    began = began != 0 ? began : System.nanoTime() | 1;
    return began;
  }

  /** Parks until {@code done}, or throws at the end of the longest wait that is allowed. */
  void await(BooleanSupplier done) throws SQLException {
    boolean[] isDone = {false};
    while (!isDone[0]) {
      LimitSource limit = pool.capacity().hardLimit();
      long servers = limit.waitLimit();
      long longest = longestWait(servers);
      long left = longest - (System.nanoTime() - startClock());
      checkTransaction();
      if (isVictim() || deadline.endedWait()) {
        throw failure();
      } else if (longest > 0 && left <= 0) {
        String within = longest == servers ? "the server's wait limit" : "maxWait";
        throw exhausted(
            within + " (" + Durations.format(longest) + ")", pool.capacity().inForce(), null);
      }
      deadline
          .atMost(longest > 0 ? left : 0)
          .atMost(isInTransaction() ? LOOK_EVERY : 0)
          .await(
              () ->
                  (isDone[0] = done.getAsBoolean()) || isVictim() || limit.waitLimit() != servers);
    }
  }

  /**
   * Returns the lower of the server's wait limit and {@code maxWait}, which a deadline replaces.
   */
  private long longestWait(long servers) {
    long maxWait = deadline.isTimed() ? 0 : pool.configuration().maxWait();
    return servers == 0 || maxWait == 0 ? servers + maxWait : Math.min(servers, maxWait);
  }

  void neverCount() {
    state = State.DONE;
  }

  public long since() {
    return since;
  }

  /** Returns the part, from 0 to 1, that has gone of the time after which it would give up. */
  public double patienceUsed(long now) {
    double waited = Math.max(1, now - since);
    long longest = longestWait(pool.capacity().hardLimit().waitLimit());
    double allowed = waited + Math.max(0, deadline.left());
    return Math.min(1, waited / (longest == 0 ? allowed : Math.min(allowed, (double) longest)));
  }

  /** Ends its wait, if it had one. */
  void finish(boolean served) {
    if (state == State.WAITING) {
      state = State.DONE;
      pool.waiters.ended(this, served);
    }
  }

  /** Makes it the victim of a deadlock. */
  public void fail(String report) {
    verdict = () -> Failures.jdbc(new PoolDeadlockException(report));
    LockSupport.unpark(thread);
  }

  public boolean isVictim() {
    return verdict != null;
  }

  /** Returns why it stopped waiting, as a victim, at its deadline or at an interrupt. */
  public SQLException failure() {
    Supplier<SQLException> known = verdict;
    String when = "while it waited for a connection. ";
    return known != null
        ? known.get()
        : deadline.failure(pool.name(), when + pool.waiters.whoHolds(), null, false);
  }

  /** Returns its failure after the longest wait under {@code limit}, which {@code within} names. */
  public SQLException exhausted(String within, LimitSource limit, @Nullable Throwable cause) {
    return pool.waiters.exhausted("no connection came free within " + within + ".", limit, cause);
  }
}
