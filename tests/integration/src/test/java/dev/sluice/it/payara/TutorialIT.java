package dev.sluice.it.payara;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Database;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the tutorial in an empty folder, with the page's own files, commands and answers. */
class TutorialIT {
  private static final String PAGE = "tutorial.md";
  private static final Pattern EXCHANGE = Pattern.compile("(?m)^\\$ (.*)\n(.*)$");

  private final Path folder = Build.scratch("tutorial");

  @Test
  void itsProjectPassesItsTestsAndAnswersAsThePageShows(@TempDir Path repository) throws Exception {
    Manual page = new Manual(PAGE);
    for (Map.Entry<String, String> file : page.files().entrySet()) {
      save(file.getKey(), file.getValue());
    }
    installInto(repository);
    save(".mvn/maven.config", "--batch-mode\n-Dmaven.repo.local=" + repository);
    List<String> run = new Manual(PAGE, "Run it").blocks("sh");

    // The package phase includes the test phase, so the page's "mvn test" needs no run of its own.
    assertThat(outputOf(run.get(0))).contains("Tests run: 3, Failures: 0, Errors: 0, Skipped: 0");

    int port = Ports.reserve();
    ProcessBuilder start = shell(run.get(1).replace("8080", Integer.toString(port)));
    try (ServerProcess server = ServerProcess.launch(start, folder.resolve("server.log"), port)) {
      server.awaitLog(Pattern.compile("ready in"));
      List<MatchResult> exchanges =
          EXCHANGE.matcher(String.join("", page.blocks("console"))).results().toList();
      assertThat(exchanges).isNotEmpty();
      for (MatchResult exchange : exchanges) {
        assertThat(outputOf(exchange.group(1).replace("8080", Integer.toString(port))))
            .as(exchange.group(1))
            .isEqualTo(exchange.group(2));
      }
      assertThat(server.log()).doesNotContain("SEVERE");
    }
  }

  /**
   * Stands in for {@code mvn install}, which would change the developer's own local repository. The
   * new one holds the built API, and links to the developer's for every other group.
   */
  private static void installInto(Path repository) throws IOException {
    Path own = Build.jarOf(Test.class);
    while (!Files.isDirectory(own.resolve("org/junit"))) {
      own = own.getParent();
    }
    try (Stream<Path> groups = Files.list(own)) {
      for (Path group : groups.filter(each -> !each.endsWith("dev")).toList()) {
        Files.createSymbolicLink(repository.resolve(group.getFileName()), group);
      }
    }
    Path installed =
        Files.createDirectories(repository.resolve("dev/sluice/sluice-adapter/" + Build.version()));
    String name = "sluice-adapter-" + Build.version();
    Path jar = Build.jarOf(Database.class);
    Files.copy(jar, installed.resolve(name + ".jar"));
    Files.copy(jar.resolveSibling(".flattened-pom.xml"), installed.resolve(name + ".pom"));
  }

  private void save(String name, String content) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, content);
  }

  private String outputOf(String script) throws IOException, InterruptedException {
    Process process = shell(script).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as("%s%n%s", script, output).isZero();
    return output;
  }

  private ProcessBuilder shell(String script) {
    ProcessBuilder shell = new ProcessBuilder("sh", "-ec", script).directory(folder.toFile());
    shell.environment().put("SLUICE", Build.root().toString());
    // These options only shorten a JVM's start.
    shell.environment().put("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    return shell;
  }
}
