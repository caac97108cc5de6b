package dev.sluice.it.payara;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.sluice.it.browser.Chromium;
import dev.sluice.it.example.BankClient;
import dev.sluice.it.example.BankClient.Reply;
import dev.sluice.it.example.HoldingServlet;
import dev.sluice.it.example.Launcher;
import dev.sluice.it.example.PoolPage;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.ServerProcess;
import dev.sluice.it.scratch.Relay;
import jakarta.json.JsonObject;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The example's page in Chromium. Screenshots go to {@code target/screenshots}. */
class ExamplePageIT {
  private static final int PHONE = 390;
  private static final int DESKTOP = 1280;
  private static final Pattern POSITIVE = Pattern.compile("^[1-9][0-9]*$");
  private static final String INVITATION = "Press “Show me”";

  // One script each, as the page replaces the chart at each sample. An area's points run out and
  // back.
  private static final String RISES_SOMEWHERE =
      """
      series => [...document.querySelector(`#chart .${series}`).points]
          .some((point, i, all) => point.y !== all.at(-1 - i).y)
      """;
  private static final String UNREADABLE_LABELS =
      """
      chart => [...chart.querySelectorAll("text")].filter(label => {
        const [box, frame] = [label.getBoundingClientRect(), chart.getBoundingClientRect()];
        return box.height < 12 || box.left < frame.left || box.right > frame.right;
      }).map(label => label.textContent)
      """;

  private static final String LIMIT_IS_INSIDE =
      """
      chart => [...chart.querySelectorAll(".limit, .limit + text")]
          .every(part => part.getBoundingClientRect().top >= chart.getBoundingClientRect().top)
      """;

  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest(name = "{0} pixels")
  @ValueSource(ints = {PHONE, DESKTOP})
  private @interface AtBothWidths {}

  private static Path war;
  private static ServerProcess server;
  private static Chromium chromium;
  private static BankClient bank;

  @BeforeAll
  static void start() {
    war = Build.scratch("example-page-war").resolve("bank.war");
    ShrinkWrap.createFromZipFile(WebArchive.class, Launcher.WAR.toFile())
        .addClass(HoldingServlet.class)
        .as(ZipExporter.class)
        .exportTo(war.toFile());
    PlaywrightAssertions.setDefaultAssertionTimeout(30_000);
    server = launch(Ports.reserve());
    chromium = Chromium.open();
    server.awaitLog(Launcher.RUNNING);
    bank = new BankClient(server.baseUri());
  }

  private static ServerProcess launch(int port) {
    return Launcher.launch("example-page", String.valueOf(port), port, war);
  }

  @AfterAll
  static void stop() {
    try (ServerProcess unused = server) {
      chromium.close();
    }
  }

  @BeforeEach
  void setTheLimits() {
    String limits =
        """
        {"maxOpenConns":8,"maxIdleConns":4,"connMaxIdleTime":"PT90.5S","connMaxLifetime":"PT1H5M"}
        """;
    bank.send("PUT", "api/pool/limits", limits).join().object(200);
  }

  @Test
  void eachLessonShowsItsLimitAtWorkInViewAndLeavesTheFocusOnItsButton() {
    try (PoolPage desktop = open(DESKTOP)) {
      try (PoolPage phone = open(PHONE)) {
        showMe(phone, "maxOpenConns");
        assertThat(phone.stat("waiting")).hasText(POSITIVE);
        assertThat(phone.stat("inUse")).hasText("3");
        assertThat(phone.find("#chart")).containsText("maxOpenConns 3");
        awaitTheLesson(phone, "maxOpenConns");

        showMe(phone, "maxIdleConns");
        awaitTheLesson(phone, "maxIdleConns");
        assertThat(phone.stat("idle")).hasText("2");
        assertThat(phone.find("circle.maxIdleClosed").last()).isVisible();
      }

      showMe(desktop, "connMaxIdleTime");
      awaitTheLesson(desktop, "connMaxIdleTime");
      assertThat(desktop.stat("open")).hasText("0");
      assertThat(desktop.stat("maxIdleTimeClosed")).hasText(POSITIVE);

      showMe(desktop, "connMaxLifetime");
      assertThat(desktop.find("circle.maxLifetimeClosed").last()).isVisible();
      desktop.screenshot("pool-page");
      for (String series : List.of("open", "inUse", "idle", "waiting")) {
        assertThat(desktop.tab().evaluate(RISES_SOMEWHERE, series)).as(series).isEqualTo(true);
      }
      awaitTheLesson(desktop, "connMaxLifetime");
      assertThat(desktop.stat("maxLifetimeClosed")).hasText(Pattern.compile("^[1-9][0-9]+$"));
    }
  }

