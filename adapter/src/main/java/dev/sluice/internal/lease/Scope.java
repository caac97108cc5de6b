package dev.sluice.internal.lease;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.HandleClosedException;
import dev.sluice.internal.base.Cancellations;
import dev.sluice.internal.base.Failures;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A handle, or something opened from one. Scopes form a tree under their lease, and closing one
 * closes those below it. The tree changes only under the lease's lock, which a constructor needs.
 */
public abstract class Scope implements TransactionState.Owner {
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

  @Override
  public final Scope handle() {
    return parent == null ? this : parent.handle();
  }

  @Override
  public final boolean outlastsJta() {
    return ticket != null;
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

  protected final boolean hasChildren() {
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
      return lease.isOpen() && !lease.session().holdsState() ? other : null;
    } finally {
      lease.unlock();
    }
  }
}
