package dev.sluice.it.databases.cases;

import static dev.sluice.it.databases.rig.Engine.MARIADB;
import static dev.sluice.it.databases.rig.Engine.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Database;
import dev.sluice.it.databases.rig.Purpose;
import dev.sluice.it.databases.rig.Site;
import dev.sluice.it.harness.CapturedLog;
import dev.sluice.it.harness.Lookup;
import dev.sluice.it.runner.Alone;
import dev.sluice.it.runner.Case;
import jakarta.transaction.RollbackException;
import jakarta.transaction.UserTransaction;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.logging.Level;

/** A one-phase JTA commit has the transaction's timeout plus {@code connectTimeout}. */
public class SilentCommitCases {
  /** A pool whose {@code connectTimeout} is 2 s. */
  public enum Kind {
    LOCAL(Purpose.HASTY),
    XA(Purpose.TUNED);

    final Purpose purpose;

    Kind(Purpose purpose) {
      this.purpose = purpose;
    }
  }

  @Case(
      on = {POSTGRES, MARIADB},
      seconds = 30)
  @Alone
  public void onASilentNetworkItEndsThenWithItsOutcomeUnknown(Site site, Kind kind)
      throws Exception {
    Database pool = site.poolWithIdle(kind.purpose, 1);
    UserTransaction jta = Lookup.userTransaction();
    jta.setTransactionTimeout(1);
    long start = System.nanoTime();
    jta.begin();
    pool.exec("insert into entry values (1)");
    site.relay().silence();
    // Else a commit with no limit would hold up every later case.
    Future<?> rescue =
        site.inBackground(
            () -> {
              Thread.sleep(8000);
              site.relay().cut();
              return null;
            });

    try (CapturedLog log = new CapturedLog()) {
      assertThatThrownBy(jta::commit)
          .isInstanceOf(Exception.class)
          .isNotInstanceOf(RollbackException.class);
      assertThat(Duration.ofNanos(System.nanoTime() - start).toMillis()).isBetween(2950L, 4000L);
      assertThat(log.messages(Level.WARNING)).anyMatch(line -> line.contains("may or may not"));
    } finally {
      rescue.cancel(true);
    }
  }

  @Case(on = POSTGRES)
  public void aSlowOneIsNotCutBeforeThat(Site site, Kind kind) throws Exception {
    site.outside()
        .exec(
            """
            drop table if exists slow;
            create table slow (id int);
            create or replace function dawdle() returns trigger language plpgsql
              as 'begin perform pg_sleep(2.5); return null; end';
            create constraint trigger dawdling after insert on slow initially deferred
              for each row execute function dawdle()
            """);
    Database pool = site.poolWithIdle(kind.purpose, 1);
    UserTransaction jta = Lookup.userTransaction();
    jta.setTransactionTimeout(2);
    jta.begin();
    pool.exec("insert into slow values (1)");

    jta.commit();

    assertThat(site.outside().number("select count(*) from slow")).isOne();
  }
}
