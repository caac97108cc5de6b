package dev.sluice.it.databases.cases;

import static dev.sluice.it.databases.rig.Engine.MARIADB;
import static dev.sluice.it.databases.rig.Engine.POSTGRES;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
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
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.runner.Alone;
import dev.sluice.it.runner.Case;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A deadline holds whatever the network does, and a cancel hits only its own statement. */
@Alone
public class DeadlineCases {
  private static final Duration DEADLINE = Duration.ofMillis(300);
  private static final Duration GRACE = Duration.ofMillis(250);
  private static final String WRITE = "update account set n = n + 1 where id = 1";

  /** What the caller is waiting for when the network goes silent. */
  public enum During {
    LOGIN,
    VALIDATION,
    STATEMENT,
    COMMIT
  }

  @Case(on = {POSTGRES, MARIADB})
  public void everyCallerIsBackOnTimeFromASilentNetwork(Site site, During during) throws Exception {
    Database pool = site.poolWithIdle(Purpose.LOCAL, during == During.LOGIN ? 0 : 4);
    List<Callable<?>> callers = new ArrayList<>();
    for (Face face : List.of(Face.API, Face.JDBC, Face.API, Face.JDBC)) {
      ThrowingCallable call = callAbout(site, face, pool.withTimeout(DEADLINE), during);
      callers.add(() -> assertEndsOnTime(face, call));
    }
    if (during == During.VALIDATION) {
      Site.idleUntilValidationIsDue();
    }

    site.relay().silence();
    for (Future<?> caller : callers.stream().map(site::inBackground).toList()) {
      DatabaseException failure = (DatabaseException) caller.get();
      assertThat(failure.outcomeUnknown())
          .isEqualTo(during == During.STATEMENT || during == During.COMMIT);
    }
  }

  @Case(on = {POSTGRES, MARIADB})
  public void aNetworkThatGoesSilentBetweenRowsEndsThemOnTime(Site site) {
    Database pool = site.poolWithIdle(Purpose.LOCAL, 1).withTimeout(Duration.ofSeconds(10));
    Conn conn = site.closing(pool.conn());
    Rows rows =
        conn.withTimeout(DEADLINE).query("select i from " + site.engine().series(90_000_000));

    site.relay().silence();

    long[] lastCall = new long[1];
    DatabaseException failure =
        Face.API.assertSluiceFails(
            () -> {
              do {
                lastCall[0] = System.nanoTime();
              } while (rows.next());
            });
    assertThat(failure).isInstanceOf(DeadlineExceededException.class);
    assertThat(Duration.ofNanos(System.nanoTime() - lastCall[0])).isLessThan(DEADLINE.plus(GRACE));
  }

  @Case(on = {POSTGRES, MARIADB})
  public void aHungLoginBlocksNobodyElse(Site site, Face face) throws Exception {
    Sql sql = face.on(site.poolWithIdle(Purpose.LOCAL, 0));
    site.relay().silenceNextConnection();
    Future<Long> hung = site.inBackground(() -> sql.exec(WRITE));
    await().until(site.relay()::holdsAConnection);

    sql.exec(WRITE);

    assertThat(hung).isNotDone();
    site.relay().heal();
    assertThat(hung.get()).isEqualTo(1);
  }

  @Case(on = {POSTGRES, MARIADB})
  public void aLoginWithoutADeadlineEndsAtTheConnectOrLoginTimeout(Site site) throws Exception {
    Database tuned = site.poolWithIdle(Purpose.TUNED, 0);
    Database plain = site.poolWithIdle(Purpose.LOCAL, 0);
    plain.setLoginTimeout(1);
    site.relay().silence();

    Future<?> api =
        site.inBackground(() -> assertEndsAfter(Duration.ofSeconds(2), Face.API, tuned::ping));
    assertEndsAfter(Duration.ofSeconds(1), Face.JDBC, plain::getConnection);
    api.get();
  }

  @Case
  public void aDeadlineStopsTheStatementAndFreesItsLocks(Site site, Face face) throws Exception {
    Database pool = site.poolWithIdle(Purpose.LOCAL, 1);
    String endless =
        "(select count(*) from " + site.engine().series(2_000_000_000) + " where mod(i, 7) = 3)";

    try (Session session = face.open(pool.withTimeout(DEADLINE))) {
      session.begin();
      session.exec(WRITE);
      assertEndsOnTime(face, () -> session.exec("update account set n = " + endless));
    }

    await().until(() -> site.busySessions(Purpose.LOCAL).isEmpty());
    assertThat(site.outside().number("select n from account where id = 1 for update nowait"))
        .isZero();
  }

