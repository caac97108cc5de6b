package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.DERBY;
import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DeadlineExceededException;
import dev.sluice.Rows;
import dev.sluice.StandaloneDatabase;
import dev.sluice.Tx;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.scratch.Relay;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;

/** A call that is to end, ends. Each of these would otherwise outlast the test's own limit. */
class StoppingIT {
  private static final Duration BRIEF = Duration.ofMillis(300);
  private static final String ENDLESS =
      "select count(*) from entry a, entry b, entry c, entry d where a.id + b.id + c.id + d.id < 0";

  private static Database withManyEntries(Lab lab) throws SQLException {
    lab.createEntries();
    Database db = lab.open("maxOpenConns=1");
    db.batch(
        "insert into entry values (?)",
        IntStream.range(0, 2000).mapToObj(id -> new Object[] {id}).toList());
    return db;
  }

  @On
  void aDeadlineEndsALongQuery(Lab lab) throws Exception {
    Database db = withManyEntries(lab);
    assertThatThrownBy(() -> db.withTimeout(BRIEF).queryRow(ENDLESS, long.class))
        .isInstanceOf(DeadlineExceededException.class);
    assertThat(Thread.interrupted()).isFalse();
    assertThat(db.queryRow("select count(*) from entry", int.class)).isEqualTo(2000);
  }

  @On
  void aDeadlineEndsAWaitForALock(Lab lab) throws Exception {
    Database db = withManyEntries(lab);
    Session rival = new JdbcSession(lab.bare());
    rival.begin();
    rival.exec("update entry set id = -1 where id = 1");
    assertThatThrownBy(() -> db.withTimeout(BRIEF).exec("update entry set id = -2 where id = 1"))
        .isInstanceOf(DeadlineExceededException.class);
    rival.commit();
    assertThat(db.queryRow("select min(id) from entry", int.class)).isEqualTo(-1);
  }

  /** MySQL's driver gives none. */
  @On({POSTGRES, MARIADB, H2, DERBY})
  void aQueryTimeoutHasTheDriversOwnState(Lab lab) throws Exception {
    Database db = withManyEntries(lab);
    List<String> states = new ArrayList<>();
    for (Connection connection : List.of(lab.bare(), lab.closing(db.getConnection()))) {
      try (Statement statement = connection.createStatement()) {
        statement.setQueryTimeout(1);
        states.add(
            catchThrowableOfType(SQLException.class, () -> statement.executeQuery(ENDLESS).next())
                .getSQLState());
      }
    }
    assertThat(states.get(1)).isEqualTo(states.get(0));
  }

  @On({POSTGRES, MARIADB, MYSQL, H2})
  void closingAStatementStopsItsQuery(Lab lab) throws Exception {
    try (Connection connection = withManyEntries(lab).getConnection()) {
      Statement statement = connection.createStatement();
      FutureTask<ResultSet> query = new FutureTask<>(() -> statement.executeQuery(ENDLESS));
      new Thread(query).start();
      await().during(BRIEF).until(() -> !query.isDone());
      statement.close();
      assertThatThrownBy(query::get).hasCauseInstanceOf(SQLException.class);
      assertThat(connection.isValid(1)).isTrue();
    }
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void aConnectionThatTheDriverHasClosedSaysSoAndIsReturned(Lab lab) throws Exception {
    Database db = lab.open();
    Connection connection = db.getConnection();
    connection.setNetworkTimeout(Runnable::run, 100);
    lab.relay().silence();
    Face.JDBC.assertFails(() -> new JdbcSession(connection).exec("select 1"));
    assertThat(connection.isClosed()).isTrue();
    assertThat(db.stats().inUse()).isZero();
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void aDeadlineEndsACallOnASilentNetwork(Lab lab) {
    assertEndsInSilence(lab.open("connectTimeout=1s"), lab.relay());
  }

  @On(H2)
  void andOnH2OverTcp(Lab lab) throws Exception {
    assertThat(org.h2.engine.SysProperties.BIND_ADDRESS).isEqualTo("127.0.0.1");
    org.h2.tools.Server server =
        org.h2.tools.Server.createTcpServer("-tcpPort", "" + Ports.reserve()).start();
    lab.closing(server::stop);
    Relay relay = lab.closing(new Relay(server.getPort()));
    String url = lab.url().replace("mem:", "tcp://127.0.0.1:" + relay.port() + "/mem:");
    try (StandaloneDatabase db = lab.open("url=" + url, "connectTimeout=1s")) {
      assertEndsInSilence(db, relay);
    }
  }

  private static void assertEndsInSilence(Database db, Relay relay) {
    try (Conn conn = db.conn()) {
      relay.silence();
      assertThatThrownBy(() -> conn.withTimeout(BRIEF).exec("select 1"))
          .isInstanceOf(DeadlineExceededException.class);
    }
    assertThatThrownBy(db::ping).hasMessageContaining("could not log in");
    relay.heal();
    db.ping();
  }

  @On
  void aDeadlineInATransactionLeavesAllOfItOrNone(Lab lab) throws Exception {
    Database db = withManyEntries(lab);
    boolean committed;
    Throwable refusal;
    try (Tx tx = db.begin()) {
      tx.exec("insert into entry values (-1)");
      assertThatThrownBy(() -> tx.withTimeout(BRIEF).exec("insert into entry " + ENDLESS))
          .isInstanceOf(DeadlineExceededException.class);
      refusal = catchThrowable(() -> tx.exec("insert into entry values (-2)"));
      committed = catchThrowable(tx::commit) == null;
    }
    assertThat(refusal != null && committed).as("committed after a refused write").isFalse();
    assertThat(db.queryList("select id from entry where id < 0", int.class))
        .hasSize(committed ? 2 : 0);
  }

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL, H2})
  void anAbortUnderARunningStatementStoresNothingAndFreesTheLocks(Lab lab) throws Exception {
    Database db = withManyEntries(lab);
    try (Connection connection = db.getConnection()) {
      Session session = new JdbcSession(connection);
      session.begin();
      session.exec("insert into entry values (-1)");
      FutureTask<Long> query = new FutureTask<>(() -> session.number(ENDLESS));
      new Thread(query).start();
      await().during(BRIEF).until(() -> !query.isDone());
      connection.abort(Runnable::run);
      assertThatThrownBy(query::get).hasCauseInstanceOf(SQLException.class);
    }
    db.withTimeout(Duration.ofSeconds(20)).exec("insert into entry values (-1)");
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void aDeadlineEndsAStreamOnAnXaConnection(Lab lab) throws Exception {
    withManyEntries(lab);
    Database db = lab.open("xa=true", "maxOpenConns=1");
    try (Tx tx = db.begin()) {
      tx.exec("insert into entry values (-1)");
      try (Rows rows =
          tx.withTimeout(BRIEF.multipliedBy(10))
              .query("select a.id from entry a, entry b, entry c")) {
        assertThat(rows.next()).isTrue();
      }
    }
    db.exec("insert into entry values (-1)");
  }
}
