package dev.sluice.it.micro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.it.checks.Notes;
import dev.sluice.it.checks.PoolChecks;
import dev.sluice.it.checks.Worker;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.runner.Case;
import java.time.Duration;
import java.util.List;
import java.util.logging.Level;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the log tells an operator about leaks and about limits that do not fit. */
public class DiagnosisChecks extends PoolChecks {
  private static final Pool WATCHED = Pool.h2("watched").with("leakWarningTime", "500ms");
  private static final Pool CHURNING = Pool.h2("churning").with("maxIdleConns", "2");
  private static final Pool CRAMPED = Pool.h2("cramped").withMaxSize(2);

  @Case
  public void aConnectionHeldTooLongIsLoggedOnceWithWhereItWasBorrowed() {
    expectWarnings();
    Database db = db(WATCHED);
    db.conn().close();
    try (Conn held = borrowAndForget(db)) {
      await().until(() -> !log.about(WATCHED, Level.WARNING).isEmpty());
      await()
          .during(Duration.ofMillis(1200))
          .untilAsserted(
              () ->
                  assertThat(log.about(WATCHED, Level.WARNING))
                      .singleElement()
                      .asString()
                      .contains("leakWarningTime", "borrowAndForget"));
      held.ping();
    }
  }

  @Case
  public void constantReconnectsGiveOneHintWhoseValueStopsThem() {
    Database db = db(CHURNING);
    bursts(db);
    await().until(() -> !log.about(CHURNING, Level.INFO).isEmpty());
    bursts(db);
    await().during(Duration.ofMillis(300)).until(() -> log.about(CHURNING, Level.INFO).size() == 1);
    List<String> hints = log.about(CHURNING, Level.INFO);
    Matcher advice = Pattern.compile("(?s).*Set maxIdleConns to (\\d+).*").matcher(hints.get(0));
    assertThat(advice.matches()).as("a value in %s", hints).isTrue();

    db.setMaxIdleConns(Integer.parseInt(advice.group(1)));
    long closed = db.stats().maxIdleClosed();
    bursts(db);
    assertThat(db.stats().maxIdleClosed()).isEqualTo(closed);
  }

  @Case
  public void aServerMaximumBelowMaxOpenConnsGivesOneWarning() throws Exception {
    expectWarnings();
    Database db = db(CRAMPED);
    db.setMaxOpenConns(4);
    for (int round = 0; round < 2; round++) {
      Worker<Integer> third;
      try (Conn first = db.conn();
          Conn second = db.conn()) {
        assertThat(Notes.session(first)).isNotEqualTo(Notes.session(second));
        third = Worker.waitingFor(db, () -> Notes.session(db));
        await()
            .during(Duration.ofMillis(300))
            .until(() -> log.about(CRAMPED, Level.WARNING).size() == 1);
      }
      third.result();
    }
    assertThat(log.about(CRAMPED, Level.WARNING))
        .singleElement()
        .asString()
        .contains("maximum pool size (2)", "maxOpenConns (4)");
  }

  private static Conn borrowAndForget(Database db) {
    return db.conn();
  }

  private static void bursts(Database db) {
    for (int burst = 0; burst < 40; burst++) {
      Stream.generate(db::conn).limit(6).toList().forEach(Conn::close);
    }
  }
}
