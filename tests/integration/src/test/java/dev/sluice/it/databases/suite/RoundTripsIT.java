package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.Isolation;
import dev.sluice.Pipeline;
import dev.sluice.Queryable;
import dev.sluice.StandaloneDatabase;
import dev.sluice.TxOptions;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The round trips of each kind of work on a warm pool, with default settings. */
class RoundTripsIT {
  private static final String READ = "select n from t where id = ?";
  private static final String WRITE = "update t set n = n + 1 where id = ?";

  /** The most that the caller waits for, then the most in all: on PostgreSQL, MariaDB, MySQL. */
  private static final String EXPECTED =
      """
      JDBC: a borrow                 | 0, 0 | 0, 0  | 0, 0
      JDBC: a read                   | 1, 1 | 1, 1  | 1, 1
      JDBC: a write                  | 1, 2 | 1, 2  | 1, 3
      JDBC: an empty transaction     | 0, 0 | 0, 0  | 0, 0
      JDBC: a transaction of a read  | 2, 2 | 2, 2  | 2, 2
      JDBC: the same, read-only      | 2, 2 | 2, 2  | 2, 2
      JDBC: a read and a write       | 3, 4 | 3, 4  | 3, 5
      JDBC: the same, serializable   | 4, 5 | 3, 4  | 3, 5
      JDBC: three modes back to back | 6, 7 | 9, 10 | 9, 11
      queryRow                       | 1, 1 | 1, 1  | 1, 1
      queryList                      | 1, 1 | 1, 1  | 1, 1
      query                          | 2, 2 | 1, 1  | 1, 1
      exec                           | 1, 1 | 1, 1  | 1, 3
      Tx: a read and a write         | 3, 3 | 3, 3  | 3, 5
      Tx: a read, read-only          | 2, 2 | 2, 2  | 2, 2
      withSessionValues: a read      | 1, 1 | 2, 2  | 2, 4
      a pipeline of five             | 1, 1 | 1, 1  | 6, 8
      the same, allowMultiQueries    | 1, 1 | 1, 1  | 1, 3
      the same, on a Conn            | 1, 2 | 1, 2  | 6, 8
      the same, in a Tx              | 2, 2 | 2, 2  | 6, 8
      """;

  @On({POSTGRES, MARIADB, MYSQL})
  void eachKindOfWork(Lab lab) throws Exception {
    lab.run("create table t (id int primary key, n int)", "insert into t values (1, 1)");
    lab.run(
        lab.is(POSTGRES)
            ? "create function fire() returns trigger language plpgsql as 'begin return new; end'; create trigger t before update on t for each row execute function fire()"
            : "create trigger t before update on t for each row set new.n = new.n");
    Map<String, String> expected = new LinkedHashMap<>();
    Map<String, String> counted = new LinkedHashMap<>();
    for (String line : EXPECTED.lines().toList()) {
      String[] cells = line.split(" *\\| ", -1);
      expected.put(cells[0], cells[lab.is(POSTGRES) ? 1 : lab.is(MARIADB) ? 2 : 3]);
      boolean joins = cells[0].endsWith("allowMultiQueries") && lab.is(MYSQL);
      try (StandaloneDatabase db =
          joins ? lab.open("driverProperties=allowMultiQueries=true") : lab.open()) {
        counted.put(cells[0], lab.roundTrips(work(cells[0], db)));
      }
    }
    assertThat(counted)
        .allSatisfy(
            (work, counts) ->
                assertThat(isWithin(counts, expected.get(work)))
                    .as("%s takes %s, and may take %s", work, counts, expected.get(work))
                    .isTrue());
  }

  private static boolean isWithin(String counts, String most) {
    return Stream.of(0, 1)
        .allMatch(
            i ->
                Integer.parseInt(counts.split(", ", -1)[i])
                    <= Integer.parseInt(most.split(", ", -1)[i]));
  }

