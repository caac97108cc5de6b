package dev.sluice.internal.lease;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.DatabaseException;
import dev.sluice.PoolDeadlockException;
import dev.sluice.PoolExhaustedException;
import dev.sluice.internal.base.Bounds;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.lease.ConnectionHandle.Opener;
import dev.sluice.internal.lease.StatementRunner.Sharing;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.PooledConnection;
import dev.sluice.internal.pool.Waiter;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One caller's way to its handle: by its transaction's lease, or by a turn, the server's permit and
 * a connection.
 *
 * @param <H> the handle
 */
public final class Borrowing<H extends ConnectionHandle> {
  private final ConnectionSource source;
  private final Lender lender;
  private final Jta jta;
  private final @Nullable Object key;
  private final @Nullable Credentials login;
  private final Purpose purpose;
  private final Bounds bounds;
  private final Deadline deadline;
  private final Opener<H> opener;

  /**
   * Borrows a connection, under the caller's own {@code login} if it gave one, and opens a handle.
   */
  public static <H extends ConnectionHandle> H borrow(
      ConnectionSource source,
      @Nullable Credentials login,
      Purpose purpose,
      Bounds bounds,
      Deadline deadline,
      Opener<H> opener)
      throws SQLException {
    Lender lender = source.lender();
    deadline.check(lender.pool.name());
    PooledConnection parked =
        lender.isStandalone && login == null && Surroundings.values(lender).isEmpty()
            ? lender.pool.parked().take()
            : null;
    if (parked != null) {
      return onParked(lender, parked, purpose, bounds, opener);
    }
    Borrowing<H> borrowing =
        new Borrowing<>(source, lender, login, purpose, bounds, deadline, opener);
    return borrowing.key == null
        ? borrowing.allocate(ConnectionSource.Asking.PLAINLY, null, false)
        : borrowing.inTransaction();
  }

  /** The fast path: there is no server, nobody waits, and a connection is at hand. */
  @SuppressWarnings("GuardedBy") // No other thread can reach the borrow before it is published.
  private static <H extends ConnectionHandle> H onParked(
      Lender lender, PooledConnection connection, Purpose purpose, Bounds bounds, Opener<H> opener)
      throws SQLException {
    try {
      lender.pool.supply().begin(connection);
    } catch (SQLException | RuntimeException e) {
      lender.pool.admission().leave();
      throw e;
    }
    Lease lease = new Lease(lender, Jta.OFF, connection, null, purpose, null);
    H handle = opener.open(lease, null, purpose, bounds);
    lease.publish();
    lender.pool.listener().tellWatchers(listener -> listener.borrowed(0));
    return handle;
  }

  private Borrowing(
      ConnectionSource source,
      Lender lender,
      @Nullable Credentials login,
      Purpose purpose,
      Bounds bounds,
      Deadline deadline,
      Opener<H> opener) {
    this.source = source;
    this.login = login;
    this.purpose = purpose;
    this.bounds = bounds;
    this.deadline = deadline;
    this.opener = opener;
    this.lender = lender;
    jta = source.jta(lender);
    key = jta.key();
  }

  private H inTransaction() throws SQLException {
    Enlistment unused = null;
    for (Enlistment each = Enlistment.latestIn(jta); each != null; each = each.earlier()) {
      Lease lease = each.lease();
      if (lease != null && each.isOpen() && mayServe(lease)) {
        return share(each, lease);
      } else if (lease == null && each.couldCarry(lender)) {
        unused = unused != null && unused.lender == lender ? unused : each;
      }
    }
    jta.checkCanCommit(lender.pool.name());
    return unused == null ? allocate(ConnectionSource.Asking.PLAINLY, null, false) : beside(unused);
  }

  private boolean mayServe(Lease lease) {
    return lease.lender == lender
        && (Objects.equals(lease.login, login) || (login == null && lender.hasContainerLogins));
  }

  /** Uses the transaction's lease, without the server where it has nothing to say. */
  private H share(Enlistment enlistment, Lease lease) throws SQLException {
    lease.lock(deadline);
    try {
      enlistment.checkNotAbandoned();
      H handle = enlistment.isOpen() ? openUnasked(lease) : null;
      if (handle != null) {
        return handle;
      }
    } finally {
      lease.unlock();
    }
    jta.checkCanCommit(lender.pool.name());
    return allocate(ConnectionSource.Asking.AGAIN, null, false);
  }

