package dev.sluice.it.payara;

import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.ServerProcess;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** A new database in an H2 server of its own process, whose sessions a test counts from outside. */
final class RemoteH2 {
  static final String USER = "bank";
  static final String PASSWORD = "first-secret";

  private static final int PORT = startServer();
  private static final AtomicInteger COUNT = new AtomicInteger();

  private final String url =
      "jdbc:h2:tcp://127.0.0.1:%d/mem:db%d;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=120000"
          .formatted(PORT, COUNT.incrementAndGet());

  RemoteH2(String... schema) throws SQLException {
    execute("create user " + USER + " password '" + PASSWORD + "' admin");
    for (String sql : schema) {
      execute(sql);
    }
  }

  String url() {
    return url;
  }

  Pool pool(String name) {
    return Pool.of(name, url).with("user", USER).with("password", PASSWORD);
  }

  /** Refuses the old password from now on. Open sessions stay. */
  void setPassword(String password) throws SQLException {
    execute("alter user " + USER + " set password ?", password);
  }

  /** The ids of the sessions that pools hold. */
  List<String> sessions() throws SQLException {
    return column("select session_id from information_schema.sessions where user_name = 'BANK'");
  }

  /** How many sessions wait for a row lock. */
  int blockedSessions() throws SQLException {
    return column("select 1 from information_schema.sessions where blocker_id is not null").size();
  }

  /** Locks every row of a table until the result is closed. */
  Connection lock(String table) throws SQLException {
    Connection connection = connect();
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.execute("select * from " + table + " for update");
    }
    return connection;
  }

  List<String> column(String query) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }

  private void execute(String sql, String... arguments) throws SQLException {
    try (Connection connection = connect();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < arguments.length; i++) {
        statement.setString(i + 1, arguments[i]);
      }
      statement.execute();
    }
  }

  private Connection connect() throws SQLException {
    return DriverManager.getConnection(url, "sa", "observer-secret");
  }

  private static int startServer() {
    int port = Ports.reserve();
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Dh2.bindAddress=127.0.0.1",
            "-cp",
            Build.jarOf(org.h2.Driver.class).toString(),
            "org.h2.tools.Server",
            "-tcp",
            "-tcpPort",
            Integer.toString(port),
            "-ifNotExists");
    ServerProcess.launch(command, Build.scratch("payara-h2").resolve("h2.log"), port)
        .awaitLog(Pattern.compile("TCP server running"));
    return port;
  }
}
