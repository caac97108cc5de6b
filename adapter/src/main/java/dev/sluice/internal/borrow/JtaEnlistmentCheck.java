package dev.sluice.internal.borrow;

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
  static void check(Borrow borrow, SqlTraits sql, Deadline deadline) throws SQLException {
    Object key = borrow.jta.key();
    Enlistment joined = borrow.enlistment();
    checkStillThePools(borrow);
    if (key != null) {
      borrow.jta.checkCanCommit(borrow.name());
      if (joined == null || !joined.belongsTo(key)) {
        joinLate(borrow, key, sql, deadline);
      }
    } else if (joined != null
        && !joined.belongsTo(null)
        && borrow.runner().mayWrite(sql, deadline)) {
      // It would be undone with that transaction, or auto-commit once that has timed out.
      throw refusal(
          borrow,
          "this handle is part of a JTA transaction which the calling thread is not in, so it may only read. Write on the transaction's own thread, or open another handle here.",
          null);
    }
  }

  /**
   * Ends the borrow, and throws, if its pool has moved on to another database. A handle that stayed
   * on the old one for ever could hold a lock there that no longer counts.
   */
  static void checkStillThePools(Borrow borrow) throws SQLException {
    // The whole URL, since some drivers take the database in a parameter.
    if (borrow.watch.hasOldSettings()
        && !borrow.isEnlisted()
        && !borrow.dialer().settings().url().equals(borrow.lender.pool.settings().url())
        && borrow.works()
        && borrow.runner().isBetweenTransactions()) {
      String why = "the pool's url has changed, and this connection was opened under the old one";
      borrow.markBroken();
      borrow.afterUnlock(() -> borrow.watch.takeBack(why));
      throw borrow.name().failure(why + ". Open a new one.", "08003");
    }
  }

  /** Throws if the calling thread has a JTA transaction that the borrow cannot be part of. */
  static void checkEnlisted(Borrow borrow, Deadline deadline) throws SQLException {
    if (borrow.jta.key() != null) {
      check(borrow, SqlTraits.WRITE, deadline);
    }
  }

  /** Joins the calling thread's JTA transaction if the server has enlisted the borrow's entry. */
  static void joinIfOffered(Borrow borrow, Deadline deadline) throws SQLException {
    Object key = borrow.isEnlisted() ? null : borrow.jta.key();
    ServerHandle serverHandle = key == null ? null : borrow.openServerHandle();
    Enlistment offered = serverHandle == null ? null : serverHandle.enlistmentIn(key);
    if (offered != null && offered.borrow() == null && borrow.runner().demarcation().canJoin()) {
      borrow.join(offered, deadline);
    }
  }

  private static void joinLate(Borrow borrow, Object key, SqlTraits sql, Deadline deadline)
      throws SQLException {
    ServerHandle serverHandle = borrow.openServerHandle();
    Enlistment offered = serverHandle == null ? null : serverHandle.enlistmentIn(key);
    boolean hasOther = Enlistment.hasBorrowOf(borrow.jta, borrow.lender);
    boolean mayJoin = borrow.runner().demarcation().canJoin() && !borrow.jta.isOver();
    Exception refused = null;
    if (serverHandle != null && offered == null && !hasOther && mayJoin) {
      refused = askToEnlist(serverHandle, key);
      offered = serverHandle.enlistmentIn(key);
    }
    Borrow other = offered == null ? null : offered.borrow();
    if (offered != null && (other == null || !mayJoin)) {
      borrow.join(offered, deadline);
    } else if (other != null && other.lender != borrow.lender) {
      throw refusal(borrow, SECOND_LOCAL_POOL, null);
    } else if (refused == null && borrow.jta.isOver()) {
      return;
    } else if (hasOther) {
      throw refusal(
          borrow,
          "this handle was opened outside the current JTA transaction, which now runs on another session of the pool. Open the handle inside the transaction, or use the Conn first, before any other call there.",
          refused);
    } else if (!key.equals(borrow.borrowedIn)) {
      throw refusal(
          borrow,
          "this handle was opened outside the current JTA transaction and the server has not enlisted it, so its work would not commit or roll back with that transaction. Open the handle inside the transaction.",
          refused);
    } else if (sql.kind() != SqlTraits.Kind.READ || borrow.runner().mayWrite(sql, deadline)) {
      throw refusal(
          borrow,
          "the server has not enlisted this connection in the current JTA transaction, so a write would not roll back with it. If the pool is meant to stay out of JTA, set jta=false.",
          refused);
    }
  }

  /** Returns the server's refusal, if any. */
  private static @Nullable Exception askToEnlist(ServerHandle serverHandle, Object key) {
    try {
      serverHandle.askToEnlist();
      return null;
    } catch (ResourceException | RuntimeException refusal) {
      // A server may refuse after its begin, and then never end that transaction.
      Enlistment begun = serverHandle.enlistmentIn(key);
      if (begun != null) {
        begun.rollback();
      }
      return refusal;
    }
  }

  private static SQLException refusal(Borrow borrow, String message, @Nullable Exception cause) {
    return borrow.name().failure(message, "25000", cause);
  }
}
