package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.ORACLE;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.SQLSERVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Row;
import dev.sluice.Rows;
import dev.sluice.it.databases.suite.Specimens.Table;
import jakarta.json.JsonValue;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;

/**
 * Each column type that a database lists, read as each Java type, gives the value that the
 * database's own text shows, or an error that names the column. Which of the two does not depend on
 * how the row has come.
 */
class ColumnTypesIT {
  private static final long SEED = Long.getLong("seed", 20270102);
  private static final String REFUSED = "refused";
  private static final String NOTHING = "delete from t0 where 1 = 0";
  private static final String NEW_YORK = "America/New_York";

  record OfInt(int v) {}

  record OfLong(long v) {}

  record OfString(String v) {}

  record OfDecimal(BigDecimal v) {}

  /** A record's component of these types is read another way than a column by itself. */
  private static final List<Class<?>> RECORDS =
      List.of(OfInt.class, OfLong.class, OfString.class, OfDecimal.class);

  private static final List<Class<?>> SINGLE =
      List.of(
          String.class,
          Character.class,
          DayOfWeek.class,
          UUID.class,
          byte[].class,
          JsonValue.class,
          Boolean.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          BigInteger.class,
          BigDecimal.class,
          Float.class,
          Double.class,
          LocalDate.class,
          LocalTime.class,
          LocalDateTime.class,
          OffsetTime.class,
          OffsetDateTime.class,
          ZonedDateTime.class,
          Instant.class,
          Duration.class,
          Period.class);

  private final TimeZone usual = TimeZone.getDefault();

  /** The first fault for each pair of types. */
  private final Map<String, String> wrong = new TreeMap<>();

  /** What each value gave as each type, the first time that it was read. */
  private final Map<String, Object> outcomes = new HashMap<>();

  private ZoneId zone = ZoneId.of(NEW_YORK);
  private Product product;

  @AfterEach
  void restoreZone() {
    TimeZone.setDefault(usual);
  }

  @On(except = {PGBOUNCER, ORACLE, SQLSERVER})
  void eachPairIsExactOrRefused(Lab lab) throws Exception {
    product = lab.product();
    // HSQLDB and Derby make the text that is compared with in the JVM's zone.
    boolean hasOwnText = !lab.is(Product.HSQLDB, Product.DERBY);
    TimeZone.setDefault(TimeZone.getTimeZone(hasOwnText ? NEW_YORK : "UTC"));
    String setUp =
        switch (product) {
          case POSTGRES, H2 -> "set time zone '" + NEW_YORK + "'";
          case MARIADB, MYSQL -> "set time_zone = '+05:45'";
          default -> "";
        };
    zone = ZoneId.of(setUp.isEmpty() ? "UTC" : setUp.replaceFirst(".*'(.*)'", "$1"));
    List<Table> tables = Specimens.of(lab, new Random(SEED), setUp);
    assertThat(tables).hasSizeGreaterThan(lab.is(Product.POSTGRES) ? 150 : 9);

    for (String transfer :
        product.isMySqlFamily()
            ? List.of("useServerPrepStmts=false", "useServerPrepStmts=true")
            : List.of("")) {
      Database db =
          lab.open(
              "maxOpenConns=1",
              "statementTimeout=30s",
              "initSql=" + setUp,
              "driverProperties=" + transfer);
      // Most reads are refused, and an exception is made sooner on a short stack.
      CompletableFuture.runAsync(() -> checkAll(db, tables, transfer)).get();
    }
    assertThat(String.join("\n", wrong.values())).as("with -Dseed=" + SEED).isEmpty();
  }

  private void checkAll(Database db, List<Table> tables, String transfer) {
    // A read that failed in the database, or cost the connection, would fail this commit.
    db.inTransaction(
        tx -> {
          tx.exec(NOTHING);
          for (Table table : tables) {
            String query = "select id, v from " + table.name();
            // Only pgjdbc changes its transfer by itself, at the sixth run.
            for (int run = 1; run <= (product.isPostgres() ? 10 : 1); run++) {
              String way = transfer + " run " + run;
              boolean isChecked = run == 1 || run == 10;
              tx.queryList(query, row -> isChecked && check(table, row, way));
            }
            try (Rows rows = tx.query(query)) {
              tx.exec(NOTHING);
              while (rows.next()) {
                check(table, rows, transfer + " beside another statement");
              }
            }
          }
          return null;
        });
  }

