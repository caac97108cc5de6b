package dev.sluice.it.databases.cases;

import static dev.sluice.it.databases.rig.Engine.MARIADB;
import static dev.sluice.it.databases.rig.Engine.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.it.databases.rig.Demarcation;
import dev.sluice.it.databases.rig.Engine;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.Layout;
import dev.sluice.it.databases.rig.Link;
import dev.sluice.it.databases.rig.Purpose;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.databases.rig.Site;
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.databases.rig.Transaction;
import dev.sluice.it.runner.Case;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Under {@code sessionReset=auto}, what SQL leaves in a session does not reach the next borrower.
 */
public class SessionStateCases {
  /** SQL that leaves state behind, and a query that shows it. */
  private record Trace(String sql, String probe) {}

  private static final String WORK_MEM = "show work_mem";
  private static final String SCRATCH = "select count(*) from scratch";
  private static final String ADVISORY_LOCKS =
      "select count(*) from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()";
  private static final String VARIABLE = "select @v";
  private static final String SORT_LENGTH = "select @@max_sort_length";

  private static final List<Trace> ON_POSTGRES =
      List.of(
          new Trace("set work_mem = '77MB'", WORK_MEM),
          new Trace("/* a /* nested */ comment */ -- more\n\t sEt work_mem = '77MB'", WORK_MEM),
          new Trace("select 'it''s', $q$ ' $q$, E'\\''; SET work_mem = '77MB'", WORK_MEM),
          new Trace("select pg_catalog.Set_Config /**/ ('work_mem', '77MB', false)", WORK_MEM),
          new Trace("do $$ begin set work_mem = '77MB'; end $$", WORK_MEM),
          new Trace("set search_path = other", "show search_path"),
          new Trace("set time zone 'Asia/Kathmandu'", "show time zone"),
          new Trace("create temp table scratch (id int)", SCRATCH),
          new Trace("CREATE/**/LOCAL TEMPORARY TABLE scratch (id int)", SCRATCH),
          new Trace("create table pg_temp.scratch (id int)", SCRATCH),
          new Trace("select 1 as id into temp scratch", SCRATCH),
          new Trace("select pg_advisory_lock(7)", ADVISORY_LOCKS),
          new Trace("with l as (select PG_TRY_ADVISORY_LOCK_SHARED(7)) table l", ADVISORY_LOCKS),
          new Trace("listen news", "select count(*) from pg_listening_channels()"),
          new Trace("prepare kept as select 1", "execute kept"),
          new Trace(
              "declare kept cursor with hold for select 1",
              "select count(*) from pg_cursors where name = 'kept'"));

  private static final List<Trace> ON_MARIADB =
      List.of(
          new Trace("set max_sort_length = 77", SORT_LENGTH),
          new Trace("# a comment\n/* more */ -- more\n sEt max_sort_length = 77", SORT_LENGTH),
          new Trace("/*!40101 SET max_sort_length = 77 */", SORT_LENGTH),
          new Trace("set time_zone = '+05:45'", "select @@time_zone"),
          new Trace("set names latin1", "select @@character_set_client"),
          new Trace("set autocommit = 0", "select @@autocommit"),
          new Trace(
              "set session transaction isolation level serializable", "select @@tx_isolation"),
          new Trace("set @v = 1", VARIABLE),
          new Trace("select 'it\\'s', @v := 1", VARIABLE),
          new Trace("select 1 into @v", VARIABLE),
          new Trace("use other", "select database()"),
          new Trace("create temporary table scratch (id int)", SCRATCH),
          new Trace("select Get_Lock('kept', 0)", "select is_free_lock('kept')"),
          new Trace("lock tables entry read", "select count(*) from account"),
          new Trace("prepare kept from 'select 1'", "execute kept"));

  private static final List<Trace> ON_H2 =
      List.of(
          new Trace("set lock_timeout 77", "select lock_timeout()"),
          new Trace("// a comment\n/* more */ sEt @v = 1", VARIABLE),
          new Trace("select set(@v, 1)", VARIABLE),
          new Trace("select @v := 1", VARIABLE),
          new Trace("select 1; set schema other", "select schema()"),
          new Trace("create local temporary table scratch (id int)", SCRATCH));

  @Case(on = {Engine.MARIADB, Engine.H2})
  public void aBatchFollowsTheAutoCommitModeThatSqlHasSet(Site site) throws Exception {
    String insert = "insert into entry values (?)";
    try (Conn conn = site.pool().conn()) {
      conn.exec("set autocommit = false");
      conn.batch(insert, List.of(new Object[] {1}, new Object[] {2}));
      conn.exec("rollback");
      conn.exec("set autocommit = true");
      Face.API.assertFails(() -> conn.batch(insert, List.of(new Object[] {3}, new Object[] {3})));
    }

    assertThat(site.entries()).isEmpty();
  }

