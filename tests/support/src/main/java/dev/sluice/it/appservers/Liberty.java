package dev.sluice.it.appservers;

import static java.util.stream.Collectors.joining;

import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.Restartable;
import dev.sluice.it.harness.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Sets up and starts an Open Liberty server. */
public final class Liberty {
  public static final String ADAPTER = Template.named("liberty-adapter.xml").text();

  /** A copy of the checks whose resource references are shareable, as they are by default. */
  public static final String SHAREABLE_ROOT = "shareable";

  private static final Pattern READY_OR_FAILED = Pattern.compile("CWWKF0011I|\\[ERROR");

  private Liberty() {}

  public static String pool(Pool pool) {
    String properties =
        pool.properties().entrySet().stream()
            .map(p -> "\n      %s=\"%s\"".formatted(p.getKey(), attribute(p.getValue())))
            .collect(joining());
    String signOn =
        pool.signOn()
            .map(
                login ->
                    "  <containerAuthData user=\"%s\" password=\"%s\"/>\n"
                        .formatted(login.user(), login.password()))
            .orElse("");
    return Template.named("liberty-pool.xml")
        .with(pool)
        .with("properties", properties)
        .with("signOn", signOn)
        .text();
  }

  public static String application(String archive, String libraries) {
    return Template.named("liberty-application.xml")
        .with("archive", archive)
        .with("libraries", libraries)
        .text();
  }

  public static Restartable start(String name, Applications applications) throws IOException {
    Path home = Build.scratch(name);
    Domain.unpack(Build.target().resolve("servers/liberty.zip"), home);
    Path directory = home.resolve("usr/servers/defaultServer");
    Place.SERVER_LIB.writeTo(directory.resolve("drivers"));
    applications.copyDriversTo(directory.resolve("drivers"));
    Place.NAMED_BY_APPLICATION.writeTo(directory.resolve("lib/global"));

    Path apps = Files.createDirectories(directory.resolve("apps"));
    Files.copy(Build.rar(), apps.resolve("sluice.rar"));
    Applications.writeWar(applications.checks().oneResourceForAPool(), apps, SHAREABLE_ROOT);
    applications.checks().unshareable().writeTo(apps);
    applications.writeProbeEar(apps);

    int port = Ports.reserve();
    Files.write(
        directory.resolve("server.xml"),
        List.of(
            "<server>",
            Template.named("liberty-test.xml").with("port", port).text(),
            ADAPTER,
            applications.pools().stream().map(Liberty::pool).collect(joining()),
            application("checks.war", "drivers"),
            application(SHAREABLE_ROOT + ".war", "drivers"),
            application("probe.ear", "global"),
            "</server>"));
    Files.writeString(directory.resolve("bootstrap.properties"), "command.port=-1\n");
    Files.write(
        directory.resolve("jvm.options"),
        List.of("-Xmx768m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));

    ProcessBuilder run = new ProcessBuilder("sh", "bin/server", "run").directory(home.toFile());
    run.environment().put("JAVA_HOME", System.getProperty("java.home"));
    ServerProcess server =
        ServerProcess.launch(run, home.resolve("server.log"), port).awaitLog(READY_OR_FAILED);
    if (server.log().contains("[ERROR")) {
      throw server.abandon("started with errors");
    }
    return server;
  }

  private static String attribute(String value) {
    return value.replace("&", "&amp;").replace("<", "&lt;").replace("\"", "&quot;");
  }
}
