package dev.sluice.it.databases.jta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.appservers.PayaraMicro;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.Server;
import dev.sluice.it.scratch.Relay;
import dev.sluice.it.scratch.ScratchMariaDb;
import dev.sluice.it.scratch.ScratchMySql;
import dev.sluice.it.scratch.ScratchPostgres;
import dev.sluice.it.scratch.ScratchServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The round trips of a read and a write in JTA, on Payara Micro, by every face. */
class JtaRoundTripsIT {
  private static final List<String> PROVIDERS = List.of("eclipselink", "hibernate");

  /** Longer than the way from the server to this test, so that a worker's reset is counted late. */
  private static final Duration LAG = Duration.ofMillis(40);

  /** A database, with the round trips that a caller may wait for there, and then all of them. */
  private record Target(String name, ScratchServer server, Relay relay, String expected) {
    Target(String name, ScratchServer server, String expected) {
      this(name, server, new Relay(server.port()), expected);
    }

    Pool pool() {
      return Pool.of(name, server.url(relay.port()))
          .with("user", ScratchServer.USER)
          .with("password", ScratchServer.PASSWORD)
          .with("validateAfterIdle", "1h");
    }
  }

  private final List<Target> targets =
      List.of(
          new Target("postgres", ScratchPostgres.create(), "3, 3"),
          new Target("mariadb", ScratchMariaDb.create(), "3, 3"),
          new Target("mysql", ScratchMySql.create(), "3, 5"));

  @AfterEach
  void stopTheDatabases() throws IOException {
    for (Target target : targets) {
      try (ScratchServer unused = target.server) {
        target.relay.close();
      }
    }
  }

  @Test
  void eachFaceWaitsForThreeAndTheResetRidesWhereItCan() throws Exception {
    targets.forEach(JtaRoundTripsIT::createAccount);
    Map<String, String> expected = new TreeMap<>();
    Map<String, String> counted = new TreeMap<>();
    try (Server server =
        new PayaraMicro("jta-round-trips")
            .libraries(
                targets.stream()
                    .map(target -> Build.jarOf(target.server.driver().getClass()))
                    .toArray(Path[]::new))
            .deploy(application())
            .start()) {
      CheckClient client = new CheckClient(server);
      for (Target target : targets) {
        for (String face : List.of("API", "JDBC", "eclipselink", "hibernate")) {
          expected.put(target.name + " by " + face, target.expected);
          counted.put(
              target.name + " by " + face,
              target.relay.roundTripsOf(
                  LAG,
                  () ->
                      client.call(
                          Duration.ofMinutes(1), Accounts.class, "add", face, target.name)));
        }
        try (Session outside = new JdbcSession(target.server.connect())) {
          assertThat(outside.number("select n from account")).isEqualTo(4 * Relay.RUNS);
        }
      }
    }
    assertThat(counted).containsAllEntriesOf(expected);
  }

  private static void createAccount(Target target) {
    target.server.execute(
        "create table account (id int primary key, n int)",
        "insert into account values (1, 0)",
        target.name.equals("postgres")
            ? "create function fire() returns trigger language plpgsql as 'begin return new; end'; create trigger t before update on account for each row execute function fire()"
            : "create trigger t before update on account for each row set new.n = new.n");
  }

  private CheckWar application() {
    StringBuilder units = new StringBuilder();
    StringBuilder references = new StringBuilder();
    for (Target target : targets) {
      for (String provider : PROVIDERS) {
        units.append(unit(provider, target.name));
        references.append(
            """
            <persistence-context-ref>
              <persistence-context-ref-name>%s/%s</persistence-context-ref-name>
              <persistence-unit-name>%1$s-%2$s</persistence-unit-name>
            </persistence-context-ref>
            """
                .formatted(provider, target.name));
      }
    }
    String file =
        "<persistence xmlns='https://jakarta.ee/xml/ns/persistence' version='3.0'>%s</persistence>";
    return new CheckWar()
        .classes(Accounts.class)
        .packageOf(Face.class)
        .pools(targets.stream().map(Target::pool).toList())
        .declaring(references.toString())
        .with(
            war ->
                war.addAsResource(
                    new StringAsset(file.formatted(units)), "META-INF/persistence.xml"))
        .libraries(
            org.hibernate.Session.class,
            org.hibernate.annotations.common.reflection.XClass.class,
            org.jboss.jandex.Index.class,
            org.antlr.v4.runtime.Parser.class,
            net.bytebuddy.ByteBuddy.class);
  }

  private static String unit(String provider, String pool) {
    return """
        <persistence-unit name="%s-%s">
          <provider>%s</provider>
          <jta-data-source>jdbc/%2$s</jta-data-source>
          <shared-cache-mode>NONE</shared-cache-mode>
          <properties>
            <property name="eclipselink.weaving" value="false"/>
            <property name="hibernate.enhancer.enableDirtyTracking" value="false"/>
            <property name="hibernate.enhancer.enableLazyInitialization" value="false"/>
            <property name="hibernate.transaction.jta.platform" value="SunOne"/>
          </properties>
        </persistence-unit>
        """
        .formatted(
            provider,
            pool,
            provider.equals("hibernate")
                ? "org.hibernate.jpa.HibernatePersistenceProvider"
                : "org.eclipse.persistence.jpa.PersistenceProvider");
  }
}
