package dev.sluice.it.appservers;

import static java.util.stream.Collectors.joining;

import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.Restartable;
import dev.sluice.it.harness.ServerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Sets up a Payara Micro with the built RAR, and starts it as often as a test needs. */
public final class PayaraMicro {
  private static final Pattern READY = Pattern.compile("Payara Micro .* ready in ");
  private static final Pattern FAILED_COMMAND = Pattern.compile("Boot Command \\S+ failed");

  private final Path directory;
  private final int port;
  private final List<String> jvmOptions = new ArrayList<>();
  private final List<Path> libraries = new ArrayList<>();
  private final List<String> preBoot = new ArrayList<>();
  private final List<String> postBoot = new ArrayList<>();
  private final List<Path> archives = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private Path jar = Build.payaraMicro();
  private Path jdk = Path.of(System.getProperty("java.home"));
  private List<String> tuning = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
  private boolean keepsRoot = true;
  private int starts;

  /** Keeps the server's files and logs in {@link Build#scratch}. */
  public PayaraMicro(String name) {
    this(name, Ports.reserve());
  }

  PayaraMicro(String name, int port) {
    this.port = port;
    directory = Build.scratch(name);
    preBoot(
        "set configs.config.server-config.network-config.network-listeners"
            + ".network-listener.http-listener.address=127.0.0.1");
    deployAdapter();
  }

  private void deployAdapter() {
    postBoot("deploy --name sluice " + quoted(Build.rar().toString()));
  }

  /** Leaves out {@code --rootDir}, so that Micro makes a temporary one. */
  public PayaraMicro withoutRootDir() {
    keepsRoot = false;
    return jvmOptions("-Djava.io.tmpdir=" + directory);
  }

  /** Has the next start find only the last one's transaction log, and deploy the RAR anew. */
  public PayaraMicro keepOnlyTheLog() throws IOException {
    Path root = directory.resolve("root");
    Path old = Files.move(root, directory.resolve("root-" + starts));
    Files.move(old.resolve("logs"), Files.createDirectory(root).resolve("logs"));
    deployAdapter();
    return this;
  }

  public PayaraMicro jar(Path microJar) {
    jar = microJar;
    return this;
  }

  public PayaraMicro jdk(Path home) {
    jdk = home;
    return this;
  }

  /** Adds JVM options, such as a heap size or system properties. */
  public PayaraMicro jvmOptions(String... options) {
    jvmOptions.addAll(List.of(options));
    return this;
  }

  /** Leaves out the flags that trade the JVM's top speed for a quick start. */
  public PayaraMicro fullSpeed() {
    tuning = List.of();
    return this;
  }

  /** Puts jars, such as drivers, on the server's class path. H2 is there already. */
  public PayaraMicro libraries(Path... jars) {
    libraries.addAll(List.of(jars));
    return this;
  }

  public PayaraMicro preBoot(String command) {
    preBoot.add(command);
    return this;
  }

  /** Adds a command. Commands, pools and deployments run in the order given, after the RAR's. */
  public PayaraMicro postBoot(String command) {
    postBoot.add(command);
    return this;
  }

  public PayaraMicro pools(Collection<Pool> pools) {
    for (Pool pool : pools) {
      for (List<String> command : Asadmin.create(pool)) {
        postBoot(command.stream().map(PayaraMicro::quoted).collect(joining(" ")));
      }
    }
    return this;
  }

  public PayaraMicro deploy(Path archive) {
    return postBoot("deploy " + quoted(archive.toString()));
  }

  /** Sets a variable in the server's environment. */
  public PayaraMicro environment(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Has {@code --deploy} bring the RAR and this archive, in place of all commands so far. */
  public PayaraMicro deployOnlyByArguments(Path archive) {
    postBoot.clear();
    archives.addAll(List.of(Build.rar(), archive));
    return this;
  }

  /** Creates the WAR's pools and deploys it. */
  public PayaraMicro deploy(CheckWar war) {
    return pools(war.pools()).deploy(war.writeTo(directory));
  }

  /** Starts the server and waits until it is ready. Fails if a boot command did. */
  public ServerProcess start() {
    ServerProcess server = launch().awaitLog(READY);
    Optional<String> failure = failedCommand(server.log());
    if (failure.isPresent()) {
      throw server.abandon("failed a boot command: " + failure.get());
    }
    return server;
  }

  /** Starts it so that a restart runs no boot command again, and finds what the first has made. */
  public Restartable startRestartable() {
    ServerProcess server = start();
    write("post-boot.txt", List.of());
    return server;
  }

  /**
   * Starts the server and returns at once. A later start has the same port and root directory, so
   * it finds the configuration, applications and transaction log of the first.
   */
  public ServerProcess launch() {
    List<String> command = new ArrayList<>();
    command.add(jdk.resolve("bin/java").toString());
    command.addAll(jvmOptions());
    command.addAll(List.of("-jar", jar.toString()));
    command.addAll(arguments());
    // The root directory remembers what these commands made, and they would fail on it.
    postBoot.clear();
    Path log = directory.resolve("server-" + ++starts + ".log");
    ProcessBuilder process = new ProcessBuilder(command).directory(directory.toFile());
    process.environment().putAll(environment);
    return ServerProcess.launch(process, log, port);
  }

  public Path directory() {
    return directory;
  }

  Path jar() {
    return jar;
  }

  List<String> jvmOptions() {
    List<String> all = new ArrayList<>(tuning);
    all.addAll(jvmOptions);
    return all;
  }

  /** Writes the boot commands, and returns Micro's own arguments. */
  List<String> arguments() {
    List<String> arguments = new ArrayList<>(List.of("--noHazelcast", "--disablePhoneHome"));
    arguments.addAll(List.of("--port", Integer.toString(port)));
    if (keepsRoot) {
      arguments.addAll(List.of("--rootDir", directory.resolve("root").toString()));
    }
    libraries.forEach(library -> arguments.addAll(List.of("--addLibs", library.toString())));
    arguments.addAll(List.of("--prebootcommandfile", write("pre-boot.txt", preBoot)));
    arguments.addAll(List.of("--postbootcommandfile", write("post-boot.txt", postBoot)));
    archives.forEach(archive -> arguments.addAll(List.of("--deploy", archive.toString())));
    return arguments;
  }

  /** Micro only logs a failed command, and then says that it is ready. */
  static Optional<String> failedCommand(String log) {
    return log.lines().filter(FAILED_COMMAND.asPredicate()).findFirst();
  }

  String write(String file, List<String> lines) {
    try {
      return Files.write(directory.resolve(file), lines).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String quoted(String argument) {
    return argument.contains(" ") ? '"' + argument + '"' : argument;
  }
}
