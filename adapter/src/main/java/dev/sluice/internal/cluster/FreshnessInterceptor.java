package dev.sluice.internal.cluster;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.borrow.ConnectionSource;
import dev.sluice.internal.borrow.Enlistment;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.borrow.StatementInterceptor;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.borrow.ThreadContext;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.dialect.LogPosition;
import dev.sluice.internal.sqltext.SqlTraits;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Has each statement of a lasting handle on a standby wait for the commits since it was opened. */
final class FreshnessInterceptor implements StatementInterceptor {
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(5);

  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(250);

  private final ConnectionSource primary;
  private final Map<String, String> values;
  private final StatementInterceptor readOnly;

  FreshnessInterceptor(
      ConnectionSource primary, Map<String, String> values, StatementInterceptor readOnly) {
    this.primary = primary;
    this.values = values;
    this.readOnly = readOnly;
  }

  @Override
  public void admit(StatementRunner runner, SqlTraits sql, Deadline deadline) throws SQLException {
    if (sql.kind() == SqlTraits.Kind.READ) {
      catchUp(runner, deadline);
    }
    readOnly.admit(runner, sql, deadline);
  }

  /** The handle cannot turn to the primary, so it waits for a full one to have room. */
  private static LogPosition position(PrimaryLog log, Deadline deadline) throws SQLException {
    Deadline patience = deadline.atMost(PATIENCE);
    while (true) {
      try {
        return log.position(deadline);
      } catch (SQLException e) {
        if (!Dialer.isFull(e) || patience.endedWait()) {
          throw e;
        }
        patience.atMost(PAUSE).await(() -> false);
      }
    }
  }

  private void catchUp(StatementRunner runner, Deadline deadline) throws SQLException {
    Lender lender = primary.lender();
    PoolName pool = lender.pool().name();
    Map<String, String> threads = ThreadContext.values(lender);
    if (!threads.isEmpty() && !threads.equals(values)) {
      throw pool.failure(
          "this handle on a standby was opened with other session values. Open a new one.",
          "25001");
    } else if (Enlistment.mayHaveWritten(primary.jta(lender), lender)) {
      throw pool.failure(
          "this handle on a standby cannot see what the current transaction has written. Open it inside the transaction.",
          "25000");
    }
    LogPosition wanted = position(Replicas.of(lender.pool()).log, deadline);
    if (!Replay.isKnown(runner, wanted) && !Replay.await(runner, wanted, PATIENCE, deadline)) {
      throw pool.failure(
          "this handle's standby has fallen behind the primary. Close it, and open a new one.",
          "40001");
    }
  }
}
