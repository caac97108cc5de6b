package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.TxOptions;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.harness.CapturedLog;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.logging.Level;
import org.junit.jupiter.api.Test;

/** A reset gives back what the login gave, or the session is closed. */
class LoginStateIT {
  private static String withOption(Lab lab, String option) {
    return "url=" + lab.url() + (lab.is(MYSQL) ? "&" : "?") + option;
  }

  private static void initConnect(Lab lab, String sql) {
    lab.afterwardsAsAdmin("set global init_connect = ''");
    lab.runAsAdmin("set global init_connect = \"%s\"".formatted(sql));
  }

  /** Returns what an audit trigger finds in {@code @app} at each of three writes. */
  private static List<String> audited(Lab lab, Face face, Database db) throws SQLException {
    lab.run(
        "create table t (app text)",
        "create trigger audit before insert on t for each row set new.app = @app");
    for (int write = 0; write < 3; write++) {
      face.on(db).exec("insert into t values (null)");
    }
    return lab.outside().rows("select app from t").stream().map(row -> row.get("app")).toList();
  }

  @On({MARIADB, MYSQL})
  void aVariableFromTheUrlLasts(Lab lab, Face face) throws Exception {
    String option = lab.is(MYSQL) ? "sessionVariables=@app='shop'" : "initSql=set @app='shop'";
    Database db = lab.open("maxOpenConns=1", withOption(lab, option));
    assertThat(audited(lab, face, db)).containsExactly("shop", "shop", "shop");
    assertThat(db.stats().dials()).isOne();
  }

  @On({MARIADB, MYSQL})
  void soDoesOneFromInitConnect(Lab lab, Face face) throws Exception {
    initConnect(lab, "set @app = 'shop', @who = user()");
    Database db = lab.open("maxOpenConns=1");
    assertThat(audited(lab, face, db)).containsExactly("shop", "shop", "shop");
    assertThat(db.stats().dials()).isOne();
  }

  /** What {@code init_connect} can do that no reset can repeat. */
  enum Unrepeatable {
    PROCEDURE("call lab.name_it()"),
    FUNCTION("set @done = lab.named()"),
    VIEW("select n into @done from lab.naming"),
    TRIGGER("insert into lab.logins values (1)");

    final String sql;

    Unrepeatable(String sql) {
      this.sql = sql;
    }
  }

  @On({MARIADB, MYSQL})
  void codeInInitConnectMeansANewLogin(Lab lab, Unrepeatable code) throws Exception {
    lab.run(
        "create procedure name_it() set @app = 'shop'",
        "create function named() returns int deterministic begin call name_it(); return 1; end",
        "create view naming as select named() as n",
        "create table logins (n int)",
        "create trigger at_login after insert on logins for each row call name_it()");
    initConnect(lab, code.sql);
    CapturedLog log = lab.closing(new CapturedLog());
    Database db = lab.open("maxOpenConns=1");
    assertThat(audited(lab, Face.API, db)).containsExactly("shop", "shop", "shop");
    assertThat(log.messages(Level.WARNING)).singleElement().asString().contains("init_connect");
  }

  @On({MARIADB, MYSQL})
  void aSessionThatWasReadOnlyAtLoginStaysSo(Lab lab, Face face) throws Exception {
    lab.createEntries();
    String readOnly = "set session transaction read only";
    Database byInitSql = lab.open("maxOpenConns=1", "initSql=" + readOnly);
    byInitSql.ping();
    initConnect(lab, readOnly);
    for (Database db : List.of(byInitSql, lab.open("maxOpenConns=1"))) {
      face.on(db).exec("set @anything = 1");
      db.inTransaction(TxOptions.DEFAULT.readOnly(), tx -> tx.exec("select 1"));
      face.assertFails(() -> face.on(db).exec("insert into entry values (1)"));
    }
    assertThat(lab.entries()).isEmpty();
  }

  @On({MARIADB, MYSQL})
  void aChangeOfTheServersDefaultsDoesNotReachASession(Lab lab, Face face) throws Exception {
    lab.run("create table t (at timestamp null)");
    String level = lab.is(MYSQL) ? "transaction_isolation" : "tx_isolation";
    String settings =
        "select concat_ws(' ', @@time_zone, @@sql_mode, @@%s, @@max_sort_length)".formatted(level);
    // The URL asks for the value that happens to be the server's too.
    Database db =
        lab.open("maxOpenConns=1", withOption(lab, "sessionVariables=max_sort_length=1024"));
    String atLogin = face.on(db).text(settings);
    String change =
        "set global time_zone = %s, global sql_mode = %s, global %s = %s, global max_sort_length = %s";
    lab.afterwardsAsAdmin(change.formatted("default", "default", level, "default", "default"));
    lab.runAsAdmin(change.formatted("'-05:00'", "'ANSI_QUOTES'", level, "'READ-UNCOMMITTED'", 99));

    face.on(db).exec("set @anything = 1");
    Instant noon = Instant.parse("2026-01-15T12:00:00Z");
    db.exec("insert into t values (?)", noon);
    assertThat(lab.outside().number("select unix_timestamp(at) from t"))
        .isEqualTo(noon.getEpochSecond());
    assertThat(face.on(db).text(settings)).isEqualTo(atLogin);
    assertThat(db.stats().dials()).isOne();
  }

