package dev.sluice.internal.dialect;

import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.Vendor;
import dev.sluice.internal.values.ZoneCache;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** MySQL Connector/J. */
final class MySqlDialect extends MySqlFamily {
  static final Product PRODUCT =
      new FamilyProduct(
          "jdbc:mysql:", "MySQL", "com.mysql.cj.jdbc.MysqlXADataSource", MySqlDialect::new) {
        @Override
        void prepare(LoginRecipe login) {
          login.offer("connectTimeout", login.timeoutMillis());
          login.offer("connectionAttributes", "program_name:" + login.poolName());
          login.offerSocketTimeout("socketTimeout", login.timeoutMillis());
          // It would spend two round trips on each stream to set what the session has from now on.
          login.offer("netTimeoutForStreamingResults", 0);
        }

        @Override
        Map<String, String> xaProperties(String url, Map<String, String> properties) {
          return asQuery(url, properties, text -> URLEncoder.encode(text, StandardCharsets.UTF_8));
        }
      };

  /** The driver's own object, unless a wrapper hides it. */
  private final @Nullable Vendor driver;

  private final ResultRules results =
      new Results() {
        /** Any other size has the driver hold the whole result. */
        @Override
        public int fetchSize(int rows, boolean isFirst) {
          return isFirst ? Integer.MIN_VALUE : 0;
        }

        @Override
        public boolean isStillSending(Statement statement) throws SQLException {
          return driver != null
              && statement.getFetchSize() == Integer.MIN_VALUE
              && Vendor.of(session().call("getProtocol")).call("getStreamingData") != null;
        }
      };

  private MySqlDialect(Connection connection, ZoneCache zones) throws SQLException {
    super(
        connection,
        zones,
        "set net_write_timeout = cast(greatest(600, @@net_write_timeout) as unsigned)");
    driver = Vendor.of(connection, "com.mysql.cj.jdbc.JdbcConnection");
  }

  private Vendor session() throws SQLException {
    return Vendor.of(Objects.requireNonNull(driver).call("getSession"));
  }

  @Override
  public ResultRules results() {
    return results;
  }

  /** The driver has that state for a rollback in auto-commit mode too. */
  @Override
  public boolean isFatal(SQLException e) {
    return Failures.hasState(e, "08003") ? isClosed() : super.isFatal(e);
  }

  @Override
  boolean warnedOfIncompleteRollback() throws SQLException {
    return (driver == null
            || (Boolean) Vendor.of(session().call("getProtocol")).call("hadWarnings"))
        && rows("show warnings").stream()
            .anyMatch(row -> row.get(1).equals(String.valueOf(INCOMPLETE_ROLLBACK)));
  }

  @Override
  public Optional<Boolean> isInRawTransaction() throws SQLException {
    if (driver == null) {
      return super.isInRawTransaction();
    }
    // The answer to a statement that succeeds has the session's status.
    boolean autoCommits = strings("select @@autocommit + 0").equals(List.of("1"));
    return Optional.of(
        !autoCommits || (Boolean) session().then("getServerSession").call("inTransactionOnServer"));
  }

  /** The driver's flag would cost three round trips, and the transaction's own mode does it all. */
  @Override
  public boolean usesReadOnlyFlag() {
    return false;
  }

  /** The driver's {@code resetServerState} takes several round trips more, and loses sql_mode. */
  @Override
  boolean resetAndRun(List<String> statements) throws SQLException {
    // The driver would go on using prepared statements that the reset has dropped.
    if (driver == null || cachesOnServer()) {
      return false;
    }
    session().call("resetSessionState");
    for (String sql : statements) {
      execute(sql);
    }
    return true;
  }

  private boolean cachesOnServer() throws SQLException {
    Map<?, ?> properties = (Map<?, ?>) Objects.requireNonNull(driver).call("getProperties");
    return Stream.of("useServerPrepStmts", "cachePrepStmts")
        .allMatch(name -> String.valueOf(properties.get(name)).matches("(?i)true|yes"));
  }
}
