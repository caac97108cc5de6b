package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Converter;
import dev.sluice.Database;
import dev.sluice.HandleClosedException;
import dev.sluice.NoRowsException;
import dev.sluice.Rows;
import dev.sluice.Stmt;
import dev.sluice.TooManyRowsException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** Named arguments, lists, and the application's own types. */
class ArgumentsIT {
  record ItemId(int value) {}

  enum Size {
    SMALL,
    LARGE
  }

  record Item(ItemId id, String label, Optional<String> note, Size size) {}

  record Filter(List<ItemId> ids, String label) {}

  private static final Item NUT =
      new Item(new ItemId(1), "nut :id ?", Optional.empty(), Size.SMALL);
  private static final Item BOLT = new Item(new ItemId(2), "bolt", Optional.of("M8"), Size.LARGE);

  private static Database stocked(Lab lab) throws SQLException {
    lab.run(
        "create table item (id int primary key, label varchar(20), note varchar(20), item_size int)");
    Database db =
        lab.open()
            .withConverters(
                Converter.of(ItemId.class, int.class, ItemId::new, ItemId::value),
                Converter.of(Size.class, Integer.class, at -> Size.values()[at], Size::ordinal));
    db.batchOf("insert into item values (:id, :label, :note, :size)", List.of(NUT));
    db.batchOf("insert into item values (?, ?, ?, ?)", List.of(BOLT));
    return db;
  }

  private static final String ITEMS = "select id, label, note, item_size as \"size\" from item ";

  @On
  void recordsGoInAndComeOut(Lab lab) throws Exception {
    Database db = stocked(lab);
    assertThat(db.queryList(ITEMS + "order by id", Item.class)).containsExactly(NUT, BOLT);
    assertThat(db.queryOne(ITEMS + "where id = ?", Item.class, new ItemId(2))).isEqualTo(BOLT);
    assertThat(
            db.queryOne("select id from item where label = :label and id = :ID", ItemId.class, NUT))
        .isEqualTo(NUT.id());
    try (Stmt byId = db.prepare(ITEMS + "where id = :id or id in (:others)");
        Rows rows = byId.query(Map.of("id", 2, "others", List.of()))) {
      assertThat(rows.stream(Item.class)).containsExactly(BOLT);
    }
  }

  @On
  void aListFillsItsInAlsoWhenItIsEmpty(Lab lab) throws Exception {
    Database db = stocked(lab);
    String count = "select count(*) from item i where ";
    Filter both = new Filter(List.of(NUT.id(), BOLT.id()), "bolt");
    Filter none = new Filter(List.of(), "bolt");

    assertThat(db.queryOne(count + "id in (:ids)", int.class, both)).isEqualTo(2);
    assertThat(db.queryOne(count + "id in :ids and label = :label", int.class, both)).isOne();
    assertThat(db.queryOne(count + "id in (?) and label <> ?", int.class, both.ids(), "x"))
        .isEqualTo(2);
    assertThat(db.queryOne(count + "i.id in (:ids)", int.class, none)).isZero();
    assertThat(db.queryOne(count + "not id + 1 in (:ids) and label = :label", int.class, none))
        .isOne();
    assertThat(db.queryOne(count + "coalesce(note, :label) not in (:ids)", int.class, none))
        .isEqualTo(2);
    assertThat(
            db.queryOne(
                count + "id = ? or case when id = 1 then 1 else 2 end in (?)",
                int.class,
                1,
                Set.of()))
        .isOne();
  }

  @On(POSTGRES)
  void castsOperatorsStringsAndCommentsSurvive(Lab lab) {
    String sql =
        """
        select (array[5, 6, 7])[2:n]::text || ':a' || $$ :b $$ || :n::text /* :c */ -- :d
        from (select 3 as n, '{"k": 1}'::jsonb as doc) t
        where doc ? :key and doc ?| array[:key] and doc ?? 'k'
        """;
    assertThat(lab.open().queryOne(sql, String.class, Map.of("n", 1, "key", "k")))
        .isEqualTo("{6,7}:a :b 1");
  }

  @On(H2)
  void namesReachIntoRecordsAndComeFromSeveral(Lab lab) {
    record Money(int amount, String currencyCode) {}
    record Offer(Money price, Optional<Money> rebate, Map<String, Money> fees) {}
    Database db = lab.open();
    Offer offer =
        new Offer(new Money(5, "EUR"), Optional.empty(), Map.of("post", new Money(2, "")));
    String sql =
        "select concat_ws(' ', :price.amount, :price.currency_code, :rebate.amount, :fees.post.amount, :who)";

    assertThat(db.queryOne(sql, String.class, offer, Map.of("who", "me"))).isEqualTo("5 EUR 2 me");
    assertThatThrownBy(() -> db.queryOne(sql, String.class, offer, "me"))
        .hasMessageContaining("Map.of");
    assertThatThrownBy(() -> db.queryOne("select :price.amount", int.class, offer, offer))
        .hasMessageContaining("more than one value for :price.amount");
    assertThatThrownBy(() -> db.queryOne("select :price.amount.cents", int.class, offer))
        .hasMessageContaining("no value for :price.amount.cents");
  }

  @On(H2)
  void aMissingNameIsAnErrorThatListsTheOthers(Lab lab) throws Exception {
    assertThatThrownBy(() -> stocked(lab).exec("delete from item where id = :key", NUT))
        .hasMessageContainingAll(":key", "[id, label, note, size]");
  }

  @On(H2)
  void aMismatchNamesTheColumnTheComponentAndBothTypes(Lab lab) throws Exception {
    record Wrong(int label) {}
    Database db = stocked(lab);
    assertThatThrownBy(() -> db.queryList("select label from item", Wrong.class))
        .hasMessageContainingAll("\"LABEL\"", "CHARACTER VARYING", "Wrong.label", "int");
    assertThatThrownBy(() -> db.queryOne("select 7 as n", Size.class))
        .hasMessageContainingAll("\"N\"", "converter");
  }

  @On
  void exactlyOneRowIsNeitherNoneNorTwo(Lab lab) throws Exception {
    Database db = stocked(lab);
    assertThatThrownBy(() -> db.queryOne("select id from item", int.class))
        .isInstanceOf(TooManyRowsException.class);
    assertThatThrownBy(() -> db.queryOne("select id from item where id = 0", int.class))
        .isInstanceOf(NoRowsException.class);
  }

  @On({POSTGRES, H2})
  void aStreamAndItsRowsCloseTogether(Lab lab) throws Exception {
    record Numbers(OptionalInt id, OptionalLong none) {}
    Database db = stocked(lab);
    String sql = "select id, null as none from item order by id";
    try (Stream<Numbers> stream = db.query(sql).stream(row -> row.as(Numbers.class))) {
      assertThat(stream.findFirst()).contains(new Numbers(OptionalInt.of(1), OptionalLong.empty()));
      assertThat(db.stats().inUse()).isOne();
    }
    assertThat(db.stats().inUse()).isZero();
    Rows rows = db.query(sql);
    Stream<Numbers> late = rows.stream(Numbers.class);
    rows.close();
    assertThatThrownBy(late::toList).isInstanceOf(HandleClosedException.class);
  }
}
