package dev.sluice.it.databases.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Notice;
import dev.sluice.ReadRoute;
import dev.sluice.Tx;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.scratch.Relay;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.function.Executable;

/** Replicas and failover, the same on each database. The last test promotes the standby. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class PairCases extends OnAPair {
  private static final String COUNT = "select count(*) from entry where id = ?";
  private static final String INSERT = "insert into entry values (?)";

  int ids;

  /** Returns a query that takes so many seconds. */
  abstract String sleep(int seconds);

  /** Creates {@code add_entry(id)}, which inserts a row and returns its id. */
  abstract String writingFunction();

  /** Returns a pool whose reads have begun to go to the standby. */
  final Database warm(String... more) {
    Database db =
        open(
            primaryUrl(),
            Stream.concat(Stream.of(replicas()), Stream.of(more)).toArray(String[]::new));
    await().until(() -> isOnStandby(db.replica()));
    return db;
  }

  final void whilePaused(Executable work) throws Throwable {
    pair.replay(false);
    try {
      work.execute();
    } finally {
      pair.replay(true);
    }
  }

  @Test
  void noRouteToACommitIsMissedWhileReplayIsPaused() throws Throwable {
    Database db = warm();
    whilePaused(
        () -> {
          for (int round = 0; round < 50; round++) {
            db.exec(INSERT, ++ids);
            assertThat(db.replica().queryRow(COUNT, int.class, ids)).isOne();
          }
        });
    awaitNotice(Notice.Kind.STANDBY, "is behind");
    assertThat(db.stats().replicaReads().get(ReadRoute.LAGGING)).isGreaterThanOrEqualTo(50);
    try (Conn held = db.conn()) {
      List<Executable> routes =
          List.of(
              () -> held.exec(INSERT, ++ids),
              () -> db.inTransaction(tx -> tx.exec(INSERT, ++ids)),
              () -> db.batch(INSERT, List.<Object[]>of(new Object[] {++ids})),
              () -> {
                try (Connection connection = db.getConnection()) {

                  connection.setAutoCommit(false);
                  connection.createStatement().execute("insert into entry values (" + ++ids + ")");
                  connection.setAutoCommit(true);
                }
              });
      for (Executable route : routes) {
        assertSeenAtOnce(db, route);
      }
    }
  }

  final void assertSeenAtOnce(Database db, Executable write) throws Throwable {
    await().until(() -> isOnStandby(db.replica()));
    whilePaused(
        () -> {
          write.execute();
          assertThat(db.replica().queryRow(COUNT, int.class, ids)).isOne();
        });
  }

  @Test
  void aCommitWhoseAnswerIsLostIsSeen() throws Throwable {
    Database db = warm();
    assertSeenAtOnce(
        db,
        () -> {
          toPrimary.dropReplyTo("insert into entry values (" + ++ids);
          assertThatThrownBy(() -> db.exec("insert into entry values (" + ids + ")"))
              .isInstanceOfSatisfying(
                  DatabaseException.class, e -> assertThat(e.outcomeUnknown()).isTrue());
        });
  }

  @Test
  void withNothingWrittenReadsNeverTouchThePrimary() {
    Database db = warm();
    db.exec(INSERT, ++ids);
    await().until(() -> isOnStandby(db.replica()));
    // A worker may still be resetting the session of that write.
    await().until(() -> toPrimary.isQuietFor(Duration.ofMillis(300)));
    long before = toPrimary.roundTrips();
    for (int read = 0; read < 100; read++) {
      assertThat(db.replica().queryRow(COUNT, int.class, ids)).isOne();
    }
    assertThat(toPrimary.roundTrips()).isEqualTo(before);
  }

  @Test
  void aTokenCarriesTheGuaranteeToAnotherNode() throws Throwable {
    Database other = warm();
    for (Database writer : List.of(warm(), open(primaryUrl()))) {
      String[] token = new String[1];
      whilePaused(
          () -> {
            writer.exec(INSERT, ++ids);
            token[0] = writer.commitToken();
            assertThat(other.replica().queryRow(COUNT, int.class, ids)).isZero();
            assertThat(other.replica(token[0]).queryRow(COUNT, int.class, ids)).isOne();
          });
      await().until(() -> isOnStandby(other.replica(token[0])));
    }
  }

  @Test
  void aLastingHandleOnAStandbyWaitsForLaterCommits() throws Throwable {
    Database db = warm();
    try (Conn conn = db.replica().conn();
        Connection jdbc = db.replica().getConnection()) {
      assertThat(isOnStandby(conn)).isTrue();
      jdbc.setAutoCommit(false);
      jdbc.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      whilePaused(
          () -> {
            db.exec(INSERT, ++ids);
            assertThatThrownBy(
                    () -> conn.withTimeout(Duration.ofMillis(300)).queryRow(COUNT, int.class, ids))
                .isInstanceOf(DatabaseException.class);
          });
      assertThat(new JdbcSession(jdbc).numbers("select id from entry")).contains((long) ids);
    }
  }

  @Test
  void theViewRefusesWritesOnThePrimaryToo() throws SQLException {
    pair.primary().execute(writingFunction());
    pair.awaitCaughtUp();
    for (Database db : List.of(warm("maxOpenConns=1"), open(primaryUrl(), "maxOpenConns=1"))) {
      Database view = db.replica().withTimeout(Duration.ofSeconds(20));
      int id = ++ids;
      assertThatThrownBy(() -> view.exec(INSERT, id))
          .hasMessageContaining("replica() is read-only");
      assertThatThrownBy(() -> view.inTransaction(tx -> tx.exec(INSERT, id)))
          .hasMessageContaining("read-only");
      assertThatThrownBy(() -> view.queryRow("select add_entry(?)", int.class, id))
          .message()
          .matches("(?is).*read.only.*");
      assertThatThrownBy(
              () -> view.inTransaction(tx -> tx.queryRow("select add_entry(?)", int.class, id)))
          .message()
          .matches("(?is).*read.only.*");
      try (Connection jdbc = view.getConnection()) {
        assertThatThrownBy(() -> jdbc.createStatement().execute("delete from entry"))
            .hasMessageContaining("read-only");
      }
      assertThat(db.queryRow("select add_entry(?)", int.class, id)).isEqualTo(id);
      assertThat(db.stats().brokenClosed()).isZero();
    }
  }

  @Test
  void aBlockThatHasWrittenReadsItself() {
    Database db = warm();
    int seen =
        db.joinOrBegin(
            tx -> {
              tx.exec(INSERT, ++ids);
              return db.replica().queryRow(COUNT, int.class, ids);
            });
    assertThat(seen).isOne();
    assertThat(db.stats().replicaReads()).containsEntry(ReadRoute.TRANSACTION, 1L);
  }

  @Test
  void aStandbyThatIsGoneOrSilentIsPassedOverUntilItIsBack() throws InterruptedException {
    Database db = warm();
    for (Runnable fault : List.<Runnable>of(toStandby::refuse, toStandby::silence)) {
      fault.run();
      Thread.sleep(30);
      assertThat(isOnStandby(db.replica())).isFalse();
      toStandby.heal();
      await().until(() -> isOnStandby(db.replica()));
    }
    awaitNotice(Notice.Kind.STANDBY, "again");
    assertThat(db.stats().replicaReads().get(ReadRoute.UNAVAILABLE)).isPositive();
  }

  @Test
  void aReadDoesNotWaitForAStandbyThatIsDown() throws InterruptedException {
    Database db = warm();
    toStandby.refuse();
    Thread.sleep(30);
    assertThat(isOnStandby(db.replica())).isFalse();
    awaitNotice(Notice.Kind.STANDBY, "could not log in");
  }

  @Test
  void aNameThatLeadsNowhereIsAnError() {
    assertThatThrownBy(() -> open(primaryUrl(), "replicas= sluice/standbye ,").replica().ping())
        .hasMessageContaining("replicas property names sluice/standbye");
  }

  @Test
  void aWriteWhoseAnswerIsLostIsNotSentAgainThroughAUrlWithTwoHosts() {
    Database db = open(pair.urlOfBoth(toPrimary.port(), pair.primary().port()));
    db.ping();
    toPrimary.dropReplyTo("insert into ledger");
    assertThatThrownBy(() -> db.exec("insert into ledger values (-1, 1)"))
        .isInstanceOfSatisfying(
            DatabaseException.class, e -> assertThat(e.outcomeUnknown()).isTrue());
    assertThat(db.exec("delete from ledger where id = -1")).isOne();
  }

  @Test
  void aLongQueryIsNotCutThoughTheWatchersOwnSessionIsLost() {
    Database db = open(bothUrl(), "deadHostTimeout=2s");

    db.ping();
    await().until(() -> toPrimary.connections() == 2);
    toPrimary.forgetConnections();
    db.setMaxIdleConns(0);
    db.exec(sleep(3));
    assertThat(db.stats().hostsGivenUp()).isZero();
  }

  /**
   * After a failover, a late answer from the old primary would acknowledge a write that is lost.
   */
  @Test
  void aWriteOnAHostThatIsGivenUpFailsThoughItsAnswerComesLater() throws InterruptedException {
    Database db = open(primaryUrl(), "deadHostTimeout=2s");
    Tx tx = db.begin();
    tx.exec(INSERT, ++ids);
    toPrimary.silence();
    CompletableFuture<Void> write = CompletableFuture.runAsync(tx::commit);
    awaitNotice(Notice.Kind.HOST_GIVEN_UP, "has not answered");
    // Workers cut the connections, and nothing shows when they are done.
    Thread.sleep(500);
    toPrimary.heal();
    assertThatThrownBy(write::join)
        .cause()
        .isInstanceOfSatisfying(
            DatabaseException.class, e -> assertThat(e.outcomeUnknown()).isTrue());
  }

  /** Both hosts of this URL are the primary, as after a failover with no fence. */
  @Test
  void aLoginThatEndsAfterThePoolHasMovedDoesNotMoveItBack() throws IOException {
    try (Relay toNew = new Relay(pair.primary().port())) {
      Database db = open(pair.urlOfBoth(toPrimary.port(), toNew.port()), "deadHostTimeout=30s");
      db.ping();
      await().until(() -> toPrimary.connections() == 2);
      db.setMaxIdleConns(0);
      toPrimary.silenceNextConnection();
      CompletableFuture<Void> late = CompletableFuture.runAsync(db::ping);
      await().until(toPrimary::holdsAConnection);
      toPrimary.refuseNewConnections();
      db.ping();
      toPrimary.heal();
      late.join();
      assertThat(notices).filteredOn(each -> each.kind() == Notice.Kind.HOST_CHOSEN).hasSize(1);
    }
  }

  @Test
  void aPrimaryThatTurnsReadOnlyIsLeft() {
    Database db = open(bothUrl(), "deadHostTimeout=2s", "maxWait=3s");
    db.ping();
    pair.primaryIsReadOnly(true);
    // The watcher must log in again, to a host that is no primary now.
    toPrimary.cut();
    try {
      awaitNotice(Notice.Kind.HOST_GIVEN_UP, "read-only");
      await().until(() -> db.stats().open() == 0);
      assertThatThrownBy(db::ping).hasMessageContaining("could not log in");
    } finally {
      pair.primaryIsReadOnly(false);
    }
    await().ignoreExceptions().until(() -> db.exec(INSERT, ++ids) == 1);
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void writesMoveFromAFrozenPrimaryToThePromotedStandbyAndStayThere() throws Exception {
    Database db = open(bothUrl(), "deadHostTimeout=2s", "maxIdleConns=4");
    History history = new History();
    try (Callers callers = new Callers(4, () -> Thread.sleep(history.write(db) == 0 ? 20 : 2))) {
      callers.awaitMore(100);
      toPrimary.silence();
      pair.awaitCaughtUp();
      pair.promote();
      awaitNotice(Notice.Kind.HOST_GIVEN_UP, "has not answered");
      history.awaitMore(50);
      toPrimary.heal();
      toStandby.cut();
      history.awaitMore(50);
    }
    assertThat(isOnStandby(db)).isTrue();
    history.assertHeldBy(db);
    assertThat(db.stats().hostsGivenUp()).isOne();
  }
}
