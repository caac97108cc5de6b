package dev.sluice.internal.server.glassfish;

import static dev.sluice.internal.server.glassfish.EarlierRuns.Outcome.COMMITTED;
import static dev.sluice.internal.server.glassfish.EarlierRuns.Outcome.FORGOTTEN;
import static dev.sluice.internal.server.glassfish.EarlierRuns.Outcome.LAST_AGENTS;
import static dev.sluice.internal.server.glassfish.EarlierRuns.Outcome.NOT_SLUICES;
import static dev.sluice.internal.server.glassfish.EarlierRuns.Outcome.ROLLED_BACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.config.Settings;
import dev.sluice.ra.FakeServer;
import dev.sluice.ra.FakeTransactions;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What a run makes of the one before. The log is Payara Micro 6.2025.10's, of 903 transactions with
 * a keypoint after the 500th, and ends in a halt.
 */
class EarlierRunsTest {
  private static final String RUN = "101172c4766d2c7365727665722c50313030";
  private static final String OTHER_RUN = "00" + RUN.substring(2);
  private static final Settings POOL =
      Settings.parse(Map.of("url", "jdbc:postgresql://db/bank?password=hunter2"));

  private static final int DECIDED_BEFORE_THE_KEYPOINT = 2;
  private static final int FINISHED_IN_THE_FIRST_FILE = 510;
  private static final int UNDECIDED = 903;
  private static final int DECIDED_LAST = 904;

  @TempDir Path log;
  private final ThisRun crashed = new ThisRun(true);

  private static Xid xid(String run, int number) {
    byte[] rest = HexFormat.of().parseHex(run);
    byte[] global =
        ByteBuffer.allocate(4 + rest.length)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(number)
            .put(rest)
            .array();
    return FakeServer.stub(
        Xid.class, (method, args) -> method.equals("getFormatId") ? 4871251 : global);
  }

  private Coordinator.Notes prepare(String run, int number) throws IOException {
    Coordinator.Notes notes = crashed.notes(log, TransactionId.of(xid(run, number)));
    notes.preparing(POOL);
    return notes;
  }

