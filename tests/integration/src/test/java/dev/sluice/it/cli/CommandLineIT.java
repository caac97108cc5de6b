package dev.sluice.it.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.it.cli.Cli.Result;
import dev.sluice.it.harness.Build;
import jakarta.json.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The built command line, on one JVM by its process id and another by its JMX address. */
class CommandLineIT {
  private static Host local;
  private static Host remote;

  @BeforeAll
  static void start() {
    local = new Host("cli-local", List.of());
    remote = new Host("cli-remote", List.of());
  }

  @AfterAll
  static void stop() {
    try (Host first = local) {
      remote.close();
    }
  }

  /** One instance stands before the command's name and one after, as people may write them. */
  private static Cli startOnBoth(String... command) throws IOException {
    return new Cli(
        Map.of(),
        Stream.of(
                List.of("--pid", local.pid()),
                List.of(command),
                List.of("--jmx", remote.address(), "--timeout", "1m"))
            .flatMap(List::stream)
            .toArray(String[]::new));
  }

  private static Result onBoth(String... command) throws Exception {
    return startOnBoth(command).result();
  }

  private static void awaitStates(String... states) {
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> onBoth("show", "shop", "--json").each("state").equals(List.of(states)));
  }

  @Test
  void listHasARowForEachPoolOfEachInstance() throws Exception {
    assertThat(onBoth("list").exits(0).out().lines())
        .satisfiesExactly(
            row -> assertThat(row).matches("INSTANCE +NAME +STATE +LIMIT +OPEN +IN_USE .* VERSION"),
            row -> assertThat(row).startsWith(local.pid()).contains(PoolHost.ODD_NAME),
            row -> assertThat(row).matches(local.pid() + " +shop +running +8 .*"),
            row -> assertThat(row).startsWith(remote.address()).contains(PoolHost.ODD_NAME),
            row -> assertThat(row).matches(remote.address() + " +shop +running +8 .*"));
  }

  @Test
  void showNamesTheHoldersAndTheirCodeButNoValueAndNoControlCharacter() throws Exception {
    try (AutoCloseable unused = remote.hold()) {
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(Cli.run("show", "shop", "--jmx", remote.address()).exits(0).out())
                      .containsPattern("(?m)^inUse +1$")
                      .containsPattern("HOLDERS\n.*clerk.*a Conn.*select \\?")
                      .containsPattern("CALL_SITES\n.*PoolHost.main")
                      .doesNotContain("private", "\u001b"));
    }
  }

  @Test
  void setChangesOnlyTheGivenLimitsOfThatPoolOnEachInstance() throws Exception {
    List<JsonObject> pools =
        onBoth("set", "shop", "MAXOPENCONNS = Auto", "connMaxLifetime=1h30m", "--json")
            .exits(0)
            .json("pools");
    Result back = onBoth("set", "shop", "maxOpenConns=8").exits(0);

    assertThat(pools)
        .hasSize(2)
        .allSatisfy(
            pool -> {
              assertThat(pool.getBoolean("maxOpenConnsAuto")).isTrue();
              assertThat(pool.getInt("connMaxLifetimeMillis")).isEqualTo(5_400_000);
              assertThat(pool.getInt("connMaxIdleTimeMillis")).isZero();
              assertThat(pool.getJsonObject("replicaReads")).isNotEmpty();
            });
    assertThat(back.out())
        .containsPattern(remote.address() + " +shop +8 .* 5400000 +maxOpenConns at 8");
  }

  @Test
  void drainSucceedsOnlyOnceEveryInstanceIsDrained() throws Exception {
    try {
      Cli patient;
      try (AutoCloseable unused = remote.hold()) {
        await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> onBoth("show", "shop", "--json").each("inUse").contains("1"));
        patient = startOnBoth("drain", "shop", "--wait", "2m", "--json");
        Result hurried = onBoth("drain", "shop", "--wait", "500ms").exits(5);
        assertThat(hurried.err()).contains(remote.address() + ": pool 'shop' is still draining");
        assertThat(patient.isRunning()).isTrue();
      }
      Result drained = patient.result().exits(0);
      assertThat(drained.each("state")).containsExactly("drained", "drained");
      assertThat(drained.each("open")).containsExactly("0", "0");
    } finally {
      assertThat(onBoth("resume", "--all", "--json").exits(0).each("state"))
          .containsOnly("running");
    }
  }

  @Test
  void aDrainThatSomeoneElseEndsFails() throws Exception {
    try (AutoCloseable unused = remote.hold()) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> onBoth("show", "shop", "--json").each("inUse").contains("1"));
      Cli drain = startOnBoth("drain", "shop", "--wait", "1h");
      awaitStates("drained", "draining");
      onBoth("resume", "shop").exits(0);
      assertThat(drain.result().exits(5).err()).contains("is running");
    }
  }

  @Test
  void aSilentInstanceStopsASuspensionButNotAResumption() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      String both = remote.address() + ",127.0.0.1:" + silent.getLocalPort();
      Result refused = Cli.run("suspend", "shop", "--jmx", both, "--timeout=5s", "--json").exits(3);
      assertThat(refused.each("state")).containsExactly("running");
      assertThat(refused.json("problems"))
          .singleElement()
          .asString()
          .contains(":" + silent.getLocalPort(), "no answer within 5.0 s");

      assertThat(
              Cli.run("suspend", "--all", "--jmx", remote.address(), "--json")
                  .exits(0)
                  .each("state"))
          .containsExactly("suspended", "suspended");
      assertThat(
              Cli.run("resume", "--all", "--jmx", both, "--timeout=5s", "--json")
                  .exits(3)
                  .each("state"))
          .containsExactly("running", "running");
    }
  }

  @Test
  void aMistypedNameChangesNoPool() throws Exception {
    Result result = onBoth("drain", "shop", "shpo", "--json").exits(4);

    assertThat(result.each("state")).containsExactly("running", "running");
    assertThat(result.err()).contains("Nothing was changed", "no pool 'shpo'", "shop");
  }

  @Test
  void aProcessThatIsNoJvmIsLeftAlone() throws Exception {
    Process other = new ProcessBuilder("sleep", "300").start();
    try {
      assertThat(Cli.run("list", "--pid", String.valueOf(other.pid())).exits(3).err())
          .contains("no JVM");
      assertThat(other.isAlive()).isTrue();
    } finally {
      other.destroy();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          list                                           | --pid or --jmx
          drain --jmx HOST                               | POOL
          set shop connMaxLifetime=30 --jmx HOST         | needs its unit
          set shop maxOpenConns=-1 --jmx HOST            | whole number
          list --jmx HOST --user ops --password hunter2  | takes no password
          list --jmx ops:hunter2@HOST                    | --password-file
          list --jmx HOST --user ops                     | needs a password
          """)
  void aWrongCommandLineSaysWhyAndQuotesNoPassword(String line, String cause) throws Exception {
    Result result = Cli.run(line.replace("HOST", remote.address()).split(" ")).exits(2);

    assertThat(result.err()).contains(cause).doesNotContain("hunter2");
    assertThat(result.out()).isEmpty();
  }

  @Test
  void aGuardedPortTakesTlsAndAPasswordFromAFileOrTheEnvironmentAndMayRefuseAChange()
      throws Exception {
    Path folder = Build.scratch("cli-secrets");
    Path keys = folder.resolve("keys.p12");
    Process keytool =
        new ProcessBuilder(
                Cli.jdkTool("keytool"),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=test",
                "-ext",
                "san=ip:127.0.0.1",
                "-storepass",
                "changeit",
                "-keystore",
                keys.toString())
            .start();
    assertThat(keytool.waitFor()).isZero();
    List<String> key =
        List.of("-Djavax.net.ssl.keyStore=" + keys, "-Djavax.net.ssl.keyStorePassword=changeit");
    String trust =
        "'-Djavax.net.ssl.trustStore=%s' -Djavax.net.ssl.trustStorePassword=changeit"
            .formatted(keys);
    Path users = Files.writeString(folder.resolve("users"), "ops hunter2\n");
    Path rights = Files.writeString(folder.resolve("rights"), "ops readonly\n");
    Path saved = Files.writeString(folder.resolve("password"), "\uFEFFhunter2\r\n");

    try (Host guarded = new Host("cli-guarded", key, users.toString(), rights.toString())) {
      String[] list = {
        "list", "--tls", "--user", "ops", "--timeout=1m", "--jmx", guarded.address()
      };
      String[] withFile =
          Stream.concat(Stream.of(list), Stream.of("--password-file=" + saved))
              .toArray(String[]::new);

      new Cli(Map.of("JDK_JAVA_OPTIONS", trust), withFile).result().exits(0);
      new Cli(Map.of("JDK_JAVA_OPTIONS", trust, "SLUICE_JMX_PASSWORD", "hunter2"), list)
          .result()
          .exits(0);
      assertThat(
              new Cli(Map.of("JDK_JAVA_OPTIONS", trust, "SLUICE_JMX_PASSWORD", "hunter3"), list)
                  .result()
                  .exits(3)
                  .err())
          .contains("the login failed")
          .doesNotContain("hunter3");

      String[] drain =
          ("drain shop --tls --user ops --timeout=1m --jmx " + guarded.address()).split(" ");
      assertThat(
              new Cli(Map.of("JDK_JAVA_OPTIONS", trust, "SLUICE_JMX_PASSWORD", "hunter2"), drain)
                  .result()
                  .exits(1)
                  .err())
          .contains("refused: Access denied");
    }
  }
}