  @AtBothWidths
  void aTimeMeansWhatWasTypedOrIsRefused(int width) {
    try (PoolPage page = open(width)) {
      assertThat(page.field("connMaxIdleTime")).hasValue("1m30.5s");
      assertThat(page.field("connMaxLifetime")).hasValue("1h5m");

      for (String unclear : List.of("1,5", "1,5s", "15", "-5m", "5 months", "", "0.1ms", "366d")) {
        page.enter("connMaxIdleTime", unclear);
        assertThat(page.message("connMaxIdleTime")).hasClass("message problem");
      }
      assertThat(page.changesSent()).isEmpty();

      Map.of(
              "5m",
              "PT5M",
              "2h",
              "PT2H",
              "1.5 S",
              "PT1.5S",
              "250ms",
              "PT0.25S",
              "1d 30m",
              "PT24H30M",
              "0",
              "PT0S")
          .forEach(
              (typed, meant) -> {
                page.save("connMaxIdleTime", typed);
                assertThat(bank.limits().getString("connMaxIdleTime")).as(typed).isEqualTo(meant);
              });
    }
  }

  @AtBothWidths
  void aRefusedValueIsMarkedAndTheOtherFieldsStillSave(int width) {
    try (PoolPage page = open(width)) {
      page.enter("connMaxLifetime", "1,5");
      page.assertWhollyInView(page.message("connMaxLifetime"));
      page.enter("maxOpenConns", "99999999999");
      assertThat(page.message("maxOpenConns")).containsText("must be a whole number up to");
      page.assertWhollyInView(page.message("maxOpenConns"));

      page.field("maxIdleConns").fill("5");
      page.field("maxIdleConns").blur();
      assertThat(page.message("maxIdleConns")).hasText("Saved.");
      page.awaitAFreshView();

      assertThat(bank.limits().toString())
          .contains("\"maxOpenConns\":8", "\"maxIdleConns\":5", "PT1H5M");
      assertThat(page.find("[aria-invalid=true]")).hasCount(2);
      assertThat(page.field("connMaxLifetime")).hasValue("1,5");
      assertThat(page.field("connMaxLifetime"))
          .hasAccessibleDescription("Use a point and a unit, as in 1.5s.");
      page.assertNothingIsCutOffAtTheSide();
      page.screenshot("refused");

      page.save("maxOpenConns", "6");
      page.field("connMaxLifetime").press("Escape");
      assertThat(page.field("connMaxLifetime")).hasValue("1h5m");
      assertThat(page.find("[aria-invalid=true]")).hasCount(0);
    }
  }

  @Test
  void eachTabSendsOnlyItsOwnChangeAndShowsTheOthers() {
    try (PoolPage phone = open(PHONE);
        PoolPage desktop = open(DESKTOP)) {
      desktop.field("connMaxLifetime").fill("2h");
      phone.save("maxOpenConns", "6");
      assertThat(desktop.field("maxOpenConns")).hasValue("6");
      desktop.field("connMaxLifetime").press("Enter");

      assertThat(phone.field("connMaxLifetime")).hasValue("2h");
      assertThat(bank.limits().getInt("maxOpenConns")).isEqualTo(6);
      assertThat(phone.changesSent()).containsExactly("{\"maxOpenConns\":6}");
      assertThat(desktop.changesSent())
          .singleElement()
          .asString()
          .matches("\\{\"connMaxLifetime\":[^,]*");
    }
  }

  @AtBothWidths
  void aLimitGoesToAutoAndBackAndSaysWhatIsInForce(int width) {
    try (PoolPage page = open(width)) {
      page.find("#maxOpenConns-auto").check();
      page.save("maxIdleConns", "auto");

      assertThat(page.find("#maxIdleConns-auto")).isChecked();
      assertThat(page.field("maxOpenConns")).hasValue("auto");
      assertThat(page.find("#maxOpenConns-force")).containsText("maxOpenConns=auto at");
      JsonObject stats = bank.stats();
      assertThat(page.find("#maxOpenConns-force"))
          .hasText("In force: " + stats.getString("limitReason") + ".");
      assertThat(page.find("#maxIdleConns-force"))
          .containsText(Pattern.compile("In force: \\d+, since auto"));
      page.screenshot("auto");

      page.find("#maxOpenConns-auto").uncheck();
      assertThat(page.find("#maxOpenConns-force"))
          .hasText("In force: maxOpenConns at " + stats.getInt("maxOpen") + ".");
      page.save("maxIdleConns", "30");
      assertThat(page.find("#maxIdleConns-auto")).not().isChecked();
      assertThat(page.find("#maxIdleConns-force"))
          .hasText("In force: %d, since no more may be open.".formatted(stats.getInt("maxOpen")));
    }
  }

