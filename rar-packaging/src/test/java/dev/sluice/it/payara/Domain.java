package dev.sluice.it.payara;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A scratch Payara Server or GlassFish domain, on free ports of 127.0.0.1. */
public final class Domain implements AutoCloseable {
  /** What an admin command printed, and whether it succeeded. */
  public record Reply(boolean succeeded, String output) {}

  private static final List<String> JVM_OPTIONS =
      List.of(
          "-Xmx768m",
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          // Keeps the admin console from asking the vendor's site for news.
          "-Dcom.sun.enterprise.tools.admingui.NO_NETWORK=true");

  private final Path directory;
  private final int httpPort;
  private final int adminPort;
  private final Asadmin asadmin;

  /**
   * Unpacks a distribution into an emptied {@code home}, and starts its domain.
   *
   * @param libraries jars for the domain's {@code lib}, such as JDBC drivers
   */
  public static Domain start(Path zip, Path home, Path... libraries) throws IOException {
    unpack(zip, home);
    Domain domain = new Domain(home.resolve("glassfish"));
    Runtime.getRuntime().addShutdownHook(new Thread(domain::close));
    for (Path library : libraries) {
      Files.copy(library, domain.directory.resolve("lib").resolve(library.getFileName()));
    }
    domain.asadmin("start-domain");
    return domain;
  }

  private Domain(Path glassfish) throws IOException {
    directory = glassfish.resolve("domains/domain1");
    try (ServerSocket http = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        ServerSocket admin = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      httpPort = http.getLocalPort();
      adminPort = admin.getLocalPort();
    }
    DomainXml.confine(directory.resolve("config/domain.xml"), httpPort, adminPort, JVM_OPTIONS);
    asadmin = new Asadmin(glassfish, adminPort);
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

  /** Returns the root of the applications' URLs. */
  public URI http() {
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

  /** Returns the server's log so far. */
  public String log() throws IOException {
    return Files.readString(directory.resolve("logs/server.log"));
  }

  @Override
  public void close() {
    asadmin.close();
  }

  private static void unpack(Path zip, Path home) throws IOException {
    Files.createDirectories(home);
    try (Stream<Path> old = Files.walk(home)) {
      for (Path path : old.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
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
