package dev.sluice.ra;

import static dev.sluice.ra.FakeServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sluice.Cancellation;
import dev.sluice.CancelledException;
import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DeadlineExceededException;
import dev.sluice.PoolDeadlockException;
import dev.sluice.PoolExhaustedException;
import jakarta.resource.ResourceException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Waiting under the server's own maximum. */
class WaitingTest extends OnFakePool {
  private final Database one = single();

  private Database single() {
    pool.max = 1;
    return server.database(server.factory(), pool);
  }

  private <T> Caller<T> waiting(Callable<T> call) {
    int before = one.stats().waiting();
    Caller<T> caller = new Caller<>(call);
    await().until(() -> one.stats().waiting() > before);
    return caller.blocked();
  }

  @Test
  void callersAreServedInTheOrderThatTheyCame() throws Exception {
    List<Integer> served = new CopyOnWriteArrayList<>();
    List<Caller<Boolean>> callers = new ArrayList<>();
    try (Conn held = one.conn()) {
      held.ping();
      for (int i = 0; i < 12; i++) {
        int place = i;
        callers.add(waiting(() -> one.queryRow("select 1", row -> served.add(place))));
      }
    }
    for (Caller<Boolean> caller : callers) {
      caller.result();
    }
    assertThat(served).isSorted().hasSize(12);
  }

  @Test
  void aRaisedMaximumIsFound() throws Exception {
    try (Conn held = one.conn()) {
      held.ping();
      assertThatThrownBy(one.withTimeout(Duration.ofMillis(50))::ping)
          .isInstanceOf(DeadlineExceededException.class);
      pool.max = 2;
      assertThat(new Caller<>(() -> one.queryRow("select 1", int.class)).result()).isOne();
    }
  }

  @Test
  void theServersWaitLimitEndsEveryWait() throws Exception {
    pool.maxWait = Duration.ofMillis(300);
    try (Conn held = one.conn()) {
      held.ping();
      List<Caller<Throwable>> callers =
          Stream.generate(() -> waiting(() -> catchThrowable(one::ping))).limit(4).toList();
      for (Caller<Throwable> caller : callers) {
        assertThat(caller.result()).isInstanceOf(PoolExhaustedException.class);
      }
    }
  }

  @Test
  void theInterruptFlagIsSetJustWhenTheThreadWasInterrupted() throws Exception {
    try (Conn held = one.conn()) {
      held.ping();
      for (int round = 0; round < 40; round++) {
        boolean interrupts = round % 2 == 1;
        Cancellation cancellation = Cancellation.create();
        CountDownLatch sent = new CountDownLatch(1);
        Caller<Boolean> caller =
            waiting(
                () -> {
                  assertThatThrownBy(one.with(cancellation)::ping)
                      .isInstanceOf(CancelledException.class);
                  while (sent.getCount() > 0) {
                    Thread.onSpinWait();
                  }
                  return Thread.interrupted();
                });
        if (interrupts) {
          caller.thread.interrupt();
        }
        cancellation.cancel();
        sent.countDown();
        assertThat(caller.result()).as("round %d", round).isEqualTo(interrupts);
      }
    }
  }

  @Test
  void aRefusalThatIsNoInterruptSetsNoFlag() {
    try (Conn held = one.conn()) {
      held.ping();
      pool.max = 2;
      pool.onLend =
          connection -> {
            throw new ResourceException("the service was interrupted for maintenance");
          };
      assertThatThrownBy(one::ping).hasMessageContaining("maintenance");
      assertThat(Thread.interrupted()).isFalse();
    }
  }

  @Test
  void aNestedBorrowIsReportedAsADeadlock() throws Exception {
    Caller<Throwable> nested =
        waiting(
            () -> {
              try (Conn held = one.conn()) {
                held.ping();
                return catchThrowable(one::ping);
              }
            });
    await()
        .until(
            () -> {
              server.advance(Duration.ofMillis(100));
              return nested.isDone();
            });
    assertThat(nested.result())
        .isInstanceOf(PoolDeadlockException.class)
        .hasMessageContainingAll("maximum pool size at 1", nested.thread.getName());
  }

  @Test
  void aFlushEndsEverySessionFromBeforeItThoughThePoolIsBusy() throws Exception {
    pool.max = 3;
    one.setMaxIdleConns(3);
    List<Conn> before = List.of(one.conn(), one.conn(), one.conn());
    List<Integer> old =
        before.stream().map(conn -> conn.queryRow("select session_id()", int.class)).toList();
    before.get(0).close();
    before.get(1).close();
    pool.flush();
    one.ping();
    before.get(2).close();
    assertThat(db.queryList("select session_id from information_schema.sessions", int.class))
        .doesNotContainAnyElementsOf(old);
    assertThat(one.stats().serverClosed()).isEqualTo(3);
  }

  @Test
  void twoUsersKeepASessionEachWhereTheServerHasRoom() throws SQLException {
    pool.max = 2;
    one.exec("create user bo password 'pw' admin");
    await()
        .until(
            () -> {
              long dials = one.stats().dials();
              one.getConnection("bo", "pw").close();
              one.ping();
              return one.stats().dials() == dials;
            });
    assertThat(one.stats().open()).isEqualTo(2);
  }

  /** The limit is Sluice's own, or the server's, which Sluice has yet to learn. */
  @ParameterizedTest
  @ValueSource(strings = {"maxOpenConns=1", "maxOpenConns=0"})
  void aCallerBeyondMaxWaitersIsRefusedAndThoseWhoWaitAreServed(String limit) throws Exception {
    FakePool ofOne = new FakePool(jta);
    ofOne.max = 1;
    Database bounded = server.database(server.factory(limit, "maxWaiters=3"), ofOne);
    for (int round = 1; round <= 2; round++) {
      List<Caller<Throwable>> callers;
      try (Conn held = bounded.conn()) {
        held.ping();
        callers =
            Stream.generate(() -> new Caller<>(() -> catchThrowable(bounded::ping)))
                .limit(10)
                .toList();
        await().until(() -> callers.stream().filter(Caller::isDone).count() == 7);
        assertThat(bounded.stats().waiting()).isEqualTo(3);
      }
      List<Throwable> failures = new ArrayList<>();
      for (Caller<Throwable> caller : callers) {
        failures.add(caller.result());
      }
      assertThat(failures)
          .filteredOn(Objects::nonNull)
          .hasSize(7)
          .allSatisfy(
              failure ->
                  assertThat(failure)
                      .isInstanceOf(PoolExhaustedException.class)
                      .hasMessageContainingAll("maxWaiters (3)", "has held a Conn"));
      assertThat(bounded.stats().waitCount()).isEqualTo(3L * round);
    }
  }
}
