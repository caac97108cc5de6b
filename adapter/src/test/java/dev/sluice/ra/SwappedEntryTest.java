package dev.sluice.ra;

import static dev.sluice.ra.CuedDriver.CUES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DeadlineExceededException;
import dev.sluice.Stats;
import jakarta.resource.spi.ManagedConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * When an entry comes free just as a full pool is searched, Payara drops it and makes another. A
 * second caller can get the new entry before the old one's {@code destroy()} has begun or ended.
 */
class SwappedEntryTest {
  private final FakeServer server = new FakeServer();
  private final FakePool pool = new FakePool(server.jta);

  private Database ofSize(int maxSize) {
    SluiceManagedConnectionFactory factory =
        server.factory("driverClass=" + CuedDriver.class.getName());
    server.define(factory, maxSize);
    return server.database(factory, pool);
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void anIdleEntryThatTheServerSwapsAsItServesACallerCostsNoSession() {
    Database db = ofSize(1);
    db.ping();
    pool.onAllocate = pool::flush;
    db.ping();
    assertThat(db.stats().dials()).isOne();
  }

  /** Payara has it wait if another caller takes the entry that was made for it. */
  @Test
  void aCallerThatWaitsInAPoolWithRoomToGrowAsksAgain() {
    Database db = ofSize(2);
    try (Conn unused = db.conn()) {
      pool.onAllocate =
          () -> {
            pool.onAllocate = () -> {};
            Thread.sleep(60_000);
          };
      assertThat(db.withTimeout(Duration.ofSeconds(10)).queryOne("select 1", int.class)).isOne();
    }
  }

  @Test
  void theNewEntryGetsNoSessionWhileTheOldOnesIsClosing() throws Exception {
    Database db = ofSize(1);
    CountDownLatch closing = new CountDownLatch(1);
    CountDownLatch mayClose = new CountDownLatch(1);
    try (Connection handle = db.getConnection()) {
      Connection old = handle.unwrap(org.h2.jdbc.JdbcConnection.class);
      CUES.put(
          "close",
          () -> {
            closing.countDown();
            assertThat(mayClose.await(30, TimeUnit.SECONDS)).isTrue();
            old.close();
            return null;
          });
    }
    CompletableFuture<Void> destroy =
        CompletableFuture.runAsync(((SluiceManagedConnection) pool.free.pop())::destroy);
    assertThat(closing.await(30, TimeUnit.SECONDS)).isTrue();
    try {
      assertThatThrownBy(() -> db.withTimeout(Duration.ofSeconds(1)).ping())
          .isInstanceOf(DeadlineExceededException.class)
          .hasMessageContaining("still closing");
    } finally {
      CUES.clear();
      mayClose.countDown();
      destroy.get();
    }
    db.ping();
    assertThat(server.sessions()).isOne();
  }

  @Test
  void anEntryThatIsDroppedButNotYetDestroyedIsNoRoomForAnotherUsersSession() throws SQLException {
    Database db = ofSize(1);
    db.exec("create user bo password 'pw' admin");
    db.ping();
    pool.free.pop();
    try (Connection bo = db.getConnection("bo", "pw")) {
      assertThat(bo.getMetaData().getUserName()).isEqualTo("BO");
      assertThat(server.sessions()).isOne();
    }
  }

  @Test
  void aSwapDuringABorrowKeepsTheSession() {
    Database db = ofSize(2);
    try (Conn held = db.conn()) {
      held.ping();
      db.ping();
      ManagedConnection dropped = pool.free.pop();
      pool.onLend = connection -> dropped.destroy();
      db.ping();
    }
    assertThat(db.stats()).returns(2L, Stats::dials).returns(0L, Stats::serverClosed);
    db.setMaxIdleConns(1);
    assertThat(db.stats().open()).isOne();
  }
}
