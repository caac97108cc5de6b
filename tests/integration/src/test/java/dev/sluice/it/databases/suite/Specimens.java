package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.SQLITE;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Makes a table for each column type that a database lists, and offers it every one of some
 * literals. Those that it takes are the type's values, so no list of them is kept by hand.
 */
final class Specimens {
  /**
   * The table {@code name}, with the columns {@code id} and {@code v}.
   *
   * @param texts the database's own text for each row's value, by id. Bytes are in hexadecimal.
   * @param elements for an array whose first element is a specimen too, that element's text
   */
  record Table(
      String name,
      String type,
      boolean isBinary,
      Map<Integer, String> texts,
      Map<Integer, String> elements) {}

  private static final String EDGES =
      """
      | |0|-0|1|-1|2|007|127|128|-129|255|2500|-2500.25|32768|1234567.89|16777217|2147483648|\
      4294967295|9007199254740993|9223372036854775807|-9223372036854775808|18446744073709551615|\
      0.1|1.50|0.0001|0.00001|0.0000000001|100000|1000000|1e14|1e15|1e-15|1e-16|1e20|1e23|2e-3|\
      5e-324|3.4028235e38|1.7976931348623157e308|1234567890123456.7|NaN|Infinity|-Infinity|\
      true|f|a|é|💶|NULL|null|FRIDAY|it's "a" \\ {b,c}|101|00000101|\\x|\\x00ff|1-1-1-1-1|\
      123e4567-e89b-42d3-a456-426614174000|sixteen bytes ab|\
      2024-02-29|0001-01-01|1582-10-10|9999-12-31|0044-03-15 BC|12345-06-07|0000-00-00|2024-00-00|\
      2024-02-00|0000-01-01|2024|1901|00:00:00|12:34:56|01:02:03.5|00:00:00.001|23:59:59.999999|\
      24:00:00|838:59:59|-00:30:00.5|12:34:56+05:45|00:00:00-15:59|24:00:00+00|01:02:03+01:02:03|\
      2024-03-10 02:30:00|2024-11-03 01:30:00|2024-07-01 00:00:00|1969-12-31 23:59:59.000001|\
      2024-01-01 00:00:00.1|1582-10-10 01:00:00|1850-01-01 00:00:00+00|2038-01-19 03:14:07|\
      2024-07-01 12:00:00+05:45|0044-03-15 12:00:00 BC|294276-12-31 23:59:59|2024-00-01 01:00:00|\
      1 day|-1 day 02:00:00|1 year 2 mons|-1 mons 3 days|1 mon 00:00:01|178000000 years|\
      2562047788 hours|1-2|-1-2|1 02|1 02:03|-1 02:03:04.5|02:03|P1Y2M|PT1.5S|\
      {}|[]|[1, 2]|{"a": [1, null]}|"text"|$.a|<a>b</a>|a=>b|a:1 b:2|1 2|(1,2)|(1e20,NaN)|(1,x)|\
      (1,2),(3,4)|[(1,2),(3,4)]|{1,2,3}|<(1,2),3>|empty|[1,5)|(,)|{[1,5)}|[2024-01-01,)|\
      127.0.0.1|10.0.0.0/8|::1|08:00:2b:01:02:03|16/B374D848|10:20:10,14|=r/sluice|pg_class|int4""";

  private static final List<String> SIZES =
      List.of("", "(1)", "(3)", "(6)", "(8)", "(64)", "(20, 10)");

  private final Lab lab;
  private final List<String> literals = new ArrayList<>(List.of(EDGES.split("\\|")));
  private final List<Table> tables = new ArrayList<>();
  private final Statement bare;

