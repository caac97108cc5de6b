package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.ConstraintException;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.DeadlineExceededException;
import dev.sluice.Tx;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** A bulk insert stores what a batch would, or nothing. */
class BulkInsertIT {
  record Entry(int id) {}

  record Line(long lineId, String label, Optional<BigDecimal> unitPrice) {}

  record Cell(int id, Object val) {}

  enum Mood {
    GLAD
  }

  private static Iterable<Entry> entries(int count, IntUnaryOperator id) {
    return () -> IntStream.range(0, count).map(id).mapToObj(Entry::new).iterator();
  }

  @On
  void componentsGoToTheColumnsOfTheirNames(Lab lab) throws Exception {
    lab.run(
        "create table line (unit_price decimal(9, 2), other int default 7, label varchar(40), line_id bigint)");
    Database db = lab.open();
    List<String> labels =
        List.of("", "\\N", "a\tb\r\nc\\", "\\.", "'); drop table line; --", "é😀?");
    for (int count : List.of(0, 1, 5, 12_345)) {
      List<Line> lines =
          IntStream.range(0, count)
              .mapToObj(
                  i ->
                      new Line(
                          i,
                          i % 7 == 6 ? null : labels.get(i % 7),
                          Optional.of(BigDecimal.valueOf(i * 100L + 25, 2))
                              .filter(any -> i % 3 > 0)))
              .toList();
      assertThat(db.bulkInsert(" line\n", lines)).isEqualTo(count);
      assertThat(db.queryList("select * from line where other = 7 order by line_id", Line.class))
          .isEqualTo(lines);
      db.exec("delete from line");
    }
  }

  @On
  void aFailureStoresNothingAndJoinsTheTransaction(Lab lab) throws Exception {
    lab.createEntries();
    Database db = lab.open();
    assertThatThrownBy(() -> db.bulkInsert("entry", entries(60_000, i -> i == 55_000 ? 3 : i)))
        .isInstanceOf(ConstraintException.class)
        .hasMessageMatching("(?s).*in rows? 5\\d,\\d01 .*");
    assertThatThrownBy(() -> db.bulkInsert("entry", entries(60_000, i -> i + 1 / (55_000 - i) * 0)))
        .isInstanceOf(ArithmeticException.class);
    try (Tx tx = db.begin()) {
      assertThat(tx.bulkInsert("entry", entries(100, i -> i))).isEqualTo(100);
    }
    assertThat(lab.entries()).isEmpty();
  }

  @On
  void theTableMustBeANameWithTheseColumns(Lab lab) throws Exception {
    lab.createEntries();
    Database db = lab.open();
    for (String name :
        List.of(
            "",
            "entry (id) values (1) --",
            "entry; drop table entry",
            "entry e",
            "a.",
            "\"a",
            "`a; b`x")) {
      assertThatThrownBy(() -> db.bulkInsert(name, entries(1, i -> i)))
          .hasMessageContaining("name of a table");
    }
    assertThatThrownBy(() -> db.bulkInsert("entry", List.of(new Cell(1, 1))))
        .hasMessageContaining("no column for the component \"val\"");
    assertThatThrownBy(() -> db.bulkInsert("entry", List.of(new Entry(1), new Cell(2, 1))))
        .hasMessageContaining("one class");
    String quoted = lab.product().isMySqlFamily() ? "`Or``der?`" : "\"Or\"\"der?\"";
    lab.run("create table " + quoted + " (id int)");
    assertThat(db.bulkInsert(quoted, entries(100, i -> i))).isEqualTo(100);
  }

