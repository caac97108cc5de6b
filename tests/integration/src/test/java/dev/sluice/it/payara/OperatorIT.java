package dev.sluice.it.payara;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Pool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An operator drains, warms and rotates a pool on PostgreSQL while an application uses it. */
class OperatorIT extends OnPayaraServer {
  private static final String POOL = "live-pool";
  private static final String BEAN = "dev.sluice:type=Pool,name=\"live\"";
  private static final Path FILES = Build.scratch("payara-operator");
  private static final Path WAR =
      new CheckWar().classes(Teller.class, Resident.class).writeTo(FILES);

  private final CheckClient client = new CheckClient(domain);
  private final RemotePostgres database = new RemotePostgres(Teller.SCHEMA);
  private final Pool pool = database.pool("live").withMaxSize(4).with("maxIdleConns", "4");

  @BeforeEach
  void deploy() {
    deployAdapter();
  }

  private void start(Pool settings) throws IOException {
    domain.create(settings);
    deploy(WAR);
  }

  @ParameterizedTest(name = "xa={0}")
  @ValueSource(strings = {"false", "true"})
  void aMaintenanceWindowWithAMoveToAnotherDatabaseFailsNoCall(String xa) throws Exception {
    RemotePostgres next = new RemotePostgres(Teller.SCHEMA);
    start(pool.with("xa", xa).with("minIdleConns", "2"));
    Jmx jmx = new Jmx("live");
    resident("listen");
    Load load = load();

    jmx.invoke("suspend");
    eventually().until(() -> jmx.count("Waiting") == Load.CALLERS && jmx.count("InUse") == 0);
    assertThat(database.sessions()).isNotEmpty();
    jmx.invoke("resume");
    load.awaitProgress();

    jmx.invoke("drain");
    eventually().until(() -> jmx.read("State").equals("drained") && database.sessions().isEmpty());
    long borrows = jmx.count("BorrowCount");
    set(POOL, "property.url", next.url());
    eventually()
        .during(Duration.ofMillis(500))
        .untilAsserted(
            () -> {
              assertThat(jmx.beans()).containsExactly(BEAN);
              assertThat(jmx.read("State")).isEqualTo("drained");
              assertThat(jmx.count("BorrowCount")).isEqualTo(borrows);
              assertThat(jmx.count("Waiting")).isEqualTo(Load.CALLERS);
              assertThat(next.sessions()).isEmpty();
            });
    int heard = Integer.parseInt(resident("borrowsHeard"));

    jmx.invoke("resume");
    load.awaitProgress();
    load.finish();
    assertThat(load.failures).isEmpty();
    assertThat(Integer.parseInt(resident("borrowsHeard"))).isGreaterThan(heard + Load.CALLERS);
    assertThat(database.sessions()).isEmpty();
    List<String> stored = database.column(Teller.WHOLE);
    assertThat(stored.addAll(next.column(Teller.WHOLE))).as("writes after the move").isTrue();
    assertThat(stored).containsExactlyInAnyOrderElementsOf(load.acknowledged);
    assertThat(warnings()).isEmpty();
  }

  @Test
  void warmConnectionsComeBackAfterWhateverEndsThemAndGoWithThePool() throws Exception {
    start(pool.with("minIdleConns", "3"));
    Jmx jmx = new Jmx("live");
    assertThat(database.sessions()).isEmpty();
    resident("lookUp");
    List<String> first = awaitOthersThan(List.of(), 3);

    domain.asadmin("flush-connection-pool " + POOL);
    List<String> flushed = awaitOthersThan(first, 3);

    set(POOL, "property.connMaxLifetime", "1500ms");
    awaitOthersThan(awaitOthersThan(flushed, 3), 3);
    assertThat(jmx.count("MaxLifetimeClosed")).isPositive();

    set(POOL, "property.connMaxLifetime", "0");
    set(POOL, "idle-timeout-in-seconds", 1);
    eventually().until(() -> jmx.count("ServerClosed") >= 3 && jmx.count("Idle") == 3);
    assertThat(jmx.count("BorrowCount")).isZero();

    set(POOL, "idle-timeout-in-seconds", 3600);
    set(POOL, "property.minIdleConns", 9);
    Load load = load();
    eventually()
        .failFast(() -> assertThat(database.sessions()).hasSizeLessThanOrEqualTo(4))
        .during(Duration.ofMillis(500))
        .until(() -> jmx.count("Open") == 4);
    load.finish();
    assertThat(load.failures).isEmpty();

    domain.asadmin("delete-connector-connection-pool --cascade=true " + POOL);
    eventually()
        .during(Duration.ofSeconds(1))
        .until(() -> database.sessions().isEmpty() && jmx.beans().isEmpty());
    assertThat(warnings()).isEmpty();
  }

