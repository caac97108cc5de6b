package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.TxOptions;
import dev.sluice.TxWork;
import dev.sluice.internal.base.Bounds;
import dev.sluice.internal.base.Deadline;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A block's part in a transaction that someone else ends. */
final class JoinedTx extends AbstractTx {
  private JoinedTx(ApiHandle scope, Bounds bounds, Shared shared) {
    super(scope, bounds, shared);
  }

  static JoinedTx on(ApiHandle scope, TxOptions options, Deadline deadline) throws SQLException {
    return scope.locked(
        deadline,
        runner -> {
          runner.demarcation().require(options, deadline);
          return new JoinedTx(scope, scope.bounds(), new Shared());
        });
  }

  <T extends @Nullable Object, X extends Exception> T run(TxWork<T, X> work) throws X {
    try {
      return work.run(this);
    } catch (Exception | Error e) {
      doom(e);
      throw e;
    }
  }

  @Override
  public void commit() {
    throw new DatabaseException(
        prefix() + "this block has joined a transaction, which commits where it began.",
        "2D000",
        null,
        false);
  }

  /** Lets nothing of the whole transaction commit. */
  @Override
  public void rollback() {
    scope().setRollbackOnly(new SQLException("a block that had joined it called rollback()"));
  }

  @Override
  public void close() {
    try {
      scope().end("its block has ended");
    } catch (SQLException e) {
      throw failure(e, null, scope());
    }
  }

  @Override
  JoinedTx within(Bounds other) {
    return new JoinedTx(scope(), other, shared);
  }
}
