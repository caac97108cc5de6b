package dev.sluice.it.databases.telemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.it.appservers.PayaraMicro;
import dev.sluice.it.example.BankClient;
import dev.sluice.it.example.Launcher;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.ServerProcess;
import dev.sluice.it.scratch.Relay;
import dev.sluice.it.scratch.ScratchPostgres;
import dev.sluice.it.scratch.ScratchServer;
import io.prometheus.jmx.JavaAgent;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionFactory;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * The example on PostgreSQL, seen through both OpenTelemetry and the JMX exporter. Prometheus alone
 * says what ails it, by the shipped alert rules.
 */
class DiagnosisIT {
  private static final String FIRING =
      "ALERTS{alertstate='firing', db_client_connection_pool_name='bank'}";

  private static Relay network;
  private static Prometheus prometheus;
  private static ServerProcess server;
  private static BankClient bank;
  private static int transfers;

  @BeforeAll
  static void start() throws IOException {
    ScratchPostgres postgres = ScratchPostgres.shared();
    postgres.execute("create schema diagnosis");
    network = new Relay(postgres.port());
    int metricsPort = Ports.reserve();
    int exporterPort = Ports.reserve();
    String exporter =
        "-javaagent:%s=127.0.0.1:%d:%s"
            .formatted(
                Build.jarOf(JavaAgent.class),
                exporterPort,
                Prometheus.RULES.resolveSibling("jmx-exporter.yml"));
    PayaraMicro micro = new PayaraMicro("diagnosis");
    String url =
        "%s?currentSchema=diagnosis&amp;password=%s"
            .formatted(postgres.url(network.port()), ScratchServer.PASSWORD);
    server =
        micro
            .jvmOptions("-Dmetrics.port=" + metricsPort, exporter)
            .libraries(Build.jarOf(postgres.driver().getClass()))
            .deploy(exampleOn(url, micro.directory().resolve("bank.war")))
            .start();
    prometheus = new Prometheus(metricsPort, exporterPort);
    bank = new BankClient(server.baseUri().resolve("bank/"));
    patiently().until(() -> prometheus.values("up").equals(List.of(1.0, 1.0)));
  }

  private static Path exampleOn(String url, Path war) throws IOException {
    ShrinkWrap.createFromZipFile(WebArchive.class, Launcher.WAR.toFile())
        .addClass(FaultServlet.class)
        .as(ZipExporter.class)
        .exportTo(war.toFile());
    try (FileSystem archive = FileSystems.newFileSystem(war)) {
      Path descriptor = archive.getPath("WEB-INF/web.xml");
      Files.writeString(
          descriptor,
          Files.readString(descriptor)
              .replaceFirst("jdbc:h2:[^<]*", url)
              .replace(">sa<", ">" + ScratchServer.USER + "<"));
    }
    return war;
  }

  @AfterAll
  static void stop() throws IOException {
    try (Relay relay = network;
        Prometheus scraper = prometheus;
        ServerProcess micro = server) {
      ScratchPostgres.shared().execute("drop schema diagnosis cascade");
    }
  }

  @Test
  void aStatementHasItsEntriesOnPostgresToo() {
    String order = "{\"from\":3,\"to\":2,\"amount\":1.5,\"tags\":[\"rent\"]}";
    transfer(order);

    assertThat(bank.get("api/accounts/3/statement").object(200).get("entries").toString())
        .contains("\"amount\":-1.50", "\"details\":{\"tags\":[\"rent\"]}", "\"otherAccount\":2");
  }

  @Test
  void prometheusHasTheDocumentedSeriesAndNoValue() {
    transfer("{\"from\":1,\"to\":2,\"amount\":1,\"reference\":\"private\"}");

    patiently()
        .untilAsserted(
            () ->
                assertThat(prometheus.labels("__name__", "{db_client_connection_pool_name='bank'}"))
                    .contains(
                        "db_client_connection_count",
                        "db_client_connection_max",
                        "db_client_connection_idle_max",
                        "db_client_connection_pending_requests",
                        "db_client_connection_timeouts_total",
                        "db_client_connection_create_time_seconds_bucket",
                        "db_client_connection_wait_time_seconds_bucket",
                        "db_client_connection_use_time_seconds_bucket",
                        "sluice_transaction_duration_seconds_bucket",
                        "sluice_borrow_failures_total",
                        "sluice_connection_closes_total"));
    patiently()
        .untilAsserted(
            () ->
                assertThat(
                        prometheus.values(
                            """
                            db_client_operation_duration_seconds_count{db_query_summary='update account',
                              db_system_name='postgresql', db_namespace='sluice',
                              server_address='127.0.0.1', server_port='%d'}
                            """
                                .formatted(network.port())))
                    .containsExactly(2.0 * transfers));
    assertThat(prometheus.everything())
        .contains("bank")
        .doesNotContain("private", ScratchServer.PASSWORD);
  }

