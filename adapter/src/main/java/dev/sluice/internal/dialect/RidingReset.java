package dev.sluice.internal.dialect;

import dev.sluice.internal.sqltext.Residue;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends the reset in the round trip of a borrow's last call, so that it costs none of its own. */
public interface RidingReset {
  /** Returns whether {@link #arm} also sends the mode and the session values. */
  boolean carriesMode();

  /**
   * Has the reset follow the next statement that the driver runs, which must commit by itself. A
   * failure of the reset is never that statement's.
   */
  void arm(Residue residue, Mode mode, Map<String, String> values) throws SQLException;

  /** Runs once that statement has returned or failed. */
  void disarm();

  /** Commits with the reset behind, and leaves the connection in {@code mode}. */
  void commit(Residue residue, Mode mode) throws SQLException;

  /** Rolls back with the reset behind. Returns why writes stay stored, if any do. */
  @Nullable String rollBack(Residue residue, Mode mode) throws SQLException;

  /** Returns whether the reset's answer is still to be read, behind rows that were streaming. */
  default boolean isAnswerDue() {
    return false;
  }

  /** Returns whether the reset that was last sent has made the session clean. */
  boolean succeeded();
}
