package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.DERBY;
import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.HSQLDB;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static dev.sluice.it.databases.suite.Product.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.PoolListener;
import dev.sluice.ResetCause;
import dev.sluice.Tx;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.scratch.ScratchPostgres;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.jdbc.PgConnection;

/** What code in the database leaves in a session does not reach the next borrower. */
class CleanSessionIT {
  /** Something that a function leaves, and a query that shows it. */
  enum Trace {
    SETTING(
        "perform set_config('work_mem', '77MB', false)",
        "show work_mem",
        "set session max_sort_length = 77",
        "select @@max_sort_length"),
    VARIABLE(
        "perform set_config('app.tenant', '7', false)",
        "select coalesce(current_setting('app.tenant', true), '')",
        "set @tenant = 7",
        "select @tenant"),
    LOCK(
        "perform pg_advisory_lock(7)",
        "select count(*) from pg_locks where locktype = 'advisory'",
        "do get_lock('kept', 0)",
        "select is_free_lock('kept')"),
    TEMPORARY_TABLE(
        "create temp table if not exists scratch (id int)",
        "select count(*) from scratch",
        "create temporary table if not exists scratch (id int)",
        "select count(*) from scratch");

    @SuppressWarnings("ImmutableEnumChecker") // Nothing writes to it.
    private final List<String> sql;

    Trace(String... sql) {
      this.sql = List.of(sql);
    }

    /** Creates the function {@code leave_it}. */
    void install(Lab lab) throws SQLException {
      lab.run(
          lab.product().isPostgres()
              ? "create function leave_it() returns int language plpgsql immutable as 'begin return inner_it(); end'; create function inner_it() returns int language plpgsql as $$ begin %s; return 1; end $$"
                  .formatted(sql.get(0))
              : "create function leave_it() returns int deterministic begin %s; return 1; end"
                  .formatted(sql.get(2)));
    }

    String seenBy(Lab lab, Sql borrower) {
      try {
        return String.valueOf(borrower.text(sql.get(lab.product().isPostgres() ? 1 : 3)));
      } catch (SQLException | DatabaseException e) {
        return "fails";
      }
    }
  }

