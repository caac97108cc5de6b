package dev.sluice.it.databases.suite;

import dev.sluice.it.harness.Build;
import dev.sluice.it.scratch.ScratchPgBouncer;
import dev.sluice.it.scratch.ScratchPostgres;
import dev.sluice.it.scratch.ScratchServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An empty place for one test's tables.
 *
 * @param server null for an embedded database
 * @param url gives the URL through a port, which an embedded database ignores
 * @param login that of a user who owns the place and nothing else
 */
record Space(@Nullable ScratchServer server, IntFunction<String> url, Map<String, String> login) {
  static final Path FILES = Build.scratch("suite-" + ProcessHandle.current().pid());

  private static final String USER = ScratchPgBouncer.APPLICATION;
  private static final Map<String, String> LOGIN =
      Map.of("user", USER, "password", ScratchServer.PASSWORD);
  private static final AtomicInteger SERIAL = new AtomicInteger();

  static {
    System.setProperty("derby.stream.error.file", FILES.resolve("derby.log").toString());
  }

  private static IntFunction<String> urlOf(ScratchServer server) {
    return port -> server.url(port).replace("/" + ScratchServer.DATABASE, "/lab");
  }

  static Space onPostgres(ScratchServer front) {
    return onPostgres(front, ScratchPostgres.shared());
  }

  static Space onPostgres(ScratchServer front, ScratchPostgres server) {
    String url = urlOf(server).apply(server.port());
    try {
      server.connect(url).close();
    } catch (SQLException firstUse) {
      server.execute(
          "create user %s password '%s'".formatted(USER, ScratchServer.PASSWORD),
          "create database lab owner " + USER);
    }
    server.executeAt(
        url,
        "select pg_terminate_backend(pid, 5000) from pg_stat_activity where usename = '%s'"
            .formatted(USER),
        "drop schema if exists public, other cascade",
        "create schema public authorization " + USER);
    return new Space(front, urlOf(front), LOGIN);
  }

  static Space onMySql(ScratchServer server) {
    server.execute(
        "drop database if exists lab",
        "drop user if exists " + USER,
        "create database lab",
        "create user %s identified by '%s'".formatted(USER, ScratchServer.PASSWORD),
        "grant all on lab.* to " + USER);
    return new Space(server, urlOf(server), LOGIN);
  }

  static Space embedded(String urlPattern) {
    String url = urlPattern.formatted("lab" + SERIAL.incrementAndGet());
    return new Space(null, port -> url, Map.of());
  }

  /** Logs in with the bare driver. */
  Connection connect(String at) throws SQLException {
    Properties properties = new Properties();
    properties.putAll(login);
    return DriverManager.getConnection(at, properties);
  }
}
