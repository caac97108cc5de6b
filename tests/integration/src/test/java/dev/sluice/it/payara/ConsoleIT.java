package dev.sluice.it.payara;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.browser.Chromium;
import dev.sluice.it.harness.Build;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** An operator sets Sluice up in the real admin console. */
class ConsoleIT extends OnPayaraServer {
  private static final String POOL = "bank-pool";
  private static final int CALLERS = 6;

  private final BankClient bank = new BankClient(domain);

  @Test
  void aPoolMadeAndResizedInTheConsoleServesTheEarUnderItsNewLimit() throws Exception {
    RemoteH2 database = new RemoteH2();
    try (Chromium chromium = Chromium.open()) {
      AdminConsole console = new AdminConsole(chromium.newPage(), domain.console());
      console.deploy(Build.rar());
      console.createPool(
          POOL,
          4,
          Map.of("url", database.url(), "user", RemoteH2.USER, "password", "mistyped-secret"));
      // A default that the console copied would stay when a later version has a better one.
      assertThat(domain.asadmin("get resources.connector-connection-pool." + POOL + ".property.*"))
          .contains("property.url=")
          .doesNotContain("maxWait", "maxIdleConns");
      console.createResource("jdbc/bank", POOL);
      assertThat(console.ping(POOL))
          .contains("Wrong user name or password")
          .doesNotContain("mistyped-secret");

      assertThat(console.setProperty(POOL, "password", RemoteH2.PASSWORD)).contains("saved");
      assertThat(console.ping(POOL)).isEqualTo("Ping Succeeded");
      console.deploy(BankClient.EAR);
      transferUnderLimit(database, 4);

      assertThat(console.setMaxSize(POOL, 2)).contains("saved");
      transferUnderLimit(database, 2);
    }
    assertThat(database.column("select balance from account order by id"))
        .containsExactly("988.00", "1012.00", "1000.00");
  }

  /** Holds the transfers up at a row lock, so that those with a connection can be counted. */
  private void transferUnderLimit(RemoteH2 database, int limit) throws Exception {
    List<Future<String>> transfers;
    try (Connection unused = database.lock("account")) {
      transfers = Stream.generate(() -> callers.submit(bank::transfer)).limit(CALLERS).toList();
      eventually()
          .untilAsserted(
              () -> {
                assertThat(bank.stats())
                    .contains("\"inUse\":" + limit, "\"waiting\":" + (CALLERS - limit));
                assertThat(database.blockedSessions()).isEqualTo(limit);
              });
      assertThat(database.sessions()).hasSize(limit);
    }
    for (Future<String> transfer : transfers) {
      transfer.get();
    }
  }
}
