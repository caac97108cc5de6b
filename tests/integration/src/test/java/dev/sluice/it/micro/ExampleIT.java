package dev.sluice.it.micro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Stats;
import dev.sluice.it.appservers.ArquillianMicro;
import dev.sluice.it.example.BankClient;
import dev.sluice.it.example.BankClient.Reply;
import dev.sluice.it.example.HoldingServlet;
import dev.sluice.it.example.Launcher;
import jakarta.json.JsonObject;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The built WAR on the built RAR, as an HTTP client sees it. */
class ExampleIT {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final AtomicInteger PROVOKED_WARNINGS = new AtomicInteger();
  private static final String LIMITS =
      """
      {"maxOpenConns":8,"maxIdleConns":4,"connMaxIdleTime":"PT30S","connMaxLifetime":"PT5M"}
      """;

  @RegisterExtension static final ArquillianMicro SERVER = new ArquillianMicro(List.of());

  private final BankClient bank = new BankClient(SERVER.baseUri().resolve("bank/"));

  @Deployment(testable = false)
  static WebArchive example() {
    return ShrinkWrap.createFromZipFile(WebArchive.class, Launcher.WAR.toFile())
        .addClass(HoldingServlet.class);
  }

  @BeforeEach
  void restoreTheLimits() {
    putLimits(LIMITS).object(200);
  }

  @AfterEach
  void noMoneyOrConnectionWasLostAndNothingOfOursWarnedUnprovoked() {
    assertThat(bank.balances().stream().reduce(BigDecimal.ZERO, BigDecimal::add))
        .isEqualTo("3000.00");
    awaitStat("inUse", 0);
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .untilAsserted(() -> assertThat(SERVER.warningsOfOurs()).hasSize(PROVOKED_WARNINGS.get()));
  }

  @Test
  void transfersAreExactToTheCent() {
    List<BigDecimal> before = bank.balances();

    bank.transfer(1, 2, "0.1").join().object(201);
    bank.transfer(1, 2, "0.200").join().object(201);

    BigDecimal sum = new BigDecimal("0.30");
    assertThat(bank.balances())
        .containsExactly(before.get(0).subtract(sum), before.get(1).add(sum), before.get(2));
  }

  @Test
  void aDatabaseExceptionReachesTheCallerUnwrappedAndRollsBack() {
    String order = "{\"from\":1,\"to\":2,\"amount\":5,\"reference\":\"rent\"}";
    bank.send("POST", "api/transfers", order).join().object(201);
    List<BigDecimal> before = bank.balances();

    // Both balances are updated before the insert fails, and H2 would let that commit.
    Reply again = bank.send("POST", "api/transfers", order.replace("rent", " rent ")).join();

    assertThat(again.error(409)).contains("reference rent");
    assertThat(bank.balances()).isEqualTo(before);
  }

  @Test
  void oppositeTransfersAtOnceAllSucceed() {
    List<BigDecimal> before = bank.balances();

    List<CompletableFuture<Reply>> replies =
        IntStream.range(0, 100).mapToObj(i -> bank.transfer(1 + i % 2, 2 - i % 2, "1")).toList();

    replies.forEach(reply -> reply.join().object(201));
    assertThat(bank.balances()).isEqualTo(before);
  }

