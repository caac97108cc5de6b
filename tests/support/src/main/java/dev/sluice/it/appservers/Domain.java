package dev.sluice.it.appservers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.Restartable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A scratch Payara Server or GlassFish domain, on free ports of 127.0.0.1. */
public final class Domain implements Restartable {
  /** What an admin command printed, and whether it succeeded. */
  public record Reply(boolean succeeded, String output) {}

  private static final List<String> JVM_OPTIONS =
      List.of(
          "-Xmx768m",
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          // Lets a collection show what is really reachable.
          "-XX:SoftRefLRUPolicyMSPerMB=0",
          // Keeps the admin console from asking the vendor's site for news.
          "-Dcom.sun.enterprise.tools.admingui.NO_NETWORK=true");

  private final Path directory;
  private final int httpPort = Ports.reserve();
  private final int adminPort = Ports.reserve();
  private final Multimode asadmin;

  /**
   * Unpacks a distribution into the empty directory {@code home}, and starts its domain.
   *
   * @param libraries jars for the domain's {@code lib}, such as JDBC drivers
   */
  public static Domain start(Path zip, Path home, Path... libraries) throws IOException {
    unpack(zip, home);
    // Unpacking drops the file's mode, and the server runs it to restart an instance.
    Files.setPosixFilePermissions(
        home.resolve("glassfish/lib/nadmin"), PosixFilePermissions.fromString("rwxr-xr-x"));
    Domain domain = new Domain(home.resolve("glassfish"));
    Runtime.getRuntime().addShutdownHook(new Thread(domain::close));
    for (Path library : libraries) {
      Files.copy(library, domain.directory.resolve("lib").resolve(library.getFileName()));
    }
    domain.start();
    return domain;
  }

  /** Starts the server, as after {@link #stop}. */
  public void start() {
    asadmin("start-domain");
  }

  /** Stops the server, and waits until its process has ended. */
  public void stop() throws IOException {
    Optional<ProcessHandle> server = process();
    asadmin("stop-domain");
    server.ifPresent(process -> process.onExit().orTimeout(2, TimeUnit.MINUTES).join());
  }

  @Override
  public void kill() throws IOException {
    ProcessHandle server = process().orElseThrow();
    server.destroyForcibly();
    server.onExit().orTimeout(2, TimeUnit.MINUTES).join();
  }

  @Override
  public Domain restart() {
    start();
    return this;
  }

  private Optional<ProcessHandle> process() throws IOException {
    return ProcessHandle.of(
        Long.parseLong(Files.readString(directory.resolve("config/pid")).strip()));
  }

  private Domain(Path glassfish) throws IOException {
    directory = glassfish.resolve("domains/domain1");
    DomainXml.confine(directory.resolve("config/domain.xml"), httpPort, adminPort, JVM_OPTIONS);
    // Tests remember their place in the log.
    Path logging = directory.resolve("config/logging.properties");
    Files.writeString(
        logging, Files.readString(logging).replaceAll("(?<=rotationLimitInBytes=)\\d+", "0"));
    asadmin = new Multimode(glassfish, adminPort);
  }

  /** Runs a command that must succeed, typed as at asadmin's prompt, and returns its output. */
  public String asadmin(String command) {
    Reply reply = attempt(command);
    assertThat(reply.succeeded()).as("asadmin %s%n%s", command, reply.output()).isTrue();
    return reply.output();
  }

  /** Runs a command that may fail. */
  public Reply attempt(String command) {
    return asadmin.run(command);
  }

  /** Creates a pool and its resource. */
  public void create(Pool pool) throws IOException {
    Path passwords =
        passwordFile("MAPPEDPASSWORD", pool.signOn().map(Pool.SignOn::password).orElse("none"));
    for (List<String> command : Asadmin.create(pool)) {
      asadmin(
          command.stream()
              .map(
                  word ->
                      word.startsWith("--mappedpassword") ? "--passwordfile=" + passwords : word)
              .collect(joining("' '", "'", "'")));
    }
  }

  /** Writes a file for {@code --passwordfile}, since asadmin takes no password as an argument. */
  public Path passwordFile(String option, String password) throws IOException {
    return Files.writeString(
        directory.resolve("passwords.txt"), "AS_ADMIN_" + option + "=" + password + "\n");
  }

  @Override
  public URI baseUri() {
    return URI.create("http://127.0.0.1:" + httpPort + "/");
  }

  /** Returns the admin console's URL. */
  public URI console() {
    return URI.create("http://127.0.0.1:" + adminPort + "/");
  }

  /** Returns the domain's directory, which holds {@code config}, {@code lib} and {@code logs}. */
  public Path directory() {
    return directory;
  }

  @Override
  public String log() {
    try {
      return new String(Files.readAllBytes(directory.resolve("logs/server.log")), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    asadmin.close();
  }

  /** Unpacks a distribution into the empty directory {@code home}. */
  public static void unpack(Path zip, Path home) throws IOException {
    try (ZipFile archive = new ZipFile(zip.toFile())) {
      for (ZipEntry entry : Collections.list(archive.entries())) {
        // Without the top directory, whose name differs between distributions.
        Path target = home.resolve(entry.getName().substring(entry.getName().indexOf('/') + 1));
        Files.createDirectories(entry.isDirectory() ? target : target.getParent());
        if (!entry.isDirectory()) {
          Files.copy(archive.getInputStream(entry), target);
        }
      }
    }
  }
}
