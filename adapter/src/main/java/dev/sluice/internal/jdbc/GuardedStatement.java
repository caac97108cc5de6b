package dev.sluice.internal.jdbc;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.connection.DriverCall;
import dev.sluice.internal.connection.SqlJudge;
import dev.sluice.internal.dialect.ResultRules;
import dev.sluice.internal.lease.Session;
import dev.sluice.internal.lease.Streaming;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A statement. Its query timeout is Sluice's own deadline and never reaches the driver: H2's would
 * outlive the statement, and PostgreSQL's hangs on a silent network.
 */
public class GuardedStatement extends ForwardingStatement {
  /** Whether a write is committed as its statement ends. */
  public enum Stored {
    NO,
    /** Unless the borrower's own SQL had begun a transaction. */
    PERHAPS,
    YES
  }

  private static final Logger LOG = Logger.getLogger("dev.sluice");

  private final Guard connection;

  /** For use under the lease's lock. */
  final Session session;

  final Statement driver;
  private int queryTimeoutSeconds;
  private @Nullable List<SqlTraits> batch;
  private @Nullable GuardedResultSet current;

  /** Rows that were taken from the driver before the caller asked for them. */
  private @Nullable GuardedResultSet unclaimed;

  /** Reads the results that its caller has left, where the driver would drop their failures. */
  private Streaming.@Nullable Unfinished laterResults;

  private boolean closeOnCompletion;

  /** Whether it has run for this user. Until then, a cached one holds the last user's results. */
  private boolean executed;

  /** Whether its rows may come from the database as they are read. */
  boolean streams;

  /** What it last ran. */
  SqlTraits ran = SqlTraits.READ;

  private Stored stored = Stored.NO;

  /** The update count of its last run, or -1, unless only the driver has that. */
  private int count;

  private boolean isCountUnread;

  GuardedStatement(Guard connection, Session session, Statement driver) {
    super(connection);
    this.session = session;
    this.connection = connection;
    this.driver = driver;
  }

  @Override
  Statement delegate() throws SQLException {
    checkOpen();
    return driver;
  }

  @Override
  final Guard connection() {
    return connection;
  }

  @Override
  protected final String noun() {
    return "statement";
  }

  private Deadline deadline() {
    return bounds().start().atMost(TimeUnit.SECONDS.toNanos(queryTimeoutSeconds));
  }

  /** Returns what runs when no SQL is passed. */
  SqlJudge.Verdict ownSql() {
    return new SqlJudge.Verdict("batch", batch == null ? SqlTraits.WRITE : SqlTraits.ofAll(batch));
  }

  /** Returns whether any write of its last run is committed as that ends. */
  public final Stored stored() {
    return stored;
  }

  /** Returns whether what it last ran may be left halfway, if its rows are. */
  final boolean writesAsItGoes() {
    ResultRules results = lease.dialect().results();
    return !ran.onlyReads()
        && (ran.kind().isRead()
            ? streams || results.alwaysStreams()
            : (ran.has(Trait.RETURNING) && results.alwaysStreams())
                || results.hidesUnreadFailures());
  }

  /** Returns whether its driver may find columns by labels that DDL has outdated. */
  boolean mayHaveNewColumns() {
    return false;
  }

  @Override
  <T> T execute(@Nullable String sql, JdbcCall<T> work) throws SQLException {
    return timed(deadline -> execute(deadline, sql, work));
  }

  /** Returns whether its query timeout covers the wait for each row, since that is its work. */
  final boolean timesRows() {
    return queryTimeoutSeconds > 0 && lease.dialect().results().alwaysStreams();
  }

  interface Timed<T> {
    T run(Deadline deadline) throws SQLException;
  }

  /** Runs {@code work} under its query timeout. */
  final <T> T timed(Timed<T> work) throws SQLException {
    try {
      return work.run(deadline());
    } catch (SQLTimeoutException e) {
      throw queryTimeoutSeconds > 0 && Failures.isOwn(e)
          ? new SQLTimeoutException(
              e.getMessage(), lease.dialect().queryTimeoutState(), e.getErrorCode(), e.getCause())
          : e;
    }
  }

