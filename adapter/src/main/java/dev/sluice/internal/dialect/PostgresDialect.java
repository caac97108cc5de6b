package dev.sluice.internal.dialect;

import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.Vendor;
import dev.sluice.internal.sqltext.EmptyList;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.sqltext.Syntax.Rule;
import dev.sluice.internal.values.PostgresValues;
import dev.sluice.internal.values.ValueMapping;
import java.lang.reflect.Method;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL through pgjdbc, directly or behind PgBouncer. */
final class PostgresDialect extends Dialect {
  static final Syntax SYNTAX =
      Syntax.of(
              Rule.NESTED_COMMENTS,
              Rule.ESCAPE_STRINGS,
              Rule.DOLLAR_QUOTES,
              Rule.FOLDS_DOWN,
              Rule.LOCAL_SETTINGS,
              Rule.END_COMMITS,
              Rule.ROUTINES_END,
              Rule.OWN_OPERATORS)
          .with(EmptyList.EMPTY_ARRAY);

  static final Product PRODUCT =
      new Product(
          "jdbc:postgresql:",
          "PostgreSQL",
          "org.postgresql.xa.PGXADataSource",
          (connection, zones) -> new PostgresDialect(connection)) {
        @Override
        void prepare(LoginRecipe login) throws SQLException {
          // The driver would log the password as a bad port.
          login.refuseLoginBeforeHost("This driver takes no login before the host.");
          login.movePasswordOutOfUrl();
          // Its loginTimeout would start a thread, and leave its socket open.
          login.offer("connectTimeout", login.timeoutSeconds());
          login.offerSocketTimeout("socketTimeout", login.timeoutSeconds());
          if (!login.mentions("application_name")) {
            login.offer("ApplicationName", login.poolName());
          }
        }

        /** PgBouncer has no SQLState for it. */
        @Override
        public boolean isFull(SQLException e) {
          return super.isFull(e)
              || (Failures.hasState(e, "08P01")
                  && String.valueOf(e.getMessage()).contains("no more connections allowed"));
        }

        @Override
        public HostList hosts(String url, Map<String, String> properties) {
          return HostList.ofPostgres(url, properties);
        }

        @Override
        Map<String, String> xaProperties(String url, Map<String, String> properties) {
          return asQuery(url, properties, text -> URLEncoder.encode(text, StandardCharsets.UTF_8));
        }
      };

  private final @Nullable Vendor driver;
  private final @Nullable Method transactionState;
  private final PostgresSession session;
  private final PostgresValues values;
  private final PostgresResults results;

  /** Behind a proxy, the level that each transaction is to be given, if not the session's. */
  private int level = UNCHANGED;

  private int sessionsLevel = UNCHANGED;

  private PostgresDialect(Connection connection) throws SQLException {
    super(connection, SYNTAX);
    driver = Vendor.of(connection, "org.postgresql.core.BaseConnection");
    transactionState = driver == null ? null : driver.method("getTransactionState");
    session = new PostgresSession(this, driver);
    values = new PostgresValues(this::strings, connection);
    results = new PostgresResults(this, driver);
    if (driver != null && !session.isShared()) {
      knownAs(driver.call("getBackendPID").toString());
    }
  }

  @Override
  public Catalog catalog() {
    return new PostgresCatalog(connection);
  }

  @Override
  public Cluster newCluster() {
    return new PostgresCluster(this);
  }

  @Override
  public ValueMapping values() {
    return values;
  }

  @Override
  public ResultRules results() {
    return results;
  }

  /**
   * The driver closes a connection that it has lost. A failure of class 08 that the server itself
   * reports is about another connection, such as dblink's. 57P ends this session.
   */
  @Override
  public boolean isFatal(SQLException e) {
    boolean isAboutAnother =
        Failures.hasState(e, "08")
            && !Failures.hasState(e, "08P01")
            && "ERROR".equals(serverSays(e, "getSeverity"));
    return isAboutAnother ? isClosed() : Failures.hasState(e, "57P") || super.isFatal(e);
  }

  /** Returns a field of the server's own message, if {@code e} has one. */
  private static @Nullable Object serverSays(SQLException e, String getter) {
    try {
      Object message = Vendor.of(e).call("getServerErrorMessage");
      return message == null ? null : Vendor.of(message).call(getter);
    } catch (SQLException notTheDrivers) {
      return null;
    }
  }

  @Override
  public @Nullable Failure failureOf(SQLException e) {
    Failure.Reason reason =
        switch (String.valueOf(e.getSQLState())) {
          case "40P01" -> Failure.Reason.DEADLOCK;
          case "55P03" -> Failure.Reason.LOCK_TIMEOUT;
          case "23001" -> Failure.Reason.FOREIGN_KEY;
          default -> Failure.byState(e);
        };
    return reason == null ? null : new Failure(reason, (String) serverSays(e, "getConstraint"));
  }

