package dev.sluice.it.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Database;
import dev.sluice.it.spring.recipe.ServerPool;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The part of {@link SpringBootIT} that runs inside Payara Micro. */
public class InServer {
  /** Rolls one transaction back and commits another. Returns the ids that are stored. */
  public List<Long> writeTwice() {
    try (ConfigurableApplicationContext context = Shop.start(ServerPool.class)) {
      Shop shop = context.getBean(Shop.class);
      Database db = context.getBean(Database.class);
      JdbcClient jdbc = context.getBean(JdbcClient.class);
      MeterRegistry meters = context.getBean(MeterRegistry.class);
      assertThatThrownBy(
              () ->
                  shop.transactional(
                      () -> {
                        db.exec("insert into entry values (1)");
                        jdbc.sql("insert into entry values (2)").update();
                        throw new IllegalStateException("undo");
                      }))
          .hasMessage("undo");
      shop.transactional(
          () -> {
            db.exec("insert into entry values (3)");
            jdbc.sql("insert into entry select id + 1 from entry").update();
          });
      assertThat(meters.get("db.client.connection.max").gauge().value()).isEqualTo(8);
      return db.queryList("select id from entry order by id", Long.class);
    }
  }
}