  /** Tries each value in each type of column, whether or not it fits there. */
  @On({POSTGRES, MARIADB, MYSQL})
  void eachValueIsStoredOrRefusedAsByABatch(Lab lab) throws Exception {
    List<Object> values =
        new ArrayList<>(
            List.of(
                (byte) -1,
                (short) 2,
                70_000,
                Long.MIN_VALUE,
                0.1f,
                1.0 / 3,
                1e300,
                -0.0,
                new BigDecimal("1.005"),
                new BigDecimal("1E+3"),
                true,
                "12",
                "ab  ",
                "a\0b",
                Mood.GLAD,
                new UUID(1, 2),
                new byte[] {0, '\\', '\n', -1},
                LocalDate.of(987, 6, 5),
                LocalTime.of(1, 2, 3, 456_789_500),
                LocalDateTime.of(2026, 3, 8, 2, 30, 0, 999_999_500),
                Instant.parse("2026-11-01T05:30:00.000001Z"),
                Instant.EPOCH,
                LocalDateTime.of(12, 3, 4, 5, 6),
                Duration.ofMillis(-90_061_001)));
    List<String> types =
        new ArrayList<>(
            List.of(
                "smallint",
                "bigint",
                "decimal(20, 2)",
                "float4",
                "float8",
                "boolean",
                "varchar(2)",
                "char(5)",
                "text",
                "date",
                "time(6)",
                "json"));
    if (lab.is(POSTGRES)) {
      lab.run("create type mood as enum ('GLAD')", "create domain small as int check (value < 5)");
      values.addAll(
          List.of(
              Double.NaN,
              Float.NEGATIVE_INFINITY,
              LocalDate.MAX,
              LocalDate.of(-43, 3, 15),
              Period.of(1, -2, 3),
              List.of("a\\", "\"b\t"),
              List.of(),
              new int[] {1},
              new String[] {"NULL", null},
              Map.of("a", "\\\n")));
      types.addAll(
          List.of(
              "numeric",
              "uuid",
              "bytea",
              "timestamp",
              "timestamptz",
              "interval",
              "jsonb",
              "mood",
              "small",
              "text[]",
              "int[]"));
    } else {
      types.addAll(List.of("blob", "datetime(6)"));
    }
    Database db = lab.open("url=" + lab.directUrl());
    for (String type : types) {
      lab.run("drop table if exists cell", "create table cell (id int, val " + type + ")");

      for (Object value : values) {
        List<Cell> cells = IntStream.range(0, 40).mapToObj(id -> new Cell(id, value)).toList();
        assertThat(stored(lab, () -> db.bulkInsert("cell", cells)))
            .as("%s as %s", value, type)
            .isEqualTo(stored(lab, () -> db.batchOf("insert into cell values (?, ?)", cells)));
      }
    }
  }

  private static Object stored(Lab lab, Runnable insert) throws SQLException {
    try {
      insert.run();
    } catch (DatabaseException e) {
      assertThat(lab.outside().rows("select id from cell")).isEmpty();
      return "refused";
    }
    String text = lab.is(POSTGRES) ? "val::text" : "hex(concat(val))";
    Object rows = lab.outside().rows("select distinct " + text + " from cell");
    lab.run("delete from cell");
    return rows;
  }

  @On({POSTGRES, PGBOUNCER})
  void whatCopyWouldPassOverOrRefuseGetsInserts(Lab lab) throws Exception {
    lab.createEntries();
    lab.run(
        "create table ruled (id int)",
        "create rule r as on insert to ruled do instead insert into entry values (new.id)",
        "create view shown as select id from entry",
        "create table guarded (id int)",
        "alter table guarded enable row level security, force row level security",
        "create policy p on guarded with check (id < 100)",
        "create table numbered (id int generated always as identity)");
    Database db = lab.open();
    db.bulkInsert("ruled", entries(100, i -> i));
    db.bulkInsert("public.shown", entries(100, i -> 100 + i));
    assertThat(lab.entries()).hasSize(200);
    assertThat(db.bulkInsert("guarded", entries(100, i -> i))).isEqualTo(100);
    assertThatThrownBy(() -> db.bulkInsert("guarded", entries(101, i -> i)))
        .hasMessageContaining("policy");
    assertThatThrownBy(() -> db.bulkInsert("numbered", entries(100, i -> i)))
        .hasMessageContaining("identity");
  }

  @On({POSTGRES, MYSQL})
  void manyRowsTakeFewRoundTrips(Lab lab) throws Exception {
    lab.run("create table entry (id int)");
    Database db = lab.open();
    db.bulkInsert("entry", entries(1, i -> i));
    long before = lab.relay().roundTrips();
    db.bulkInsert("entry", entries(30_000, i -> i));
    assertThat(lab.relay().roundTrips() - before).isLessThan(15);
  }

  @On({POSTGRES, PGBOUNCER})
  void aCopyThatIsStoppedLeavesItsConnectionFit(Lab lab) throws Exception {
    lab.run("create table entry (id int check (pg_sleep(0.1)::text = ''))");
    Database db = lab.open("maxOpenConns=1");
    db.exec("select 1");
    assertThatThrownBy(
            () -> db.withTimeout(Duration.ofMillis(500)).bulkInsert("entry", entries(900, i -> i)))
        .isInstanceOf(DeadlineExceededException.class);
    assertThat(db.queryOne("select count(*) from entry", int.class)).isZero();
  }
}
