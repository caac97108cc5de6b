package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.databases.rig.Sql;
import java.io.ByteArrayInputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import javax.sql.rowset.serial.SerialBlob;

/** A borrower cannot observe the SQL that Sluice runs for itself, and does not wait for it. */
class OwnSqlIT {
  @On({MARIADB, MYSQL})
  void aStatementSeesWhatTheOneBeforeItDid(Lab lab, Face face) throws Exception {
    lab.run(
        "create table t (n int, at timestamp default now())",
        "insert into t (n) values (1), (2), (3), (4), (5)",
        "create procedure p() update t set n = n + 1");
    Database db = lab.open();
    for (int round = 0; round < 4; round++) {
      try (Session session = face.open(db)) {
        if (round >= 2) {
          session.begin();
        }
        session.rows("select sql_calc_found_rows n from t limit 2");
        db.exec("create table made%d (n int)".formatted(round));
        assertThat(session.number("select found_rows()")).isEqualTo(5);
        for (String write : List.of("update t set n = n + 1", "call p()")) {
          session.exec(write);
          assertThat(session.number("select row_count()")).as(write).isEqualTo(5);
        }
        session.rows("select cast('x' as signed) from t limit 1");
        assertThat(session.rows("show warnings")).hasSize(1);
      }
    }
  }

  @On({MARIADB, MYSQL})
  void soItDoesWhereSluiceNeedsTheSessionsTimeZone(Lab lab) throws Exception {
    lab.run(
        "create table t (n int, at timestamp default now())",
        "insert into t (n) values (1), (2), (3), (4), (5)");
    try (Conn conn = lab.open().conn()) {
      conn.exec("set time_zone = '+01:00'");
      conn.queryList("select sql_calc_found_rows at from t limit 2", Instant.class);
      assertThat(conn.queryRow("select found_rows()", int.class)).isEqualTo(5);
    }
  }

  @On({POSTGRES, PGBOUNCER})
  void aFailedTransactionOfSqlsOwnRollsBack(Lab lab, Face face) throws Exception {
    lab.createEntries();
    Database db = lab.open();
    try (Session session = face.open(db)) {
      for (String rollback : List.of("rollback", "rollback to savepoint s")) {
        session.exec("begin");
        session.exec("insert into entry values (1)");
        session.exec("savepoint s");
        face.assertFails(() -> session.exec("insert into entry values (1)"));
        db.exec("create table inside (n int); drop table inside");
        lab.run("create table outside (n int); drop table outside");
        session.exec(rollback);
        assertThat(session.number("select count(*) from entry"))
            .isEqualTo(rollback.contains("savepoint") ? 1 : 0);
      }
      session.exec("commit");
    }
    assertThat(lab.entries()).containsExactly(1L);
  }

  @On(POSTGRES)
  void preparedStatementsOutlastOtherBorrowersDdlAndFailures(Lab lab, Face face) throws Exception {
    lab.createEntries();
    Database db = lab.open();
    String plans =
        "select count(*) from pg_prepared_statements where statement like '%from entry%'";
    try (Session session = face.open(db)) {
      session.exec("prepare mine as select 7");
      for (int run = 0; run < 7; run++) {
        session.rows("select id from entry where id = ?", run);
      }
      long before = session.number(plans);

      db.exec("create table unrelated (n int)");
      try (Connection other = db.getConnection()) {
        assertThatThrownBy(other::createClob).hasFieldOrPropertyWithValue("SQLState", "0A000");
      }
      Face.API.assertFails(() -> db.exec("select count(*) from entry for update"));

      assertThat(session.number("execute mine")).isEqualTo(7);
      assertThat(session.number(plans)).isPositive().isEqualTo(before);
    }
  }

  @On({POSTGRES, PGBOUNCER})
  void theApplicationMayOverloadBuiltInFunctions(Lab lab, Face face) throws Exception {
    lab.run(
        """
        create table doc as select generate_series(1, 5000) as id;
        create view every_doc as select * from doc;
        create function concat(text, text) returns text return 'own';
        create function concat(varchar, varchar) returns text return 'own';
        create function unnest(name[]) returns setof name language sql as 'select 1 / 0 || '''' ';
        create function string_agg(text, varchar) returns text return 'own';
        create table secret (tenant text);
        alter table secret enable row level security;
        create policy own on secret using (tenant = current_setting('app.tenant'))
        """);
    Database db = lab.open("maxOpenConns=2");
    assertThat(lab.roundTrips(() -> face.on(db).rows("select id from doc where id = 1")))
        .isEqualTo("1, 1");
    assertThat(face.on(db).text("select concat('a'::text, 'b'::text) from doc")).isEqualTo("own");
    assertThat(db.queryRow("select id from every_doc", int.class)).isOne();
    assertThatThrownBy(
            () ->
                db.withSessionValues(Map.of("app.tenant", "7"), () -> face.on(db).exec("select 1")))
        .hasMessageContaining("does not bind");
  }

