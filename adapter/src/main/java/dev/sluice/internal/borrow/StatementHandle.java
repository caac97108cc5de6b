package dev.sluice.internal.borrow;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.connection.CachedStatement;
import dev.sluice.internal.connection.DriverCall;
import dev.sluice.internal.connection.PhysicalConnection;
import dev.sluice.internal.connection.Transaction;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A statement of the driver's, as either face uses it. It sees to it that no write or failure is
 * left in a result that nobody reads, and gives a cached statement back as it ends.
 */
public abstract class StatementHandle extends Handle {
  /** Whether a write is committed as its statement ends. */
  public enum Stored {
    NO,
    /** Unless the borrower's own SQL had begun a transaction. */
    PERHAPS,
    YES
  }

  private static final Logger LOG = Logger.getLogger("dev.sluice");

  /** For use under the borrow's lock. */
  protected final StatementRunner runner;

  protected final Statement driver;
  protected final @Nullable CachedStatement cached;
  private final Thread opener = Thread.currentThread();

  /** Its latest result. */
  protected @Nullable ResultHandle current;

  /** Whether it has run for this user. Until then, a cached one holds the last user's results. */
  protected boolean executed;

  /** What it last ran. */
  protected SqlTraits ran = SqlTraits.READ;

  /** Reads the results that its caller has left, where the driver would drop their failures. */
  private Streaming.@Nullable Unfinished laterResults;

  /** Whether its rows may come from the database as they are read. */
  boolean streams;

  /** Whether its last run has read all of its rows, whatever the fetch size. */
  private boolean hasAllRows;

  private Stored stored = Stored.NO;
  private boolean isReusable = true;

  protected StatementHandle(
      Handle connection,
      StatementRunner runner,
      Statement driver,
      @Nullable CachedStatement cached) {
    super(connection);
    this.runner = runner;
    this.driver = driver;
    this.cached = cached;
  }

  @Override
  protected final String noun() {
    return "statement";
  }

  /** Returns whether any write of its last run is committed as that ends. */
  public final Stored stored() {
    return stored;
  }

  /** Notes a change that the cache cannot undo. */
  protected final void discardAtEnd() {
    isReusable = false;
  }

  /** Gives the driver a fetch size, where 0 has it read the whole result. */
  public final void streamBy(int rows) throws SQLException {
    checkOpen();
    if (cached == null) {
      driver.setFetchSize(rows);
    } else {
      cached.setFetchSize(rows);
    }
    streams = rows != 0;
  }

  /** Ends the results of its last run, ahead of another. */
  @GuardedBy("borrow")
  protected final void endLastRun() throws SQLException {
    enter();
    if (executed) {
      current = null;
      endChildren("its statement was run again");
      finishLaterResults();
    }
  }

  /** Throws unless it may run {@code sql}. */
  @GuardedBy("borrow")
  protected final void beginRun(SqlTraits sql, Deadline deadline) throws SQLException {
    ran = sql;
    admit(runner, sql, deadline);
    borrow.dialect().results().checkMayRun(driver, sql);
  }

  /** Notes a run that has succeeded. */
  @GuardedBy("borrow")
  protected final void endRun() {
    Transaction transaction = runner.transaction();
    stored =
        ran.onlyReads() || !transaction.commits(ran)
            ? Stored.NO
            : transaction.mayBeRaw() ? Stored.PERHAPS : Stored.YES;
    executed = true;
    hasAllRows =
        borrow.dialect().has(Quirk.STREAMS_ONLY_IN_TRANSACTION)
            && transaction.control() == Transaction.Control.AUTO
            && !transaction.isUnwrapped();
    // A cancel that H2 has not noticed stays on the statement.
    isReusable &= !runner.wasStopped();
    if (borrow.dialect().has(Quirk.HIDES_UNREAD_FAILURES)
        && !ran.onlyReads()
        && (ran.has(Trait.SEVERAL) || ran.has(Trait.RUNS_PROCEDURE))) {
      laterResults = this::readLaterResults;
      runner.streaming().began(laterResults);
    }
  }

