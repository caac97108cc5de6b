package dev.sluice;

import static dev.sluice.ra.FakeServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

public class DeadlineTest extends OnFakeServer {
  private static final Duration BRIEF = Duration.ofMillis(300);

  @Test
  void aTimeoutStopsAStatementAndKeepsTheSession() {
    try (Conn conn = db.conn()) {
      assertThatThrownBy(() -> conn.withTimeout(Duration.ofMillis(50)).exec(SLOW))
          .isInstanceOf(DeadlineExceededException.class);
      assertThat(
              conn.queryRow(
                  "select count(*) from system_range(1, 5000) where mod(x, 2) = 0", int.class))
          .isEqualTo(2500);
    }
    assertThat(db.stats().dials()).isOne();
  }

  /** An SQL function. Given 0, it outlasts a {@link #BRIEF} timeout, and ignores the cancel. */
  public static int outlast(int value) throws InterruptedException {
    if (value == 0) {
      Thread.sleep(BRIEF.multipliedBy(3).toMillis());
    }
    return 1;
  }

  @Test
  void aTimeoutAsAQueryOpensIsReportedAsOneByItsRows() {
    db.exec("create alias outlast for 'dev.sluice.DeadlineTest.outlast'");
    Database timed = db.withTimeout(BRIEF);
    assertThatThrownBy(
            () -> {
              try (Rows rows = timed.query("select x from system_range(1, 2) limit outlast(0)")) {
                rows.next();
              }
            })
        .isInstanceOf(DeadlineExceededException.class);
  }

  @Test
  void aTimeoutBetweenRowsDoesNotReachTheStatementsNextUser() {
    // H2 calls only a deterministic function row by row.
    db.exec("create alias outlast deterministic for 'dev.sluice.DeadlineTest.outlast'");
    String sql = "select outlast(cast(x as int)) from system_range(?, 1000)";
    assertThatThrownBy(
            () -> {
              try (Rows rows = db.withTimeout(BRIEF).query(sql, 0)) {
                rows.next();
              }
            })
        .isInstanceOf(DeadlineExceededException.class);
    assertThat(db.queryList(sql, Integer.class, 1)).hasSize(1000);
  }

  @Test
  void aTimeoutEndsAWaitForARowLock() {
    try (Tx holder = db.begin()) {
      holder.exec("update account set balance = 0");
      assertThatThrownBy(
              () ->
                  server
                      .database("initSql=set lock_timeout 600000")
                      .withTimeout(Duration.ofMillis(500))
                      .exec("update account set balance = 1"))
          .isInstanceOfSatisfying(
              DeadlineExceededException.class, e -> assertThat(e.outcomeUnknown()).isFalse());
    }
  }

  @Test
  void anInterruptStopsAStatementAndStaysSet() throws Exception {
    CompletableFuture<Boolean> stillInterrupted = new CompletableFuture<>();
    Thread caller =
        new Thread(
            () -> {
              try {
                db.exec(SLOW);
              } catch (CancelledException e) {
                stillInterrupted.complete(Thread.currentThread().isInterrupted());
              }
            });
    caller.start();
    await()
        .until(
            () ->
                db.queryRow(
                        "select count(*) from information_schema.sessions where executing_statement = ?",
                        int.class,
                        SLOW)
                    == 1);
    caller.interrupt();
    assertThat(stillInterrupted.get(30, TimeUnit.SECONDS)).isTrue();
  }

  @Test
  void jdbcCallersGetTheMatchingSqlException() throws SQLException {
    try (Connection connection = db.getConnection();
        Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(1);
      assertThatThrownBy(() -> statement.execute(SLOW))
          .isInstanceOf(SQLTimeoutException.class)
          .hasCauseInstanceOf(DeadlineExceededException.class);
    }
    assertThatThrownBy(() -> db.with(Cancellation.after(Duration.ZERO)).getConnection())
        .isInstanceOf(SQLTimeoutException.class);
  }

  @Test
  void aCancellationPassesOnToRows() {
    Cancellation cancellation = Cancellation.create();
    Rows rows =
        db.with(cancellation).withTimeout(Duration.ofMinutes(1)).query("select id from account");
    assertThat(rows.next()).isTrue();
    cancellation.cancel();
    assertThatThrownBy(rows::next).isInstanceOf(CancelledException.class);
  }

  @Test
  void aTimeoutMustBePositive() {
    assertThatThrownBy(() -> db.withTimeout(Duration.ZERO))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
