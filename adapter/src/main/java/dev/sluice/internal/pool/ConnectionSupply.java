package dev.sluice.internal.pool;

import dev.sluice.CloseReason;
import dev.sluice.ResetCause;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.connection.DriverCallRunner;
import dev.sluice.internal.connection.Login;
import dev.sluice.internal.connection.PhysicalConnection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Lends a working connection to each caller that has a slot, and takes it back. */
public final class ConnectionSupply {
  /** How long a connection has to answer its validation, however little time its caller has. */
  private static final long SHORTEST_CHECK = TimeUnit.MILLISECONDS.toNanos(200);

  private final Pool pool;
  private final IdleConnections idle;
  private final ConnectionLifecycle lifecycle;
  private final Evictor evictor;
  private final Scheduler scheduler;

  /** A connection that has not been seen to work since the last breakage is validated first. */
  private final AtomicInteger breakages = new AtomicInteger();

  ConnectionSupply(Pool pool) {
    this.pool = pool;
    idle = pool.idle;
    lifecycle = pool.lifecycle();
    evictor = pool.evictor();
    scheduler = pool.scheduler();
  }

  // Lending

  /**
   * Gets a working connection for a caller that has {@linkplain Pool#arrive arrived}.
   *
   * @param forTransaction whether the caller is going to switch auto-commit off, if that is known
   */
  public PooledConnection acquire(
      Waiter waiter, @Nullable Credentials login, @Nullable Boolean forTransaction)
      throws SQLException {
    PooledConnection found = idle.take(login, forTransaction);
    if (found != null) {
      if (isFit(found, waiter.deadline())) {
        waiter.finish(true);
        return begin(found);
      }
      idle.expect();
    }
    return begin(new Acquisition(pool, waiter, login).run());
  }

  /** Tells the driver that a connection which the caller has taken has a new borrower. */
  public PooledConnection begin(PooledConnection connection) throws SQLException {
    try {
      connection.physical().beginRequest();
      connection.borrows++;
      return connection;
    } catch (SQLException | RuntimeException e) {
      lifecycle.closeLater(connection, CloseReason.BROKEN);
      throw e;
    }
  }

  /**
   * Returns whether a connection that was idle can be lent. If not, the caller no longer has it.
   */
  boolean isFit(PooledConnection connection, Deadline deadline) {
    long now = scheduler.now();
    CloseReason expiry = evictor.expiry(connection, now);
    if (expiry != null) {
      lifecycle.closeLater(connection, expiry);
      return false;
    }
    boolean isTrusted = isTrusted(connection, now);
    connection.since = now;
    return isTrusted || validate(connection, deadline);
  }

  /** Returns whether an idle connection can be lent without validation. */
  boolean isTrusted(PooledConnection connection, long now) {
    return now - connection.since < pool.configuration().validateAfterIdle()
        && connection.trust == breakages.get()
        && !connection.physical().mayHaveMissedReset();
  }

  private boolean validate(PooledConnection connection, Deadline callers) {
    int seen = breakages.get();
    long connectTimeout = pool.connectTimeout();
    // Enough of the caller's time must be left to log in, if it never answers.
    Deadline deadline =
        callers.atMost(connectTimeout).atMost(Math.max(SHORTEST_CHECK, callers.left() / 4));
    if (callers.isOver()) {
      // The next caller validates it instead.
      connection.trust = seen - 1;
      giveBack(connection, false);
      return false;
    } else if (connection.physical().validate(deadline, connectTimeout)) {
      connection.trust = seen;
      return true;
    }
    requireValidation();
    lifecycle.closeLater(connection, CloseReason.BROKEN);
    if (deadline.left() <= 0 && !callers.isOver()) {
      // Silence, as behind a firewall that has forgotten them: each would take as long to check.
      evictor.dropIdle();
    }
    return false;
  }

  /** Returns a count that rises whenever a connection is found broken. */
  public int breakages() {
    return breakages.get();
  }

  /** Has each connection validated before its next use. */
  public void requireValidation() {
    breakages.incrementAndGet();
  }

  // Returning

  /** Notes that the borrower who is returning a connection has not used it since that time. */
  public void wasQuietSince(PooledConnection connection, long since) {
    if (scheduler.now() - since > pool.configuration().validateAfterIdle()) {
      // Held but unused, it may have died just as an idle one may.
      connection.trust--;
    }
  }

  /** Takes back a connection whose borrower is done, and that a worker may have to reset. */
  public void giveBack(PooledConnection connection, boolean needsWorker) {
    long now = scheduler.now();
    connection.since = now;
    CloseReason expiry = evictor.expiry(connection, now);
    if (expiry != null) {
      discard(connection, expiry);
    } else if (pool.capacity().excess() > 0 || (needsWorker && !pool.resets.start(connection))) {
      discard(connection, evictor.surplusReason());
    } else if (!needsWorker) {
      int spare = idle.add(connection);
      pool.changed.wake();
      evictor.review(connection, spare);
    }
  }

  /** Takes back a connection that a worker has reset, or has pinged while nobody used it. */
  void returnFromWorker(PooledConnection connection, boolean wasUsed) {
    boolean isBroken = connection.physical().isBroken();
    if (isBroken) {
      lifecycle.closeLater(connection, CloseReason.BROKEN);
    }
    int spare = idle.returnFromWorker(isBroken ? null : connection, wasUsed);
    pool.changed.wake();
    evictor.review(connection, spare);
  }

  /** Tells the listeners if the connection's session has been reset. */
  public void tellOfReset(PooledConnection connection) {
    ResetCause cause = connection.physical().session().takeReset();
    if (cause != null) {
      pool.listener().sessionWasReset(cause);
    }
  }

  /** Notes a caller that one more idle connection would have spared a round trip. */
  public void wantSpare() {
    pool.resets.wantSpare();
  }

  /** Takes back a connection that is not to be lent again. */
  public void discard(PooledConnection connection, CloseReason reason) {
    connection.heldBy(null);
    if (reason == CloseReason.BROKEN) {
      lifecycle.closeLater(connection, reason);
    } else {
      lifecycle.close(List.of(connection), reason);
    }
  }

  /** Closes a connection that works, but that its last borrower can still reach. */
  public void closeNow(PooledConnection connection) {
    lifecycle.close(List.of(connection), CloseReason.BROKEN);
  }

  // Sluice's own questions

  /** A question to the database. */
  public interface Question<T> {
    T ask(PhysicalConnection connection) throws SQLException;
  }

  /** Asks on an idle connection that has the same login as {@code like}, or else on a new one. */
  public <T> T askAside(Login like, Deadline deadline, Question<T> question) throws SQLException {
    PooledConnection taken = null;
    if (like.dialer() == pool.dialer()) {
      pool.parked().unparkAll();
      idle.expect();
      taken = idle.take(like.credentials(), null);
      if (taken == null) {
        idle.expectOneLess();
      }
    }
    PhysicalConnection connection =
        taken != null
            ? taken.physical()
            : lifecycle.loginAside(
                like.dialer(), like.credentials(), Dialer.callersLoader(), deadline);
    try {
      return connection
          .calls()
          .run(
              deadline,
              null,
              DriverCallRunner.Effect.NONE,
              () -> connection.askOutsideTransaction(() -> question.ask(connection)));
    } finally {
      if (taken != null) {
        giveBack(taken, false);
      } else {
        scheduler.execute(() -> connection.close(pool.connectTimeout()));
      }
    }
  }
}
