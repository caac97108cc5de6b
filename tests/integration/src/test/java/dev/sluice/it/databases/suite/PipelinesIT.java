package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.HSQLDB;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.DeadlineExceededException;
import dev.sluice.NoRowsException;
import dev.sluice.Pipeline;
import dev.sluice.Queryable;
import dev.sluice.TooManyRowsException;
import dev.sluice.Tx;
import dev.sluice.UniqueViolationException;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Session;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A pipeline means the same on every database, however its statements travel. */
class PipelinesIT {
  private static final String ADD = "insert into entry values (?)";

  record Item(long id, String label) {}

  /** Where a pipeline runs. */
  enum Place {
    DATABASE,
    CONN,
    TX,
    /** Only MySQL's driver makes a difference. */
    MULTI_QUERIES;

    /** Runs {@code work} there, and then tries to commit. */
    void run(Lab lab, Consumer<Queryable> work) {
      Database db = open(lab);
      if (this == TX) {
        try (Tx tx = db.begin()) {
          work.accept(tx);
          try {
            tx.commit();
          } catch (DatabaseException refused) {
            // Each test looks at what is stored.
          }
        }
      } else if (this == CONN) {
        try (Conn conn = db.conn()) {
          work.accept(conn);
          assertThat(conn.queryList("select id from entry where id < 0", int.class)).isEmpty();
        }
      } else {
        work.accept(db);
      }
    }

    Database open(Lab lab) {
      return this == MULTI_QUERIES && lab.is(MYSQL)
          ? lab.open("driverProperties=allowMultiQueries=true")
          : lab.open();
    }
  }

  @On
  void eachStatementHasItsOwnArgumentsAndResult(Lab lab, Place place) throws Exception {
    lab.createEntries();
    lab.createKeyed("label varchar(40)");
    place.run(
        lab,
        on -> {
          // Often enough for the driver to have the server keep its plans.
          for (int run = 0; run < 8; run++) {
            String label = "it's; -- " + run;
            Pipeline p = on.pipeline();
            Supplier<Long> key =
                p.insert("insert into keyed (label) values (?)", "id", long.class, label);
            Supplier<Long> added =
                p.exec("insert into entry values (:id) -- one", Map.of("id", run));
            String byLabel = "select id, label from keyed where label = ?";
            Supplier<Item> item = p.queryOne(byLabel, Item.class, label);
            Supplier<Optional<Item>> none = p.queryOptional(byLabel, Item.class, "none");
            Supplier<Long> touched = p.exec("update entry set id = id where id <= ?", run);
            Supplier<List<Integer>> ids =
                p.queryList(
                    "select id from entry where id in (?) order by id",
                    row -> row.get(1, int.class),
                    List.of(0, run, 99));
            assertThatThrownBy(item::get).hasMessageContaining("run()");
            p.run();

            assertThat(item.get()).isEqualTo(new Item(key.get(), label));
            assertThat(none.get()).isEmpty();
            assertThat(List.of(added.get(), touched.get())).containsExactly(1L, run + 1L);
            assertThat(ids.get()).isEqualTo(Stream.of(0, run).distinct().toList());
            assertThatThrownBy(p::run).isInstanceOf(IllegalStateException.class);
          }
        });
    assertThat(lab.entries()).hasSize(8);
  }

  @On
  void aFailureNamesItsStatementAndNothingIsStored(Lab lab, Place place) throws Exception {
    lab.createEntries();
    lab.run("insert into entry values (0)");
    Random random = new Random(20);
    for (int length : List.of(1, 2, 5, 450)) {
      int bad = random.nextInt(length);
      String wrong =
          List.of(
                  ADD,
                  "select nothing from entry where id = ?",
                  "selec ?",
                  "update entry set id = = ?")
              .get(random.nextInt(4));
      place.run(
          lab,
          on -> {
            Pipeline p = on.pipeline();
            List<Supplier<Long>> results =
                IntStream.range(0, length)
                    .mapToObj(i -> i == bad ? p.exec(wrong, 0) : p.exec(ADD, i + 1))
                    .toList();
            assertThatThrownBy(p::run)
                .isInstanceOf(
                    wrong.equals(ADD) && !lab.is(HSQLDB)
                        ? UniqueViolationException.class
                        : DatabaseException.class)
                .hasMessageContaining("statement " + (bad + 1) + " of the pipeline")
                .matches(e -> !((DatabaseException) e).outcomeUnknown())
                .matches(e -> wrong.equals(((DatabaseException) e).sql()));
            assertThatThrownBy(results.get(0)::get).isInstanceOf(IllegalStateException.class);
          });
      assertThat(lab.entries()).as(wrong).containsExactly(0L);
    }
  }

  @On
  void aResultThatDoesNotFitFailsOnlyItsOwnGet(Lab lab, Place place) throws Exception {
    lab.createEntries();
    place.run(
        lab,
        on -> {
          Pipeline p = on.pipeline();
          Supplier<Integer> none = p.queryOne("select id from entry", int.class);
          p.exec("insert into entry values (1), (2), (3)");
          Supplier<Integer> many = p.queryOne("select id from entry", int.class);
          Supplier<List<UUID>> misfit = p.queryList("select id from entry", UUID.class);
          Supplier<Long> last = p.exec(ADD, 4);
          p.run();

          assertThatThrownBy(none::get)
              .isInstanceOf(NoRowsException.class)
              .hasMessageContaining("statement 1");
          assertThatThrownBy(many::get).isInstanceOf(TooManyRowsException.class);
          assertThatThrownBy(misfit::get).hasMessageContaining("do not repeat");
          assertThat(last.get()).isOne();
        });
    assertThat(lab.entries()).hasSize(4);
  }

