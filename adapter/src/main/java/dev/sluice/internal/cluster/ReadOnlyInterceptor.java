package dev.sluice.internal.cluster;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.borrow.StatementInterceptor;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.connection.Transaction;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.sqltext.SqlTraits;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;

/** Keeps one handle from writing, on the primary as on a standby. The borrow's lock guards it. */
final class ReadOnlyInterceptor implements StatementInterceptor {
  private final PoolName pool;
  private final BooleanSupplier ownsSession;

  /** Creates one that makes the session read-only only while no other work shares that. */
  ReadOnlyInterceptor(PoolName pool, BooleanSupplier ownsSession) {
    this.pool = pool;
    this.ownsSession = ownsSession;
  }

  @Override
  public void admit(StatementRunner runner, SqlTraits sql, Deadline deadline) throws SQLException {
    if (sql.kind() == SqlTraits.Kind.ROLLBACK_TO) {
      return;
    } else if (sql.kind() != SqlTraits.Kind.READ) {
      throw refusal("this statement is no plain query");
    } else if (sql.onlyReads() && runner.transaction().isAutoCommit()) {
      return;
    } else if (!databaseRefuses(runner, deadline) && runner.mayWrite(sql, deadline)) {
      throw refusal("this query calls a function that is not declared to only read");
    }
  }

  /** Has the database refuse writes if it still can, and returns whether it does. */
  private boolean databaseRefuses(StatementRunner runner, Deadline deadline) throws SQLException {
    Transaction transaction = runner.transaction();
    if (!runner.dialect().has(Quirk.ENFORCES_READ_ONLY)) {
      return false;
    } else if (transaction.modes().wanted().access() == Mode.Access.READ_ONLY) {
      return true;
    } else if (transaction.hasStarted() || !ownsSession.getAsBoolean()) {
      return false;
    }
    runner.changeMode(deadline, mode -> mode.withAccess(Mode.Access.READ_ONLY));
    return true;
  }

  private SQLException refusal(String why) {
    return pool.failure(
        "replica() is read-only, and " + why + ". Run it on the Database itself.", "25006");
  }
}