  private boolean check(Table table, Row row, String way) {
    int id = row.get(1, int.class);
    String text = table.texts().get(id);
    List<Class<?>> types = new ArrayList<>(SINGLE);
    types.addAll(RECORDS);
    if (table.elements().containsKey(id)) {
      SINGLE.forEach(type -> types.add(type.arrayType()));
    }
    for (Class<?> type : types) {
      Object outcome = read(row, type);
      String fault = faultOf(table, id, type, outcome);
      Object first =
          outcomes.computeIfAbsent(table.name() + " " + id + type, any -> new Object[] {outcome});
      // Each transfer is held to the database's text, but only one has all of a FLOAT.
      boolean mayDiffer = (hasRoundedText(table) && !isText(type)) || mayLackText(table, text);
      if (fault == null && !mayDiffer && !Objects.deepEquals(first, new Object[] {outcome})) {
        fault = "was " + Arrays.deepToString((Object[]) first) + " before";
      }
      if (fault != null) {
        wrong.putIfAbsent(
            table.type() + type,
            "%s '%s' as %s, %s: %s %s"
                .formatted(
                    table.type(),
                    text,
                    type.getSimpleName(),
                    way,
                    Arrays.deepToString(new Object[] {outcome}),
                    fault));
      }
    }
    return true;
  }

  /**
   * MySQL and MariaDB write a FLOAT with six digits, and a DOUBLE with its scale if it has one. In
   * binary transfer they send all of it.
   */
  private boolean hasRoundedText(Table table) {
    return product.isMySqlFamily() && table.type().matches("FLOAT.*|(DOUBLE|REAL).*,.*");
  }

  /** Bytes may be no text, and MariaDB's driver cannot decode each date with a zero in it. */
  private boolean mayLackText(Table table, String text) {
    return table.isBinary()
        || text == null
        || (product == Product.MARIADB && text.matches("(0000-|\\d{4}-00-|\\d{4}-..-00).*"));
  }

  private static boolean isText(Class<?> type) {
    return type == String.class || type == OfString.class;
  }

  /** Returns the value, or {@link #REFUSED}, or an exception that is no proper refusal. */
  private static Object read(Row row, Class<?> type) {
    try {
      return type.isRecord()
          ? type.getRecordComponents()[0].getAccessor().invoke(row.as(type))
          : row.get(2, type);
    } catch (DatabaseException e) {
      return e.getMessage().matches("(?s).*column \"[vV]\".*") ? REFUSED : e;
    } catch (RuntimeException | ReflectiveOperationException e) {
      return e;
    }
  }

  private String faultOf(Table table, int id, Class<?> type, Object outcome) {
    String text = table.texts().get(id);
    String sqlType = table.type().toUpperCase(Locale.ROOT).replace("[]", "");
    if (outcome instanceof Exception) {
      return "does not name the column";
    } else if (REFUSED.equals(outcome)) {
      return (id == 0 && type != OfInt.class && type != OfLong.class)
              || (isText(type) && !mayLackText(table, text))
          ? "is no value"
          : null;
    } else if (id == 0 || outcome == null) {
      boolean isJsonNull = sqlType.startsWith("JSON") && "null".equals(text);
      return (id == 0) == (outcome == null) || isJsonNull || text == null
          ? null
          : "is NULL on one side only";
    }
    Object value = outcome;
    if (type.isArray() && type != byte[].class) {
      text = table.elements().get(id);
      value = Array.get(outcome, 0);
      if (Array.getLength(outcome) != 2 || Array.get(outcome, 1) != null) {
        return "has other elements";
      } else if (value == null) {
        return sqlType.startsWith("JSON") && text.equals("null") ? null : "has lost an element";
      }
    } else if (table.isBinary()) {
      return isBytes(HexFormat.of().parseHex(text), value) ? null : "is other bytes";
    }
    if (hasRoundedText(table) && value instanceof Number number) {
      return Math.abs(number.doubleValue() - Double.parseDouble(text))
              <= Math.abs(number.doubleValue()) * 5e-6 + (sqlType.contains(",") ? 1e-10 : 0)
          ? null
          : "is another value";
    } else if (product == Product.HSQLDB && sqlType.endsWith("ZONE") && text.startsWith("0001-")) {
      // Its text is in the Julian calendar.
      return null;
    } else if (product == Product.SQLITE
        && text != null
        && text.matches("-?\\d+\\.\\d+(e[+-]\\d+)?")
        && !sqlType.matches(".*(TEXT|CLOB|BLOB)")) {
      // It keeps each number that is no 64-bit integer as a REAL, in any column for numbers.
      sqlType = "REAL";
    }
    if (sqlType.equals("BYTEA") && !isText(type) && type != String[].class) {
      return isBytes(HexFormat.of().parseHex(text.substring(2)), value) ? null : "is other bytes";
    }
    try {
      return text == null || OwnText.means(text, sqlType, zone, value) ? null : "is another value";
    } catch (RuntimeException e) {
      return "is of another kind: " + e;
    }
  }

  private static boolean isBytes(byte[] bytes, Object value) {
    String hex = HexFormat.of().formatHex(bytes);
    return value instanceof byte[] read
        ? Arrays.equals(bytes, read)
        : Arrays.equals(bytes, value.toString().getBytes(StandardCharsets.UTF_8))
            || hex.equals(value instanceof UUID ? value.toString().replace("-", "") : value);
  }
}
