package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static dev.sluice.it.databases.suite.Product.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Converter;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.StandaloneDatabase;
import jakarta.json.Json;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import jakarta.json.bind.annotation.JsonbProperty;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** JSON columns as JSON-P values, and as the application's own types. */
class JsonIT {
  public record Sku(String text) {}

  record Item(Sku sku, BigDecimal unitPrice, int count) {}

  @SuppressWarnings("ArrayRecordComponent") // It is compared component by component.
  private record Address(
      String street,
      Optional<String> floor,
      Map<String, List<Long>> bells,
      ZonedDateTime since,
      URI site,
      byte[] key,
      DayOfWeek day,
      double height) {}

  record Cart(int id, Address address, List<Item> items, JsonValue extra) {}

  public record Renamed(@JsonbProperty("n") int number) {}

  public record Page<T>(List<T> rows) {}

  public static class Bean {
    public String name = "";
  }

  private static final Converter<Sku, String> SKU =
      Converter.of(Sku.class, String.class, Sku::new, Sku::text);
  private static final Item NUT = new Item(new Sku("n\"\\é💶"), new BigDecimal("0.25"), 3);

  @On({POSTGRES, PGBOUNCER, H2, MARIADB, MYSQL, SQLITE})
  void recordsListsAndValuesGoInAndComeOutWithNoCast(Lab lab) throws Exception {
    String json = lab.is(SQLITE) ? "text" : lab.is(POSTGRES) ? "jsonb" : "json";
    lab.run("create table cart (id int, address %1$s, items %1$s, extra %1$s)".formatted(json));
    Database plain = lab.open("maxOpenConns=1");
    Database db =
        lab.is(POSTGRES, PGBOUNCER, H2)
            ? plain
            : plain.withConverters(Converter.json(Address.class), Converter.json(Item.class));
    Address address =
        new Address(
            "it's",
            Optional.empty(),
            Map.of("a", List.of(Long.MAX_VALUE)),
            ZonedDateTime.parse("2024-11-03T01:30-05:00[America/New_York]"),
            URI.create("a:b"),
            new byte[] {-1},
            DayOfWeek.FRIDAY,
            0.1);
    List<Cart> carts =
        List.of(
            new Cart(
                1, address, List.of(NUT, NUT), Json.createObjectBuilder().addNull("a").build()),
            new Cart(2, null, List.of(), Json.createValue("text")),
            new Cart(3, null, null, JsonValue.NULL),
            new Cart(4, null, null, JsonValue.EMPTY_JSON_ARRAY),
            new Cart(5, null, null, null));
    String insert = "insert into cart values (:id, :address, :items, :extra)";
    for (int run = 0; run < 7; run++) {
      db.exec("delete from cart");
      if (run % 2 == 0) {
        carts.forEach(cart -> db.exec(insert, cart));
      } else {
        db.batchOf(insert, carts);
      }
      assertThat(
              plain.queryList("select id, address, items, extra from cart order by id", Cart.class))
          .usingRecursiveComparison()
          .withEqualsForType(JsonValue::equals, JsonValue.class)
          .isEqualTo(carts);
    }
    assertThat(plain.queryOne("select address from cart where id = 1", Address.class).street())
        .isEqualTo("it's");
    assertThat(plain.queryOne("select items from cart where id = 1", Item[].class))
        .containsExactly(NUT, NUT);
    assertThat(
            plain
                .queryOne("select address from cart where id = 1", JsonObject.class)
                .getString("day"))
        .isEqualTo("FRIDAY");
  }

  @On({POSTGRES, H2, MARIADB, MYSQL, SQLITE})
  void anAggregateGivesOneToManyInOneQuery(Lab lab) throws Exception {
    record Line(Sku sku, BigDecimal unitPrice, boolean isGift, LocalDateTime addedAt) {}
    record Order(int id, List<Line> items) {}
    lab.run(
        "create table item (cart int, sku varchar(9), unit_price decimal(9, 2), is_gift boolean, added_at %s)"
            .formatted(lab.product().isMySqlFamily() ? "datetime" : "timestamp"),
        "insert into item values (1, 'nut', 0.25, true, '2024-07-01 12:00:00'), (1, 'bolt', 1.75, false, null)");
    String pairs = "'sku', sku, 'unit_price', unit_price, 'is_gift', is_gift, 'added_at', added_at";
    String aggregate =
        switch (lab.product()) {
          case POSTGRES -> "json_agg(item)";
          case H2 -> "json_arrayagg(json_object(" + pairs.replace("',", "':") + "))";
          case SQLITE -> "json_group_array(json_object(" + pairs + "))";
          default -> "json_arrayagg(json_object(" + pairs + "))";
        };
    Order order =
        lab.open()
            .withConverters(SKU)
            .queryOne(
                "select cart as id, " + aggregate + " as items from item group by cart",
                Order.class);
    assertThat(order.items())
        .containsExactlyInAnyOrder(
            new Line(
                new Sku("nut"),
                new BigDecimal("0.25"),
                true,
                LocalDateTime.parse("2024-07-01T12:00")),
            new Line(new Sku("bolt"), new BigDecimal("1.75"), false, null));
  }

