package dev.sluice.internal.dialect;

import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.dialect.Failure.Reason;
import dev.sluice.internal.sqltext.EmptyList;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.sqltext.Syntax.Rule;
import dev.sluice.internal.sqltext.Trait;
import dev.sluice.internal.values.MySqlValues;
import dev.sluice.internal.values.ValueMapping;
import dev.sluice.internal.values.ZoneCache;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** What MySQL and MariaDB share. Either driver can reach either server. */
abstract class MySqlFamily extends Dialect {
  static final Syntax SYNTAX =
      Syntax.of(Rule.MYSQL_COMMENTS, Rule.BACKSLASH_ESCAPES, Rule.ROUTINES_END)
          .with(EmptyList.SUBQUERY)
          .committingAt(
              "(?!(create|drop) (or replace )?temporary |drop prepare )("
                  + DDL
                  + "|(optimize|repair|check|flush|lock|reset|cache|install|uninstall) "
                  + "|analyze (\\w+ )?tables? |load index |set (password|default role) )");

  private static final int CONNECTION_KILLED = 1927;
  private static final int SERVER_SHUTDOWN = 1053;
  private static final int READ_ONLY_OPTION = 1290;
  private static final int READ_ONLY_MODE = 1836;
  private static final int LOCK_WAIT_TIMEOUT = 1205;
  private static final int LOCK_TABLE_FULL = 1206;
  private static final int RECORD_CHANGED = 1020;
  static final int INCOMPLETE_ROLLBACK = 1196;

  /** What the driver set at login, as assignments. A reset would put the global values back. */
  private static final String MARIADB_LOGIN_VARIABLES =
      """
      select concat('@@session.', variable_name, '=',
        if(variable_type like '%INT%' or variable_type = 'DOUBLE', session_value, quote(session_value)))
      from information_schema.system_variables
      where variable_scope = 'SESSION' and read_only = 'NO' and not session_value <=> global_value
        and variable_name <> 'MAX_USER_CONNECTIONS'
      order by variable_name
      """;

  /** What a reset keeps. */
  private static final String IDENTITY = "select database(), current_role()";

  /** What the two drivers share before there is a connection. */
  abstract static class FamilyProduct extends Product {
    private static final int SERVER_FULL = 1040;
    private static final int USER_FULL = 1203;
    private static final int ACCOUNT_LIMIT = 1226;

    FamilyProduct(String scheme, String name, String xaDataSourceClass, Factory factory) {
      super(scheme, name, xaDataSourceClass, factory);
    }

    /** An account also has limits by the hour, which are not worth a wait. */
    @Override
    public final boolean isFull(SQLException e) {
      return e.getErrorCode() == SERVER_FULL
          || e.getErrorCode() == USER_FULL
          || (e.getErrorCode() == ACCOUNT_LIMIT
              && String.valueOf(e.getMessage()).contains("max_user_connections"));
    }

    @Override
    public final HostList hosts(String url, Map<String, String> properties) {
      return HostList.ofMySql(url, properties);
    }
  }

  final boolean isMariaDbServer;
  private final MySqlValues values;
  private final List<String> loginVariables;
  private List<String> identity = List.of();

  MySqlFamily(Connection connection, ZoneCache zones, String setUp) throws SQLException {
    super(connection, SYNTAX);
    isMariaDbServer = connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
    values = new MySqlValues(this::strings, zones, connection);
    if (!setUp.isEmpty()) {
      execute(setUp);
    }
    loginVariables = isMariaDbServer ? strings(MARIADB_LOGIN_VARIABLES) : mySqlLoginVariables();
  }

  private List<String> mySqlLoginVariables() throws SQLException {
    Map<String, String> global = new HashMap<>();
    rows("show global variables").forEach(row -> global.put(row.get(0), row.get(1)));
    List<String> assignments = new ArrayList<>();
    for (List<String> row : rows("show session variables")) {
      String name = row.get(0);
      String value = row.get(1);
      if (!global.getOrDefault(name, value).equals(value)
          && !name.matches(".*_database|gtid_.*|max_user_connections")) {
        String quoted = "'" + value.replace("'", "''") + "'";
        boolean isNull = value.isEmpty() && name.equals("character_set_results");
        assignments.add(
            "@@session.%s=%s"
                .formatted(name, isNull ? "null" : value.matches("[0-9.]+") ? value : quoted));
      }
    }
    return assignments;
  }