  @AtBothWidths
  void aSlowClickOnTheAutoBoxOrItsLabelDoesWhatTheBoxShowedAndKeepsATypedNumber(int width) {
    try (PoolPage page = open(width)) {
      for (String part : List.of("#maxOpenConns-auto", "label:has(#maxOpenConns-auto)")) {
        page.field("maxOpenConns").fill("7");
        page.clickSlowly(page.find(part));
        assertThat(page.find("#maxOpenConns-force")).containsText("maxOpenConns=auto at");
        assertThat(page.message("maxOpenConns")).hasText("Saved.");

        page.field("maxOpenConns").fill("5");
        page.clickSlowly(page.find(part));
        assertThat(page.message("maxOpenConns")).hasText("Saved.");
        page.awaitAFreshView();
        assertThat(bank.limits().get("maxOpenConns")).hasToString("5");
        assertThat(page.find("#maxOpenConns-auto")).not().isChecked();
      }
    }
  }

  @AtBothWidths
  void aSlowClickStartsALessonWhateverWasTypedAndItsLineLastsUntilALimitChanges(int width) {
    try (PoolPage page = open(width)) {
      page.field("maxIdleConns").fill("many");
      page.clickSlowly(page.showMe("maxIdleConns"));
      assertThat(page.field("maxIdleConns")).hasValue("2");
      page.awaitTheDrill();
      assertThat(page.status()).containsText("maxIdleConns is 2");

      page.field("maxOpenConns").fill("6");
      page.clickSlowly(page.showMe("maxOpenConns"));
      assertThat(page.field("maxOpenConns")).hasValue("3");
      page.awaitTheDrill();
      assertThat(page.status()).containsText("maxOpenConns is 3");

      page.save("maxOpenConns", "9");
      assertThat(page.status()).containsText(INVITATION);
    }
  }

  @Test
  void aLessonThatIsRefusedChangesNoLimit() {
    try (PoolPage page = open(DESKTOP)) {
      JsonObject before = bank.limits();
      CompletableFuture<Reply> burst = bank.send("POST", "api/pool/burst", "");
      assertThat(page.stat("inUse")).hasText(POSITIVE);
      page.showMe("connMaxLifetime").press("Enter");

      assertThat(page.status()).containsText("Try again when it ends");
      burst.join().object(200);
      assertThat(bank.limits()).isEqualTo(before);
    }
  }

  @AtBothWidths
  void theLimitsLineStaysInTheChartOfAQuietPool(int width) {
    try (PoolPage page = open(width)) {
      for (String limit : List.of("30", "63", "5000")) {
        page.save("maxOpenConns", limit);
        assertThat(page.find("#chart")).containsText("maxOpenConns " + limit);
        assertThat(page.find("#chart").evaluate(LIMIT_IS_INSIDE)).as(limit).isEqualTo(true);
      }
    }
  }

  @AtBothWidths
  void theDeadlockReportIsInViewAndUncutAndLeavesTheFocusOnItsButton(int width) {
    try (PoolPage page = open(width)) {
      Locator button = page.find("#deadlock");
      button.press("Space");

      assertThat(page.find("#report")).containsText("Drills.hoard");
      page.assertWhollyInView(page.find("#deadlock-report h2"));
      assertThat(page.find("#report")).isInViewport();
      assertThat(page.find("#deadlock-report"))
          .containsText("with that limit they only deadlock later");
      page.assertNothingIsCutOffAtTheSide();
      page.awaitTheDrill();
      assertThat(button).isFocused();
      page.screenshot("deadlock");
    }
  }

  @Test
  void aBurstsCallsAddUpAndASecondTabSeesWhyItMustWait() throws IOException {
    try (PoolPage phone = open(PHONE);
        PoolPage desktop = open(DESKTOP)) {
      long served = calls(desktop, "served");
      long failed = calls(desktop, "failed");
      long waited = calls(desktop, "waited");
      phone.find("#deadlock").focus();
      desktop.find("#burst").press("Enter");
      assertThat(desktop.stat("inUse")).hasText("8");
      phone.tab().keyboard().press("Enter");

      assertThat(phone.status()).containsText("Try again when it ends");
      phone.assertWhollyInView(phone.status());
      assertThat(desktop.status()).containsText("The burst is over");
      assertThat(desktop.find("#burst")).isFocused();
      for (PoolPage page : List.of(phone, desktop)) {
        assertThat(page.stat("idle")).hasText("4");
        page.awaitAFreshView();
        long got = calls(page, "served") - served;
        assertThat(desktop.status()).containsText(". " + got + " calls got a connection");
        assertThat(calls(page, "waited") - waited)
            .isBetween(1L, got + calls(page, "failed") - failed);
        assertThat(page.find("#calls dt"))
            .hasText(new String[] {"Got one", "Gave up or failed", "Of both, waited in line"});
        assertThat(page.find("[data-wait=p99]"))
            .hasText(Pattern.compile("^([1-9]\\d\\d ms|\\d+\\.\\d s)$"));
        assertThat(page.find("#call-sites td:has-text('Drills.borrowUntil')"))
            .hasText("Drills.borrowUntil(Drills.java:" + lineThatBorrows() + ")");
        assertThat(page.find("#holders .gone")).isVisible();
        assertThat(page.find("#holders tbody")).containsText("select count(*) from account");
      }
    }
  }

