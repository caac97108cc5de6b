package dev.sluice.internal.borrow;

import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.connection.Transaction;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.sqltext.SqlTraits;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rows that are streaming on a connection, and the hidden transaction that PostgreSQL needs for
 * that. Guarded by the borrow's lock.
 */
public final class Streaming {
  /** Rows that can be read to their end to make way for another statement. */
  public interface OpenRows {
    /**
     * Buffers the rest and calls {@link #end}. A failure is for the rows' reader.
     *
     * @throws SQLException if they are too many, and stay open
     */
    void drain(Deadline deadline) throws SQLException;

    /** Notes that their hidden transaction was rolled back under them. */
    void undone();
  }

  /** A query that may write as its rows are made, and so must not be left halfway. */
  public interface Unfinished {
    void finish(Deadline deadline) throws SQLException;
  }

  private final StatementRunner runner;
  private @Nullable OpenRows open;
  private @Nullable Set<Unfinished> unfinished;

  /** Whether plain JDBC has asked for a stream. */
  private boolean jdbcStreams;

  Streaming(StatementRunner runner) {
    this.runner = runner;
  }

  private boolean isHidden() {
    return runner.transaction().control() == Transaction.Control.HIDDEN;
  }

  boolean hasOpenRows() {
    return open != null;
  }

  boolean mayHaveOpenRows() {
    return open != null || jdbcStreams;
  }

  public void fetchSizeWasSet() {
    jdbcStreams = true;
  }

  /** Begins a hidden transaction, if the query that is about to run needs one to stream. */
  public void prepare(SqlTraits sql, Deadline deadline) throws SQLException {
    runner.checkContext(sql, deadline);
    drain(deadline);
    if (runner.dialect().has(Quirk.STREAMS_ONLY_IN_TRANSACTION)
        && runner.dialect().results().streams(sql)
        && !runner.transaction().mayBeRaw()) {
      runner.demarcation().beginHidden(deadline);
    }
  }

  /** Notes the rows of that query. */
  public void opened(OpenRows rows) {
    open = rows;
  }

  /** Ends the hidden transaction of {@code rows}, if any: with a commit if they are whole. */
  public void end(
      OpenRows rows, boolean whole, SqlTraits sql, CallOptions callOptions, Deadline deadline)
      throws SQLException {
    if (open != rows) {
      return;
    }
    open = null;
    if (isHidden() && whole) {
      // Closing a query after its cancellation is usual, and no reason to fail.
      Deadline within =
          sql.kind().isRead() ? callOptions.startTidying(runner.pool.connectTimeout()) : deadline;
      runner.demarcation().commitHidden(within, callOptions);
    } else {
      runner.demarcation().rollBackHidden(callOptions);
    }
  }

  /** Rolls back a hidden transaction that was begun for a query which then failed. */
  public void failedToOpen(CallOptions callOptions) {
    if (open == null) {
      runner.demarcation().rollBackHidden(callOptions);
    }
  }

  /** Rolls the hidden transaction back, if there is one. */
  public void abandon(CallOptions callOptions) {
    if (open != null && isHidden()) {
      open.undone();
    }
    open = null;
    unfinished = null;
    runner.demarcation().rollBackHidden(callOptions);
  }

  /** Clears the way for a call that open rows would be in the way of. */
  public void drain(Deadline deadline) throws SQLException {
    if (open != null && (isHidden() || runner.dialect().has(Quirk.STREAMS_ALONE))) {
      open.drain(deadline);
    }
    if (unfinished != null
        && runner.dialect().has(Quirk.ROWS_HOLD_UP_COMMITS)
        && runner.transaction().isAutoCommit()) {
      finishEach(deadline);
    }
  }

  /** Clears the way for a transaction, whose end would close open rows. */
  void drainAll(Deadline deadline) throws SQLException {
    if (open != null) {
      open.drain(deadline);
    }
  }

  // Queries that write

  public void began(Unfinished query) {
    if (unfinished == null) {
      unfinished = new LinkedHashSet<>();
    }
    unfinished.add(query);
  }

  /** Notes that it is closing, and returns whether it would still count if it were finished. */
  public boolean closing(Unfinished query) {
    return unfinished != null
        && unfinished.remove(query)
        && runner.transaction().rollbackOnlyCause() == null;
  }

  /** Runs each to its end, ahead of a commit. */
  void finishAll(Deadline deadline) throws SQLException {
    if (runner.dialect().has(Quirk.STREAMS_ALONE)) {
      drain(deadline);
    }
    finishEach(deadline);
  }

  private void finishEach(Deadline deadline) throws SQLException {
    if (unfinished != null) {
      for (Unfinished query : List.copyOf(unfinished)) {
        query.finish(deadline);
      }
    }
  }

  /** Notes that what they have left to write no longer matters. */
  public void transactionEnded() {
    unfinished = null;
  }
}
