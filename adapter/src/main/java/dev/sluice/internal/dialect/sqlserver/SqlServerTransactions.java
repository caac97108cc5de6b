package dev.sluice.internal.dialect.sqlserver;

import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Transactions on SQL Server. With auto-commit off, a write after the server has ended a
 * transaction quietly begins another. So each transaction's id is noted at its start, and checked
 * after a failure and before the commit.
 */
final class SqlServerTransactions extends Transactions {
  /**
   * Bit 2 is IMPLICIT_TRANSACTIONS, under which BEGIN opens two levels. It is off in an XA branch,
   * which has begun already.
   */
  private static final String BEGIN =
      """
      if @@trancount = 0 and @@options & 2 = 2 begin begin tran if @@trancount = 2 commit tran end \
      select current_transaction_id()""";

  private static final String STATE = "select current_transaction_id(), xact_state(), @@trancount";
  private static final int SNAPSHOT = 0x1000;

  /** What is known of the transaction that {@link #begin} found. */
  private enum Fate {
    OPEN,
    UNDONE_BY_A_FAILURE,
    /** By a procedure or a trigger, and with a commit for all that can be told. */
    ENDED_UNHEARD
  }

  private String transactionId = "";
  private Fate fate = Fate.OPEN;

  SqlServerTransactions(Dialect dialect) {
    super(dialect);
  }

  /** The driver knows only of a level that was set through it. */
  @Override
  public int isolation() throws SQLException {
    String query =
        "select transaction_isolation_level from sys.dm_exec_sessions where session_id = @@spid";
    return switch (dialect.strings(query).get(0)) {
      case "1" -> Connection.TRANSACTION_READ_UNCOMMITTED;
      case "3" -> Connection.TRANSACTION_REPEATABLE_READ;
      case "4" -> Connection.TRANSACTION_SERIALIZABLE;
      case "5" -> SNAPSHOT;
      default -> Connection.TRANSACTION_READ_COMMITTED;
    };
  }

  /** It has no read-only transaction. */
  @Override
  protected void switchAccess(Mode from, Mode to) throws SQLException {
    switchFlagAlone(from, to);
  }

  @Override
  public boolean needsBegin(Mode mode) {
    return !mode.autoCommit();
  }

  @Override
  public void begin(Mode mode) throws SQLException {
    fate = Fate.OPEN;
    transactionId = "";
    transactionId = dialect.strings(BEGIN).get(0);
  }

  @Override
  public Optional<Boolean> isInRawTransaction() throws SQLException {
    return Optional.of(
        !dialect.strings("select @@trancount + (@@options & 2)").equals(List.of("0")));
  }

  /** Under XACT_ABORT, which a trigger has on, any failure does. */
  @Override
  public boolean wasUndoneBy(SQLException e) {
    try {
      if (fate == Fate.OPEN && (super.wasUndoneBy(e) || !isStillOpen(state()))) {
        fate = Fate.UNDONE_BY_A_FAILURE;
      }
      return fate != Fate.OPEN;
    } catch (SQLException cannotTell) {
      return true;
    }
  }

  private List<String> state() throws SQLException {
    return dialect.rows(STATE).get(0);
  }

  private boolean isStillOpen(List<String> state) {
    return state.get(0).equals(transactionId) && state.get(1).equals("1");
  }

  /** An XA branch that the server has ended fails to prepare. */
  @Override
  public void checkAlive(boolean xa) throws SQLException {
    if (xa || transactionId.isEmpty()) {
      return;
    }
    List<String> state = state();
    if (hasEnded(state)) {
      throw new SQLException("the database has ended it.", "40000");
    } else if (!state.get(2).equals("1")) {
      // The driver's commit would only close the inner level.
      throw new SQLException("a BEGIN TRANSACTION inside it has had no COMMIT.", "25000");
    }
  }

  private boolean hasEnded(List<String> state) {
    if (fate == Fate.OPEN && !isStillOpen(state)) {
      fate = Fate.ENDED_UNHEARD;
    }
    return fate != Fate.OPEN;
  }

  @Override
  public @Nullable String rollBack(boolean hasWritten) throws SQLException {
    if (hasWritten && fate == Fate.OPEN && !transactionId.isEmpty()) {
      hasEnded(state());
    }
    super.rollBack(hasWritten);
    return hasWritten ? whatRollbackLeft() : null;
  }

  @Override
  public @Nullable String whatRollbackLeft() {
    return fate == Fate.ENDED_UNHEARD ? "a procedure has ended it, perhaps with a commit" : null;
  }

  @Override
  public JdbcAction setRawSavepoint(String name) throws SQLException {
    dialect.execute("save transaction " + name);
    return () -> dialect.execute("rollback transaction " + name);
  }
}
