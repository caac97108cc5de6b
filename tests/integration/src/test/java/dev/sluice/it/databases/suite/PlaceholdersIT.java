package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.DERBY;
import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.HSQLDB;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.ORACLE;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static dev.sluice.it.databases.suite.Product.SQLITE;
import static dev.sluice.it.databases.suite.Product.SQLSERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Conn;
import dev.sluice.Converter;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Stmt;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A list fills its place in IN, and the SQL around it keeps its meaning. */
class PlaceholdersIT {
  record Pair(int a, int b) {}

  record Id(int value) {}

  /** Has a row for each pair of NULL, 0, 1 and 2. */
  private static Database filled(Lab lab) throws SQLException {
    lab.run("create table t (id int primary key, a int, b int)", "create table nix (n int)");
    List<String> values = List.of("null", "0", "1", "2");
    for (int id = 0; id < 16; id++) {
      lab.run(
          "insert into t values (%d, %s, %s)"
              .formatted(id, values.get(id / 4), values.get(id % 4)));
    }
    return lab.open();
  }

  /**
   * One generated condition, written for Sluice and with literals. The literal form of an empty
   * list is a query of an empty table.
   */
  private static final class Condition {
    /** Each is tried on every database, and left out where its literal form is refused. */
    private static final List<String> AROUND =
        List.of(
            "@ and @",
            "@ or @",
            "not @",
            "(@)",
            "a = 1 and @",
            "@ or b = 2",
            "b = 1 && @",
            "b = 1 || @",
            "@ && b = 1",
            "b = 1 xor @",
            "! @",
            "@ is null",
            "@ is not true",
            "(a = 1) = @",
            "(a = 1) <> @",
            "@ = (b = 1)",
            "b = @",
            "b < @",
            "b <=> @",
            "(b = 1) is distinct from @",
            "b between 0 and 1 and @",
            "b between 0 and @",
            "case when @ then 1 else 0 end = 1",
            "case when b = 1 then @ else b = 2 end",
            "coalesce(@, b = 1)",
            "exists (select 1 from t u where u.id = t.b and @)",
            "id in (select id from t where @)",
            "(b = 1) in (@, false)",
            "'in (' <> 'x' and @");

    private static final List<String> LEFT =
        List.of(
            "a",
            "b",
            "t.a",
            "a + 1",
            "a * b",
            "- a",
            "(a)",
            "coalesce(a, b)",
            "a & 1",
            "a | b",
            "case when a = 1 then b else 0 end",
            "(select max(u.a) from t u, t v where u.id = t.id)",
            "cast(a as int)",
            "a::int",
            "(a, b)",
            "(coalesce(a, 0), b)",
            "row(b, a)");

    private static final List<String> GAPS = List.of("", " ", "\n", " /* , ) */ ", " -- (\n");

    private final Random random;
    private final boolean isNamed;
    private final StringBuilder sql = new StringBuilder();
    private final StringBuilder literal = new StringBuilder();
    private final Map<String, Object> values = new LinkedHashMap<>();

    Condition(Random random) {
      this.random = random;
      isNamed = random.nextBoolean();
      write(random.nextInt(3));
    }

    Object[] arguments() {
      return isNamed ? new Object[] {values} : values.values().toArray();
    }

    private <T> T any(List<T> choices) {
      return choices.get(random.nextInt(choices.size()));
    }

    private void both(String text) {
      sql.append(text);
      literal.append(text);
    }

    private void write(int depth) {
      if (depth == 0) {
        writeIn();
        return;
      }
      Matcher parts = Pattern.compile("@|[^@]+").matcher(any(AROUND));
      while (parts.find()) {
        if (parts.group().equals("@")) {
          write(depth - 1);
        } else {
          both(parts.group());
        }
      }
    }

    private void writeIn() {
      String left = any(LEFT);
      boolean isPair = left.matches("(row)?\\((?!select).*, [ab]\\)");
      both(left + any(List.of(" in ", " not in ", " NOT\nIN ")));
      List<String> literals = new ArrayList<>();
      List<String> items = new ArrayList<>();
      int count = any(List.of(1, 1, 1, 2, 3));
      int surelyAList = random.nextInt(count);
      for (int at = 0; at < count; at++) {
        if (at != surelyAList && random.nextBoolean()) {
          String other = isPair ? "(2, 2)" : any(List.of("9", "b", "coalesce(b, 1)"));
          items.add(other);
          literals.add(other);
        } else {
          items.add(placeholder(isPair ? pairs(literals) : numbers(literals)));
        }
      }
      sql.append(
          items.size() == 1 && random.nextInt(4) == 0
              ? items.get(0)
              : items.stream()
                  .map(item -> any(GAPS) + item + any(GAPS))
                  .collect(Collectors.joining(",", "(", ")")));
      String none = isPair ? "select n, n from nix" : "select n from nix";
      literal.append("(" + (literals.isEmpty() ? none : String.join(", ", literals)) + ")");
    }

