package dev.sluice.internal.dialect.mysql;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.dialect.LoginRecipe;
import dev.sluice.internal.dialect.Pipelining;
import dev.sluice.internal.dialect.Product;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.values.ZoneCache;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** MySQL Connector/J. */
public final class MySqlDialect extends MySqlFamily {
  public static final Product PRODUCT =
      new FamilyProduct(
          "jdbc:mysql:", "MySQL", "com.mysql.cj.jdbc.MysqlXADataSource", MySqlDialect::new) {
        @Override
        protected void prepare(LoginRecipe login) {
          login.offer("connectTimeout", login.timeoutMillis());
          login.offer("connectionAttributes", "program_name:" + login.poolName());
          login.offerSocketTimeout("socketTimeout", login.timeoutMillis());
          // It would ask before each write whether the session is read-only. Sluice keeps the mode.
          login.offer("readOnlyPropagatesToServer", false);
          login.offer("trackSessionState", true);
          // It would spend two round trips on each stream to set what the session has from now on.
          login.offer("netTimeoutForStreamingResults", 0);
        }

        @Override
        protected Map<String, String> xaProperties(String url, Map<String, String> properties) {
          return asQuery(url, properties, text -> URLEncoder.encode(text, StandardCharsets.UTF_8));
        }
      };

  /** The driver's own object, unless a wrapper hides it. */
  private final @Nullable DriverReflection driver;

  private final @Nullable DriverReflection serverSession;
  private final @Nullable Method setAutoCommit;
  private final @Nullable Method statusFlags;
  private final Map<?, ?> options;

  private MySqlDialect(Connection connection, ZoneCache zones) throws SQLException {
    super(connection, zones);
    add(Quirk.ROW_LIMIT_COSTS_ROUND_TRIPS);
    use(new Cancels("HYT00"));
    use(new DriverResults());
    driver = DriverReflection.of(connection, "com.mysql.cj.jdbc.JdbcConnection");
    serverSession = driver == null ? null : session().then("getServerSession");
    setAutoCommit =
        serverSession == null ? null : serverSession.method("setAutoCommit", boolean.class);
    statusFlags = serverSession == null ? null : serverSession.method("getStatusFlags");
    options = driver == null ? Map.of() : (Map<?, ?>) driver.call("getProperties");
    if (isMariaDbServer) {
      // The driver knows of no RETURNING.
      add(Quirk.WRITES_NEED_EXECUTE);
      keepFractionsOfSeconds();
    }
    // The server would drop a client that reads a stream slowly. ProxySQL reads it itself.
    if (!isBehindProxySql) {
      execute("set net_write_timeout = cast(greatest(600, @@net_write_timeout) as unsigned)");
    }
  }

  /**
   * MariaDB 10 greets as version 5.5.5, for which the driver cuts each time to whole seconds. Only
   * a private field says otherwise, as seen in 9.7.
   */
  private void keepFractionsOfSeconds() throws SQLException {
    if (isAtLeast(11, 0)) {
      return;
    }
    try {
      DriverReflection server = Objects.requireNonNull(serverSession).then("getCapabilities");
      Field keeps = Objects.requireNonNull(server.privateField("serverHasFracSecsSupport"));
      keeps.set(server.target(), true);
    } catch (IllegalAccessException | RuntimeException e) {
      throw new SQLException(
          "This driver would drop the fractions of seconds on this server. Use MariaDB's driver in the url property.",
          "0A000",
          e);
    }
  }

  private DriverReflection session() throws SQLException {
    return DriverReflection.of(Objects.requireNonNull(driver).call("getSession"));
  }

  @Override
  @Nullable Pipelining newPipelining(String sqlMode) {
    boolean isAllowed = String.valueOf(options.get("allowMultiQueries")).matches("(?i)true|yes");
    return isAllowed ? new MultiQueryPipelining(this) : null;
  }

  /** The driver also gives SQLState 08003 to a rollback in auto-commit mode. */
  @Override
  public boolean isFatal(SQLException e) {
    return Failures.hasState(e, "08003") ? isClosed() : super.isFatal(e);
  }

  @Override
  @Nullable SQLWarning lastWarnings() throws SQLException {
    if (driver != null
        && !(Boolean) DriverReflection.of(session().call("getProtocol")).call("hadWarnings")) {
      return null;
    }
    SQLWarning first = null;
    for (List<String> row : rows("show warnings")) {
      SQLWarning warning = new SQLWarning(row.get(2), "01000", Integer.parseInt(row.get(1)));
      warning.setNextWarning(first);
      first = warning;
    }
    return first;
  }

  @Override
  Optional<Boolean> isInRawTransaction() throws SQLException {
    if (driver == null) {
      return connection.getAutoCommit() ? Optional.empty() : Optional.of(true);
    }
    // The answer to a statement that succeeds has the session's status.
    boolean autoCommits = strings("select @@autocommit + 0").equals(List.of("1"));
    return Optional.of(
        !autoCommits || (Boolean) session().then("getServerSession").call("inTransactionOnServer"));
  }

  @Override
  boolean enforcesReadOnlyFlag() {
    return true;
  }

  @Override
  void noteAutoCommit(boolean on) throws SQLException {
    if (serverSession == null || setAutoCommit == null) {
      connection.setAutoCommit(on);
    } else {
      DriverReflection.invoke(setAutoCommit, serverSession.target(), on);
    }
  }

  @Override
  boolean reportsChangedState() throws SQLException {
    return serverSession != null
        && statusFlags != null
        && ((Integer) DriverReflection.invoke(statusFlags, serverSession.target()) & STATE_CHANGED)
            != 0;
  }

  @Override
  String driversLoginSql() {
    return "set " + Objects.toString(options.get("sessionVariables"), "").replace(';', ',');
  }

  @Override
  boolean preparesOnServer() {
    return driver == null
        || String.valueOf(options.get("useServerPrepStmts")).matches("(?i)true|yes");
  }

  @Override
  boolean canReset() {
    return driver != null;
  }

  /** The driver's {@code resetServerState} takes several round trips more, and loses sql_mode. */
  @Override
  void resetAndRun(List<String> statements) throws SQLException {
    // The driver would go on using the prepared statements that it has cached, as seen in 9.7.
    if (Objects.requireNonNull(driver).peek("serverSideStatementCache")
        instanceof Map<?, ?> cache) {
      cache.clear();
    }
    session().call("resetSessionState");
    for (String sql : statements) {
      execute(sql);
    }
  }

  private final class DriverResults extends Results {
    /** Any other size has the driver hold the whole result. */
    @Override
    public int fetchSize(int rows, boolean isFirst) {
      return isFirst ? Integer.MIN_VALUE : 0;
    }

    @Override
    public boolean isStillSending(Statement statement) throws SQLException {
      return driver != null
          && statement.getFetchSize() == Integer.MIN_VALUE
          && DriverReflection.of(session().call("getProtocol")).call("getStreamingData") != null;
    }
  }
}
