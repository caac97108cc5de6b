package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.DERBY;
import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.HSQLDB;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.ORACLE;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static dev.sluice.it.databases.suite.Product.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.sluice.CheckViolationException;
import dev.sluice.Conn;
import dev.sluice.ConstraintException;
import dev.sluice.Database;
import dev.sluice.DatabaseDeadlockException;
import dev.sluice.ForeignKeyViolationException;
import dev.sluice.Isolation;
import dev.sluice.LockTimeoutException;
import dev.sluice.Queryable;
import dev.sluice.SerializationFailureException;
import dev.sluice.Tx;
import dev.sluice.TxOptions;
import dev.sluice.UniqueViolationException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.IntStream;

/** Failures that code can act on. */
class ErrorsIT {
  private static final String INSERT = "insert into child values (?, ?, ?, ?)";

  private static Database constrained(Lab lab) throws SQLException {
    lab.createEntries();
    lab.run(
        """
        create table child (id int not null, parent int, email varchar(20), n int,
          constraint one_email unique (email),
          constraint has_parent foreign key (parent) references entry (id),
          constraint is_positive check (n > 0))
        """,
        "insert into entry values (1)",
        "insert into child values (1, 1, 'secret@example', 1)");
    return lab.open();
  }

  private static void assertBreaks(
      Lab lab,
      Queryable db,
      Class<? extends ConstraintException> type,
      String name,
      Object... row) {
    ConstraintException e = catchThrowableOfType(type, () -> db.exec(INSERT, row));
    assertThat(e.sql()).isEqualTo(INSERT);
    assertThat(e).hasMessageContaining(INSERT).hasCauseInstanceOf(SQLException.class);
    assertThat(e.getMessage()).doesNotContain("secret", "7654321");
    if (!lab.is(HSQLDB) && (!lab.is(SQLITE) || type == CheckViolationException.class)) {
      assertThat(e.constraint()).isEqualToIgnoringCase(name);
    }
  }

  @On
  void eachViolationHasItsTypeItsConstraintAndItsSql(Lab lab) throws Exception {
    Database db = constrained(lab);
    assertBreaks(lab, db, UniqueViolationException.class, "one_email", 2, 1, "secret@example", 1);
    assertBreaks(
        lab, db, ForeignKeyViolationException.class, "has_parent", 2, 7654321, "secret", 1);
    assertBreaks(lab, db, CheckViolationException.class, "is_positive", 2, 1, "secret", -7654321);
    assertThatThrownBy(() -> db.exec("delete from entry"))
        .isInstanceOf(ForeignKeyViolationException.class);
    assertThatThrownBy(() -> db.exec(INSERT, null, 1, "a", 1))
        .isExactlyInstanceOf(ConstraintException.class);
  }

  @On(H2)
  void anIndexThatH2HasNamedIsNotTakenForTheConstraint(Lab lab) throws Exception {
    lab.run(
        "create table t (id varchar(5) constraint t_pk primary key, u int unique)",
        "insert into t values ('a', 1)");
    Database db = lab.open();
    for (String row : List.of("('a', 2)", "('b', 1)")) {
      UniqueViolationException e =
          catchThrowableOfType(
              UniqueViolationException.class, () -> db.exec("insert into t values " + row));
      assertThat(e.constraint()).isNull();
    }
  }

  @On({MARIADB, MYSQL})
  void aConstraintHasItsNameInEachLanguageOfTheServer(Lab lab) throws Exception {
    constrained(lab).exec(INSERT, 1, 1, "it's 'secret'", 1);
    String locales =
        "cs_CZ da_DK de_DE el_GR en_US es_ES et_EE fr_FR hi_IN hu_HU it_IT ja_JP ko_KR nb_NO nl_NL pl_PL pt_BR ro_RO ru_RU sk_SK sr_RS sv_SE uk_UA zh_CN";
    try (Conn conn = lab.open("driverProperties=dumpQueriesOnException=true").conn()) {
      conn.exec("set sql_mode = 'ANSI_QUOTES'");
      for (String locale : locales.split(" ", -1)) {
        conn.exec("set lc_messages = ?", locale);
        assertBreaks(
            lab, conn, UniqueViolationException.class, "one_email", 2, 1, "it's 'secret'", 1);
        assertBreaks(
            lab, conn, ForeignKeyViolationException.class, "has_parent", 2, 7654321, "secret", 1);
        assertBreaks(
            lab, conn, CheckViolationException.class, "is_positive", 2, 1, "secret", -7654321);
      }
    }
  }

