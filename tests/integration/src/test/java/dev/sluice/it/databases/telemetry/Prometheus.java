package dev.sluice.it.databases.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.it.example.BankClient;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.ServerProcess;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Debian's {@code prometheus} on loopback, with the shipped rules and two seconds for a minute. */
final class Prometheus implements AutoCloseable {
  static final Path RULES = Build.root().resolve("operations/prometheus/alerts.yml");

  private final ServerProcess process;
  private final BankClient http;

  /** Starts to scrape two loopback ports, as the jobs "opentelemetry" and "jmx". */
  Prometheus(int openTelemetry, int jmxExporter) throws IOException {
    Path directory = Build.scratch("prometheus");
    Files.writeString(
        directory.resolve("alerts.yml"),
        Files.readString(RULES)
            .replace("[2m]", "[4s]")
            .replace("for: 1m", "for: 2s")
            .replace("> 60", "> 2"));
    Files.writeString(
        directory.resolve("prometheus.yml"),
        """
        global: {scrape_interval: 500ms, evaluation_interval: 250ms}
        rule_files: [alerts.yml]
        scrape_configs:
          - job_name: opentelemetry
            static_configs: [{targets: ['127.0.0.1:%d']}]
          - job_name: jmx
            static_configs: [{targets: ['127.0.0.1:%d']}]
        """
            .formatted(openTelemetry, jmxExporter));
    int port = Ports.reserve();
    ProcessBuilder command =
        new ProcessBuilder(
                "prometheus",
                "--config.file=prometheus.yml",
                "--storage.tsdb.path=data",
                "--web.listen-address=127.0.0.1:" + port)
            .directory(directory.toFile());
    process =
        ServerProcess.launch(command, directory.resolve("log"), port)
            .awaitLog(Pattern.compile("ready to receive web requests"));
    http = new BankClient(process.baseUri());
  }

  /** Returns each series of a query's result, with its labels under {@code metric}. */
  private List<JsonObject> query(String promql) {
    return http.get("api/v1/query?query=" + URLEncoder.encode(promql, UTF_8))
        .object(200)
        .getJsonObject("data")
        .getJsonArray("result")
        .getValuesAs(JsonObject.class);
  }

  List<String> labels(String label, String promql) {
    return query(promql).stream()
        .map(series -> series.getJsonObject("metric").getString(label))
        .distinct()
        .toList();
  }

  /**
   * Returns the value of each series in a job, by its name and the labels that the job has given.
   */
  Map<String, Double> series(String job, String matchers) {
    Map<String, Double> all = new TreeMap<>();
    for (JsonObject series : query("{job='%s', %s}".formatted(job, matchers))) {
      Map<String, JsonValue> labels = new TreeMap<>(series.getJsonObject("metric"));
      labels.keySet().removeIf(label -> label.matches("job|instance|otel_scope_.*"));
      all.put(labels.toString(), Double.valueOf(series.getJsonArray("value").getString(1)));
    }
    return all;
  }

  /** Returns every scraped series as text. */
  String everything() {
    return query("{job=~'.+'}").toString();
  }

  List<Double> values(String promql) {
    return query(promql).stream()
        .map(series -> Double.valueOf(series.getJsonArray("value").getString(1)))
        .toList();
  }

  @Override
  public void close() {
    process.close();
  }
}