  @On(POSTGRES)
  void anExtensionsOverloadCostsNoReset(Lab lab, Face face) throws Exception {
    lab.createEntries();
    lab.run("create extension citext");
    Database db = lab.open();
    assertThat(lab.roundTrips(() -> face.on(db).rows("select max(id) from entry")))
        .isEqualTo("1, 1");
  }

  @On(POSTGRES)
  void aLargeCatalogCostsCallersNoRoundTripAndTheDatabaseNoBackend(Lab lab) throws Exception {
    lab.run(
        "create table wide (id int) partition by list (id)",
        """
        do $$ begin for i in 1..5000 loop
          execute format('create table part%s partition of wide for values in (%1$s)', i);
          if i % 500 = 0 then commit; end if;
        end loop; end $$""");
    // In one transaction, the drop would need more locks than the server has.
    lab.closing(
        () ->
            lab.run(
                """
                do $$ begin for i in 0..9 loop
                  execute 'drop table ' || string_agg('part' || (i * 500 + n), ', ') from generate_series(1, 500) n;
                  commit;
                end loop; end $$"""));
    Database db = lab.open("maxOpenConns=8", "maxIdleConns=8").withTimeout(Duration.ofMinutes(1));
    String byKey = "select id from wide where id = 77";

    // Long enough for the list of ordinary tables to be read again twice.
    Face.JDBC.on(db).rows(byKey);
    for (int call = 0; call < 60; call++) {
      long last = System.nanoTime();
      await().until(() -> lab.relay().isQuietFor(Duration.ofMillis(40)));
      long before = lab.relay().roundTripsInTurn();
      boolean mayBeValidated = System.nanoTime() - last > Duration.ofMillis(300).toNanos();
      try (Session session = Face.alternating(call).open(db)) {
        session.rows(byKey);
        assertThat(lab.relay().roundTripsInTurn() - before).isBetween(1L, mayBeValidated ? 2L : 1L);
      }
    }

    Crowd.of(
        8,
        caller -> {
          for (int call = 0; call < 40; call++) {
            Face.alternating(call).on(db).rows(byKey);
            if (caller == 0 && call == 10) {
              db.exec("create table unrelated (n int)");
            }
          }
        });
    assertThat(db.stats().dials()).isLessThanOrEqualTo(8);
    assertThat(
            lab.outside()
                .rows(
                    "select application_name, backend_type, state, left(query, 30) from pg_stat_activity where usename = user and pid <> pg_backend_pid()"))
        .hasSizeLessThanOrEqualTo(8);
    assertThat(lab.roundTrips(() -> Face.JDBC.on(db).rows(byKey))).isEqualTo("1, 1");
  }

  @On({POSTGRES, PGBOUNCER})
  void aDriverCallThatOpensTheTransactionGetsItsLevel(Lab lab) throws Exception {
    lab.run("create table doc (body oid)");
    try (Connection connection = lab.open().getConnection();
        PreparedStatement insert = connection.prepareStatement("insert into doc values (?)")) {
      connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      connection.setAutoCommit(false);
      for (Lab.Work first :
          List.<Lab.Work>of(
              connection::getSchema,
              () -> insert.setBlob(1, new ByteArrayInputStream(new byte[1])),
              () -> insert.setObject(1, new SerialBlob(new byte[1])),
              () -> connection.createArrayOf("doc", new Object[0]),
              () -> connection.getMetaData().getSQLKeywords(),
              insert::getParameterMetaData)) {
        first.run();
        assertThat(new JdbcSession(connection).text("show transaction_isolation"))
            .isEqualTo("serializable");
        connection.rollback();
      }
    }
  }

  @On({MARIADB, MYSQL, H2})
  void aChangeOfModeCommitsNoTransactionOfSqlsOwn(Lab lab) throws Exception {
    lab.createEntries();
    try (Connection connection = lab.open().getConnection()) {
      Sql sql = new JdbcSession(connection);
      sql.exec(lab.is(H2) ? "set autocommit false" : "set autocommit = 0");
      sql.exec("insert into entry values (1)");
      connection.setReadOnly(true);
      sql.exec("rollback");
    }
    assertThat(lab.entries()).isEmpty();
  }
}