  private static Lab.Work work(String name, Database db) {
    Step read = sql -> sql.rows(READ, 1);
    Step readAndWrite =
        sql -> {
          sql.rows(READ, 1);
          sql.exec(WRITE, 1);
        };
    TxOptions usual = TxOptions.DEFAULT;
    return switch (name) {
      case "JDBC: a borrow" -> () -> db.getConnection().close();
      case "JDBC: a read" -> () -> read.run(Face.JDBC.on(db));
      case "JDBC: a write" -> () -> Face.JDBC.on(db).exec(WRITE, 1);
      case "JDBC: an empty transaction" -> () -> asSpringDoes(db, usual, sql -> {});
      case "JDBC: a transaction of a read" -> () -> asSpringDoes(db, usual, read);
      case "JDBC: the same, read-only" -> () -> asSpringDoes(db, usual.readOnly(), read);
      case "JDBC: a read and a write" -> () -> asSpringDoes(db, usual, readAndWrite);
      case "JDBC: the same, serializable" ->
          () -> asSpringDoes(db, usual.withIsolation(Isolation.SERIALIZABLE), readAndWrite);
      case "JDBC: three modes back to back" ->
          () -> {
            asSpringDoes(db, usual.readOnly(), read);
            asSpringDoes(db, usual, readAndWrite);
            read.run(Face.JDBC.on(db));
          };
      case "queryRow" -> () -> db.queryRow(READ, int.class, 1);
      case "queryList" -> () -> db.queryList(READ, int.class, 1);
      case "query" -> () -> db.query(READ, 1).close();
      case "exec" -> () -> db.exec(WRITE, 1);
      case "Tx: a read and a write" ->
          () -> db.inTransaction(tx -> tx.queryRow(READ, int.class, 1) + tx.exec(WRITE, 1));
      case "Tx: a read, read-only" ->
          () -> db.inTransaction(usual.readOnly(), tx -> tx.queryRow(READ, int.class, 1));
      case "withSessionValues: a read" ->
          () ->
              db.withSessionValues(
                  Map.of("app.tenant", "7"), () -> db.queryRow(READ, int.class, 1));
      case "a pipeline of five", "the same, allowMultiQueries" -> () -> five(db);
      case "the same, on a Conn" ->
          () -> {
            try (Conn conn = db.conn()) {
              five(conn);
            }
          };
      case "the same, in a Tx" -> () -> db.inTransaction(RoundTripsIT::five);
      default -> throw new IllegalArgumentException(name);
    };
  }

  /** An untyped argument has the server describe its statement, which changes the driver's ways. */
  private static int five(Queryable on) {
    Pipeline p = on.pipeline();
    p.exec(WRITE, 1);
    Supplier<Integer> n = p.queryOne(READ, int.class, 1);
    p.queryList("select concat(n, '') from t where 'A' <> ?", String.class, Isolation.DEFAULT);
    p.queryOptional(READ, int.class, 2);
    p.exec(WRITE, 1);
    p.run();
    return n.get();
  }

  private interface Step {
    void run(Sql sql) throws SQLException;
  }

  /** Makes the calls of Spring's DataSourceTransactionManager, in its order. */
  private static void asSpringDoes(Database db, TxOptions options, Step body) throws SQLException {
    try (Connection connection = db.getConnection()) {
      if (options.isReadOnly()) {
        connection.setReadOnly(true);
      }
      Integer level = null;
      if (options.isolation() == Isolation.SERIALIZABLE) {
        level = connection.getTransactionIsolation();
        connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      }
      assertThat(connection.getAutoCommit()).isTrue();
      connection.setAutoCommit(false);
      body.run(new JdbcSession(connection));
      connection.commit();
      connection.setAutoCommit(true);
      if (level != null) {
        connection.setTransactionIsolation(level);
      }
      if (options.isReadOnly()) {
        connection.setReadOnly(false);
      }
    }
  }
}
