package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Database;
import dev.sluice.StandaloneDatabase;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.harness.Patience;
import dev.sluice.it.scratch.Relay;
import dev.sluice.it.scratch.ScratchPgBouncer;
import dev.sluice.it.scratch.ScratchPostgres;
import dev.sluice.it.scratch.ScratchServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An empty database for one test, with pools on it that need no application server. Closing it
 * checks that every pool has all of its connections back.
 */
public final class Lab implements AutoCloseable {
  static {
    Patience.setUp();
  }

  private final Product product;
  private final Space space;
  private final @Nullable Relay relay;
  private final Session outside;
  private final List<StandaloneDatabase> pools = new ArrayList<>();
  private final Deque<AutoCloseable> toClose = new ArrayDeque<>();

  Lab(Product product) throws SQLException {
    this(product, product.newSpace());
  }

  /** Makes one on the newest PostgreSQL, for the caller to close. */
  static Lab onNewestPostgres() throws SQLException {
    ScratchPostgres server = ScratchPostgres.newest();
    return new Lab(Product.POSTGRES, Space.onPostgres(server, server));
  }

  private Lab(Product product, Space space) throws SQLException {
    this.product = product;
    this.space = space;
    relay = space.server() == null ? null : new Relay(space.server().port());
    outside = new JdbcSession(bare());
  }

  public Product product() {
    return product;
  }

  public boolean is(Product... any) {
    return List.of(any).contains(product);
  }

  /** The server, where the database is not embedded. */
  public ScratchServer server() {
    return Objects.requireNonNull(space.server());
  }

  /** The network between the pools and that server. */
  public Relay relay() {
    return Objects.requireNonNull(relay);
  }

  /** The URL of the pools. */
  public String url() {
    return space.url().apply(relay == null ? 0 : relay.port());
  }

  /** The URL that passes the relay by. */
  public String directUrl() {
    return space.url().apply(relay == null ? 0 : server().port());
  }

  /** Opens a pool with settings such as {@code "maxOpenConns=1"}, and else the defaults. */
  public StandaloneDatabase open(String... settings) {
    Map<String, String> all = new HashMap<>(space.login());
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      all.put(pair[0], pair[1]);
    }
    StandaloneDatabase pool = Database.open(all.getOrDefault("url", url()), all);
    pools.add(pool);
    return pool;
  }

  /** Logs in as the pools do, with neither Sluice nor the relay in between. */
  public Connection bare() throws SQLException {
    return closing(connect(directUrl()));
  }

  /** Does the same at {@code url}, for the caller to close. */
  Connection connect(String url) throws SQLException {
    return space.connect(url);
  }

  /** A session on such a connection. */
  public Sql outside() {
    return outside;
  }

  /** Runs statements there. */
  public void run(String... statements) throws SQLException {
    for (String sql : statements) {
      try (Statement statement = ((JdbcSession) outside).connection().createStatement()) {
        statement.execute(sql);
      }
    }
  }

  /** Runs statements in its database as the superuser. */
  void runAsAdmin(String... statements) {
    server().executeAt(directUrl(), statements);
  }

  /** Does the same after the test, to undo what outlasts the database. */
  void afterwardsAsAdmin(String... statements) {
    closing(() -> runAsAdmin(statements));
  }

  /** Has each commit on its PostgreSQL wait for a synchronous standby that never comes. */
  void requireAbsentStandby() {
    afterwardsAsAdmin("alter system reset synchronous_standby_names", "select pg_reload_conf()");
    runAsAdmin("alter system set synchronous_standby_names = 'gone'", "select pg_reload_conf()");
    await().until(() -> outside().text("show synchronous_standby_names").equals("gone"));
    // The checkpointer tells the backends, and has read the setting once it has answered this.
    runAsAdmin("checkpoint");
  }

  /** Starts a PgBouncer with these options in front of its PostgreSQL, and returns the URL. */
  String behindPgBouncer(String options) {
    return space.url().apply(startPgBouncer(options));
  }

  /** Does the same, and returns the port. */
  int startPgBouncer(String options) {
    ScratchPostgres postgres =
        server() instanceof ScratchPostgres own ? own : ScratchPostgres.shared();
    return closing(ScratchPgBouncer.create(postgres, options)).port();
  }

  /** Creates the table {@code entry}, whose one column {@code id} is its key. */
  public void createEntries() throws SQLException {
    run("create table entry (id int primary key)");
  }

  /** Creates the table {@code keyed}, with the generated key {@code id} and these columns. */
  void createKeyed(String columns) throws SQLException {
    String key =
        switch (product) {
          case MARIADB, MYSQL -> "bigint unsigned auto_increment primary key";
          case SQLITE -> "integer primary key";
          case ORACLE -> "number(19) generated by default as identity primary key";
          case SQLSERVER -> "bigint identity primary key";
          default -> "bigint generated by default as identity (start with 1) primary key";
        };
    run("create table keyed (id " + key + ", " + columns + ")");
  }

  /** The ids in that table, as committed. */
  public List<Long> entries() throws SQLException {
    return outside.numbers("select id from entry order by id");
  }

  /** Closes the resource after the test, last in first out. */
  public <T extends AutoCloseable> T closing(T resource) {
    toClose.push(resource);
    return resource;
  }

  /** Work that may fail. */
  public interface Work {
    void run() throws Exception;
  }

  /** Returns the round trips that the caller waits for and then all of them, as in "1, 2". */
  public String roundTrips(Work work) throws Exception {
    return relay()
        .roundTripsOf(
            Duration.ofMillis(3),
            () -> {
              work.run();
              return null;
            });
  }

  @Override
  public void close() throws Exception {
    try (Relay ignored = relay) {
      if (relay != null) {
        relay.heal();
      }
      while (!toClose.isEmpty()) {
        toClose.pop().close();
      }
      for (StandaloneDatabase pool : pools) {
        try (pool) {
          await().untilAsserted(() -> assertThat(pool.stats().inUse()).as("inUse").isZero());
        }
      }
      if (GivenDatabase.product().isPresent()) {
        GivenDatabase.emptied();
      }
    }
  }
}
