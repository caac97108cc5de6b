package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.DERBY;
import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.HSQLDB;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static dev.sluice.it.databases.suite.Product.SQLITE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Rows;
import dev.sluice.Tx;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.JdbcSession;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A write is stored whole, or its caller hears what became of it. */
class WholeWritesIT {
  private static final String INSERT = "insert into entry values (?)";

  @On({MARIADB, MYSQL, H2, HSQLDB})
  void aStatementThatWouldCommitEarlierWritesIsRefused(Lab lab) throws Exception {
    lab.createEntries();
    lab.run("create table other (i int)");
    Database db = lab.open();
    List<String> committing =
        new ArrayList<>(List.of("create table t (i int)", "drop table other"));
    if (!lab.is(HSQLDB)) {
      committing.addAll(List.of("/**/ TRUNCATE table other", "analyze table other"));
    }
    committing.addAll(
        lab.product().isMySqlFamily()
            ? List.of("lock tables other read", "optimize table other")
            : List.of());
    for (String sql : committing) {
      try (Tx tx = db.begin()) {
        tx.exec(INSERT, 1);
        assertThatThrownBy(() -> tx.exec(sql)).as(sql).hasMessageContaining("would commit");
        tx.rollback();
      }
      assertThat(lab.entries()).as(sql).isEmpty();
    }
  }

  @On({POSTGRES, MARIADB, MYSQL, H2})
  void ddlAheadOfTheWritesAndTemporaryTablesStillRun(Lab lab) throws Exception {
    try (Tx tx = lab.open().begin()) {
      tx.exec("create table entry (id int)");
      tx.exec("create index on_id on entry (id)");
      tx.exec(INSERT, 1);
      tx.exec(
          lab.is(H2)
              ? "create local temporary table t (i int) transactional"
              : "create temporary table t (i int)");
      tx.commit();
    }
    assertThat(lab.entries()).containsExactly(1L);
  }

  @On({MARIADB, MYSQL, H2})
  void aRollbackAfterAStatementThatCommittedItselfSaysSo(Lab lab) throws Exception {
    lab.createEntries();
    Database db = lab.open();
    try (Tx tx = db.begin()) {
      tx.exec("truncate table entry");
      assertThatThrownBy(tx::rollback).hasMessageContaining("stays stored");
    }
    try (Connection migration = db.getConnection();
        Statement statement = migration.createStatement()) {
      migration.setAutoCommit(false);
      statement.execute("create table a (i int)");
      migration.rollback();
      statement.execute("insert into entry values (1)");
      statement.execute("create table b (i int)");
      migration.commit();
      statement.execute("insert into entry values (2)");
      statement.execute("create table c (i int)");
      assertThatThrownBy(migration::rollback).hasMessageContaining("stays stored");
    }
    assertThat(lab.entries()).containsExactly(1L, 2L);
  }

  @On({MARIADB, MYSQL})
  void aRollbackAfterAProcedureThatCommittedSaysSo(Lab lab) throws Exception {
    lab.createEntries();
    lab.run("create procedure quiet() do 1", "create procedure commits() begin commit; end");
    Database db = lab.open();
    try (Tx tx = db.begin()) {
      tx.exec(INSERT, 1);
      tx.exec("call quiet()");
      tx.rollback();
    }
    try (Tx tx = db.begin()) {
      tx.exec(INSERT, 2);
      tx.exec("call commits()");
      tx.exec(INSERT, 3);
      assertThatThrownBy(tx::rollback).hasMessageContaining("stays stored");
    }
    assertThat(lab.entries()).containsExactly(2L);
  }

  @On({MARIADB, MYSQL})
  void aRollbackThatTheTableCannotDoThrows(Lab lab) throws Exception {
    lab.run("create table entry (id int primary key) engine = MyISAM");
    Database db = lab.open();
    try (Tx tx = db.begin()) {
      Savepoint before = tx.savepoint();
      tx.exec(INSERT, 1);
      assertThatThrownBy(() -> tx.rollbackTo(before)).hasMessageContaining("MyISAM");
      assertThatThrownBy(tx::rollback).hasMessageContaining("MyISAM");
    }
    try (Connection connection = db.getConnection()) {
      connection.setAutoCommit(false);
      new JdbcSession(connection).exec(INSERT, 2);
      assertThatThrownBy(connection::rollback).hasMessageContaining("MyISAM");
    }
    assertThatThrownBy(() -> db.batch(INSERT, List.of(new Object[] {3}, new Object[] {3})))
        .hasStackTraceContaining("MyISAM");
    assertThat(db.stats().dials()).isOne();
  }

  @On({POSTGRES, MARIADB, MYSQL, H2})
  void aFailedBatchInATransactionThatSqlBeganStoresNothing(Lab lab) throws Exception {
    lab.createEntries();
    List<Object[]> rows =
        IntStream.range(0, 1500).mapToObj(id -> new Object[] {id % 1399}).toList();
    try (Conn conn = lab.open().conn()) {
      conn.exec("begin");
      conn.exec(INSERT, -1);
      Face.API.assertFails(() -> conn.batch(INSERT, rows));
      conn.exec("commit");
    }
    assertThat(lab.entries()).containsExactly(-1L);
  }

