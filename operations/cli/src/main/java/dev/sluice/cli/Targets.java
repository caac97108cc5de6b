package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static picocli.CommandLine.ScopeType.INHERIT;

import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.remote.JMXConnector;
import javax.rmi.ssl.SslRMIClientSocketFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which JVMs a command is for, and how to log in to them. */
final class Targets {
  private static final String PASSWORD_VARIABLE = "SLUICE_JMX_PASSWORD";
  private static final int LONGEST_PASSWORD_FILE = 65_536;

  /** Setters gather them, since picocli would forget those given before the command's name. */
  private final Set<Instance> instances = new LinkedHashSet<>();

  @Option(
      names = "--user",
      paramLabel = "NAME",
      scope = INHERIT,
      description =
          "The JMX user. The password comes from --password-file, else from the variable "
              + PASSWORD_VARIABLE
              + ", else from a prompt.")
  @Nullable String user;

  @Option(
      names = "--password-file",
      paramLabel = "FILE",
      scope = INHERIT,
      description = "A file that holds only the password.")
  @Nullable Path passwordFile;

  @Option(
      names = "--tls",
      scope = INHERIT,
      description = "The JMX port speaks TLS. The JVM's trust store applies.")
  boolean tls;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      scope = INHERIT,
      description = "How long an instance may take over each answer. The default is 10s.")
  Duration timeout = Duration.ofSeconds(10);

  @Option(
      names = "--pid",
      paramLabel = "PID",
      split = ",",
      scope = INHERIT,
      description = "A JVM on this machine. It may be repeated.")
  void addProcesses(List<Instance.Local> processes) {
    instances.addAll(processes);
  }

  @Option(
      names = "--jmx",
      paramLabel = "ADDRESS",
      split = ",",
      scope = INHERIT,
      description = "host:port, or a JMX service URL. It may be repeated.")
  void addAddresses(List<Instance.Remote> addresses) {
    instances.addAll(addresses);
  }

  /** It is known only so that picocli does not quote it back as an unknown argument. */
  @Option(names = "--password", arity = "0..1", hidden = true, scope = INHERIT)
  void refusePassword(@Nullable String password) {
    if (password != null) {
      throw new UsageException(
          "Other users can read a command line, so it takes no password. Use --password-file, or set "
              + PASSWORD_VARIABLE
              + ".");
    }
  }

  List<Instance> instances() {
    if (instances.isEmpty()) {
      throw new UsageException("Name at least one instance, with --pid or --jmx.");
    }
    return List.copyOf(instances);
  }

  /** Returns the environment of a remote JMX connection. It may prompt for the password. */
  Map<String, Object> environment() {
    Map<String, Object> environment = new HashMap<>();
    if (user != null) {
      environment.put(JMXConnector.CREDENTIALS, new String[] {user, password()});
    } else if (passwordFile != null) {
      throw new UsageException("--password-file needs --user.");
    }
    if (tls) {
      environment.put("com.sun.jndi.rmi.factory.socket", new SslRMIClientSocketFactory());
    }
    return environment;
  }

  @SuppressWarnings("SystemConsoleNull") // Without a terminal, JDK 17 has no console.
  private String password() {
    if (passwordFile != null) {
      return read(passwordFile);
    }
    String variable = System.getenv(PASSWORD_VARIABLE);
    if (variable != null) {
      return variable;
    }
    Console console = System.console();
    char[] typed = console == null ? null : console.readPassword("Password for %s: ", user);
    if (typed == null) {
      throw new UsageException(
          "--user needs a password. Use --password-file, or set " + PASSWORD_VARIABLE + ".");
    }
    return new String(typed);
  }

  /** Its errors leave out the path, which may be the password itself by mistake. */
  private static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(LONGEST_PASSWORD_FILE);
      String password = new String(bytes, UTF_8).replace("\uFEFF", "").strip();
      if (bytes.length == LONGEST_PASSWORD_FILE || password.lines().count() != 1) {
        throw new UsageException("--password-file must hold one line: the password.");
      }
      return password;
    } catch (IOException e) {
      throw new UsageException("--password-file cannot be read: " + e.getClass().getSimpleName());
    }
  }
}
