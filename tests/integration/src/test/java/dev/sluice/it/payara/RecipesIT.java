package dev.sluice.it.payara;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.scratch.ScratchServer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Follows the recipes of the page on migrating, on PostgreSQL. */
class RecipesIT extends OnPayaraServer {
  private static final Path FILES = Build.scratch("payara-recipes");
  private static final String TIMERS = "select \"TIMERID\" from \"EJB__TIMER__TBL\"";

  private final CheckClient client = new CheckClient(domain);
  private final RemotePostgres database = new RemotePostgres(Entry.TABLE);

  private void deployWithPools(CheckWar war) throws IOException {
    deployAdapter();
    domain.create(database.pool("shop").with("xa", "true"));
    domain.create(database.pool("shop-nojta").with("jta", "false"));
    deploy(war.classes(Entry.class).writeTo(FILES));
  }

  /** Undeploying an adapter deletes only one of its pools. */
  @AfterEach
  void deleteTheSecondPool() {
    domain.attempt("delete-connector-connection-pool --cascade=true shop-nojta-pool");
  }

  private static CheckWar withFile(CheckWar war, String path, String content) {
    return war.with(archive -> archive.addAsResource(new StringAsset(content), path));
  }

  /** One test, since the three recipes share a restart. */
  @Test
  void theDefaultDataSourceTheTimerStoreAndBatchMoveToSluice() throws Exception {
    Path config = domain.directory().resolve("config/domain.xml");
    String before = Files.readString(config);
    try {
      CheckWar war = new CheckWar().classes(Shop.class);
      withFile(war, "META-INF/persistence.xml", Shop.UNIT);
      deployWithPools(withFile(war, "META-INF/batch-jobs/import.xml", Shop.JOB));
      database.execute(
          Files.readString(
              domain.directory().resolve("../../lib/install/databases/ejbtimer_postgresql.sql")));
      for (String command : new Manual("migrating.md", "Recipes").commands()) {
        if (command.equals("restart-domain")) {
          // That command would start a server which the tests cannot end.
          domain.stop();
          domain.start();
        } else {
          domain.asadmin(command);
        }
      }
      aTimerIsStoredOrRolledBackWithItsWrites();
      aFailedJobGoesOnFromItsCheckpoint();
      assertThat(warnings()).isEmpty();
    } finally {
      try {
        undeployEverything();
      } finally {
        domain.stop();
        Files.writeString(config, before);
        domain.start();
      }
    }
  }

  private void aTimerIsStoredOrRolledBackWithItsWrites() throws Exception {
    // Payara loads its applications after it has said that it is up.
    eventually().untilAsserted(() -> call(Shop.class, "order", "undone", "3600000", "false"));
    assertThat(database.column(TIMERS)).isEmpty();
    call(Shop.class, "order", "later", "3600000", "true");
    List<String> pending = database.column(TIMERS);
    assertThat(pending).hasSize(1);
    call(Shop.class, "order", "now", "1", "true");
    eventually()
        .untilAsserted(
            () -> {
              assertThat(database.column(Entry.LABELS))
                  .containsExactlyInAnyOrder(
                      "later by JDBC", "later by JPA", "now by JDBC", "now by JPA", "now by timer");
              assertThat(database.column(TIMERS)).isEqualTo(pending);
            });
  }

  private void aFailedJobGoesOnFromItsCheckpoint() throws Exception {
    database.execute(
        "delete from entry", "alter table entry add constraint jam check (label <> 'item 4')");
    String failed = call(Shop.class, "startImport");
    eventually()
        .untilAsserted(() -> assertThat(call(Shop.class, "status", failed)).isEqualTo("FAILED"));
    assertThat(database.column(Entry.LABELS)).containsExactlyInAnyOrder("item 1", "item 2");

    database.execute("alter table entry drop constraint jam");
    String resumed = call(Shop.class, "restart", failed);
    eventually()
        .untilAsserted(
            () -> assertThat(call(Shop.class, "status", resumed)).isEqualTo("COMPLETED"));
    assertThat(database.column(Entry.LABELS))
        .containsExactlyInAnyOrder("item 1", "item 2", "item 3", "item 4", "item 5");
    assertThat(database.column("select batchstatus from executioninstancedata"))
        .containsExactlyInAnyOrder("FAILED", "COMPLETED");
  }

  @Test
  void anApplicationMovesFromAJdbcPoolUnderLoadAndStoresEachWriteWhole() throws Exception {
    deployAdapter();
    domain.create(database.pool("shop"));
    domain.asadmin("delete-connector-resource jdbc/shop");
    domain.asadmin(
        "create-jdbc-connection-pool --datasourceclassname org.postgresql.ds.PGSimpleDataSource --restype javax.sql.DataSource --property 'url=%s:user=%s:password=%s' old-pool"
            .formatted(
                database.url().replace(":", "\\:"), ScratchServer.USER, ScratchServer.PASSWORD));
    try {
      domain.asadmin("create-jdbc-resource --connectionpoolid old-pool jdbc/live");
      deploy(UpgradeIT.plainWar().writeTo(FILES));
      Load load = new Load(callers, label -> call(PlainTeller.class, "write", label));
      load.awaitProgress();
      assertThat(database.ofSessions("application_name")).doesNotContain("shop");

      for (String command : new Manual("migrating.md", "Steps").commands()) {
        domain.asadmin(command.replace("jdbc/shop", "jdbc/live").replaceFirst(" shop$", " checks"));
      }
      load.awaitProgress();
      load.finish();
      assertThat(database.ofSessions("application_name")).contains("shop");
      assertThat(database.column(Teller.WHOLE))
          .containsAll(load.acknowledged)
          .containsAll(database.column(Entry.LABELS));
    } finally {
      domain.asadmin("delete-jdbc-connection-pool --cascade=true old-pool");
    }
  }

