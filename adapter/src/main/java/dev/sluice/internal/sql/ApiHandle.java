package dev.sluice.internal.sql;

import dev.sluice.TxOptions;
import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.borrow.Borrow;
import dev.sluice.internal.borrow.ConnectionHandle;
import dev.sluice.internal.borrow.Purpose;
import dev.sluice.internal.borrow.ServerHandle;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.connection.CachedStatement;
import dev.sluice.internal.connection.StatementCache;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A handle of the API on a borrow's connection: a call, rows, a Tx or a Conn. */
final class ApiHandle extends ConnectionHandle {
  static final Opener<ApiHandle> OPENER =
      new Opener<>() {
        @Override
        public ApiHandle open(
            Borrow borrow,
            @Nullable ServerHandle serverHandle,
            Purpose purpose,
            CallOptions callOptions) {
          return new ApiHandle(borrow, serverHandle, purpose, callOptions);
        }

        @Override
        public ApiHandle openIn(ConnectionHandle parent, Purpose purpose, CallOptions callOptions) {
          return new ApiHandle(parent, purpose, callOptions);
        }
      };

  private @Nullable JdbcAction onRelease;
  private boolean committed;
  private boolean expires;

  private ApiHandle(
      Borrow borrow,
      @Nullable ServerHandle serverHandle,
      Purpose purpose,
      CallOptions callOptions) {
    super(borrow, serverHandle, purpose, callOptions);
  }

  private ApiHandle(ConnectionHandle parent, Purpose purpose, CallOptions callOptions) {
    super(parent, purpose, callOptions);
  }

  /** Prepares a statement, which ends with this handle. */
  Call prepare(
      Deadline deadline,
      String sql,
      String driversSql,
      @Nullable Object[] values,
      @Nullable Object variant,
      StatementCache.Preparer preparer)
      throws SQLException {
    borrow.lock(deadline);
    try {
      StatementRunner runner = enter();
      CachedStatement statement = runner.prepare(deadline, driversSql, variant, preparer);
      return new Call(this, runner, statement, deadline, sql, values);
    } finally {
      borrow.unlock();
    }
  }

  /** Runs {@code action} when this handle ends, however it ends, after its statements. */
  void onRelease(JdbcAction action) {
    onRelease = action;
  }

  @Override
  @SuppressWarnings("GuardedBy") // The checker does not see that super's borrow is this one's.
  protected void release() throws SQLException {
    try {
      if (onRelease != null) {
        onRelease.run();
      }
    } finally {
      if (expires) {
        forgetCancellation();
      }
      super.release();
    }
  }

  /** Begins a Tx that is this handle's. If that fails, the handle is for the caller to close. */
  void begin(TxOptions options, Deadline deadline) throws SQLException {
    borrow.lock(deadline);
    try {
      enter().demarcation().begin(this, options, deadline);
      // Within one call, the deadline sees to it.
      if (purpose() == Purpose.TX) {
        endWithCancellation();
        expires = true;
      }
    } finally {
      borrow.unlock();
    }
  }

  /** Commits this handle's Tx, and ends the handle whatever the result. */
  void commitAndEnd(Deadline deadline) throws SQLException {
    // Without the deadline: one that is over must still end the Tx.
    act(
        Deadline.NONE,
        runner -> {
          try {
            endChildren("its Tx has ended");
            runner.demarcation().commit(this, deadline);
            committed = true;
          } finally {
            end(committed ? "it was committed" : "its commit failed");
          }
        });
  }

  /** Lets nothing but a rollback follow in the open transaction, because of {@code cause}. */
  void setRollbackOnly(SQLException cause) {
    borrow.lock();
    try {
      if (borrow.isOpen()) {
        borrow.runner().demarcation().setRollbackOnly(cause);
      }
    } finally {
      borrow.unlock();
    }
  }

  /** Rolls this handle's Tx back, and ends the handle. It throws if a commit came first. */
  void rollBackAndEnd(boolean mayHaveEnded) throws SQLException {
    borrow.lock();
    try {
      if (committed || !mayHaveEnded) {
        checkOpen();
      }
      end("it was rolled back");
    } finally {
      borrow.unlock();
    }
  }
}
