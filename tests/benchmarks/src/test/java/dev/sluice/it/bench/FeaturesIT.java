package dev.sluice.it.bench;

import static dev.sluice.it.bench.Rivals.READ;
import static dev.sluice.it.bench.Rivals.WRITE;
import static dev.sluice.it.bench.Rivals.accountOf;
import static dev.sluice.it.bench.Rivals.borrowed;
import static dev.sluice.it.bench.Rivals.expect;
import static dev.sluice.it.bench.Rivals.read;
import static dev.sluice.it.bench.Rivals.transaction;
import static dev.sluice.it.bench.Rivals.write;

import dev.sluice.Converter;
import dev.sluice.Database;
import dev.sluice.Pipeline;
import dev.sluice.it.bench.Rivals.Body;
import dev.sluice.it.scratch.ScratchPostgres;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each feature without a server, beside the same work in hand-written JDBC on HikariCP. H2 in
 * memory shows Sluice's own cost, and PostgreSQL on loopback what is left of that on a real
 * database.
 */
class FeaturesIT {
  private static final String LIST = "select id, balance from account where id < ? order by id";

  public record Account(int id, long balance) {}

  public record Search(int id) {}

  private static Rivals on(String database) {
    boolean isH2 = database.equals("H2");
    return new Rivals(
        isH2 ? "jdbc:h2:mem:features;DB_CLOSE_DELAY=-1" : ScratchPostgres.shared().url(), 10);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void borrows(int threads) throws Exception {
    try (Rivals rivals = on("H2")) {
      DataSource hikari = rivals.hikari(true, "");
      Database db = rivals.sluice();
      new Duel("A borrow", threads)
          .lane("HikariCP", thread -> hikari.getConnection().close())
          .lane("Sluice", thread -> db.getConnection().close())
          .run();
      Body five =
          on -> {
            for (int i = 0; i < 5; i++) {
              read(on, ThreadLocalRandom.current().nextInt(Rivals.ACCOUNTS));
            }
          };
      new Duel("H2: a transaction of five reads", threads)
          .lane("HikariCP", thread -> transaction(hikari, false, five))
          .lane("Sluice", thread -> transaction(db, false, five))
          .run();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"H2", "PostgreSQL"})
  void singleStatements(String database) throws Exception {
    try (Rivals rivals = on(database)) {
      DataSource hikari = rivals.hikari(true, "");
      Database db = rivals.sluice();
      Database timed = db.withTimeout(Duration.ofMinutes(1));
      String named = READ.replace("?", ":id");
      for (int threads : List.of(1, 8)) {
        new Duel(database + ": a read by key", threads)
            .lane("HikariCP", thread -> borrowed(hikari, on -> read(on, accountOf(thread))))
            .lane("Sluice, JDBC", thread -> borrowed(db, on -> read(on, accountOf(thread))))
            .lane("queryOne", thread -> db.queryOne(READ, long.class, accountOf(thread)))
            .lane("with a name", t -> db.queryOne(named, long.class, new Search(accountOf(t))))
            .lane("with a timeout", thread -> timed.queryOne(READ, long.class, accountOf(thread)))
            .lane(
                "in a block",
                t -> db.inTransaction(tx -> tx.queryOne(READ, long.class, accountOf(t))))
            .run();
        new Duel(database + ": a write by key", threads)
            .lane("HikariCP", thread -> borrowed(hikari, on -> write(on, accountOf(thread))))
            .lane("Sluice, JDBC", thread -> borrowed(db, on -> write(on, accountOf(thread))))
            .lane("exec", thread -> expect(db.exec(WRITE, accountOf(thread)), 1))
            .run();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"H2", "PostgreSQL"})
  void manyValues(String database) throws Exception {
    try (Rivals rivals = on(database)) {
      DataSource hikari = rivals.hikari(true, "");
      Database db = rivals.sluice();
      for (int count : List.of(7, 900)) {
        lists(database, hikari, db, count);
        rows(database, hikari, db, count);
        batches(database, hikari, db, count);
        json(database, hikari, db, count);
      }
    }
  }

  /** Returns another number each time, or H2 would reuse its last result. */
  private static int about(int count) {
    return count + ThreadLocalRandom.current().nextInt(3);
  }

  private static void lists(String database, DataSource hikari, Database db, int count)
      throws Exception {
    String sql = "select count(*) from account where id in (?)";
    Supplier<List<Integer>> ids = () -> IntStream.range(0, about(count)).boxed().toList();
    Body byHand =
        on -> {
          List<Integer> list = ids.get();
          String marks = String.join(", ", Collections.nCopies(list.size(), "?"));
          try (PreparedStatement query = on.prepareStatement(sql.replace("?", marks))) {
            for (int i = 0; i < list.size(); i++) {
              query.setInt(i + 1, list.get(i));
            }
            ResultSet row = query.executeQuery();
            expect(row.next() ? row.getInt(1) : -1, list.size());
          }
        };
    new Duel(database + ": a list of " + count + " for IN", 1)
        .lane("HikariCP", thread -> borrowed(hikari, byHand))
        .lane("Sluice, JDBC", thread -> borrowed(db, byHand))
        .lane("queryOne", thread -> db.queryOne(sql, int.class, ids.get()))
        .run();
  }

  private static void rows(String database, DataSource hikari, Database db, int count)
      throws Exception {
    Body byHand =
        on -> {
          try (PreparedStatement query = on.prepareStatement(LIST)) {
            int wanted = about(count);
            query.setInt(1, wanted);
            List<Account> accounts = new ArrayList<>();
            for (ResultSet rows = query.executeQuery(); rows.next(); ) {
              accounts.add(new Account(rows.getInt(1), rows.getLong(2)));
            }
            expect(accounts.size(), wanted);
          }
        };
    new Duel(database + ": " + count + " rows", 1)
        .lane("HikariCP", thread -> borrowed(hikari, byHand))
        .lane("Sluice, JDBC", thread -> borrowed(db, byHand))
        .lane("queryList", thread -> db.queryList(LIST, Account.class, about(count)))
        .lane(
            "query, as a stream",
            thread -> {
              int wanted = about(count);
              expect(db.query(LIST, wanted).stream(Account.class).toList().size(), wanted);
            })
        .run();
  }

  private static void batches(String database, DataSource hikari, Database db, int count)
      throws Exception {
    List<Search> rows = IntStream.range(0, count).mapToObj(Search::new).toList();
    Body byHand =
        on -> {
          try (PreparedStatement update = on.prepareStatement(WRITE)) {
            for (Search row : rows) {
              update.setInt(1, row.id);
              update.addBatch();
            }
            expect(update.executeBatch().length, count);
          }
        };
    new Duel(database + ": a batch of " + count, 1)
        .lane("HikariCP", thread -> transaction(hikari, false, byHand))
        .lane("Sluice, JDBC", thread -> transaction(db, false, byHand))
        .lane("batchOf", thread -> expect(db.batchOf(WRITE, rows).length, count))
        .lane(
            "pipeline",
            thread -> {
              Pipeline p = db.pipeline();
              rows.forEach(row -> p.exec(WRITE, row.id));
              p.run();
            })
        .run();
  }

  public record Book(List<Account> accounts) {}

  private static void json(String database, DataSource hikari, Database db, int count)
      throws Exception {
    db.exec("drop table if exists document");
    db.exec("create table document (id int, accounts json)");
    List<Account> accounts = IntStream.range(0, count).mapToObj(i -> new Account(i, i)).toList();
    Database json = db.withConverters(Converter.json(Account.class));
    json.exec("insert into document values (1, ?)", accounts);
    String sql = "select accounts from document where id < ?";
    try (Jsonb jsonb = JsonbBuilder.create()) {
      Body byHand =
          on -> {
            try (PreparedStatement query = on.prepareStatement(sql)) {
              query.setInt(1, about(2));
              ResultSet row = query.executeQuery();
              expect(
                  row.next() ? jsonb.fromJson(row.getString(1), Account[].class).length : 0, count);
            }
          };
      new Duel(database + ": JSON with " + count + " records", 1)
          .lane("HikariCP and JSON-B", thread -> borrowed(hikari, byHand))
          .lane(
              "queryOne",
              thread -> expect(json.queryOne(sql, Book.class, about(2)).accounts.size(), count))
          .run();
    }
  }
}
