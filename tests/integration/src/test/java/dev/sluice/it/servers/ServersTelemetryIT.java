package dev.sluice.it.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.it.appservers.PayaraMicro;
import dev.sluice.it.example.BankClient;
import dev.sluice.it.example.Launcher;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.ServerProcess;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Span.SpanKind;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The example, with the server's own MicroProfile Telemetry set up as the manual says. */
class ServersTelemetryIT {
  @Test
  void payara6ExportsSpansAndMetrics() throws IOException {
    check(new PayaraMicro("telemetry-6"));
  }

  @Test
  void payara7ExportsSpansAndMetrics() throws IOException {
    check(
        new PayaraMicro("telemetry-7")
            .jar(Build.target().resolve("servers/payara-micro-7.jar"))
            .jdk(PayaraMicro7IT.jdk25()));
  }

  private static void check(PayaraMicro micro) throws IOException {
    try (OtlpCollector collector = new OtlpCollector();
        ServerProcess server =
            micro
                .jvmOptions(
                    "-Dotel.sdk.disabled=false",
                    "-Dotel.traces.exporter=otlp",
                    "-Dotel.metrics.exporter=otlp",
                    "-Dotel.logs.exporter=none",
                    "-Dotel.exporter.otlp.protocol=http/protobuf",
                    "-Dotel.exporter.otlp.endpoint=" + collector.endpoint(),
                    "-Dotel.bsp.schedule.delay=100",
                    "-Dotel.metric.export.interval=500")
                .deploy(Launcher.WAR)
                .start()) {
      new BankClient(server.baseUri().resolve("bank/")).transfer(1, 2, "12.34").join().object(201);

      await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> checkTheTransfer(collector));
    }
  }

  private static void checkTheTransfer(OtlpCollector collector) {
    List<Span> requests =
        collector.spans.stream()
            .filter(span -> span.getKind() == SpanKind.SPAN_KIND_SERVER)
            .toList();
    assertThat(requests).hasSize(1);
    assertThat(collector.spans)
        .filteredOn(span -> span.getKind() == SpanKind.SPAN_KIND_CLIENT)
        .allMatch(span -> span.getTraceId().equals(requests.get(0).getTraceId()))
        .allMatch(span -> span.getParentSpanId().equals(requests.get(0).getSpanId()))
        .map(Span::getName)
        .containsSubsequence(
            "select account", "update account", "update account", "insert transfer");
    assertThat(collector.spans.toString()).contains("update account set").doesNotContain("12.34");

    assertThat(collector.latestMetrics)
        .containsKeys("db.client.connection.count", "db.client.operation.duration");
    assertThat(
            collector
                .latestMetrics
                .get("db.client.operation.duration")
                .getHistogram()
                .getDataPoints(0)
                .getExplicitBoundsList())
        .startsWith(0.001, 0.005);
  }
}