  /** A statement, and the DDL by which it comes to call {@code leave_it}. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Route(String statement, String... ddl) {}

  private static final String TRIGGER =
      "create or replace function fire() returns trigger language plpgsql as 'begin perform leave_it(); return null; end'";

  private static final List<Route> ON_POSTGRES =
      List.of(
          new Route("select leave_it()"),
          new Route("select * from public . \"leave_it\" ()"),
          new Route("select * from v1", "create view v1 as select leave_it() as n"),
          new Route(
              "select 1 from (values (1)) a(i) join (values (1)) b(i) on true, \"Outer\"",
              "create view \"Outer\" as select * from v1"),
          new Route(
              "insert into t1 values (1)",
              TRIGGER,
              "create table t1 (i int)",
              "create trigger t after insert on t1 for each row execute function fire()"),
          new Route(
              "with w as (insert into v2 values (1) returning i) select * from w",
              "create view v2 as select * from t1"),
          new Route(
              "delete from parent",
              "create table parent (i int primary key)",
              "create table child (i int references parent on delete cascade)",
              "insert into parent values (1); insert into child values (1)",
              "create trigger t after delete on child for each row execute function fire()"),
          new Route(
              "insert into whole values (1)",
              "create table whole (i int) partition by list (i)",
              "create table part partition of whole default",
              "create trigger t after insert on part for each row execute function fire()"),
          new Route(
              "insert into t2 (i) values (1)", "create table t2 (i int, n int default leave_it())"),
          new Route("insert into t3 values (1)", "create table t3 (i int check (i = leave_it()))"),
          new Route(
              "select count(*) from t4",
              "create table t4 as select 1 as i",
              "alter table t4 enable row level security, force row level security",
              "create policy p on t4 using (i = leave_it())"),
          new Route(
              "insert into t5 values (1)",
              "create domain one as int check (value = leave_it())",
              "create table t5 (i one)"),
          new Route("select 1::one"),
          new Route(
              "select 1 <=> 2",
              "create function cmp(int, int) returns int return leave_it()",
              "create operator <=> (leftarg = int, rightarg = int, function = cmp)"),
          new Route(
              "select t6.computed from t6",
              "create table t6 as select 1 as i",
              "create function computed(t6) returns int return leave_it()"),
          new Route(
              "update t7 set i = 2",
              "create table t7 as select 1 as i",
              "create rule r as on update to t7 do also insert into t1 values (1)"),
          new Route("select query_to_xml('select leave_it()', true, true, '')"),
          new Route(
              "truncate t8",
              "create table t8 (i int)",
              "create trigger t after truncate on t8 execute function fire()"));

  private static final List<Route> ON_MYSQL =
      List.of(
          new Route("select leave_it()"),
          new Route("select lab.`leave_it` ()"),
          new Route("select * from v1", "create view v1 as select leave_it() as n"),
          new Route("select 1 from (select 1) a, lab.v2", "create view v2 as select * from v1"),
          new Route(
              "insert t1 values (1)",
              "create table t1 (i int)",
              "create trigger t before insert on t1 for each row set new.i = leave_it()"),
          new Route("replace into v3 values (1)", "create view v3 as select * from t1"),
          new Route("call p()", "create procedure p() do leave_it()"));

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL})
  void nothingThatCodeInTheDatabaseLeavesIsSeenAfter(Lab lab, Trace trace) throws Exception {
    trace.install(lab);
    Sql pool = Face.API.on(lab.open("maxOpenConns=1"));
    String fresh = trace.seenBy(lab, pool);
    for (Route route : lab.product().isPostgres() ? ON_POSTGRES : ON_MYSQL) {
      lab.run(route.ddl());
      for (int run = 0; run < 2; run++) {
        pool.exec(route.statement());
        assertThat(trace.seenBy(lab, pool)).as(route.statement()).isEqualTo(fresh);
      }
    }
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void itLastsAsLongAsTheHandle(Lab lab, Trace trace, Face face) throws Exception {
    trace.install(lab);
    Database db = lab.open("maxOpenConns=1");
    String fresh = trace.seenBy(lab, face.on(db));
    try (Session session = face.open(db)) {
      session.rows("select leave_it()");
      assertThat(trace.seenBy(lab, session)).isNotEqualTo(fresh);
    }
    assertThat(trace.seenBy(lab, face.on(db))).isEqualTo(fresh);
    assertThat(db.stats().dials()).isOne();
  }

  @On({POSTGRES, PGBOUNCER})
  void aLockDoesNotOutlastATransactionHoweverThatEnds(Lab lab) throws Exception {
    Trace.LOCK.install(lab);
    Database db = lab.open();
    // Several sessions behind PgBouncer, so that a late reset would miss.
    try (Tx one = db.begin();
        Tx other = db.begin()) {
      one.exec("select 1");
      other.exec("select 1");
    }
    for (Consumer<Tx> end : List.<Consumer<Tx>>of(Tx::commit, Tx::rollback, CleanSessionIT::fail)) {
      try (Tx tx = db.begin()) {
        tx.exec("select leave_it()");
        end.accept(tx);
      }
      assertThat(Trace.LOCK.seenBy(lab, lab.outside())).isEqualTo("0");
    }
  }

  private static void fail(Tx tx) {
    Face.API.assertFails(() -> tx.exec("select 1 / 0"));
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void aTriggerThatIsAddedFromOutsideCountsAtOnce(Lab lab) throws Exception {
    Trace.VARIABLE.install(lab);
    lab.run("create table t (i int)");
    Sql pool = Face.API.on(lab.open("maxOpenConns=1"));
    String fresh = Trace.VARIABLE.seenBy(lab, pool);
    pool.exec("insert into t values (1)");
    lab.run(
        lab.is(POSTGRES)
            ? TRIGGER + "; create trigger t after insert on t execute function fire()"
            : "create trigger t before insert on t for each row set new.i = leave_it()");

    pool.exec("insert into t values (1)");
    assertThat(Trace.VARIABLE.seenBy(lab, pool)).isEqualTo(fresh);
  }

  @On({MARIADB, MYSQL})
  void aTriggerThatTheUserCannotSeeCountsToo(Lab lab) throws Exception {
    lab.server()
        .execute(
            "create table lab.t (i int)",
            "create trigger lab.t before insert on lab.t for each row set new.i = get_lock('kept', 0)",
            "revoke all on lab.* from app",
            "grant select, insert on lab.* to app");
    Sql pool = Face.API.on(lab.open("maxOpenConns=1"));
    for (int run = 0; run < 2; run++) {
      pool.exec("insert into t values (1)");
      assertThat(Trace.LOCK.seenBy(lab, pool)).isEqualTo("1");
    }
  }

  @On({MARIADB, MYSQL})
  void soDoesAViewWhoseFunctionTheUserCannotSee(Lab lab, Face face) throws Exception {
    lab.runAsAdmin(
        "create function hidden() returns int deterministic begin set @tenant = 7; return 1; end",
        "create view whole as select hidden() as n",
        "create view by_column as select hidden() as n",
        "revoke all on lab.* from app",
        "grant select on whole to app",
        "grant select (n) on by_column to app");
    Sql pool = face.on(lab.open("maxOpenConns=1"));
    for (int run = 0; run < 6; run++) {
      pool.rows(run < 3 ? "select n from whole" : "select n from by_column");
      assertThat(Trace.VARIABLE.seenBy(lab, pool)).isEqualTo("null");
    }
  }

  @On({POSTGRES, PGBOUNCER})
  void aKeyThatAnUpdateHasDrawnIsGone(Lab lab, Face face) throws Exception {
    lab.run("create table t (id serial)", "insert into t values (0)");
    Sql pool = face.on(lab.open("maxOpenConns=1"));
    pool.exec("update t set id = default");
    face.assertFails(() -> pool.text("select lastval()"));
    face.assertFails(() -> pool.text("select currval('t_id_seq')"));
  }

  @On({POSTGRES, MARIADB, MYSQL, H2, SQLITE})
  void soAreRowsInATemporaryTableOfInitSqls(Lab lab, Face face) throws Exception {
    String create = lab.is(H2) ? "create local temporary" : "create temporary";
    Sql pool = face.on(lab.open("maxOpenConns=1", "initSql=" + create + " table basket (n int)"));
    pool.exec("insert into basket values (1)");
    assertThat(pool.number("select count(*) from basket")).isZero();
  }

  @On({POSTGRES, PGBOUNCER})
  void soIsAConnectionOfDblinks(Lab lab, Face face) throws Exception {
    Database early = lab.open("maxOpenConns=1");
    early.ping();
    lab.runAsAdmin("create extension dblink");
    String target =
        "host=127.0.0.1 port=%d dbname=lab user=app password=%s"
            .formatted(ScratchPostgres.shared().port(), ScratchPostgres.PASSWORD);
    // The first pool has logged in before there was a dblink.
    for (Database db : List.of(early, lab.open("maxOpenConns=1"))) {
      Sql pool = face.on(db);
      for (String name : List.of("'mine', ", "")) {
        pool.rows("select dblink_connect(%s'%s')".formatted(name, target));
        for (int session = 0; session < 3; session++) {
          assertThat(
                  face.assertFails(
                      () -> pool.rows("select dblink_exec(%s'set a.b = 1')".formatted(name))))
              .hasMessageMatching("(?s).*(not available|could not establish|password).*");
        }
      }
    }
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void aLockThatWouldEndWithItsCallIsRefused(Lab lab) throws Exception {
    lab.createEntries();
    Database db = lab.open();
    List<String> statements =
        lab.is(POSTGRES)
            ? List.of(
                "select pg_try_advisory_lock(1)",
                "SELECT pg_catalog.PG_ADVISORY_LOCK_SHARED(1, 2)",
                "select id from entry where pg_try_advisory_lock(id)",
                "listen x")
            : List.of(
                "select get_lock('x', 0)",
                "do get_lock('x', 0)",
                "lock tables entry write",
                "flush tables entry with read lock",
                "flush tables entry for export");
    for (String sql : statements) {
      assertThatThrownBy(() -> db.exec(sql)).as(sql).hasMessageContaining("conn()");
      assertThatThrownBy(() -> db.queryOne(sql, String.class)).hasMessageContaining("conn()");
      assertThatThrownBy(() -> db.query(sql)).hasMessageContaining("conn()");
    }
    // These hold no lock as they end.
    db.exec("create view locking as " + statements.get(0) + " as taken");
    db.exec(lab.is(POSTGRES) ? "select pg_advisory_xact_lock(1)" : "select is_free_lock('x')");
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void aLockIsFreeWhenCloseReturns(Lab lab, Face face) throws Exception {
    Database db = lab.open();
    db.ping();
    // A reset that nobody waited for would come late.
    lab.relay().lag(Duration.ofMillis(20));
    try (Session session = face.open(db)) {
      session.rows(lab.is(POSTGRES) ? "select pg_advisory_lock(7)" : "select get_lock('kept', 0)");
    }
    assertThat(db.stats().sessionResets()).isOne();
    assertThat(Trace.LOCK.seenBy(lab, lab.outside())).isEqualTo(lab.is(POSTGRES) ? "0" : "1");
  }

  @On(POSTGRES)
  void whatUnwrapGaveThrowsAfterClose(Lab lab) throws Exception {
    lab.createEntries();
    Database db = lab.open("maxOpenConns=1");
    PGConnection kept;
    CopyManager copy;
    Statement statement;
    try (Connection connection = db.getConnection()) {
      kept = connection.unwrap(PGConnection.class);
      copy = kept.getCopyAPI();
      statement = ((Connection) kept).createStatement();
      copy.copyIn("copy entry from stdin", new StringReader("1\n"));
    }
    try (Tx next = db.begin()) {
      next.exec("insert into entry values (2)");
      Face.JDBC.assertFails(kept::getCopyAPI);
      assertThatThrownBy(() -> copy.copyIn("copy entry from stdin", new StringReader("3\n")))
          .hasMessageContaining("closed");
      Face.JDBC.assertFails(() -> statement.execute("insert into entry values (4)"));
      Face.JDBC.assertFails(((Connection) kept)::rollback);
      next.commit();
    }
    assertThat(lab.entries()).containsExactly(1L, 2L);
    assertThat(db.stats().dials()).isOne();
  }

  @On(POSTGRES)
  void aClassThatUnwrapGaveIsClosed(Lab lab) throws Exception {
    Database db = lab.open("maxOpenConns=1");
    Connection kept;
    try (Connection connection = db.getConnection()) {
      kept = connection.unwrap(PgConnection.class);
    }
    Face.JDBC.assertFails(kept::createStatement);
  }

  @On(POSTGRES)
  void anOptionThatIsSetThroughUnwrapIsGone(Lab lab) throws Exception {
    Database db = lab.open("maxOpenConns=1");
    try (Connection connection = db.getConnection()) {
      connection.unwrap(PGConnection.class).setDefaultFetchSize(77);
    }
    try (Connection connection = db.getConnection()) {
      assertThat(connection.createStatement().getFetchSize()).isZero();
    }
  }

  /** A function and a trigger for H2. */
  public static final class Leaver implements org.h2.api.Trigger {
    public static int leave(Connection session) throws SQLException {
      try (Statement statement = session.createStatement()) {
        statement.execute("set @tenant = 7");
        statement.execute("set schema information_schema");
      }
      return 1;
    }