  @On({POSTGRES, H2, MYSQL})
  void otherClassesAndAnnotationsFollowJsonB(Lab lab) throws Exception {
    record Documents(Renamed a, Bean b, List<Sku> c) {}
    lab.run("create table t (a json, b json, c json)");
    Database db =
        lab.open()
            .withConverters(
                SKU,
                Converter.json(Renamed.class),
                Converter.json(Bean.class),
                Converter.json(List.class));
    Bean bean = new Bean();
    bean.name = "x";
    db.exec("insert into t values (?, ?, ?)", new Renamed(7), bean, List.of(new Sku("nut")));
    assertThat(db.queryOne("select a from t", JsonObject.class).getInt("n")).isEqualTo(7);
    assertThat(db.queryOne("select c from t", String.class)).isEqualTo("[\"nut\"]");
    assertThat(db.queryOne("select a, b, c from t", Documents.class))
        .usingRecursiveComparison()
        .isEqualTo(new Documents(new Renamed(7), bean, List.of(new Sku("nut"))));
  }

  @On({POSTGRES, H2})
  void whatJsonBWritesOfEachTypeComesBack(Lab lab) throws Exception {
    record All(
        char a,
        float b,
        long c,
        BigInteger d,
        BigDecimal e,
        UUID f,
        Instant g,
        LocalDate h,
        LocalTime i,
        OffsetDateTime j,
        OffsetTime k,
        Duration l,
        Period m,
        OptionalInt n,
        Set<DayOfWeek> o,
        Map<Integer, Sku> p,
        Map<Sku, String> q,
        Page<Sku> r,
        All s) {}
    OffsetDateTime time = OffsetDateTime.parse("2024-07-01T12:00:00.000000001+05:45");
    Sku nut = new Sku("nut");
    All all =
        new All(
            '"',
            0.1f,
            Long.MIN_VALUE,
            BigInteger.TEN.pow(30),
            new BigDecimal("1.10"),
            new UUID(1, 2),
            time.toInstant(),
            time.toLocalDate(),
            LocalTime.NOON,
            time,
            time.toOffsetTime(),
            Duration.ofMillis(-1),
            Period.ofMonths(14),
            OptionalInt.empty(),
            Set.of(DayOfWeek.FRIDAY),
            Map.of(1, nut),
            Map.of(nut, "a"),
            new Page<>(List.of(nut)),
            null);
    lab.run("create table t (id int, v %s)".formatted(lab.is(H2) ? "json" : "jsonb"));
    Database db = lab.open();
    db.exec("insert into t values (?, ?)", 1, all);
    assertThat(db.queryOne("select v from t where v = ?", All.class, all)).isEqualTo(all);
  }

  @On(POSTGRES)
  void aDocumentThatDoesNotFitIsAnErrorThatNamesTheColumnAndQuotesNoValue(Lab lab) {
    Database db = lab.open();
    for (String document :
        List.of(
            "[{\"count\": 1.5}]",
            "[{\"count\": 4294967297}]",
            "[{}]",
            "[{\"count\": \"secret\"}]",
            "[{\"COUNT\": 1, \"Count\": 2}]",
            "{\"secret\": 1}",
            "[[]]",
            "[] secret",
            "secret",
            "",
            "[{\"count\": 1e999999999}]",
            "[".repeat(5000))) {
      assertThatThrownBy(
              () -> db.queryOne("select ? as doc", Item[].class, document), "%s", document)
          .isInstanceOf(DatabaseException.class)
          .hasMessageContaining("column \"doc\"")
          .hasMessageNotContaining("secret");
    }
    assertThatThrownBy(() -> db.exec("select ?::jsonb", List.of(Double.NaN)))
        .hasMessageContaining("JSON cannot hold");
  }

  /** Runs with none of the tests' libraries. */
  public static class WithoutLibraries implements Callable<String> {
    record Note(int a) {}

    @Override
    public String call() {
      try (StandaloneDatabase db = Database.open("jdbc:h2:mem:without-json")) {
        db.exec("create table t (v json, a int array)");
        db.exec("insert into t values (json '7', ?)", List.of(1));
        return db.queryOne("select v from t", int.class)
            + failureOf(() -> db.exec("insert into t (v) values (?)", new Note(1)))
            + failureOf(() -> db.queryOne("select json '{}' as v", Note.class));
      }
    }

    private static String failureOf(Runnable call) {
      try {
        call.run();
        return "";
      } catch (DatabaseException e) {
        return e.getMessage();
      }
    }
  }

  enum Present {
    NOTHING,
    ONLY_THE_APIS
  }

  @On(H2)
  void withoutAProviderOnlyJsonFailsAndTheErrorSaysWhatToAdd(Lab unused, Present present)
      throws Exception {
    URL[] jars =
        Stream.of(
                Database.class,
                WithoutLibraries.class,
                org.h2.Driver.class,
                jakarta.resource.ResourceException.class,
                jakarta.transaction.Status.class,
                JsonValue.class,
                JsonbProperty.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (URLClassLoader bare =
        new URLClassLoader(jars, ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (present == Present.NOTHING && name.startsWith("jakarta.json.")) {
              throw new ClassNotFoundException(name);
            }
            return super.findClass(name);
          }
        }) {
      Thread thread = Thread.currentThread();
      ClassLoader usual = thread.getContextClassLoader();
      thread.setContextClassLoader(bare);
      try {
        Callable<?> program =
            (Callable<?>)
                bare.loadClass(WithoutLibraries.class.getName()).getConstructor().newInstance();
        assertThat((String) program.call())
            .matches("7.*argument 1 .*org.eclipse:yasson.*column \"V\" .*org.eclipse:yasson.*");
      } finally {
        thread.setContextClassLoader(usual);
      }
    }
  }
}
