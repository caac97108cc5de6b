package dev.sluice.internal.lease;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.sqltext.SqlTraits;
import jakarta.resource.ResourceException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that a borrow's work is part of its caller's JTA transaction, or else is refused. It
 * is called under the borrow's lock.
 */
@SuppressWarnings("GuardedBy") // Only a holder of that lock has a StatementRunner to call it from.
final class JtaEnlistmentCheck {
  static final String SECOND_LOCAL_POOL =
      "this transaction already uses another pool, and can hold only one local resource. Set xa=true on both.";

  private JtaEnlistmentCheck() {}

  /** Throws unless {@code sql} would be part of the calling thread's JTA transaction, if any. */
  static void check(Lease lease, SqlTraits sql, Deadline deadline) throws SQLException {
    Object key = lease.jta.key();
    Enlistment joined = lease.enlistment();
    checkStillThePools(lease);
    if (key != null) {
      lease.jta.checkCanCommit(lease.name());
      if (joined == null || !joined.belongsTo(key)) {
        joinLate(lease, key, sql, deadline);
      }
    } else if (joined != null
        && !joined.belongsTo(null)
        && lease.runner().mayWrite(sql, deadline)) {
      // It would be undone with that transaction, or auto-commit once that has timed out.
      throw refusal(
          lease,
          "this handle is part of a JTA transaction which the calling thread is not in, so it may only read. Write on the transaction's own thread, or open another handle here.",
          null);
    }
  }

  /**
   * Ends the borrow, and throws, if its pool has moved on to another database. A handle that stayed
   * on the old one for ever could hold a lock there that no longer counts.
   */
  static void checkStillThePools(Lease lease) throws SQLException {
    // The whole URL, since some drivers take the database in a parameter.
    if (lease.watch.hasOldSettings()
        && !lease.isEnlisted()
        && !lease.dialer().settings().url().equals(lease.lender.pool.settings().url())
        && lease.works()
        && lease.runner().isBetweenTransactions()) {
      String why = "the pool's url has changed, and this connection was opened under the old one";
      lease.spoil();
      lease.afterUnlock(() -> lease.watch.takeBack(why));
      throw lease.name().failure(why + ". Open a new one.", "08003");
    }
  }

  /** Throws if the calling thread has a JTA transaction that the borrow cannot be part of. */
  static void checkEnlisted(Lease lease, Deadline deadline) throws SQLException {
    if (lease.jta.key() != null) {
      check(lease, SqlTraits.WRITE, deadline);
    }
  }

  /** Joins the calling thread's JTA transaction if the server has enlisted the borrow's entry. */
  static void joinIfOffered(Lease lease, Deadline deadline) throws SQLException {
    Object key = lease.isEnlisted() ? null : lease.jta.key();
    Ticket ticket = key == null ? null : lease.openTicket();
    Enlistment offered = ticket == null ? null : ticket.enlistmentIn(key);
    if (offered != null && offered.lease() == null && lease.runner().demarcation().canJoin()) {
      lease.join(offered, deadline);
    }
  }

  private static void joinLate(Lease lease, Object key, SqlTraits sql, Deadline deadline)
      throws SQLException {
    Ticket ticket = lease.openTicket();
    Enlistment offered = ticket == null ? null : ticket.enlistmentIn(key);
    boolean hasOther = Enlistment.hasLeaseOf(lease.jta, lease.lender);
    boolean mayJoin = lease.runner().demarcation().canJoin() && !lease.jta.isOver();
    Exception refused = null;
    if (ticket != null && offered == null && !hasOther && mayJoin) {
      refused = askToEnlist(ticket, key);
      offered = ticket.enlistmentIn(key);
    }
    Lease other = offered == null ? null : offered.lease();
    if (offered != null && (other == null || !mayJoin)) {
      lease.join(offered, deadline);
    } else if (other != null && other.lender != lease.lender) {
      throw refusal(lease, SECOND_LOCAL_POOL, null);
    } else if (refused == null && lease.jta.isOver()) {
      return;
    } else if (hasOther) {
      throw refusal(
          lease,
          "this handle was opened outside the current JTA transaction, which now runs on another session of the pool. Open the handle inside the transaction, or use the Conn first, before any other call there.",
          refused);
    } else if (!key.equals(lease.borrowedIn)) {
      throw refusal(
          lease,
          "this handle was opened outside the current JTA transaction and the server has not enlisted it, so its work would not commit or roll back with that transaction. Open the handle inside the transaction.",
          refused);
    } else if (sql.kind() != SqlTraits.Kind.READ || lease.runner().mayWrite(sql, deadline)) {
      throw refusal(
          lease,
          "the server has not enlisted this connection in the current JTA transaction, so a write would not roll back with it. If the pool is meant to stay out of JTA, set jta=false.",
          refused);
    }
  }

  /** Returns the server's refusal, if any. */
  private static @Nullable Exception askToEnlist(Ticket ticket, Object key) {
    try {
      ticket.askToEnlist();
      return null;
    } catch (ResourceException | RuntimeException refusal) {
      // A server may refuse after its begin, and then never end that transaction.
      Enlistment begun = ticket.enlistmentIn(key);
      if (begun != null) {
        begun.rollback();
      }
      return refusal;
    }
  }

  private static SQLException refusal(Lease lease, String message, @Nullable Exception cause) {
    return lease.name().failure(message, "25000", cause);
  }
}