  @On
  void aFailedBatchNamesItsRow(Lab lab) throws Exception {
    lab.createEntries();
    List<Object[]> rows =
        IntStream.rangeClosed(1, 3000).mapToObj(id -> new Object[] {id == 2345 ? 1 : id}).toList();
    assertThatThrownBy(() -> lab.open().batch("insert into entry values (?)", rows))
        .isInstanceOf(UniqueViolationException.class)
        .hasMessageContaining(lab.is(MARIADB, SQLITE) ? "rows 2,001 to 3,000" : "row 2,345 ");
  }

  @On({POSTGRES, DERBY, SQLITE})
  void aDeferredViolationIsTypedAtTheCommit(Lab lab) throws Exception {
    lab.createEntries();
    lab.run("create table child (id int references entry (id) deferrable initially deferred)");
    assertThatThrownBy(
            () -> lab.open().inTransaction(tx -> tx.exec("insert into child values (1)")))
        .isInstanceOf(ForeignKeyViolationException.class);
  }

  @On(except = {HSQLDB, PGBOUNCER, ORACLE})
  void aLockThatIsNotGrantedInTime(Lab lab) throws Exception {
    lab.createEntries();
    lab.run("insert into entry values (1)");
    Database db =
        switch (lab.product()) {
          case POSTGRES -> lab.open("initSql=set lock_timeout = 50");
          case MARIADB, MYSQL -> lab.open("initSql=set innodb_lock_wait_timeout = 1");
          case H2, SQLSERVER -> lab.open("initSql=set lock_timeout 50");
          case SQLITE -> lab.open("initSql=pragma busy_timeout = 50");
          default ->
              lab.open(
                  "initSql=call syscs_util.syscs_set_database_property('derby.locks.waitTimeout', '1')");
        };
    try (Conn waiter = db.conn();
        Tx holder = db.begin()) {
      holder.exec("delete from entry");
      assertThatThrownBy(() -> waiter.exec("delete from entry"))
          .isInstanceOf(LockTimeoutException.class);
    }
  }

  @On({POSTGRES, MARIADB, MYSQL, H2, DERBY})
  void aDeadlock(Lab lab) throws Exception {
    lab.createEntries();
    lab.run("insert into entry values (1), (2)");
    if (lab.is(DERBY)) {
      lab.run("call syscs_util.syscs_set_database_property('derby.locks.deadlockTimeout', '1')");
    }
    Database db = lab.open();
    CyclicBarrier bothHoldOne = new CyclicBarrier(2);
    List<Throwable> failures = new CopyOnWriteArrayList<>();
    Crowd.of(
        2,
        index ->
            failures.add(
                catchThrowable(
                    () ->
                        db.inTransaction(
                            tx -> {
                              tx.exec("delete from entry where id = ?", 1 + index);
                              bothHoldOne.await();
                              return tx.exec("delete from entry where id = ?", 2 - index);
                            }))));
    assertThat(failures)
        .filteredOn(Objects::nonNull)
        .singleElement()
        .isInstanceOf(DatabaseDeadlockException.class);
  }

  @On({POSTGRES, H2, SQLITE})
  void aLostUpdateIsASerializationFailure(Lab lab) throws Exception {
    lab.run("create table t (n int)", "insert into t values (1)");
    Database db = lab.open();
    try (Tx tx = db.begin(TxOptions.DEFAULT.withIsolation(Isolation.SERIALIZABLE))) {
      tx.queryOne("select n from t", int.class);
      db.exec("update t set n = 2");
      assertThatThrownBy(() -> tx.exec("update t set n = 3"))
          .isInstanceOf(SerializationFailureException.class);
    }
  }
}