  /** It marks every row, and only its message has the number. Rewritten rows count in groups. */
  @Override
  public int failedRow(BatchUpdateException e, int rows) {
    Matcher entry = Pattern.compile("Batch entry (\\d+) ").matcher(String.valueOf(e.getMessage()));
    try {
      return entry.lookingAt()
              && driver != null
              && !(Boolean) driver.then("getQueryExecutor").call("isReWriteBatchedInsertsEnabled")
          ? Integer.parseInt(entry.group(1))
          : -1;
    } catch (SQLException anotherVersion) {
      return -1;
    }
  }

  @Override
  public void setValues(Map<String, String> values) throws SQLException {
    String one = "pg_catalog.set_config(?, ?, " + sharesSession() + ")";
    execute(
        "select " + String.join(", ", Collections.nCopies(values.size(), one)),
        values.entrySet().stream()
            .flatMap(each -> Stream.of(each.getKey(), each.getValue()))
            .toList());
  }

  /** This catches failures that Sluice did not see, as in a large object's stream. */
  @Override
  public boolean knowsTransactionFailed() throws SQLException {
    return "FAILED".equals(transactionState());
  }

  @Override
  public Optional<Boolean> isInRawTransaction() throws SQLException {
    return Optional.ofNullable(transactionState()).map(state -> !state.equals("IDLE"));
  }

  private @Nullable String transactionState() throws SQLException {
    return driver == null || transactionState == null
        ? null
        : Vendor.invoke(transactionState, driver.target()).toString();
  }

  @Override
  public void checkTransactionAlive(boolean xa) throws SQLException {
    execute("select 1");
  }

  @Override
  public String queryTimeoutState() {
    return "57014";
  }

  @Override
  public boolean setsIsolationPerTransaction() {
    return true;
  }

  @Override
  public int isolation() throws SQLException {
    return level != UNCHANGED ? level : super.isolation();
  }

  @Override
  public void setIsolation(int wanted) throws SQLException {
    if (!sharesSession()) {
      super.setIsolation(wanted);
      return;
    }
    isolationName(wanted);
    sessionsLevel = sessionsLevel == UNCHANGED ? super.isolation() : sessionsLevel;
    level = wanted == sessionsLevel ? UNCHANGED : wanted;
    if (level != UNCHANGED && isInRawTransaction().orElse(false)) {
      beginAt(level);
    }
  }

  @Override
  public boolean hasPrelude() {
    return level != UNCHANGED;
  }

  @Override
  public void transactionBegins() throws SQLException {
    beginAt(level);
  }

  @Override
  public boolean ignoresReadOnly() {
    return false;
  }

  @Override
  public boolean hasWritten() throws SQLException {
    return strings("select txid_current_if_assigned()").get(0) != null;
  }

  @Override
  public boolean rollsBackAtClose() {
    return true;
  }

  /**
   * {@code Statement.cancel} does nothing while rows are fetched, and on a silent network it makes
   * the statement's own thread wait for it, even after an abort.
   */
  @Override
  public void cancel(Statement statement) throws SQLException {
    if (driver == null) {
      super.cancel(statement);
    } else {
      driver.call("cancelQuery");
    }
  }

  @Override
  public void initialized() throws SQLException {
    if (driver != null) {
      follow(Rule.BACKSLASH_ESCAPES, !(Boolean) driver.call("getStandardConformingStrings"));
    }
  }

  @Override
  public boolean resetSession(Residue residue, String initSql) throws SQLException {
    session.reset("", initSql);
    return true;
  }

  @Override
  public boolean keepsStatementsAtReset() {
    return true;
  }

  @Override
  public boolean sharesSession() {
    return session.isShared();
  }

  /** Deferred triggers run first, since they may need the state, or leave more. */
  @Override
  public void resetAtEnd(boolean commits, String initSql) throws SQLException {
    session.reset(commits ? "set constraints all immediate;" : "rollback;", initSql);
  }

  @Override
  public boolean canForgetKeys() {
    return true;
  }

  @Override
  public void forgetKeys() throws SQLException {
    execute("discard sequences");
  }

  /** A plan whose columns have changed would fail its next transaction. The driver sees this. */
  @Override
  public void forgetPlans() throws SQLException {
    if (!sharesSession()) {
      execute("deallocate all");
    }
  }

  /**
   * {@code setSchema} replaces the whole search path, of which {@code getSchema} gives one entry.
   */
  @Override
  public JdbcAction saveSchema() throws SQLException {
    String path = strings("show search_path").get(0);
    return () -> execute("select set_config('search_path', ?, false)", List.of(path));
  }

  /**
   * During a COPY every other call waits inside the driver, where not even an abort reaches it.
   * Only a private field shows that, as seen in 42.7.
   */
  @Override
  public boolean isBlockedByUnwrappedWork() {
    try {
      return driver != null && driver.then("getQueryExecutor").peek("lockedFor") != null;
    } catch (SQLException anotherVersion) {
      return false;
    }
  }
}
