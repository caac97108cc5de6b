package dev.sluice.opentelemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Database;
import dev.sluice.StandaloneDatabase;
import dev.sluice.StatementRun;
import io.opentelemetry.api.common.Attributes;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LabelsTest extends Observed {
  private record Run(
      String sql,
      String summary,
      String operation,
      long nanos,
      boolean failed,
      String sqlState,
      int errorCode)
      implements StatementRun {
    static Run failing(String sqlState, int errorCode) {
      return new Run("", "", "", 1, true, sqlState, errorCode);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mysql://db/shop, 23000, 1062, 1062",
    "mariadb://db/shop, 23000, 1062, 1062",
    "mariadb://db/shop, 08000, -1, 08000",
    "sqlserver://db, 23000, 2627, 2627",
    "oracle:thin:@//db/shop, 23000, 1, ORA-00001",
    "postgresql://db/shop, 23505, 0, 23505",
    "h2:mem:shop, 42S02, 42102, 42S02"
  })
  void theStatusCodeIsTheOneThatTheConventionsGiveTheDatabase(
      String address, String sqlState, int number, String code) {
    Labels labels = new Labels("orders", address);
    Run run = Run.failing(sqlState, number);

    for (Attributes attributes : List.of(labels.statement(run), labels.span(run))) {
      assertThat(asMap(attributes))
          .containsEntry("db.response.status_code", code)
          .containsEntry("error.type", code);
    }
  }

  @Test
  void aRemoteDatabaseHasItsHostAndPortAndAnOddSqlStateHasNoLabel() {
    Labels labels = new Labels("orders", "postgresql://db:6432/shop");

    assertThat(asMap(labels.statement(Run.failing("not a state", 0))))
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
      recorder.statementRan(new Run("", "select", "SELECT", 1, false, "", 0));

      assertThat(histogram("db.client.operation.duration", "later", "moved").getCount()).isOne();
      assertThat(value("sluice.borrow.failures", "later")).isZero();
    }
  }
}
