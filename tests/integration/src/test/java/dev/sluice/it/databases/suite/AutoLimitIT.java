package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Database;
import dev.sluice.it.databases.cluster.Callers;
import java.time.Duration;

/** {@code maxOpenConns=auto} beside long holders, and beside a peer. */
class AutoLimitIT {
  private static final String SHORT = "select pg_sleep(0.01)";

  @On(POSTGRES)
  void reportsStarveNoShortCaller(Lab lab) throws Exception {
    Database db = lab.open("maxOpenConns=auto", "maxWait=2s");
    try (Callers web =
        new Callers(
            4,
            () -> {
              db.exec(SHORT);
              Thread.sleep(50);
            })) {
      web.awaitMore(60);
      Crowd.of(14, report -> db.exec("select pg_sleep(4)"));
      web.awaitMore(10);
    }
  }

  @On(POSTGRES)
  void aQuietSpellBesideABusyPeerDoesNotLowerTheLimit(Lab lab) throws Exception {
    lab.closing(() -> lab.server().execute("alter role app connection limit -1"));
    lab.server().execute("alter role app connection limit 24");
    Database quiet = lab.open("maxOpenConns=auto", "shareDatabaseLimit=true");
    Database peer = lab.open("shareDatabaseLimit=true");
    try (Callers busy = new Callers(30, () -> peer.exec(SHORT))) {
      quiet.ping();
      await().during(Duration.ofMillis(500)).until(() -> quiet.stats().share() <= 1);
      assertThat(quiet.limits().maxOpenConns()).isEqualTo(10);
      try (Callers back = new Callers(30, () -> quiet.exec(SHORT))) {
        await().until(() -> quiet.stats().inUse() >= 8);
        back.awaitMore(10);
      }
      busy.awaitMore(10);
    }
  }
}
