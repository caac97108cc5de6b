package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.StandaloneDatabase;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.harness.Build;
import dev.sluice.it.scratch.ScratchPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * The same random JDBC calls give the same answers on the bare driver and through Sluice. Each play
 * has a new bare connection, and Sluice's one pooled session, so what a play leaves there shows.
 */
class DifferentialIT {
  private static final long SEED = Long.getLong("seed", 20270104);
  private static final int PLAYS = Integer.getInteger("plays", 100);
  private static final int LENGTH = 60;

  @On
  void sluiceAnswersAsTheDriverDoes(Lab lab) throws Exception {
    compare(new Table(lab, false), SEED, PLAYS);
  }

  /** On the other databases, DDL would wait for the play's transaction. */
  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL, H2})
  void andSoItDoesWhileAnotherBorrowerRunsDdlAndFails(Lab lab) throws Exception {
    compare(new Table(lab, true), SEED + 1, PLAYS / 4);
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void aStatementClosesOnCompletionOnlyAfterItsLastResult(Lab lab) throws Exception {
    new Table(lab, false)
        .assertSameAnswer(
            connection -> {
              Statement statement = connection.createStatement();
              statement.closeOnCompletion();
              statement.execute("select 1; select 2");
              statement.getResultSet().close();
              return statement.isClosed() || !statement.getMoreResults();
            });
  }

  @On({POSTGRES, MARIADB, MYSQL, H2})
  void anUpdatableStatementRunsABatch(Lab lab) throws Exception {
    new Table(lab, false)
        .assertSameAnswer(
            connection -> {
              Statement statement =
                  connection.createStatement(
                      ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE);
              statement.addBatch("insert into keyed (n) values (1)");
              statement.addBatch("insert into keyed (n) values (2)");
              return statement.executeBatch();
            });
  }

  @On({POSTGRES, MARIADB, MYSQL, H2})
  void aNewStatementHasTheDriversAnswerForItsKeys(Lab lab) throws Exception {
    Table table = new Table(lab, false);
    table.assertSameAnswer(connection -> connection.createStatement().getGeneratedKeys().next());
    table.assertSameAnswer(
        connection ->
            connection
                .prepareStatement(
                    "insert into keyed (n) values (1)", Statement.RETURN_GENERATED_KEYS)
                .getGeneratedKeys()
                .next());
  }

  private static void compare(Table table, long seed, int plays) throws Exception {
    Random random = new Random(seed);
    Map<String, String> found = new TreeMap<>();
    for (int play = 0; play < plays && found.size() < 25; play++) {
      List<Step> steps = Step.play(random, LENGTH);
      Mismatch mismatch = table.compare(steps);
      if (mismatch != null && !found.containsKey(mismatch.kind)) {
        found.put(mismatch.kind, table.shortest(steps, mismatch).story);
      }
    }
    assertThat(String.join("\n", found.values())).as("with -Dseed=" + SEED).isEmpty();
    assertThat(table.compared).as("calls compared").isGreaterThan(plays * LENGTH / 3);
  }

  @Test
  void theManualListsEachDifference() throws IOException {
    assertThat(Files.readString(Build.root().resolve("docs/migrating.md")))
        .contains(Stream.of(Difference.values()).map(each -> "| " + each.subject + " |").toList());
  }

  private record Mismatch(String kind, String story) {}

  private interface Question {
    Object ask(Connection connection) throws SQLException;
  }

  /** Where plays are played twice. */
  private static final class Table {
    private final Lab lab;
    private final Repertoire sql;
    private final String url;
    private StandaloneDatabase db;
    private final String bareUrl;
    private int compared;

    /** Whether a second borrower of the same pool is at work between a play's steps. */
    private final boolean hasNeighbour;

    Table(Lab lab, boolean hasNeighbour) throws SQLException {
      this.lab = lab;
      this.hasNeighbour = hasNeighbour;
      sql = new Repertoire(lab);
      url =
          lab.directUrl()
              + (lab.is(Product.MYSQL)
                  ? "&allowMultiQueries=true"
                  : lab.is(Product.MARIADB) ? "?allowMultiQueries=true&socketTimeout=3000" : "");
      db = open();
      // The bare driver's settings and named statements would go astray behind PgBouncer.
      bareUrl =
          lab.is(Product.PGBOUNCER)
              ? url.replace(":" + lab.server().port(), ":" + ScratchPostgres.shared().port())
              : url;
    }

    private StandaloneDatabase open() {
      return lab.open("url=" + url, "maxOpenConns=" + (hasNeighbour ? 2 : 1));
    }

    void assertSameAnswer(Question question) throws SQLException {
      try (Connection bare = lab.connect(bareUrl);
          Connection pooled = db.getConnection()) {
        assertThat(answer(question, pooled)).isEqualTo(answer(question, bare));
      }
    }

    private static Object answer(Question question, Connection connection) {
      try {
        return question.ask(connection);
      } catch (SQLException e) {
        return e.getMessage();
      }
    }

    /** Fails a statement, or defines a routine with the name of the plays' table, or drops that. */
    private void runNeighbour(Step after) {
      String routine = lab.is(H2) ? "alias" : "function";
      String create =
          lab.is(H2)
              ? "create alias if not exists item for 'java.lang.Math.abs(int)'"
              : lab.product().isPostgres()
                  ? "create or replace function item() returns int return 1"
                  : "create function if not exists item() returns int deterministic return 1";
      switch (after.choice() % 16) {
        case 0 -> db.exec(create);
        case 1 -> db.exec("drop %s if exists item".formatted(routine));
        case 2 -> Face.API.assertFails(() -> db.exec("select nothing from item"));
        case 3 ->
            Face.JDBC.assertFails(() -> Face.JDBC.on(db).exec("alter table nowhere add n int"));
        case 4 -> Face.API.assertFails(() -> db.exec("select max(id) from nowhere for update"));
        default -> {}
      }
    }

    /** Returns each step's outcome, and then what is stored. */
    private List<Outcome> play(List<Step> steps, Callable<Connection> source, boolean isDisturbed)
        throws Exception {
      long key = sql.deal(lab);
      List<Outcome> outcomes = new ArrayList<>();
      try (Connection connection = source.call()) {
        Player player = new Player(connection, sql, key);
        for (Step step : steps) {
          outcomes.add(player.play(step));
          if (isDisturbed) {
            runNeighbour(step);
          }
        }
        if (lab.is(Product.DERBY)) {
          player.leave();
        }
      }
      outcomes.add(new Outcome(sql.stored(lab), null, false, Set.of()));
      return outcomes;
    }

    /**
     * After a mismatch it takes a new pool, so that a spoilt session is blamed on the right play.
     */
    @Nullable Mismatch compare(List<Step> steps) throws Exception {
      Mismatch mismatch = playTwice(steps);
      if (mismatch == null && !servesTheNextBorrower()) {
        String story = steps.stream().map(step -> step.describe(sql)).collect(joining("; "));
        mismatch = new Mismatch("spoilt", story + "\n    spoils the session");
      }
      if (mismatch != null) {
        db.close();
        db = open();
      }
      return mismatch;
    }

    private boolean servesTheNextBorrower() throws SQLException {
      long key = lab.outside().number("select max(id) from keyed");
      try {
        return db.queryRow("select max(id) from keyed", long.class) == key;
      } catch (RuntimeException e) {
        return false;
      }
    }

    private @Nullable Mismatch playTwice(List<Step> steps) throws Exception {
      List<Outcome> drivers = play(steps, () -> lab.connect(bareUrl), false);
      List<Outcome> sluices = play(steps, db::getConnection, hasNeighbour);
      List<Meeting> earlier = new ArrayList<>();
      StringBuilder story = new StringBuilder();
      for (int i = 0; i < steps.size(); i++) {
        Meeting at =
            new Meeting(lab.product(), earlier, steps.get(i), drivers.get(i), sluices.get(i));
        if (at.agrees() && at.driver().answer().equals(Outcome.NOT_MADE)) {
          continue;
        }
        compared++;
        story.append(at.step().describe(sql)).append(": ");
        if (!at.agrees() && !Difference.explains(at)) {
          return new Mismatch(
              at.step().move() + at.driver().answer() + at.sluice().answer(),
              "%s\n    the driver: %s\n    Sluice: %s".formatted(story, at.driver(), at.sluice()));
        } else if (at.parts()) {
          return null;
        }
        story.append(at.driver().answer()).append("; ");
        earlier.add(at);
      }
      Outcome byDriver = drivers.get(steps.size());
      Outcome bySluice = sluices.get(steps.size());
      return byDriver.equals(bySluice)
          ? null
          : new Mismatch(
              "stored",
              "%s\n    the driver stored %s\n    Sluice stored %s"
                  .formatted(story, byDriver, bySluice));
    }

    /** Drops each step that the mismatch does not need. */
    Mismatch shortest(List<Step> steps, Mismatch mismatch) throws Exception {
      for (int span = steps.size() / 2; span > 0; span /= 2) {
        for (int end = steps.size(); end >= span; end -= span) {
          List<Step> fewer = new ArrayList<>(steps);
          fewer.subList(end - span, end).clear();
          Mismatch still = compare(fewer);
          if (still != null && still.kind.equals(mismatch.kind)) {
            steps = fewer;
            mismatch = still;
          }
        }
      }
      return mismatch;
    }
  }
}