  @Test
  void anApplicationDefinesItsPoolInWebXml() throws Exception {
    Manual recipe = new Manual("recipes.md", "A pool in web.xml");
    deployAdapter();
    try {
      for (String command : recipe.commands()) {
        domain.asadmin(withLogin(command, database));
      }
      CheckWar war =
          new CheckWar().classes(OwnTeller.class, Entry.class).declaring(recipe.block("xml"));
      deploy(withFile(war, "META-INF/persistence.xml", OwnTeller.UNIT).writeTo(FILES));
      call(OwnTeller.class, "write", "own");
      assertThat(database.column(Teller.WHOLE)).containsExactly("own");
      assertThat(database.ofSessions("application_name")).containsOnly("java:app/jdbc/shop");
      assertThat(warnings()).isEmpty();
    } finally {
      undeployEverything();
      domain.attempt("delete-system-property shop.url");
      domain.attempt("delete-system-property shop.user");
      domain.attempt("delete-password-alias shop-password");
      domain.asadmin("set server.connector-service.class-loading-policy=derived");
    }
  }

  /** Puts that database in place of the recipes' own, and a file in place of the prompt. */
  static String withLogin(String command, RemotePostgres database) throws IOException {
    Path password = domain.passwordFile("ALIASPASSWORD", ScratchServer.PASSWORD);
    return command
        .replace("jdbc\\:postgresql\\://db/shop", database.url().replace(":", "\\:"))
        .replace("user=shop", "user=" + ScratchServer.USER)
        .replace("-password-alias ", "-password-alias '--passwordfile=" + password + "' ");
  }

  @Test
  void aQuartzJobIsScheduledOrRolledBackWithItsWrite() throws Exception {
    try (InputStream tables =
        org.quartz.impl.jdbcjobstore.JobStoreCMT.class.getResourceAsStream("tables_postgres.sql")) {
      database.execute(new String(tables.readAllBytes(), UTF_8));
    }
    CheckWar war =
        new CheckWar()
            .classes(QuartzUser.class)
            .libraries(org.quartz.Job.class, org.slf4j.Logger.class);
    // A job that is not committed yet when the scheduler looks would wait for 30 s.
    String eager = "org.quartz.scheduler.idleWaitTime=1000\n";
    deployWithPools(
        withFile(war, "quartz.properties", new Manual("migrating.md").properties() + eager));
    try {
      call(QuartzUser.class, "order", "undone", "false");
      call(QuartzUser.class, "order", "kept", "true");
      eventually().until(() -> database.column("select job_name from qrtz_job_details").isEmpty());
    } finally {
      call(QuartzUser.class, "stop");
    }
    assertThat(database.column(Entry.LABELS)).containsExactlyInAnyOrder("kept", "kept by Quartz");
    assertThat(warnings()).isEmpty();
  }

  @Test
  void liquibaseMigratesOutsideJtaOrOnAPoolThatStaysOutOfIt() throws Exception {
    CheckWar war =
        new CheckWar()
            .classes(LiquibaseUser.class)
            .libraries(
                liquibase.Liquibase.class,
                org.apache.commons.io.IOUtils.class,
                org.apache.commons.lang3.StringUtils.class,
                org.apache.commons.text.StringEscapeUtils.class,
                org.apache.commons.collections4.CollectionUtils.class,
                org.yaml.snakeyaml.Yaml.class,
                com.opencsv.CSVReader.class);
    deployWithPools(withFile(war, "changelog.sql", LiquibaseUser.CHANGELOG));

    assertThatThrownBy(() -> call(LiquibaseUser.class, "insideJta", "jdbc/shop"))
        .hasMessageContaining("jta=false");
    assertThat(database.column(Entry.LABELS)).isEmpty();

    assertThatThrownBy(() -> call(LiquibaseUser.class, "outsideJta", "jdbc/shop"))
        .hasMessageContaining("\"stock\" does not exist");
    assertThat(database.column(Entry.LABELS)).containsExactly("first");

    database.execute("create table stock (id int)");
    call(LiquibaseUser.class, "insideJta", "jdbc/shop-nojta");
    assertThat(database.column(Entry.LABELS)).containsExactlyInAnyOrder("first", "second");
    assertThat(database.column("select id from databasechangelog"))
        .containsExactlyInAnyOrder("1", "2", "3");
    assertThat(database.column("select locked from databasechangeloglock")).containsExactly("f");
    assertThat(warnings()).isEmpty();
  }

  private String call(Class<?> type, String method, String... arguments)
      throws IOException, InterruptedException {
    return client.call(PATIENCE, type, method, arguments);
  }
}