  final <T> T execute(Deadline deadline, @Nullable String sql, JdbcCall<T> work)
      throws SQLException {
    boolean done = false;
    lease.lock(deadline);
    try {
      enter();
      current = null;
      unclaimed = null;
      endChildren("its statement was run again");
      finishLaterResults();
      SqlJudge.Verdict verdict =
          sql == null ? ownSql() : new SqlJudge.Verdict(sql, lease.dialect().scan(sql));
      // Before the catalog is asked, which may begin the transaction.
      admit(session, SqlTraits.READ, deadline);
      ran = session.judge(verdict, deadline);
      admit(session, ran, deadline);
      lease.dialect().results().checkMayRun(driver, ran);
      JdbcCall<T> call =
          ran.kind().isRead() || !isPlainJdbc()
              ? work
              : () -> lease.dialect().results().runToEnd(driver, work);
      T result = session.callersStatement(deadline, verdict.sql(), ran, driver, call);
      stored =
          ran.onlyReads() || !session.transaction().commits(ran)
              ? Stored.NO
              : session.mayHaveRawTransaction() ? Stored.PERHAPS : Stored.YES;
      executed = true;
      if (sql == null) {
        batch = null;
      }
      count = result instanceof Number number ? number.intValue() : -1;
      isCountUnread = Boolean.FALSE.equals(result);
      watchUnread(Boolean.TRUE.equals(result));
      done = !session.wasStopped();
      return result;
    } finally {
      if (!done) {
        spoil();
      }
      lease.unlock();
    }
  }

  /** Sees to it that writes and failures are not left in results that nobody asks for. */
  private void watchUnread(boolean hasRows) throws SQLException {
    if (hasRows && isPlainJdbc() && writesAsItGoes()) {
      unclaimed = adopt(driver.getResultSet());
    }
    if (lease.dialect().results().hidesUnreadFailures()
        && !ran.onlyReads()
        && (ran.has(Trait.SEVERAL) || ran.has(Trait.RUNS_PROCEDURE))) {
      laterResults = this::readLaterResults;
      session.streaming().began(laterResults);
    }
  }

  private void readLaterResults(Deadline deadline) throws SQLException {
    if (current != null) {
      current.finishWrites();
    }
    session.finishQuery(deadline, ran, driver, this::skipResults);
  }

  private void skipResults() throws SQLException {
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
    if (rest != null && session.streaming().closing(rest) && lease.works()) {
      rest.finish(session.toFinish(bounds()));
    }
  }

  /** As the drivers do, it stops the statement if another thread is running that. */
  @Override
  public final void close() throws SQLException {
    if (!hasEnded() && !lease.isHeldByCurrentThread()) {
      stopRunning();
    }
    super.close();
  }

  @Override
  public final GuardedResultSet adopt(ResultSet rows) throws SQLException {
    lease.lock();
    try {
      enter();
      if (current == null || current.hasEnded() || !current.wraps(rows)) {
        current = new GuardedResultSet(this, session, this, rows);
      }
      return current;
    } finally {
      lease.unlock();
    }
  }

  /**
   * Makes a call for its rows that a cancel can reach. A cancel that H2 has not noticed stays on
   * the statement, so the cache must not lend it again.
   */
  final <T> T spoilIfStopped(JdbcCall<T> call) throws SQLException {
    boolean done = false;
    try {
      T result = call.call();
      done = !session.wasStopped();
      return result;
    } finally {
      if (!done) {
        spoil();
      }
    }
  }

  /** Notes a change that the cache cannot undo. */
  @Override
  void spoil() {}

  @Override
  final <T> T expose(Wrapper own, Class<T> type) throws SQLException {
    spoil();
    return super.expose(own, type);
  }

  /**
   * Takes on rows that nobody asked for, so that closing them is bounded and a failure is noted.
   */
  @Override
  protected final void beforeEnd() {
    try {
      if (executed
          && current == null
          && lease.works()
          && lease.dialect().results().isStillSending(driver)) {
        // The stream may be another statement's.
        ResultSet rows = driver.getResultSet();
        current = rows == null ? null : new GuardedResultSet(this, session, this, rows);
      }
    } catch (SQLException e) {
      session.failed(e);
    }
  }

  @Override
  protected final void release() throws SQLException {
    try {
      finishLaterResults();
    } catch (SQLException e) {
      spoil();
      throw e;
    } finally {
      letGo();
    }
  }

