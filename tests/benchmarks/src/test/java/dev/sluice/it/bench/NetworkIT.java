package dev.sluice.it.bench;

import static dev.sluice.it.bench.Rivals.READ;
import static dev.sluice.it.bench.Rivals.WRITE;
import static dev.sluice.it.bench.Rivals.accountOf;
import static dev.sluice.it.bench.Rivals.borrowed;
import static dev.sluice.it.bench.Rivals.expect;
import static dev.sluice.it.bench.Rivals.read;
import static dev.sluice.it.bench.Rivals.transaction;
import static dev.sluice.it.bench.Rivals.write;

import dev.sluice.Database;
import dev.sluice.Pipeline;
import dev.sluice.it.scratch.ScratchMariaDb;
import dev.sluice.it.scratch.ScratchMySql;
import dev.sluice.it.scratch.ScratchPostgres;
import dev.sluice.it.scratch.ScratchServer;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.Tuple;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Sluice beside HikariCP and Vert.x, with the database 0.5 ms away. */
class NetworkIT {
  private static final Duration ROUND_TRIP = Duration.ofNanos(Long.getLong("bench.nanos", 500_000));

  enum Server {
    POSTGRES,
    MARIADB,
    MYSQL;

    ScratchServer shared() {
      return switch (this) {
        case POSTGRES -> ScratchPostgres.shared();
        case MARIADB -> ScratchMariaDb.shared();
        case MYSQL -> ScratchMySql.shared();
      };
    }
  }

  private interface JdbcWork {
    void run(DataSource pool, int account) throws SQLException;
  }

  /** One database, with each contender's pool. */
  private record Field(Server server, Map<String, DataSource> peers, Database db, int threads) {
    static Field on(Server server, Rivals rivals, int threads) {
      Map<String, DataSource> peers = new LinkedHashMap<>();
      peers.put("HikariCP", rivals.hikari(true, ""));
      if (server == Server.MYSQL) {
        peers.put("HikariCP, with its wiki's settings", rivals.hikari(true, Rivals.WIKI));
      }
      return new Field(server, peers, rivals.sluice(), threads);
    }

    /** Begins a duel in which all of them do the same through JDBC. */
    Duel duel(String title, JdbcWork work) {
      Duel duel = new Duel(server + ": " + title, threads).withCpuOf(server.shared());
      peers.forEach((label, pool) -> duel.lane(label, thread -> work.run(pool, accountOf(thread))));
      return duel.lane("Sluice, JDBC", thread -> work.run(db, accountOf(thread)));
    }
  }

  @ParameterizedTest
  @EnumSource
  void callsAndTransactions(Server server) throws Exception {
    for (int threads : List.of(1, 8)) {
      try (DelayLine line = new DelayLine(server.shared().port(), ROUND_TRIP);
          Rivals rivals = new Rivals(server.shared().url(line.port()), 10)) {
        Field field = Field.on(server, rivals, threads);
        calls(field);
        String settings = server == Server.MYSQL ? Rivals.WIKI : "";
        field.peers.put("HikariCP, also with autoCommit=false", rivals.hikari(false, settings));
        transactions(field);
        Duel five = fiveStatements(field);
        if (server == Server.POSTGRES) {
          Pool vertx = vertx(rivals, line.port());
          five.lane("Vert.x, pipelined", thread -> five(vertx, accountOf(thread)));
        } else if (server == Server.MYSQL) {
          Database joining = rivals.sluice("driverProperties=allowMultiQueries=true");
          five.lane("The same, with allowMultiQueries", t -> five(joining, accountOf(t)));
        }
        five.run();
      }
    }
  }

  private static void calls(Field field) throws Exception {
    field.duel("a read", (pool, id) -> borrowed(pool, on -> read(on, id))).run();
    field
        .duel("a write", (pool, id) -> borrowed(pool, on -> write(on, id)))
        .lane("Sluice, exec", thread -> expect(field.db.exec(WRITE, accountOf(thread)), 1))
        .run();
  }

  private static void transactions(Field field) throws Exception {
    field
        .duel(
            "a transaction of one read", (pool, id) -> transaction(pool, false, on -> read(on, id)))
        .run();
    field
        .duel("the same, read-only", (pool, id) -> transaction(pool, true, on -> read(on, id)))
        .run();
    field
        .duel(
            "a transaction of a read and a write",
            (pool, id) ->
                transaction(
                    pool,
                    false,
                    on -> {
                      read(on, id);
                      write(on, id);
                    }))
        .lane(
            "Sluice, inTransaction",
            thread -> {
              int id = accountOf(thread);
              long sum =
                  field.db.inTransaction(
                      tx -> tx.queryOne(READ, long.class, id) + tx.exec(WRITE, id));
              expect(sum, 10L * id + 1);
            })
        .run();
  }

  private static Duel fiveStatements(Field field) {

    return field
        .duel(
            "three reads and two writes",
            (pool, id) ->
                transaction(
                    pool,
                    false,
                    on -> {
                      for (int i = 0; i < 5; i++) {
                        if (i % 2 == 0) {
                          read(on, id);
                        } else {
                          write(on, id);
                        }
                      }
                    }))
        .lane("Sluice, pipeline", thread -> five(field.db, accountOf(thread)));
  }

