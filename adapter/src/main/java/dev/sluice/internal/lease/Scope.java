package dev.sluice.internal.lease;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.HandleClosedException;
import dev.sluice.internal.base.Bounds;
import dev.sluice.internal.base.Cancellations;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.sqltext.SqlTraits;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A handle, or something opened from one. Scopes form a tree under their lease, and closing one
 * closes those below it. The tree changes only under the lease's lock, which a constructor needs.
 */
public abstract class Scope implements AutoCloseable {
  /** Work that has the borrow to itself. */
  @FunctionalInterface
  public interface Work<T extends @Nullable Object> {
    T run(StatementRunner runner) throws SQLException;
  }

  /** The same, with no result. */
  @FunctionalInterface
  public interface Action {
    void run(StatementRunner runner) throws SQLException;
  }

  protected final Lease lease;
  private final @Nullable Scope parent;
  final @Nullable Ticket ticket;

  /** Children hang on their parent, and handles on their lease, in a doubly linked list. */
  @Nullable Scope next;

  private @Nullable Scope previous;
  private @Nullable Scope firstChild;

  /** Why it has ended; null while it is open. Read without the lock, only to fail early. */
  private @Nullable String ended;

  /** Creates a handle. */
  protected Scope(Lease lease, @Nullable Ticket ticket) {
    this.lease = lease;
    this.parent = null;
    this.ticket = ticket;
    if (ticket != null) {
      ticket.users++;
    }
    lease.firstHandle = before(lease.firstHandle);
  }

  /** Creates something that ends no later than {@code parent}. */
  protected Scope(Scope parent) {
    this.lease = parent.lease;
    this.parent = parent;
    this.ticket = null;
    parent.firstChild = before(parent.firstChild);
  }

  private Scope before(@Nullable Scope first) {
    next = first;
    if (first != null) {
      first.previous = this;
    }
    return this;
  }

  /** Returns the handle on the borrow that it was opened from, or itself if it is one. */
  public final Scope handle() {
    return parent == null ? this : parent.handle();
  }

  /** Returns whether it stays open after the JTA transaction that it is used in. */
  final boolean outlastsJta() {
    return ticket != null;
  }

  public final Lease lease() {
    return lease;
  }

  /** Returns what bounds its calls, and the tidying up after it. */
  public Bounds bounds() {
    return Objects.requireNonNull(parent).bounds();
  }

  /** Throws unless its connection handle's interceptor, if there is one, lets {@code sql} run. */
  public void admit(StatementRunner runner, SqlTraits sql, Deadline deadline) throws SQLException {
    Objects.requireNonNull(parent).admit(runner, sql, deadline);
  }

  /** Returns the way to the driver if this handle may use it, and else throws. */
  @GuardedBy("lease")
  protected final StatementRunner enter() throws SQLException {
    lease.endTxIfCancelled();
    if (ended != null) {
      // Where its cancellation is what ended it, that is the better answer.
      bounds().start().check(lease.name());
      checkOpen();
    }
    Demarcation demarcation = lease.demarcationIfAny();
    if (demarcation != null) {
      demarcation.checkNotAnothers(this);
    }
    return lease.runner();
  }

  /** Runs {@code work} under the borrow's lock, if this handle is open. */
  public final <T extends @Nullable Object> T locked(Deadline deadline, Work<T> work)
      throws SQLException {
    lease.lock(deadline);
    try {
      return work.run(enter());
    } finally {
      lease.unlock();
    }
  }

  /** Does the same for work with no result. */
  public final void act(Deadline deadline, Action action) throws SQLException {
    lease.lock(deadline);
    try {
      action.run(enter());
    } finally {
      lease.unlock();
    }
  }

  /** Runs a driver call that counts as a statement of the current transaction. */
  public final <T extends @Nullable Object> T runAs(SqlTraits sql, JdbcCall<T> work)
      throws SQLException {
    Deadline deadline = bounds().start();
    return locked(
        deadline,
        runner -> {
          admit(runner, sql, deadline);
          return runner.run(deadline, sql, work);
        });
  }