  @GuardedBy("lease")
  private @Nullable H openUnasked(Lease lease) throws SQLException {
    lease.checkWorks();
    // A Conn outlasts the transaction, so it needs a ticket.
    Ticket open = purpose == Purpose.CONN ? lease.openTicket() : null;
    return (purpose != Purpose.CONN || open != null) && knowsLogin(lease)
        ? opener.open(lease, open, purpose, bounds)
        : null;
  }

  /**
   * Returns whether the server would give this factory the lease's login. With container-managed
   * sign-on only the server can tell, but asking it beside an open handle takes a second entry.
   */
  @GuardedBy("lease")
  private boolean knowsLogin(Lease lease) throws SQLException {
    return login != null || (!lender.hasContainerLogins && source.bringsPoolsLogin(lease.signedOn));
  }

  /**
   * Borrows in a transaction that the server has enlisted an entry in, because the thread has a
   * handle open on it. That handle's session is shared only if there is nothing of its own in it.
   * Else the caller gets another, which that enlistment carries.
   */
  private H beside(Enlistment unused) throws SQLException {
    Lease held = unused.holder();
    Sharing sharing = held == null ? Sharing.NEVER : sharing(held);
    if (held == null || sharing == Sharing.NEVER) {
      return allocate(ConnectionSource.Asking.UNENLISTED, unused, false);
    } else if (sharing == Sharing.AT_A_COST && lender.pool.capacity().hardCallers() > 1) {
      try {
        return allocate(ConnectionSource.Asking.UNENLISTED, unused, true);
      } catch (SQLException e) {
        if (!(e.getCause() instanceof PoolDeadlockException
            || e.getCause() instanceof PoolExhaustedException)) {
          throw e;
        }
      }
    }
    held.lock(deadline);
    try {
      held.join(unused, deadline);
    } finally {
      held.unlock();
    }
    return share(unused, held);
  }

  private Sharing sharing(Lease held) throws SQLException {
    if (!mayServe(held) || !held.tryLock()) {
      return Sharing.NEVER;
    }
    try {
      return held.isOpen() && knowsLogin(held) ? held.runner().sharing(deadline) : Sharing.NEVER;
    } finally {
      held.unlock();
    }
  }

  private H allocate(ConnectionSource.Asking how, @Nullable Enlistment carrier, boolean hasWayOut)
      throws SQLException {
    Pool pool = lender.pool;
    long start = how == ConnectionSource.Asking.AGAIN ? 0 : Reports.start(pool);
    if (start == 0) {
      return obtain(how, carrier, hasWayOut);
    }
    try {
      H handle = obtain(how, carrier, hasWayOut);
      long nanos = Reports.since(pool, start);
      pool.listener().tellWatchers(listener -> listener.borrowed(nanos));
      return handle;
    } catch (SQLException e) {
      long nanos = Reports.since(pool, start);
      DatabaseException failure = Failures.api(pool.name().prefix(), e);
      pool.listener().tellWatchers(listener -> listener.borrowFailed(nanos, failure));
      throw e;
    }
  }

  private H obtain(ConnectionSource.Asking how, @Nullable Enlistment carrier, boolean hasWayOut)
      throws SQLException {
    Pool pool = lender.pool;
    Waiter waiter = pool.arrive(deadline, hasWayOut);
    if (key != null) {
      waiter.endWith(() -> jta.checkCanCommit(pool.name()));
    }
    Ticket ticket = null;
    boolean hasTurn = false;
    try {
      if (how == ConnectionSource.Asking.AGAIN) {
        pool.admission().barge();
      } else {
        pool.admission().enter(waiter);
      }
      hasTurn = true;
      ticket = source.allocate(waiter, login, how);
    } finally {
      if (ticket == null) {
        withdraw(waiter, hasTurn, false);
      }
    }

    if (login == null && ticket.login() != null) {
      lender.hasContainerLogins = true;
    }
    Enlistment offered = jta == Jta.OFF ? null : ticket.enlistment();
    if (offered == null || !offered.isOpen()) {
      return lease(ticket, waiter, carrier);
    }
    Lease joined = offered.lease();
    if (joined == null && offered.belongsTo(key)) {
      return lease(ticket, waiter, offered);
    } else if (key == null && joined == null) {
      // The server has enlisted this entry by mistake, for another thread.
      return lease(ticket, waiter, null);
    }
    withdraw(waiter, true, true);
    return rejoin(ticket, offered);
  }

