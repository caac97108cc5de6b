package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.Isolation;
import dev.sluice.Rows;
import dev.sluice.Tx;
import dev.sluice.TxOptions;
import dev.sluice.it.databases.rig.Face;
import java.sql.SQLException;
import java.util.List;

/** DDL that gives a known name a new meaning costs neither a clean session nor a write. */
class MigrationsIT {
  private static final String TENANT = "select nullif(current_setting('app.tenant', true), '')";

  /** Who runs the DDL. */
  enum Migrator {
    OUTSIDE,
    THE_POOL,
    A_BLOCK_OF_CODE;

    void run(Lab lab, Database db, String ddl) throws SQLException {
      switch (this) {
        case OUTSIDE -> lab.run(ddl);
        case THE_POOL -> db.exec(ddl);
        case A_BLOCK_OF_CODE ->
            db.exec("do $block$ begin execute $ddl$%s$ddl$; end $block$".formatted(ddl));
      }
    }
  }

  private static void createTables(Lab lab) throws SQLException {
    lab.run(
        """
        create table t as select generate_series(1, 3) as a;
        create table log (a int);
        create function fire() returns trigger language plpgsql as 'begin set app.tenant = 7; return null; end';
        create function leave() returns boolean language plpgsql as 'begin set app.tenant = 7; return true; end'
        """);
  }

  @On({POSTGRES, PGBOUNCER})
  void aNewTriggerCountsAtOnce(Lab lab, Migrator migrator, Face face) throws Exception {
    createTables(lab);
    Database db = lab.open("maxOpenConns=1");
    face.on(db).exec("insert into t values (4)");
    migrator.run(lab, db, "create trigger t after insert on t execute function fire()");

    face.on(db).exec("insert into t values (4)");
    assertThat(face.on(db).text(TENANT)).isNull();
  }

  /** A JDBC read may rely for a second on what it knew before DDL from outside the pool. */
  @On(POSTGRES)
  void soDoesANewPolicy(Lab lab, Migrator migrator, Face face) throws Exception {
    createTables(lab);
    Database db = lab.open("maxOpenConns=1");
    for (int run = 0; run < 3; run++) {
      face.on(db).rows("select a from t");
    }
    migrator.run(lab, db, "alter table t enable row level security, force row level security");
    migrator.run(lab, db, "create policy p on t using (leave())");
    if (migrator == Migrator.OUTSIDE && face == Face.JDBC) {
      Thread.sleep(1_050);
    }

    face.on(db).rows("select a from t");
    assertThat(face.on(db).text(TENANT)).isNull();
  }

  @On(POSTGRES)
  void anOldSnapshotHidesNoNewCode(Lab lab, Migrator migrator) throws Exception {
    createTables(lab);
    Database db = lab.open("maxOpenConns=2");
    try (Tx old = db.begin(TxOptions.DEFAULT.withIsolation(Isolation.REPEATABLE_READ))) {
      old.queryRow("select a from t", int.class);
      migrator.run(
          lab,
          db,
          "create function f(i int) returns int language sql as 'insert into log values (i) returning a'");
      migrator.run(lab, db, "create trigger t after insert on log execute function fire()");
      old.queryRow("select f(a) from t", int.class);
      old.commit();
    }
    assertThat(lab.outside().numbers("select a from log")).containsExactly(1L, 2L, 3L);
    try (Conn one = db.conn();
        Conn other = db.conn()) {
      assertThat(one.queryRow(TENANT, String.class)).isNull();
      assertThat(other.queryRow(TENANT, String.class)).isNull();
    }
  }

  @On(POSTGRES)
  void aViewThatOnlyItsOwnTransactionSeesRunsToItsEnd(Lab lab) throws Exception {
    createTables(lab);
    lab.run(
        "create function f(i int) returns int language sql as 'insert into log values (i) returning a'");
    Database db = lab.open();
    for (String view : List.of("view lasting", "temp view passing", "view pg_temp.qualified")) {
      lab.run("delete from log");
      try (Tx tx = db.begin()) {
        tx.exec("create %s as select f(a) from generate_series(1, 5000) a".formatted(view));
        try (Rows rows = tx.query("select * from " + view.replaceFirst(".* ", ""))) {
          rows.next();
        }
        tx.commit();
      }
      assertThat(lab.outside().number("select count(*) from log")).as(view).isEqualTo(5000);
    }
  }
}
