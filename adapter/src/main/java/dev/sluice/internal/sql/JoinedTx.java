package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.TxOptions;
import dev.sluice.TxWork;
import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Deadline;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A block's part in a transaction that someone else ends. */
final class JoinedTx extends AbstractTx {
  private JoinedTx(ApiHandle handle, CallOptions callOptions, Shared shared) {
    super(handle, callOptions, shared);
  }

  static JoinedTx on(ApiHandle handle, TxOptions options, Deadline deadline) throws SQLException {
    return handle.locked(
        deadline,
        runner -> {
          runner.demarcation().require(options, deadline);
          return new JoinedTx(handle, handle.callOptions(), new Shared());
        });
  }

  <T extends @Nullable Object, X extends Exception> T run(TxWork<T, X> work) throws X {
    try {
      return work.run(this);
    } catch (Exception | Error e) {
      setRollbackOnly(e);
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
    handle().setRollbackOnly(new SQLException("a block that had joined it called rollback()"));
  }

  @Override
  public void close() {
    try {
      handle().end("its block has ended");
    } catch (SQLException e) {
      throw failure(e, null, handle());
    }
  }

  @Override
  JoinedTx within(CallOptions other) {
    return new JoinedTx(handle(), other, shared);
  }
}
