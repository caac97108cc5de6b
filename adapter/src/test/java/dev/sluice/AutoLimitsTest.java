package dev.sluice;

import static dev.sluice.ra.FakeServer.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Limits that are set to {@code auto}, in a server's pool. */
class AutoLimitsTest extends OnFakeServer {
  @Test
  void aNumberTakesOverAtOnceAndThereIsAWayBack() {
    Database auto = server.database("maxOpenConns= Auto ", "maxIdleConns=AUTO");
    assertThat(auto.stats())
        .extracting(Stats::maxOpen, Stats::isMaxOpenAuto, Stats::isMaxIdleAuto)
        .containsExactly(10, true, true);
    auto.setMaxOpenConns(3);
    auto.setMaxIdleConns(1);
    auto.ping();
    server.advance(Duration.ofSeconds(1));
    assertThat(auto.stats())
        .extracting(Stats::maxOpen, Stats::isMaxOpenAuto, Stats::maxIdle, Stats::isMaxIdleAuto)
        .containsExactly(3, false, 1, false);
    auto.setMaxOpenConnsAuto();
    assertThat(auto.stats().limitReason()).startsWith("maxOpenConns=auto at 3, since");
  }

  @Test
  void aThreadThatHoldsAConnectionPassesTheLimit() {
    db.setMaxOpenConns(1);
    db.setMaxOpenConnsAuto();
    try (Conn ignored = db.conn();
        Conn second = db.withTimeout(Duration.ofMillis(300)).conn()) {
      second.ping();
      assertThat(db.stats().inUse()).isEqualTo(2);
    }
  }

  @Test
  void aHolderThatWaitsForAnotherThreadsCallIsNoDeadlock() throws Exception {
    List<Notice> notices = new CopyOnWriteArrayList<>();
    db.addListener(
        new PoolListener() {
          @Override
          public void noticed(Notice notice) {
            notices.add(notice);
          }
        });
    db.setMaxOpenConns(1);
    db.setMaxOpenConnsAuto();
    try (Conn ignored = db.conn()) {
      CompletableFuture<Long> inner = CompletableFuture.supplyAsync(this::accounts);
      await()
          .until(
              () -> {
                server.advance(Duration.ofMillis(100));
                return inner.isDone();
              });
      assertThat(inner.get()).isEqualTo(2);
    }
    await().until(() -> !notices.isEmpty());
    assertThat(notices.get(0).message())
        .contains("is at 2, since callers wait, and no holder finishes");
  }

  @Test
  void idleConnectionsStayForAsLongAsRecentDemandNeedsThem() {
    db.setMaxIdleConnsAuto();
    use(12);
    server.advance(Duration.ofSeconds(30));
    use(5);
    assertThat(db.stats().dials()).isEqualTo(12);
    server.advance(Duration.ofSeconds(30));
    await().until(() -> db.stats().open() == 5);
    server.advance(Duration.ofSeconds(30));
    await().until(() -> db.stats().open() == 2);
  }

  @Test
  void withMaxIdleConnsUnsetOneBurstLeavesTwoAsInGo() {
    for (int burst = 1; burst <= 3; burst++) {
      use(12);
      assertThat(db.stats())
          .extracting(Stats::idle, Stats::maxIdle, Stats::maxIdleClosed)
          .containsExactly(2, 2, 10L * burst);
      server.advance(Duration.ofMinutes(1));
    }
  }

  @Test
  void withMaxIdleConnsUnsetChurnMakesItFollowDemandUntilThatIsOver() {
    for (int day = 0; day < 2; day++) {
      long before = db.stats().dials();
      for (int burst = 0; burst < 10; burst++) {
        use(12);
        server.advance(Duration.ofSeconds(20));
      }
      assertThat(db.stats().dials() - before).isLessThanOrEqualTo(21);
      assertThat(db.stats().isMaxIdleAuto()).isTrue();
      await()
          .until(
              () -> {
                server.advance(Duration.ofSeconds(10));
                return !db.stats().isMaxIdleAuto();
              });
      assertThat(db.stats().open()).isEqualTo(2);
      server.advance(Duration.ofMinutes(1));
    }
  }

  @Test
  void aNumberThatIsSetStaysExactUnderChurnThoughItIsTheDefaults() {
    Database typed = server.database("maxIdleConns=2");
    db.setMaxIdleConns(2);
    for (Database each : List.of(db, typed)) {
      for (int burst = 0; burst < 5; burst++) {
        Stream.generate(each::conn).limit(12).toList().forEach(Conn::close);
        assertThat(each.stats().idle()).isEqualTo(2);
      }
    }
  }

  private void use(int atOnce) {
    Stream.generate(db::conn).limit(atOnce).toList().forEach(Conn::close);
  }
}