  /** Only a reset makes MariaDB forget a sequence's value. */
  @Override
  public SqlTraits scan(String sql) {
    SqlTraits text = super.scan(sql);
    return text.has(Trait.MAKES_KEY) && isMariaDbServer
        ? text.with(Set.of(Trait.LEAVES_STATE))
        : text;
  }

  @Override
  public Catalog catalog() {
    return new MySqlCatalog(connection, this::scan);
  }

  @Override
  public Cluster newCluster() {
    return new MySqlCluster(this, isMariaDbServer);
  }

  @Override
  public ValueMapping values() {
    return values;
  }

  @Override
  public boolean isFatal(SQLException e) {
    return e.getErrorCode() == CONNECTION_KILLED
        || e.getErrorCode() == SERVER_SHUTDOWN
        || super.isFatal(e);
  }

  @Override
  public boolean refusesWrites(SQLException e) {
    // 1290 stands for any option that forbids a statement.
    return (e.getErrorCode() == READ_ONLY_OPTION
            && String.valueOf(e.getMessage()).contains("read-only"))
        || e.getErrorCode() == READ_ONLY_MODE
        || super.refusesWrites(e);
  }

  @Override
  public boolean undidTransaction(SQLException e) {
    try {
      return switch (e.getErrorCode()) {
        case LOCK_TABLE_FULL, RECORD_CHANGED -> true;
        case LOCK_WAIT_TIMEOUT ->
            !strings("select @@innodb_rollback_on_timeout + 0").equals(List.of("0"));
        default -> super.undidTransaction(e);
      };
    } catch (SQLException cannotTell) {
      return true;
    }
  }

  /** A name stands after any value that the message quotes. MySQL puts the table before a key's. */
  @Override
  public @Nullable Failure failureOf(SQLException e) {
    return switch (e.getErrorCode()) {
      case 1022, 1062, 1586 ->
          Failure.named(
              Reason.UNIQUE,
              e,
              isMariaDbServer ? ConstraintNames.MARIADB_UNIQUE : ConstraintNames.MYSQL_UNIQUE);
      case 1216, 1217, 1451, 1452 ->
          Failure.named(Reason.FOREIGN_KEY, e, ConstraintNames.MYSQL_FOREIGN_KEY);
      case 3819, 4025 -> Failure.named(Reason.CHECK, e, ConstraintNames.MYSQL_CHECK);
      case 1364 -> Failure.of(Reason.OTHER_CONSTRAINT);
      case 1213 -> Failure.of(Reason.DEADLOCK);
      case RECORD_CHANGED -> Failure.of(Reason.SERIALIZATION);
      case LOCK_WAIT_TIMEOUT, 3572 -> Failure.of(Reason.LOCK_TIMEOUT);
      default -> super.failureOf(e);
    };
  }

  @Override
  public void setValues(Map<String, String> values) throws SQLException {
    execute(
        values.keySet().stream()
            .map(name -> "@`" + name + "` = ?")
            .collect(Collectors.joining(", ", "set ", "")),
        values.values());
  }

  @Override
  public boolean tellsOfRollbacks() {
    return true;
  }

  /** A driver goes by the level that it last heard of, which a reset outdates. */
  @Override
  public int isolation() throws SQLException {
    String variable = isMariaDbServer ? "@@tx_isolation" : "@@transaction_isolation";
    return switch (strings("select " + variable).get(0)) {
      case "READ-UNCOMMITTED" -> Connection.TRANSACTION_READ_UNCOMMITTED;
      case "READ-COMMITTED" -> Connection.TRANSACTION_READ_COMMITTED;
      case "SERIALIZABLE" -> Connection.TRANSACTION_SERIALIZABLE;
      default -> Connection.TRANSACTION_REPEATABLE_READ;
    };
  }

