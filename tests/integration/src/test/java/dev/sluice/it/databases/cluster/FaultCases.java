package dev.sluice.it.databases.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.StandaloneDatabase;
import dev.sluice.it.scratch.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.junit.jupiter.api.Test;

/** Two nodes with every cluster feature on, under seeded faults and synchronous replication. */
abstract class FaultCases extends OnAPair {
  private static final long SEED = Long.getLong("faults.seed", 1);

  /** A connection error, or PostgreSQL's word that it is shutting down. */
  private static final String CONNECTION_LOST = "08...|57P0[123]";

  private enum Fault {
    STALL,
    FREEZE,
    CUT,
    PARTITION_STANDBY,
    PAUSE_REPLAY,
    REDEPLOY,
    KILL_AND_PROMOTE
  }

  private final AtomicReferenceArray<StandaloneDatabase> nodes = new AtomicReferenceArray<>(2);
  private final History history = new History();
  private final AtomicLong reads = new AtomicLong();
  private boolean isPromoted;

  private StandaloneDatabase node() {
    return open(bothUrl(), replicas(), "deadHostTimeout=1s", "shareDatabaseLimit=true");
  }

  @Test
  void noAcknowledgedWriteIsLostRepeatedOrMissedByARead() throws Exception {
    pair.primary().execute("create index by_id on ledger (id)");
    pair.makeSynchronous(16);
    pair.awaitCaughtUp();
    nodes.set(0, node());
    nodes.set(1, node());
    Random random = new Random(SEED);
    List<Fault> faults = new ArrayList<>(List.of(Fault.values()));
    Collections.shuffle(faults, random);
    // The faults of a standby come first, and the others once more after the failover.
    faults.remove(Fault.KILL_AND_PROMOTE);
    faults.addAll(List.of(Fault.KILL_AND_PROMOTE, Fault.CUT, Fault.REDEPLOY, Fault.STALL));
    try (Callers first = new Callers(6, () -> writeAndRead(0));
        Callers second = new Callers(6, () -> writeAndRead(1))) {
      for (Fault fault : faults) {
        history.awaitMore(30 + random.nextInt(100));
        cause(fault, random);
        first.awaitMore(1);
        second.awaitMore(1);
        long before = reads.get();
        await("reads after " + fault)
            .atMost(Duration.ofSeconds(30))
            .until(() -> reads.get() > before + 10);
      }
      history.awaitMore(100);
    }
    history.assertHeldBy(nodes.get(0));
  }

  private void writeAndRead(int node) throws InterruptedException {
    Database db = nodes.get(node);
    StandaloneDatabase other = nodes.get(1 - node);
    long id = history.write(db);
    try {
      if (id != 0) {
        // Every other read is the other node's.
        Database view = id % 4 < 2 ? db.replica() : other.replica(db.commitToken());
        assertThat(view.queryRow("select count(*) from ledger where id = ?", int.class, id))
            .as("seed %d", SEED)
            .isEqualTo(2);
        reads.incrementAndGet();
      }
    } catch (DatabaseException failure) {
      boolean wasRedeployed = !nodes.get(node).equals(db) || !nodes.get(1 - node).equals(other);
      if (!wasRedeployed && !String.valueOf(failure.sqlState()).matches(CONNECTION_LOST)) {
        throw new AssertionError("No fault explains this failed read", failure);
      }
    }
    Thread.sleep(10);
  }

  private void cause(Fault fault, Random random) throws InterruptedException {
    Relay toWriter = isPromoted ? toStandby : toPrimary;
    switch (fault) {
      case STALL -> silence(toWriter, random.nextInt(400));
      case FREEZE -> silence(toWriter, 2500 + random.nextInt(500));
      case CUT -> toWriter.cut();
      case PARTITION_STANDBY -> silence(toStandby, 500 + random.nextInt(1500));
      case PAUSE_REPLAY -> {
        pair.replay(false);
        history.awaitMore(50);
        pair.replay(true);
      }
      case REDEPLOY -> nodes.getAndSet(random.nextInt(2), node()).close();
      case KILL_AND_PROMOTE -> {
        pair.primary().kill();
        pair.promote();
        isPromoted = true;
      }
    }
  }

  private static void silence(Relay relay, int millis) throws InterruptedException {
    relay.silence();
    Thread.sleep(millis);
    relay.heal();
  }
}
