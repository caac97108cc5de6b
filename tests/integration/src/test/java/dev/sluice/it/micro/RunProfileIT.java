package dev.sluice.it.micro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.example.BankClient;
import dev.sluice.it.example.Launcher;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.ServerProcess;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The program behind {@code mvn -Prun}. */
class RunProfileIT {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Pattern CURL =
      Pattern.compile("(?m)^ *curl '?(http[^' \\n]+)'?(?: -H 'Content-Type: (.+)' -d '(.+)')?$");

  @Test
  void itServesWhatItPrintsUntilASignalAndLeavesNoProcess() {
    try (ServerProcess launcher = Launcher.start("run")) {
      BankClient bank = new BankClient(launcher.baseUri());
      assertThat(launcher.log()).contains(launcher.baseUri() + "\n");
      assertThat(bank.get("/").body()).contains("<title>Sluice");

      List<MatchResult> commands = CURL.matcher(launcher.log()).results().toList();
      assertThat(commands)
          .hasSize((int) launcher.log().lines().filter(line -> line.contains("curl")).count());
      for (MatchResult curl : commands) {
        BankClient.Reply reply =
            curl.group(3) == null
                ? bank.get(curl.group(1))
                : bank.send("POST", curl.group(1), curl.group(2), curl.group(3)).join();
        assertThat(reply.status()).as(curl.group()).isIn(200, 201);
      }
      assertThat(bank.balances()).startsWith(new BigDecimal("987.50"), new BigDecimal("1012.50"));

      // SIGTERM: a JVM treats it as it does Ctrl-C, which a background job's children ignore.
      List<ProcessHandle> server = launcher.process().descendants().toList();
      launcher.process().destroy();
      assertThat(launcher.process().onExit()).succeedsWithin(PATIENCE);
      assertThat(server).isNotEmpty().noneMatch(ProcessHandle::isAlive);
      assertThat(launcher.log()).doesNotContain("Cannot run");
    }
  }

  @Test
  void aFailedDeploymentEndsItWithTheCauseAndStopsTheServer() throws IOException {
    Path war = Files.copy(Launcher.WAR, Build.scratch("run-broken-war").resolve("bank.war"));
    try (FileSystem archive = FileSystems.newFileSystem(war)) {
      Path descriptor = archive.getPath("WEB-INF/web.xml");
      Files.writeString(descriptor, Files.readString(descriptor).replace(">30s<", ">soon<"));
    }
    int port = Ports.reserve();

    assertThat(failure(String.valueOf(port), war))
        .contains("The deployment failed", "connMaxIdleTime", "soon");
    try (ServerSocket freed = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      assertThat(freed.isBound()).isTrue();
    }
  }

  @Test
  void aBusyPortEndsItWithTheCause() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(failure(" " + taken.getLocalPort() + " ", Launcher.WAR))
          .contains("Port " + taken.getLocalPort() + " is not available", "-Dhttp.port");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"eighty", "0", "65536"})
  void aBadPortEndsItWithTheCause(String port) {
    assertThat(failure(port, Launcher.WAR)).contains("http.port is \"" + port + "\"", "1 to 65535");
  }

  private static String failure(String port, Path war) {
    try (ServerProcess launcher = Launcher.launch("run-failing", port, 0, war)) {
      assertThat(launcher.process().onExit()).succeedsWithin(PATIENCE);
      assertThat(launcher.process().exitValue()).as(launcher.log()).isEqualTo(1);
      assertThat(launcher.log()).doesNotContainPattern(Launcher.RUNNING);
      return launcher.log();
    }
  }
}
