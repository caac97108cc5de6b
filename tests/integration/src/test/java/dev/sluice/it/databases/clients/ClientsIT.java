package dev.sluice.it.databases.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.appservers.PayaraMicro;
import dev.sluice.it.databases.rig.Engine;
import dev.sluice.it.databases.rig.Layout;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.Ports;
import dev.sluice.it.harness.Server;
import dev.sluice.it.runner.Cases;
import dev.sluice.it.runner.CasesIn;
import dev.sluice.it.scratch.ScratchPostgres;
import dev.sluice.it.scratch.ScratchServer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;

/** Libraries that know nothing of Sluice, on its {@code DataSource} face and PostgreSQL. */
class ClientsIT {
  private static Server server;

  @BeforeAll
  static void start() {
    Layout.place(Engine.POSTGRES, ScratchPostgres.shared(), Ports.reserve());
    CheckWar war =
        Cases.war(ClientsIT.class)
            .packageOf(ScratchServer.class)
            .classes(Layout.class)
            .with(archive -> archive.addAsResource("db/migration"))
            .libraries(
                org.hibernate.Session.class,
                org.hibernate.annotations.common.reflection.XClass.class,
                org.jboss.jandex.Index.class,
                org.antlr.v4.runtime.Parser.class,
                net.bytebuddy.ByteBuddy.class,
                org.flywaydb.core.Flyway.class,
                org.flywaydb.database.postgresql.PostgreSQLDatabaseType.class,
                org.jooq.DSLContext.class,
                org.reactivestreams.Publisher.class,
                io.r2dbc.spi.ConnectionFactory.class);
    war.pools().forEach(ClientsIT::createDatabase);
    createShop();
    server =
        new PayaraMicro("clients")
            .environment("DB_URL", Layout.server(Engine.POSTGRES).url() + "_shop")
            .environment("DB_USER", "shop")
            .environment("DB_PASSWORD", ScratchServer.PASSWORD)
            .jvmOptions(Layout.jvmOptions())
            .libraries(Build.jarOf(org.postgresql.Driver.class))
            .deploy(war)
            .start();
  }

  @AfterAll
  static void stop() {
    try (Server stopping = server) {
      assertThat(stopping.log().lines())
          .noneMatch(line -> line.contains("[WARNING]") && line.contains("[dev.sluice]"));
    }
  }

  @CasesIn("dev.sluice.it.databases.clients")
  Stream<DynamicTest> checks(Cases cases) {
    return cases.on(new CheckClient(server));
  }

  @CasesIn("dev.sluice.it.databases.recipes")
  Stream<DynamicTest> recipes(Cases cases) {
    return cases.on(new CheckClient(server));
  }

  /** Its owner is no superuser, who would be exempt from row-level security. */
  private static void createShop() {
    ScratchPostgres postgres = ScratchPostgres.shared();
    postgres.execute("create user shop password '%s'".formatted(ScratchServer.PASSWORD));
    postgres.execute("create database " + ScratchServer.DATABASE + "_shop owner shop");
  }

  /**
   * Creates a pool's table and routines. Each pool has its own database, since an index that is
   * built concurrently waits for every transaction in its database.
   */
  private static void createDatabase(Pool pool) {
    ScratchPostgres postgres = ScratchPostgres.shared();
    postgres.execute("create database " + ScratchServer.DATABASE + "_" + pool.name());
    postgres.executeAt(
        pool.properties().get("url"),
        "create schema " + pool.name(),
        "set search_path = " + pool.name(),
        """
        create table item (
          id bigint generated always as identity primary key,
          label text not null, scores int[], body bytea)
        """,
        """
        create procedure add_item(new_label text, inout new_id bigint) language sql as
          'insert into item (label) values (new_label) returning id'
        """,
        """
        create procedure count_to(n int, inout numbers refcursor) language plpgsql as
          'begin open numbers for select generate_series(1, n); end'
        """);
  }
}
