package dev.sluice.internal.sql;

import dev.sluice.Transactable;
import dev.sluice.Tx;
import dev.sluice.TxOptions;
import dev.sluice.TxWork;
import dev.sluice.internal.borrow.Jta;
import dev.sluice.internal.borrow.Purpose;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The calls that {@link Transactable} adds. */
abstract class AbstractTransactable extends AbstractQueryable implements Transactable {
  @Override
  public void ping() {
    call(
        Purpose.CALL,
        null,
        (connection, deadline) -> {
          connection.ping(deadline);
          return true;
        });
  }

  @Override
  public final Tx begin() {
    return begin(TxOptions.DEFAULT);
  }

  @Override
  public final Tx begin(TxOptions options) {
    if (options.attempts() > 1) {
      throw new IllegalArgumentException("Only a block can run again. Use inTransaction to retry.");
    }
    try {
      if (origin().jta().openKey() != null) {
        throw Jta.refuses("begin() or inTransaction", origin().name());
      }
    } catch (SQLException e) {
      throw failure(e);
    }
    return hold(
        Purpose.TX,
        null,
        (connection, deadline) -> {
          connection.begin(options, deadline);
          return new TxHandle(connection, callOptions());
        });
  }

  @Override
  public final <T extends @Nullable Object, X extends Exception> T inTransaction(TxWork<T, X> work)
      throws X {
    return inTransaction(TxOptions.DEFAULT, work);
  }

  @Override
  public final <T extends @Nullable Object, X extends Exception> T inTransaction(
      TxOptions options, TxWork<T, X> work) throws X {
    return options.attempts() == 1
        ? runOnce(options, work)
        : Retries.run(options, callOptions(), () -> runOnce(options.retrying(1), work));
  }

  private <T extends @Nullable Object, X extends Exception> T runOnce(
      TxOptions options, TxWork<T, X> work) throws X {
    try (TxHandle tx = (TxHandle) begin(options)) {
      T result = work.run(tx);
      if (!tx.wasEndedByCaller()) {
        tx.commit();
      }
      return result;
    }
  }
}
