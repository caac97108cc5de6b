package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Arg;
import dev.sluice.Converter;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists as SQL arrays, and intervals. */
class ArraysIT {
  record Id(long value) {}

  record Post(
      int id,
      List<Integer> scores,
      List<String> tags,
      Set<Id> readers,
      Optional<List<DayOfWeek>> days) {}

  private static final Converter<Id, Long> ID =
      Converter.of(Id.class, Long.class, Id::new, Id::value);
  private static final String INSERT =
      "insert into post values (:id, :scores, :tags, :readers, :days)";

  private static Database withPosts(Lab lab) throws SQLException {
    String day = lab.is(H2) ? "varchar" : "day";
    lab.run(lab.is(H2) ? "select 1" : "create type day as enum ('MONDAY', 'FRIDAY')");
    lab.run(
        "create table post (id int, scores int array, tags text array, readers bigint array, days %s array)"
            .formatted(day));
    return lab.open("maxOpenConns=1").withConverters(ID);
  }

  @On({POSTGRES, H2})
  void aTypedArrayIsOneArgument(Lab lab) throws Exception {
    lab.createEntries();
    lab.run("insert into entry values (1), (2), (4)");
    Database db = lab.open();
    String sql = "select id from entry where id = any(?) order by id";

    assertThat(db.queryList(sql, int.class, Arg.array("integer", List.of(2, 4, 9))))
        .containsExactly(2, 4);
    assertThat(db.queryList(sql, int.class, Arg.array("integer"))).isEmpty();
  }

  @On({POSTGRES, H2})
  void timesInAnArrayAreAsExactAsSingleOnes(Lab lab) {
    Database db = lab.open();

    assertThat(db.queryRow("select array[time '12:00:00.123456', null]", LocalTime[].class))
        .containsExactly(LocalTime.parse("12:00:00.123456"), null);
    assertThat(db.queryRow("select array[array[date '1582-10-10']]", LocalDate[][].class)[0])
        .containsExactly(LocalDate.parse("1582-10-10"));
    assertThat(db.queryRow("select array[timestamp '1582-10-10 02:30:00']", LocalDateTime[].class))
        .containsExactly(LocalDateTime.parse("1582-10-10T02:30"));
    assertThat(
            db.queryRow(
                "select array[timestamp with time zone '2026-03-29 02:30:00+05:45']",
                Instant[].class))
        .containsExactly(Instant.parse("2026-03-28T20:45:00Z"));
  }

  @On({POSTGRES, PGBOUNCER, H2})
  void listsGoInAndComeOutWithTheirConverters(Lab lab) throws Exception {
    Database db = withPosts(lab);
    List<String> hard = Arrays.asList("", " a ", "NULL", null, "{\"\\,'}", "é\n💶");
    Post full =
        new Post(
            1,
            Arrays.asList(1, null, -3),
            hard,
            Set.of(new Id(7), new Id(8)),
            Optional.of(List.of(DayOfWeek.FRIDAY)));
    Post empty = new Post(2, List.of(), List.of(), Set.of(), Optional.empty());
    for (int run = 0; run < 10; run++) {
      db.exec("delete from post");
      db.exec(INSERT, full);
      db.batchOf(INSERT, List.of(empty, full));
      assertThat(
              db.queryList(
                  "select id, scores, tags, readers, days from post order by id", Post.class))
          .containsExactly(full, full, empty);
    }
    assertThat(db.queryRow("select readers from post where id = 1", Id[].class))
        .containsExactlyInAnyOrder(new Id(7), new Id(8));
    assertThatThrownBy(() -> db.queryRow("select scores from post where id = 1", int[].class))
        .message()
        .containsIgnoringCase("\"scores\" is NULL");
  }

  @On({POSTGRES, H2})
  void anArrayOfAnyClassTakesItsConverter(Lab lab) {
    Database db =
        lab.open()
            .withConverters(
                Converter.of(
                    Locale.class, String.class, Locale::forLanguageTag, Locale::toLanguageTag));
    assertThat(db.queryOne("select array['en-GB']", Locale[].class)).containsExactly(Locale.UK);
  }

  @On({POSTGRES, PGBOUNCER, H2})
  void aListFillsAny(Lab lab) throws Exception {
    lab.createEntries();
    lab.run("insert into entry values (1), (2), (3)");
    Database db = lab.open().withConverters(ID);
    String query = "select id from entry where id = any(?) and ? is not null order by id";
    for (Object ids :
        List.of(
            List.of(1, 3),
            Set.of(1L, 3L),
            List.of(new Id(1), new Id(3)),
            new int[] {1, 3},
            new Id[] {new Id(1), new Id(3)},
            Arg.array("bigint", new Id(1), new Id(3)))) {
      assertThat(db.queryList(query, int.class, ids, 0)).containsExactly(1, 3);
    }
    assertThat(db.queryList(query, int.class, List.of(), 0)).isEmpty();
    assertThatThrownBy(() -> lab.open().queryList(query, int.class, List.of(new Id(1)), 0))
        .hasMessageContaining("Converter");
  }

