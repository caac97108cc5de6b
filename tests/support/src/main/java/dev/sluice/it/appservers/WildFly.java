package dev.sluice.it.appservers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.Restartable;
import dev.sluice.it.harness.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jboss.shrinkwrap.api.asset.StringAsset;

/** Sets up and starts a standalone WildFly. */
public final class WildFly {
  public static final String ADAPTER = Template.named("wildfly-adapter.cli").text();
  public static final String MANIFEST = "Dependencies: deployment.sluice.rar";

  private static final Pattern STARTED = Pattern.compile("WFLYSRV002[56]");

  private WildFly() {}

  public static String pool(Pool pool) {
    return Template.named("wildfly-pool.cli").with(pool).text()
        + pool.properties().entrySet().stream()
            .map(
                property ->
                    "./connection-definitions=%s/config-properties=%s:add(value=\"%s\")\n"
                        .formatted(pool.name(), property.getKey(), property.getValue()))
            .collect(joining())
        + recovery(pool);
  }

  /** WildFly recovers only a pool that has a login for it. */
  private static String recovery(Pool pool) {
    return Boolean.parseBoolean(pool.properties().get("xa"))
            && pool.properties().containsKey("user")
        ? Template.named("wildfly-recovery.cli")
            .with(pool)
            .with("user", pool.properties().get("user"))
            .with("password", pool.properties().get("password"))
            .text()
        : "";
  }

  public static Restartable start(String name, Applications applications, String... properties)
      throws IOException, InterruptedException {
    Path home = Build.scratch(name);
    Domain.unpack(Build.target().resolve("servers/wildfly.zip"), home);
    Path drivers = home.resolve("standalone/drivers");
    Place.SERVER_LIB.writeTo(drivers);
    applications.copyDriversTo(drivers);
    Place.SECOND_SERVER_LIB.writeTo(home);
    Place.NAMED_BY_APPLICATION.writeTo(home);
    configure(home, applications.pools());

    Path deployments = home.resolve("standalone/deployments");
    Files.copy(Build.rar(), deployments.resolve("sluice.rar"));
    Place.DEPLOYED.writeTo(deployments);
    prepare(applications.checks().namingTheCdiExtension(), "");
    prepare(applications.probe(), ", driver.named services, deployment.deployed.jar services");
    applications.checks().writeTo(deployments);
    applications.writeProbeEar(deployments);

    int port = Ports.reserve();
    ProcessBuilder run =
        script(
            home,
            "standalone.sh",
            "-b=127.0.0.1",
            "-bmanagement=127.0.0.1",
            "-Djboss.http.port=" + port,
            "-Djboss.management.http.port=" + Ports.reserve());
    run.command().addAll(List.of(properties));
    ServerProcess server =
        ServerProcess.launch(run, home.resolve("server.log"), port).awaitLog(STARTED);
    if (server.log().contains("WFLYSRV0026")) {
      throw server.abandon("started with errors");
    }
    return server;
  }

  private static void prepare(CheckWar war, String moreDependencies) {
    war.lookupPrefix("java:/")
        .with(archive -> archive.setManifest(new StringAsset(MANIFEST + moreDependencies + "\n")));
  }

  /** Runs the commands on an embedded server, which opens no port. */
  private static void configure(Path home, List<Pool> pools)
      throws IOException, InterruptedException {
    Files.writeString(
        home.resolve("setup.cli"),
        "embed-server\n"
            + Template.named("wildfly-test.cli").text()
            + ADAPTER
            + pools.stream().map(WildFly::pool).collect(joining()));
    Path log = home.resolve("setup.log");
    Process cli =
        script(home, "jboss-cli.sh", "--file=setup.cli")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    assertThat(cli.waitFor()).as(Files.readString(log)).isZero();
  }

  private static ProcessBuilder script(Path home, String name, String... arguments) {
    List<String> command = new ArrayList<>(List.of("sh", "bin/" + name));
    command.addAll(List.of(arguments));
    ProcessBuilder script = new ProcessBuilder(command).directory(home.toFile());
    script.environment().put("JAVA_HOME", System.getProperty("java.home"));
    script.environment().put("JBOSS_HOME", home.toString());
    script
        .environment()
        .put(
            "JAVA_OPTS",
            "-Xmx768m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.net.preferIPv4Stack=true");
    return script;
  }
}
