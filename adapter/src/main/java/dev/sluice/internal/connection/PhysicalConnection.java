package dev.sluice.internal.connection;

import dev.sluice.internal.base.Bounds;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.dialect.Cluster;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Dialects;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * One session on the database, with its statement cache and changed state. Whoever took it from the
 * pool is its only user; other threads may only mark it broken, or {@link #abort} it.
 */
public final class PhysicalConnection {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  private final Connection connection;
  private final @Nullable XAConnection xa;
  private final Dialect dialect;
  private final StatementCache statements;
  private final SessionState session;
  private final DriverCallRunner calls;
  private final String initSql;
  private final boolean resetsAtEndRequest;
  private final boolean marksRequests;
  private @Nullable DriverBranch branch;
  private @Nullable Cluster cluster;
  private volatile boolean closed;
  private volatile boolean broken;
  private volatile boolean aborted;

  PhysicalConnection(
      Connection connection,
      @Nullable XAConnection xa,
      Settings settings,
      PoolName name,
      Scheduler scheduler,
      SharedKnowledge shared,
      String user)
      throws SQLException {
    this.connection = connection;
    this.xa = xa;
    initSql = settings.initSql();
    dialect = Dialects.of(connection, shared.zones);
    resetsAtEndRequest = dialect.mayResetAtEndRequest();
    marksRequests = initSql.isEmpty() || !resetsAtEndRequest;
    statements = new StatementCache(connection, dialect, settings.statementCacheSize());
    statements.startAt(shared.schemaVersion());
    session =
        new SessionState(
            connection,
            dialect,
            statements,
            settings,
            new SqlJudge(dialect.catalog(), shared.of(user)),
            new LastKeys(dialect, shared.keysAreAskedFor),
            new OwnWrites(shared.writers(), settings, user));
    calls = new DriverCallRunner(this, name, scheduler);
  }

  /** Readies a new session. */
  void initialize() throws SQLException {
    if (!connection.getAutoCommit()) {
      setAutoCommit(true);
    }
    if (!initSql.isEmpty()) {
      try {
        dialect.execute(initSql);
      } catch (SQLException e) {
        throw new SQLException(
            "the initSql property failed: " + e.getMessage(), e.getSQLState(), e.getErrorCode(), e);
      }
    }
    session.initialized();
    unlessLost(session.judge()::probe);
  }

  /** Asks the catalog something that the pool can do without. */
  private void unlessLost(JdbcAction question) throws SQLException {
    try {
      question.run();
    } catch (SQLException e) {
      if (isLostAfter(e)) {
        throw e;
      }
      LOG.log(Level.FINE, "The database's catalog could not be read", e);
    }
  }

  public Connection jdbc() {
    return connection;
  }

  public XAResource xaResource() throws SQLException {
    if (xa == null) {
      throw new SQLException(
          "The server's pool is at XATransaction level, but the xa property is false. Set xa=true, or the pool to LocalTransaction.");
    }
    return xa.getXAResource();
  }

  public Dialect dialect() {
    return dialect;
  }

  public Cluster cluster() {
    if (cluster == null) {
      cluster = dialect.newCluster();
    }
    return cluster;
  }

  public StatementCache statements() {
    return statements;
  }

  public SessionState session() {
    return session;
  }

  public DriverCallRunner calls() {
    return calls;
  }

  // Transactions

  /** Switching it on commits whatever is open. */
  public void setAutoCommit(boolean on) throws SQLException {
    try {
      connection.setAutoCommit(on);
    } catch (SQLException e) {
      // A driver that has noted the mode all the same would skip the next switch.
      broken |= !on && !isIn(true);
      throw e;
    }
  }

  /** Starts the XA branch that {@link #commit} and {@link #rollback} then end. */
  public void startBranch(Xid xid) throws SQLException {
    boolean started = false;
    try {
      if (dialect.results().streamsOnlyInTransaction()) {
        setAutoCommit(false);
      }
      branch = new DriverBranch(xaResource(), xid);
      started = true;
    } finally {
      if (!started) {
        broken = true;
      }
    }
  }

  /** Prepares the branch, unless it had nothing to commit and is then done. */
  public void prepareBranch() throws SQLException {
    DriverBranch open = Objects.requireNonNull(branch);
    open.prepare(connection.isReadOnly());
    branch = open.isPrepared() ? open : null;
  }

  public boolean hasPreparedBranch() {
    return branch != null && branch.isPrepared();
  }

  /** Returns whether it is known to be in that auto-commit mode. */
  public boolean isIn(boolean autoCommit) {
    try {
      return connection.getAutoCommit() == autoCommit;
    } catch (SQLException e) {
      return false;
    }
  }

  public void commit() throws SQLException {
    if (branch == null) {
      dialect.commit();
    } else {
      branch.commit();
      branch = null;
    }
  }

  public void rollback() throws SQLException {
    if (branch == null) {
      connection.rollback();
    } else {
      branch.rollback();
      branch = null;
    }
  }

  /** Rolls back, unless a begin that failed has left it in auto-commit mode. */
  public void rollbackIfBegun() throws SQLException {
    if (branch != null || !connection.getAutoCommit()) {
      rollback();
    }
  }

  /** Rolls back whatever is open, however it was begun. */
  private void rollBackAnything() throws SQLException {
    rollbackIfBegun();
    if (session.mayHaveRawTransaction() && dialect.isInRawTransaction().orElse(true)) {
      dialect.execute("rollback");
    }
  }

  // Between borrowers

  /** Returns whether the database answers in time, and marks it broken if not. */
  public boolean answers(Deadline deadline, long connectTimeout) {
    // The driver's own limit counts in seconds, and is the last resort.
    int seconds = (int) TimeUnit.NANOSECONDS.toSeconds(connectTimeout + 999_999_999);
    return survives(deadline, () -> broken |= !dialect.answers(seconds));
  }

  /** Does the same for one that was idle, with whatever else is due as its question. */
  public boolean revives(Deadline deadline, long connectTimeout) {
    boolean refreshes = session.judge().claimRefresh();
    if (!refreshes && !session.isInDoubt()) {
      return answers(deadline, connectTimeout);
    }
    return survives(
        deadline,
        () -> {
          if (refreshes) {
            unlessLost(session.judge()::refresh);
          }
          if (session.isInDoubt()) {
            // A reset may have nothing to send.
            broken |= !session.reset() || !dialect.answers(0);
          }
        });
  }

  private boolean survives(Deadline deadline, JdbcAction action) {
    try {
      calls.act(deadline, action);
    } catch (SQLException | RuntimeException e) {
      broken = true;
    }
    return !broken;
  }

  public boolean mayHaveMissedReset() {
    return session.isInDoubt();
  }

  public boolean isReadyFor(boolean transaction) {
    return true;
  }

  public void cleanUp() {}

  /** Tells the driver that it has a new borrower. */
  public void beginRequest() throws SQLException {
    if (marksRequests) {
      connection.beginRequest();
    }
  }

  /** Readies it for its next borrower, or else marks it broken. */
  public void clean(Bounds bounds, long connectTimeout) {
    try {
      if (!broken && session.wasTouched()) {
        // First, since a bounded call borrows the network timeout and puts back what it found.
        session.restoreNetworkTimeout();
        boolean refreshes = session.judge().hasJudged() && session.judge().claimRefresh();
        if (refreshes || session.needsReset() || branch != null || !connection.getAutoCommit()) {
          calls.act(bounds.startTidying(connectTimeout), () -> reset(refreshes));
        }
        session.forgetBorrower();
        if (!broken) {
          session.writes().end();
        }
        connection.clearWarnings();
      }
      if (!broken && marksRequests) {
        if (resetsAtEndRequest) {
          statements.clear();
        }
        connection.endRequest();
      }
    } catch (SQLException | RuntimeException e) {
      LOG.log(Level.FINE, "A connection could not be reset", e);
      broken = true;
    }
  }

  private void reset(boolean refreshes) throws SQLException {
    rollBackAnything();
    if (session.mayHaveRawTransaction() || !connection.getAutoCommit()) {
      setAutoCommit(true);
    }
    if (refreshes) {
      unlessLost(session.judge()::refresh);
    }
    broken |= !session.reset();
    if (!broken && !connection.getAutoCommit()) {
      // The database's own default.
      setAutoCommit(true);
    }
  }

  // The end

  public boolean isBroken() {
    return broken;
  }

  public void markBroken() {
    broken = true;
  }

  /** Returns whether the session is gone after the driver's {@code failure}, and marks it if so. */
  public boolean isLostAfter(SQLException failure) {
    if (!broken && dialect.isFatal(failure)) {
      broken = true;
    }
    return broken;
  }

  /** Cuts the connection under its user. It may block: MariaDB first logs in to kill the query. */
  public void abort() {
    broken = true;
    aborted = true;
    try {
      dialect.abort();
    } catch (SQLException | RuntimeException e) {
      LOG.log(Level.FINE, "The driver could not abort a connection", e);
      rollBackQuietly();
      closeQuietly(connection, xa);
    }
  }

  /** Cuts it as {@link #abort} does, but never waits for the database. */
  public void sever() {
    broken = true;
    aborted = true;
    try {
      dialect.sever();
    } catch (SQLException | RuntimeException e) {
      abort();
    }
  }

  public boolean isClosed() {
    return closed;
  }

  private void rollBackQuietly() {
    try {
      if (!dialect.rollsBackAtClose() && !hasPreparedBranch()) {
        rollbackIfBegun();
      }
    } catch (SQLException | RuntimeException e) {
      LOG.log(Level.FINE, "A connection could not roll back before it closed", e);
    }
  }

  /**
   * Closes it, and stores none of its open work: some drivers commit that as they close, and others
   * keep its locks. A prepared branch stays, for its transaction manager to finish.
   */
  public void close(long timeout) {
    session.writes().lose(dialect.sessionId());
    if (broken && !aborted && xa != null && dialect.rollsBackAtClose()) {
      // An XA connection's close would first wait for a rollback.
      abort();
    }
    try {
      if (timeout > 0 && !aborted) {
        dialect.limitWaits(timeout);
      }
      if (!aborted && !dialect.rollsBackAtClose() && !hasPreparedBranch()) {
        rollBackAnything();
      }
    } catch (SQLException | RuntimeException e) {
      if (!dialect.rollsBackAtClose()) {
        abort();
      }
    }
    if (aborted && !dialect.rollsBackAtClose()) {
      // Another thread's abort may not have reached the driver yet.
      abort();
    }
    closeQuietly(connection, xa);
    closed = true;
  }

  /** Closes the physical connection: under XA, closing the logical one would only roll back. */
  static void closeQuietly(@Nullable Connection connection, @Nullable XAConnection xa) {
    try {
      if (xa != null) {
        xa.close();
      } else if (connection != null) {
        connection.close();
      }
    } catch (SQLException | RuntimeException e) {
      LOG.log(Level.FINE, "A connection failed as it closed", e);
    }
  }
}
