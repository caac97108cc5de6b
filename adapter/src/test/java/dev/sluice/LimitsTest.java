package dev.sluice;

import static dev.sluice.ra.FakeServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LimitsTest extends OnFakeServer {
  private static int session(Queryable on) {
    return on.queryRow("select session_id()", int.class);
  }

  @Test
  void theOldestIdleLinkIsTheOneToGo() {
    List<Conn> conns = List.of(db.conn(), db.conn(), db.conn());
    List<Integer> sessions = conns.stream().map(LimitsTest::session).toList();
    for (Conn conn : conns) {
      conn.close();
      server.advance(Duration.ofMillis(1));
    }
    assertThat(db.queryList("select session_id from information_schema.sessions", int.class))
        .containsExactlyInAnyOrderElementsOf(sessions.subList(1, 3));
  }

  @Test
  void lifetimesAreSpreadAndNoneIsLentPastTheLimit() {
    db.setMaxIdleConns(60);
    db.setConnMaxLifetime(Duration.ofSeconds(100));
    Stream.generate(db::conn).limit(60).toList().forEach(Conn::close);
    server.advance(Duration.ofSeconds(89));
    db.ping();
    assertThat(db.stats().maxLifetimeClosed()).isZero();
    server.advance(Duration.ofSeconds(6));
    await().until(() -> db.stats().maxLifetimeClosed() > 0);
    assertThat(db.stats().maxLifetimeClosed()).isLessThan(60);
    server.advance(Duration.ofSeconds(5));
    db.ping();
    assertThat(db.stats().dials()).isEqualTo(61);
  }

  @Test
  void aLinkThatDiedWhileIdleIsReplacedUnseen() throws SQLException {
    int dead = session(db);
    try (Connection admin = server.outside();
        Statement kill = admin.createStatement()) {
      kill.execute("call abort_session(" + dead + ")");
    }
    server.advance(Duration.ofSeconds(1));
    assertThat(session(db)).isNotEqualTo(dead);
    assertThat(db.stats().brokenClosed()).isOne();
  }

  @Test
  void theLineIsFirstComeFirstServed() throws InterruptedException {
    db.setMaxOpenConns(1);
    List<Integer> served = new CopyOnWriteArrayList<>();
    Conn held = db.conn();
    for (int i = 0; i < 6; i++) {
      int place = i;
      new Thread(() -> db.queryRow("select 1", row -> served.add(place))).start();
      await().until(() -> db.stats().waiting() == place + 1);
    }
    server.advance(Duration.ofMillis(10));
    held.close();
    await().until(() -> served.size() == 6);
    assertThat(served).isSorted();
    assertThat(db.stats().waitDuration()).isEqualTo(Duration.ofMillis(60));
  }

  @Test
  void maxWaitEndsAWaitAndNamesTheHolder() {
    Database small = server.database("maxOpenConns=1", "maxWait=20ms");
    try (Tx held = small.begin()) {
      held.exec("select 1");
      server.advance(Duration.ofMillis(300));
      assertThatThrownBy(small::ping)
          .isInstanceOf(PoolExhaustedException.class)
          .hasMessageContainingAll("maxWait", Thread.currentThread().getName(), "a Tx for 300 ms");
    }
  }

  @Test
  void loweringMaxOpenClosesLinksAsTheyComeBack() throws SQLException {
    List<Conn> conns = List.of(db.conn(), db.conn(), db.conn());
    db.setMaxOpenConns(1);
    conns.forEach(Conn::close);
    assertThat(server.sessions()).isOne();
    assertThat(db.limits()).isEqualTo(new Limits(1, 2, Duration.ZERO, Duration.ZERO));
  }

  @Test
  void oneUserNeverGetsAnothersSession() throws SQLException {
    db.exec("create user bo password 'pw' admin");
    try (Connection bo = db.getConnection("bo", "pw")) {
      assertThat(bo.getMetaData().getUserName()).isEqualTo("BO");
    }
    assertThatThrownBy(() -> db.getConnection("bo", "wrong"))
        .isInstanceOf(SQLInvalidAuthorizationSpecException.class);
    assertThat(db.queryRow("select current_user", String.class)).isEqualTo("SA");
  }
}
