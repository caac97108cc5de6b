package dev.sluice.it.scratch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import org.jspecify.annotations.Nullable;

/** Debian's {@code pgbouncer} in transaction mode, in front of a scratch PostgreSQL. */
public final class ScratchPgBouncer extends ScratchServer {
  /** A user besides the superuser that it lets in, with the same password. */
  public static final String APPLICATION = "app";

  private static @Nullable ScratchPgBouncer shared;

  private final ScratchPostgres behind;

  private final String options;

  private ScratchPgBouncer(Path directory, int port, ScratchPostgres behind, String options) {
    super(directory, port);
    this.options = options;
    this.behind = behind;
  }

  /** Returns this JVM's one, in front of {@link ScratchPostgres#shared}. */
  public static synchronized ScratchPgBouncer shared() {
    if (shared == null) {
      shared = create(ScratchPostgres.shared(), "");
      shared.closeAtExit();
    }
    return shared;
  }

  /**
   * Creates and starts one, which the caller closes.
   *
   * @param options those of its line under {@code [databases]}, such as {@code pool_mode=session}
   */
  public static ScratchPgBouncer create(ScratchPostgres behind, String options) {
    return create(
        "pgbouncer", (directory, port) -> new ScratchPgBouncer(directory, port, behind, options));
  }

  @Override
  public String url(int port) {
    return behind.url(port);
  }

  @Override
  public Driver driver() {
    return behind.driver();
  }

  @Override
  public void start() {
    Process server = launch(ScratchPostgres.unprivileged("/usr/sbin/pgbouncer", "pgbouncer.ini"));
    poll("PgBouncer takes logins", () -> !server.isAlive() || takesLogins());
    if (!server.isAlive()) {
      throw new IllegalStateException("PgBouncer did not start:\n" + log());
    }
  }

  @Override
  public void stop() {
    stopProcessIn(file("pid"));
  }

  /** Round robin, so that a client seldom gets the same session twice. */
  @Override
  void install() throws IOException {
    Files.writeString(
        file("users"), "\"%s\" \"%s\"\n\"%s\" \"%2$s\"\n".formatted(USER, PASSWORD, APPLICATION));
    Files.writeString(
        file("pgbouncer.ini"),
        """
        [databases]
        * = host=127.0.0.1 port=%d %s
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = %d
        unix_socket_dir =
        pidfile = pid
        auth_type = scram-sha-256
        auth_file = users
        admin_users = %s
        pool_mode = transaction
        server_round_robin = 1
        ignore_startup_parameters = extra_float_digits
        """
            .formatted(behind.port(), options, port(), USER));
    ScratchPostgres.handOver(this, directory());
    start();
  }
}
