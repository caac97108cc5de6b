package dev.sluice.internal.sql;

import dev.sluice.TxOptions;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.borrow.Demarcation;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.sqltext.SqlTraits;
import java.sql.SQLException;

/** Runs the several statements of one call so that all of their work is stored, or none. */
final class AllOrNothing {
  private static final String SAVEPOINT = "sluice_batch";

  private AllOrNothing() {}

  /** Runs {@code work} in the current transaction, or else in one that ends {@code connection}. */
  static <T> T run(ApiHandle connection, Deadline deadline, JdbcCall<T> work) throws SQLException {
    return connection.locked(deadline, runner -> run(connection, runner, deadline, work));
  }

  private static <T> T run(
      ApiHandle connection, StatementRunner runner, Deadline deadline, JdbcCall<T> work)
      throws SQLException {
    runner.checkContext(SqlTraits.WRITE, deadline);
    boolean isOutside = runner.transaction().isAutoCommit();
    boolean isRaw = isOutside && isInRawTransaction(connection.borrow().name(), runner, deadline);
    JdbcAction undo =
        isRaw
            ? runner.call(
                deadline, null, () -> runner.dialect().transactions().setRawSavepoint(SAVEPOINT))
            : null;
    if (isOutside && !isRaw) {
      connection.begin(TxOptions.DEFAULT, deadline);
    }
    long statementsBefore = runner.statementCount();
    T result;
    try {
      result = work.call();
    } catch (SQLException | RuntimeException | Error e) {
      // The database might commit the statements that got through.
      if (undo != null) {
        runner.tidyOrDrop(connection.callOptions(), undo);
      }
      if (runner.statementCount() != statementsBefore) {
        connection.setRollbackOnly(
            e instanceof SQLException failure
                ? failure
                : new SQLException(
                    e.toString(),
                    e.getCause() instanceof SQLException own ? own.getSQLState() : null,
                    e));
      }
      if (isOutside && !isRaw) {
        rollBack(connection, e);
      }
      throw e;
    }
    if (isOutside && !isRaw) {
      connection.commitAndEnd(deadline);
    }
    return result;
  }

  /**
   * Work that stays stored matters more to the caller than the failure that led to the rollback.
   */
  private static void rollBack(ApiHandle connection, Throwable failure) throws SQLException {
    try {
      connection.rollBackAndEnd(true);
    } catch (SQLException e) {
      if (Failures.hasState(e, Demarcation.STAYS_STORED)) {
        throw Failures.of(e.getMessage() + " " + failure.getMessage(), e.getSQLState(), failure);
      }
      failure.addSuppressed(e);
    }
  }

  /** A wrong guess would either store half of the work, or commit the caller's transaction. */
  private static boolean isInRawTransaction(
      PoolName pool, StatementRunner runner, Deadline deadline) throws SQLException {
    if (!runner.transaction().mayBeRaw()) {
      return false;
    }
    runner.drainRows(deadline);
    return runner
        .call(deadline, null, runner.dialect().transactions()::isInRawTransaction)
        .orElseThrow(
            () ->
                pool.failure(
                    "after SQL such as BEGIN or SET AUTOCOMMIT, this driver does not show whether a transaction is open, so this call could be half stored. Nothing was sent. Use begin() or inTransaction() instead of that SQL.",
                    "25000"));
  }
}