    private String placeholder(Object list) {
      String name = "list" + values.size();
      values.put(name, list);
      return isNamed ? ":" + name : "?";
    }

    private Object numbers(List<String> literals) {
      int[] numbers = random.ints(any(List.of(0, 0, 1, 2)), 0, 4).toArray();
      List<Integer> boxed = new ArrayList<>();
      for (int number : numbers) {
        boxed.add(number);
        literals.add(String.valueOf(number));
      }
      return any(
          List.of(
              boxed,
              new LinkedHashSet<>(boxed),
              numbers,
              boxed.stream().mapToLong(number -> number).toArray(),
              boxed.toArray(Integer[]::new),
              Optional.of(boxed)));
    }

    private Object pairs(List<String> literals) {
      List<Object> pairs = new ArrayList<>();
      for (int count = random.nextInt(3); count > 0; count--) {
        int a = random.nextInt(3);
        int b = random.nextInt(3);
        pairs.add(any(List.of(new Pair(a, b), List.of(a, b), new int[] {a, b})));
        literals.add("(" + a + ", " + b + ")");
      }
      return pairs;
    }
  }

  @On(except = PGBOUNCER)
  void aConditionAroundListsSelectsWhatItsLiteralSqlDoes(Lab lab) throws Exception {
    Random random = new Random(18);
    List<String> wrong = new ArrayList<>();
    int compared = 0;
    int rounds = Integer.getInteger("conditions", 600);
    try (Conn conn = filled(lab).conn()) {
      for (int round = 0; round < rounds; round++) {
        Condition condition = new Condition(random);
        String query = "select id from t where %s order by id";
        List<Long> expected;
        try {
          expected = lab.outside().numbers(query.formatted(condition.literal));
        } catch (SQLException notThisDatabasesSql) {
          continue;
        }
        compared++;
        Object found;
        try {
          found = conn.queryList(query.formatted(condition.sql), Long.class, condition.arguments());
        } catch (DatabaseException e) {
          // HSQLDB refuses the empty list for tuples, and inside CASE or COALESCE.
          boolean hasNoForm = lab.is(HSQLDB) && condition.literal.indexOf("nix") >= 0;
          found = hasNoForm ? expected : e.getMessage();
        }
        if (!found.equals(expected)) {
          wrong.add(
              "%s%n  gave %s, not %s as%n%s%n"
                  .formatted(condition.sql, found, expected, condition.literal));
        }
      }
    }
    assertThat(wrong).isEmpty();
    assertThat(compared).isGreaterThan(rounds / 4);
  }

  @On(except = PGBOUNCER)
  void anEmptyListSuitsEachTypeThatTheDatabaseCanCompare(Lab lab) throws Exception {
    Set<String> types = new TreeSet<>();
    Connection bare = lab.bare();
    try (ResultSet listed = bare.getMetaData().getTypeInfo()) {
      while (listed.next()) {
        types.add(listed.getString("TYPE_NAME"));
      }
    }
    // Of PostgreSQL's types for its own tables and their arrays, a few stand for all.
    types.removeIf(type -> type.matches("_?pg_(?!class$).*|_(?!int4$|text$).*"));
    types.addAll(List.of("varchar(9)", "varbinary(9)", "enum('a')", "json", "uuid", "inet6"));
    // MySQL refuses to compare a vector with any value, and with the empty list too.
    types.remove("VECTOR");
    Database db = lab.open();
    int count = 0;
    for (String type : types) {
      String table = "typed" + count;
      try {
        lab.run("create table %s (c %s)".formatted(table, type));
        lab.run("insert into %s values (null)".formatted(table));
        lab.run("select 1 from %1$s where c <> c or c in (select c from %1$s)".formatted(table));
      } catch (SQLException hasNoSuchColumnOrEquality) {
        dropIfThere(lab, table);
        continue;
      }
      count++;
      String query = "select count(*) from " + table + " where ";
      assertThat(db.queryOne(query + "c in (?)", int.class, List.of())).as(type).isZero();
      assertThat(db.queryOne(query + "c not in (?)", int.class, List.of())).as(type).isOne();
      assertThat(db.queryOne(query + "not (c in (?))", int.class, List.of())).as(type).isOne();
    }
    assertThat(count).isGreaterThan(8);
  }

  private static void dropIfThere(Lab lab, String table) {
    try {
      lab.run("drop table " + table);
    } catch (SQLException wasNeverMade) {
      // The next type takes its name.
    }
  }