  /** Returns whether its rows are made as they are read. */
  final boolean isLazy() {
    return (streams && !hasAllRows) || !borrow.dialect().has(Quirk.READS_WHOLE_RESULTS);
  }

  /** Returns whether what it last ran may be left halfway, if its rows are. */
  protected final boolean writesAsItGoes() {
    Dialect dialect = borrow.dialect();
    return !ran.onlyReads()
        && (ran.kind().isRead()
            ? isLazy()
            : (ran.has(Trait.RETURNING) && !dialect.has(Quirk.READS_WHOLE_RESULTS))
                || dialect.has(Quirk.HIDES_UNREAD_FAILURES));
  }

  private void readLaterResults(Deadline deadline) throws SQLException {
    if (current != null) {
      current.finishWrites();
    }
    runner.finishQuery(deadline, ran, driver, this::skipResults);
  }

  /** Moves past every later result, in any of which a failure may wait. */
  protected final void skipResults() throws SQLException {
    for (boolean isRows = driver.getMoreResults();
        isRows || driver.getUpdateCount() != -1;
        isRows = driver.getMoreResults()) {
      ResultSet rows = isRows ? driver.getResultSet() : null;
      while (rows != null && rows.next()) {}
    }
  }

  private void finishLaterResults() throws SQLException {
    Streaming.Unfinished rest = laterResults;
    laterResults = null;
    if (rest != null && runner.streaming().closing(rest) && borrow.works()) {
      rest.finish(runner.toFinish(callOptions()));
    }
  }

  /** Makes a call for its rows that a cancel can reach, which the cache must then hear of. */
  final <T> T watched(JdbcCall<T> call) throws SQLException {
    boolean isUnmarked = false;
    try {
      T result = call.call();
      isUnmarked = !runner.wasStopped();
      return result;
    } finally {
      isReusable &= isUnmarked;
    }
  }

  /** Stops it, if another thread is running it. */
  protected final void stopRunning() {
    // In this order, so that the call is not that of the cached statement's next user.
    DriverCall call = borrow.runningCall();
    Fetch fetch = runner.fetchIfAny();
    if (hasEnded()) {
      return;
    } else if (call != null && call.runs(driver)) {
      call.cancel();
    } else if (fetch != null && fetch.runs(driver)) {
      borrow.stopFetchSoon();
    }
  }

  /**
   * Takes on rows that nobody asked for, so that closing them is bounded and a failure is noted.
   */
  @Override
  protected final void beforeEnd() {
    try {
      if (streams
          && executed
          && current == null
          && borrow.works()
          && borrow.dialect().results().isStillSending(driver)) {
        // The stream may be another statement's.
        ResultSet rows = driver.getResultSet();
        current = rows == null ? null : new ResultHandle(this, runner, this, rows);
      }
    } catch (SQLException e) {
      runner.failed(e);
    }
  }

  @Override
  protected final void release() throws SQLException {
    try {
      finishLaterResults();
    } catch (SQLException e) {
      isReusable = false;
      throw e;
    } finally {
      letGo();
    }
  }

  /** Returns whether the driver still holds a result that its caller never took. */
  protected boolean hasUnreadResult() {
    return false;
  }

  private void letGo() {
    PhysicalConnection connection = runner.workingConnection();
    if (connection == null) {
      return;
    } else if (cached != null) {
      Fetch fetch = runner.fetchIfAny();
      // Closed from another thread, it may still be getting a parameter from its opener.
      connection
          .statements()
          .giveBack(
              cached,
              isReusable
                  && (fetch == null || !fetch.wasStopped(driver))
                  && !hasUnreadResult()
                  && opener == Thread.currentThread());
      return;
    }
    try {
      driver.close();
    } catch (SQLException e) {
      // Its work is done, and an error here could make the caller repeat it.
      LOG.log(Level.FINE, "A statement failed as it closed", e);
      runner.failed(e);
    }
  }

  @Override
  public final String toString() {
    return borrow.name().prefix() + noun();
  }
}
