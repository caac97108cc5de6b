package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.DERBY;
import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static dev.sluice.it.databases.suite.Product.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Rows;
import dev.sluice.it.harness.Build;
import jakarta.json.Json;
import jakarta.json.JsonValue;
import java.io.ByteArrayInputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.Year;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.postgresql.util.PGobject;

/** What the manual's table of types lists can be stored, and nothing else. */
class TypeTableIT {
  private static final OffsetDateTime MOMENT = OffsetDateTime.parse("2024-07-01T12:00:00+05:45");

  private static final Map<String, Object> SAMPLES = new HashMap<>();

  static {
    List.of(
            true,
            (byte) 100,
            (short) 100,
            100,
            100L,
            1.5f,
            1.5,
            new BigDecimal(2500),
            BigInteger.TEN,
            "é",
            'x',
            new UUID(0x123e4567e89b42d3L, 0xa456426614174000L),
            new byte[] {0, -1},
            MOMENT.toLocalDate(),
            MOMENT.toLocalTime(),
            MOMENT.toOffsetTime(),
            MOMENT.toLocalDateTime(),
            MOMENT.toInstant(),
            MOMENT,
            MOMENT.toZonedDateTime(),
            Duration.parse("PT-25H-30M"),
            Period.of(1, 2, 0),
            new int[] {1, 2})
        .forEach(value -> SAMPLES.put(value.getClass().getSimpleName(), value));
    SAMPLES.put("Enum", DayOfWeek.FRIDAY);
    SAMPLES.put("List", List.of(1, 2));
    SAMPLES.put("JsonValue", Json.createObjectBuilder().add("é", "\"\\").build());
  }

  record Ints(List<Integer> v) {}

  record Unknown(int value) implements Serializable {}

  @On({POSTGRES, H2, MARIADB, MYSQL, DERBY, SQLITE})
  void eachCellHoldsItsJavaTypes(Lab lab) throws Exception {
    List<List<String>> table =
        Files.readAllLines(Build.root().resolve("docs/databases.md")).stream()
            .dropWhile(line -> !line.startsWith("| Java |"))
            .takeWhile(line -> line.startsWith("|"))
            .map(line -> List.of(line.split(" ?\\| ?")))
            .toList();
    int database =
        table.get(0).stream()
            .map(name -> name.toUpperCase(Locale.ROOT).replace("POSTGRESQL", "POSTGRES"))
            .toList()
            .indexOf(lab.product().name());
    Database db = lab.open();
    Set<String> tried = new HashSet<>();
    int tables = 0;
    for (List<String> row : table.subList(2, table.size())) {
      List<String> columns = quotedIn(row.get(database));
      for (String javaType : quotedIn(row.get(1))) {
        tried.add(javaType);
        if (columns.isEmpty()) {
          assertThatThrownBy(() -> db.exec("not even SQL ?", SAMPLES.get(javaType)))
              .hasMessageContainingAll("Converter", "Nothing was sent");
        }
        for (String column : columns) {
          String name = "t" + tables++;
          lab.run("create table %s (v %s)".formatted(name, column));
          assertComesBack(db, name, javaType, column);
        }
      }
    }
    assertThat(tried).containsAll(SAMPLES.keySet());
  }

  private static List<String> quotedIn(String cell) {
    return Pattern.compile("`(.+?)`").matcher(cell).results().map(each -> each.group(1)).toList();
  }

  private static void assertComesBack(Database db, String table, String javaType, String column) {
    boolean isStream = javaType.equals("InputStream");
    Object value = SAMPLES.get(isStream ? "byte[]" : javaType);
    db.exec(
        "insert into " + table + " values (?)",
        isStream ? new ByteArrayInputStream((byte[]) value) : value);
    String query = "select v from " + table;
    Class<?> type = value instanceof JsonValue ? JsonValue.class : value.getClass();
    Object read =
        value instanceof List && !(value instanceof JsonValue)
            ? db.queryOne(query, Ints.class).v()
            : db.queryOne(query, type);
    assertThat(comparable(read)).as("%s in %s", javaType, column).isEqualTo(comparable(value));
  }

  private static Object comparable(Object value) {
    return value instanceof OffsetDateTime || value instanceof ZonedDateTime
        ? Instant.from((TemporalAccessor) value)
        : value instanceof BigDecimal number ? number.stripTrailingZeros() : value;
  }

  @On
  void anyOtherArgumentIsRefusedAndNothingIsStored(Lab lab) throws Exception {
    lab.run("create table t (id int, v varchar(200))");
    Database db = lab.open();
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);
    List<Object> unknown =
        new ArrayList<>(
            List.of(
                new Object(),
                new Unknown(1),
                List.of(1, 2),
                List.of(),
                Set.of("a"),
                new Object[] {1},
                List.of(new Unknown(1)),
                Map.of("a", 1),
                Optional.of(new Unknown(1)),
                Year.of(2024),
                new AtomicLong(),
                Calendar.getInstance(),
                Locale.ROOT,
                new char[] {'a'}));
    if (!lab.product().isPostgres()) {
      unknown.addAll(List.of(new long[] {1}, new String[] {"a"}, new PGobject()));
    }
    for (Object value : unknown) {
      assertThatThrownBy(() -> db.exec("insert into t values (?, ?)", 1, value), "%s", value)
          .isInstanceOf(DatabaseException.class)
          .hasMessageContainingAll("argument 2", "Converter");
      assertThatThrownBy(
              () ->
                  db.batch(
                      "insert into t values (?, ?)",
                      List.of(new Object[] {1, "a"}, new Object[] {2, value})))
          .hasMessageContaining("Converter");
    }
    assertThatThrownBy(() -> db.exec("insert into t values (?, ?)", 1, cycle))
        .isInstanceOf(DatabaseException.class);
    assertThat(lab.outside().number("select count(*) from t")).isZero();
  }

  @On(POSTGRES)
  void theDriversOwnClassesPassBothWays(Lab lab) throws Exception {
    PGobject address = new PGobject();
    address.setType("inet");
    address.setValue("127.0.0.1");
    Database db = lab.open();
    try (Conn conn = db.conn();
        Rows rows = conn.query("select ?, '[1]'::jsonb, array[1]", address)) {
      conn.exec("select 'this has the rows copied'");
      assertThat(rows.next()).isTrue();
      assertThat(rows.get(1, PGobject.class)).isEqualTo(address);
      assertThat(rows.get(2, PGobject.class).getValue()).isEqualTo("[1]");
      assertThat(rows.get(3, Object.class)).isEqualTo(new Integer[] {1});
    }
  }

  @On(POSTGRES)
  void aValueThatTheDriverCannotParseCostsNoConnectionAndACursorIsNotFetched(Lab lab) {
    lab.open()
        .inTransaction(
            tx -> {
              tx.exec("declare open_one cursor for select 7");
              assertThat(tx.queryOne("select 'open_one'::refcursor", Object.class))
                  .isEqualTo("open_one");
              tx.exec("set local intervalstyle = sql_standard");
              assertThatThrownBy(
                      () -> tx.queryOne("select interval '1 year -2 days' as span", Period.class))
                  .hasMessageContaining("\"span\"");
              assertThat(tx.queryOne("fetch open_one", int.class)).isEqualTo(7);
              return null;
            });
  }
}
