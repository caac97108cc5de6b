package dev.sluice.internal.lease;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Bounds;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.sqltext.SqlTraits;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A handle on a borrow's connection, of either face: a call, rows, a Tx, a Conn or a JDBC
 * connection. One may also be opened inside another, as a call is on a Conn.
 */
public abstract class ConnectionHandle extends Scope {
  /** Makes one face's handles. Each method is called under the borrow's lock. */
  public interface Opener<H extends ConnectionHandle> {
    /** Opens one on the borrow itself. Without a ticket it ends with the JTA transaction. */
    H open(Lease lease, @Nullable Ticket ticket, Purpose purpose, Bounds bounds);

    H openIn(ConnectionHandle parent, Purpose purpose, Bounds bounds);
  }

  private final Purpose purpose;
  private final Bounds bounds;
  private @Nullable StatementInterceptor interceptor;

  protected ConnectionHandle(Lease lease, @Nullable Ticket ticket, Purpose purpose, Bounds bounds) {
    super(lease, ticket);
    this.purpose = purpose;
    this.bounds = bounds;
  }

  protected ConnectionHandle(ConnectionHandle parent, Purpose purpose, Bounds bounds) {
    super(parent);
    interceptor = parent.interceptor;
    this.purpose = purpose;
    this.bounds = bounds;
  }

  /**
   * Opens a handle on the same connection, which ends no later than this one. A JDBC connection
   * also ends with the Tx that it began in, or its later statements would auto-commit.
   */
  public final <H extends ConnectionHandle> H open(
      Opener<H> opener, Purpose why, Bounds within, Deadline deadline) throws SQLException {
    lease.lock(deadline);
    try {
      StatementRunner runner = enter();
      if (interceptor != null && runner.transaction().isAutoCommit()) {
        // Before a transaction of the new handle's fixes what it sees.
        interceptor.admit(runner, SqlTraits.READ, deadline);
      }
      return opener.openIn(
          why == Purpose.JDBC && runner.demarcation().tx() instanceof ConnectionHandle tx
              ? tx
              : this,
          why,
          within);
    } finally {
      lease.unlock();
    }
  }

  public final Purpose purpose() {
    return purpose;
  }

  @Override
  public final Bounds bounds() {
    return bounds;
  }

  public final Dialect dialect() {
    return lease.dialect();
  }

  /** Gives a new handle, and all that is opened from it, an interceptor, unless it has one. */
  public final void interceptWith(@Nullable StatementInterceptor first) {
    interceptor = interceptor == null ? first : interceptor;
  }

  protected final @Nullable StatementInterceptor interceptor() {
    return interceptor;
  }

  @Override
  public final void admit(StatementRunner runner, SqlTraits sql, Deadline deadline)
      throws SQLException {
    if (interceptor != null) {
      interceptor.admit(runner, sql, deadline);
    }
  }

  @Override
  protected final String noun() {
    return purpose.noun();
  }

  /** Throws unless the database answers. */
  public final void ping(Deadline deadline) throws SQLException {
    act(deadline, runner -> runner.ping(deadline));
  }

  @Override
  @GuardedBy("lease")
  protected final void beforeEnd() {
    Demarcation demarcation = lease.demarcationIfAny();
    if (demarcation != null && hasChildren() && demarcation.endsWith(this)) {
      // What its queries have left to write is about to be rolled back.
      lease.runner().streaming().transactionEnded();
    }
  }

  @Override
  @GuardedBy("lease")
  protected void release() throws SQLException {
    Demarcation demarcation = lease.demarcationIfAny();
    if (demarcation != null) {
      demarcation.ownerClosing(this);
    }
  }

  @Override
  public final String toString() {
    return lease.name().prefix() + noun() + (hasEnded() ? ", closed" : "");
  }
}