  @On({MARIADB, MYSQL})
  void anEmptyListDeletesNothingWhateverStandsBeforeIt(Lab lab) throws Exception {
    assertThat(filled(lab).exec("delete from t where a = 1 && id in (?)", List.of())).isZero();
  }

  @On
  void anArrayIsAListAlsoWhereJavaSpreadsIt(Lab lab) throws Exception {
    Database db = filled(lab);
    assertThat(db.exec("delete from t where id not in (?)", new long[] {1, 2, 3})).isEqualTo(13);
    assertThat(db.exec("delete from t where id in (?)", (Object[]) new Long[0])).isZero();
    assertThat(db.exec("delete from t where id in (?)", (Object[]) new Long[] {1L, 2L}))
        .isEqualTo(2);
  }

  @On(except = {DERBY, SQLSERVER})
  void tuplesFillAPreparedStatementAndAreConverted(Lab lab) throws Exception {
    record Key(Id a, int b) {}
    Database db = filled(lab).withConverters(Converter.of(Id.class, int.class, Id::new, Id::value));
    try (Stmt byKey = db.prepare("select id from t where (a, b) in (:keys) order by id")) {
      List<Key> keys = List.of(new Key(new Id(0), 1), new Key(new Id(2), 2));
      assertThat(byKey.queryList(int.class, Map.of("keys", keys))).containsExactly(6, 15);
    }
  }

  @On(except = {ORACLE, SQLSERVER})
  void whatCannotFillAListIsRefusedAndDeletesNothing(Lab lab) throws Exception {
    Database db = filled(lab);
    String delete = "delete from t where id not in ";
    List<Integer> two = List.of(1, 2);
    List<Runnable> calls =
        List.of(
            () -> db.exec(delete + "((?))", two),
            () -> db.exec(delete + "(cast(? as char(9)))", two),
            () -> db.exec(delete + "(?1)", two),
            () -> db.exec(delete + "(:ids)", two),
            () -> db.exec(delete + "(?)", two, two),
            () -> db.exec(delete + "(?)", new Id(1)),
            () -> db.exec(delete + "(?)", List.of(new Id(1))),
            () -> db.exec(delete + "(?)", List.of(Map.of("id", 1))),
            () -> db.exec(delete + "(?)", List.of(List.of())),
            () -> db.batch(delete + "(?)", List.<Object[]>of(new Object[] {two})),
            () -> db.batchOf(delete + "(:ids)", List.of(Map.of("ids", two))));
    assertThat(calls)
        .allSatisfy(
            call ->
                assertThatThrownBy(call::run)
                    .isInstanceOfSatisfying(
                        DatabaseException.class, e -> assertThat(e.sqlState()).isEqualTo("07001")));
    assertThatThrownBy(() -> db.exec(delete + "(?)", Collections.nCopies(50_001, new Pair(1, 2))))
        .hasMessageContaining("may have 100000");
    assertThat(db.queryOne("select count(*) from t", int.class)).isEqualTo(16);
  }

  @On({POSTGRES, MARIADB, MYSQL, H2, SQLITE, HSQLDB})
  void aQueryWithASecondResultIsRefusedBeforeAnythingIsSent(Lab lab) throws Exception {
    lab.createEntries();
    Database db = lab.open();
    String sql = "insert into entry values (1); select 1 from entry; /* ; */ select 2 from entry";
    List<Runnable> calls =
        List.of(
            () -> db.queryList(sql, int.class),
            () -> db.queryOne(sql, int.class),
            () -> db.queryRow(sql, int.class),
            () -> db.queryOptional(sql, int.class),
            () -> db.query(sql).close(),
            () -> db.queryList("insert into entry values (1) returning id; (select 2)", int.class));
    assertThat(calls)
        .allSatisfy(call -> assertThatThrownBy(call::run).hasMessageContaining("pipeline()"));
    assertThat(lab.entries()).isEmpty();
    assertThat(db.queryOne("select count(*) from entry where 'a' <> '; select 2';", int.class))
        .isZero();
  }

  @On(POSTGRES)
  void statementsWithoutRowsMayStandBesideTheQuery(Lab lab) throws Exception {
    lab.createEntries();
    String sql = "set local lock_timeout = 9; insert into entry select 4; select id from entry";
    assertThat(lab.open().queryList(sql, int.class)).containsExactly(4);
  }

  @On(MARIADB)
  void deeplyNestedSqlIsAnErrorOfTheDatabase(Lab lab) {
    assertThatThrownBy(() -> lab.open().exec("set statement a=1 for ".repeat(20_000) + "select 1"))
        .isInstanceOf(DatabaseException.class);
  }
}