  /** Is done with the driver's statement. */
  void letGo() {
    try {
      if (lease.works()) {
        driver.close();
      }
    } catch (SQLException e) {
      // Its work is done, and an error here could make the caller repeat it.
      LOG.log(Level.FINE, "A statement failed as it closed", e);
      session.failed(e);
    }
  }

  final void resultClosed() throws SQLException {
    if (closeOnCompletion && !hasChildren()) {
      close();
    }
  }

  @Override
  public final boolean isClosed() {
    return hasEnded();
  }

  @Override
  public final Connection getConnection() throws SQLException {
    checkOpen();
    return (Connection) connection;
  }

  @Override
  public final void cancel() throws SQLException {
    checkOpen();
    stopRunning();
  }

  private void stopRunning() {
    // In this order, so that the call is not that of the cached statement's next user.
    DriverCall call = lease.runningCall();
    if (hasEnded()) {
      return;
    } else if (call != null && call.runs(driver)) {
      call.cancel();
    } else if (session.fetch().runs(driver)) {
      lease.stopFetchSoon();
    }
  }

  @Override
  public final int getQueryTimeout() throws SQLException {
    checkOpen();
    return queryTimeoutSeconds;
  }

  @Override
  public final void setQueryTimeout(int seconds) throws SQLException {
    checkOpen();
    if (seconds < 0) {
      // For the driver to refuse in its own words.
      super.setQueryTimeout(seconds);
      throw new SQLException("A query timeout must not be negative", "HY024");
    }
    queryTimeoutSeconds = seconds;
  }

  @Override
  public void setFetchSize(int rows) throws SQLException {
    delegate().setFetchSize(rows);
    streams = rows != 0;
    if (streams && connection.isPlainJdbc()) {
      session.streaming().fetchSizeWasSet();
    }
  }

  @Override
  public final void closeOnCompletion() throws SQLException {
    checkOpen();
    closeOnCompletion = true;
  }

  @Override
  public final boolean isCloseOnCompletion() throws SQLException {
    checkOpen();
    return closeOnCompletion;
  }

  @Override
  public final void addBatch(String sql) throws SQLException {
    super.addBatch(sql);
    spoil();
    if (batch == null) {
      batch = new ArrayList<>();
    }
    batch.add(lease.dialect().scan(sql));
  }

  @Override
  public final void clearBatch() throws SQLException {
    super.clearBatch();
    batch = null;
  }

  @Override
  public @Nullable ResultSet getResultSet() throws SQLException {
    checkOpen();
    ResultSet taken = unclaimed;
    unclaimed = null;
    return taken != null ? taken : executed ? super.getResultSet() : null;
  }

  @Override
  public final int getUpdateCount() throws SQLException {
    checkOpen();
    return executed ? super.getUpdateCount() : -1;
  }

  @Override
  public final long getLargeUpdateCount() throws SQLException {
    checkOpen();
    return executed ? super.getLargeUpdateCount() : -1;
  }

  @Override
  public final boolean getMoreResults() throws SQLException {
    return moveOn(CLOSE_CURRENT_RESULT, super::getMoreResults);
  }

  @Override
  public final boolean getMoreResults(int what) throws SQLException {
    return moveOn(what, () -> super.getMoreResults(what));
  }

  /** A query that writes gets to its end before the driver closes its rows. */
  private boolean moveOn(int what, JdbcCall<Boolean> move) throws SQLException {
    checkOpen();
    if (!executed) {
      return false;
    }
    if (what != KEEP_CURRENT_RESULT && current != null) {
      current.finishWrites();
    }
    unclaimed = null;
    return move.call();
  }

  @Override
  public final ResultSet getGeneratedKeys() throws SQLException {
    checkOpen();
    if (!executed) {
      throw new SQLException("There are no generated keys before the statement has run", "HY010");
    }
    boolean isAnothers =
        lease.dialect().results().mayRepeatKey(ran, isCountUnread ? getUpdateCount() : count);
    ResultSet keys = super.getGeneratedKeys();
    if (keys != null && isAnothers) {
      // Its one row.
      keys.next();
    }
    return keys;
  }

  @Override
  public final String toString() {
    return lease.name().prefix() + noun();
  }
}
