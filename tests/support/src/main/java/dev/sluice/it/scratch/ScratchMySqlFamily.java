package dev.sluice.it.scratch;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A server that runs in the foreground from an option file, as MySQL and MariaDB do. */
public abstract class ScratchMySqlFamily extends ScratchServer {
  /** More lines for the option file. */
  String extraOptions = "";

  ScratchMySqlFamily(Path directory, int port) {
    super(directory, port);
  }

  /** Returns the server's program. */
  abstract String program();

  @Override
  public final void start() {
    start(List.of("--init-file=" + file("init.sql")));
  }

  private void start(List<String> options) {
    Process server =
        launch(Stream.concat(Stream.of(program(), defaultsFile()), options.stream()).toList());
    poll(program() + " takes logins", () -> !server.isAlive() || takesLogins());
    if (!server.isAlive()) {
      throw new IllegalStateException(program() + " did not start:\n" + log());
    }
  }

  @Override
  public final void stop() {
    stopProcessIn(file("pid"));
  }

  @Override
  public final void kill() {
    try {
      ProcessHandle server =
          ProcessHandle.of(Long.parseLong(Files.readString(file("pid")).strip())).orElseThrow();
      server.destroyForcibly();
      server.onExit().join();
      Files.delete(file("pid"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Restarts the server with {@code options} on top of its option file. */
  public final void restartWith(String... options) {
    stop();
    start(List.of(options));
  }

  /** Writes the option file, with {@code options} of this server's own. */
  final void configure(String options) throws IOException {
    Files.writeString(
        file("my.cnf"),
        """
        [mysqld]
        user = %s
        datadir = %s
        pid-file = %s
        socket = %s
        tmpdir = %s
        bind-address = 127.0.0.1
        port = %d
        skip-name-resolve
        character-set-server = utf8mb4
        max-connections = 200
        innodb-flush-log-at-trx-commit = 2
        """
                .formatted(
                    System.getProperty("user.name"),
                    file("data"),
                    file("pid"),
                    file("socket"),
                    directory(),
                    port())
            + options
            + extraOptions);
    Files.writeString(
        file("init.sql"),
        """
        set sql_log_bin = 0;
        create database if not exists %1$s;
        create user if not exists %2$s identified by '%3$s';
        grant all on *.* to %2$s with grant option;
        """
            .formatted(DATABASE, USER, PASSWORD));
  }

  final String defaultsFile() {
    return "--defaults-file=" + file("my.cnf");
  }
}
