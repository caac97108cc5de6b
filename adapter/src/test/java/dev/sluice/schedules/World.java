package dev.sluice.schedules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.ra.SteppedAdapter;
import jakarta.resource.ResourceException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;

/** One schedule's server, adapter and database, and what must hold of them after any race. */
final class World implements AutoCloseable {
  final MemoryDatabase database = new MemoryDatabase();
  final Transactions jta = new Transactions();
  final EntryPool entries = new EntryPool(jta);
  final Background background = new Background();
  final Writes writes = new Writes();
  final SteppedAdapter adapter;
  Database db;
  private final boolean xa;
  private int mostSessions = 1;
  private final Queue<Step> afterwards = new ConcurrentLinkedQueue<>();
  private boolean stopped;

  /** Starts a pool of one idle connection, in which no wait has a time limit. */
  World(boolean xa) throws ResourceException {
    this.xa = xa;
    MemoryDriver.leadTo(database);
    Map<String, String> properties = new HashMap<>();
    properties.put("url", "jdbc:memory:");
    properties.put("xa", String.valueOf(xa));
    properties.put(xa ? "xaDataSourceClass" : "driverClass", MemoryDriver.class.getName());
    properties.put("maxOpenConns", "1");
    properties.put("maxWait", "0");
    properties.put("connectTimeout", "0");
    adapter = new SteppedAdapter(properties, entries, jta, background, background);
    db = adapter.database();
    db.prepare(Writes.SQL);
  }

  /** Has {@link #db} borrow as where there is no server, and leaves its one connection parked. */
  Database doWithoutServer() throws SQLException {
    db = adapter.withoutServer();
    db.conn().close();
    assertThat(adapter.turns()).as("the slot of the parked connection").isOne();
    return db;
  }

  /** Notes a higher limit, or XA recovery's login, which no limit counts. */
  void allowSessions(int most) {
    mostSessions = most;
  }

  /** Returns a new JTA transaction that has written {@code name}. */
  Transaction transactionWith(String name) throws Exception {
    Transaction transaction = newTransaction();
    jta.within(transaction, () -> db.exec(Writes.SQL, name));
    return transaction;
  }

  Transaction newTransaction() {
    return new Transaction(xa);
  }

  /** Commits the transaction that has written {@code name}, if it still can. */
  void commit(Transaction transaction, String name) throws Exception {
    if (transaction.commit()) {
      writes.acknowledge(name);
    }
  }

  /** Adds to what happens once the race is over. It costs far less there than in a thread. */
  void afterwards(Step step) {
    afterwards.add(step);
  }

  /** Borrows a connection, which must still work once the race is over. */
  void borrowToWriteAfterwards(String name) {
    Conn conn = db.conn();
    afterwards(
        () -> {
          try (conn) {
            writes.store(conn, name);
          }
        });
  }

  /** Returns a JDBC connection with {@code name} written, and not committed. */
  Connection connectionWith(String name) throws SQLException {
    Connection connection = db.getConnection();
    connection.setAutoCommit(false);
    try (PreparedStatement insert = connection.prepareStatement(Writes.SQL)) {
      insert.setString(1, name);
      insert.execute();
    }
    return connection;
  }

  void undeploy() {
    stopped = true;
    adapter.stop();
  }

  /** Checks the invariants once all threads are done, and returns the names that are stored. */
  String check() throws Exception {
    background.useThreads(false);
    // The clock runs again here, so each alarm that was set in the race goes off, late.
    if (!stopped) {
      background.tick();
    }
    background.finish();
    for (Step step : afterwards) {
      step.run();
    }
    assertThat(background.failures).as("the workers' failures").isEmpty();
    assertThat(database.mostOpen).as("the most sessions").isLessThanOrEqualTo(mostSessions);
    assertThat(database.prepared).as("the branches left prepared").isEmpty();
    assertThat(entries.lent()).as("the server's entries still lent").isZero();
    assertThat(db.stats().inUse()).as("the connections still in use").isZero();
    assertThat(adapter.turns()).as("the turns still taken").isZero();
    assertThat(db.stats().waiting()).as("the callers still waiting").isZero();
    assertThat(db.stats().open()).as("the pool's count of sessions").isEqualTo(database.open);
    if (!stopped) {
      pingOnEach(Math.min(db.limits().maxOpenConns(), adapter.serversMaximum()));
      adapter.stop();
    }
    assertThat(database.open).as("the sessions open after the adapter stopped").isZero();
    assertThat(database.misuses).as("the misuses of a session").isEmpty();
    assertThat(entries.misuses).as("the misuses of the server").isEmpty();
    writes.checkAgainst(database.stored);
    return String.join(" ", new TreeSet<>(database.stored));
  }

  @Override
  public void close() {
    background.useThreads(false);
    adapter.stop();
  }

  private void pingOnEach(int connections) {
    if (connections > 0) {
      try (Conn conn = db.withTimeout(Duration.ofSeconds(10)).conn()) {
        conn.ping();
        pingOnEach(connections - 1);
      }
    }
  }
}
