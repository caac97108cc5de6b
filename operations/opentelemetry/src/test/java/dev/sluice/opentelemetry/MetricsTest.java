package dev.sluice.opentelemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Cancellation;
import dev.sluice.CancelledException;
import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.DeadlineExceededException;
import dev.sluice.StandaloneDatabase;
import dev.sluice.Tx;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.data.MetricDataType;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MetricsTest extends Observed {
  private static final String OPERATION = "db.client.operation.duration";

  @Test
  void theSdkIsTheVersionThatTheBuildAskedFor() {
    assertThat(OpenTelemetry.class.getProtectionDomain().getCodeSource().getLocation().getPath())
        .endsWith("-" + System.getProperty("opentelemetry.version") + ".jar");
  }

  @Test
  void namesInstrumentsAndUnitsAreThoseOfTheConventions() {
    db.ping();
    db.exec("select 1");

    eventually(
        () ->
            assertThat(metrics.collectAllMetrics())
                .filteredOn(metric -> metric.getName().startsWith("db."))
                .map(metric -> metric.getName() + " " + kindOf(metric) + " " + metric.getUnit())
                .containsExactlyInAnyOrder(
                    "db.client.operation.duration histogram s",
                    "db.client.connection.count level {connection}",
                    "db.client.connection.max level {connection}",
                    "db.client.connection.idle.max level {connection}",
                    "db.client.connection.pending_requests level {request}",
                    "db.client.connection.timeouts counter {timeout}",
                    "db.client.connection.create_time histogram s",
                    "db.client.connection.wait_time histogram s",
                    "db.client.connection.use_time histogram s"));
    assertThat(histogram(OPERATION).getBoundaries())
        .containsExactly(0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1.0, 5.0, 10.0);
    assertThat(asMap(point(OPERATION).getAttributes()))
        .isEqualTo(
            Map.of(
                "db.client.connection.pool.name", "orders",
                "db.system.name", "h2database",
                "db.namespace", "shop",
                "db.query.summary", "select"));
  }

  private static String kindOf(MetricData metric) {
    if (metric.getType() == MetricDataType.LONG_SUM) {
      return metric.getLongSumData().isMonotonic() ? "counter" : "level";
    }
    return metric.getType().name().toLowerCase(Locale.ROOT);
  }

  @Test
  void levelsFollowThePool() {
    CompletableFuture<Void> second;
    try (Conn unused = db.conn()) {
      second = CompletableFuture.runAsync(db::ping);
      eventually(() -> assertThat(value("db.client.connection.pending_requests")).isOne());
      assertThat(value("db.client.connection.count", "used")).isOne();
      assertThat(value("db.client.connection.count", "idle")).isZero();
    }
    second.join();
    db.setMaxOpenConns(7);
    db.setMaxIdleConns(3);

    eventually(() -> assertThat(value("db.client.connection.count", "idle")).isOne());
    assertThat(value("db.client.connection.pending_requests")).isZero();
    assertThat(value("db.client.connection.max")).isEqualTo(7);
    assertThat(value("db.client.connection.idle.max")).isEqualTo(3);
  }

  @Test
  void aPoolWithoutALimitOfItsOwnReportsNone() {
    db.setMaxOpenConns(0);

    assertThat(points("db.client.connection.max")).isEmpty();
  }

  @Test
  void aWaitAndAHoldAreCountedInSeconds() {
    long start = System.nanoTime();
    behindAHolder(Duration.ofMillis(50), () -> db.exec("select 1"));
    double elapsed = (System.nanoTime() - start) / 1e9;

    for (String name : List.of("db.client.connection.wait_time", "db.client.connection.use_time")) {
      assertThat(histogram(name).getCount()).as(name).isEqualTo(2);
      assertThat(histogram(name).getMax()).as(name).isBetween(0.05, elapsed);
    }
    assertThat(histogram(OPERATION).getSum()).isPositive().isLessThan(elapsed - 0.05);
  }

  @Test
  void aCallerWhoseTimeRunsOutIsATimeout() {
    assertThat(value("db.client.connection.timeouts")).isZero();
    try (Conn unused = db.conn()) {
      assertThatThrownBy(db.withTimeout(Duration.ofMillis(20))::ping)
          .isInstanceOf(DeadlineExceededException.class);
    }

    assertThat(value("db.client.connection.timeouts")).isOne();
    assertThat(value("sluice.borrow.failures")).isOne();
    assertThat(value("sluice.login.failures")).isZero();
  }

  @Test
  void aRefusedLoginIsNoTimeoutAndEachPoolHasItsOwnSeries() {
    try (StandaloneDatabase missing =
            Database.open("jdbc:h2:mem:missing;IFEXISTS=TRUE", Map.of("name", "missing"));
        SluiceTelemetry unused = SluiceTelemetry.observe(missing, sdk)) {
      assertThatThrownBy(missing::conn).isInstanceOf(DatabaseException.class);

      eventually(() -> assertThat(value("sluice.login.failures", "missing")).isOne());
      assertThat(value("sluice.borrow.failures", "missing")).isOne();
      assertThat(value("db.client.connection.timeouts", "missing")).isZero();
      assertThat(value("sluice.login.failures", "orders")).isZero();
      assertThat(points("db.client.connection.pending_requests")).hasSize(2);
      assertThat(points("db.client.connection.create_time")).isEmpty();
    }
  }

  @Test
  void transactionsAreCountedByOutcome() {
    for (int i = 0; i < 3; i++) {
      try (Tx tx = db.begin()) {
        tx.exec("select 1");
        if (i > 0) {
          tx.commit();
        }
      }
    }

    assertThat(histogram("sluice.transaction.duration", "committed").getCount()).isEqualTo(2);
    assertThat(histogram("sluice.transaction.duration", "rolled_back").getCount()).isOne();
  }

  @Test
  void closesAreCountedByReason() {
    db.ping();
    db.setMaxIdleConns(0);

    eventually(() -> assertThat(value("sluice.connection.closes", "max_idle")).isOne());
    assertThat(value("sluice.connection.closes", "broken")).isZero();
  }

  @Test
  void resetsAreCounted() {
    assertThat(value("sluice.session.resets")).isZero();
    db.exec("set @tenant = 1");

    eventually(() -> assertThat(value("sluice.session.resets")).isOne());
  }

  @Test
  void aSlowStatementShowsWhileItRuns() {
    Cancellation stop = Cancellation.create();
    String endless = "select sum(a.x * b.x) from system_range(1, 1e6) a, system_range(1, 1e6) b";
    CompletableFuture<Long> call = CompletableFuture.supplyAsync(() -> db.with(stop).exec(endless));
    try {
      eventually(() -> assertThat(value("sluice.slow_statements")).isOne());
      assertThat(value("sluice.connection.oldest_statement")).isGreaterThanOrEqualTo(1);
    } finally {
      stop.cancel();
    }
    assertThatThrownBy(call::join).hasCauseInstanceOf(CancelledException.class);
    assertThat(value("sluice.connection.oldest_statement")).isZero();
  }

  @Test
  void aForgottenHandleIsAQuietHolderAndThenANotice() {
    Map<String, String> settings = Map.of("name", "leaky", "leakWarningTime", "100ms");
    try (StandaloneDatabase leaky = Database.open("jdbc:h2:mem:leaky", settings);
        SluiceTelemetry observer = SluiceTelemetry.observe(leaky, sdk)) {
      assertThat(value("sluice.notices", "leaky", "leak")).isZero();
      try (Conn unused = leaky.conn()) {
        eventually(() -> assertThat(value("sluice.notices", "leaky", "leak")).isOne());
        assertThat(value("sluice.connection.oldest_hold", "leaky", "quiet"))
            .isGreaterThanOrEqualTo(0.1);
        assertThat(value("sluice.connection.oldest_hold", "leaky", "running")).isZero();
      }
      assertThat(value("sluice.connection.oldest_hold", "leaky", "quiet")).isZero();
    }
  }

  @Test
  void aFailedStatementHasItsSqlState() {
    assertThatThrownBy(() -> db.queryRow("select 1 / ?", Integer.class, 0))
        .isInstanceOf(DatabaseException.class);

    assertThat(asMap(point(OPERATION).getAttributes()))
        .containsEntry("error.type", "22012")
        .containsEntry("db.response.status_code", "22012");
  }

  @Test
  void noVarietyOfStatementsOrErrorsAddsSeriesWithoutEnd() {
    for (int i = 0; i < 300; i++) {
      db.exec("with t" + i + "(n) as (select 1) select n from t" + i);
      String state = "U" + (1000 + i);
      assertThatThrownBy(() -> db.exec("call signal(?, 'no')", state))
          .isInstanceOf(DatabaseException.class);
    }

    assertThat(histogram(OPERATION, "select select t0").getCount()).isOne();
    assertThat(points(OPERATION)).hasSize(Labels.MOST_SUMMARIES + 1 + Labels.MOST_CODES + 1);
    assertThat(histogram(OPERATION, "call signal", "_OTHER").getCount())
        .isEqualTo(300 - Labels.MOST_CODES);
  }

  @Test
  void afterCloseNothingMoreIsReported() {
    db.exec("select 1");
    telemetry.close();
    db.exec("select 1");

    assertThat(histogram(OPERATION).getCount()).isOne();
    assertThat(points("db.client.connection.count")).isEmpty();
  }

  @Test
  void itRunsWithoutAnSdk() {
    try (SluiceTelemetry unused = SluiceTelemetry.observe(db, OpenTelemetry.noop())) {
      db.exec("select 1");
    }

    assertThat(histogram(OPERATION).getCount()).isOne();
  }
}
