package dev.sluice.internal.dialect.mysql;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.dialect.BulkTable;
import dev.sluice.internal.dialect.CancelRules;
import dev.sluice.internal.dialect.Catalog;
import dev.sluice.internal.dialect.Cluster;
import dev.sluice.internal.dialect.ConstraintNames;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Failure;
import dev.sluice.internal.dialect.Failure.Reason;
import dev.sluice.internal.dialect.HostList;
import dev.sluice.internal.dialect.InformationSchema;
import dev.sluice.internal.dialect.Pipelining;
import dev.sluice.internal.dialect.Product;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.dialect.ResultRules;
import dev.sluice.internal.dialect.RidingReset;
import dev.sluice.internal.dialect.Transactions;
import dev.sluice.internal.sqltext.EmptyList;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.sqltext.Syntax.Rule;
import dev.sluice.internal.sqltext.Trait;
import dev.sluice.internal.values.MySqlValues;
import dev.sluice.internal.values.ZoneCache;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** What MySQL and MariaDB share. Either driver can reach either server. */
public abstract class MySqlFamily extends Dialect {
  public static final Syntax SYNTAX =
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

  /**
   * Galera gives this error, whose usual text is "Unknown command", on a node without its cluster.
   */
  private static final int NODE_NOT_READY = 1047;

  private static final int READ_ONLY_MODE = 1836;
  private static final int LOCK_WAIT_TIMEOUT = 1205;

  private static final int RECORD_CHANGED = 1020;
  static final int INCOMPLETE_ROLLBACK = 1196;
  static final String STAYS_STORED =
      "it changed a table that has no transactions, such as a MyISAM one";

  /** The bit of the server's status that says that a tracked variable has changed. */
  static final int STATE_CHANGED = 1 << 14;

  /** A name may also be that of the schema which qualifies another. */
  static final String VIEWS_AND_FUNCTIONS =
      """
      select convert(table_name using utf8mb4), convert(%s using utf8mb4) from information_schema.views
      where table_schema in (database(), :names) and table_name in (:names)
      union all select convert(routine_name using utf8mb4), '' from information_schema.routines
      where routine_schema in (database(), :names) and routine_name in (:names) and routine_type = 'FUNCTION'
      """;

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

  /** ProxySQL stops routing a session's reads at any SET of which it cannot keep track. */
  final boolean isBehindProxySql;

  final String version;
  private @Nullable Pipelining pipelining;
  private boolean isStrict;

  MySqlFamily(Connection connection, ZoneCache zones) throws SQLException {
    super(
        connection,
        SYNTAX,
        Quirk.ROLLS_BACK_AT_CLOSE,
        Quirk.SWITCHES_COST_ROUND_TRIPS,
        Quirk.TELLS_OF_ROLLBACKS,
        Quirk.READS_WHOLE_RESULTS,
        Quirk.STREAMS_ALONE);
    // MariaDB may put a version of MySQL's in front of its own.
    version = connection.getMetaData().getDatabaseProductVersion().replaceFirst("^5\\.5\\.5-", "");
    isMariaDbServer = version.contains("MariaDB");
    if (!isMariaDbServer) {
      add(Quirk.RECOVERY_NEEDS_GRANT);
    }
    if (isMariaDbServer ? !isAtLeast(10, 5) : !isAtLeast(5, 7)) {
      throw new SQLException(
          "Sluice needs MySQL 5.7 or MariaDB 10.5 or later, but the url property leads to "
              + version,
          "0A000");
    }
    // ProxySQL itself answers this very text.
    isBehindProxySql = strings("select @@version_comment limit 1").get(0).contains("ProxySQL");
    // TiDB refuses a read-only transaction. Sluice then refuses writes by their words.
    if (!version.contains("TiDB")) {
      add(Quirk.ENFORCES_READ_ONLY);
    }
    MySqlTransactions transactions = new MySqlTransactions(this);
    use(transactions);
    use(new MySqlReset(this, transactions));
    use(new MySqlValues(this::strings, zones, connection));
  }

  final boolean isAtLeast(int major, int minor) {
    String[] numbers = version.split("\\D+", 3);
    int own = Integer.parseInt(numbers[0]);
    return own > major || (own == major && Integer.parseInt(numbers[1]) >= minor);
  }

  @Override
  public Catalog catalog() {
    return new InformationSchema(this, VIEWS_AND_FUNCTIONS);
  }

  @Override
  public Cluster newCluster() {
    return new MySqlCluster(this, isMariaDbServer);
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
        || e.getErrorCode() == NODE_NOT_READY
        || super.refusesWrites(e);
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
  public boolean hadNothingToCommit(XAException e) {
    return e.errorCode == XAException.XA_RBROLLBACK;
  }

  @Override
  public void initialized() throws SQLException {
    List<String> row = rows("select @@sql_mode, connection_id()").get(0);
    follow(Rule.BACKSLASH_ESCAPES, !row.get(0).contains("NO_BACKSLASH_ESCAPES"));
    knownAs(row.get(1));
    pipelining = newPipelining(row.get(0));
    isStrict = row.get(0).contains("STRICT_");
  }

  @Override
  public @Nullable Pipelining pipelining() {
    return pipelining;
  }

  /** In a lax mode, an insert of several rows would store a default in place of a refused NULL. */
  @Override
  public boolean insertsRowsTogether() {
    return isStrict;
  }

  /** Unlike a query, this needs no privilege to select. */
  @Override
  public BulkTable describeTable(String name) throws SQLException {
    return new BulkTable(strings("show columns from " + name));
  }

  // What differs between the two drivers

  abstract @Nullable Pipelining newPipelining(String sqlMode) throws SQLException;

  /** Returns whether JDBC's read-only flag makes the session refuse writes. */
  abstract boolean enforcesReadOnlyFlag();

  /** Tells the driver of a switch that SQL has made. */
  abstract void noteAutoCommit(boolean on) throws SQLException;

  /** See {@link Transactions#isInRawTransaction}. */
  abstract Optional<Boolean> isInRawTransaction() throws SQLException;

  /** Returns the warnings of the last statement. */
  abstract @Nullable SQLWarning lastWarnings() throws SQLException;

  /** Returns whether the last answer had the bit {@link #STATE_CHANGED}. */
  abstract boolean reportsChangedState() throws SQLException;

  /** Returns the SQL that the driver's own options had it run at login. */
  abstract String driversLoginSql() throws SQLException;

  abstract boolean preparesOnServer();

  /** Returns false where a wrapper hides the driver's way to the protocol's reset. */
  abstract boolean canReset();

  /** Sends the protocol's reset and then {@code statements}. */
  abstract void resetAndRun(List<String> statements) throws SQLException;

  /** Returns null where the driver cannot send a command before the last is answered. */
  @Nullable RidingReset newRidingReset(MySqlReset of) {
    return null;
  }

  class Cancels extends CancelRules {
    Cancels(String queryTimeoutState) {
      super(connection, queryTimeoutState);
    }

    /** {@code isValid} would replace the network timeout. */
    @Override
    public boolean answers(int seconds) throws SQLException {
      execute("do 0");
      return true;
    }

    /**
     * A kill that found the session idle may still end its next statement: let that be this one.
     */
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
  }

  /** Rows come down the wire unasked, and are in the way of all else until they are read. */
  abstract class Results extends ResultRules {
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
      if (((sql.has(Trait.SEVERAL) && !sql.has(Trait.BATCH)) || sql.has(Trait.RUNS_PROCEDURE))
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
