package dev.sluice.internal.dialect.postgres;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.dialect.BulkTable;
import dev.sluice.internal.dialect.CancelRules;
import dev.sluice.internal.dialect.Catalog;
import dev.sluice.internal.dialect.Cluster;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Failure;
import dev.sluice.internal.dialect.HostList;
import dev.sluice.internal.dialect.LoginRecipe;
import dev.sluice.internal.dialect.Pipelining;
import dev.sluice.internal.dialect.Product;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.sqltext.EmptyList;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.sqltext.Syntax.Rule;
import dev.sluice.internal.values.PostgresValues;
import java.lang.reflect.Method;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL through pgjdbc, directly or behind PgBouncer. */
public final class PostgresDialect extends Dialect {
  public static final Syntax SYNTAX =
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

  public static final Product PRODUCT =
      new Product(
          "jdbc:postgresql:",
          "PostgreSQL",
          "org.postgresql.xa.PGXADataSource",
          (connection, zones) -> new PostgresDialect(connection)) {
        @Override
        protected void prepare(LoginRecipe login) throws SQLException {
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

        /** PgBouncer has only its words for a server that it cannot reach. */
        @Override
        public boolean isDown(SQLException e) {
          return Stream.of("57P01", "57P02", "57P03").anyMatch(state -> Failures.hasState(e, state))
              || (Failures.hasState(e, "08P01")
                  && String.valueOf(e.getMessage())
                      .matches("(?s).*server (login has been failing|conn crashed|down).*"));
        }

        @Override
        public HostList hosts(String url, Map<String, String> properties) {
          return HostList.ofPostgres(url, properties);
        }

        @Override
        protected Map<String, String> xaProperties(String url, Map<String, String> properties) {
          return asQuery(url, properties, text -> URLEncoder.encode(text, StandardCharsets.UTF_8));
        }
      };

  private final @Nullable DriverReflection driver;
  private final @Nullable PostgresWire wire;
  private final @Nullable Pipelining pipelining;

  /** The driver's query executor, and its getter for the notifications that have already come. */
  private final @Nullable DriverReflection executor;

  private final @Nullable Method notifications;

  private PostgresDialect(Connection connection) throws SQLException {
    super(
        connection,
        SYNTAX,
        Quirk.ROLLS_BACK_AT_CLOSE,
        Quirk.LOBS_USE_SESSION,
        Quirk.SWITCHES_LOCALLY,
        Quirk.ENFORCES_READ_ONLY,
        Quirk.READS_WHOLE_RESULTS,
        Quirk.STREAMS_ONLY_IN_TRANSACTION,
        // So that rows can stream there too.
        Quirk.BRANCH_NEEDS_MANUAL_COMMIT,
        Quirk.COMMITS_SEVERAL_AS_ONE,
        Quirk.WRITES_NEED_EXECUTE,
        Quirk.GIVES_OUT_PARAMETERS_AS_ROW);
    driver = DriverReflection.of(connection, "org.postgresql.core.BaseConnection");
    executor = driver == null ? null : driver.then("getQueryExecutor");
    notifications = executor == null ? null : executor.method("getNotifications");
    wire = PostgresWire.of(driver);
    PostgresTransactions transactions = new PostgresTransactions(this, driver);
    use(transactions);
    use(new PostgresReset(this, driver, transactions));
    use(new Cancels());
    use(new PostgresValues(this::strings, connection));
    use(new PostgresResults(this, driver));
    pipelining = wire == null ? null : new PostgresPipelining(this, wire);
  }

  @Override
  public @Nullable Pipelining pipelining() {
    return pipelining;
  }

  @Override
  public BulkTable describeTable(String name) throws SQLException {
    return driver == null ? super.describeTable(name) : PostgresCopy.of(this, driver, name);
  }

  @Nullable PostgresWire wire() {
    return wire;
  }

  /** Returns false where prepareThreshold=0 says that the server is to keep no plan. */
  boolean keepsPlans() throws SQLException {
    return driver != null && (Integer) driver.call("getPrepareThreshold") != 0;
  }

  void dropNotifications() throws SQLException {
    if (executor != null && notifications != null) {
      DriverReflection.invoke(notifications, executor.target());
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

  @Override
  public boolean isOutdatedPlan(SQLException e) {
    return "RevalidateCachedQuery".equals(serverSays(e, "getRoutine"));
  }

  /** Returns a field of the server's own message, if {@code e} has one. */
  static @Nullable Object serverSays(SQLException e, String getter) {
    try {
      Object message = DriverReflection.of(e).call("getServerErrorMessage");
      return message == null ? null : DriverReflection.of(message).call(getter);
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
  public void initialized() throws SQLException {
    if (driver != null) {
      follow(Rule.BACKSLASH_ESCAPES, !(Boolean) driver.call("getStandardConformingStrings"));
    }
  }

  /** The driver keeps the plan under a private field, as seen in 42.7, and sends nothing now. */
  @Override
  public void forgetPlan(PreparedStatement statement) throws SQLException {
    DriverReflection own = DriverReflection.of(statement, "org.postgresql.PGStatement");
    Object cached = own == null ? null : own.peek("preparedQuery");
    Object query = cached == null ? null : DriverReflection.of(cached).peek("query");
    if (query != null && driver != null) {
      DriverReflection.of(query, driver, "org.postgresql.core.Query").call("close");
    }
  }

  /** {@code setSchema} replaces the whole search path, which only the reset knows. */
  @Override
  public @Nullable JdbcAction saveSchema() {
    return null;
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

  private final class Cancels extends CancelRules {
    Cancels() {
      super(connection, "57014");
    }

    /**
     * {@code Statement.cancel} does nothing while rows are fetched, and on a silent network it
     * makes the statement's own thread wait for it, even after an abort.
     */
    @Override
    public void cancel(Statement statement) throws SQLException {
      if (driver == null) {
        super.cancel(statement);
      } else {
        driver.call("cancelQuery");
      }
    }
  }
}