  @AtBothWidths
  void aHoldersStatementIsShownAsTextAndWithoutItsValues(int width) {
    try (PoolPage page = open(width)) {
      CompletableFuture<Reply> holder = bank.send("POST", "hold", "");
      try {
        Locator row = page.find("#holders tbody tr");
        assertThat(row.locator("[data-label='Latest statement']"))
            .hasText("select ? as \"" + HoldingServlet.MARKUP + "\"");
        assertThat(row.locator("[data-label=Thread]")).containsText("http");
        assertThat(row.locator("[data-label=Session]")).hasText(POSITIVE);
        assertThat(row.locator("[data-label=State]")).hasText("quiet");
        assertThat(row.locator("[data-label='Call site']")).containsText("HoldingServlet.doPost");
        assertThat(page.find("td *")).hasCount(0);
        assertThat(page.find("#holders .gone")).isHidden();
        assertThat(page.find("#holders")).containsText("are “not sampled” until");
        page.assertNothingIsCutOffAtTheSide();
        page.screenshot("holder");
      } finally {
        bank.send("DELETE", "hold", "").join();
      }
      assertThat(holder.join().status()).isEqualTo(200);
      assertThat(page.find("#holders .gone")).isVisible();
      assertThat(page.find("#holders tbody tr")).containsText("HoldingServlet.doPost");
    }
  }

  @Test
  void aFrozenServerIsNoticedAndTheNoticeClearsByItself() throws IOException {
    try (Relay network = new Relay(server.baseUri().getPort());
        PoolPage phone =
            new PoolPage(chromium, URI.create("http://127.0.0.1:" + network.port() + "/"), PHONE);
        PoolPage desktop = new PoolPage(chromium, URI.create(phone.tab().url()), DESKTOP)) {
      phone.find("footer").scrollIntoViewIfNeeded();

      network.silence();
      List.of(phone, desktop).forEach(page -> page.assertWhollyInView(page.find("#offline")));

      network.heal();
      List.of(phone, desktop).forEach(page -> assertThat(page.find("#offline")).isHidden());
    }
  }

  @Test
  void aRestartLeavesNoRawOrStaleStatus() {
    try (PoolPage phone = open(PHONE);
        PoolPage desktop = open(DESKTOP)) {
      showMe(desktop, "maxOpenConns");

      server.kill();
      phone.find("#burst").click();
      for (PoolPage page : List.of(phone, desktop)) {
        page.assertWhollyInView(page.find("#offline"));
      }
      assertThat(phone.status()).hasText("The server did not answer.");

      server.close();
      server = launch(server.baseUri().getPort());
      server.awaitLog(Launcher.RUNNING);
      for (PoolPage page : List.of(phone, desktop)) {
        assertThat(page.find("#offline")).isHidden();
        assertThat(page.status()).containsText(INVITATION);
        assertThat(page.field("maxOpenConns")).hasValue("8");
        assertThat(page.field("connMaxLifetime")).hasValue("5m");
        page.awaitTheDrill();
      }
    }
  }

  private static PoolPage open(int width) {
    return new PoolPage(chromium, server.baseUri(), width);
  }

  private static void showMe(PoolPage page, String limit) {
    page.showMe(limit).press("Enter");
    assertThat(page.status()).containsText(limit + " is");
  }

  private static void awaitTheLesson(PoolPage page, String limit) {
    page.assertWhollyInView(page.find("#live"));
    assertThat(page.showMe(limit)).isFocused();
    page.awaitTheDrill();
    assertThat(page.showMe(limit)).isFocused();
    assertThat(page.find("#chart")).containsText("maxOpenConns");
    assertThat(page.find("#chart").evaluate(UNREADABLE_LABELS)).isEqualTo(List.of());
  }

  private static long lineThatBorrows() throws IOException {
    Path drills =
        Build.root().resolve("example-ear/war/src/main/java/dev/sluice/example/pool/Drills.java");
    return 1
        + Files.readAllLines(drills).stream()
            .takeWhile(line -> !line.contains("db.with(end).conn()"))
            .count();
  }

  private static long calls(PoolPage page, String which) {
    return Long.parseLong(page.find("[data-calls=" + which + "]").textContent());
  }
}