  /** The manual warns of this. */
  @On({MARIADB, MYSQL})
  void onlyMariaDbStopsCountingASessionThatWasReset(Lab lab) throws Exception {
    lab.runAsAdmin(
        "drop user if exists limited",
        "create user limited identified by 'limited' with max_user_connections 1",
        "grant all on lab.* to limited");
    lab.afterwardsAsAdmin("drop user limited");
    Database db = lab.open("user=limited", "password=limited", "maxOpenConns=1");
    Lab.Work logIn =
        () -> DriverManager.getConnection(lab.directUrl(), "limited", "limited").close();
    db.exec("select 1");
    assertThatThrownBy(logIn::run).hasMessageContaining("max_user_connections");

    db.exec("set @anything = 1");
    db.exec("select 1");
    assertThat(catchThrowable(logIn::run) == null).isEqualTo(lab.is(MARIADB));
  }

  @Test
  void aLoginTriggersRoleAndTenantLast() throws Exception {
    try (Lab lab = Lab.onNewestPostgres()) {
      lab.run("create table t (who text default current_user || current_setting('app.tenant'))");
      lab.afterwardsAsAdmin(
          "drop event trigger at_login", "drop owned by limited", "drop role limited");
      lab.runAsAdmin(
          "create role limited",
          "grant limited to app",
          "grant usage on schema public to limited",
          "grant insert on t to limited",
          """
          create function at_login() returns event_trigger language plpgsql as $$ begin
            if session_user = 'app' then set role limited; set app.tenant = 7; end if; end $$""",
          "create event trigger at_login on login execute function at_login()");
      CapturedLog log = lab.closing(new CapturedLog());
      Database db = lab.open("maxOpenConns=1");
      for (int write = 0; write < 4; write++) {
        Face.alternating(write).on(db).exec("insert into t default values");
      }
      assertThat(lab.outside().number("select count(*) from t where who = 'limited7'"))
          .isEqualTo(4);
      assertThat(log.messages(Level.WARNING)).singleElement().asString().contains("login trigger");

      Database pooled = lab.open("url=" + lab.behindPgBouncer(""));
      assertThatThrownBy(pooled::ping).hasMessageContaining("login trigger");
    }
  }

  /** What a server that only speaks PostgreSQL's protocol may lack. */
  enum Missing {
    SETSEED("function setseed"),
    RANDOM_UUID("function gen_random_uuid"),
    UNLOCK_ALL("function pg_advisory_unlock_all"),
    SETTINGS("pg_settings"),
    PREPARED_STATEMENTS("pg_prepared_statements"),
    EVENT_TRIGGERS("pg_event_trigger"),
    DEPENDENCIES("pg_depend");

    final String object;

    Missing(String object) {
      this.object = object;
    }

    void revoke(Lab lab) {
      boolean isFunction = object.startsWith("function");
      lab.afterwardsAsAdmin(
          "grant %s on %s to public".formatted(isFunction ? "execute" : "select", object));
      lab.runAsAdmin("revoke all on %s from public".formatted(object));
    }
  }

  @On({POSTGRES, PGBOUNCER})
  void aResetMakesDoWithWhatTheServerAllows(Lab lab, Missing missing) throws Exception {
    lab.createEntries();
    missing.revoke(lab);
    CapturedLog log = lab.closing(new CapturedLog());
    Database db = lab.open("maxOpenConns=2");
    // Two logins, which give one warning between them.
    try (Conn one = db.conn();
        Conn other = db.conn()) {
      one.ping();
      other.ping();
    }
    for (int run = 0; run < 12; run++) {
      Sql sql = Face.alternating(run).on(db);
      sql.rows("select set_config('app.tenant', '7', true)");
      try (Session session = Face.alternating(run).open(db)) {
        session.begin();
        session.exec("set app.tenant = 7");
        session.commit();
      }
      assertThat(sql.rows("select id from entry")).isEmpty();
      assertThat(sql.text("select current_setting('app.tenant', true)")).isNullOrEmpty();
      assertThat(lab.outside().text("select current_setting('app.tenant', true)")).isNullOrEmpty();
    }
    assertThat(db.stats().dials()).isEqualTo(2);
    assertThat(log.messages(Level.WARNING))
        .hasSize(missing.object.startsWith("function") ? 1 : 0)
        .allMatch(message -> message.contains("refuses part of the session reset"));
  }

  @On({POSTGRES, PGBOUNCER})
  void andSoItDoesIfAPartIsTakenAwayLater(Lab lab, Face face) throws Exception {
    lab.createEntries();
    Sql sql = face.on(lab.open("maxOpenConns=1"));
    sql.exec("insert into entry values (1)");
    Missing.SETSEED.revoke(lab);

    // Behind PgBouncer the reset goes ahead of the commit, and so takes this write with it.
    boolean isStored = catchThrowable(() -> sql.exec("insert into entry values (2)")) == null;
    sql.exec("insert into entry values (3)");
    assertThat(isStored).isEqualTo(lab.is(POSTGRES));
    assertThat(lab.entries()).isEqualTo(isStored ? List.of(1L, 2L, 3L) : List.of(1L, 3L));
  }
}
