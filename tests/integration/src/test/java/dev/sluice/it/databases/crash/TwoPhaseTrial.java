package dev.sluice.it.databases.crash;

import static dev.sluice.it.databases.crash.Ledgers.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.it.databases.crash.Ledgers.Ledger;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Restartable;
import dev.sluice.it.scratch.Relay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;

/**
 * Transactions over PostgreSQL and MariaDB on any server, with lost messages and a crash. The
 * faults are the network's, so nothing depends on the order in which a server calls its resources.
 */
public final class TwoPhaseTrial implements AutoCloseable {
  private static final String BOTH = "paying,paid";
  private static final String ROLLED_BACK = "jakarta.transaction.RollbackException";

  private final Ledgers ledgers = new Ledgers();
  private final Relay toPostgres = new Relay(ledgers.postgres().port());
  private final Relay toMariaDb = new Relay(ledgers.mariaDb().port());
  private final List<String> stored = new ArrayList<>();

  /** What becomes of XA branches beside a last agent on a server. */
  public enum LastAgents {
    /** They stay prepared for as long as the last agent's outcome is unknown. */
    HELD,
    /** They are never prepared. */
    REFUSED
  }

  /** One of the four messages of a two-phase commit. */
  private record Message(Relay relay, String text) {
    /** Names it in a row, which must not spring the relay's trap. */
    String label() {
      return text.replace(' ', '-');
    }

    boolean followsTheDecision() {
      return text.contains("commit");
    }
  }

  private final List<Message> messages =
      List.of(
          new Message(toPostgres, "prepare transaction"), new Message(toMariaDb, "xa prepare"),
          new Message(toPostgres, "commit prepared"), new Message(toMariaDb, "xa commit"));

  public TwoPhaseTrial() {
    ledgers
        .postgres()
        .execute(
            "create table once (id int primary key)",
            "create function mark() returns text language sql as $$ select set_config('app.mark', 'left', false) $$",
            "create function refuse() returns trigger language plpgsql as 'begin raise check_violation; end'",
            "create constraint trigger refused after insert on ledger initially deferred for each row when (new.name = 'refused') execute function refuse()");
    ledgers.mariaDb().execute("create function mark() returns text return @mark := 'left'");
  }

  public Path[] drivers() {
    return ledgers.drivers();
  }

  /** The long timeout keeps Sluice from finishing a held commit by itself. */
  public CheckWar application() {
    return new CheckWar()
        .classes(Payments.class, Strangers.class)
        .pools(
            List.of(
                Ledgers.pool("local", ledgers.postgres().url(toPostgres.port()))
                    .with("xa", "false")
                    // The relay can find a commit only by its text, which a kept plan leaves out.
                    .with("driverProperties", "prepareThreshold=0"),
                Ledgers.pool("paying", ledgers.postgres().url(toPostgres.port()))
                    .with("connectTimeout", "5m"),
                Ledgers.pool("paid", ledgers.mariaDb().url(toMariaDb.port()))
                    .with("connectTimeout", "5m")));
  }

  /** Runs it all on a server that has the {@link #application}, and returns that, restarted. */
  public Restartable run(Restartable server, LastAgents lastAgents) throws Exception {
    CheckClient client = new CheckClient(server);
    pay(client, "plain", true);
    pay(client, "refused", false);
    assertThat(client.call(PATIENCE, Payments.class, "swallowAFailure", "swallowed"))
        .isEqualTo("false");
    client.call(PATIENCE, Payments.class, "leaveAMark");
    for (Message message : messages) {
      message.relay.dropReplyTo(message.text);
      pay(client, "no reply to " + message.label(), message.followsTheDecision());
      assertThat(message.relay.dropPending()).isFalse();
    }
    if (lastAgents == LastAgents.HELD) {
      loseALastAgentsAnswer(client);
    } else {
      refuseLastAgents(client);
    }

    crash(server, client);
    return server.restart();
  }

  private void loseALastAgentsAnswer(CheckClient client) throws Exception {
    assertThat(failure(client, "refused", "local,paid")).startsWith(ROLLED_BACK);
    awaitAgreement();

    toPostgres.dropReplyTo("commit");
    assertThat(failure(client, "agent unanswered", "local,paid"))
        .startsWith("jakarta.transaction.SystemException");
    assertThat(ledgers.preparedBranches()).isOne();
    ledgers.commitOnMariaDbByHand();
    stored.add("agent unanswered");
    awaitAgreement();
  }

  private void refuseLastAgents(CheckClient client) throws Exception {
    assertThat(failure(client, "mixed", "local,paid"))
        .startsWith(ROLLED_BACK)
        .contains("last agent", "xa=true", "'local'");
    assertThat(failure(client, "mixed", "paid,stranger's agent")).startsWith(ROLLED_BACK);
    awaitAgreement();
  }

  /** It must come last, since Open Liberty recovers nothing while it cannot find the stranger. */
  public void beTheLastAgentOfAStranger(Restartable server) throws Exception {
    CheckClient client = new CheckClient(server);
    // A domain says that it has started before it has loaded its applications.
    await().atMost(PATIENCE).untilAsserted(() -> client.call(PATIENCE, Payments.class, "answer"));
    String warning = "'local': it has committed as the last agent";
    assertThat(warnings(client, "local")).doesNotContain(warning);
    assertThat(warnings(client, "stranger,local")).contains(warning);
    assertThat(warnings(client, "stranger,local")).doesNotContain(warning);
  }

  private static String warnings(CheckClient client, String pools) throws Exception {
    return client.call(PATIENCE, Payments.class, "warnings", "alone", pools);
  }

  private static String failure(CheckClient client, String name, String pools) throws Exception {
    return client.call(PATIENCE, Payments.class, "failure", name, pools);
  }

  private void pay(CheckClient client, String name, boolean commits) throws Exception {
    assertThat(client.call(PATIENCE, Payments.class, "pay", name, BOTH))
        .as(name)
        .isEqualTo(String.valueOf(commits));
    if (commits) {
      stored.add(name);
    }
    awaitAgreement();
  }

  /** Kills the server while four transactions each stand before one of the messages. */
  private void crash(Restartable server, CheckClient client) throws Exception {
    for (Message message : messages) {
      String name = "killed at " + message.label();
      message.relay.holdRequest(message.text);
      new Thread(new FutureTask<>(() -> client.call(PATIENCE, Payments.class, "pay", name, BOTH)))
          .start();
      await().atMost(PATIENCE).until(() -> !message.relay.dropPending());
      if (message.followsTheDecision()) {
        stored.add(name);
      }
    }
    // One before the decision, two after it, and one between the commits.
    await().untilAsserted(() -> assertThat(ledgers.preparedBranches()).isEqualTo(4));
    server.kill();
    for (Relay relay : List.of(toPostgres, toMariaDb)) {
      relay.cut();
      relay.heal();
    }
    assertThat(ledgers.preparedBranches()).isEqualTo(4);
  }

  /** Waits until both databases hold just what was decided, and nothing prepared. */
  public void awaitAgreement() {
    Ledger agreed = Ledger.of(0, stored.toArray());
    ledgers.awaitState(agreed, agreed);
  }

  @Override
  public void close() throws IOException {
    try (ledgers;
        toPostgres) {
      toMariaDb.close();
    }
  }
}