  @Test
  void withdrawalsAtOnceNeverOverdraw() {
    String all = bank.balances().get(2).toString();

    List<CompletableFuture<Reply>> replies =
        IntStream.range(0, 16).mapToObj(i -> bank.transfer(3, 2, all)).toList();

    assertThat(replies.stream().map(reply -> reply.join().status()))
        .containsOnly(201, 409)
        .containsOnlyOnce(201);
    assertThat(bank.balances().get(2)).isZero();
    bank.transfer(2, 3, all).join().object(201);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                               | 400 | one JSON object
          [1]                                              | 400 | one JSON object
          {"from":1,                                       | 400 | not valid JSON
          {"from":1,"to":2,"amount":1} x                   | 400 | not valid JSON
          {"from":1,"to":2}                                | 400 | amount must be a number, but is missing
          {"from":null,"to":2,"amount":1}                  | 400 | from must be a number
          {"from":1.5,"to":2,"amount":1}                   | 400 | from must be a whole number
          {"from":1,"to":2,"amount":"ten"}                 | 400 | amount must be a number
          {"from":1,"to":2,"amount":1,"amount":2}          | 400 | amount is given twice
          {"from":1,"to":2,"amount":1,"ref":"a"}           | 400 | Unknown field ref
          {"from":1,"to":2,"amount":1,"reference":" "}     | 400 | reference must have 1 to 64
          {"from":1,"to":1,"amount":1}                     | 400 | different accounts
          {"from":1,"to":2,"amount":0}                     | 400 | above 0
          {"from":1,"to":2,"amount":-1}                    | 400 | above 0
          {"from":1,"to":2,"amount":1.005}                 | 400 | at most 2 decimals
          {"from":1,"to":2,"amount":1e-999999999}          | 400 | at most 2 decimals
          {"from":1,"to":99,"amount":1}                    | 404 | no account 99
          {"from":0,"to":1,"amount":1}                     | 404 | no account 0
          {"from":2,"to":1,"amount":3000.01}               | 409 | Insufficient funds: account 2
          {"from":1,"to":2,"amount":1e999999999}           | 409 | Insufficient funds: account 1
          """)
  void aBadTransferNamesItsCauseAndMovesNothing(String body, int status, String cause) {
    List<BigDecimal> before = bank.balances();

    assertThat(bank.send("POST", "api/transfers", body).join().error(status)).contains(cause);
    assertThat(bank.balances()).isEqualTo(before);
  }

  @Test
  void aWrongPathMethodOrMediaTypeNamesItsCause() {
    assertThat(bank.get("api/accounts/99/statement").error(404)).contains("no account 99");
    assertThat(bank.get("api/accounts/one/statement").error(404)).contains("path");
    assertThat(bank.get("api/transfers").error(405)).contains("Method");
    assertThat(bank.send("POST", "api/transfers", "text/plain", "{}").join().error(415))
        .contains("application/json");
  }

  @Test
  void aStatementAddsUpAndShowsEachTransfersDetails() {
    bank.transfer(1, 3, "7.25").join().object(201);
    String order = "{\"from\": 3, \"to\": 2, \"amount\": 2, \"note\": \"é\", \"tags\": [\"a\"]}";
    int id = bank.send("POST", "api/transfers", order).join().object(201).getInt("id");

    JsonObject statement = bank.get("api/accounts/3/statement").object(200);

    BigDecimal balance = bank.balances().get(2);
    List<JsonObject> entries = statement.getJsonArray("entries").getValuesAs(JsonObject.class);
    JsonObject last = entries.get(entries.size() - 1);
    assertThat(last.getInt("transfer")).isEqualTo(id);
    assertThat(last.getInt("otherAccount")).isEqualTo(2);
    assertThat(last.getJsonObject("details")).hasToString("{\"note\":\"é\",\"tags\":[\"a\"]}");
    assertThat(money(last, "amount")).isEqualTo("-2.00");
    assertThat(money(last, "balance")).isEqualTo(balance);
    JsonObject totals = statement.getJsonObject("totals");
    assertThat(money(totals, "closing")).isEqualTo(balance);
    assertThat(money(totals, "paidIn").subtract(money(totals, "paidOut")))
        .isEqualTo(balance.subtract(money(statement, "opening")));
  }

  @Test
  void thePoolIsStatsUnderItsMethodNames() {
    assertThat(bank.stats().keySet())
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Stats.class.getMethods()).map(Method::getName).toList());
  }

  @Test
  void allFourLimitsChangeLive() {
    putLimits(
            """
            {"maxOpenConns":5,"maxIdleConns":0,"connMaxIdleTime":" pt2s ","connMaxLifetime":"PT0S"}
            """)
        .object(200);

    JsonObject limits = bank.limits();
    assertThat(limits.getString("connMaxIdleTime")).isEqualTo("PT2S");
    assertThat(limits.getString("connMaxLifetime")).isEqualTo("PT0S");
    awaitStat("maxOpen", 5);
    awaitStat("open", 0);
  }

  @Test
  void aPatchChangesOnlyWhatItNamesAndNothingIfOneIsBad() {
    JsonObject limits =
        patchLimits("{\"maxOpenConns\":\"auto\",\"connMaxIdleTime\":\"PT1S\"}").object(200);

    assertThat(limits.toString())
        .isEqualTo(LIMITS.strip().replace(":8", ":\"auto\"").replace("PT30S", "PT1S"));
    assertThat(bank.stats().getBoolean("isMaxOpenAuto")).isTrue();
    assertThat(patchLimits("{\"maxOpenConns\":3,\"connMaxLifetime\":null}").error(400))
        .contains("connMaxLifetime");
    assertThat(bank.limits()).isEqualTo(limits);
    assertThat(putLimits(limits.toString()).object(200)).isEqualTo(limits);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          :4                        | :"many"      | maxIdleConns must be a number or "auto"
          :4                        | :-1          | maxIdleConns must be 0 or more
          :4                        | :2.5         | maxIdleConns must be a whole number
          :4                        | :99999999999 | maxIdleConns must be a whole number
          PT30S                     | soon         | connMaxIdleTime must be an ISO 8601 duration
          PT5M                      | -PT5M        | connMaxLifetime must be between
          ,"connMaxLifetime":"PT5M" | ''           | connMaxLifetime must be a string, but is missing
          """)
  void aBadLimitNamesItsCauseAndChangesNoLimit(String good, String bad, String cause) {
    JsonObject before = bank.limits();

    assertThat(putLimits(LIMITS.replace(":8", ":7").replace(good, bad)).error(400)).contains(cause);
    assertThat(bank.limits()).isEqualTo(before);
  }

  @Test
  void aFullPoolShowsInMetricsAndReadinessAndAnswers503() {
    putLimits(LIMITS.replace(":8", ":2").replace(":4", ":1")).object(200);
    List<CompletableFuture<Reply>> holders =
        IntStream.range(0, 5).mapToObj(i -> bank.send("POST", "hold", "")).toList();
    awaitStat("inUse", 2);
    awaitStat("waiting", 3);

    assertThat(gauge("count", "state=\"used\"")).isEqualTo(2);
    assertThat(gauge("count", "state=\"idle\"")).isZero();
    assertThat(gauge("pending_requests", "")).isEqualTo(3);
    assertThat(gauge("max", "")).isEqualTo(2);
    assertThat(gauge("idle_max", "")).isEqualTo(1);
    CompletableFuture<Reply> statement = bank.send("GET", "api/accounts/1/statement", "");
    PROVOKED_WARNINGS.incrementAndGet();
    assertThat(bank.get("/health/ready").object(503).toString())
        .contains("\"bank\"", "DOWN", "DeadlineExceededException");
    assertThat(statement.join().error(503)).contains("busy");

    holders.forEach(holder -> bank.send("DELETE", "hold", "").join());
    assertThat(holders).allMatch(holder -> holder.join().status() == 200);
    assertThat(bank.get("/health/ready").object(200).toString()).contains("\"bank\"", "UP");
    assertThat(gauge("count", "state=\"used\"")).isZero();
    assertThat(gauge("count", "state=\"idle\"")).isEqualTo(1);
  }

  @Test
  void aBurstEndsByItselfAndASecondIsRefusedMeanwhile() {
    int waitsBefore = bank.stats().getInt("waitCount");

    CompletableFuture<Reply> first = bank.send("POST", "api/pool/burst", "");
    CompletableFuture<Reply> second = bank.send("POST", "api/pool/burst", "");

    assertThat(List.of(first.join().status(), second.join().status()))
        .containsExactlyInAnyOrder(200, 409);
    assertThat(bank.stats().getInt("waitCount")).isGreaterThan(waitsBefore);
  }

  @ParameterizedTest
  @CsvSource({"8", "0"})
  void theDeadlockDrillEndsWithAReportUnderEitherLimit(int maxOpenConns) {
    putLimits(LIMITS.replace(":8", ":" + maxOpenConns)).object(200);

    Reply reply = bank.send("POST", "api/pool/deadlock", "").join();
    PROVOKED_WARNINGS.incrementAndGet();

    assertThat(reply.object(200).getString("report")).contains("bank", "Drills.hoard");
  }

  private Reply putLimits(String json) {
    return bank.send("PUT", "api/pool/limits", json).join();
  }

  private Reply patchLimits(String json) {
    return bank.send("PATCH", "api/pool/limits", json).join();
  }

  private void awaitStat(String name, int expected) {
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .untilAsserted(() -> assertThat(bank.stats().getInt(name)).as(name).isEqualTo(expected));
  }

  private double gauge(String name, String label) {
    List<String> samples =
        bank.get("/metrics?scope=application")
            .body()
            .lines()
            .filter(line -> line.startsWith("db_client_connection_" + name + "{"))
            .filter(line -> line.contains("db_client_connection_pool_name=\"bank\""))
            .filter(line -> line.contains(label))
            .toList();
    assertThat(samples).as("%s %s", name, label).hasSize(1);
    return Double.parseDouble(samples.get(0).replaceFirst(".*} ", ""));
  }

  private static BigDecimal money(JsonObject json, String name) {
    return json.getJsonNumber(name).bigDecimalValue();
  }
}