  @Case
  public void aBatchJoinsARawTransactionOnlyWhileThatIsOpen(Site site) throws Exception {
    String insert = "insert into entry values (?)";
    try (Conn conn = site.pool().conn()) {
      conn.exec("begin");
      conn.batch(insert, List.of(new Object[] {1}, new Object[] {2}));
      conn.exec("rollback");
      conn.exec("begin");
      // Each ends the transaction in a way that the words do not show.
      conn.exec(site.engine() == Engine.MARIADB ? "truncate table entry" : "begin; commit");
      List<Object[]> rows =
          IntStream.range(0, 1500).mapToObj(id -> new Object[] {id % 1400}).toList();
      Face.API.assertFails(() -> conn.batch(insert, rows));
    }

    assertThat(site.entries()).isEmpty();
  }

  @Case(on = Engine.POSTGRES)
  public void aSearchPathOfOneTransactionIsNotTakenForTheUsualOne(Site site) throws Exception {
    Database pool = site.poolWithIdle(Purpose.LOCAL, 1);
    String usual = pool.queryRow("show search_path", String.class);

    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      connection.createStatement().execute("set local search_path = other");
      connection.setSchema("public");
      connection.commit();
    }

    assertThat(pool.queryRow("show search_path", String.class)).isEqualTo(usual);
  }

  @Case
  public void stateThatSqlLeftIsGone(Site site, Face face, Link link) throws Exception {
    List<Trace> invisible = new ArrayList<>();
    List<Trace> leaked = new ArrayList<>();
    for (Trace trace : site.engine().choose(ON_POSTGRES, ON_MARIADB, ON_H2)) {
      Database pool = site.poolWithIdle(link.purpose(), 1);
      String fresh = probe(face.on(pool), trace);
      try (Session session = face.open(pool)) {
        session.exec(trace.sql());
        if (Objects.equals(probe(session, trace), fresh)) {
          invisible.add(trace);
        }
      }
      if (!Objects.equals(probe(face.on(pool), trace), fresh)) {
        leaked.add(trace);
      }
    }

    assertThat(leaked).as("traces that reached the next borrower").isEmpty();
    assertThat(invisible).as("traces that their own session cannot see").isEmpty();
  }

  @Case
  public void stateLastsAsLongAsItsTransactionAndNoLonger(
      Site site, Face face, Demarcation demarcation) throws Exception {
    Trace trace = site.engine().choose(ON_POSTGRES, ON_MARIADB, ON_H2).get(0);
    Sql sql = face.on(site.poolWithIdle(demarcation.purpose(), 1));
    String fresh = probe(sql, trace);
    Transaction tx = new Transaction(site, face, demarcation);

    tx.sql().exec(trace.sql());
    assertThat(probe(tx.sql(), trace)).isNotEqualTo(fresh);
    tx.commit();

    assertThat(probe(sql, trace)).isEqualTo(fresh);
    tx.assertStored(1L);
  }

  @Case
  public void aRawBeginIsRolledBack(Site site, Face face) throws Exception {
    Database pool = site.poolWithIdle(Purpose.LOCAL, 1);
    for (String begin :
        List.of("begin", site.engine() == Engine.H2 ? "BEGIN WORK" : "/**/ Start Transaction")) {
      try (Session session = face.open(pool)) {
        session.exec(begin);
        session.exec("insert into entry values (1)");
      }
      face.on(pool).exec("update account set n = n + 1 where id = 1");
    }

    assertThat(site.entries()).isEmpty();
    assertThat(site.balance(1)).as("the next borrowers' writes").isEqualTo(2);
  }

  @Case(on = {POSTGRES, MARIADB})
  public void aLockIsFreedWithoutWaitingForTheNextBorrower(Site site, Face face) throws Exception {
    boolean postgres = site.engine() == POSTGRES;

    try (Session session = face.open(site.pool())) {
      session.rows(postgres ? "select pg_advisory_lock(7)" : "select get_lock('a', 0)");
    }

    String take = postgres ? "select pg_try_advisory_lock(7)::int" : "select get_lock('a', 0)";
    assertThat(site.outside().number(take)).isOne();
  }

  @Case
  public void initSqlAppliesAgainAfterAReset(Site site, Face face) throws Exception {
    Sql sql = face.on(site.poolWithIdle(Purpose.TUNED, 1));
    String setting = Layout.initSetting(site.engine());
    assertThat(sql.text(setting)).isEqualTo("ready");

    sql.exec(site.engine() == POSTGRES ? "set app.mark = 'spoilt'" : "set @mark = 'spoilt'");

    assertThat(sql.text(setting)).isEqualTo("ready");
  }

  private static String probe(Sql sql, Trace trace) {
    try {
      return sql.text(trace.probe());
    } catch (SQLException | DatabaseException e) {
      return "fails";
    }
  }
}
