package dev.sluice.internal.sql;

import dev.sluice.internal.base.Bounds;
import java.sql.SQLException;

/** A transaction: a scope that owns its session's local transaction. */
final class TxHandle extends AbstractTx {
  TxHandle(ApiHandle scope, Bounds bounds) {
    super(scope, bounds, new Shared());
  }

  private TxHandle(TxHandle of, Bounds bounds) {
    super(of.scope(), bounds, of.shared);
  }

  /** Returns whether {@link #commit} or {@link #rollback} has succeeded. */
  boolean wasEndedByCaller() {
    return shared.endedByCaller;
  }

  @Override
  public void commit() {
    try {
      if (shared.endedByCaller) {
        scope().checkOpen();
      }
      try (ApiHandle scope = scope()) {
        scope.commitAndEnd(start());
        shared.endedByCaller = true;
      }
    } catch (SQLException e) {
      throw failure(e, null, scope());
    }
  }

  @Override
  public void rollback() {
    try {
      // One that its cancellation has rolled back already is what the caller wants.
      scope().rollBackAndEnd(!shared.endedByCaller && bounds().cancellations().isDone());
      shared.endedByCaller = true;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    try {
      scope().end("it was closed, and so rolled back");
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  TxHandle within(Bounds other) {
    return new TxHandle(this, other);
  }
}
