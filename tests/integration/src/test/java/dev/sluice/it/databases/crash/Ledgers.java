package dev.sluice.it.databases.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.it.appservers.Applications;
import dev.sluice.it.appservers.PayaraMicro;
import dev.sluice.it.databases.rig.Engine;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.databases.rig.Witness;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.Server;
import dev.sluice.it.scratch.ScratchMariaDb;
import dev.sluice.it.scratch.ScratchPostgres;
import dev.sluice.it.scratch.ScratchServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jboss.shrinkwrap.api.asset.StringAsset;

/** The two databases of {@link Transfers}, and the applications that use them. */
public final class Ledgers implements AutoCloseable {
  public static final Duration PATIENCE = Duration.ofMinutes(1);

  /** What one database holds. */
  public record Ledger(Set<String> stored, int preparedBranches) {
    public static Ledger of(int preparedBranches, Object... stored) {
      return new Ledger(
          Arrays.stream(stored).map(Object::toString).collect(Collectors.toSet()),
          preparedBranches);
    }
  }

  // A failure leaves prepared branches, which must not block the other tests' databases.
  private final ScratchServer postgres = ScratchPostgres.create();
  private final ScratchServer mariaDb = ScratchMariaDb.create();

  public Ledgers() {
    mariaDb.execute("create table ledger (name varchar(40))");
    postgres.execute(
        "create table ledger (name varchar(40))",
        "create function gate() returns trigger language plpgsql as 'begin perform pg_advisory_xact_lock(1); return null; end'",
        "create constraint trigger gated after insert on ledger initially deferred for each row"
            + " when (new.name like 'IN%') execute function gate()");
  }

  public Path[] drivers() {
    return new Path[] {
      Build.jarOf(postgres.driver().getClass()), Build.jarOf(mariaDb.driver().getClass())
    };
  }

  /** The system properties that the annotations' pools need. */
  public Map<String, String> urls() {
    return Map.of("crash.postgres", postgres.url(), "crash.mariadb", mariaDb.url());
  }

  public PayaraMicro micro(String name) {
    PayaraMicro micro = new PayaraMicro(name).libraries(drivers());
    urls().forEach((key, url) -> micro.jvmOptions("-D" + key + "=" + url));
    return micro;
  }

  public Pool onPostgres(String name) {
    return pool(name, postgres.url());
  }

  public Pool onMariaDb(String name) {
    return pool(name, mariaDb.url());
  }

  static Pool pool(String name, String url) {
    return Pool.of(name, url)
        .with("user", ScratchServer.USER)
        .with("password", ScratchServer.PASSWORD)
        .with("xa", "true");
  }

  /** The application that transfers, with the domain's pools. */
  public CheckWar onDomainPools() {
    return transfers()
        .pools(
            List.of(
                onPostgres("paying"), onMariaDb("paid"), onPostgres("local").with("xa", "false")));
  }

  /** The application that transfers, with the annotation for PostgreSQL. */
  public static CheckWar onItsOwnPool() {
    return transfers().classes(PayingPool.class);
  }

  /** An application with {@link PayingPool}, and a pool on MariaDB in its own descriptor. */
  public CheckWar withDescriptor() {
    String resources =
        """
        <!DOCTYPE resources PUBLIC "-//Payara.fish//DTD Payara Server 4 Resource Definitions//EN" "payara-resources_1_6.dtd">
        <resources>
          <connector-connection-pool name="java:app/paid-pool" resource-adapter-name="sluice"
              connection-definition-name="dev.sluice.Database">
        %s</connector-connection-pool>
          <connector-resource jndi-name="java:app/jdbc/paid" pool-name="java:app/paid-pool"/>
        </resources>
        """
            .formatted(
                onMariaDb("paid").properties().entrySet().stream()
                    .map(
                        each ->
                            "<property name='%s' value='%s'/>"
                                .formatted(each.getKey(), each.getValue()))
                    .collect(Collectors.joining()));
    return onItsOwnPool()
        .with(war -> war.addAsWebInfResource(new StringAsset(resources), "payara-resources.xml"));
  }

  /** Writes a second application, which has only the annotation for MariaDB. */
  public static Path otherApplication(Path directory) {
    return Applications.writeWar(new CheckWar().classes(PaidPool.class), directory, "other");
  }

  private static CheckWar transfers() {
    return new CheckWar().classes(Transfers.class, Witness.class);
  }

  /** Halts the server with a transfer at each stop. A last agent's commit then goes through. */
  public void crash(Server server, Transfers.Pools pools, Transfers.Stop... stops)
      throws Exception {
    CheckClient client = new CheckClient(server);
    try (Session gate = new JdbcSession(postgres.connect())) {
      gate.rows("select pg_advisory_lock(1)");
      client.call(
          PATIENCE,
          Transfers.class,
          "begin",
          pools.name(),
          Arrays.stream(stops).map(Enum::name).collect(Collectors.joining(",")));
      long waiters = Arrays.stream(stops).filter(Transfers.Stop::waitsForTheLock).count();
      await()
          .atMost(PATIENCE)
          .until(() -> gate.number("select count(*) from pg_locks where not granted") == waiters);
      assertThatThrownBy(() -> client.call(PATIENCE, Transfers.class, "halt"))
          .isInstanceOf(IOException.class);
    }
  }

  public void awaitState(Ledger onPostgres, Ledger onMariaDb) {
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(
                        List.of(ledger(Engine.POSTGRES, postgres), ledger(Engine.MARIADB, mariaDb)))
                    .containsExactly(onPostgres, onMariaDb));
  }

  private static Ledger ledger(Engine engine, ScratchServer database) throws SQLException {
    try (Session session = new JdbcSession(database.connect())) {
      List<String> names =
          session.rows("select name from ledger").stream()
              .map(row -> String.valueOf(row.get("name")))
              .toList();
      assertThat(names).doesNotHaveDuplicates();
      return new Ledger(Set.copyOf(names), session.rows(engine.preparedBranches()).size());
    }
  }

  /** Commits MariaDB's one prepared branch, as the manual says. */
  void commitOnMariaDbByHand() {
    // MariaDB shows a branch as unknown until it has seen its session end.
    await()
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              try (Session session = new JdbcSession(mariaDb.connect())) {
                session.exec(
                    "xa commit " + session.rows("xa recover format='SQL'").get(0).get("data"));
              }
            });
  }

  int preparedBranches() throws SQLException {
    return ledger(Engine.POSTGRES, postgres).preparedBranches
        + ledger(Engine.MARIADB, mariaDb).preparedBranches;
  }

  ScratchServer postgres() {
    return postgres;
  }

  public ScratchServer mariaDb() {
    return mariaDb;
  }

  @Override
  public void close() {
    try (ScratchServer ignored = postgres) {
      mariaDb.close();
    }
  }
}
