package dev.sluice.it.scratch;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** A primary and its streaming standby, with a user {@link #APPLICATION} who has no privilege. */
public abstract class Replicated implements AutoCloseable {
  /** It may make and use tables, and has the superuser's password. */
  public static final String APPLICATION = "app";

  private final ScratchServer primary;
  private final ScratchServer standby;
  private int beats;

  private Replicated(ScratchServer primary, ScratchServer standby) {
    this.primary = primary;
    this.standby = standby;
  }

  public static Replicated postgres() {
    ScratchPostgres primary = ScratchPostgres.create();
    primary.execute(
        "create user %s password '%s'".formatted(APPLICATION, ScratchServer.PASSWORD),
        "grant all on schema public to " + APPLICATION,
        "alter default privileges grant all on tables to " + APPLICATION,
        "create table beat (n int)");
    return new Replicated(primary, primary.createStandby()) {
      @Override
      public void replay(boolean on) {
        standby().execute(on ? "select pg_wal_replay_resume()" : "select pg_wal_replay_pause()");
      }

      @Override
      public void promote() {
        standby().execute("select pg_promote()");
      }

      @Override
      public void makeSynchronous(int connections) {
        primary()
            .execute(
                "alter role %s connection limit %d".formatted(APPLICATION, connections),
                "alter system set synchronous_standby_names = '*'",
                "select pg_reload_conf()");
      }

      @Override
      public void primaryIsReadOnly(boolean on) {
        primary()
            .execute(
                "set default_transaction_read_only = off",
                "alter system set default_transaction_read_only = " + on,
                "select pg_reload_conf()");
      }

      @Override
      public String portSql() {
        return "select inet_server_port()";
      }
    };
  }

  public static Replicated mariaDb() {
    return mySqlFamily(
        ScratchMariaDb::new,
        "log-bin = binlog\nlog-slave-updates\n",
        "reset master",
        "change master to master_host = '127.0.0.1', master_port = %d, master_user = '%s', master_password = '%s', master_use_gtid = slave_pos");
  }

  public static Replicated mySql() {
    return mySqlFamily(
        ScratchMySql::new,
        "gtid-mode = ON\nenforce-gtid-consistency = ON\n",
        "reset binary logs and gtids",
        "change replication source to source_host = '127.0.0.1', source_port = %d, source_user = '%s', source_password = '%s', source_auto_position = 1, get_source_public_key = 1");
  }

  private static Replicated mySqlFamily(
      BiFunction<Path, Integer, ScratchMySqlFamily> constructor,
      String options,
      String reset,
      String follow) {
    List<ScratchMySqlFamily> servers =
        IntStream.of(1, 2)
            .parallel()
            .mapToObj(
                id ->
                    ScratchServer.<ScratchMySqlFamily>create(
                        "replicated",
                        (directory, port) -> {
                          ScratchMySqlFamily server = constructor.apply(directory, port);
                          server.extraOptions = options + "server-id = " + id + "\n";
                          return server;
                        }))
            .toList();
    servers.forEach(server -> server.execute(reset));
    servers
        .get(1)
        .execute(
            String.format(
                follow, servers.get(0).port(), ScratchServer.USER, ScratchServer.PASSWORD),
            "start replica",
            "set global read_only = 1");
    servers
        .get(0)
        .execute(
            "create user %s identified by '%s'".formatted(APPLICATION, ScratchServer.PASSWORD),
            "grant all on %s.* to %s".formatted(ScratchServer.DATABASE, APPLICATION),
            "create table beat (n int)");
    return new Replicated(servers.get(0), servers.get(1)) {
      @Override
      public void replay(boolean on) {
        standby().execute((on ? "start" : "stop") + " replica sql_thread");
      }

      @Override
      public void promote() {
        standby().execute("stop replica io_thread");
        // What it has received may have been acknowledged.
        ScratchServer.poll("the standby has replayed all that it has", this::hasReplayedAll);
        standby().execute("stop replica", "set global read_only = 0");
      }

      private boolean hasReplayedAll() throws SQLException {
        try (Connection connection = standby().connect();
            ResultSet status = connection.createStatement().executeQuery("show replica status")) {
          status.next();
          String role = standby() instanceof ScratchMariaDb ? "Slave" : "Replica";
          return status.getString(role + "_SQL_Running_State").contains("read all relay log");
        }
      }

      @Override
      public void makeSynchronous(int connections) {
        primary()
            .execute(
                "alter user %s with max_user_connections %d".formatted(APPLICATION, connections));
        boolean isMariaDb = primary() instanceof ScratchMariaDb;
        if (isMariaDb) {
          primary().execute("set global rpl_semi_sync_master_wait_point = AFTER_SYNC");
        } else {
          primary().execute("install plugin rpl_semi_sync_source soname 'semisync_source.so'");
          standby().execute("install plugin rpl_semi_sync_replica soname 'semisync_replica.so'");
        }
        String source = "set global rpl_semi_sync_" + (isMariaDb ? "master" : "source");
        primary().execute(source + "_timeout = 600000", source + "_enabled = 1");
        standby()
            .execute(
                "set global rpl_semi_sync_%s_enabled = 1"
                    .formatted(isMariaDb ? "slave" : "replica"),
                "stop replica io_thread",
                "start replica io_thread");
      }

      @Override
      public void primaryIsReadOnly(boolean on) {
        primary().execute("set global read_only = " + on);
      }

      @Override
      public String portSql() {
        return "select @@port";
      }
    };
  }

  public final ScratchServer primary() {
    return primary;
  }

  public final ScratchServer standby() {
    return standby;
  }

  /** Resumes or pauses the standby's replay. It goes on receiving the log. */
  public abstract void replay(boolean on);

  /** Makes the standby take writes, for good. */
  public abstract void promote();

  /** Has each commit wait for the standby, and leaves the application so many connections. */
  public abstract void makeSynchronous(int connections);

  public abstract void primaryIsReadOnly(boolean on);

  /** Returns a query for the port of the server that runs it. */
  public abstract String portSql();

  /** Returns when the standby shows all that the primary has committed. */
  public final void awaitCaughtUp() {
    primary.execute("insert into beat values (" + ++beats + ")");
    ScratchServer.poll(
        "the standby catches up",
        () -> {
          try (Connection connection = standby.connect();
              ResultSet row =
                  connection.createStatement().executeQuery("select max(n) from beat")) {
            return row.next() && row.getInt(1) == beats;
          } catch (SQLException noTableYet) {
            return false;
          }
        });
  }

  /** Returns the URL of the hosts at these ports, which leads to whichever takes writes. */
  public final String urlOfBoth(int first, int second) {
    String url = primary.url(first).replace(":" + first, ":" + first + ",127.0.0.1:" + second);
    return primary instanceof ScratchPostgres
        ? url + "?targetServerType=primary"
        : url.replace("mariadb://", "mariadb:sequential://");
  }

  @Override
  public final void close() {
    try (primary) {
      standby.close();
    }
  }
}