  /** The ways to read only the start of a query. */
  enum Glance {
    QUERY_ROW,
    ROWS,
    ROWS_IN_A_TX,
    JDBC,
    JDBC_LEFT_OPEN;

    void at(Database db, String sql) throws SQLException {
      switch (this) {
        case QUERY_ROW -> db.queryRow(sql, int.class);
        case ROWS -> db.query(sql).close();
        case ROWS_IN_A_TX -> db.inTransaction(tx -> tx.query(sql).next());
        case JDBC, JDBC_LEFT_OPEN -> {
          try (Connection connection = db.getConnection()) {
            connection.setAutoCommit(false);
            Statement statement = connection.createStatement();
            statement.setFetchSize(10);
            statement.executeQuery(sql).next();
            if (this == JDBC) {
              statement.close();
            }
            connection.commit();
          }
        }
      }
    }
  }

  @On({POSTGRES, MARIADB, MYSQL, H2})
  void aBatchStoresEachValueAsItWasWhenItsRowWasGiven(Lab lab) throws SQLException {
    lab.run(
        "create table snapshot (id int, b %s, t timestamp)"
            .formatted(lab.product().isMySqlFamily() ? "blob" : "bytea"));
    byte[] bytes = new byte[1];
    Timestamp time = new Timestamp(0);
    IntFunction<Object[]> row =
        i -> {
          bytes[0] = (byte) i;
          time.setTime(Timestamp.valueOf("2020-01-01 00:00:0" + i).getTime());
          return new Object[] {i, bytes, time};
        };
    Database db = lab.open();
    db.batch(
        "insert into snapshot values (?, ?, ?)",
        () -> IntStream.range(0, 3).mapToObj(row).iterator());
    assertThat(
            db.queryList(
                "select b, t from snapshot order by id",
                each ->
                    each.get(1, byte[].class)[0]
                        + " "
                        + each.get(2, LocalDateTime.class).getSecond()))
        .containsExactly("0 0", "1 1", "2 2");
  }

