package dev.sluice.internal.jdbc;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.connection.CachedStatement;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A statement. Its query timeout is Sluice's own deadline and never reaches the driver: H2's would
 * outlive the statement, and PostgreSQL's hangs on a silent network.
 */
class StatementWrapper extends ForwardingStatement {
  private final ConnectionWrapper connection;
  private int queryTimeoutSeconds;
  private @Nullable List<SqlTraits> batch;

  /** Rows that were taken from the driver before the caller asked for them. */
  private @Nullable ResultSet unclaimed;

  private boolean closeOnCompletion;

  /** The update count of its last run, or -1, unless only the driver has that. */
  private int count;

  private boolean isCountUnread;

  StatementWrapper(
      ConnectionWrapper connection,
      StatementRunner runner,
      Statement driver,
      @Nullable CachedStatement cached) {
    super(connection, runner, driver, cached);
    this.connection = connection;
  }

  @Override
  public Statement delegate() throws SQLException {
    checkOpen();
    return driver;
  }

  @Override
  public final ConnectionWrapper connection() {
    return connection;
  }

  final Deadline deadline() {
    return connection.callOptions().start().atMost(TimeUnit.SECONDS.toNanos(queryTimeoutSeconds));
  }

  /** Returns what runs when no SQL is passed. */
  String ownSql() {
    return "batch";
  }

  /** Readies that to run, and returns what its words show. */
  SqlTraits readyOwnSql() throws SQLException {
    return batch == null ? SqlTraits.WRITE : SqlTraits.ofAll(batch).with(Trait.BATCH);
  }

  /** Returns whether its driver may find columns by labels that DDL has outdated. */
  final boolean mayHaveNewColumns() {
    return cached != null && cached.mayHaveNewColumns() && borrow.dialect().has(Quirk.KEEPS_LABELS);
  }

  /** Returns whether its query timeout covers the wait for each row, since that is its work. */
  final boolean timesRows() {
    return queryTimeoutSeconds > 0 && !borrow.dialect().has(Quirk.READS_WHOLE_RESULTS);
  }

  /** Gives a timeout of Sluice's the SQLState that the driver's own query timeout would have. */
  final SQLTimeoutException asQueryTimeout(SQLTimeoutException e) {
    return queryTimeoutSeconds > 0 && Failures.isOwn(e)
        ? new SQLTimeoutException(
            e.getMessage(),
            borrow.dialect().cancels().queryTimeoutState,
            e.getErrorCode(),
            e.getCause())
        : e;
  }

  @Override
  final <T> T execute(@Nullable String sql, JdbcCall<T> work) throws SQLException {
    Deadline deadline = deadline();
    boolean succeeded = false;
    try {
      borrow.lock(deadline);
    } catch (SQLTimeoutException e) {
      throw asQueryTimeout(e);
    }
    try {
      unclaimed = null;
      endLastRun();
      beginRun(
          runner.classify(sql == null ? readyOwnSql() : borrow.dialect().scan(sql), true),
          deadline);
      leaveCompletionToDriver();
      // With a fetch size, a write's failure could wait behind its rows.
      JdbcCall<T> call =
          ran.kind().isRead() || !hasFetchSize()
              ? work
              : () -> borrow.dialect().results().runToEnd(driver, work);
      T result = runner.run(deadline, sql == null ? ownSql() : sql, ran, driver, false, call);
      endRun();
      batch = sql == null ? null : batch;
      count = result instanceof Number number ? number.intValue() : -1;
      isCountUnread = Boolean.FALSE.equals(result);
      if (Boolean.TRUE.equals(result) && writesAsItGoes()) {
        // So that its writes are not left in rows that nobody asks for.
        unclaimed = adopt(driver.getResultSet());
      } else if (result instanceof ResultSet rows) {
        current = new ResultSetWrapper(connection, runner, this, rows);
      }
      succeeded = true;
      return result;
    } catch (SQLTimeoutException e) {
      throw asQueryTimeout(e);
    } finally {
      if (!succeeded) {
        discardAtEnd();
      }
      borrow.unlock();
    }
  }

  /** A driver's own options can give every statement one. */
  private boolean hasFetchSize() throws SQLException {
    return driver.getFetchSize() != 0;
  }

  /** As the drivers do, it stops the statement if another thread is running that. */
  @Override
  public final void close() throws SQLException {
    if (!hasEnded() && !borrow.isHeldByCurrentThread()) {
      stopRunning();
    }
    super.close();
  }

  @Override
  public final ResultSet adopt(ResultSet rows) throws SQLException {
    if (current instanceof ResultSetWrapper known && !known.hasEnded() && known.wraps(rows)) {
      return known;
    }
    return locked(
        Deadline.NONE,
        held -> {
          ResultSetWrapper adopted = new ResultSetWrapper(connection, held, this, rows);
          current = adopted;
          return adopted;
        });
  }

  @Override
  public final <T> T unwrap(Class<T> type) throws SQLException {
    if (!type.isInstance(this)) {
      discardAtEnd();
    }
    return super.unwrap(type);
  }

  /** Closes it if it is to close on completion, and has no other result open or still to come. */
  final void resultClosed() throws SQLException {
    if (closeOnCompletion && !hasChildren() && (!hasSeveralResults() || driver.isClosed())) {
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
    return connection;
  }

  @Override
  public final void cancel() throws SQLException {
    checkOpen();
    stopRunning();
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
  public final void setFetchSize(int rows) throws SQLException {
    streamBy(rows);
    if (rows != 0) {
      act(Deadline.NONE, held -> held.streaming().fetchSizeWasSet());
    }
  }

  @Override
  public final void closeOnCompletion() throws SQLException {
    checkOpen();
    closeOnCompletion = true;
    leaveCompletionToDriver();
  }

  /** Only the driver knows whether a text of several statements has results still to come. */
  private void leaveCompletionToDriver() throws SQLException {
    if (closeOnCompletion && hasSeveralResults()) {
      discardAtEnd();
      driver.closeOnCompletion();
    }
  }

  private boolean hasSeveralResults() {
    return ran.has(Trait.SEVERAL) && !ran.has(Trait.BATCH);
  }

  @Override
  public final boolean isCloseOnCompletion() throws SQLException {
    checkOpen();
    return closeOnCompletion;
  }

  @Override
  public final void addBatch(String sql) throws SQLException {
    super.addBatch(sql);
    discardAtEnd();
    if (batch == null) {
      batch = new ArrayList<>();
    }
    batch.add(borrow.dialect().scan(sql));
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
    if (!executed && cached != null && cached.isReused()) {
      // The driver would give those of the statement's last user.
      throw new SQLException("There are no generated keys before the statement has run", "HY010");
    }
    boolean isAnothers =
        executed
            && borrow
                .dialect()
                .results()
                .mayRepeatKey(ran, isCountUnread ? getUpdateCount() : count);
    ResultSet keys = super.getGeneratedKeys();
    if (keys != null && isAnothers) {
      // Its one row.
      keys.next();
    }
    return keys;
  }
}