  @Test
  void anApplicationsOwnPoolIsWarmUntilItIsUndeployed() throws Exception {
    domain.asadmin("set server.connector-service.class-loading-policy=global");
    domain.asadmin("create-system-properties 'own.url=" + database.url().replace(":", "\\:") + "'");
    try {
      Jmx jmx = new Jmx("own");
      Path war = new CheckWar().classes(OwnPool.class).writeTo(Build.scratch("payara-own-pool"));
      deploy(war);
      List<String> first = awaitOthersThan(List.of(), 2);
      domain.asadmin("deploy --force=true '" + war + "'");
      awaitOthersThan(first, 2);
      assertThat(jmx.count("Open")).isEqualTo(2);

      undeploy("checks");
      eventually()
          .during(Duration.ofSeconds(1))
          .until(() -> database.sessions().isEmpty() && jmx.beans().isEmpty());
      assertThat(warnings()).isEmpty();
    } finally {
      domain.asadmin("delete-system-property own.url");
      domain.asadmin("set server.connector-service.class-loading-policy=derived");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"credentialsFile", "credentialsClass"})
  void userAndPasswordRotateUnderLoadAndFailNoCall(String property) throws Exception {
    Path file = FILES.resolve("login");
    boolean isFile = property.equals("credentialsFile");
    start(
        Pool.of("live", database.url())
            .with(property, isFile ? file.toString() : Resident.Vault.class.getName())
            .with("minIdleConns", "2")
            .with("connMaxLifetime", "1s"));
    Load load = null;
    for (String user : List.of(isFile ? "filed_1" : "asked_1", isFile ? "filed_2" : "asked_2")) {
      database.execute("create user %s superuser password 'leased-%1$s'".formatted(user));
      if (isFile) {
        Path next = FILES.resolve("login.next");
        Files.writeString(next, "user=%s\npassword=leased-%1$s\n".formatted(user));
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
      } else {
        resident("rotate", user, "leased-" + user);
      }
      resident("lookUp");
      eventually()
          .untilAsserted(() -> assertThat(database.ofSessions("usename")).containsOnly(user));
      load = load == null ? load() : load;
    }
    database.execute("drop user " + (isFile ? "filed_1" : "asked_1"));
    load.awaitProgress();
    load.finish();
    assertThat(load.failures).isEmpty();
    assertThat(warnings()).isEmpty();
    assertThat(log().lines()).noneMatch(line -> line.contains("leased-"));
  }

  @Test
  void theServersOwnFiguresCountEntriesAndMissTheCallersThatWait() throws Exception {
    String level =
        "set server.monitoring-service.module-monitoring-levels.connector-connection-pool=";
    domain.asadmin(level + "HIGH");
    try (Connection gate = database.connect();
        Statement lock = gate.createStatement()) {
      start(pool.with("maxIdleConns", "1"));
      // Payara switches its probes on in the background. The first one to fire imports their
      // package, and that fails if several fire at once, so one caller goes ahead until it counts.
      eventually()
          .until(
              () -> {
                client.call(PATIENCE, Teller.class, "write", "CONTAINER", "first");
                return serversFigure("numconnacquired-count") > 0;
              });
      Jmx jmx = new Jmx("live");
      // It has missed the borrows before that, so only the changes from here on are compared.
      int used = serversFigure("numconnused-current");
      int missed = jmx.count("BorrowCount") - serversFigure("numconnacquired-count");
      gate.setAutoCommit(false);
      lock.execute("lock table gate");
      Load load =
          new Load(
              callers, label -> client.call(PATIENCE, Teller.class, "write", "CONTAINER", label));
      // The figures stand still only once all four holders are stuck.
      eventually()
          .until(() -> database.column("select pid from pg_locks where not granted").size() == 4);
      eventually().until(() -> jmx.count("Waiting") == Load.CALLERS - 4);
      assertThat(serversFigure("numconnused-current")).isEqualTo(used + 4);
      assertThat(serversFigure("numconnacquired-count") + missed)
          .isEqualTo(jmx.count("BorrowCount"));
      assertThat(serversFigure("waitqueuelength-count")).isZero();

      gate.rollback();
      load.finish();
      assertThat(jmx.count("Idle")).isOne();
      // It counts the four entries, and drifts: Payara has reported 5 for this pool of 4.
      assertThat(serversFigure("numconnfree-current")).isGreaterThan(1);
    } finally {
      domain.asadmin(level + "OFF");
    }
  }