  private void serverLogs() throws IOException {
    try (ZipInputStream zip =
        new ZipInputStream(getClass().getResourceAsStream("transaction-log.zip"))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Files.copy(zip, log.resolve(Path.of(entry.getName()).getFileName()));
      }
    }
  }

  private EarlierRuns restart() {
    crashed.stop();
    EarlierRuns earlier = new EarlierRuns(true);
    earlier.read(log, () -> null);
    return earlier;
  }

  private Path folder(String run) {
    return RunFolder.allIn(log).resolve(run);
  }

  @Test
  void aWholeLogDecidesEveryTransactionOfItsRunAndNoOther() throws IOException {
    prepare(RUN, UNDECIDED);
    serverLogs();

    EarlierRuns earlier = restart();

    for (int number :
        List.of(DECIDED_BEFORE_THE_KEYPOINT, FINISHED_IN_THE_FIRST_FILE, DECIDED_LAST)) {
      assertThat(earlier.outcomeOf(xid(RUN, number))).as("number %d", number).isEqualTo(COMMITTED);
    }
    assertThat(earlier.outcomeOf(xid(RUN, UNDECIDED))).isEqualTo(ROLLED_BACK);
    assertThat(earlier.outcomeOf(xid(OTHER_RUN, UNDECIDED))).isEqualTo(NOT_SLUICES);
    assertThat(earlier.outcomeOf(FakeTransactions.xid(1))).isEqualTo(NOT_SLUICES);
    assertThat(earlier.missingPools().values())
        .singleElement()
        .asString()
        .contains("db/bank")
        .doesNotContain("hunter2");
  }

  @Test
  void nothingIsRolledBackIfEitherRunIsOnAVersionThatIsNotTested() throws IOException {
    prepare(RUN, UNDECIDED);
    serverLogs();
    crashed.stop();
    EarlierRuns untested = new EarlierRuns(false);
    untested.read(log, () -> null);
    assertThat(untested.outcomeOf(xid(RUN, UNDECIDED))).isEqualTo(EarlierRuns.Outcome.UNTESTED);
    assertThat(untested.outcomeOf(xid(RUN, DECIDED_LAST))).isEqualTo(COMMITTED);

    ThisRun other = new ThisRun(false);
    other.notes(log, TransactionId.of(xid(OTHER_RUN, 1))).preparing(POOL);
    other.stop();
    assertThat(restart().outcomeOf(xid(OTHER_RUN, 1))).isEqualTo(EarlierRuns.Outcome.UNTESTED);
  }

  @Test
  void theOutcomesOutlastTheLog() throws IOException {
    prepare(RUN, UNDECIDED);
    serverLogs();
    restart();
    Files.delete(log.resolve("control"));

    EarlierRuns earlier = restart();

    assertThat(earlier.outcomeOf(xid(RUN, DECIDED_LAST))).isEqualTo(COMMITTED);
    assertThat(earlier.outcomeOf(xid(RUN, UNDECIDED))).isEqualTo(ROLLED_BACK);
  }

  @Test
  void aRunThatEndedBeforeItsFirstDecisionIsRolledBack() throws IOException {
    serverLogs();
    prepare(OTHER_RUN, DECIDED_LAST);

    assertThat(restart().outcomeOf(xid(OTHER_RUN, DECIDED_LAST))).isEqualTo(ROLLED_BACK);
  }

  @Test
  void afterALaterRunsKeypointNothingIsRolledBack() throws IOException {
    prepare(OTHER_RUN, 1);
    serverLogs();

    assertThat(restart().outcomeOf(xid(OTHER_RUN, 1))).isEqualTo(FORGOTTEN);
  }

  @Test
  void withoutTheLogOnlyACommitThatHadBegunIsFinished() throws IOException {
    prepare(RUN, 1).committing();

    EarlierRuns earlier = restart();

    assertThat(earlier.outcomeOf(xid(RUN, 1))).isEqualTo(COMMITTED);
    assertThat(earlier.outcomeOf(xid(RUN, 2))).isEqualTo(FORGOTTEN);
  }

  @Test
  void aDamagedLogDecidesNothing() throws IOException {
    prepare(RUN, UNDECIDED);
    serverLogs();
    try (RandomAccessFile file = new RandomAccessFile(log.resolve("extent.003").toFile(), "rw")) {
      file.seek(1000);
      file.write(new byte[200]);
    }

    assertThat(restart().outcomeOf(xid(RUN, DECIDED_LAST))).isEqualTo(NOT_SLUICES);
  }

  @Test
  void aLastAgentsOutcomeIsKnownOnlyFromItsAnswer() throws IOException {
    prepare(RUN, 1001).lastAgentDecides();
    Coordinator.Notes failed = prepare(RUN, 1002);
    failed.lastAgentDecides();
    failed.lastAgentFailed();
    Coordinator.Notes stored = prepare(RUN, 1003);
    stored.lastAgentDecides();
    stored.committing();
    serverLogs();

    EarlierRuns earlier = restart();

    assertThat(Stream.of(1001, 1002, 1003).map(number -> earlier.outcomeOf(xid(RUN, number))))
        .containsExactly(LAST_AGENTS, ROLLED_BACK, COMMITTED);
  }

  @Test
  void anAdapterThatIsDeployedAgainLeavesThePresentRunAlone() throws IOException {
    prepare(RUN, 1);
    crashed.stop();
    EarlierRuns earlier = new EarlierRuns(true);

    earlier.read(log, () -> RUN);

    assertThat(earlier.outcomeOf(xid(RUN, 1))).isEqualTo(NOT_SLUICES);
    assertThat(restart().outcomeOf(xid(RUN, 1))).isEqualTo(ROLLED_BACK);
  }

  @Test
  void aRunThatEndsInGoodOrderLeavesNothing() throws IOException {
    Coordinator.Notes notes = prepare(RUN, 1);
    notes.lastAgentDecides();
    notes.committing();
    notes.finished();

    assertThat(restart().isEmpty()).isTrue();
    assertThat(folder(RUN)).doesNotExist();
    assertThatThrownBy(() -> prepare(RUN, 2)).hasMessageContaining("stopped");
  }

  @Test
  void aRunIsKeptUntilAMonthAfterItsLastPoolWasCleared() throws IOException {
    FileTime longAgo = FileTime.from(Instant.now().minus(Duration.ofDays(31)));
    prepare(RUN, 1);
    restart();
    Files.setLastModifiedTime(folder(RUN), longAgo);
    EarlierRuns waiting = restart();
    assertThat(waiting.missingPools()).hasSize(1);

    waiting.cleared(POOL);
    EarlierRuns cleared = restart();
    assertThat(cleared.missingPools()).isEmpty();
    assertThat(cleared.outcomeOf(xid(RUN, 1))).isEqualTo(ROLLED_BACK);

    Files.setLastModifiedTime(folder(RUN), longAgo);
    assertThat(restart().isEmpty()).isTrue();
  }

  @Test
  void aPoolThatWasNotedUnderItsUrlIsKnownUnderTheServersNameForIt() throws IOException {
    prepare(RUN, 1);
    EarlierRuns earlier = restart();
    earlier.appeared(Settings.parse(Map.of("url", POOL.url(), "name", "bank-pool")));
    assertThat(earlier.missingPools()).isEmpty();
  }

  @Test
  void anInterruptedThreadStillWritesItsNotesAndKeepsItsFlag() throws IOException {
    Thread.currentThread().interrupt();
    try {
      prepare(RUN, 1).lastAgentDecides();
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(restart().outcomeOf(xid(RUN, 1))).isEqualTo(LAST_AGENTS);
  }

  @Test
  void aRunThatAnotherProcessStillHasIsLeftAlone() throws Exception {
    Process other =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                OtherServer.class.getName(),
                log.toString())
            .start();
    try {
      assertThat(other.getInputStream().read()).isEqualTo('!');
      assertThat(restart().outcomeOf(xid(RUN, 1))).isEqualTo(NOT_SLUICES);
    } finally {
      other.destroyForcibly().waitFor();
    }
    assertThat(restart().outcomeOf(xid(RUN, 1))).isEqualTo(ROLLED_BACK);
  }

  /** Prepares in the given log's directory, and waits to be killed. */
  static final class OtherServer {
    private static final ThisRun ITS_RUN = new ThisRun(true);

    private OtherServer() {}

    public static void main(String[] args) throws IOException {
      ITS_RUN.notes(Path.of(args[0]), new TransactionId(RUN, "01000000")).preparing(POOL);
      System.out.println('!');
      System.in.read();
    }
  }
}
