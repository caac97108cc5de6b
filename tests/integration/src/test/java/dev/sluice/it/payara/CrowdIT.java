package dev.sluice.it.payara;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The races in Payara's own pool, which callers meet only when many come at once. */
class CrowdIT extends OnPayaraServer {
  private static final String POOL = "live-pool";
  private static final int SIZE = 8;
  // Payara shows the adapter's classes only to an application that injects a pool, as Teller does.
  private static final Path WAR =
      new CheckWar()
          .classes(Crowd.class, JvmProbe.class, Teller.class)
          .writeTo(Build.scratch("payara-crowd"));

  private final CheckClient client = new CheckClient(domain);
  private final RemotePostgres database = new RemotePostgres();

  @BeforeEach
  void start() throws IOException {
    deployAdapter();
    domain.create(database.pool("live").withMaxSize(SIZE).with("maxIdleConns", "8"));
    deploy(WAR);
  }

  /** A caller whose new entry another has taken waits in Payara, though the pool could grow. */
  @Test
  void anEmptyPoolServesAsManyCallersAtOnceAsItHasRoomFor() throws Exception {
    for (int round = 0; round < 100; round++) {
      crowd("holdAtOnce", Integer.toString(SIZE));
      domain.asadmin("flush-connection-pool " + POOL);
    }
  }

  /** If an entry comes free just as Payara has found none, it destroys that and makes another. */
  @Test
  void aFullPoolKeepsItsSessions() throws Exception {
    set(POOL, "max-pool-size", 2);
    Callable<String> caller = () -> crowd("transact", "5000");
    for (Future<String> each : callers.invokeAll(Collections.nCopies(6, caller))) {
      each.get();
    }
    assertThat(new Jmx("live").count("Dials")).isEqualTo(2);
  }

  @Test
  void eachChangeAppliesToTheOnePoolWhileCallersLookItUpForEachCall() throws Exception {
    Jmx jmx = new Jmx("live");
    Load load = new Load(callers, label -> crowd("lookUpAndPing"));
    load.awaitProgress();
    for (int change = 1; change <= 40; change++) {
      int minutes = 100 + change;
      set(POOL, "property.connMaxLifetime", minutes + "m");
      if (change % 5 == 0) {
        eventually().until(() -> jmx.count("ConnMaxLifetimeMillis") == minutes * 60_000);
        assertThat(jmx.beans()).containsExactly("dev.sluice:type=Pool,name=\"live\"");
      }
    }
    jmx.invoke("drain");
    eventually().until(() -> jmx.read("State").equals("drained"));
    eventually().until(() -> jmx.count("Waiting") == Load.CALLERS);
    eventually().untilAsserted(() -> assertThat(database.sessions()).isEmpty());
    jmx.invoke("resume");
    load.finish();
    // A lookup that comes just as Payara rebuilds the pool fails before it reaches the adapter.
    assertThat(load.failures).allMatch(failure -> failure.contains("Nothing usable at jdbc/live"));
    assertThat(log()).doesNotContain("not as Sluice knows it");
  }

  @Test
  void withNoNameOfItsOwnAPoolHasTheServersNameForIt() throws Exception {
    Jmx jmx = new Jmx(POOL);
    set(POOL, "property.name", "");
    crowd("lookUpAndPing");
    assertThat(jmx.beans()).containsExactly("dev.sluice:type=Pool,name=\"live-pool\"");
    assertThat(database.ofSessions("application_name")).containsOnly(POOL);
  }

  private String crowd(String method, String... arguments)
      throws IOException, InterruptedException {
    return client.call(PATIENCE.multipliedBy(2), Crowd.class, method, arguments);
  }
}