  private static int serversFigure(String name) {
    String line = domain.asadmin("get -m server.resources." + POOL + "." + name);
    return Integer.parseInt(line.substring(line.indexOf('=') + 1).strip());
  }

  @Test
  void aLeaderIsToldOfANewUrlAndQuietHoldersOfAFlush() throws Exception {
    RemotePostgres next = new RemotePostgres();
    start(pool);
    resident("listen");
    resident("lead");
    set(POOL, "property.maxIdleConns", 3);
    resident("heartbeat");
    assertThat(locksIn(database)).hasSize(1);

    set(POOL, "property.url", next.url());
    eventually()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> resident("heartbeat"))
                    .hasMessageContaining("url has changed"));
    eventually().untilAsserted(() -> assertThat(database.sessions()).isEmpty());

    resident("lead");
    resident("awaitNotifications");
    eventually().until(() -> locksIn(next).size() == 2);
    domain.asadmin("flush-connection-pool " + POOL);
    eventually().untilAsserted(() -> assertThat(locksIn(next)).isEmpty());
    for (String holder : List.of("leader", "subscriber")) {
      String words = "flushed the pool.*thread \"%s\" has held a Conn".formatted(holder);
      eventually()
          .untilAsserted(
              () -> {
                assertThat(resident("noticesHeard")).containsPattern("TAKEN_BACK .*" + words);
                assertThat(log()).containsPattern(words);
              });
    }
    assertThatThrownBy(() -> resident("heartbeat")).hasMessageContaining("flushed the pool");
  }

  @Test
  void aCallerBehindASlowLoginIsToldSoAndOfNoOtherServer() throws Exception {
    start(
        pool.with("maxOpenConns", "1")
            .with("maxWait", "200ms")
            .with("connectTimeout", "1m")
            .with("initSql", "select pg_advisory_xact_lock(7)"));
    try (Connection rival = database.connect();
        Statement lock = rival.createStatement()) {
      lock.execute("select pg_advisory_lock(7)");
      Future<String> first = callers.submit(() -> resident("ping"));
      eventually().until(() -> database.ofSessions("wait_event").contains("advisory"));
      assertThatThrownBy(() -> resident("ping"))
          .hasMessageContaining("one caller is logging in")
          .hasMessageNotContainingAny("Liberty", "Raise");
      lock.execute("select pg_advisory_unlock(7)");
      first.get();
    }
  }

  private static List<String> locksIn(RemotePostgres target) throws SQLException {
    return target.column(
        "select objid from pg_locks join pg_database d on d.oid = database where locktype = 'advisory' and datname = current_database()");
  }

  private List<String> awaitOthersThan(List<String> old, int count) {
    return eventually()
        .until(
            database::sessions,
            now -> now.size() == count && now.stream().noneMatch(old::contains));
  }

  private Load load() {
    Load load =
        new Load(
            callers, label -> client.call(PATIENCE, Teller.class, "write", "CONTAINER", label));
    load.awaitProgress();
    return load;
  }

  private String resident(String method, String... arguments)
      throws IOException, InterruptedException {
    return client.call(PATIENCE, Resident.class, method, arguments);
  }
}