  /** Notes a failure of a call that went straight to the driver, and returns it. */
  public final SQLException failed(SQLException e) {
    lease.lock();
    try {
      if (ended == null) {
        lease.runner().failed(e);
      }
      return e;
    } finally {
      lease.unlock();
    }
  }

  @Override
  public void close() throws SQLException {
    end("it, or the handle that it was opened from, has ended");
  }

  /** Names it in a message, as in "this Conn is closed". */
  protected abstract String noun();

  /** Called once, while its children are still open. */
  @GuardedBy("lease")
  protected void beforeEnd() {}

  /** Lets go of what it holds in the driver. Called once, after its children. */
  @GuardedBy("lease")
  protected abstract void release() throws SQLException;

  public final boolean hasEnded() {
    return ended != null;
  }

  public final void checkOpen() throws SQLException {
    if (ended != null) {
      throw Failures.jdbc(
          new HandleClosedException(
              "%sthis %s is closed: %s. Open a new one, or keep this one open until its last use."
                  .formatted(lease.name().prefix(), noun(), ended)));
    }
  }

  /** Closes it, and returns the connection if that was the last use. Idempotent. */
  public final void end(String reason) throws SQLException {
    if (ended == null) {
      lease.lock();
      try {
        endLocked(reason);
      } finally {
        lease.unlock();
      }
    } else if (ticket != null) {
      ticket.closedAgain();
    }
  }

  public final boolean hasChildren() {
    return firstChild != null;
  }

  /** Closes all that was opened from it. */
  protected final void endChildren(String reason) throws SQLException {
    SQLException failure = null;
    while (firstChild != null) {
      try {
        firstChild.end(reason);
      } catch (SQLException e) {
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  @GuardedBy("lease")
  private void endLocked(String reason) throws SQLException {
    if (ended != null) {
      return;
    }
    ended = reason;
    unlink();
    try {
      try {
        beforeEnd();
        endChildren(reason);
      } finally {
        release();
      }
    } catch (Error e) {
      throw brokenBy(e);
    } finally {
      if (parent == null) {
        lease.handleClosed(this);
      }
    }
  }

  /** Gives up the connection, whose driver may have stopped halfway through a message. */
  public final Error brokenBy(Error e) {
    lease.spoil();
    return e;
  }

  @GuardedBy("lease")
  private void unlink() {
    if (next != null) {
      next.previous = previous;
    }
    if (previous != null) {
      previous.next = next;
    } else if (parent != null) {
      parent.firstChild = next;
    } else {
      lease.firstHandle = next;
    }
    next = null;
    previous = null;
  }

  /** Has this scope, which is a Tx, end when one of its cancellations is done. */
  @GuardedBy("lease")
  protected final void endWithCancellation() {
    Cancellations cancellations = bounds().cancellations();
    if (!cancellations.isEmpty()) {
      lease.expireBy(new TxExpiry(lease.lender.pool.scheduler(), this::end, cancellations));
    }
  }

  @GuardedBy("lease")
  protected final void forgetCancellation() {
    lease.expireBy(null);
  }

  /**
   * Returns the lease that the server's transaction runs on, where the server has enlisted this
   * handle in it too, and that session is as good as its own.
   */
  protected final @Nullable Lease transactionsLease() {
    Enlistment enlistment = ticket == null ? null : ticket.enlistment();
    Lease other = enlistment == null || !enlistment.isOpen() ? null : enlistment.lease();
    if (enlistment == null
        || other == null
        || other == lease
        || !enlistment.belongsTo(lease.jta.key())
        || other.lender != lease.lender
        || !Objects.equals(other.login, lease.login)) {
      return null;
    }
    lease.lock();
    try {
      return lease.isOpen() && !lease.runner().holdsState() ? other : null;
    } finally {
      lease.unlock();
    }
  }
}
