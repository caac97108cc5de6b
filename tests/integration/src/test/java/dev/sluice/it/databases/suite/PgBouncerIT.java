package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.Isolation;
import dev.sluice.StandaloneDatabase;
import dev.sluice.TxOptions;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.databases.rig.Sql;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** Behind PgBouncer, a pool and the other clients share sessions, and see nothing of each other. */
class PgBouncerIT {
  private static final String TENANT = "select nullif(current_setting('app.tenant', true), '')";

  /** Logs in as another client, which keeps no statements on the server. */
  private static Sql otherClient(Lab lab, String url) throws SQLException {
    return new JdbcSession(lab.closing(lab.connect(url + "?prepareThreshold=0")));
  }

  @On(POSTGRES)
  void whatConnectQueryHasSetLasts(Lab lab, Face face) throws Exception {
    lab.run(
        "create schema other", "create table other.orders (n int)", "create table orders (n int)");
    String url = lab.behindPgBouncer("pool_size=1 connect_query='set search_path = other'");
    Sql pool = face.on(lab.open("url=" + url));
    Sql other = otherClient(lab, url);
    for (Sql client : List.of(pool, pool, other, pool)) {
      client.exec("insert into orders values (1)");
    }
    assertThat(lab.outside().number("select count(*) from other.orders")).isEqualTo(4);
  }

  /** The places where the database can read a custom setting. */
  enum Reader {
    POLICY(
        "create table t (n text); create policy p on t using (n = current_setting('App.Region'))"),
    DEFAULT("create table t (n text default current_setting('app.region', true))"),
    VIEW("create view v as select current_setting('app.region')"),
    FUNCTION(
        "create function f() returns text language sql as $$select current_setting( 'app.region' )$$"),
    STANDARD_FUNCTION("create function f() returns text return current_setting('app.region')");

    final String ddl;

    Reader(String ddl) {
      this.ddl = ddl;
    }
  }

  @On(POSTGRES)
  void aCustomSettingFromConnectQueryIsRefused(Lab lab, Reader reader) throws Exception {
    lab.run(reader.ddl);
    String url = lab.behindPgBouncer("pool_size=1 connect_query='set app.region = north'");
    assertThatThrownBy(lab.open("url=" + url)::ping)
        .hasMessageContainingAll("app.region", "ALTER ROLE");
    assertThat(otherClient(lab, url).text("show app.region")).isEqualTo("north");

    lab.afterwardsAsAdmin("alter role app reset all");
    lab.runAsAdmin("alter role app set app.region = north");
    Database db = lab.open("url=" + lab.behindPgBouncer("pool_size=1"));
    db.exec("create table written (n int)");
    assertThat(db.queryRow("show app.region", String.class)).isEqualTo("north");
  }

  /** How a transaction on a handle that stays open can end. */
  enum End {
    COMMIT,
    ROLLBACK,
    AUTO_COMMIT,
    FAILED_COMMIT,
    SQL_COMMIT,
    SQL_FAILED_COMMIT,
    SQL_ROLLBACK
  }

  @On(POSTGRES)
  void aTransactionLeavesNothingForOtherClients(Lab lab, End end) throws Exception {
    lab.run("create table once (n int unique deferrable initially deferred)");
    String url = lab.behindPgBouncer("pool_size=1");
    Sql other = otherClient(lab, url);
    try (Connection connection = lab.open("url=" + url).getConnection()) {
      Sql sql = new JdbcSession(connection);
      if (end.name().startsWith("SQL")) {
        sql.exec("begin");
      } else {
        connection.setAutoCommit(false);
      }
      sql.exec("set app.tenant = 7");
      sql.rows("select pg_advisory_lock(7)");
      assertThat(sql.text(TENANT)).isEqualTo("7");
      switch (end) {
        case COMMIT -> connection.commit();
        case ROLLBACK -> connection.rollback();
        case AUTO_COMMIT -> connection.setAutoCommit(true);
        case FAILED_COMMIT -> {
          sql.exec("insert into once values (1), (1)");
          Face.JDBC.assertFails(connection::commit);
        }
        case SQL_COMMIT -> sql.exec("commit");
        case SQL_FAILED_COMMIT -> {
          sql.exec("insert into once values (1), (1)");
          Face.JDBC.assertFails(() -> sql.exec("commit"));
        }
        case SQL_ROLLBACK -> sql.exec("rollback");
      }
      assertThat(other.text(TENANT)).isNull();
      assertThat(other.number("select count(*) from pg_locks where locktype = 'advisory'"))
          .isZero();
    }
  }

  @On(POSTGRES)
  void stateThatNoTransactionContainsIsRefused(Lab lab, Face face) throws Exception {
    String url = lab.behindPgBouncer("pool_size=1");
    Database db = lab.open("url=" + url);
    try (Session session = face.open(db)) {
      // This begins no transaction, so what follows is outside one.
      face.assertFails(() -> session.exec("begin isolation level nonsense"));
      for (String sql :
          List.of(
              "set app.tenant = 7",
              "select set_config('app.tenant', '7', false)",
              "select pg_advisory_lock(7)",
              "listen news",
              "prepare mine as select 1",
              "create temp table scratch (n int)",
              "begin; set app.tenant = 7; commit",
              "discard all")) {
        assertThat(face.assertFails(() -> session.exec(sql)))
            .hasMessageContaining("transaction pooler");
      }
    }
    assertThatThrownBy(() -> db.exec("discard all")).hasMessageContaining("transaction pooler");
    assertThat(otherClient(lab, url).text(TENANT)).isNull();
  }

