package dev.sluice.internal.pool;

import dev.sluice.Cancellation;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Rolls a Tx back when the cancellation that it began under is done. */
final class TxExpiry {
  private static final Logger LOG = Logger.getLogger("dev.sluice");
  private static final String REASON = "its cancellation was done, so it was rolled back";

  /** The timer counts in whole milliseconds of the wall clock, so it can be early. */
  private static final long MARGIN = TimeUnit.MILLISECONDS.toNanos(20);

  private final Lease lease;
  private final Scope tx;
  private final Deadline end;
  private final Runnable stopListening;
  private final Runnable stopTimer;

  TxExpiry(Lease lease, Scope tx, List<Cancellation> cancellations) {
    this.lease = lease;
    this.tx = tx;
    end = new Bounds(0, cancellations).start();
    stopTimer = end.isTimed() ? endAfter(end.left() + MARGIN) : () -> {};
    stopListening = end.onCancel(() -> endAfter(0));
  }

  private Runnable endAfter(long nanos) {
    Scheduler scheduler = lease.pool.scheduler();
    return scheduler.after(
        nanos,
        () ->
            scheduler.execute(
                () -> {
                  try {
                    if (end.isOver()) {
                      tx.endForOwner(REASON);
                    }
                  } catch (SQLException e) {
                    LOG.log(Level.FINE, "A cancelled transaction failed as it closed", e);
                  }
                }));
  }

  void endIfOver() throws SQLException {
    if (end.isOver()) {
      tx.end(REASON);
    }
  }

  void callOff() {
    stopListening.run();
    stopTimer.run();
  }
}