  private static void five(Database db, int id) {
    Pipeline p = db.pipeline();
    List<Supplier<Long>> results = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      results.add(i % 2 == 0 ? p.queryOne(READ, long.class, id) : p.exec(WRITE, id));
    }
    p.run();
    expect(results.stream().mapToLong(Supplier::get).sum(), 30L * id + 2);
  }

  private static Pool vertx(Rivals rivals, int port) {
    Vertx vertx = Vertx.vertx();
    rivals.closing(() -> vertx.close().await());
    PgConnectOptions options =
        new PgConnectOptions()
            .setHost("127.0.0.1")
            .setPort(port)
            .setDatabase(ScratchServer.DATABASE)
            .setUser(ScratchServer.USER)
            .setPassword(ScratchServer.PASSWORD)
            .setCachePreparedStatements(true);
    return Pool.pool(vertx, options, new PoolOptions().setMaxSize(10));
  }

  /** It sends BEGIN and COMMIT as statements, since withTransaction would wait for each. */
  private static void five(Pool vertx, int id) {
    vertx
        .withConnection(
            on -> {
              List<io.vertx.core.Future<?>> answers = new ArrayList<>();
              answers.add(on.preparedQuery("begin").execute());
              for (int i = 0; i < 5; i++) {
                String sql = (i % 2 == 0 ? READ : WRITE).replace("?", "$1");
                answers.add(
                    on.preparedQuery(sql)
                        .execute(Tuple.of(id))
                        .andThen(rows -> expect(rows.result().rowCount(), 1)));
              }
              answers.add(on.preparedQuery("commit").execute());
              return io.vertx.core.Future.all(answers);
            })
        .await();
  }

  /** With no idle connection, each borrower waits for the last one's reset. */
  @ParameterizedTest
  @EnumSource
  void aSaturatedPoolOfWriters(Server server) throws Exception {
    try (DelayLine line = new DelayLine(server.shared().port(), ROUND_TRIP);
        Rivals rivals = new Rivals(server.shared().url(line.port()), 4)) {
      Field field = Field.on(server, rivals, 16);
      Database unreset = rivals.sluice("sessionReset=never");
      field
          .duel("a write, on 4 connections", (pool, id) -> borrowed(pool, on -> write(on, id)))
          .lane("Sluice, exec", thread -> expect(field.db.exec(WRITE, accountOf(thread)), 1))
          .lane(
              "Sluice, JDBC, sessionReset=never",
              thread -> borrowed(unreset, on -> write(on, accountOf(thread))))
          .run();
    }
  }

  record Line(long orderId, String item, BigDecimal amount, LocalDateTime madeAt) {}

  @ParameterizedTest
  @EnumSource
  void bulkInsert(Server server) throws Exception {
    try (DelayLine line = new DelayLine(server.shared().port(), ROUND_TRIP);
        Rivals rivals = new Rivals(server.shared().url(line.port()), 2)) {
      Database db = rivals.sluice();
      DataSource hikari = rivals.hikari(true, "");
      DataSource rewriting =
          rivals.hikari(true, "reWriteBatchedInserts=true rewriteBatchedStatements=true");
      for (int count : List.of(10, 300, server == Server.MYSQL ? 2_000 : 20_000)) {
        db.exec("drop table if exists line");
        db.exec(
            "create table line (order_id bigint, item varchar(40), amount decimal(12, 2), made_at %s)"
                .formatted(server == Server.POSTGRES ? "timestamp" : "datetime(6)"));
        LocalDateTime start = LocalDateTime.of(2026, 1, 1, 0, 0);
        List<Line> lines =
            IntStream.range(0, count)
                .mapToObj(
                    i -> new Line(i, "item " + i, BigDecimal.valueOf(i, 2), start.plusSeconds(i)))
                .toList();
        new Duel(server + ": inserting " + count + " rows", 1)
            .lane("HikariCP, a JDBC batch", thread -> batch(hikari, lines))
            .lane("The same, rewritten by the driver", thread -> batch(rewriting, lines))
            .lane("Sluice, batchOf", t -> db.batchOf("insert into line values (?, ?, ?, ?)", lines))
            .lane("Sluice, bulkInsert", thread -> expect(db.bulkInsert("line", lines), count))
            .run();
      }
    }
  }

  private static void batch(DataSource pool, List<Line> lines) throws SQLException {
    transaction(
        pool,
        false,
        on -> {
          try (PreparedStatement insert =
              on.prepareStatement("insert into line values (?, ?, ?, ?)")) {
            for (Line line : lines) {
              insert.setLong(1, line.orderId);
              insert.setString(2, line.item);
              insert.setBigDecimal(3, line.amount);
              insert.setObject(4, line.madeAt);
              insert.addBatch();
            }
            expect(insert.executeBatch().length, lines.size());
          }
        });
  }
}