  @On(POSTGRES)
  void theDatabaseIsAskedAboutAListOnlyOnce(Lab lab) throws Exception {
    Database db = lab.open("maxOpenConns=1");
    assertThat(lab.roundTrips(() -> db.queryOne("select 1 = any(?)", boolean.class, List.of(1))))
        .isEqualTo(lab.roundTrips(() -> db.queryOne("select 1 = ?", boolean.class, 1)));
  }

  @On(POSTGRES)
  void anEmptyListIsNoObjectOnceItsColumnHasBecomeJson(Lab lab) throws Exception {
    lab.run("create table t (id int, v int[])");
    Database db = lab.open("maxOpenConns=1");
    db.exec("insert into t values (?, ?)", 1, List.of());
    lab.run("alter table t alter v type jsonb using to_jsonb(v)");
    assertThatThrownBy(() -> db.exec("insert into t values (?, ?)", 2, List.of()))
        .isInstanceOf(DatabaseException.class);
    assertThat(lab.outside().text("select string_agg(v::text, ' ') from t")).isEqualTo("[]");
  }

  @On(POSTGRES)
  void anElementIsStoredAsTheSameValueAloneWouldBe(Lab lab) throws Exception {
    Map<ValueKind, List<Object>> more =
        Map.of(
            ValueKind.DOUBLE,
                List.of(
                    Double.NaN,
                    -0.0,
                    Double.NEGATIVE_INFINITY,
                    Double.parseDouble("1e23"),
                    Double.MIN_VALUE),
            ValueKind.DATE,
                List.of(
                    LocalDate.MAX,
                    LocalDate.MIN,
                    LocalDate.of(-43, 3, 15),
                    LocalDate.of(12345, 6, 7)),
            ValueKind.TIME, List.of(LocalTime.MAX, LocalTime.ofNanoOfDay(2500)),
            ValueKind.INSTANT,
                List.of(Instant.MAX, Instant.EPOCH.plusNanos(2500), Timestamp.from(Instant.EPOCH)));
    Database db = lab.open("initSql=set time zone 'America/New_York'");
    Random random = new Random(Long.getLong("seed", 20270102));
    for (ValueKind kind : ValueKind.values()) {
      lab.run(
          "create table of_%s (alone %2$s, listed %2$s[])".formatted(kind, kind.column(POSTGRES)));
      Stream.concat(
              kind.values(POSTGRES, random, 20).stream(),
              more.getOrDefault(kind, List.of()).stream())
          .forEach(
              value -> db.exec("insert into of_" + kind + " values (?, ?)", value, List.of(value)));
      assertThat(
              db.queryList(
                  "select concat(alone, ' ', listed) from of_"
                      + kind
                      + " where alone::text <> listed[1]::text",
                  String.class))
          .isEmpty();
    }
  }

  @On({POSTGRES, H2})
  void listsInListsAreDimensions(Lab lab) throws Exception {
    record Grid(List<List<Integer>> cells) {}
    lab.run(
        "create table grid (id int, cells %s)"
            .formatted(lab.is(H2) ? "int array array" : "int[][]"));
    Database db = lab.open();
    Grid grid = new Grid(List.of(List.of(1, 2), List.of(3, 4)));
    db.exec("insert into grid values (1, :cells)", grid);
    db.exec("insert into grid values (?, ?)", 2, new int[][] {{1, 2}, {3, 4}});
    assertThat(db.queryList("select cells from grid", Grid.class)).containsExactly(grid, grid);
  }

  @On({POSTGRES, H2})
  void aBatchStoresAListAsItWasWhenItsRowWasGiven(Lab lab) throws Exception {
    lab.run("create table t (id int, v int array)");
    Database db = lab.open();
    List<Integer> refilled = Arrays.asList(0);
    Iterable<Object[]> rows =
        () ->
            IntStream.range(0, 3)
                .mapToObj(
                    i -> {
                      refilled.set(0, i);
                      return new Object[] {i, refilled};
                    })
                .iterator();
    db.batch("insert into t values (?, ?)", rows);
    assertThat(db.queryList("select v[1] from t order by id", int.class)).containsExactly(0, 1, 2);
  }

  @On(POSTGRES)
  void intervalsComeBackInBothStyles(Lab lab) {
    Random random = new Random(Long.getLong("seed", 20270102));
    for (String style : List.of("postgres", "iso_8601")) {
      Database db = lab.open("initSql=set intervalstyle = " + style);
      for (int i = 0; i < 100; i++) {
        Duration time = Duration.of(random.nextLong() >> random.nextInt(8, 64), ChronoUnit.MICROS);
        Period period = Period.of(0, random.nextInt(-30, 30), random.nextInt(-2, 3)).normalized();
        assertThat(db.queryOne("select ?", Duration.class, time)).isEqualTo(time);
        assertThat(db.queryOne("select ?", Period.class, period)).isEqualTo(period);
      }
      assertThat(
              db.queryOne(
                  "select timestamp '2024-01-03 01:00' - ? - timestamp '2024-01-01'",
                  Duration.class,
                  Duration.ofMinutes(30)))
          .hasToString("PT48H30M");
      assertThat(
              db.queryOne(
                  "select ?::interval[]", Duration[].class, List.of(Duration.ofMillis(-1500))))
          .containsExactly(Duration.ofMillis(-1500));
    }
  }
}
