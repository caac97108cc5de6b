package dev.sluice.internal.dialect.postgres;

import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.TransactionPooler;
import dev.sluice.internal.sqltext.Residue;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** PostgreSQL behind PgBouncer in transaction mode, or behind another proxy that works that way. */
final class PgBouncer implements TransactionPooler {
  private final PostgresReset reset;
  private final Dialect dialect;

  /** Whether initSql sets what only a transaction's start takes from the session. */
  private boolean initSqlSetsMode;

  private boolean isReadOnly;

  /** Removes what only a function or procedure leaves. Sluice has no plans of its own here. */
  private final String afterCode;

  PgBouncer(PostgresReset reset) throws SQLException {
    this.reset = reset;
    dialect = reset.dialect;
    // The dblink extension may be installed later.
    String disconnect = PostgresReset.DISCONNECT + "; ";
    afterCode = "deallocate all; " + (reset.isAllowed(disconnect) ? disconnect : "");
  }

  /**
   * Runs initSql in a transaction that leaves none of its state, and returns its isolation level.
   */
  int tryInitSql() throws SQLException {
    String defaults =
        "select current_setting('default_transaction_isolation'), current_setting('default_transaction_read_only')";
    List<String> before = dialect.rows(defaults).get(0);
    if (reset.initSql.isEmpty()) {
      return Mode.levelNamed(before.get(0));
    }
    dialect.execute("begin");
    reset.runInitSql();
    List<String> after = dialect.rows(defaults).get(0);
    commit(Residue.SETTINGS);
    initSqlSetsMode = !after.equals(before);
    isReadOnly = after.get(1).equals("on");
    return Mode.levelNamed(after.get(0));
  }

  @Override
  public boolean needsBegin(Mode mode) {
    return !reset.initSql.isEmpty()
        || mode.isolation() != reset.level()
        || (mode.autoCommit() && mode.access() == Mode.Access.READ_ONLY);
  }

  /** Returns what a transaction's start must say, which may be nothing. */
  String characteristics(Mode mode) {
    return (initSqlSetsMode || mode.isolation() != reset.level()
            ? " isolation level " + mode.isolationName()
            : "")
        + (isReadOnly || mode.access() == Mode.Access.READ_ONLY ? " read only" : "");
  }

  @Override
  public void begin(Mode mode, Map<String, String> values) throws SQLException {
    String characteristics = characteristics(mode);
    if (needsBegin(mode)) {
      dialect.execute(
          (characteristics.isEmpty() ? "" : "set transaction" + characteristics + ";")
              + reset.initSql);
    }
    if (!values.isEmpty()) {
      reset.setValues(values, true);
    }
  }

  private String afterCode(Residue residue) {
    return residue.isAtLeast(Residue.FUNCTION) ? afterCode : "";
  }

  /** Should this reset fail, its open transaction keeps the session from any other client. */
  String afterRollback(Residue residue) {
    return "begin; " + afterCode(residue) + reset.sql() + "; commit";
  }

  /** Deferred triggers run first, since they may need the state, or leave more. */
  String beforeCommit(Residue residue) {
    return "set constraints all immediate; " + afterCode(residue) + reset.sqlBeforeCommit();
  }

  @Override
  public void resetBeforeCommit(Residue residue) throws SQLException {
    dialect.execute(beforeCommit(residue));
  }

  @Override
  public void commit(Residue residue) throws SQLException {
    try (Statement statement = dialect.connection.createStatement()) {
      statement.execute(beforeCommit(residue) + "; commit");
      PostgresTransactions.checkDurable(statement.getWarnings());
    }
  }

  @Override
  public void rollBack(Residue residue) throws SQLException {
    dialect.execute("rollback; " + afterRollback(residue));
  }
}
