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

  /**
   * How long its own thread has to close it first, which it mostly does. Payara loses track of a
   * handle that another thread closes.
   */
  private static final long HEAD_START = TimeUnit.MILLISECONDS.toNanos(100);

  private final Lease lease;
  private final Scope tx;
  private final Deadline end;
  private final Runnable stopListening;
  private final Runnable stopTimer;

  TxExpiry(Lease lease, Scope tx, List<Cancellation> cancellations) {
    this.lease = lease;
    this.tx = tx;
    end = new Bounds(0, cancellations).start();
    stopTimer = end.isTimed() ? endAfter(end.left() + HEAD_START) : () -> {};
    stopListening = end.onCancel(() -> endAfter(HEAD_START));
  }

  private Runnable endAfter(long nanos) {
    Scheduler scheduler = lease.pool.scheduler();
    return scheduler.after(
        nanos,
        () ->
            scheduler.execute(
                () -> {
                  try {
                    endIfOver();
                  } catch (SQLException e) {
                    LOG.log(Level.FINE, "A cancelled transaction failed as it closed", e);
                  }
                }));
  }

  void endIfOver() throws SQLException {
    if (end.isOver()) {
      tx.end("its cancellation was done, so it was rolled back");
    }
  }

  void callOff() {
    stopListening.run();
    stopTimer.run();
  }
}
