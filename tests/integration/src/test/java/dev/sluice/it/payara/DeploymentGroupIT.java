package dev.sluice.it.payara;

import static dev.sluice.it.databases.crash.Transfers.Stop.AFTER_THE_DECISION;
import static dev.sluice.it.databases.crash.Transfers.Stop.AFTER_THE_LAST_AGENT;
import static dev.sluice.it.databases.crash.Transfers.Stop.BEFORE_THE_DECISION;
import static dev.sluice.it.databases.crash.Transfers.Stop.IN_THE_LAST_AGENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.appservers.Applications;
import dev.sluice.it.appservers.Instance;
import dev.sluice.it.cli.Cli;
import dev.sluice.it.databases.crash.Ledgers;
import dev.sluice.it.databases.crash.Ledgers.Ledger;
import dev.sluice.it.databases.crash.Transfers;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Pool;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Follows the recipe for a deployment group, on two instances. One test, since they are slow to
 * start.
 */
class DeploymentGroupIT extends OnPayaraServer {
  private static final Path FILES = Build.scratch("payara-group");
  private static final Path WAR = Applications.writeWar(UpgradeIT.plainWar(), FILES, "shop");

  private final RemotePostgres database = new RemotePostgres(Teller.SCHEMA);
  private final RemotePostgres next = new RemotePostgres(Teller.SCHEMA);
  private final List<Instance> instances = new ArrayList<>();

  @Test
  void aWindowAndAnUpgradeFailNoRequestAndAPeerRecoversWithoutGuessing() throws Exception {
    try {
      instances.add(new Instance(domain, "shop1"));
      instances.add(new Instance(domain, "shop2"));
      follow("Set the group up");
      maintainAndUpgradeUnderLoad();
      recoverForAnInstanceThatHasDied();
    } finally {
      for (String application : List.of("shop", "checks", "--cascade=true sluice")) {
        domain.attempt("undeploy --target domain " + application);
      }
      for (String pool : List.of("shop", "paying", "paid", "local")) {
        domain.attempt("delete-connector-connection-pool --cascade=true " + pool + "-pool");
      }
      domain.attempt("delete-deployment-group shops");
      domain.attempt("delete-password-alias shop-password");
      instances.forEach(Instance::close);
    }
  }

  private void maintainAndUpgradeUnderLoad() throws Exception {
    List<Load> loads = new ArrayList<>();
    for (Instance instance : instances) {
      CheckClient client = new CheckClient(instance, "shop");
      loads.add(
          new Load(callers, label -> client.call(PATIENCE, PlainTeller.class, "write", label)));
    }

    for (String section : List.of("A maintenance window", "An upgrade of the adapter")) {
      loads.forEach(Load::awaitProgress);
      follow(section);
    }
    loads.forEach(Load::awaitProgress);
    assertThat(database.sessions()).isEmpty();
    assertThat(next.column(Teller.WHOLE)).isNotEmpty();

    // Left to itself, Payara would ignore a change that comes after an upgrade.
    follow("A maintenance window", database);
    loads.forEach(Load::awaitProgress);
    assertThat(next.sessions()).isEmpty();

    List<String> acknowledged = new ArrayList<>();
    for (Load load : loads) {
      load.finish();
      assertThat(load.failures).isEmpty();
      acknowledged.addAll(load.acknowledged);
    }
    assertThat(
            Stream.of(database.column(Teller.WHOLE), next.column(Teller.WHOLE))
                .flatMap(List::stream))
        .containsExactlyInAnyOrderElementsOf(acknowledged);
  }

  private void recoverForAnInstanceThatHasDied() throws Exception {
    try (Ledgers ledgers = new Ledgers()) {
      CheckWar application = ledgers.onDomainPools();
      for (Pool pool : application.pools()) {
        domain.create(pool);
        domain.asadmin("create-resource-ref --target shops " + pool.jndiName());
      }
      domain.asadmin("deploy --target shops '" + application.writeTo(FILES) + "'");
      ledgers.crash(
          instances.get(0),
          Transfers.Pools.DOMAINS,
          BEFORE_THE_DECISION,
          AFTER_THE_DECISION,
          IN_THE_LAST_AGENT,
          AFTER_THE_LAST_AGENT);

      follow("Recovery for an instance that has died");

      ledgers.awaitState(
          Ledger.of(0, AFTER_THE_DECISION, IN_THE_LAST_AGENT, AFTER_THE_LAST_AGENT),
          Ledger.of(1, AFTER_THE_DECISION, AFTER_THE_LAST_AGENT));
      eventually()
          .untilAsserted(
              () ->
                  assertThat(instances.get(1).log())
                      .containsPattern("'paid'.*last agent.*by hand"));
    }
  }

  private void follow(String section) throws Exception {
    follow(section, next);
  }

  private void follow(String section, RemotePostgres movedTo) throws Exception {
    List<String> script = new Manual("recipes.md", section).script();
    assertThat(script).isNotEmpty();
    for (String line : script) {
      String command =
          RecipesIT.withLogin(line.substring(line.indexOf(' ') + 1), database)
              .replace("jdbc:postgresql://db2/shop", movedTo.url())
              .replace("jdbc/shop", "jdbc/live")
              .replace("sluice.rar", "'" + Build.rar() + "'")
              .replace("shop.war", "'" + WAR + "'")
              .replace("/shared/shop1", instances.get(0).directory().toString())
              .replace(
                  "$INSTANCES",
                  "--timeout 1m --jmx "
                      + instances.get(0).jmxAddress()
                      + ","
                      + instances.get(1).jmxAddress());
      if (line.startsWith("sluice")) {
        Cli.run(command.split(" +", -1)).exits(0);
      } else {
        domain.asadmin(command);
      }
    }
  }
}
