package dev.sluice.it.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.it.harness.Lookup;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.runner.Alone;
import dev.sluice.it.runner.Case;
import jakarta.transaction.UserTransaction;
import java.time.Duration;
import java.util.logging.Level;

/** Each server shows its transaction's timeout in a way of its own. */
@Alone
public class CommitTimeoutChecks extends PoolChecks {
  static final Pool STALLING = StallingDriver.pool("stalling").with("connectTimeout", "1s");

  @Case
  public void aCommitWithoutAnAnswerEndsAtTheTimeoutPlusConnectTimeout() throws Exception {
    expectWarnings();
    // A JVM's first login to H2 can take longer than this pool's connectTimeout.
    await().ignoreExceptionsInstanceOf(DatabaseException.class).untilAsserted(db(STALLING)::ping);
    Database db = Notes.create(db(STALLING));
    UserTransaction jta = Lookup.userTransaction();
    jta.setTransactionTimeout(2);
    long start = System.nanoTime();
    jta.begin();
    jta.setTransactionTimeout(0);
    Notes.add(db, 1);

    Throwable failure = catchThrowable(jta::commit);

    assertThat(Duration.ofNanos(System.nanoTime() - start).toMillis()).isBetween(2950L, 4500L);
    assertThat(failure).isNotNull();
    assertThat(log.about(STALLING, Level.WARNING))
        .anyMatch(line -> line.contains("may or may not"));
  }
}