  @Override
  public void setIsolation(int level) throws SQLException {
    execute("set session transaction isolation level " + isolationName(level));
  }

  @Override
  public @Nullable JdbcAction beginReadOnly() throws SQLException {
    execute("start transaction read only");
    return null;
  }

  @Override
  public boolean ignoresReadOnly() {
    return false;
  }

  /** A procedure that fails keeps its earlier statements, which a rollback would undo. */
  @Override
  public void checkSavepoint(Savepoint savepoint) throws SQLException {
    execute("release savepoint `" + savepoint.getSavepointName() + "`");
  }

  /** Returns whether the last statement had the warning {@link #INCOMPLETE_ROLLBACK}. */
  abstract boolean warnedOfIncompleteRollback() throws SQLException;

  @Override
  public @Nullable String whatRollbackLeft() throws SQLException {
    return warnedOfIncompleteRollback()
        ? "it changed a table that has no transactions, such as a MyISAM one"
        : null;
  }

  @Override
  public boolean rollsBackAtClose() {
    return true;
  }

  @Override
  public boolean hadNothingToCommit(XAException e) {
    return e.errorCode == XAException.XA_RBROLLBACK;
  }

  /** {@code isValid} would replace the network timeout. */
  @Override
  public boolean answers(int seconds) throws SQLException {
    execute("do 0");
    return true;
  }

  /** A kill that found the session idle may still end its next statement: let that be this one. */
  @Override
  public void forgetCancel() throws SQLException {
    try {
      execute("do 0");
    } catch (SQLException e) {
      if (isFatal(e)) {
        throw e;
      }
    }
  }

  @Override
  public void initialized() throws SQLException {
    List<String> row = rows(IDENTITY + ", @@sql_mode, connection_id()").get(0);
    knownAs(row.get(3));
    identity = row.subList(0, 2);
    follow(Rule.BACKSLASH_ESCAPES, !row.get(2).contains("NO_BACKSLASH_ESCAPES"));
  }

  /** Sends the protocol's reset and then {@code statements}. Returns false if the driver cannot. */
  abstract boolean resetAndRun(List<String> statements) throws SQLException;

  @Override
  public boolean resetSession(Residue residue, String initSql) throws SQLException {
    String assignments = loginVariables.isEmpty() ? "" : "set " + String.join(", ", loginVariables);
    return resetAndRun(Stream.of(assignments, initSql).filter(sql -> !sql.isEmpty()).toList())
        && (residue != Residue.SETTINGS || rows(IDENTITY).get(0).equals(identity));
  }

  @Override
  public boolean canForgetKeys() {
    return true;
  }

  @Override
  public void forgetKeys() throws SQLException {
    execute("do last_insert_id(0)");
  }

  /** Rows come down the wire unasked, and are in the way of all else until they are read. */
  abstract class Results extends ResultRules {
    @Override
    public boolean alwaysStreams() {
      return false;
    }

    @Override
    public boolean streamsAlone() {
      return true;
    }

    /** With a fetch size, a write's or procedure's failure would wait behind its rows. */
    @Override
    public <T> T runToEnd(Statement statement, JdbcCall<T> work) throws SQLException {
      int fetchSize = statement.getFetchSize();
      if (fetchSize == 0) {
        return work.call();
      }
      statement.setFetchSize(0);
      try {
        return work.call();
      } finally {
        statement.setFetchSize(fetchSize);
      }
    }

    /**
     * For updatable rows each driver sends a query of its own, and takes the next result for the
     * answer.
     */
    @Override
    public void checkMayRun(Statement statement, SqlTraits sql) throws SQLException {
      if ((sql.has(Trait.SEVERAL) || sql.has(Trait.RUNS_PROCEDURE))
          && statement.getResultSetConcurrency() == ResultSet.CONCUR_UPDATABLE) {
        throw new SQLFeatureNotSupportedException(
            "This driver mixes up the results of a procedure or of several statements if they are updatable. Use CONCUR_READ_ONLY.",
            "0A000");
      }
    }

    @Override
    public KeySource keySource() {
      return isMariaDbServer ? KeySource.RETURNING : KeySource.AUTO_INCREMENT;
    }
  }
}
