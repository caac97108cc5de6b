package dev.sluice.ra;

import static dev.sluice.ra.CuedDriver.BEFORE;
import static dev.sluice.ra.FakeServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.DeadlineExceededException;
import dev.sluice.PoolExhaustedException;
import jakarta.resource.ResourceException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Callers of a pool whose database takes no logins. */
class OutageTest extends OnFakePool {
  private final AtomicInteger tries = new AtomicInteger();

  /** Returns a pool that has logged in once, and has no idle connection. */
  private Database worked(String... properties) {
    Database cued = cued(properties);
    cued.setMaxIdleConns(0);
    cued.ping();
    return cued;
  }

  private void refuseWith(Exception failure) {
    BEFORE.put(
        "connect",
        () -> {
          tries.incrementAndGet();
          throw failure;
        });
  }

  private void goDown() {
    refuseWith(new ConnectException("Connection refused"));
  }

  private static List<Caller<Throwable>> callers(int count, Database db) {
    return Stream.generate(() -> new Caller<>(() -> catchThrowable(db::ping)))
        .limit(count)
        .toList();
  }

  @Test
  void callersWaitUntilTheDatabaseIsBackAndOneOfThemTriesAtATime() throws Exception {
    Database cued = worked();
    goDown();
    List<Caller<Throwable>> callers = callers(8, cued);
    await().until(() -> cued.stats().waiting() == 8);
    int before = tries.get();
    await().during(Duration.ofMillis(500)).until(() -> tries.get() <= before + 4);
    BEFORE.remove("connect");
    for (Caller<Throwable> caller : callers) {
      assertThat(caller.result()).isNull();
    }
    assertThat(cued.stats().waitCount()).isEqualTo(8);
  }

  @ParameterizedTest
  @ValueSource(strings = {"connectTimeout=300ms", "maxWait=300ms"})
  void theWaitEndsWithTheDatabasesOwnAnswer(String limit) {
    Database cued = worked(limit);
    refuseWith(new SQLException("the database system is starting up", "08S01"));
    assertThatThrownBy(cued::ping)
        .hasMessageContainingAll("could not log in", "starting up")
        .isInstanceOfSatisfying(
            DatabaseException.class, e -> assertThat(e.sqlState()).isEqualTo("08S01"));
    assertThat(tries).hasValueBetween(2, 5);
  }

  @Test
  void theWaitEndsAtTheCallersDeadline() {
    Database cued = worked();
    refuseWith(new SQLException("the database system is starting up", "08S01"));
    assertThatThrownBy(cued.withTimeout(Duration.ofMillis(250))::ping)
        .isInstanceOf(DeadlineExceededException.class)
        .hasMessageContaining("starting up");
  }

  @Test
  void aDeadlineThatEndsInTheMiddleOfATryNamesTheOutageToo() {
    Database cued = worked();
    Gate hung = new Gate();
    BEFORE.put(
        "connect",
        () -> {
          BEFORE.put("connect", hung);
          throw new SQLException("the database system is starting up", "08S01");
        });
    try {
      assertThatThrownBy(cued.withTimeout(Duration.ofSeconds(1))::ping)
          .isInstanceOf(DeadlineExceededException.class)
          .hasMessageContaining("starting up");
    } finally {
      hung.open();
    }
  }

  /** If each waited anew once it had the one slot, the last would reach its deadline. */
  @Test
  void timeInTheQueueCountsTowardsConnectTimeout() throws Exception {
    Database cued = worked("maxOpenConns=1", "connectTimeout=400ms");
    goDown();
    for (Caller<Throwable> caller : callers(12, cued.withTimeout(Duration.ofSeconds(3)))) {
      assertThat(caller.result()).isExactlyInstanceOf(DatabaseException.class);
    }
  }

