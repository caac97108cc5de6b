package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.DERBY;
import static dev.sluice.it.databases.suite.Product.HSQLDB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.Database;
import dev.sluice.StandaloneDatabase;
import dev.sluice.Tx;
import dev.sluice.it.harness.CapturedLog;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.hibernate.dialect.HSQLDialect;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Databases that Sluice has no reset for. */
public class OtherDriversIT {
  @On(HSQLDB)
  void plainWorkCostsNoLogin(Lab lab) throws Exception {
    lab.createKeyed("n int");
    lab.run("create sequence ids");
    HSQLDialect hibernate = new HSQLDialect();
    for (String initSql : List.of("", "set time zone interval '+02:00' hour to minute")) {
      Database db = lab.open("maxOpenConns=1", "initSql=" + initSql);
      long session = db.queryRow("values session_id()", long.class);
      for (String sql :
          List.of(
              hibernate.getSequenceSupport().getSequenceNextValString("ids"),
              hibernate.getCurrentTimestampSelectString(),
              "insert into keyed (n) values (next value for ids)",
              "merge into keyed using (values 1) v(n) on keyed.n = v.n when matched then delete",
              "with one(n) as (values 1) select bitand(n, 1) from one",
              "select n from keyed for update",
              "truncate table keyed")) {
        db.exec(sql);
        try (Tx tx = db.begin()) {
          tx.exec(sql);
          tx.commit();
        }
        try (Connection connection = db.getConnection();
            Statement statement = connection.createStatement()) {
          connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
          statement.execute(sql);
        }
        assertThat(db.queryRow("values session_id()", long.class)).as(sql).isEqualTo(session);
      }
    }
  }

  @On(HSQLDB)
  void theLogSaysOnceWhatSluiceCannotClean(Lab lab) {
    try (CapturedLog log = new CapturedLog()) {
      lab.open("sessionReset=always").ping();
      assertThat(log.messages(Level.WARNING)).isEmpty();
      Database db = lab.open("maxIdleConns=0");
      db.ping();
      db.ping();
      assertThat(log.messages(Level.WARNING))
          .singleElement()
          .asString()
          .contains("no reset", "sessionReset=always");
    }
  }

  /** Derby calls this, as a function. */
  public static int run(String sql) throws SQLException {
    try (Connection own = DriverManager.getConnection("jdbc:default:connection");
        Statement statement = own.createStatement()) {
      return statement.execute(sql) ? 1 : 0;
    }
  }

  /** Derby refuses each of these in a function, or takes it back as the function returns. */
  @On(DERBY)
  void aFunctionLeavesNothingInDerby(Lab lab) throws Exception {
    lab.run(
        "create function run(s varchar(99)) returns int language java parameter style java reads sql data external name '%s.run'"
            .formatted(getClass().getName()));
    Database db = lab.open("maxOpenConns=1");
    assertThat(db.queryRow("values run('values 1')", int.class)).isOne();
    Map.of(
            "set schema sys", "values current schema",
            "set isolation rr", "values current isolation",
            "declare global temporary table t (i int) not logged", "select count(*) from session.t")
        .forEach(
            (sets, shows) -> {
              String fresh = answer(db, shows);
              String outcome = answer(db, "values run('" + sets + "')");
              assertThat(answer(db, shows)).as("%s gave %s", sets, outcome).isEqualTo(fresh);
            });
  }

  private static String answer(Database db, String query) {
    try {
      return db.queryRow(query, String.class);
    } catch (RuntimeException e) {
      return "an error";
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:duckdb:",
        "jdbc:duckdb:;threads=1",
        "jdbc:duckdb:memory:",
        "jdbc:duckdb::memory:",
        "jdbc:duckdb::memory:named",
        "jdbc:duckdb:memory:labelled",
        "jdbc:hsqldb:mem:brief;shutdown=true"
      })
  void dataInMemoryLastsAsLongAsThePool(String url) throws Exception {
    String count = "select count(*) from kept";
    try (StandaloneDatabase db = Database.open(url)) {
      db.exec("create table kept (id int)");
      db.exec("insert into kept values (1)");
      try (Connection first = db.getConnection()) {
        assertThat(db.queryRow(count, int.class)).as("on a second connection").isOne();
        db.setMaxIdleConns(0);
        assertThat(first.isClosed()).isFalse();
      }
      await().until(() -> db.stats().open() == 0);
      assertThat(db.queryRow(count, int.class)).isOne();
      await().until(() -> db.stats().open() == 0);
    }
    try (StandaloneDatabase next = Database.open(url)) {
      assertThatThrownBy(() -> next.queryRow(count, int.class))
          .message()
          .containsIgnoringCase("kept");
    }
  }
}
