package dev.sluice.it.payara;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.it.appservers.Applications;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The RAR is deployed again under running applications. */
class UpgradeIT extends OnPayaraServer {
  private static final String BEAN = "dev.sluice:type=Pool,name=\"live\"";
  private static final Path FILES = Build.scratch("payara-upgrade");

  private final CheckClient client = new CheckClient(domain);
  private final RemotePostgres database = new RemotePostgres(Teller.SCHEMA);

  static CheckWar plainWar() {
    return new CheckWar()
        .classes(PlainTeller.class, Entry.class)
        .with(
            war ->
                war.addAsResource(new StringAsset(PlainTeller.UNIT), "META-INF/persistence.xml"));
  }

  private static void upgrade() {
    domain.asadmin("deploy --force=true '" + Build.rar() + "'");
  }

  @ParameterizedTest(name = "xa={0}")
  @ValueSource(strings = {"false", "true"})
  void aDataSourceCarriesOnAndAfterADrainFailsNoCall(String xa) throws Exception {
    deployAdapter();
    domain.create(database.pool("live").withMaxSize(4).with("xa", xa));
    deploy(plainWar().writeTo(FILES));
    Jmx jmx = new Jmx("live");

    Load undrained = load();
    // So that the adapter stops with commits in flight.
    database.execute(
        "create function dawdle() returns trigger language plpgsql as 'begin perform pg_sleep(0.4); return null; end'",
        "create constraint trigger dawdling after insert on entry initially deferred for each row execute function dawdle()");
    upgrade();
    database.execute("drop trigger dawdling on entry");
    undrained.awaitProgress();
    undrained.finish();
    assertThat(undrained.failures)
        .noneMatch(failure -> failure.contains("xa=true") || failure.contains("NoClassDef"));
    assertThat(jmx.beans()).containsExactly(BEAN);

    Load drained = load();
    jmx.invoke("drain");
    eventually().until(() -> jmx.read("State").equals("drained"));
    upgrade();
    drained.awaitProgress();
    drained.finish();
    assertThat(drained.failures).isEmpty();
    assertThat(jmx.beans()).containsExactly(BEAN);

    assertThat(database.column("select distinct label from entry"))
        .containsExactlyInAnyOrderElementsOf(database.column(Teller.WHOLE))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(undrained, drained).flatMap(load -> load.acknowledged.stream()).toList());
    eventually().untilAsserted(() -> assertThat(database.sessions()).hasSize(jmx.count("Open")));
  }

  @Test
  void afterAnUpgradeEachChangeOfThePoolStillApplies() throws Exception {
    RemotePostgres next = new RemotePostgres(Teller.SCHEMA);
    deployAdapter();
    domain.create(database.pool("live"));
    deploy(plainWar().writeTo(FILES));
    Jmx jmx = new Jmx("live");
    Load load = load();
    jmx.invoke("drain");
    eventually().until(() -> jmx.read("State").equals("drained"));
    upgrade();
    load.awaitProgress();

    set("live-pool", "property.url", next.url());
    domain.asadmin("ping-connection-pool live-pool");
    client.call(PATIENCE, PlainTeller.class, "write", "moved");
    load.finish();
    assertThat(next.column(Teller.WHOLE)).contains("moved");
    assertThat(jmx.beans()).containsExactly(BEAN);

    set("live-pool", "max-pool-size", 3);
    eventually().until(() -> jmx.read("LimitReason").endsWith("at 3"));

    set("live-pool", "property.url", next.url() + "_missing");
    assertThat(domain.attempt("ping-connection-pool live-pool").output()).contains("_missing");
    assertThatThrownBy(() -> client.call(PATIENCE, PlainTeller.class, "write", "lost"))
        .hasMessageContaining("_missing");
  }

  @Test
  void anApplicationThatUsesTheApiIsToldToRestartAndThenWorks() throws Exception {
    deployAdapter();
    domain.create(database.pool("live"));
    deploy(Applications.writeWar(new CheckWar().classes(Teller.class), FILES, "checks"));
    Jmx jmx = new Jmx("live");
    write("before");

    upgrade();
    assertThatThrownBy(() -> write("between"))
        .hasMessageContainingAll("sluice.rar is deployed again", "asadmin disable, then enable")
        .hasMessageNotContaining("xa=true");

    domain.asadmin("disable checks");
    domain.asadmin("enable checks");
    write("after");
    assertThat(jmx.beans()).containsExactly(BEAN);
    assertThat(database.column(Teller.WHOLE)).containsExactlyInAnyOrder("before", "after");
  }

  private Load load() {
    Load load =
        new Load(callers, label -> client.call(PATIENCE, PlainTeller.class, "write", label));
    load.awaitProgress();
    return load;
  }

  private void write(String label) throws Exception {
    client.call(PATIENCE, Teller.class, "write", "CONTAINER", label);
  }
}
