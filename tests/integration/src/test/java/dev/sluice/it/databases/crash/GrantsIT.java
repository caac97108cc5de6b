package dev.sluice.it.databases.crash;

import static dev.sluice.it.databases.crash.Ledgers.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.appservers.PayaraMicro;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.harness.Build;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.Server;
import dev.sluice.it.scratch.Relay;
import dev.sluice.it.scratch.ScratchMySql;
import dev.sluice.it.scratch.ScratchServer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** MySQL lists prepared branches only for a user with {@code XA_RECOVER_ADMIN}. */
class GrantsIT {
  @Test
  void withoutTheGrantTwoPhasesAreRefusedAndABranchIsStillCommitted() throws Exception {
    try (ScratchServer mysql = ScratchMySql.create();
        Relay relay = new Relay(mysql.port())) {
      mysql.execute(
          "create table ledger (name varchar(40))",
          "create user teller identified by '" + ScratchServer.PASSWORD + "'",
          "grant all on " + ScratchServer.DATABASE + ".* to teller");
      Pool strict = Ledgers.pool("strict", mysql.url()).with("user", "teller");
      Pool demo =
          Ledgers.pool("demo", mysql.url(relay.port()))
              .with("user", "teller")
              .with("allowUnrecoverableXa", "true");
      CheckWar war =
          new CheckWar().classes(Payments.class, Strangers.class).pools(List.of(strict, demo));
      try (Server server =
          new PayaraMicro("grants")
              .libraries(Build.jarOf(mysql.driver().getClass()))
              .deploy(war)
              .start()) {
        CheckClient client = new CheckClient(server);
        assertThat(client.call(PATIENCE, Payments.class, "failure", "refused", "demo,strict"))
            .contains("RollbackException", "'strict'", "XA_RECOVER_ADMIN");
        pay(client, "one phase", "strict");

        relay.dropRequest("xa commit");
        pay(client, "lost after prepare", "demo,stranger");
        assertThat(relay.dropPending()).isFalse();

        mysql.execute("grant xa_recover_admin on *.* to teller");
        pay(client, "granted", "demo,strict");
      }
      try (Session session = new JdbcSession(mysql.connect())) {
        assertThat(session.rows("xa recover")).isEmpty();
        assertThat(session.rows("select name from ledger"))
            .extracting(row -> row.get("name"))
            .containsExactlyInAnyOrder("one phase", "lost after prepare", "granted", "granted");
      }
    }
  }

  private static void pay(CheckClient client, String name, String pools) throws Exception {
    assertThat(client.call(PATIENCE, Payments.class, "pay", name, pools))
        .as(name)
        .isEqualTo("true");
  }
}