  @On(POSTGRES)
  void onlyAStatementThatMustRunAloneDoes(Lab lab, Face face) throws Exception {
    lab.run(
        "create function leave() returns int language plpgsql as 'begin set app.tenant = 7; return 1; end'",
        "create materialized view copy as select leave() as n",
        "create unique index on copy (n)",
        "create table t (n int)");
    String url = lab.behindPgBouncer("pool_size=1");
    Sql pool = face.on(lab.open("url=" + url));
    Sql other = otherClient(lab, url);
    for (String sql :
        List.of(
            "vacuum t",
            "create unique index concurrently i on t (n)",
            "reindex table concurrently t",
            "drop index concurrently i",
            "refresh materialized view concurrently copy",
            "select leave(); cluster copy using copy_n_idx")) {
      pool.exec(sql);
      assertThat(other.text(TENANT)).as(sql).isNull();
    }
  }

  @On(POSTGRES)
  void initSqlHoldsForEachOfThePoolsTransactionsAlone(Lab lab) throws Exception {
    String url = lab.behindPgBouncer("pool_size=1");
    Database db = lab.open("url=" + url, "initSql=set default_transaction_isolation=serializable");
    Sql other = otherClient(lab, url);
    String level = "select current_setting('transaction_isolation')";
    for (Face face : Face.values()) {
      assertThat(face.on(db).text(level)).isEqualTo("serializable");
      assertThat(other.text(level)).isEqualTo("read committed");
      try (Session session = face.open(db)) {
        for (int transaction = 0; transaction < 2; transaction++) {
          session.begin();
          assertThat(session.text(level)).isEqualTo("serializable");
          session.commit();
          assertThat(other.text(level)).isEqualTo("read committed");
        }
      }
    }
    String weaker =
        db.inTransaction(
            TxOptions.DEFAULT.withIsolation(Isolation.READ_COMMITTED),
            tx -> tx.queryRow(level, String.class));
    assertThat(weaker).isEqualTo("read committed");
  }

  @On(POSTGRES)
  void aSchemaHoldsForEachOfItsHandlesTransactions(Lab lab) throws Exception {
    lab.run("create schema other");
    String url = lab.behindPgBouncer("pool_size=1");
    Sql other = otherClient(lab, url);
    try (Connection connection = lab.open("url=" + url).getConnection()) {
      connection.setSchema("other");
      for (int statement = 0; statement < 2; statement++) {
        assertThat(new JdbcSession(connection).text("select current_schema")).isEqualTo("other");
        assertThat(other.text("select current_schema")).isEqualTo("public");
      }
    }
  }

  @On(POSTGRES)
  void aCopyGetsInitSqlsSettingsOrIsRefused(Lab lab) throws Exception {
    lab.run("create schema other", "create table other.t (n int)", "create table t (n int)");
    String url = lab.behindPgBouncer("pool_size=1");
    try (Connection connection =
        lab.open("url=" + url, "initSql=set search_path = other").getConnection()) {
      CopyManager copy = connection.unwrap(PGConnection.class).getCopyAPI();
      Lab.Work oneRow = () -> copy.copyIn("copy t from stdin", new StringReader("1\n"));
      assertThatThrownBy(oneRow::run).hasMessageContaining("transaction pooler");
      connection.setAutoCommit(false);
      for (int transaction = 0; transaction < 2; transaction++) {
        oneRow.run();
        connection.commit();
      }
      assertThat(otherClient(lab, url).number("select count(*) from t")).isZero();
    }
    assertThat(lab.outside().number("select count(*) from other.t")).isEqualTo(2);
  }

  @On(PGBOUNCER)
  void aWriteLeavesTheRowsOfAnEarlierQueryOpen(Lab lab) throws Exception {
    lab.createEntries();
    lab.run("create function same(i int) returns int language plpgsql as 'begin return i; end'");
    try (Connection connection = lab.open().getConnection();
        Statement query = connection.createStatement()) {
      query.setFetchSize(1);
      ResultSet rows = query.executeQuery("select same(i) from generate_series(1, 3) i");
      while (rows.next()) {
        new JdbcSession(connection).exec("insert into entry values (?)", rows.getInt(1));
      }
    }
    assertThat(lab.entries()).containsExactly(1L, 2L, 3L);
  }

  private static boolean isTakenForSessionMode(Lab lab, String url) {
    try (StandaloneDatabase db = lab.open("url=" + url);
        Conn conn = db.conn()) {
      Throwable refusal = catchThrowable(() -> conn.exec("set app.tenant = 7"));
      if (refusal != null) {
        assertThat(refusal).hasMessageContaining("transaction pooler");
      }
      return refusal == null;
    }
  }

  @On(POSTGRES)
  void sessionModeIsRecognised(Lab lab) throws Exception {
    assertThat(isTakenForSessionMode(lab, lab.behindPgBouncer("pool_mode=session"))).isTrue();
  }

  @On(POSTGRES)
  void transactionModeNeverPassesForIt(Lab lab) throws Exception {
    for (int size = 1; size <= 3; size++) {
      String url = lab.behindPgBouncer("pool_size=" + size);
      // So many transactions at once open all of its sessions.
      List<Connection> clients = new ArrayList<>();
      while (clients.size() < size) {
        clients.add(lab.closing(lab.connect(url)));
        new JdbcSession(clients.get(clients.size() - 1)).exec("begin");
      }
      for (Connection client : clients) {
        new JdbcSession(client).exec("rollback");
      }
      assertThat(isTakenForSessionMode(lab, url)).as("with %d sessions", size).isFalse();
    }

    // Behind a load balancer, each of two clients can have a PgBouncer, and so a session, to
    // itself.
    lab.relay().balanceOver(lab.startPgBouncer("pool_size=1"), lab.startPgBouncer("pool_size=1"));
    assertThat(isTakenForSessionMode(lab, lab.url())).as("with two PgBouncers").isFalse();
  }
}
