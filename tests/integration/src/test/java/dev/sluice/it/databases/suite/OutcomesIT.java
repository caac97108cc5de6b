package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.sluice.Cancellation;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Isolation;
import dev.sluice.Pipeline;
import dev.sluice.StandaloneDatabase;
import dev.sluice.Tx;
import dev.sluice.TxOptions;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.scratch.Relay;
import dev.sluice.it.scratch.Relay.Direction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Whatever happens to a call whose reset rides with it, its write is stored once or not at all, and
 * its caller is not told the opposite. {@code -Dplaces} tries more places for each fault.
 */
class OutcomesIT {
  private static final long SEED = Long.getLong("seed", 20270106);
  private static final int PLACES = Integer.getInteger("places", 4);
  private static final String INSERT = "insert into t values (?), (?)";

  /** The ways to store two rows with the same number, of which the last stores none. */
  enum Write {
    EXEC,
    EXEC_WITH_VALUES,
    BATCH,
    PIPELINE,
    TX,
    JDBC_STATEMENT,
    JDBC_TRANSACTION,
    ROLLED_BACK;

    void run(Database db, int n) throws SQLException {
      switch (this) {
        case EXEC -> db.exec(INSERT, n, n);
        case EXEC_WITH_VALUES ->
            db.withSessionValues(Map.of("app.user", "7"), () -> db.exec(INSERT, n, n));
        case BATCH ->
            db.batch("insert into t values (?)", List.of(new Object[] {n}, new Object[] {n}));
        case PIPELINE -> {
          Pipeline pipeline = db.pipeline();
          pipeline.exec("insert into t values (?)", n);
          pipeline.exec("insert into t (n) values (?)", n);
          pipeline.run();
        }
        case JDBC_STATEMENT -> Face.JDBC.on(db).exec(INSERT, n, n);
        case JDBC_TRANSACTION -> {
          try (Session session = Face.JDBC.open(db)) {
            session.begin();
            session.exec(INSERT, n, n);
            session.commit();
          }
        }
        case TX, ROLLED_BACK -> {
          try (Tx tx = db.begin()) {
            tx.exec("insert into t values (?)", n);
            tx.exec("insert into t values (?)", n);
            if (this == TX) {
              tx.commit();
            }
          }
        }
      }
    }

    static List<Write> committing() {
      return Stream.of(values()).filter(write -> write != ROLLED_BACK).toList();
    }
  }

  /** What happens once the network has carried some of a call's bytes. */
  enum Fault {
    CUT,
    /** The network stalls, the call is cancelled, and the network comes back at once. */
    CANCELLED,
    /** The network stalls until after the call has timed out. */
    TIMED_OUT
  }

  /** Creates the table, with a trigger that leaves a variable, and returns a query for that. */
  private static String createTable(Lab lab) throws SQLException {
    lab.run("create table t (n int)");
    if (lab.product().isMySqlFamily()) {
      lab.run("create trigger t before insert on t for each row set @tenant = 7");
      return "select @tenant";
    }
    lab.run(
        "create function fire() returns trigger language plpgsql as 'begin set app.tenant = 7; return null; end'",
        "create trigger t after insert on t execute function fire()");
    return "select nullif(current_setting('app.tenant', true), '')";
  }