  private Specimens(Lab lab, Random random, String setUp) throws SQLException {
    this.lab = lab;
    bare = lab.bare().createStatement();
    if (!setUp.isEmpty()) {
      bare.execute(setUp);
    }
    for (int i = 0; i < 6; i++) {
      literals.add(Double.toString(Double.longBitsToDouble(random.nextLong())));
      literals.add(Float.toString(Float.intBitsToFloat(random.nextInt())));
      literals.add(Double.toString(Math.scalb(1.0, random.nextInt(-120, 120))));
      literals.add(
          BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(12))
              .toPlainString());
      literals.add(
          LocalDateTime.ofEpochSecond(
                  random.nextLong(-5_000_000_000L, 5_000_000_000L),
                  1000 * random.nextInt(1_000_000),
                  ZoneOffset.UTC)
              .toString()
              .replace('T', ' '));
    }
  }

  /** {@code setUp} puts a session in the zone of the pools that will read the tables. */
  static List<Table> of(Lab lab, Random random, String setUp) throws SQLException {
    Specimens specimens = new Specimens(lab, random, setUp);
    if (lab.product().isPostgres()) {
      specimens.onPostgres();
    } else {
      specimens.byTypeInfo();
    }
    return specimens.tables;
  }

  private void onPostgres() throws SQLException {
    bare.execute(
        """
        create extension if not exists hstore;
        create type day as enum ('FRIDAY', 'a');
        create type pair as (n int, t text);
        create domain price as numeric(12, 2)""");
    List<String> types =
        new ArrayList<>(
            texts(
                    """
                    select oid::int, format_type(oid, -1) from pg_type
                    where pg_type_is_visible(oid) and typname !~ '^_'
                      and (typtype in ('b', 'd', 'e', 'm', 'r') or typname = 'pair')""")
                .values());
    types.add("bit varying(3)");
    String offered = literals.stream().map(Specimens::quoted).collect(Collectors.joining(", "));
    for (String type : types) {
      String name = "t" + tables.size();
      bare.execute(
          """
          create table %1$s (id serial, v %2$s);
          do $do$ declare literal text; begin
            foreach literal in array array[%3$s] loop
              begin execute format('insert into %1$s (v) values (%%L)', literal);
              exception when others then null; end;
            end loop;
          end $do$"""
              .formatted(name, type, offered));
      String ownText = "select id, format('%s', v) from ";
      Map<Integer, String> texts = texts(ownText + name);
      add(name, type, false, texts, Map.of());
      // The other rows have two dimensions, another lower bound, and no element.
      if (succeeds(
          """
          create table %1$s_array as select id, array[v, null] as v from %1$s where v is not null
          union all select -id, array_fill(v, array[2, 1]) from %1$s where id %% 7 = 2
          union all select -id, array_fill(v, array[1], array[0]) from %1$s where id %% 7 = 1
          union all select 1000, '{}'"""
              .formatted(name))) {
        add(name + "_array", type + "[]", false, texts(ownText + name + "_array"), texts);
      }
    }
  }

  private void byTypeInfo() throws SQLException {
    // The drivers of MySQL and MariaDB have lists of their own, which lack the newer types.
    Set<String> types =
        new TreeSet<>(
            Set.of(
                "JSON",
                "UUID",
                "YEAR",
                "INET6",
                "ENUM('a', 'FRIDAY')",
                "SET('a', 'FRIDAY')",
                "CLOB",
                "BLOB"));
    try (ResultSet listed = bare.getConnection().getMetaData().getTypeInfo()) {
      while (listed.next()) {
        types.add(listed.getString("TYPE_NAME").replace(" ()", ""));
      }
    }
    if (lab.product().isMySqlFamily()) {
      bare.execute("set sql_mode = 'STRICT_ALL_TABLES'");
    }
    Set<String> seen = new HashSet<>();
    for (String type : types) {
      for (String size : lab.is(SQLITE) ? List.of("") : SIZES) {
        String name = "t" + tables.size();
        String sized =
            type.replaceFirst("( UNSIGNED| FOR BIT DATA| WITH TIME ZONE|$)", size + "$1");
        if (succeeds("create table %s (id int, v %s)".formatted(name, sized))
            && !fill(name, sized, seen)) {
          bare.execute("drop table " + name);
        }
      }
    }
  }

  /** Returns false if it takes no literal, or just the same as with another size. */
  private boolean fill(String name, String type, Set<String> seen) throws SQLException {
    bare.getConnection().setAutoCommit(false);
    for (int id = 1; id <= literals.size(); id++) {
      String literal = literals.get(id - 1);
      String text = quoted(lab.product().isMySqlFamily() ? literal.replace("\\", "\\\\") : literal);
      String insert = "insert into " + name + " values (" + id + ", %s)";
      boolean isTaken =
          (type.equals("JSON") && succeeds(insert.formatted("json " + text)))
              || (type.startsWith("INTERVAL")
                  && succeeds(insert.formatted("interval " + text + type.substring(8))))
              || (!type.matches("BIT.*") && succeeds(insert.formatted(text)));
      if (!isTaken && literal.matches("-?[\\d.eE-]+")) {
        succeeds(insert.formatted(literal));
      }
    }
    succeeds("insert into " + name + " values (1001, x'ff00')");
    succeeds("insert into " + name + " values (1002, x'')");
    bare.getConnection().setAutoCommit(true);
    boolean isBinary = type.matches(".*(BINARY|BLOB|BIT DATA).*") && !lab.is(SQLITE);
    String text =
        switch (lab.product()) {
          case MARIADB, MYSQL ->
              isBinary
                  ? "hex(v)"
                  : type.startsWith("BIT") ? "cast(v + 0 as char)" : ownTextOnMySql(type);
          case SQLITE -> "case when id = 1001 then null else cast(v as text) end";
          case H2 -> isBinary ? "rawtohex(cast(v as varbinary))" : "cast(v as varchar)";
          // These have no cast to text for each type, and their drivers run in the database.
          default -> "v";
        };
    Map<Integer, String> texts;
    try {
      texts = texts("select id, " + text + " from " + name);
    } catch (SQLException hasNoText) {
      return false;
    }
    return !texts.isEmpty()
        && seen.add(type.replaceFirst("\\(.*\\)", "") + texts)
        && add(name, type, isBinary, texts, Map.of());
  }

  /** MySQL's cast has less room for a number's digits than its results have. */
  private String ownTextOnMySql(String type) {
    return lab.is(Product.MYSQL) && type.matches("(FLOAT|DOUBLE|REAL)[^,]*")
        ? "concat(v) * 1"
        : "cast(v as char)";
  }

  private boolean add(
      String name,
      String type,
      boolean isBinary,
      Map<Integer, String> texts,
      Map<Integer, String> elements)
      throws SQLException {
    bare.execute("insert into " + name + " (id) values (0)");
    return tables.add(new Table(name, type, isBinary, texts, elements));
  }

  private Map<Integer, String> texts(String query) throws SQLException {
    Map<Integer, String> texts = new TreeMap<>();
    try (ResultSet rows = bare.executeQuery(query)) {
      while (rows.next()) {
        // MySQL's driver rewrites a DOUBLE's text, and gives the server's as bytes.
        boolean isRaw = lab.is(Product.MYSQL) && rows.getObject(2) instanceof Double;
        texts.put(
            rows.getInt(1),
            isRaw ? new String(rows.getBytes(2), StandardCharsets.US_ASCII) : rows.getString(2));
      }
    }
    return texts;
  }

  private boolean succeeds(String sql) {
    try {
      bare.execute(sql);
      return true;
    } catch (SQLException refused) {
      return false;
    }
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