  @Test
  void eachSeriesOfTheJmxExporterEqualsOneOfOpenTelemetryOnceThePoolIsQuiet() {
    String ofThePool = "db_client_connection_pool_name='bank', __name__!~'sluice_version|ALERTS.*'";
    patiently()
        .untilAsserted(
            () -> {
              Map<String, Double> jmx = prometheus.series("jmx", ofThePool);
              Map<String, Double> openTelemetry = prometheus.series("opentelemetry", ofThePool);
              assertThat(jmx).hasSize(20);
              assertThat(openTelemetry.keySet()).containsAll(jmx.keySet());
              // OpenTelemetry's histograms begin only when the application starts to observe.
              jmx.keySet().removeIf(series -> series.contains("_seconds_count"));
              assertThat(openTelemetry).containsAllEntriesOf(jmx);
            });
    assertThat(prometheus.labels("version", "sluice_version")).containsExactly(Build.version());
  }

  @Test
  void eachOfFourFaultsRaisesItsOwnAlertAndNoOtherFromBothSources() {
    assertThat(prometheus.labels("alertname", FIRING)).isEmpty();

    diagnosis(
        "SluiceConnectionLeak",
        () -> post("fault/leak"),
        1,
        "GET",
        "api/accounts",
        () -> post("fault/mend"));
    diagnosis("SluiceSlowStatements", () -> {}, 2, "POST", "fault/slow", () -> {});
    diagnosis("SluicePoolExhausted", () -> {}, 24, "POST", "fault/brief", () -> {});
    diagnosis(
        "SluiceDatabaseUnavailable", network::refuse, 2, "GET", "api/accounts", network::heal);
  }

  /** Causes a fault under so many callers, and mends it once an alert fires for both jobs. */
  private void diagnosis(
      String expected, Runnable cause, int callers, String method, String path, Runnable mend) {
    Set<String> fired = new HashSet<>();
    Callable<Boolean> isQuiet =
        () -> {
          List<String> firing = prometheus.labels("alertname", FIRING);
          fired.addAll(firing);
          return firing.isEmpty();
        };
    cause.run();
    try (Callers unused = new Callers(callers, () -> bank.send(method, path, "").join())) {
      patiently()
          .alias(expected)
          .until(() -> !isQuiet.call() && prometheus.labels("job", FIRING).size() == 2);
    }
    mend.run();
    try (Callers unused = new Callers(1, () -> bank.get("api/accounts"))) {
      patiently().alias("the end of " + expected).until(isQuiet);
    }
    assertThat(fired).containsExactly(expected);
  }

  private static void transfer(String order) {
    bank.send("POST", "api/transfers", order).join().object(201);
    transfers++;
  }

  private static void post(String path) {
    assertThat(bank.send("POST", path, "").join().status()).isEqualTo(200);
  }

  private static ConditionFactory patiently() {
    return await().pollInterval(Duration.ofMillis(100)).atMost(Duration.ofSeconds(40));
  }

  /** Threads that each repeat a request, with a short pause, until they are closed. */
  private static final class Callers implements AutoCloseable {
    private final ScheduledExecutorService threads;

    Callers(int count, Runnable request) {
      threads = Executors.newScheduledThreadPool(count);
      for (int i = 0; i < count; i++) {
        Future<?> unused = threads.scheduleWithFixedDelay(request, 0, 50, TimeUnit.MILLISECONDS);
      }
    }

    @Override
    public void close() {
      threads.shutdown();
      patiently().until(threads::isTerminated);
    }
  }
}