  private static long stored(Lab lab, int n) throws SQLException {
    return lab.outside().number("select count(*) from t where n = " + n);
  }

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL})
  void atAnyByteOfACall(Lab lab, Fault fault) throws Exception {
    String tenant = createTable(lab);
    Relay relay = lab.relay();
    StandaloneDatabase db =
        lab.open("maxOpenConns=1", "connectTimeout=" + (fault == Fault.TIMED_OUT ? "2s" : "10s"));
    Random random = new Random(SEED);
    record Attempt(String story, Set<Long> mayStore) {}
    List<Attempt> attempts = new ArrayList<>();
    int failures = 0;
    for (Write write : Write.values()) {
      for (Direction direction : Direction.values()) {
        for (int place = 0; place < (fault == Fault.TIMED_OUT ? PLACES / 4 : PLACES); place++) {
          // The same call without a fault shows how long it is.
          long start = relay.bytesCarried(direction);
          write.run(db, -1);
          assertThat(db.queryRow(tenant, String.class)).isNull();
          // A ping waits for a worker's reset, which the next fault would otherwise strike.
          db.ping();
          long length = relay.bytesCarried(direction) - start;
          start = relay.bytesCarried(direction);
          write.run(db, -1);
          db.ping();
          length = Math.min(length, relay.bytesCarried(direction) - start);
          // On MySQL, most of those bytes are the reset's. The first few are always the call's.
          long at = random.nextLong(place == 0 ? Math.min(length, 8) : length);

          Throwable failure = runUnder(fault, relay, direction, at, db, write, attempts.size());
          failures += failure == null ? 0 : 1;
          String story = "%s at byte %d of the %s: %s".formatted(write, at, direction, failure);
          attempts.add(
              new Attempt(
                  story,
                  failure != null && Face.isOutcomeUnknown(failure) && write != Write.ROLLED_BACK
                      ? Set.of(0L, 2L)
                      : Set.of(failure == null && write != Write.ROLLED_BACK ? 2L : 0L)));
          // A connection that was cut just after its last call can fail one more.
          await().ignoreException(DatabaseException.class).until(() -> db.exec("select 1") == 0);
          assertThat(db.queryRow(tenant, String.class)).as(story).isNull();
        }
      }
    }
    db.close();
    await().until(() -> relay.connections() == 0);
    for (int n = 0; n < attempts.size(); n++) {
      assertThat(stored(lab, n)).as(attempts.get(n).story()).isIn(attempts.get(n).mayStore());
    }
    assertThat(failures).as("calls that the fault reached").isPositive();
  }

  private static Throwable runUnder(
      Fault fault, Relay relay, Direction direction, long at, Database db, Write write, int n) {
    Cancellation cancellation = Cancellation.create();
    Database view =
        fault == Fault.TIMED_OUT ? db.withTimeout(Duration.ofMillis(100)) : db.with(cancellation);
    if (fault == Fault.CUT) {
      relay.cutAfter(direction, at);
    } else {
      relay.stallAfter(direction, at);
    }
    CompletableFuture<Throwable> call =
        CompletableFuture.supplyAsync(() -> catchThrowable(() -> write.run(view, n)));
    if (fault == Fault.CANCELLED) {
      await().until(() -> call.isDone() || !relay.dropPending());
      cancellation.cancel();
      relay.heal();
    }
    Throwable failure = call.join();
    relay.heal();
    if (failure != null) {
      assertThat(failure).isInstanceOfAny(DatabaseException.class, SQLException.class);
    }
    return failure;
  }

  @On({POSTGRES, MARIADB})
  void aTimeoutThatEndsOnlyTheResetIsNoFailureOfTheWrite(Lab lab) throws Exception {
    String tenant = createTable(lab);
    lab.run("create table pause (seconds int)", "insert into pause values (0)");
    String sleep = lab.is(POSTGRES) ? "pg_sleep" : "sleep";
    Database db =
        lab.open(
            "maxOpenConns=1", "initSql=select %s((select seconds from pause))".formatted(sleep));
    for (Write write : List.of(Write.EXEC, Write.TX)) {
      int n = write == Write.EXEC ? 1 : 2;
      write.run(db, -1);
      lab.run("update pause set seconds = 3");
      Throwable failure = catchThrowable(() -> write.run(db.withTimeout(Duration.ofSeconds(1)), n));
      lab.run("update pause set seconds = 0");
      assertThat(failure == null || Face.isOutcomeUnknown(failure)).as("%s", failure).isTrue();
      assertThat(stored(lab, n)).isEqualTo(2);
      assertThat(db.queryRow(tenant, String.class)).isNull();
    }
  }

  /** A way to ask for a commit that waits for the standby. */
  enum Durability {
    BY_THE_SERVER("", ""),
    BY_INIT_SQL("set synchronous_commit = local", "set synchronous_commit = on"),
    WITHOUT_WARNINGS("set client_min_messages = error", "");

    final String forTheUser;
    final String initSql;

    Durability(String forTheUser, String initSql) {
      this.forTheUser = forTheUser;
      this.initSql = initSql;
    }
  }

  @On({POSTGRES, PGBOUNCER})
  void aCommitThatNoStandbyHasConfirmedHasAnUnknownOutcome(Lab lab, Durability durability)
      throws Exception {
    createTable(lab);
    lab.afterwardsAsAdmin("set synchronous_commit = local; alter role app reset all; reset all");
    if (!durability.forTheUser.isEmpty()) {
      lab.runAsAdmin("alter role app " + durability.forTheUser);
    }
    // A PgBouncer of its own has no session from before that.
    String url =
        lab.is(POSTGRES)
            ? lab.url()
            : lab.url().replace(":" + lab.relay().port(), ":" + lab.startPgBouncer(""));
    Database db = lab.open("url=" + url, "initSql=" + durability.initSql);
    lab.requireAbsentStandby();

    for (Write write : Write.committing()) {
      db.ping();
      Throwable failure =
          catchThrowable(() -> write.run(db.withTimeout(Duration.ofMillis(500)), 1));
      assertThat(Face.isOutcomeUnknown(failure)).as("%s: %s", write, failure).isTrue();
    }
  }

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL})
  void soHasOneThatTheDatabaseAnswersWithNotKnowing(Lab lab) throws Exception {
    lab.run("create table t (n int)");
    Database db = lab.open();
    for (String state : List.of("40003", "08007")) {
      boolean isAtCommit = lab.product().isPostgres();
      lab.run(
          isAtCommit
              ? new String[] {
                "drop function if exists fire cascade",
                "create function fire() returns trigger language plpgsql as 'begin raise sqlstate ''%s''; end'"
                    .formatted(state),
                "create constraint trigger t after insert on t initially deferred for each row execute function fire()"
              }
              : new String[] {
                "drop trigger if exists t",
                "create trigger t after insert on t for each row signal sqlstate '%s'"
                    .formatted(state)
              });
      for (Write write :
          isAtCommit ? Write.committing() : List.of(Write.EXEC, Write.JDBC_STATEMENT)) {
        Throwable failure = catchThrowable(() -> write.run(db, 1));
        assertThat(Face.isOutcomeUnknown(failure)).as("%s: %s", write, failure).isTrue();
      }
      AtomicInteger runs = new AtomicInteger();
      TxOptions retrying = TxOptions.DEFAULT.retrying();
      Face.API.assertFails(
          () -> db.inTransaction(retrying, tx -> tx.exec(INSERT, runs.incrementAndGet(), 0)));
      Face.API.assertFails(
          () -> db.aroundTransaction(retrying, () -> db.exec(INSERT, runs.incrementAndGet(), 0)));
      assertThat(runs).hasValue(2);
    }
  }

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL})
  void statementTimeoutEndsEveryCallOnAFrozenDatabase(Lab lab, Face face) throws Exception {
    createTable(lab);
    // No other limit could end the calls.
    Database db =
        lab.open(
            "maxOpenConns=1",
            "statementTimeout=500ms",
            "connectTimeout=1h",
            "validateAfterIdle=1h");
    Sql pool = face.on(db);
    TxOptions serializable = TxOptions.DEFAULT.withIsolation(Isolation.SERIALIZABLE);
    for (Lab.Work call :
        List.<Lab.Work>of(
            () -> pool.rows("select n from t"),
            () -> db.withSessionValues(Map.of("app.user", "7"), () -> pool.rows("select 1")),
            () -> db.inTransaction(serializable, tx -> tx.exec("select 1")))) {
      db.ping();
      await().until(() -> lab.relay().isQuietFor(Duration.ofMillis(20)));
      lab.relay().forgetConnections();
      assertThatThrownBy(call::run).hasMessageContaining("statementTimeout");
      lab.relay().heal();
    }
    try (Session session = face.open(db)) {
      session.begin();
      session.exec(INSERT, 1, 1);
      lab.relay().forgetConnections();
      assertThat(face.assertFails(session::commit)).matches(Face::isOutcomeUnknown);
      lab.relay().heal();
    }
  }
}
