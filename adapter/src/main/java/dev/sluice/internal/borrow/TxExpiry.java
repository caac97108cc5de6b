package dev.sluice.internal.borrow;

import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Cancellations;
import dev.sluice.internal.base.Converters;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Scheduler;
import java.sql.SQLException;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Rolls a Tx back when the cancellation that it began under is done. */
final class TxExpiry {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  /** The Tx. */
  interface Ending {
    void end(String reason) throws SQLException;
  }

  private final Ending tx;
  private final Deadline end;
  private final Runnable stopListening;
  private final Runnable stopTimer;

  TxExpiry(Scheduler scheduler, Ending tx, Cancellations cancellations) {
    this.tx = tx;
    end = new CallOptions(0, cancellations, Converters.NONE).start();
    stopTimer = end.isTimed() ? scheduler.executeAfter(end.left(), this::endQuietly) : () -> {};
    stopListening = end.onCancel(() -> scheduler.executeAfter(0, this::endQuietly));
  }

  private void endQuietly() {
    try {
      endIfOver();
    } catch (SQLException e) {
      LOG.log(Level.FINE, "A cancelled transaction failed as it closed", e);
    }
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
