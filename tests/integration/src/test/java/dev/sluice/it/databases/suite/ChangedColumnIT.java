package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Database;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.List;
import java.util.TimeZone;

/**
 * After a column's type has been changed from outside the pool, a statement that has a plan on the
 * server stores what a new connection would, or fails.
 */
class ChangedColumnIT {
  /** Sets an argument that pgjdbc sends with no type. */
  interface Setter {
    void set(PreparedStatement statement) throws SQLException;
  }

  /** The ways in which the driver keeps a plan. */
  enum Way {
    ALONE,
    AFTER_NULLS,
    BEHIND_ANOTHER_STATEMENT,
    BATCH,
    REWRITTEN_BATCH
  }

  private static final Timestamp NOON = Timestamp.from(Instant.parse("2024-07-01T12:00:00.5Z"));
  private static final Calendar TOKYO = Calendar.getInstance(TimeZone.getTimeZone("Asia/Tokyo"));
  private static final List<String> TIMES = List.of("date", "timestamp", "timestamptz", "text");

  private record Argument(Setter setter, List<String> columns) {}

  private static final List<Argument> ARGUMENTS =
      List.of(
          new Argument(insert -> insert.setTimestamp(1, NOON), TIMES.subList(0, 3)),
          new Argument(insert -> insert.setTimestamp(1, NOON, TOKYO), TIMES),
          new Argument(insert -> insert.setDate(1, new Date(NOON.getTime()), TOKYO), TIMES),
          new Argument(
              insert -> insert.setTime(1, new Time(NOON.getTime()), TOKYO),
              List.of("time", "timetz")),
          new Argument(
              insert -> insert.setObject(1, "016777217", Types.OTHER),
              List.of("real", "numeric", "int", "text")));

  @On(POSTGRES)
  void anUntypedArgumentIsStoredWhole(Lab lab, Way way) throws Exception {
    Database db =
        lab.open(
            "maxOpenConns=1",
            "driverProperties=reWriteBatchedInserts=" + (way == Way.REWRITTEN_BATCH));
    List<String> wrong = new ArrayList<>();
    int table = 0;
    for (Argument argument : ARGUMENTS) {
      for (String before : argument.columns) {
        for (String after : argument.columns) {
          String name = "t" + table++;
          lab.run("create table %s (v %s)".formatted(name, before));
          for (int run = 0; run < 7; run++) {
            insert(
                db,
                way,
                name,
                way == Way.AFTER_NULLS
                    ? insert -> insert.setNull(1, Types.OTHER)
                    : argument.setter);
          }
          lab.run(
              "truncate "
                  + name
                  + "; alter table "
                  + name
                  + " alter v type "
                  + after
                  + " using null");
          try {
            insert(db, way, name, argument.setter);
          } catch (SQLException e) {
            assertThat(e.getSQLState()).as("a mismatch of types").isEqualTo("42804");
            continue;
          }
          try (Connection connection = db.getConnection();
              PreparedStatement fresh =
                  connection.prepareStatement("insert into " + name + " (v) select ?")) {
            argument.setter.set(fresh);
            fresh.execute();
          }
          String stored =
              lab.outside().text("select string_agg(distinct v::text, ' and ') from " + name);
          if (stored.contains(" and ")) {
            wrong.add("from %s to %s: %s".formatted(before, after, stored));
          }
        }
      }
    }
    assertThat(wrong).isEmpty();
  }

  private static void insert(Database db, Way way, String table, Setter setter)
      throws SQLException {
    String first = way == Way.BEHIND_ANOTHER_STATEMENT ? "select 1; " : "";
    try (Connection connection = db.getConnection();
        PreparedStatement insert =
            connection.prepareStatement(first + "insert into " + table + " (v) values (?)")) {
      if (way == Way.BATCH || way == Way.REWRITTEN_BATCH) {
        for (int row = 0; row < 4; row++) {
          setter.set(insert);
          insert.addBatch();
        }
        insert.executeBatch();
      } else {
        setter.set(insert);
        insert.execute();
      }
    }
  }

  @On(POSTGRES)
  void theApiStoresTheMomentToo(Lab lab) throws Exception {
    lab.run("create table t (v date)");
    Database db = lab.open("maxOpenConns=1");
    for (int run = 0; run < 7; run++) {
      db.exec("insert into t values (?)", NOON);
    }
    lab.run("truncate t", "alter table t alter v type timestamptz");

    db.exec("insert into t values (?)", NOON);

    assertThat(db.queryOne("select v from t", Instant.class)).isEqualTo(NOON.toInstant());
  }

  @On(POSTGRES)
  void aPlanThatKeepsItsArgumentsWholeIsUsedAgain(Lab lab) throws Exception {
    lab.run(
        "create type day as enum ('MONDAY')",
        "create table t (a timestamp, b timestamptz, c date, d day, e real)");
    Database db = lab.open("maxOpenConns=1");
    for (int run = 0; run < 20; run++) {
      db.exec(
          "insert into t values (?, ?, ?, ?, ?)",
          NOON,
          NOON,
          Date.valueOf("2024-07-01"),
          DayOfWeek.MONDAY,
          null);
    }
    assertThat(
            db.queryOne(
                "select generic_plans + custom_plans from pg_prepared_statements where statement like 'insert%'",
                int.class))
        .isGreaterThan(10);
  }
}
