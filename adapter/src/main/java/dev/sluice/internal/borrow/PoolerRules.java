package dev.sluice.internal.borrow;

import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.connection.Property;
import dev.sluice.internal.connection.SessionState;
import dev.sluice.internal.connection.Transaction;
import dev.sluice.internal.connection.Transaction.Control;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.Transactions;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Runs a statement behind a transaction pooler, where only a transaction keeps two steps on one
 * session. Whatever a statement needs, or may leave, has to begin and end inside one.
 */
public final class PoolerRules {
  private PoolerRules() {}

  /** Runs a statement that has been admitted, and whose reset cannot ride with it. */
  static <T extends @Nullable Object> T run(
      StatementRunner runner,
      Deadline deadline,
      SqlTraits sql,
      Statement statement,
      JdbcCall<T> work)
      throws SQLException {
    Transaction transaction = runner.transaction();
    boolean begins = sql.has(Trait.OPENS_TRANSACTION);
    boolean ends = sql.kind() == SqlTraits.Kind.END_TRANSACTION;
    if (sql.has(Trait.SEVERAL) && (begins || ends)) {
      throw refusal(
          runner,
          "a text of several statements cannot begin or end a transaction. Use begin(), or send them one at a time.");
    } else if (begins || ends) {
      return beginOrEnd(runner, deadline, sql, statement, work);
    } else if (transaction.control() != Control.AUTO || transaction.mayBeRaw()) {
      return runner.send(deadline, sql, statement, work);
    } else if (sql.residue().isAtLeast(Residue.OBJECTS) && !runner.borrow.isLastUse()) {
      throw refusal(
          runner,
          "what this statement sets would go to other clients, and not to this handle's next statement. Run it inside a transaction, use withSessionValues, or connect without the pooler.");
    } else if (sql.residue().isAtLeast(Residue.OBJECTS) && sql.has(Trait.RUNS_ALONE)) {
      throw refusal(
          runner,
          "this statement would take the pooler's own settings from other clients. Leave it out: Sluice resets the session in each transaction.");
    } else if (!transaction.needsOwnTransaction(sql)) {
      return runner.send(deadline, sql, statement, work);
    }
    // Its rows must all have come by the commit.
    int fetchSize = statement.getFetchSize();
    statement.setFetchSize(0);
    // JDBC's read-only flag has no effect under auto-commit, and would have in this transaction.
    boolean isFlagged = transaction.modes().wanted().access() == Mode.Access.READ_ONLY_FLAG;
    try {
      if (isFlagged) {
        runner.changeMode(deadline, mode -> mode.withAccess(Mode.Access.READ_WRITE));
      }
      return runner.inHiddenTransaction(
          deadline, () -> runner.send(deadline, sql, statement, work));
    } finally {
      statement.setFetchSize(fetchSize);
      if (isFlagged && runner.borrow.works()) {
        runner.changeMode(Deadline.NONE, mode -> mode.withAccess(Mode.Access.READ_ONLY_FLAG));
      }
    }
  }

  /** Runs SQL's own BEGIN, COMMIT or ROLLBACK. */
  private static <T extends @Nullable Object> T beginOrEnd(
      StatementRunner runner,
      Deadline deadline,
      SqlTraits sql,
      Statement statement,
      JdbcCall<T> work)
      throws SQLException {
    Transaction transaction = runner.transaction();
    Transactions rules = runner.dialect().transactions();
    if (sql.kind() == SqlTraits.Kind.END_TRANSACTION && rules.isInRawTransaction().orElse(true)) {
      boolean rollsBack = sql.has(Trait.ROLLS_BACK) || rules.isKnownToHaveFailed();
      try {
        runner.act(
            deadline, rollsBack ? transaction::rollBackAndReset : transaction::resetAheadOfCommit);
      } catch (SQLException e) {
        // The COMMIT itself would have met that deferred constraint, and ended the transaction.
        runner.tidyOrDrop(CallOptions.NONE, transaction::rollBackAndReset);
        transaction.ran(sql, e);
        throw e;
      }
    }
    T result = runner.send(deadline, sql, statement, work);
    if (sql.has(Trait.OPENS_TRANSACTION) && transaction.control() == Control.AUTO) {
      runner.act(deadline, transaction::sendBeginning);
    }
    return result;
  }

  /** Keeps a schema for the handle's transactions, each of which is then given it. */
  static void setSchema(StatementRunner runner, Deadline deadline, @Nullable String schema)
      throws SQLException {
    SessionState session = runner.connection().session();
    Map<String, String> values = new TreeMap<>(session.values());
    values.compute(
        "search_path",
        (name, old) -> schema == null ? null : '"' + schema.replace("\"", "\"\"") + '"');
    session.wantValues(values);
    if (runner.transaction().hasStarted() || runner.transaction().mayBeRaw()) {
      runner.change(Property.SCHEMA, deadline, () -> runner.connection().jdbc().setSchema(schema));
    }
  }

  /** Throws if SQL on the driver's own objects would run without what a transaction is given. */
  public static void checkUnwrappedSql(StatementRunner runner) throws SQLException {
    Transaction transaction = runner.transaction();
    if (runner.dialect().sharesSession()
        && transaction.control() == Control.AUTO
        && !transaction.mayBeRaw()
        && transaction.needsOwnTransaction(SqlTraits.READ)) {
      throw refusal(
          runner,
          "only a transaction has initSql's settings, the schema and the session values. Use the unwrapped connection inside one.");
    }
  }

  private static SQLException refusal(StatementRunner runner, String why) {
    return runner
        .pool
        .name()
        .failure(
            "behind a transaction pooler such as PgBouncer, " + why + " Nothing was sent.",
            "0A000");
  }
}
