package dev.sluice.internal.dialect;

import dev.sluice.internal.base.Vendor;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a PostgreSQL session was like at login, and the one round trip that gives that back. */
final class PostgresSession {
  /** DISCARD ALL, less the plans. */
  private static final String RESET =
      """
      reset session authorization; reset role; reset all; close all; unlisten *; discard temp; \
      discard sequences; \
      select exists (select from pg_catalog.pg_prepared_statements where from_sql), \
      pg_catalog.pg_advisory_unlock_all(), pg_catalog.setseed(%s)%s;
      """;

  /** The settings that the driver has made, which RESET ALL would drop. */
  private static final String AT_LOGIN =
      """
      select pg_catalog.pg_backend_pid(), name, \
        pg_catalog.format(', pg_catalog.set_config(%L, %L, false)', name, setting)
      from pg_catalog.pg_settings where source = 'session' \
        or name in ('TimeZone', 'application_name')
      """;

  /** PgBouncer keeps these for each client. Any others are an earlier client's. */
  private static final Set<String> FOLLOW_THE_CLIENT =
      Set.of("application_name", "client_encoding", "DateStyle", "TimeZone");

  private final Dialect dialect;
  private final @Nullable Vendor driver;
  private final boolean isShared;

  /** Null on a database that only speaks PostgreSQL's protocol, and cannot tell them. */
  private final @Nullable String settings;

  PostgresSession(Dialect dialect, @Nullable Vendor driver) throws SQLException {
    this.dialect = dialect;
    this.driver = driver;
    List<List<String>> rows = settingsAtLogin();
    // A proxy makes up the process id that it tells the driver.
    isShared =
        driver != null
            && !rows.isEmpty()
            && !rows.get(0).get(0).equals(driver.call("getBackendPID").toString());
    settings =
        rows.isEmpty()
            ? null
            : rows.stream()
                .filter(row -> !isShared || FOLLOW_THE_CLIENT.contains(row.get(1)))
                .map(row -> row.get(2))
                .collect(Collectors.joining());
    if (isShared && driver != null) {
      // A named statement would be another client's, of the same name.
      Vendor.invoke(driver.method("setPrepareThreshold", int.class), driver.target(), 0);
    }
  }

  private List<List<String>> settingsAtLogin() throws SQLException {
    try {
      return dialect.rows(AT_LOGIN);
    } catch (SQLException e) {
      if (dialect.isClosed()) {
        throw e;
      }
      return List.of();
    }
  }

  boolean isShared() {
    return isShared;
  }

  /** Runs {@code first}, the reset and {@code initSql}. */
  void reset(String first, String initSql) throws SQLException {
    if (settings == null) {
      dialect.execute("discard all");
      dialect.execute(initSql);
      return;
    }
    boolean hasSqlPlans;
    try (Statement statement = dialect.connection.createStatement()) {
      double seed = ThreadLocalRandom.current().nextDouble(-1, 1);
      boolean isRows = statement.execute(first + RESET.formatted(seed, settings) + initSql);
      while (!isRows) {
        isRows = statement.getMoreResults();
      }
      ResultSet row = statement.getResultSet();
      hasSqlPlans = row.next() && row.getBoolean(1);
    }
    if (hasSqlPlans) {
      dialect.execute("deallocate all");
    }
    if (driver != null) {
      // Those that have already come. Its getNotifications() would wait for more.
      driver.then("getQueryExecutor").call("getNotifications");
    }
  }
}