  @On
  void noTextOrArgumentRunsIntoTheNext(Lab lab, Place place) throws Exception {
    lab.createEntries();
    Database db = place.open(lab);
    List<Consumer<Pipeline>> faults =
        List.of(
            p -> p.exec("delete from entry where 'a' = 'a"),
            p -> p.exec("delete from entry /* where"),
            p -> p.exec("delete from entry; delete from entry"),
            p -> p.exec(" -- nothing"),
            p -> p.exec("commit"),
            p -> p.exec("insert into entry values (?)", 2, 3),
            p -> p.exec("insert into entry values (? + ?)", 2),
            p -> p.exec(ADD, new Object()));
    for (Consumer<Pipeline> fault : faults) {
      Pipeline p = db.pipeline();
      p.exec(ADD, 1);
      fault.accept(p);
      p.exec(ADD);
      assertThatThrownBy(p::run).hasMessageContaining("statement 2 of the pipeline");
      assertThat(lab.entries()).isEmpty();
    }
  }

  @On
  void anArgumentIsWhatItWasWhenItWasAdded(Lab lab) throws Exception {
    lab.createEntries();
    Pipeline p = lab.open().pipeline();
    Map<String, Integer> row = new HashMap<>();
    for (int id = 1; id <= 3; id++) {
      row.put("id", id);
      p.exec("insert into entry values (:id)", row);
    }
    p.run();
    assertThat(lab.entries()).containsExactly(1L, 2L, 3L);
  }

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL})
  void largeRowsAndLargeArgumentsDoNotWaitForEachOther(Lab lab, Place place) throws Exception {
    lab.createEntries();
    String text = "é".repeat(400_000);
    place.run(
        lab,
        on -> {
          Pipeline p = on.withTimeout(Duration.ofMinutes(1)).pipeline();
          List<Supplier<String>> echoes =
              Stream.generate(() -> p.queryOne("select ?;", String.class, text)).limit(30).toList();
          p.run();
          assertThat(echoes).allMatch(echo -> echo.get().equals(text));
        });
  }

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL})
  void oneDeadlineCoversIt(Lab lab, Place place) throws Exception {
    lab.createEntries();
    lab.run("insert into entry values (0)");
    try (Session rival = new JdbcSession(lab.bare())) {
      rival.begin();
      rival.exec("delete from entry where id = 0");
      place.run(
          lab,
          on -> {
            on.exec("select 1");
            Pipeline p = on.withTimeout(Duration.ofMillis(500)).pipeline();
            p.exec(ADD, 1);
            p.exec("update entry set id = 2 where id = 0");
            assertThatThrownBy(p::run)
                .isInstanceOfSatisfying(
                    DeadlineExceededException.class, e -> assertThat(e.outcomeUnknown()).isFalse());
          });
    }
    assertThat(lab.entries()).containsExactly(0L);
  }

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL})
  void aLostAnswerLeavesTheOutcomeUnknownAndTheWorkWhole(Lab lab) throws Exception {
    lab.createEntries();
    Database db = lab.open();
    // So that the session has the mode for it, and the next "commit" is the pipeline's.
    Pipeline first = db.pipeline();
    first.exec("select 1");
    first.run();
    Pipeline p = db.pipeline();
    p.exec(ADD, 1);
    p.exec(ADD, 2);
    lab.relay().dropReplyTo(lab.is(MYSQL) ? "commit" : "insert");
    Throwable failure = catchThrowable(p::run);
    assertThat(Face.isOutcomeUnknown(failure)).as("%s", failure).isTrue();
    await().untilAsserted(() -> assertThat(lab.entries()).containsExactly(1L, 2L));
  }

  @On({POSTGRES, PGBOUNCER})
  void aFailureOfItsCommitHasItsUsualType(Lab lab, Place place) throws Exception {
    lab.run("create table entry (id int unique deferrable initially deferred)");
    place.run(
        lab,
        on -> {
          Pipeline p = on.pipeline();
          p.exec(ADD, 1);
          p.exec(ADD, 1);
          assertThat(catchThrowable(p::run) instanceof UniqueViolationException)
              .isEqualTo(place != Place.TX);
        });
    assertThat(lab.entries()).isEmpty();
  }

  @On({MARIADB, MYSQL})
  void aFailureAfterAWriteThatNoRollbackUndoesSaysSo(Lab lab) throws Exception {
    lab.run("create table entry (id int primary key) engine = MyISAM");
    for (Place place : List.of(Place.DATABASE, Place.MULTI_QUERIES)) {
      lab.run("delete from entry");
      Pipeline p = place.open(lab).pipeline();
      p.exec(ADD, 1);
      p.exec(ADD, 1);
      assertThatThrownBy(p::run).hasMessageContaining("stays stored");
    }
  }
}
