package dev.sluice.it.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.sluice.Cancellation;
import dev.sluice.CancelledException;
import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.DeadlineExceededException;
import dev.sluice.PoolExhaustedException;
import dev.sluice.Tx;
import dev.sluice.it.harness.Lookup;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.runner.Alone;
import dev.sluice.it.runner.Case;
import java.sql.Connection;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;

/** Deadlines and cancellation over a running statement, and the server's own limit on a wait. */
@Alone
public class DeadlineChecks extends PoolChecks {
  private static final Pool IMPATIENT =
      Pool.h2("impatient").withMaxSize(1).withServerWait(Duration.ofSeconds(1));

  private static final String ENDLESS = "select sum(x) from system_range(1, 1000000000000)";
  private static final Duration SHORT = Duration.ofMillis(300);

  /** Room for a busy machine. Without its deadline, each of these calls would take a minute. */
  private static final Duration SLACK = Duration.ofSeconds(2);

  private final Database db = Notes.create(db(Pools.WIDE));

  /** Returns the call's failure, which must come no sooner than the limit and soon after it. */
  static Throwable failsOnTime(Duration limit, Transactions.Work call) {
    long start = System.nanoTime();
    Throwable failure = catchThrowable(call::run);
    // Servers count their own waits in whole milliseconds.
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .as("the time until %s", failure)
        .isBetween(limit.minusMillis(5), limit.plus(SLACK));
    assertThat(Thread.interrupted()).as("a stray interrupt").isFalse();
    return failure;
  }

  @Case
  public void theServersWaitLimitExhaustsThePoolAndNamesTheHolder() throws Exception {
    Database impatient = db(IMPATIENT);
    Worker<Conn> holder = Worker.start(impatient::conn);
    try (Conn ignored = holder.result()) {
      assertThat(failsOnTime(IMPATIENT.serverWait(), impatient::ping))
          .isInstanceOf(PoolExhaustedException.class)
          .hasMessageContainingAll(IMPATIENT.name(), holder.thread().getName());
    }
    impatient.ping();
  }

  @Case
  public void aDeadlineStopsTheStatementAndSparesTheSession() {
    try (Conn conn = db.conn()) {
      int session = Notes.session(conn);
      assertThat(failsOnTime(SHORT, () -> conn.withTimeout(SHORT).queryRow(ENDLESS, Long.class)))
          .isInstanceOf(DeadlineExceededException.class);
      assertThat(Notes.session(conn)).isEqualTo(session);
    }
    assertThat(running()).isZero();
  }

  @Case
  public void aDeadlinePassesOnToPlainJdbc() throws Exception {
    try (Connection jdbc = db.withTimeout(SHORT).getConnection();
        Statement statement = jdbc.createStatement()) {
      assertThat(failsOnTime(SHORT, () -> statement.executeQuery(ENDLESS).close()))
          .isInstanceOf(SQLTimeoutException.class);
    }
    assertThat(running()).isZero();
  }

  @Case
  public void cancelStopsTheStatementAndLeavesNoInterrupt() throws Exception {
    Cancellation cancellation = Cancellation.create();
    Worker<Boolean> caller =
        Worker.start(
            () -> {
              assertThatThrownBy(() -> db.with(cancellation).queryRow(ENDLESS, Long.class))
                  .isInstanceOf(CancelledException.class);
              return Thread.interrupted();
            });
    await().until(() -> running() == 1);
    cancellation.cancel();
    assertThat(caller.result()).as("interrupted").isFalse();
    assertThat(running()).isZero();
  }

  @Case
  public void cancellingTheViewThatBeganATxRollsItBack() {
    Cancellation cancellation = Cancellation.create();
    try (Tx tx = db.with(cancellation).begin()) {
      Notes.add(tx, 1);
      cancellation.cancel();
      await().until(() -> db.stats().inUse() == 0);
      assertThatThrownBy(tx::commit).isInstanceOf(DatabaseException.class);
    }
    assertThat(Notes.stored(db)).isEmpty();
  }

  @Case
  public void aDeadlineInsideJtaLetsTheContainerRollBack() {
    Optional<Exception> failure =
        Lookup.ejb(Transactions.class)
            .attempt(
                () -> {
                  Notes.add(db, 1);
                  db.withTimeout(SHORT).queryRow(ENDLESS, Long.class);
                });
    assertThat(failure).containsInstanceOf(DeadlineExceededException.class);
    assertThat(Notes.stored(db)).isEmpty();
  }

  private long running() {
    return db.queryRow(
        "select count(*) from information_schema.sessions"
            + " where session_id <> session_id() and executing_statement is not null",
        Long.class);
  }
}
