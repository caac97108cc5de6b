package dev.sluice.it.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Database;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.runner.Case;
import jakarta.json.Json;
import jakarta.json.JsonObject;
import jakarta.json.bind.annotation.JsonbProperty;
import java.util.List;

/** The adapter finds the server's JSON-P and JSON-B, and they see the application's classes. */
public class JsonChecks extends PoolChecks {
  private static final Pool DOCUMENTS = Pool.h2("documents");

  record Item(String sku, int unitCount) {}

  public record Renamed(@JsonbProperty("n") int number) {}

  record Cart(List<Item> items, Renamed renamed, JsonObject extra) {}

  @Case
  public void recordsAndValuesAreStoredAsJson() {
    Database db = db(DOCUMENTS);
    Cart cart =
        new Cart(
            List.of(new Item("nut", 3)),
            new Renamed(7),
            Json.createObjectBuilder().add("a", 1).build());
    db.exec("create table cart (items json, renamed json, extra json)");
    try {
      db.exec("insert into cart values (:items, :renamed, :extra)", cart);

      assertThat(db.queryOne("select * from cart", Cart.class)).isEqualTo(cart);
      assertThat(db.queryOne("select renamed from cart", String.class)).isEqualTo("{\"n\":7}");
    } finally {
      db.exec("drop table cart");
    }
  }
}
