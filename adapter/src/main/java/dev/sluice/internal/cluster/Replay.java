package dev.sluice.internal.cluster;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.connection.PhysicalConnection;
import dev.sluice.internal.dialect.LogPosition;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Asks a session on a standby how far that has come. It runs under the borrow's lock. */
final class Replay {
  private static final long FIRST_PAUSE = TimeUnit.MICROSECONDS.toNanos(500);
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);

  private Replay() {}

  /** Behind a proxy, the next statement may not reach the server that last answered. */
  static boolean isKnown(StatementRunner runner, LogPosition wanted) throws SQLException {
    return !runner.dialect().sharesSession()
        && runner.connection().cluster().replayed().covers(wanted);
  }

  /** Asks until it covers {@code wanted}, for {@code patience} at most. Nothing signals that. */
  static boolean await(StatementRunner runner, LogPosition wanted, long patience, Deadline deadline)
      throws SQLException {
    PhysicalConnection connection = runner.connection();
    JdbcAction question = connection.cluster()::refreshReplayed;
    // The question must not give a transaction that is yet to begin an older snapshot.
    JdbcAction ask =
        runner.transaction().hasStarted()
            ? question
            : () -> connection.askOutsideTransaction(JdbcAction.asCall(question));
    runner.drainRows(deadline);
    long start = System.nanoTime();
    for (long pause = FIRST_PAUSE; ; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      runner.act(deadline, ask);
      if (connection.cluster().replayed().covers(wanted)) {
        return true;
      } else if (System.nanoTime() - start + pause > patience
          || deadline.left() < 4 * pause
          || deadline.endedWait()) {
        return false;
      }
      LockSupport.parkNanos(pause);
    }
  }
}
