package dev.sluice.it.databases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.appservers.PayaraMicro;
import dev.sluice.it.databases.cases.RowsCases;
import dev.sluice.it.databases.cases.SecretCases;
import dev.sluice.it.databases.rig.Engine;
import dev.sluice.it.databases.rig.Layout;
import dev.sluice.it.databases.rig.Schema;
import dev.sluice.it.databases.rig.Site;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.Server;
import dev.sluice.it.runner.Cases;
import dev.sluice.it.runner.CasesIn;
import dev.sluice.it.scratch.Relay;
import dev.sluice.it.scratch.ScratchMariaDb;
import dev.sluice.it.scratch.ScratchPostgres;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;

/** Runs the database cases in one Payara Micro, on PostgreSQL, MariaDB and H2. */
class DatabasesIT {
  private static Server server;
  private static CheckClient client;

  @BeforeAll
  static void start() throws Exception {
    PayaraMicro micro = new PayaraMicro("databases");
    Layout.place(Engine.POSTGRES, ScratchPostgres.shared(), Ports.reserve());
    Layout.place(Engine.MARIADB, ScratchMariaDb.shared(), Ports.reserve());
    Layout.placeFiles(micro.directory());
    // A driver may take a URL's password for a host name, which must not reach a name server.
    Path hosts =
        Files.writeString(
            micro.directory().resolve("hosts"),
            "127.0.0.1 localhost " + InetAddress.getLocalHost().getHostName());
    server =
        micro
            .jvmOptions(Layout.jvmOptions())
            .jvmOptions(
                RowsCases.HEAP, "-Duser.timezone=America/St_Johns", "-Djdk.net.hosts.file=" + hosts)
            .libraries(
                Build.jarOf(org.postgresql.Driver.class),
                Build.jarOf(org.mariadb.jdbc.Driver.class))
            .deploy(
                Cases.war(DatabasesIT.class)
                    .packageOf(Relay.class)
                    .packageOf(Site.class)
                    .pools(Layout.pools()))
            .start();
    client = new CheckClient(server);
    client.call(Duration.ofMinutes(1), Schema.class, "create");
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      // A MariaDB that a case restarted is the server's child, and would end with it.
      ScratchMariaDb.shared().stop();
      server.close();
      ScratchMariaDb.shared().start();
      assertThat(server.log().lines().filter(line -> line.contains(SecretCases.SECRET)))
          .as("lines of the server's log with a password")
          .isEmpty();
    }
  }

  @CasesIn("dev.sluice.it.databases.cases")
  Stream<DynamicTest> cases(Cases cases) {
    return cases.on(client);
  }
}