  private static void createPayments(Lab lab, String body) throws SQLException {
    lab.createEntries();
    lab.run(
        lab.product().isPostgres()
            ? "create function pay(i int) returns int language plpgsql as $$ begin %s; return i; end $$"
                .formatted(body)
            : "create function pay(i int) returns int begin %s; return i; end".formatted(body),
        "create table due (id int)",
        "insert into due values "
            + IntStream.range(0, 3000).mapToObj(id -> "(" + id + ")").collect(joining(",")),
        "create view payments as select pay(id) as paid from due");
  }

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL})
  void aQueryThatWritesRunsToItsEnd(Lab lab, Glance glance) throws Exception {
    createPayments(lab, "if i > 2000 then insert into entry values (i); end if");
    Database db = lab.open();
    for (String sql : List.of("select pay(id) from due", "select * from payments")) {
      glance.at(db, sql);
      assertThat(lab.outside().exec("delete from entry")).as(sql).isEqualTo(999);
    }
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void itsFailureAmongTheUnreadRowsIsHeard(Lab lab, Glance glance) throws Exception {
    createPayments(lab, "insert into entry values (mod(i, 2900))");
    assertThatThrownBy(() -> glance.at(lab.open(), "select * from payments"))
        .isInstanceOfAny(DatabaseException.class, SQLException.class);
    assertThat(lab.entries()).isEmpty();
  }

  @On(POSTGRES)
  void aPolicyThatOnlyReadsDoesNotHoldUpAnEarlyClose(Lab lab) throws Exception {
    lab.run(
        "create function tenant() returns int stable language plpgsql as 'begin return 1; end'",
        "create view endless as select generate_series(tenant(), 1e12::bigint) as i");
    try (Rows rows = lab.open().query("select i from endless")) {
      assertThat(rows.next()).isTrue();
    }
  }

  @On({POSTGRES, MARIADB})
  void aQueryThatWritesRunsToItsEndThoughNobodyTakesItsRows(Lab lab) throws Exception {
    createPayments(lab, "insert into entry values (mod(i, 2900))");
    try (Connection connection = lab.open().getConnection()) {
      connection.setAutoCommit(false);
      Statement statement = connection.createStatement();
      statement.setFetchSize(10);
      statement.execute("select pay(id) from due where id < 100");
      statement.getResultSet().next();
      assertThat(statement.getMoreResults()).isFalse();
      statement.execute("select pay(id) from due where id between 100 and 199");
      connection.commit();
      assertThat(lab.entries()).hasSize(200);
      statement.execute("select pay(id) from due where id >= 200");
      Face.JDBC.assertFails(connection::commit);
    }
    assertThat(lab.entries()).hasSize(200);
  }

  @On({DERBY, SQLITE})
  void whereNoFunctionCanWriteACommitLeavesAQuerysRowsOpen(Lab lab) throws Exception {
    lab.createEntries();
    lab.run("insert into entry values (1), (2)");
    try (Connection connection = lab.open().getConnection()) {
      connection.setAutoCommit(false);
      ResultSet rows = connection.createStatement().executeQuery("select sign(id) from entry");
      assertThat(rows.next()).isTrue();
      connection.commit();
      assertThat(rows.next()).isTrue();
    }
  }

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL, H2})
  void severalWritesInOneExecAreCountedAndStoredTogether(Lab lab) throws Exception {
    lab.createEntries();
    Database db =
        lab.product().isMySqlFamily()
            ? lab.open("driverProperties=allowMultiQueries=true")
            : lab.open();
    String both = "insert into entry values (?), (?); /* ; ? */ insert into entry values (?);";
    assertThat(db.exec(both, 1, 2, 3)).isEqualTo(3);
    Face.API.assertFails(() -> db.exec(both, 4, 5, 1));
    assertThat(lab.entries()).containsExactly(1L, 2L, 3L);
  }

  @On
  void aWriteThatIsRunAsAQueryIsNotStoredInSilence(Lab lab) throws Exception {
    lab.createEntries();
    Database db = lab.open("maxOpenConns=1");
    List<Consumer<Integer>> queries =
        List.of(
            id -> db.queryRow(INSERT, int.class, id),
            id -> db.queryList(INSERT, int.class, id),
            id -> db.query(INSERT, id).close());
    for (Consumer<Integer> query : queries) {
      boolean saysStored =
          Face.API.assertFails(() -> query.accept(1)).getMessage().contains("is stored");
      assertThat(db.exec("delete from entry")).isEqualTo(saysStored ? 1 : 0);
    }
  }

  @On({MARIADB, MYSQL})
  void aWriteBehindAnotherKindOfStatementCountsAsOne(Lab lab) throws Exception {
    lab.createEntries();
    Database db = lab.open("driverProperties=allowMultiQueries=true");
    List<String> writes = new ArrayList<>(List.of("set @a = 1; insert into entry values (@a)"));
    if (lab.is(MARIADB)) {
      writes.add("set statement max_statement_time = 9 for insert into entry values (1)");
    }
    // So that the table is known to reach no code.
    db.exec("delete from entry");
    for (String write : writes) {
      try (Tx tx = db.begin()) {
        tx.exec(write);
        assertThatThrownBy(() -> tx.exec("create table t (i int)"))
            .as(write)
            .hasMessageContaining("would commit");
      }
    }
    assertThat(lab.entries()).isEmpty();
  }

  @On({DERBY, POSTGRES})
  void eachDatabasesOwnWaysToEndATransactionAreRefused(Lab lab) throws Exception {
    lab.createEntries();
    try (Tx tx = lab.open().begin()) {
      tx.exec(INSERT, 1);
      assertThatThrownBy(
              () -> tx.exec(lab.is(DERBY) ? "set isolation rr" : "prepare transaction 'mine'"))
          .hasMessageContaining("would commit");
    }
    assertThat(lab.entries()).isEmpty();
  }

  @On({MARIADB, MYSQL})
  void aProcedureThatRollsAllBackAndFailsLeavesNothingToCommit(Lab lab) throws Exception {
    lab.createEntries();
    lab.run(
        "create procedure fails() signal sqlstate '45000'",
        "create procedure undoes() begin rollback; signal sqlstate '45000'; end");
    Database db = lab.open();
    try (Tx tx = db.begin()) {
      tx.exec(INSERT, 1);
      Face.API.assertFails(() -> tx.exec("call fails()"));
      Face.API.assertFails(() -> tx.exec("call fails()"));
      tx.commit();
    }
    try (Tx tx = db.begin()) {
      tx.exec(INSERT, 2);
      Face.API.assertFails(() -> tx.exec("call undoes()"));
      assertThatThrownBy(() -> tx.exec(INSERT, 3)).hasMessageContaining("procedure");
      Face.API.assertFails(tx::commit);
    }
    assertThat(lab.entries()).containsExactly(1L);
  }

  @On(MARIADB)
  void aDriverThatLogsInAgainByItselfHasLostTheTransaction(Lab lab) throws Exception {
    lab.createEntries();
    Database db = lab.open("url=" + lab.url().replace("mariadb:", "mariadb:sequential:"));
    try (Tx tx = db.begin()) {
      tx.exec(INSERT, 1);
      lab.server().execute("kill " + tx.queryRow("select connection_id()", long.class));
      Face.API.assertFails(() -> tx.exec(INSERT, 2));
      Face.API.assertFails(() -> tx.exec(INSERT, 3));
      Face.API.assertFails(tx::commit);
    }
    assertThat(lab.entries()).isEmpty();
  }

  @On({MARIADB, MYSQL})
  void aProcedureThatFailsWithItsOwnTransactionOpenTakesNoLaterWriteWithIt(Lab lab)
      throws Exception {
    lab.createEntries();
    lab.run(
        "create procedure p() begin start transaction; insert into entry values (1); signal sqlstate '45000'; end");
    try (Conn conn = lab.open().conn()) {
      Face.API.assertFails(() -> conn.exec("call p()"));
      Face.API.assertFails(() -> conn.exec(INSERT, 2));
    }
    assertThat(lab.entries()).isEmpty();
  }
}
