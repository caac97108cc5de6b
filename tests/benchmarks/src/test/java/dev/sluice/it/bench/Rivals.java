package dev.sluice.it.bench;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.Database;
import dev.sluice.it.scratch.ScratchServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** Pools without a server on one database, which has a table of accounts. */
final class Rivals implements AutoCloseable {
  static final int ACCOUNTS = 1000;
  static final String READ = "select balance from account where id = ?";
  static final String WRITE = "update account set visits = visits + 1 where id = ?";

  /** What HikariCP's wiki recommends for MySQL. */
  static final String WIKI =
      "cachePrepStmts=true prepStmtCacheSize=250 prepStmtCacheSqlLimit=2048 useServerPrepStmts=true"
          + " useLocalSessionState=true rewriteBatchedStatements=true cacheResultSetMetadata=true"
          + " cacheServerConfiguration=true elideSetAutoCommits=true maintainTimeStats=false";

  final String url;
  private final int size;
  private final Deque<AutoCloseable> toClose = new ArrayDeque<>();

  /** Makes ready for pools of so many connections. */
  Rivals(String url, int size) {
    this.url = url;
    this.size = size;
    Database db = sluice();
    db.exec("drop table if exists account");
    db.exec("create table account (id int primary key, balance bigint, visits bigint)");
    db.batch(
        "insert into account values (?, ?, 0)",
        IntStream.range(0, ACCOUNTS).mapToObj(id -> new Object[] {id, 10L * id}).toList());
  }

  /** Opens a pool with default settings but for its size, and for these, as in "xa=true". */
  Database sluice(String... settings) {
    Map<String, String> all = new HashMap<>();
    all.put("user", ScratchServer.USER);
    all.put("password", ScratchServer.PASSWORD);
    all.put("maxOpenConns", "" + size);
    all.put("maxIdleConns", "" + size);
    Stream.of(settings).map(each -> each.split("=", 2)).forEach(pair -> all.put(pair[0], pair[1]));
    return closing(Database.open(url, all));
  }

  /** Opens one of HikariCP's, with driver properties that have spaces between them. */
  DataSource hikari(boolean autoCommit, String properties) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setUsername(ScratchServer.USER);
    config.setPassword(ScratchServer.PASSWORD);
    config.setMaximumPoolSize(size);
    config.setAutoCommit(autoCommit);
    Stream.of(properties.split(" "))
        .filter(each -> !each.isEmpty())
        .map(each -> each.split("=", 2))
        .forEach(pair -> config.addDataSourceProperty(pair[0], pair[1]));
    return closing(new HikariDataSource(config));
  }

  <T extends AutoCloseable> T closing(T resource) {
    toClose.push(resource);
    return resource;
  }

  /** Returns an account that no other of up to 100 threads gets, so that none waits for a lock. */
  static int accountOf(int thread) {
    return thread * 10 + ThreadLocalRandom.current().nextInt(10);
  }

  /** Work on a connection. */
  interface Body {
    void run(Connection connection) throws SQLException;
  }

  static void borrowed(DataSource pool, Body body) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      body.run(connection);
    }
  }

  /** Makes the calls of Spring's transaction manager. */
  static void transaction(DataSource pool, boolean isReadOnly, Body body) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      if (isReadOnly) {
        connection.setReadOnly(true);
      }
      boolean autoCommits = connection.getAutoCommit();
      if (autoCommits) {
        connection.setAutoCommit(false);
      }
      body.run(connection);
      connection.commit();
      if (autoCommits) {
        connection.setAutoCommit(true);
      }
      if (isReadOnly) {
        connection.setReadOnly(false);
      }
    }
  }

  static void read(Connection connection, int id) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(READ)) {
      statement.setInt(1, id);
      try (ResultSet rows = statement.executeQuery()) {
        expect(rows.next() ? rows.getLong(1) : -1, 10L * id);
      }
    }
  }

  static void write(Connection connection, int id) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(WRITE)) {
      statement.setInt(1, id);
      expect(statement.executeUpdate(), 1);
    }
  }

  /** Is cheap enough for a timed loop. */
  static void expect(long actual, long expected) {
    if (actual != expected) {
      throw new AssertionError("Expected " + expected + ", but got " + actual);
    }
  }

  @Override
  public void close() throws Exception {
    while (!toClose.isEmpty()) {
      toClose.pop().close();
    }
  }
}
