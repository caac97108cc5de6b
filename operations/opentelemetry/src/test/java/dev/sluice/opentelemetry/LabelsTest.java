package dev.sluice.opentelemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Database;
import dev.sluice.StandaloneDatabase;
import dev.sluice.StatementRun;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class LabelsTest extends Observed {
  private record Run(String sql, String operation, long nanos, boolean failed, String sqlState)
      implements StatementRun {}

  @Test
  void aRemoteDatabaseHasItsHostAndPortAndAnOddSqlStateHasNoLabel() {
    Labels labels = new Labels("orders", "postgresql://db:6432/shop");

    assertThat(asMap(labels.statement(new Run("", "OTHER", 1, true, "not a state"))))
        .isEqualTo(
            Map.of(
                "db.client.connection.pool.name", "orders",
                "db.system.name", "postgresql",
                "db.namespace", "shop",
                "server.address", "db",
                "server.port", 6432L,
                "error.type", "_OTHER"));
  }

  @Test
  void labelsFollowAChangeOfThePoolsProperties() {
    try (StandaloneDatabase moved = Database.open("jdbc:h2:mem:moved", Map.of("name", "later"))) {
      AtomicReference<Database> current = new AtomicReference<>(db);
      Database changing =
          (Database)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {Database.class},
                  (self, method, arguments) -> method.invoke(current.get(), arguments));
      Recorder recorder =
          new Recorder(changing, sdk.getMeter("test"), new Spans(sdk.getTracer("test")));

      current.set(moved);
      recorder.loginBegan();
      recorder.statementRan(new Run("", "SELECT", 1, false, ""));

      assertThat(histogram("db.client.operation.duration", "later", "moved").getCount()).isOne();
      assertThat(value("sluice.borrow.failures", "later")).isZero();
    }
  }
}
