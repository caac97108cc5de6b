package dev.sluice.internal.sql;

import dev.sluice.internal.base.CallOptions;
import java.sql.SQLException;

/** A transaction: a handle that owns its session's local transaction. */
final class TxHandle extends AbstractTx {
  TxHandle(ApiHandle handle, CallOptions callOptions) {
    super(handle, callOptions, new Shared());
  }

  private TxHandle(TxHandle of, CallOptions callOptions) {
    super(of.handle(), callOptions, of.shared);
  }

  /** Returns whether {@link #commit} or {@link #rollback} has succeeded. */
  boolean wasEndedByCaller() {
    return shared.endedByCaller;
  }

  @Override
  public void commit() {
    try {
      if (shared.endedByCaller) {
        handle().checkOpen();
      }
      try (ApiHandle handle = handle()) {
        handle.commitAndEnd(start());
        shared.endedByCaller = true;
      }
    } catch (SQLException e) {
      throw failure(e, null, handle());
    }
  }

  @Override
  public void rollback() {
    try {
      // One that its cancellation has rolled back already is what the caller wants.
      handle().rollBackAndEnd(!shared.endedByCaller && callOptions().cancellations().isDone());
      shared.endedByCaller = true;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    try {
      handle().end("it was closed, and so rolled back");
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  TxHandle within(CallOptions other) {
    return new TxHandle(this, other);
  }
}
