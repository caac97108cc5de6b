package dev.sluice.it.example;

import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.ServerProcess;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Runs RunExample.java with the arguments that {@code mvn -Prun} gives it. */
public final class Launcher {
  /** The example as built. */
  public static final Path WAR = Build.root().resolve("example-ear/war/target/bank.war");

  /** The last line that a successful start prints. */
  public static final Pattern RUNNING = Pattern.compile("Ctrl-C stops it");

  private Launcher() {}

  /** Starts the example on a free port, and waits until it is up. */
  public static ServerProcess start(String name) {
    int port = Ports.reserve();
    return launch(name, String.valueOf(port), port, WAR).awaitLog(RUNNING);
  }

  /** Returns at once. The result's log is what the user would see. */
  public static ServerProcess launch(String name, String typedPort, int port, Path war) {
    Path directory = Build.scratch(name);
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            Build.root().resolve("example-ear/run/src/main/java/RunExample.java").toString(),
            typedPort,
            Build.payaraMicro().toString(),
            Build.rar().toString(),
            war.toString(),
            directory.resolve("a checkout with spaces").toString());
    return ServerProcess.launch(command, directory.resolve("console.log"), port);
  }
}
