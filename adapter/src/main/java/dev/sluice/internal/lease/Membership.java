package dev.sluice.internal.lease;

import dev.sluice.PoolListener;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.sqltext.SqlTraits;
import jakarta.resource.ResourceException;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sees to it that a lease's work is part of its caller's JTA transaction, or else is refused. */
final class Membership implements Session.Context {
  static final String SECOND_LOCAL_POOL =
      "this transaction already uses another pool, and can hold only one local resource. Set xa=true on both.";

  private final Lease lease;

  /** The ticket whose server has heard that a local transaction began. */
  private @Nullable Ticket told;

  Membership(Lease lease) {
    this.lease = lease;
  }

  @Override
  public boolean works() {
    return lease.works();
  }

  @Override
  public void use() throws SQLException {
    lease.checkWorks();
    lease.touch();
  }

  @Override
  public void check(SqlTraits sql, Deadline deadline) throws SQLException {
    Object key = lease.jta.key();
    Enlistment joined = lease.enlistment();
    checkStillThePools();
    if (key != null) {
      lease.jta.checkCanCommit(lease.name());
      if (joined == null || !joined.belongsTo(key)) {
        joinLate(key, sql, deadline);
      }
    } else if (joined != null && !joined.belongsTo(null) && !sql.claimsToRead()) {
      // It would be undone with that transaction, or auto-commit once that has timed out.
      throw refusal(
          "this handle is part of a JTA transaction which the calling thread is not in, so it may only read. Write on the transaction's own thread, or open another handle here.",
          null);
    }
  }

  /**
   * A handle that stayed on the old database for ever could hold a lock there that no longer
   * counts.
   */
  @Override
  public void checkStillThePools() throws SQLException {
    if (!lease.watch.hasOldSettings() || lease.isEnlisted()) {
      return;
    }
    lease.lock();
    try {
      // The whole URL, since some drivers take the database in a parameter.
      if (!lease.dialer().settings().url().equals(lease.lender.pool.settings().url())
          && lease.works()
          && lease.session().isBetweenTransactions()) {
        String why = "the pool's url has changed, and this connection was opened under the old one";
        lease.spoil();
        lease.afterUnlock(() -> lease.watch.takeBack(why));
        throw lease.name().failure(why + ". Open a new one.", "08003");
      }
    } finally {
      lease.unlock();
    }
  }

  @Override
  public void checkEnlisted(Deadline deadline) throws SQLException {
    if (lease.jta.key() != null) {
      check(SqlTraits.WRITE, deadline);
    }
  }

  @Override
  public void joinIfOffered(Deadline deadline) throws SQLException {
    Object key = lease.isEnlisted() ? null : lease.jta.key();
    if (key == null) {
      return;
    }
    lease.lock();
    try {
      Ticket ticket = lease.openTicket();
      Enlistment offered = ticket == null ? null : ticket.enlistmentIn(key);
      if (offered != null && offered.lease() == null && lease.session().transaction().canJoin()) {
        lease.join(offered, deadline);
      }
    } finally {
      lease.unlock();
    }
  }

  private void joinLate(Object key, SqlTraits sql, Deadline deadline) throws SQLException {
    lease.lock();
    try {
      Ticket ticket = lease.openTicket();
      Enlistment offered = ticket == null ? null : ticket.enlistmentIn(key);
      boolean hasOther = Enlistment.hasLeaseOf(lease.jta, lease.lender);
      boolean mayJoin = lease.session().transaction().canJoin() && !lease.jta.isOver();
      Exception refused = null;
      if (ticket != null && offered == null && !hasOther && mayJoin) {
        refused = askToEnlist(ticket, key);
        offered = ticket.enlistmentIn(key);
      }
      Lease other = offered == null ? null : offered.lease();
      if (offered != null && (other == null || !mayJoin)) {
        lease.join(offered, deadline);
      } else if (other != null && other.lender != lease.lender) {
        throw refusal(SECOND_LOCAL_POOL, null);
      } else if (refused != null || !lease.jta.isOver()) {
        refuseUnenlisted(key, sql, hasOther, refused);
      }
    } finally {
      lease.unlock();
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

  private void refuseUnenlisted(
      Object key, SqlTraits sql, boolean hasOther, @Nullable Exception refused)
      throws SQLException {
    if (hasOther) {
      throw refusal(
          "this handle was opened outside the current JTA transaction, which now runs on another session of the pool. Open the handle inside the transaction, or use the Conn first, before any other call there.",
          refused);
    } else if (!key.equals(lease.borrowedIn)) {
      throw refusal(
          "this handle was opened outside the current JTA transaction and the server has not enlisted it, so its work would not commit or roll back with that transaction. Open the handle inside the transaction.",
          refused);
    } else if (!sql.claimsToRead() || sql.kind() != SqlTraits.Kind.READ) {
      throw refusal(
          "the server has not enlisted this connection in the current JTA transaction, so a write would not roll back with it. If the pool is meant to stay out of JTA, set jta=false.",
          refused);
    }
  }

  private SQLException refusal(String message, @Nullable Exception cause) {
    return lease.name().failure(message, "25000", cause);
  }

  @Override
  public Map<String, String> threadsValues() {
    return Surroundings.values(lease.lender);
  }

  @Override
  public void runs(String sql) {
    lease.watch.statement = sql;
  }

  @Override
  public void report(Consumer<PoolListener> event) {
    lease.lock();
    try {
      lease.afterUnlock(() -> lease.lender.pool.listener().tellWatchers(event));
    } finally {
      lease.unlock();
    }
  }

  @Override
  public void checkInTime() throws SQLException {
    lease.jta.checkCanCommit(lease.name());
  }

  @Override
  public boolean keepsSession() {
    return lease.outlastsTransactions();
  }

  @Override
  public void suspect() {
    Enlistment joined = lease.enlistment();
    if (joined != null) {
      joined.watch(lease);
    }
  }

  @Override
  public void tell(Session.LocalEvent event) {
    lease.lock();
    try {
      Ticket ticket = event == Session.LocalEvent.STARTED ? lease.openTicket() : told;
      told = event == Session.LocalEvent.STARTED ? ticket : null;
      if (ticket != null) {
        // It stays open until the server has heard this, whichever thread ends the handle.
        ticket.users++;
        lease.afterUnlock(() -> tellAndLetGo(ticket, event));
      }
    } finally {
      lease.unlock();
    }
  }

  private void tellAndLetGo(Ticket ticket, Session.LocalEvent event) {
    ticket.tell(event);
    lease.lock();
    try {
      if (--ticket.users == 0) {
        lease.ticketUnused(ticket);
      }
    } finally {
      lease.unlock();
    }
  }
}
