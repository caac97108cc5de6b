package dev.sluice.internal.dialect.postgres;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.LoginContext;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.TransactionPooler;
import dev.sluice.internal.sqltext.Residue;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** PostgreSQL behind PgBouncer in transaction mode, or behind another proxy that works that way. */
final class PgBouncer implements TransactionPooler {
  private static final int ROUNDS = 12;
  private static final int PATIENCE_MILLIS = 2000;

  private final PostgresReset reset;
  private final Dialect dialect;

  /** Whether initSql sets what only a transaction's start takes from the session. */
  private boolean initSqlSetsMode;

  private boolean isReadOnly;

  PgBouncer(PostgresReset reset) {
    this.reset = reset;
    dialect = reset.dialect;
  }

  /**
   * Finds out once for the pool whether the proxy gives each client a session of its own. Two
   * clients take turns, and under transaction pooling they soon meet the same session, or a new
   * one.
   */
  static boolean keepsSessions(LoginContext login, Connection first, JdbcCall<Connection> another) {
    Boolean known = login.proxyKeepsSessions;
    if (known != null) {
      return known;
    }
    try (Connection second = another.call()) {
      second.setNetworkTimeout(Runnable::run, PATIENCE_MILLIS);
      int own = sessionOf(first);
      int others = sessionOf(second);
      boolean keeps = own != others;
      for (int round = 0; keeps && round < ROUNDS; round++) {
        // Twice in a row, since a round robin over two sessions would keep pace with two clients.
        List<Integer> sessions = List.of(sessionOf(first), sessionOf(first), sessionOf(second));
        keeps = sessions.equals(List.of(own, own, others));
      }
      login.proxyKeepsSessions = keeps;
      return keeps;
    } catch (SQLException cannotTell) {
      return false;
    }
  }

  private static int sessionOf(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("select pg_catalog.pg_backend_pid()")) {
      row.next();
      return row.getInt(1);
    }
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

  /** Sluice has no plans of its own here, so all that are there can go. */
  String resetSql(Residue residue) {
    return (residue.isAtLeast(Residue.FUNCTION) ? "deallocate all; " : "") + reset.sql();
  }

  /** Deferred triggers run first, since they may need the state, or leave more. */
  String beforeCommit(Residue residue) {
    return "set constraints all immediate; " + resetSql(residue);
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
    dialect.execute("rollback; " + resetSql(residue));
  }
}