    @Override
    public void fire(Connection session, Object[] before, Object[] after) throws SQLException {
      leave(session);
    }
  }

  @On(H2)
  void norWhatJavaCodeLeavesInH2(Lab lab) throws Exception {
    String leaver = Leaver.class.getName();
    lab.run(
        "create alias leave_it for '%s.leave'".formatted(leaver),
        "create view v as select leave_it() n",
        "create table t (i int)",
        "create trigger t after insert on t for each row call '%s'".formatted(leaver),
        "create table d (i int, n int default leave_it())");
    Database db = lab.open("maxOpenConns=1");
    for (String sql :
        List.of(
            "select leave_it()",
            "select * from v",
            "insert into t values (1)",
            "insert into d (i) values (1)")) {
      db.exec(sql);
      assertThat(db.queryRow("select concat(schema(), @tenant)", String.class))
          .as(sql)
          .isEqualTo("PUBLIC");
    }
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void eachResetIsCountedAndToldWithItsCause(Lab lab) throws Exception {
    lab.createEntries();
    Trace.VARIABLE.install(lab);
    Database db = lab.open("maxOpenConns=1");
    List<ResetCause> causes = new CopyOnWriteArrayList<>();
    db.addListener(
        new PoolListener() {
          @Override
          public void sessionReset(ResetCause cause) {
            causes.add(cause);
          }
        });
    db.exec("select 1");
    db.exec("insert into entry values (1)");
    db.withSessionValues(Map.of("app.tenant", "7"), () -> db.exec("select 1"));
    db.exec("select leave_it()");
    db.exec(lab.is(POSTGRES) ? "set app.tenant = 7" : "set @tenant = 7");

    await().until(() -> causes.size() >= 4);
    assertThat(causes)
        .containsExactly(
            ResetCause.STATEMENT,
            ResetCause.SESSION_VALUES,
            ResetCause.FUNCTION_OR_PROCEDURE,
            ResetCause.SESSION_STATE);
    assertThat(db.stats().sessionResets()).isEqualTo(4);
  }

  @On(POSTGRES)
  void aResetKeepsThePreparedPlans(Lab lab) throws Exception {
    Trace.VARIABLE.install(lab);
    Database db = lab.open("maxOpenConns=1");
    for (int run = 0; run < 20; run++) {
      db.queryRow("select leave_it() + ?", int.class, run);
    }
    assertThat(
            db.queryRow(
                "select generic_plans + custom_plans from pg_prepared_statements where statement like 'select leave_it%'",
                int.class))
        .isGreaterThan(10);
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void theLastKeyIsOnlyEverTheBorrowersOwn(Lab lab, Face face) throws Exception {
    lab.run("create table t (id serial primary key, i int)");
    lab.createEntries();
    String ask = lab.is(POSTGRES) ? "select lastval()" : "select last_insert_id()";
    Database db = lab.open("maxOpenConns=1");
    String fresh = answer(face.on(db), ask);

    face.on(db).exec("insert into t (i) values (1)");
    assertThat(answer(face.on(db), ask)).isEqualTo(fresh);

    face.on(db).exec("insert into t (i) values (1)");
    try (Session session = face.open(db)) {
      session.exec("insert into entry values (1)");
      assertThat(answer(session, ask)).isEqualTo(fresh);
    }

    face.on(db).exec("insert into t (i) values (1)");
    try (Session session = face.open(db)) {
      session.exec("insert into t (i) select 1 from entry where id = 0");
      assertThat(answer(session, ask)).isEqualTo(fresh);
      session.exec("insert into t (i) values (1)");
      assertThat(answer(session, ask)).isEqualTo("4");
    }
  }

  @On({POSTGRES, MARIADB, H2})
  void norIsASequencesCurrentValue(Lab lab) throws Exception {
    lab.run("create sequence s");
    String name = lab.is(MARIADB) ? "s" : "'s'";
    String ask = (lab.is(MARIADB) ? "select lastval(%s)" : "select currval(%s)").formatted(name);
    Database db = lab.open("maxOpenConns=1");
    String fresh = answer(Face.API.on(db), ask);

    db.queryRow("select nextval(%s)".formatted(name), long.class);
    assertThat(answer(Face.API.on(db), ask)).isEqualTo(fresh);
    try (Session session = Face.API.open(db)) {
      session.rows("select nextval(%s)".formatted(name));
      assertThat(answer(session, ask)).isEqualTo("2");
    }
  }

  private static String answer(Sql sql, String query) {
    try {
      return String.valueOf(sql.text(query));
    } catch (SQLException | DatabaseException e) {
      return "fails";
    }
  }

  @On(PGBOUNCER)
  void eachCallerGetsItsOwnAnswerBehindPgBouncer(Lab lab, Face face) throws Exception {
    Database db = lab.open();
    try (Session one = face.open(db);
        Session other = face.open(db)) {
      for (int run = 0; run < 40; run++) {
        assertThat(one.number("select 1000 + ?", run)).isEqualTo(1000 + run);
        assertThat(other.number("select 2000 + ?", run)).isEqualTo(2000 + run);
      }
    }
  }

  @On({DERBY, SQLITE, H2, HSQLDB})
  void whatSqlLeavesInAnEmbeddedDatabaseIsGone(Lab lab) throws Exception {
    Map<String, String> showsBy =
        switch (lab.product()) {
          case DERBY ->
              Map.of(
                  "declare global temporary table t (i int) not logged",
                  "select count(*) from session.t",
                  "set schema sys",
                  "values current schema",
                  "set isolation rr",
                  "values current isolation");
          case SQLITE ->
              Map.of(
                  "create temp table t (i int)",
                  "select count(*) from t",
                  "create table temp.u (i int)",
                  "select count(*) from u",
                  "create view 'temp'.v as select 1",
                  "select count(*) from v",
                  "attach ':memory:' as other",
                  "select count(*) from pragma_database_list where name = 'other'",
                  "pragma foreign_keys = off",
                  "select * from pragma_foreign_keys");
          case H2 ->
              Map.of(
                  "create local temporary table t (i int)",
                  "select count(*) from t",
                  "declare local temporary table u (i int)",
                  "select count(*) from u",
                  "set time zone '+03:17'",
                  "select extract(timezone_minute from current_timestamp)");
          default ->
              Map.of(
                  "declare local temporary table t (i int)",
                  "select count(*) from session.t",
                  "set schema information_schema",
                  "values current_schema");
        };
    Sql pool = Face.API.on(lab.open("maxOpenConns=1"));
    for (Map.Entry<String, String> each : showsBy.entrySet()) {
      String fresh = answer(pool, each.getValue());
      pool.exec(each.getKey());
      assertThat(answer(pool, each.getValue())).as(each.getKey()).isEqualTo(fresh);
    }
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void theDriversOwnClientInfoCannotBeWrittenTo(Lab lab) throws Exception {
    Database db = lab.open("maxOpenConns=1");
    try (Connection connection = db.getConnection()) {
      connection.getClientInfo().setProperty("ClientUser", "alice");
    }
    try (Connection connection = db.getConnection()) {
      assertThat(connection.getClientInfo()).doesNotContainKey("ClientUser");
    }
  }

  @On(PGBOUNCER)
  void aStatementThatIsDescribedLeavesNoPlanBehindPgBouncer(Lab lab) throws Exception {
    Database db = lab.open();
    try (Connection one = db.getConnection();
        Connection other = db.getConnection();
        PreparedStatement first = one.prepareStatement("select 1");
        PreparedStatement second = other.prepareStatement("select 2")) {
      for (int run = 0; run < 10; run++) {
        assertThat(first.getMetaData().getColumnCount()).isOne();
        assertThat(second.getMetaData().getColumnCount()).isOne();
        assertThat(new JdbcSession(one).number("select count(*) from pg_prepared_statements"))
            .isZero();
        try (ResultSet rows = second.executeQuery()) {
          assertThat(rows.next() ? rows.getInt(1) : 0).isEqualTo(2);
        }
      }
    }
  }
}
