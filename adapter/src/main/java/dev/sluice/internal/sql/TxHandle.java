package dev.sluice.internal.sql;

import dev.sluice.Cancellation;
import dev.sluice.Tx;
import dev.sluice.internal.jdbc.GuardedConnection;
import dev.sluice.internal.pool.Bounds;
import dev.sluice.internal.pool.Purpose;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** A transaction: a scope that owns its session's local transaction. */
final class TxHandle extends Verbs implements Tx {
  private final Origin.Pinned origin;
  private final Bounds bounds;

  /** Shared with its views. */
  private final AtomicBoolean endedByCaller;

  TxHandle(GuardedConnection session, Bounds bounds) {
    this(new Origin.Pinned(session), bounds, new AtomicBoolean());
  }

  private TxHandle(Origin.Pinned origin, Bounds bounds, AtomicBoolean endedByCaller) {
    this.origin = origin;
    this.bounds = bounds;
    this.endedByCaller = endedByCaller;
  }

  @Override
  Origin origin() {
    return origin;
  }

  @Override
  Bounds bounds() {
    return bounds;
  }

  /** Returns whether {@link #commit} or {@link #rollback} has succeeded. */
  boolean wasEndedByCaller() {
    return endedByCaller.get();
  }

  @Override
  public void commit() {
    try {
      if (endedByCaller.get()) {
        origin.session().checkOpen();
      }
      try (GuardedConnection session = origin.session()) {
        session.commitAndEnd(start());
        endedByCaller.set(true);
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public void rollback() {
    try {
      // One that its cancellation has rolled back already is what the caller wants.
      if (endedByCaller.get() || bounds.cancellations().stream().noneMatch(Cancellation::isDone)) {
        origin.session().checkOpen();
      }
      origin.session().end("it was rolled back");
      endedByCaller.set(true);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    try {
      origin.session().end("it was closed, and so rolled back");
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public Savepoint savepoint() {
    return call(Purpose.CALL, (connection, deadline) -> connection.setSavepoint());
  }

  @Override
  public void rollbackTo(Savepoint savepoint) {
    call(
        Purpose.CALL,
        (connection, deadline) -> {
          connection.rollback(savepoint);
          return true;
        });
  }

  @Override
  public void release(Savepoint savepoint) {
    call(
        Purpose.CALL,
        (connection, deadline) -> {
          connection.releaseSavepoint(savepoint);
          return true;
        });
  }

  @Override
  TxHandle within(Bounds other) {
    return new TxHandle(origin, other, endedByCaller);
  }

  @Override
  public Tx withTimeout(Duration perCall) {
    return within(bounds.withTimeout(perCall));
  }

  @Override
  public Tx with(Cancellation cancellation) {
    return within(bounds.with(cancellation));
  }
}