  @Case
  public void aDeadlineEndsAWaitForALock(Site site, Face face) throws Exception {
    Sql sql = face.on(site.poolWithIdle(Purpose.LOCAL, 1).withTimeout(DEADLINE));
    Session rival = site.rival();
    rival.begin();
    rival.exec(WRITE);

    assertEndsOnTime(face, () -> sql.exec(WRITE));

    await().until(() -> site.busySessions(Purpose.LOCAL).isEmpty());
    rival.commit();
    assertThat(site.outside().number("select n from account where id = 1 for update")).isEqualTo(1);
  }

  /** The relay holds the cancel, which has a socket of its own, until its statement has ended. */
  @Case(on = {POSTGRES, MARIADB})
  public void aLateCancelNeverHitsTheNextBorrower(Site site, Face face) throws Exception {
    Database pool = site.poolWithIdle(Purpose.LOCAL, 1);
    Session rival = site.rival();
    rival.begin();
    rival.exec(WRITE);
    Session nextRival = site.rival();
    nextRival.begin();
    nextRival.exec("update account set n = 0 where id = 2");
    Cancellable first = new Cancellable(face, pool);
    Future<Long> next =
        site.inBackground(
            () -> {
              first.run(WRITE);
              return face.on(pool).exec("update account set n = 1 where id = 2");
            });
    await().until(() -> !site.busySessions(Purpose.LOCAL).isEmpty());

    site.relay().silenceNextConnection();
    Future<?> cancel = site.inBackground(first::cancel);
    await().until(site.relay()::holdsAConnection);
    rival.commit();
    assertStillWaits(next);
    site.relay().heal();
    cancel.get();
    assertStillWaits(next);
    nextRival.commit();

    assertThat(next.get()).isEqualTo(1);
  }

  @Case
  public void aCancelThatRacesItsStatementNeverHitsTheNext(Site site, Face face) throws Exception {
    Database pool = site.poolWithIdle(Purpose.LOCAL, 1);
    String count = "select count(*) from " + site.engine().series(14_000) + " where mod(i, 7) = 3";

    for (int round = 0; round < 60; round++) {
      long delay = round * 50_000L;
      Cancellable first = new Cancellable(face, pool);
      Future<?> cancel =
          site.inBackground(
              () -> {
                LockSupport.parkNanos(delay);
                return first.cancel();
              });
      first.run(count);
      assertThat(face.on(pool).number(count)).isEqualTo(2000);
      cancel.get();
    }
  }

  private static ThrowingCallable callAbout(Site site, Face face, Database pool, During during)
      throws Exception {
    if (during == During.LOGIN || during == During.VALIDATION) {
      return () -> face.on(pool).exec(WRITE);
    }
    Session session = site.closing(face.open(pool));
    if (during == During.STATEMENT) {
      return () -> session.exec(WRITE);
    }
    session.begin();
    session.exec("insert into entry values (?)", System.nanoTime());
    return session::commit;
  }

  private static DatabaseException assertEndsOnTime(Face face, ThrowingCallable call) {
    Throwable thrown = assertEndsAfter(DEADLINE, face, call);
    if (face == Face.JDBC) {
      assertThat(thrown).isInstanceOf(SQLTimeoutException.class);
      thrown = thrown.getCause();
    }
    assertThat(thrown).isInstanceOf(DeadlineExceededException.class);
    return (DatabaseException) thrown;
  }

  private static Throwable assertEndsAfter(Duration limit, Face face, ThrowingCallable call) {
    long start = System.nanoTime();
    Throwable thrown = face.assertFails(call);
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .as("the time until %s", thrown)
        .isBetween(limit.minusMillis(5), limit.plus(GRACE));
    return thrown;
  }

  private static void assertStillWaits(Future<?> caller) {
    assertThat(catchThrowable(() -> caller.get(150, MILLISECONDS)))
        .isInstanceOf(TimeoutException.class);
  }

  /** One statement that another thread cancels, in each face's own way. */
  private static final class Cancellable {
    private final Cancellation cancellation = Cancellation.create();
    private final Database pool;
    private final Statement statement;

    Cancellable(Face face, Database pool) throws SQLException {
      this.pool = pool;
      statement = face == Face.JDBC ? pool.getConnection().createStatement() : null;
    }

    /** Runs it and returns the connection. Whether the cancel came in time does not matter. */
    Throwable run(String sql) {
      return catchThrowable(
          () -> {
            if (statement == null) {
              pool.with(cancellation).exec(sql);
            } else {
              try (Connection ignored = statement.getConnection()) {
                statement.execute(sql);
              }
            }
          });
    }

    /** Returns the refusal of a statement that was already closed, if any. */
    Throwable cancel() {
      return catchThrowable(statement == null ? cancellation::cancel : statement::cancel);
    }
  }
}
