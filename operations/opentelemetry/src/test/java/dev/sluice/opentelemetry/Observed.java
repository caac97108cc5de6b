package dev.sluice.opentelemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.StandaloneDatabase;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.DoublePointData;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.data.PointData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;

/** A pool of one connection on H2, which reports to an SDK in memory. */
abstract class Observed {
  final InMemoryMetricReader metrics = InMemoryMetricReader.create();
  final InMemorySpanExporter spans = InMemorySpanExporter.create();
  final OpenTelemetrySdk sdk =
      OpenTelemetrySdk.builder()
          .setMeterProvider(SdkMeterProvider.builder().registerMetricReader(metrics).build())
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(spans))
                  .build())
          .build();
  final StandaloneDatabase db =
      Database.open(
          "jdbc:h2:mem:shop;PASSWORD=url-secret",
          Map.of("name", "orders", "user", "sa", "maxOpenConns", "1", "maxIdleConns", "1"));
  final SluiceTelemetry telemetry = SluiceTelemetry.observe(db, sdk);

  @AfterEach
  void close() {
    try (sdk;
        db;
        telemetry) {
      assertThat(db.stats().inUse()).isZero();
    }
  }

  static void eventually(ThrowingRunnable assertion) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(assertion);
  }

  static Map<String, Object> asMap(Attributes attributes) {
    Map<String, Object> map = new HashMap<>();
    attributes.forEach((AttributeKey<?> key, Object value) -> map.put(key.getKey(), value));
    return map;
  }

  /** Returns the points of a metric that have all of these among their attributes' values. */
  List<PointData> points(String name, String... labels) {
    return metrics.collectAllMetrics().stream()
        .filter(metric -> metric.getName().equals(name))
        .map(MetricData::getData)
        .<PointData>flatMap(data -> data.getPoints().stream())
        .filter(point -> point.getAttributes().asMap().values().containsAll(List.of(labels)))
        .toList();
  }

  PointData point(String name, String... labels) {
    List<PointData> points = points(name, labels);
    assertThat(points).as("%s %s", name, List.of(labels)).hasSize(1);
    return points.get(0);
  }

  HistogramPointData histogram(String name, String... labels) {
    return (HistogramPointData) point(name, labels);
  }

  double value(String name, String... labels) {
    PointData point = point(name, labels);
    return point instanceof LongPointData whole
        ? (double) whole.getValue()
        : ((DoublePointData) point).getValue();
  }

  /** Runs {@code call} on this thread, while another holds the connection for at least so long. */
  void behindAHolder(Duration hold, Runnable call) {
    CompletableFuture<Void> holder =
        CompletableFuture.runAsync(
            () -> {
              try (Conn unused = db.conn()) {
                eventually(() -> assertThat(db.stats().waiting()).isOne());
                long since = System.nanoTime();
                eventually(
                    () -> assertThat(System.nanoTime() - since).isGreaterThan(hold.toNanos()));
              }
            });
    eventually(() -> assertThat(db.holders()).hasSize(1));
    call.run();
    holder.join();
  }
}
