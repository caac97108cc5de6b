package dev.sluice.it.scratch;

import static org.awaitility.Awaitility.await;

import dev.sluice.it.harness.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * A database server of the tests' own, on loopback, with one database and one superuser.
 *
 * <p>Its whole state is a directory and a port, so that a test inside the application server can
 * stop and start a server that the test's JVM created.
 */
public abstract class ScratchServer implements AutoCloseable {
  /** The name of the one database. */
  public static final String DATABASE = "sluice";

  /** The superuser. */
  public static final String USER = "sluice";

  /** The superuser's password. */
  public static final String PASSWORD = "scratch-password";

  /** What its programs get besides this JVM's own. */
  final Map<String, String> environment = new HashMap<>();

  private final Path directory;
  private final int port;

  ScratchServer(Path directory, int port) {
    this.directory = directory;
    this.port = port;
  }

  /** Installs and starts a server in a new directory. */
  static <S extends ScratchServer> S create(String name, BiFunction<Path, Integer, S> constructor) {
    try {
      S server = constructor.apply(Files.createTempDirectory("sluice-" + name), Ports.reserve());
      try {
        server.install();
      } catch (IOException | RuntimeException e) {
        server.close();
        throw e;
      }
      return server;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes the server's files, and starts it. */
  abstract void install() throws IOException;

  /** Returns the directory that holds the server's data and log. */
  public Path directory() {
    return directory;
  }

  /** Returns the port, which a restart keeps. */
  public int port() {
    return port;
  }

  /** Returns the JDBC URL. */
  public String url() {
    return url(port);
  }

  /** Returns the JDBC URL through another loopback port, such as a {@link Relay}'s. */
  public abstract String url(int port);

  /** Returns the JDBC driver, whose class also leads to the driver's jar. */
  public abstract Driver driver();

  /** Starts the stopped server, and returns when it takes logins. */
  public abstract void start();

  /** Ends every session and stops the server. Does nothing if it is stopped. */
  public abstract void stop();

  /** Returns the CPU time of the server's processes that are running. */
  public Duration cpuTime() {
    try {
      Path pid = Files.exists(file("pid")) ? file("pid") : file("data/postmaster.pid");
      ProcessHandle main =
          ProcessHandle.of(Long.parseLong(Files.readAllLines(pid).get(0))).orElseThrow();
      return Stream.concat(Stream.of(main), main.children())
          .flatMap(process -> process.info().totalCpuDuration().stream())
          .reduce(Duration.ZERO, Duration::plus);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Stops the server as a crash does, with no word to its clients or standbys. */
  public void kill() {
    throw new UnsupportedOperationException();
  }

  /** Stops and starts the server. */
  public void restart() {
    stop();
    start();
  }

  /** Logs in as the superuser, with the bare driver. */
  public Connection connect() throws SQLException {
    return connect(url());
  }

  /** Logs in at {@code url} as the superuser, with the bare driver. */
  public Connection connect(String url) throws SQLException {
    Properties login = new Properties();
    login.setProperty("user", USER);
    login.setProperty("password", PASSWORD);
    return driver().connect(url, login);
  }

  /** Runs statements as the superuser, each committed by itself. */
  public void execute(String... statements) {
    executeAt(url(), statements);
  }

  /** Stops the server and deletes its files. */
  @Override
  public void close() {
    stop();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As {@link #execute}, in the database at {@code url}. */
  public final void executeAt(String url, String... statements) {
    try (Connection connection = connect(url);
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  final Path file(String name) {
    return directory.resolve(name);
  }

  final boolean takesLogins() {
    try {
      connect().close();
      return true;
    } catch (SQLException notYet) {
      return false;
    }
  }

  /** Ends the process that has written its id to {@code pidFile}, if it runs. */
  final void stopProcessIn(Path pidFile) {
    if (!Files.exists(pidFile)) {
      return;
    }
    try {
      ProcessHandle.of(Long.parseLong(Files.readString(pidFile).strip()))
          .ifPresent(
              server -> {
                server.destroy();
                poll("the server stops", () -> !Files.exists(pidFile) || !server.isAlive());
              });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  final void closeAtExit() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** Starts a program in the server's directory, with its output added to {@link #log()}. */
  final Process launch(List<String> command) {
    try {
      ProcessBuilder builder = new ProcessBuilder(command);
      builder.environment().putAll(environment);
      return builder
          .directory(directory.toFile())
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.appendTo(directory.resolve("log").toFile()))
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException("These tests need the databases that the README lists", e);
    }
  }

  final void run(List<String> command) {
    if (launch(command).onExit().join().exitValue() != 0) {
      throw new IllegalStateException(command + " failed:\n" + log());
    }
  }

  final String log() {
    try {
      return Files.readString(directory.resolve("log"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void poll(String what, Callable<Boolean> done) {
    await(what)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofMinutes(2))
        .until(done);
  }
}
