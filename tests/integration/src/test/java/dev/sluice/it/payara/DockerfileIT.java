package dev.sluice.it.payara;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Carries out the manual's Dockerfile without Docker, with a folder in place of the image. */
class DockerfileIT {
  /** It has the characters that mean something to a shell, to XML or to Payara's commands. */
  private static final String PASSWORD = "tr1cky p:a=s\"s<&>\\w$HOME#`d";

  private final Path scratch = Build.scratch("dockerfile");

  @Test
  void thePoolTakesEverySettingFromTheEnvironment() throws Exception {
    RemotePostgres database =
        new RemotePostgres("create user contained password '%s'".formatted(PASSWORD));
    int port = Ports.reserve();
    Path temporary = Files.createDirectory(scratch.resolve("tmp"));
    ProcessBuilder container = build();
    container
        .environment()
        .putAll(
            Map.of(
                "HTTP_ADDRESS",
                "127.0.0.1",
                "HTTP_PORT",
                Integer.toString(port),
                "POOL_SIZE",
                "7",
                "SLUICE_URL",
                database.url(),
                "SLUICE_USER",
                "contained",
                "SLUICE_PASSWORD",
                PASSWORD,
                "SLUICE_CONN_MAX_LIFETIME",
                "30m",
                "SLUICE_DRIVER_PROPERTIES",
                "ApplicationName=from the environment",
                "TMPDIR",
                temporary.toString(),
                "JDK_JAVA_OPTIONS",
                "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + temporary));

    try (ServerProcess server = ServerProcess.launch(container, scratch.resolve("log"), port)) {
      server.awaitLog(Pattern.compile("ready in"));

      assertThat(server.log()).doesNotContainPattern("Boot Command \\S+ failed");
      assertThat(
              new CheckClient(server, "shop").call(Duration.ofMinutes(5), PoolProbe.class, "look"))
          .isEqualTo("contained, from the environment, 7, PT30M");
      try (Stream<Path> files = Files.walk(scratch)) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          if (!file.toString().matches(".*\\.(jar|war|class)")) {
            assertThat(Files.readString(file, ISO_8859_1).contains("tr1cky"))
                .as("the password is in %s", file)
                .isFalse();
          }
        }
      }
    }
  }

  /** Follows the instructions, and returns the command of a container that has yet to start. */
  private ProcessBuilder build() throws IOException {
    Map<String, String> page = new Manual("recipes.md", "Payara Micro in a container").files();
    Map<String, Path> context =
        Map.of(
            "payara-micro.jar", Build.payaraMicro(),
            "postgresql.jar", Build.jarOf(org.postgresql.Driver.class),
            "sluice.rar", Build.rar(),
            "shop.war", new CheckWar().classes(PoolProbe.class).writeTo(scratch),
            "start.sh", Files.writeString(scratch.resolve("start.sh"), page.get("start.sh")));
    Path image = Files.createDirectory(scratch.resolve("image"));
    ProcessBuilder container = new ProcessBuilder().directory(image.toFile());
    container.environment().keySet().retainAll(List.of("PATH"));
    for (String line : page.get("Dockerfile").lines().toList()) {
      List<String> words = List.of(line.replaceAll("[\\[\\]\",]", "").split(" "));
      List<String> arguments = words.subList(1, words.size());
      switch (words.get(0)) {
        case "FROM", "WORKDIR", "USER" -> {} // The test has its own JDK, folder and user.
        case "COPY" -> {
          for (String name : arguments.subList(0, arguments.size() - 1)) {
            Files.copy(context.get(name), image.resolve(name));
          }
        }
        case "ENV" ->
            arguments.stream()
                .map(pair -> pair.split("=", 2))
                .forEach(pair -> container.environment().put(pair[0], pair[1]));
        case "CMD" -> container.command(arguments);
        default -> throw new AssertionError("This test cannot carry out: " + line);
      }
    }
    return container;
  }
}
