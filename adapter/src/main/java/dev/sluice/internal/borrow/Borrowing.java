package dev.sluice.internal.borrow;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.DatabaseException;
import dev.sluice.PoolDeadlockException;
import dev.sluice.PoolExhaustedException;
import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.borrow.ConnectionHandle.Opener;
import dev.sluice.internal.borrow.StatementRunner.Sharing;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.PooledConnection;
import dev.sluice.internal.pool.Waiter;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One caller's way to its handle: by its transaction's borrow, or by a slot, the server's entry and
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
  private final CallOptions callOptions;
  private final Deadline deadline;
  private final Opener<H> opener;

  /**
   * Borrows a connection, under the caller's own {@code login} if it gave one, and opens a handle.
   *
   * @param hasWayOut whether the caller can turn to another pool, and so waits out no outage
   */
  public static <H extends ConnectionHandle> H borrow(
      ConnectionSource source,
      @Nullable Credentials login,
      Purpose purpose,
      CallOptions callOptions,
      Deadline deadline,
      Opener<H> opener,
      boolean hasWayOut)
      throws SQLException {
    Lender lender = source.lender();
    deadline.check(lender.pool.name());
    PooledConnection parked =
        lender.isStandalone && login == null && ThreadContext.values(lender).isEmpty()
            ? lender.pool.parked().take()
            : null;
    if (parked != null) {
      return onParked(lender, parked, purpose, callOptions, opener);
    }
    Borrowing<H> borrowing =
        new Borrowing<>(source, lender, login, purpose, callOptions, deadline, opener);
    return borrowing.key == null
        ? borrowing.allocate(ConnectionSource.Asking.PLAINLY, null, hasWayOut)
        : borrowing.inTransaction();
  }

  /** The fast path: there is no server, nobody waits, and a connection is at hand. */
  @SuppressWarnings("GuardedBy") // No other thread can reach the borrow before it is published.
  private static <H extends ConnectionHandle> H onParked(
      Lender lender,
      PooledConnection connection,
      Purpose purpose,
      CallOptions callOptions,
      Opener<H> opener)
      throws SQLException {
    try {
      lender.pool.supply().begin(connection);
    } catch (SQLException | RuntimeException e) {
      lender.pool.waitQueue().release();
      throw e;
    }
    Borrow borrow = new Borrow(lender, Jta.OFF, connection, null, purpose, null);
    H handle = opener.open(borrow, null, purpose, callOptions);
    borrow.publish();
    lender.pool.listener().tellWatchers(listener -> listener.borrowed(0));
    return handle;
  }

  private Borrowing(
      ConnectionSource source,
      Lender lender,
      @Nullable Credentials login,
      Purpose purpose,
      CallOptions callOptions,
      Deadline deadline,
      Opener<H> opener) {
    this.source = source;
    this.login = login;
    this.purpose = purpose;
    this.callOptions = callOptions;
    this.deadline = deadline;
    this.opener = opener;
    this.lender = lender;
    jta = source.jta(lender);
    key = jta.key();
  }

  private H inTransaction() throws SQLException {
    Enlistment unused = null;
    for (Enlistment each = Enlistment.latestIn(jta); each != null; each = each.earlier()) {
      Borrow borrow = each.borrow();
      if (borrow != null && each.isOpen() && mayServe(borrow)) {
        return share(each, borrow);
      } else if (borrow == null && each.couldCarry(lender)) {
        unused = unused != null && unused.lender == lender ? unused : each;
      }
    }
    jta.checkCanCommit(lender.pool.name());
    return unused == null ? allocate(ConnectionSource.Asking.PLAINLY, null, false) : beside(unused);
  }

  private boolean mayServe(Borrow borrow) {
    return borrow.lender == lender
        && (Objects.equals(borrow.login, login) || (login == null && lender.hasContainerLogins));
  }

  /** Uses the transaction's borrow, without the server where it has nothing to say. */
  private H share(Enlistment enlistment, Borrow borrow) throws SQLException {
    borrow.lock(deadline);
    try {
      enlistment.checkNotAbandoned();
      H handle = enlistment.isOpen() ? openUnasked(borrow) : null;
      if (handle != null) {
        return handle;
      }
    } finally {
      borrow.unlock();
    }
    jta.checkCanCommit(lender.pool.name());
    return allocate(ConnectionSource.Asking.AGAIN, null, false);
  }

  @GuardedBy("borrow")
  private @Nullable H openUnasked(Borrow borrow) throws SQLException {
    borrow.checkWorks();
    // A Conn outlasts the transaction, so it needs a server handle.
    ServerHandle open = purpose == Purpose.CONN ? borrow.openServerHandle() : null;
    return (purpose != Purpose.CONN || open != null) && knowsLogin(borrow)
        ? opener.open(borrow, open, purpose, callOptions)
        : null;
  }

  /**
   * Returns whether the server would give this factory the borrow's login. With container-managed
   * sign-on only the server can tell, but asking it beside an open handle takes a second entry.
   */
  @GuardedBy("borrow")
  private boolean knowsLogin(Borrow borrow) throws SQLException {
    return login != null
        || (!lender.hasContainerLogins && source.bringsPoolsLogin(borrow.signedOn));
  }

  /**
   * Borrows in a transaction that the server has enlisted an entry in, because the thread has a
   * handle open on it. That handle's session is shared only if there is nothing of its own in it.
   * Else the caller gets another, which that enlistment carries.
   */
  private H beside(Enlistment unused) throws SQLException {
    Borrow held = unused.holder();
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

  private Sharing sharing(Borrow held) throws SQLException {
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
    if (how == ConnectionSource.Asking.AGAIN) {
      return obtain(how, carrier, hasWayOut);
    }
    long start = Reports.start(pool);
    try {
      H handle = obtain(how, carrier, hasWayOut);
      if (start != 0) {
        long nanos = Reports.since(pool, start);
        pool.listener().tellWatchers(listener -> listener.borrowed(nanos));
      }
      return handle;
    } catch (SQLException e) {
      long nanos = start == 0 ? 0 : Reports.since(pool, start);
      DatabaseException failure = Failures.api(pool.name().prefix(), e);
      pool.listener().tellAll(listener -> listener.borrowFailed(nanos, failure));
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
    ServerHandle serverHandle = null;
    boolean hasSlot = false;
    try {
      if (how == ConnectionSource.Asking.AGAIN) {
        pool.waitQueue().acquireIgnoringLimit();
      } else {
        pool.waitQueue().acquire(waiter);
      }
      hasSlot = true;
      serverHandle = source.allocate(waiter, login, how);
    } finally {
      if (serverHandle == null) {
        withdraw(waiter, hasSlot, false);
      }
    }

    if (login == null && serverHandle.login() != null) {
      lender.hasContainerLogins = true;
    }
    Enlistment offered = jta == Jta.OFF ? null : serverHandle.enlistment();
    if (offered == null || !offered.isOpen()) {
      return borrow(serverHandle, waiter, carrier);
    }
    Borrow joined = offered.borrow();
    if (joined == null && offered.belongsTo(key)) {
      return borrow(serverHandle, waiter, offered);
    } else if (key == null && joined == null) {
      // The server has enlisted this entry by mistake, for another thread.
      return borrow(serverHandle, waiter, null);
    }
    withdraw(waiter, true, true);
    return rejoin(serverHandle, offered);
  }

  private void withdraw(Waiter waiter, boolean hasSlot, boolean served) {
    if (hasSlot) {
      lender.pool.waitQueue().release();
    }
    lender.pool.withdraw(waiter, served);
  }

  /** Opens a handle on the borrow that the server's entry already has in this transaction. */
  private H rejoin(ServerHandle serverHandle, Enlistment enlistment) throws SQLException {
    Borrow joined = enlistment.borrow();
    String conflict;
    if (joined == null || !enlistment.belongsTo(key)) {
      conflict =
          "the server gave this caller a connection that another caller's transaction is using, as it may after a handle was closed outside the component that opened it.";
    } else if (joined.lender != lender) {
      conflict = JtaEnlistmentCheck.SECOND_LOCAL_POOL;
    } else if (!Objects.equals(joined.login, serverHandle.login())) {
      conflict =
          "this transaction already has a connection for another database user. Give each user a pool of its own, with xa=true.";
    } else {
      return open(joined, serverHandle, null);
    }
    serverHandle.tellClosed();
    throw lender.pool.name().failure(conflict, "25000");
  }

  /**
   * Turns the caller's slot and server handle into a borrow, which {@code enlistment} may carry.
   */
  private H borrow(ServerHandle serverHandle, Waiter arrived, @Nullable Enlistment enlistment)
      throws SQLException {
    Lender owner = serverHandle.lender();
    Waiter waiter = arrived;
    if (owner != lender) {
      // The entry is from a factory that Sluice could not tell to be the same pool's.
      withdraw(arrived, true, true);
      owner.pool.waitQueue().acquireIgnoringLimit();
      waiter = owner.pool.arrive(deadline, arrived.hasWayOut());
    }
    PooledConnection connection = null;
    Boolean forTransaction = forTransaction(enlistment);
    try {
      connection = owner.pool.supply().acquire(waiter, serverHandle.login(), forTransaction);
      if (forTransaction != null
          && !connection.physical().isReadyFor(forTransaction)
          && lender.isInTransaction()) {
        // With one connection for its reads and one for its writes, JPA never has to switch modes.
        owner.pool.supply().wantSpare();
      }
    } finally {
      if (connection == null) {
        serverHandle.tellClosed();
        owner.pool.waitQueue().release();
      }
    }
    Borrow borrow = new Borrow(owner, jta, connection, serverHandle, purpose, key);
    borrow.publish();
    return open(borrow, serverHandle, enlistment);
  }

  /** Returns whether the borrow is going to switch auto-commit off, or null if nobody knows yet. */
  private @Nullable Boolean forTransaction(@Nullable Enlistment enlistment) {
    if (enlistment != null || purpose == Purpose.TX) {
      return true;
    }
    // Until its first write, EclipseLink reads beside its JTA transaction, in auto-commit.
    boolean isBesideJta = jta == Jta.OFF && lender.isInTransaction();
    return (purpose == Purpose.JDBC && !isBesideJta) ? null : false;
  }

  /** Opens the handle. If that fails, the server handle is given back. */
  private H open(Borrow borrow, ServerHandle serverHandle, @Nullable Enlistment toJoin)
      throws SQLException {
    borrow.lock();
    try {
      return admit(borrow, serverHandle, toJoin);
    } finally {
      borrow.unlock();
    }
  }

  @GuardedBy("borrow")
  private H admit(Borrow borrow, ServerHandle serverHandle, @Nullable Enlistment toJoin)
      throws SQLException {
    H handle = null;
    try {
      borrow.admit(serverHandle, purpose);
      borrow.takeValues();
      if (lender.pool.scheduler().isStopped()) {
        // The stop may have looked for borrows before there was this one.
        throw lender.pool.name().failure("the adapter was stopped.", "08001");
      }
      if (key != null) {
        // It may have timed out during the login.
        jta.checkCanCommit(lender.pool.name());
      }
      if (toJoin != null) {
        checkNotOver();
        borrow.join(toJoin, deadline);
      }
      borrow.checkWorks();
      handle = opener.open(borrow, serverHandle, purpose, callOptions);
      return handle;
    } finally {
      if (handle == null) {
        borrow.serverHandleUnused(serverHandle);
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