  @Test
  void aWaiterTakesAConnectionThatComesBack() throws Exception {
    Database cued = worked();
    Caller<Throwable> caller;
    try (Conn held = cued.conn()) {
      held.ping();
      cued.setMaxIdleConns(1);
      goDown();
      caller = callers(1, cued).get(0);
      await().until(() -> tries.get() > 1);
    }
    assertThat(caller.result()).isNull();
  }

  @Test
  void aTryThatHangsHoldsNobodyElseBack() throws Exception {
    Database cued = worked();
    goDown();
    Caller<Throwable> first = callers(1, cued).get(0);
    await().until(() -> tries.get() > 0);
    Gate hung = new Gate();
    BEFORE.put("connect", hung);
    hung.awaitCaller();
    BEFORE.remove("connect");
    cued.withTimeout(Duration.ofSeconds(5)).ping();
    hung.open();
    assertThat(first.result()).isNull();
  }

  @Test
  void aDatabaseThatHasNeverWorkedIsNotWaitedFor() {
    goDown();
    assertThatThrownBy(cued()::ping).hasMessageContaining("could not log in");
    assertThat(tries).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"28P01", "28000", "3D000", "08004", "08001", "S0001"})
  void anyOtherRefusalFailsAtOnceAlsoAfterAnOutage(String state) throws Exception {
    Database cued = worked();
    goDown();
    List<Caller<Throwable>> callers = callers(3, cued);
    await().until(() -> cued.stats().waiting() == 3);
    refuseWith(new SQLException("not you", state));
    for (Caller<Throwable> caller : callers) {
      assertThat(caller.result()).hasMessageContaining("not you");
    }
    tries.set(0);
    assertThatThrownBy(cued::ping).hasMessageContaining("not you");
    assertThat(tries).hasValue(1);
  }

  @Test
  void theConsolesPingFailsAtOnce() {
    SluiceManagedConnectionFactory factory = server.factory();
    factory.setDriverClass(CuedDriver.class.getName());
    server.database(factory, pool).ping();
    goDown();
    assertThatThrownBy(() -> factory.createManagedConnection(null, null))
        .isInstanceOf(ResourceException.class);
    assertThat(tries).hasValue(1);
  }

  @Test
  void maxWaitersHoldsInAnOutageToo() throws Exception {
    Database cued = worked("maxWaiters=2");
    goDown();
    List<Caller<Throwable>> callers = callers(2, cued);
    await().until(() -> cued.stats().waiting() == 2);
    assertThatThrownBy(cued::ping)
        .isInstanceOf(PoolExhaustedException.class)
        .hasMessageContaining("maxWaiters");
    BEFORE.remove("connect");
    for (Caller<Throwable> caller : callers) {
      assertThat(caller.result()).isNull();
    }
  }

  @Test
  void aWrongPasswordIsNotTriedWithoutEndForMinIdleConns() {
    refuseWith(new SQLException("Wrong password", "28000"));
    Database cued = cued("minIdleConns=1");
    Runnable timePasses = () -> server.advance(Duration.ofSeconds(20));
    await()
        .until(
            () -> {
              timePasses.run();
              return tries.get() >= 4;
            });
    await()
        .during(Duration.ofMillis(500))
        .until(
            () -> {
              timePasses.run();
              return tries.get() == 4;
            });

    BEFORE.remove("connect");
    cued.ping();
    cued.setMaxIdleConns(0);
    cued.setMaxIdleConns(1);
    await()
        .until(
            () -> {
              timePasses.run();
              return cued.stats().idle() == 1;
            });
  }

  /** Such a caller finds its next turn due each time, and so never has to pause. */
  @Test
  void maxWaitHoldsWhereEachLoginIsSlowToFail() {
    Database cued = worked("maxWait=900ms", "connectTimeout=5s");
    BEFORE.put(
        "connect",
        () -> {
          tries.incrementAndGet();
          Thread.sleep(450);
          throw new NoRouteToHostException("No route to host");
        });
    assertThatThrownBy(cued::ping).hasMessageContaining("could not log in");
    assertThat(tries).hasValueBetween(1, 2);
  }
}
