package dev.sluice.internal.borrow;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.sqltext.SqlTraits;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A handle on a borrow's connection, of either face: a call, rows, a Tx, a Conn or a JDBC
 * connection. One may also be opened inside another, as a call is on a Conn.
 */
public abstract class ConnectionHandle extends Handle {
  /** Makes one face's handles. Each method is called under the borrow's lock. */
  public interface Opener<H extends ConnectionHandle> {
    /** Opens one on the borrow itself. Without a server handle it ends with the JTA transaction. */
    H open(
        Borrow borrow,
        @Nullable ServerHandle serverHandle,
        Purpose purpose,
        CallOptions callOptions);

    H openIn(ConnectionHandle parent, Purpose purpose, CallOptions callOptions);
  }

  private final Purpose purpose;
  private final CallOptions callOptions;
  private @Nullable StatementInterceptor interceptor;

  protected ConnectionHandle(
      Borrow borrow,
      @Nullable ServerHandle serverHandle,
      Purpose purpose,
      CallOptions callOptions) {
    super(borrow, serverHandle);
    this.purpose = purpose;
    this.callOptions = callOptions;
  }

  protected ConnectionHandle(ConnectionHandle parent, Purpose purpose, CallOptions callOptions) {
    super(parent);
    interceptor = parent.interceptor;
    this.purpose = purpose;
    this.callOptions = callOptions;
  }

  /**
   * Opens a handle on the same connection, which ends no later than this one. A JDBC connection
   * also ends with the Tx that it began in, or its later statements would auto-commit.
   */
  public final <H extends ConnectionHandle> H open(
      Opener<H> opener, Purpose why, CallOptions within, Deadline deadline) throws SQLException {
    borrow.lock(deadline);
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
      borrow.unlock();
    }
  }

  public final Purpose purpose() {
    return purpose;
  }

  @Override
  public final CallOptions callOptions() {
    return callOptions;
  }

  public final Dialect dialect() {
    return borrow.dialect();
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
  @GuardedBy("borrow")
  protected final void beforeEnd() {
    Demarcation demarcation = borrow.demarcationIfAny();
    if (demarcation != null && hasChildren() && demarcation.endsWith(this)) {
      // What its queries have left to write is about to be rolled back.
      borrow.runner().streaming().transactionEnded();
    }
  }

  @Override
  @GuardedBy("borrow")
  protected void release() throws SQLException {
    Demarcation demarcation = borrow.demarcationIfAny();
    if (demarcation != null) {
      demarcation.ownerClosing(this);
    }
  }

  @Override
  public final String toString() {
    return borrow.name().prefix() + noun() + (hasEnded() ? ", closed" : "");
  }
}