  private void withdraw(Waiter waiter, boolean hasTurn, boolean served) {
    if (hasTurn) {
      lender.pool.admission().leave();
    }
    lender.pool.withdraw(waiter, served);
  }

  /** Opens a handle on the lease that the server's entry already has in this transaction. */
  private H rejoin(Ticket ticket, Enlistment enlistment) throws SQLException {
    Lease joined = enlistment.lease();
    String conflict;
    if (joined == null || !enlistment.belongsTo(key)) {
      conflict =
          "the server gave this caller a connection that another caller's transaction is using, as it may after a handle was closed outside the component that opened it.";
    } else if (joined.lender != lender) {
      conflict = JtaEnlistmentCheck.SECOND_LOCAL_POOL;
    } else if (!Objects.equals(joined.login, ticket.login())) {
      conflict =
          "this transaction already has a connection for another database user. Give each user a pool of its own, with xa=true.";
    } else {
      return open(joined, ticket, null);
    }
    ticket.tellClosed();
    throw lender.pool.name().failure(conflict, "25000");
  }

  /** Turns the caller's turn and ticket into a lease, which {@code enlistment} may carry. */
  private H lease(Ticket ticket, Waiter arrived, @Nullable Enlistment enlistment)
      throws SQLException {
    Lender owner = ticket.lender();
    Waiter waiter = arrived;
    if (owner != lender) {
      // The entry is from a factory that Sluice could not tell to be the same pool's.
      withdraw(arrived, true, true);
      owner.pool.admission().barge();
      waiter = owner.pool.arrive(deadline, arrived.hasWayOut());
    }
    PooledConnection connection = null;
    try {
      connection = owner.pool.supply().acquire(waiter, ticket.login(), forTransaction(enlistment));
    } finally {
      if (connection == null) {
        ticket.tellClosed();
        owner.pool.admission().leave();
      }
    }
    Lease lease = new Lease(owner, jta, connection, ticket, purpose, key);
    lease.publish();
    return open(lease, ticket, enlistment);
  }

  /** Returns whether the borrow is going to switch auto-commit off, or null if nobody knows yet. */
  private @Nullable Boolean forTransaction(@Nullable Enlistment enlistment) {
    if (enlistment != null || purpose == Purpose.TX) {
      return true;
    }
    return purpose == Purpose.JDBC ? null : false;
  }

  /** Opens the handle. If that fails, the ticket is given back. */
  private H open(Lease lease, Ticket ticket, @Nullable Enlistment toJoin) throws SQLException {
    lease.lock();
    try {
      return admit(lease, ticket, toJoin);
    } finally {
      lease.unlock();
    }
  }

  @GuardedBy("lease")
  private H admit(Lease lease, Ticket ticket, @Nullable Enlistment toJoin) throws SQLException {
    H handle = null;
    try {
      lease.admit(ticket, purpose);
      lease.takeValues();
      if (lender.pool.scheduler().isStopped()) {
        // The stop may have looked for leases before there was this one.
        throw lender.pool.name().failure("the adapter was stopped.", "08001");
      }
      if (key != null) {
        // It may have timed out during the login.
        jta.checkCanCommit(lender.pool.name());
      }
      if (toJoin != null) {
        checkNotOver();
        lease.join(toJoin, deadline);
      }
      lease.checkWorks();
      handle = opener.open(lease, ticket, purpose, bounds);
      return handle;
    } finally {
      if (handle == null) {
        lease.ticketUnused(ticket);
      }
    }
  }

  private void checkNotOver() throws SQLException {
    if (key != null && jta.isOver()) {
      throw lender
          .pool
          .name()
          .failure(
              "this thread's JTA transaction has already completed, so nothing would commit this work. Use a new transaction (REQUIRES_NEW).",
              "25000");
    }
  }
}
