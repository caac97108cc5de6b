package dev.sluice.it.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.DeadlineExceededException;
import dev.sluice.it.appservers.PayaraMicro;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.ServerProcess;
import dev.sluice.it.scratch.ScratchPostgres;
import dev.sluice.it.scratch.ScratchServer;
import dev.sluice.it.spring.recipe.ServerPool;
import dev.sluice.it.spring.recipe.StandalonePool;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The manual's recipe on Spring Boot and PostgreSQL, with and without an application server. */
class SpringBootIT {
  private static final String SPRING_JAR = ".*/(org/springframework|io/micrometer)/.*";

  private static ScratchPostgres postgres;
  private static ConfigurableApplicationContext context;

  private final Shop shop = context.getBean(Shop.class);
  private final Database db = context.getBean(Database.class);
  private final JdbcClient jdbc = context.getBean(JdbcClient.class);

  @BeforeAll
  static void start() {
    postgres = ScratchPostgres.shared();
    context =
        Shop.start(
            StandalonePool.class,
            "shop.db.url=" + postgres.url(),
            "shop.db.user=" + ScratchServer.USER,
            "shop.db.password=" + ScratchServer.PASSWORD,
            "shop.db.name=shop",
            "shop.db.maxOpenConns=2");
  }

  @AfterAll
  static void springClosesThePool() {
    Database pool = context.getBean(Database.class);
    context.close();
    assertThatThrownBy(pool::ping).isInstanceOf(DatabaseException.class);
  }

  @BeforeEach
  void createTable() {
    postgres.execute("drop table if exists entry", "create table entry (id bigint primary key)");
  }

  @Test
  void inAServerDbCallsJoinSpringsTransaction() throws Exception {
    CheckWar war = new CheckWar().classes(Shop.class, InServer.class).packageOf(ServerPool.class);
    Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(jar -> jar.matches(SPRING_JAR))
        .forEach(jar -> war.with(archive -> archive.addAsLibrary(new File(jar))));
    Pool pool =
        Pool.of("shop", postgres.url())
            .with("user", ScratchServer.USER)
            .with("password", ScratchServer.PASSWORD);

    try (ServerProcess server =
        new PayaraMicro("spring-boot")
            .libraries(Build.jarOf(org.postgresql.Driver.class))
            .deploy(war.pools(List.of(pool)))
            .start()) {
      assertThat(new CheckClient(server).call(Duration.ofMinutes(5), InServer.class, "writeTwice"))
          .isEqualTo("[3, 4]");
    }
  }

  @Test
  void springsOwnTransactionsCommitAndRollBack() {
    shop.transactional(() -> insert(1));
    assertThatThrownBy(() -> shop.transactional(() -> insert(2, 1)))
        .hasMessageContaining("duplicate key");

    assertThat(entries()).containsExactly(1L);
  }

  @Test
  void aViewFromOutsidePassesTheGuardAndOutlastsSpringsRollback() {
    Database unguarded = db.withTimeout(Duration.ofHours(1));

    assertThatThrownBy(
            () ->
                shop.transactional(
                    () -> {
                      unguarded.exec("insert into entry values (1)");
                      insert(2, 2);
                    }))
        .hasMessageContaining("duplicate key");

    assertThat(entries()).containsExactly(1L);
  }

  @Test
  void theGuardRefusesDbCallsInSpringsTransaction() {
    List<Runnable> calls =
        List.of(
            () -> db.exec("insert into entry values (2)"),
            () -> db.joinOrBegin(tx -> tx.exec("insert into entry values (2)")),
            () -> db.inTransaction(tx -> tx.exec("insert into entry values (2)")),
            () -> db.withTimeout(Duration.ofHours(1)).exec("insert into entry values (2)"));
    for (Runnable call : calls) {
      assertThatThrownBy(
              () ->
                  shop.transactional(
                      () -> {
                        insert(1);
                        call.run();
                      }))
          .hasMessageContaining("Use db.joinOrBegin");
    }

    assertThat(entries()).isEmpty();
  }

  @Test
  void jdbcClientJoinsABlock() {
    db.joinOrBegin(tx -> insert(1) + db.exec("insert into entry values (2)"));
    assertThatThrownBy(
            () -> db.joinOrBegin(tx -> insert(3) + db.exec("insert into entry values (2)")))
        .hasMessageContaining("duplicate key");

    assertThat(entries()).containsExactly(1L, 2L);
  }

  @Test
  void springsTransactionInsideABlockFailsAndStoresNothing() {
    assertThatThrownBy(
            () ->
                db.joinOrBegin(
                    tx -> {
                      shop.transactional(() -> insert(1));
                      return insert(2);
                    }))
        .hasStackTraceContaining("Sluice pool 'shop'");

    assertThat(entries()).isEmpty();
  }

  @Test
  void theMetersFollowThePool() {
    MeterRegistry meters = context.getBean(MeterRegistry.class);
    try (Conn first = db.conn();
        Conn second = db.conn()) {
      first.ping();
      second.ping();
      assertThat(connections(meters, "used")).isEqualTo(2);
      assertThat(connections(meters, "idle")).isZero();
      assertThatThrownBy(() -> db.withTimeout(Duration.ofMillis(500)).ping())
          .isInstanceOf(DeadlineExceededException.class);
    }

    await().until(() -> connections(meters, "idle") == 2);
    assertThat(connections(meters, "used")).isZero();
    assertThat(meters.get("db.client.connection.max").gauge().value()).isEqualTo(2);
    assertThat(meters.get("db.client.connection.pending_requests").gauge().value()).isZero();
    assertThat(meters.get("db.client.connection.timeouts").functionCounter().count())
        .isEqualTo((double) db.stats().timeouts());
  }

  private static double connections(MeterRegistry meters, String state) {
    return meters
        .get("db.client.connection.count")
        .tags("db.client.connection.pool.name", "shop", "db.client.connection.state", state)
        .gauge()
        .value();
  }

  private int insert(long... ids) {
    for (long id : ids) {
      jdbc.sql("insert into entry values (?)").param(id).update();
    }
    return ids.length;
  }

  private List<Long> entries() {
    return db.queryList("select id from entry order by id", Long.class);
  }
}
