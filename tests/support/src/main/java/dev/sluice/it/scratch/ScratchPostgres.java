package dev.sluice.it.scratch;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Driver;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL from Debian's or conda-forge's package {@code postgresql}, with two-phase commit on.
 */
public final class ScratchPostgres extends ScratchServer {
  private static final File VERSIONS = new File("/usr/lib/postgresql");

  /** PostgreSQL refuses to run as root, so root runs it under the package's account. */
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  private static final String ACCOUNT = "postgres";

  private static @Nullable ScratchPostgres shared;

  private static @Nullable ScratchPostgres newest;

  private @Nullable ScratchPostgres primary;

  /** Where its programs are installed, unless it is Debian's. */
  private @Nullable Path prefix;

  /** Takes control of a server that another JVM created. */
  public ScratchPostgres(Path directory, int port) {
    super(directory, port);
  }

  /** Returns this JVM's one running server, which is stopped and deleted when the JVM exits. */
  public static synchronized ScratchPostgres shared() {
    if (shared == null) {
      shared = create();
      shared.closeAtExit();
    }
    return shared;
  }

  /**
   * Like {@link #shared}, for conda-forge's release in {@code POSTGRES_PREFIX}. That is not under
   * the home directory by default, since the account that root runs it under cannot read root's.
   */
  public static synchronized ScratchPostgres newest() {
    if (newest == null) {
      String usual = "/var/tmp/sluice/postgresql";
      newest =
          create(
              "newest-postgres",
              (directory, port) -> {
                ScratchPostgres server = new ScratchPostgres(directory, port);
                server.prefix = Path.of(System.getenv().getOrDefault("POSTGRES_PREFIX", usual));
                return server;
              });
      newest.closeAtExit();
    }
    return newest;
  }

  /** Creates and starts a server, which the caller closes. */
  public static ScratchPostgres create() {
    return create("postgres", ScratchPostgres::new);
  }

  /** Creates and starts a streaming standby of this server, which the caller closes. */
  ScratchPostgres createStandby() {
    return create(
        "standby",
        (directory, port) -> {
          ScratchPostgres standby = new ScratchPostgres(directory, port);
          standby.primary = this;
          return standby;
        });
  }

  /** Stops it as a crash would. */
  @Override
  public void kill() {
    run(command("pg_ctl", "stop", "--pgdata=data", "--wait", "--mode=immediate"));
  }

  private void copy(ScratchPostgres from) throws IOException {
    handOver(this, directory());
    environment.put("PGPASSWORD", PASSWORD);
    run(
        command(
            "pg_basebackup",
            "--pgdata=data",
            "--host=127.0.0.1",
            "--port=" + from.port(),
            "--username=" + USER,
            "--write-recovery-conf",
            "--checkpoint=fast",
            "--no-sync"));
    Files.writeString(
        file("data/postgresql.conf"), "port = " + port() + "\n", StandardOpenOption.APPEND);
    start();
  }

  @Override
  public String url(int port) {
    return "jdbc:postgresql://127.0.0.1:" + port + "/" + DATABASE;
  }

  @Override
  public Driver driver() {
    return new org.postgresql.Driver();
  }

  @Override
  public void start() {
    run(command("pg_ctl", "start", "--pgdata=data", "--wait"));
  }

  @Override
  public void stop() {
    if (Files.exists(directory().resolve("data/postmaster.pid"))) {
      run(command("pg_ctl", "stop", "--pgdata=data", "--wait", "--mode=fast"));
    }
  }

  @Override
  void install() throws IOException {
    if (primary != null) {
      copy(primary);
      return;
    }
    Files.writeString(file("password"), PASSWORD);
    handOver(this, directory());
    run(
        command(
            "initdb",
            "--pgdata=data",
            "--username=" + USER,
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync"));
    Files.writeString(
        directory().resolve("data/postgresql.conf"),
        """
        listen_addresses = '127.0.0.1'
        port = %d
        unix_socket_directories = ''
        max_connections = 200
        max_prepared_transactions = 100
        fsync = off
        """
            .formatted(port()),
        StandardOpenOption.APPEND);
    start();
    executeAt("jdbc:postgresql://127.0.0.1:" + port() + "/postgres", "create database " + DATABASE);
  }

  /** Gives files to the account that {@link #unprivileged} runs under. */
  static void handOver(ScratchServer server, Path files) {
    if (ROOT) {
      server.run(List.of("chown", "-R", ACCOUNT, files.toString()));
    }
  }

  private List<String> command(String program, String... arguments) {
    Path installed = prefix != null ? prefix : newestVersion();
    return unprivileged(installed.resolve("bin").resolve(program).toString(), arguments);
  }

  static List<String> unprivileged(String program, String... arguments) {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      command.addAll(List.of("setpriv", "--reuid", ACCOUNT, "--regid", ACCOUNT, "--init-groups"));
    }
    command.add(program);
    command.addAll(List.of(arguments));
    return command;
  }

  private static Path newestVersion() {
    return Stream.ofNullable(VERSIONS.listFiles())
        .flatMap(Stream::of)
        .filter(version -> new File(version, "bin/initdb").exists())
        .max(Comparator.comparing(version -> Double.valueOf(version.getName())))
        .orElseThrow(
            () -> new IllegalStateException("These tests need Debian's package postgresql"))
        .toPath();
  }
}
