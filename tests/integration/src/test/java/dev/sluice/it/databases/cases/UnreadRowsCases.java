package dev.sluice.it.databases.cases;

import static dev.sluice.it.databases.rig.Engine.MARIADB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.sluice.Cancellation;
import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.DeadlineExceededException;
import dev.sluice.Rows;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.Purpose;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.databases.rig.Site;
import dev.sluice.it.runner.Case;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Random;
import java.util.concurrent.Future;

/** Rows that are still on their way hide no failure, and never reach the next borrower. */
public class UnreadRowsCases {
  private static final String FAILS_LATE = "select exp(i / 10) from " + MARIADB.series(10_000);
  private static final String WRITE = "insert into entry values (1)";

  /** What else uses the connection while rows are open. */
  public enum Intruder {
    WRITE,
    PARAMETER_METADATA,
    VALIDATION
  }

  @Case(seconds = 120)
  public void aDeadlineNeverEndsRowsUnseenOrReachesTheNextBorrower(Site site) {
    Database pool = site.pool();
    Random random = new Random(1);
    for (int round = 0; round < 48; round++) {
      // A query that calls a function may write, so a late cancel does not fail it by itself.
      String column = round % 2 == 0 ? "i" : "sign(i)";
      String sql =
          "select %s, '%s' from %s"
              .formatted(column, "x".repeat(2000), site.engine().series(50_000_000));
      Duration brief = Duration.ofMillis(2 + random.nextInt(20));
      pool.ping();
      Database view =
          round % 4 < 2 ? pool.withTimeout(brief) : pool.with(Cancellation.after(brief));
      Throwable failure =
          catchThrowable(
              () -> {
                try (Rows rows = view.query(sql)) {
                  for (int row = 0; row < 10_000; row++) {
                    assertThat(rows.next()).as("row %d", row).isTrue();
                  }
                }
              });
      if (failure != null) {
        assertThat(failure).isInstanceOf(DeadlineExceededException.class);
      }
      assertThat(pool.queryRow("select " + round, int.class)).isEqualTo(round);
    }
  }

  @Case(on = MARIADB)
  public void aStreamThatFailsUnderAnotherCallCostsTheSession(Site site, Intruder intruder)
      throws Exception {
    Database pool = site.poolWithIdle(Purpose.LOCAL, 1);
    try (Connection connection = pool.getConnection();
        Statement reader = streaming(connection.createStatement());
        PreparedStatement writer = connection.prepareStatement(WRITE)) {
      ResultSet rows = reader.executeQuery(FAILS_LATE);

      switch (intruder) {
        case WRITE -> {
          assertThat(Face.isOutcomeUnknown(catchThrowable(writer::execute))).isTrue();
          await().untilAsserted(() -> assertThat(site.entries()).containsExactly(1L));
        }
        case PARAMETER_METADATA -> Face.JDBC.assertFails(writer::getParameterMetaData);
        case VALIDATION -> assertThat(connection.isValid(10)).isFalse();
      }

      Face.JDBC.assertFails(
          () -> {
            while (rows.next()) {
              rows.getString(1);
            }
          });
    }
    assertThat(pool.queryRow("select 7", int.class)).isEqualTo(7);
  }

  @Case(on = MARIADB)
  public void aStreamThatFailsByItselfKeepsTheTransaction(Site site) throws Exception {
    try (Connection connection = site.pool().getConnection();
        Statement statement =
            streaming(
                connection.createStatement(
                    ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY))) {
      connection.setAutoCommit(false);
      statement.execute(WRITE);
      ResultSet rows = statement.executeQuery(FAILS_LATE);
      Face.JDBC.assertFails(rows::last);
      connection.commit();
    }
    assertThat(site.entries()).containsExactly(1L);
  }

  @Case(on = MARIADB)
  public void aDeadlockBehindRowsThatNobodyReadDoomsTheTransaction(Site site) throws Exception {
    site.outside().exec("create or replace table wide (id int primary key, pad text)");
    site.outside().exec("insert into wide select i, repeat('x', 200) from " + MARIADB.series(1000));
    Session rival = site.rival();
    rival.begin();
    // The database picks the transaction that has written less as its victim.
    rival.exec("insert into entry select i + 100 from " + MARIADB.series(5000));
    rival.exec("update wide set pad = '' where id = 1000");

    try (Connection connection = site.pool().getConnection();
        Statement writer = connection.createStatement()) {
      connection.setAutoCommit(false);
      writer.execute(WRITE);
      Future<Long> blocked;
      try (PreparedStatement lock =
          streaming(connection.prepareStatement("select * from wide for update"))) {
        lock.execute();
        blocked = site.inBackground(() -> rival.exec("update wide set pad = '' where id = 1"));
      }
      assertThat(blocked.get()).isOne();

      Face.JDBC.assertFails(
          () -> {
            writer.execute("insert into entry values (2)");
            connection.commit();
          });
    }
    assertThat(site.entries()).isEmpty();
  }

  @Case(on = MARIADB)
  public void aFetchSizeHidesNoFailureOfAWriteOrProcedure(Site site) throws Exception {
    site.outside().exec("insert into entry values (5000)");
    site.outside()
        .exec(
            "create or replace procedure fails_late() begin select 1; signal sqlstate '45000'; end");

    try (Connection connection = site.pool().getConnection();
        Statement statement = streaming(connection.createStatement())) {
      Face.JDBC.assertFails(
          () ->
              statement.executeQuery(
                  "insert into entry select i from " + MARIADB.series(5000) + " returning id"));
      Face.JDBC.assertFails(() -> statement.executeQuery("call fails_late()"));
      assertThat(statement.getFetchSize()).isOne();
    }
    assertThat(site.entries()).containsExactly(5000L);
  }

  @Case(on = MARIADB)
  public void aValueThatCannotBeReadIsKeptBesideAWriteAndFailsOnlyItsRow(Site site)
      throws Exception {
    String badDate = "select cast(if(i = 50, '2024-00-10', '2024-01-10') as date) from ";
    try (Conn conn = site.pool().conn();
        Rows rows = conn.query(badDate + MARIADB.series(100))) {
      conn.exec(WRITE);

      for (int row = 1; row <= 100; row++) {
        assertThat(rows.next()).isTrue();
        if (row == 50) {
          assertThatThrownBy(() -> rows.get(1, LocalDate.class))
              .isInstanceOf(DatabaseException.class);
        } else {
          assertThat(rows.get(1, LocalDate.class)).isEqualTo("2024-01-10");
        }
      }
      assertThat(rows.next()).isFalse();
    }
    assertThat(site.entries()).containsExactly(1L);
  }

  private static <S extends Statement> S streaming(S statement) throws SQLException {
    statement.setFetchSize(1);
    return statement;
  }
}
