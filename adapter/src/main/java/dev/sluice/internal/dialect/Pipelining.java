package dev.sluice.internal.dialect;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A driver's way to run different statements in one round trip, up to the first that fails. */
public interface Pipelining {
  /** The statements of one round trip. Each is one complete query or write. */
  interface Steps {
    int size();

    /** Returns a statement as the driver gets it. */
    String sql(int step);

    /** Returns how many of its rows are wanted at most, or 0 if its update count is. */
    int mostRows(int step);

    /** Prepares it by itself, and binds its arguments. */
    PreparedStatement bind(int step) throws SQLException;

    /** Takes its result. The driver holds all of the rows, and they are null if it has none. */
    void gave(int step, @Nullable ResultSet rows, long count);

    /** Hears which one a failure is about. That is none if it is outside their range. */
    void failedAt(int step);
  }

  /** Returns whether such a statement means the same among others as it does alone. */
  boolean takes(String sql, boolean wantsKey);

  /** Returns how many bytes of requests may follow a query, whose rows nobody reads meanwhile. */
  default long mostBytesAfterQuery() {
    return Long.MAX_VALUE;
  }

  /** Returns whether it leaves something of its own in the session, for the reset to remove. */
  default boolean leavesState() {
    return false;
  }

  /** Returns one text that runs them all, or null where they go as statements of their own. */
  @Nullable String join(Steps steps, boolean commits);

  /**
   * Runs them.
   *
   * @param joined the bound statement for the text from {@link #join}, if there is one
   * @param commits whether they are a transaction of their own
   * @param riding the reset that is armed to follow them, if any
   */
  void run(Steps steps, PreparedStatement joined, boolean commits, @Nullable RidingReset riding)
      throws SQLException;
}
