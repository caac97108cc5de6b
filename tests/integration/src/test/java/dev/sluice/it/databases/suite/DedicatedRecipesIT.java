package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.it.databases.recipes.Leader;
import dev.sluice.it.databases.recipes.Notifications;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;

/** The manual's recipes that keep a connection for good, when that connection is lost. */
class DedicatedRecipesIT {
  private static final Duration NEVER = Duration.ofHours(1);
  private static final Duration SOON = Duration.ofSeconds(1);
  private static final long KEY = 42;
  private static final String LOCK_HOLDER =
      "select pid from pg_locks where locktype = 'advisory' and granted and objid = " + KEY;

  @On(POSTGRES)
  void aListenerWhoseSessionIsKilledCatchesUpAndListensAgain(Lab lab) throws Exception {
    Database db = lab.open("name=listener");
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    start(lab, () -> Notifications.listen(db, NEVER, () -> heard.add("catch up"), heard::add));
    assertThat(heard.take()).isEqualTo("catch up");
    lab.run("notify purchases, 'first'");
    assertThat(heard.take()).isEqualTo("first");

    kill(lab, "select pid from pg_stat_activity where application_name = 'listener'");

    assertThat(heard.take()).isEqualTo("catch up");
    lab.run("notify purchases, 'second'", "notify purchases, 'third'");
    assertThat(List.of(heard.take(), heard.take())).containsExactly("second", "third");
  }

  @On(POSTGRES)
  void aListenerOnASilentNetworkReconnects(Lab lab) throws Exception {
    Database db = lab.open();
    Semaphore caughtUp = new Semaphore(0);
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    start(lab, () -> Notifications.listen(db, SOON, caughtUp::release, heard::add));
    caughtUp.acquire();

    lab.relay().forgetConnections();

    caughtUp.acquire();
    // A slow machine can cause a further reconnection, in which a single notification is missed.
    await()
        .untilAsserted(
            () -> {
              lab.run("notify purchases, 'after'");
              assertThat(heard).contains("after");
            });
  }

  @On(POSTGRES)
  void aLeaderWhoseSessionIsKilledStepsDownAndCannotWrite(Lab lab) throws Exception {
    lab.createEntries();
    Database db = lab.open();
    Leader first = new Leader();
    BlockingQueue<Conn> inStep = new LinkedBlockingQueue<>();
    Semaphore endOfStep = new Semaphore(0);
    start(
        lab,
        () ->
            first.run(
                db,
                KEY,
                NEVER,
                conn -> {
                  inStep.add(conn);
                  endOfStep.acquireUninterruptibly();
                }));
    lab.closing(() -> endOfStep.release(1_000));
    Conn firstConn = inStep.take();
    firstConn.exec("insert into entry values (1)");
    Database other = lab.open();
    Leader second = new Leader();
    start(lab, () -> second.run(other, KEY, NEVER, conn -> {}));
    await().until(() -> other.stats().borrowCount() > 1);
    assertThat(List.of(first.isLeading(), second.isLeading())).containsExactly(true, false);

    kill(lab, LOCK_HOLDER);

    await().until(second::isLeading);
    assertThatThrownBy(() -> firstConn.exec("insert into entry values (2)"))
        .isInstanceOf(DatabaseException.class);
    endOfStep.release();
    await().until(() -> !first.isLeading());
    assertThat(inStep).isEmpty();
    assertThat(lab.entries()).containsExactly(1L);
  }

  @On(POSTGRES)
  void aLeaderOnASilentNetworkStepsDownAndTheDatabaseFreesItsLock(Lab lab) throws Exception {
    Database db = lab.open();
    Leader leader = new Leader();
    start(lab, () -> leader.run(db, KEY, SOON, conn -> {}));
    await().until(leader::isLeading);

    lab.relay().silence();

    await().until(() -> !leader.isLeading());
    await().until(() -> lab.outside().numbers(LOCK_HOLDER).isEmpty());
    lab.relay().heal();
    await().until(leader::isLeading);
  }

  @On(POSTGRES)
  void anInterruptedLeaderFreesItsLock(Lab lab) throws Exception {
    Database db = lab.open();
    Leader leader = new Leader();
    try (AutoCloseable ignored = start(lab, () -> leader.run(db, KEY, NEVER, conn -> {}))) {
      await().until(leader::isLeading);
      assertThat(lab.outside().numbers(LOCK_HOLDER)).hasSize(1);
    }

    assertThat(leader.isLeading()).isFalse();
    await().until(() -> lab.outside().numbers(LOCK_HOLDER).isEmpty());
  }

  private static void kill(Lab lab, String sessions) throws SQLException {
    List<Long> pids = lab.outside().numbers(sessions);
    assertThat(pids).isNotEmpty();
    for (long pid : pids) {
      lab.run("select pg_terminate_backend(" + pid + ")");
    }
  }

  /** Runs a loop on a thread. Closing the result interrupts it, and checks that this ended it. */
  private static AutoCloseable start(Lab lab, Lab.Work loop) {
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              loop.run();
              return true;
            });
    Thread thread = new Thread(task);
    thread.start();
    return lab.closing(
        () -> {
          thread.interrupt();
          assertThatThrownBy(task::get).hasCauseInstanceOf(InterruptedException.class);
        });
  }
}
