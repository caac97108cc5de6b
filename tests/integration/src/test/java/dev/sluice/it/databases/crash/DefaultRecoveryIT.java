package dev.sluice.it.databases.crash;

import static dev.sluice.it.databases.crash.Transfers.Pools.ANNOTATIONS;
import static dev.sluice.it.databases.crash.Transfers.Pools.DOMAINS;
import static dev.sluice.it.databases.crash.Transfers.Stop.AFTER_THE_DECISION;
import static dev.sluice.it.databases.crash.Transfers.Stop.AFTER_THE_LAST_AGENT;
import static dev.sluice.it.databases.crash.Transfers.Stop.BEFORE_THE_DECISION;
import static dev.sluice.it.databases.crash.Transfers.Stop.BETWEEN_THE_COMMITS;
import static dev.sluice.it.databases.crash.Transfers.Stop.IN_A_STRANGERS_LAST_AGENT;
import static dev.sluice.it.databases.crash.Transfers.Stop.IN_THE_LAST_AGENT;
import static dev.sluice.it.databases.crash.Transfers.Stop.NOWHERE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.appservers.PayaraMicro;
import dev.sluice.it.databases.crash.Ledgers.Ledger;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Payara Micro halts in two-phase commit with no recovery set up, and restarts with no traffic. */
class DefaultRecoveryIT {
  private static final String SERVICE = "set configs.config.server-config.transaction-service.";

  private final Ledgers ledgers = new Ledgers();
  private ServerProcess server;

  @AfterEach
  void stop() {
    try (ledgers) {
      if (server != null) {
        server.kill();
      }
    }
  }

  @Test
  void theDomainsPoolsAgreeAndALastAgentsOutcomeIsNotGuessed() throws Exception {
    PayaraMicro micro =
        ledgers.micro("crash-domain").deploy(ledgers.onDomainPools().classes(StrangersPool.class));
    server = micro.start();
    ledgers.crash(server, DOMAINS, Transfers.Stop.values());
    ledgers.awaitState(
        Ledger.of(
            2,
            NOWHERE,
            BETWEEN_THE_COMMITS,
            IN_THE_LAST_AGENT,
            IN_A_STRANGERS_LAST_AGENT,
            AFTER_THE_LAST_AGENT),
        Ledger.of(6, NOWHERE));

    server = micro.start();

    server.awaitLog(Pattern.compile("(?s)('paid'[^\\n]*last agent[^\\n]*by hand.*){2}"));
    Ledger onPostgres =
        Ledger.of(
            0,
            NOWHERE,
            AFTER_THE_DECISION,
            BETWEEN_THE_COMMITS,
            IN_THE_LAST_AGENT,
            IN_A_STRANGERS_LAST_AGENT,
            AFTER_THE_LAST_AGENT);
    Ledger onMariaDb =
        Ledger.of(2, NOWHERE, AFTER_THE_DECISION, BETWEEN_THE_COMMITS, AFTER_THE_LAST_AGENT);
    ledgers.awaitState(onPostgres, onMariaDb);
  }

  @Test
  void annotatedPoolsAgreeAsTheirApplicationsComeBackOverSeveralStarts() throws Exception {
    PayaraMicro micro = ledgers.micro("crash-annotations");
    Path other = Ledgers.otherApplication(micro.directory());
    server = micro.deploy(Ledgers.onItsOwnPool()).deploy(other).start();
    ledgers.crash(
        server, ANNOTATIONS, BEFORE_THE_DECISION, AFTER_THE_DECISION, BETWEEN_THE_COMMITS);
    Ledger agreed = Ledger.of(0, AFTER_THE_DECISION, BETWEEN_THE_COMMITS);

    server = micro.keepOnlyTheLog().deploy(new CheckWar().classes(ComponentsPool.class)).start();
    ledgers.awaitState(agreed, Ledger.of(3));
    server.kill();

    // The server's own recovery finds no pool, and forgets its decisions.
    micro.keepOnlyTheLog().preBoot(SERVICE + "automatic-recovery=true");
    server = micro.deploy(other).start();
    ledgers.awaitState(agreed, agreed);
  }

  @Test
  void ifTheServerCutsItsLogBeforeTheAdapterStartsOnlyWhatIsKnownIsFinished() throws Exception {
    PayaraMicro micro = ledgers.micro("crash-cut-log");
    server = micro.deploy(ledgers.onDomainPools()).start();
    ledgers.crash(server, DOMAINS, AFTER_THE_DECISION, BETWEEN_THE_COMMITS);

    micro.keepOnlyTheLog().preBoot(SERVICE + "automatic-recovery=true");
    server = micro.deploy(ledgers.withDescriptor()).start();

    server
        .awaitLog(Pattern.compile("'paid'.*no longer.*by hand"))
        .awaitLog(Pattern.compile("'defined-paying'.*no longer.*by hand"));
    ledgers.awaitState(Ledger.of(1, BETWEEN_THE_COMMITS), Ledger.of(1, BETWEEN_THE_COMMITS));
  }

  @Test
  void onAVersionThatIsNotTestedTheLogRollsNothingBack() throws Exception {
    PayaraMicro micro = ledgers.micro("crash-other-version");
    Files.writeString(
        Files.createDirectories(micro.directory().resolve("root/config/branding"))
            .resolve("other.properties"),
        "abbrev_product_name=Other\nbased_on=Payara Micro\nupdate_version=99\n");
    server = micro.deploy(ledgers.onDomainPools()).start();
    ledgers.crash(server, DOMAINS, BEFORE_THE_DECISION, AFTER_THE_DECISION);

    server = micro.start();

    server.awaitLog(Pattern.compile("(?s)(stays prepared[^\\n]*not tested[^\\n]*by hand.*){2}"));
    ledgers.awaitState(Ledger.of(1, AFTER_THE_DECISION), Ledger.of(1, AFTER_THE_DECISION));
  }

  @Test
  void onAThrowAwayRootTwoPhasesAreRefused() throws Exception {
    assertRefuses(ledgers.micro("crash-no-root").withoutRootDir(), "--rootDir");
  }

  @Test
  void withoutATransactionLogTwoPhasesAreRefused() throws Exception {
    String setting = "disable-distributed-transaction-logging";
    assertRefuses(
        ledgers.micro("crash-no-log").preBoot(SERVICE + "property." + setting + "=true"), setting);
  }

  private void assertRefuses(PayaraMicro micro, String setting) throws Exception {
    List<Pool> demos =
        Stream.of(ledgers.onPostgres("demo1"), ledgers.onMariaDb("demo2"))
            .map(pool -> pool.with("allowUnrecoverableXa", "true"))
            .toList();
    server = micro.deploy(ledgers.onDomainPools().pools(demos)).start();

    for (String pools : List.of("paying,paid", "local,paid", "demo1,paid")) {
      assertThat(write(pools)).contains("rolled back", setting, "allowUnrecoverableXa=true");
    }
    assertThat(write("paid,stranger")).contains("rolled back");
    assertThat(server.log()).containsPattern("'paid'.*" + setting);
    for (String pools : List.of("paid", "local", "demo1,demo2")) {
      assertThat(write(pools)).isEmpty();
    }
    ledgers.awaitState(Ledger.of(0, "local", "demo1,demo2"), Ledger.of(0, "paid", "demo1,demo2"));
  }

  private String write(String pools) throws Exception {
    return new CheckClient(server).call(Ledgers.PATIENCE, Transfers.class, "write", pools);
  }
}
