package dev.sluice.internal.connection;

import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.dialect.Cluster;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.sqltext.Residue;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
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
  private final Transaction transaction;
  private final SharedKnowledge shared;
  private final long connectTimeout;
  private final boolean resetsAtEndRequest;
  private final boolean marksRequests;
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
      @Nullable Credentials own)
      throws SQLException {
    this.connection = connection;
    this.xa = xa;
    this.shared = shared;
    connectTimeout = Durations.nanos(settings.connectTimeout());
    dialect = Dialects.of(connection, shared.zones);
    resetsAtEndRequest = dialect.mayResetAtEndRequest();
    marksRequests = settings.initSql().isEmpty() || !resetsAtEndRequest;
    statements =
        new StatementCache(
            connection, dialect, settings.statementCacheSize(), shared.schemaChanges);
    session = new SessionState(connection, dialect, statements, settings, shared, own);
    transaction = new Transaction(this, dialect.transactions(), session);
    calls = new DriverCallRunner(this, name, scheduler, shared.deadlines);
  }

  /**
   * Readies a new session.
   *
   * @param anotherLogin makes a second connection, for the caller to close
   */
  void initialize(JdbcCall<Connection> anotherLogin) throws SQLException {
    connection.setAutoCommit(true);
    dialect.reset().initialize(shared.login, anotherLogin);
    dialect.initialized();
    transaction.modes().initialized();
    session.initialized();
    shared.deadlines.add(calls);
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

  public Transaction transaction() {
    return transaction;
  }

  // Between borrowers

  /** Returns whether the database answers in time, and marks it broken if not. */
  public boolean answers(Deadline deadline, long connectTimeout) {
    // The driver's own limit counts in seconds, and is the last resort.
    int seconds = (int) TimeUnit.NANOSECONDS.toSeconds(connectTimeout + 999_999_999);
    return survives(deadline, () -> breakUnless(dialect.cancels().answers(seconds)));
  }

  private void breakUnless(boolean works) {
    if (!works) {
      broken = true;
    }
  }

  /** Does the same for one that was idle, with whatever else is due as its question. */
  public boolean validate(Deadline deadline, long connectTimeout) {
    // Where rows cannot stream without a transaction, the list saves the next query a round trip.
    boolean readsList =
        dialect.has(Quirk.STREAMS_ONLY_IN_TRANSACTION) && session.isListUnconfirmed();
    if (!readsList && !session.mayHaveMissedReset()) {
      return answers(deadline, connectTimeout);
    }
    return survives(
        deadline,
        () -> {
          if (readsList) {
            readList();
          }
          reset();
        });
  }

  private boolean survives(Deadline deadline, JdbcAction action) {
    try {
      calls.act(deadline, action);
    } catch (SQLException | RuntimeException e) {
      LOG.log(Level.FINE, "A connection failed between borrowers", e);
      broken = true;
    }
    return !broken;
  }

  public boolean mayHaveMissedReset() {
    return session.mayHaveMissedReset();
  }

  /** Returns whether it needs no round trip to begin a transaction, or to do without one. */
  public boolean isReadyFor(boolean isTransaction) {
    return !dialect.has(Quirk.SWITCHES_COST_ROUND_TRIPS)
        || transaction.modes().actual().autoCommit() != isTransaction;
  }

  /** Tells the driver that it has a new borrower. */
  public void beginRequest() throws SQLException {
    if (marksRequests) {
      connection.beginRequest();
    }
  }

  /**
   * Rolls back what its borrower has left open, or else marks it broken. Returns true if a worker
   * is to {@link #cleanUp} before the next borrower.
   */
  public boolean release(CallOptions callOptions) {
    try {
      if (!broken && session.wasTouched()) {
        // First, since a bounded call borrows the network timeout and puts back what it found.
        session.restoreNetworkTimeout();
        endTransaction(callOptions);
        Residue due = session.due();
        boolean needsReset = due != Residue.NONE || session.hasChangedProperties();
        if (due != Residue.NONE && !dialect.reset().isPossible(due)) {
          broken = true;
        } else if (needsReset && (dialect.has(Quirk.EMBEDDED) || session.holdsLock())) {
          // Whoever waits for that lock may count on its being free when close() returns.
          calls.act(callOptions.startTidying(connectTimeout), this::reset);
        } else if (needsReset || session.isListWanted()) {
          return !broken;
        }
      }
      endRequest();
    } catch (SQLException | RuntimeException e) {
      LOG.log(Level.FINE, "A connection could not be reset", e);
      broken = true;
    }
    return false;
  }

  private void endTransaction(CallOptions callOptions) throws SQLException {
    if (session.isAnswerDue()) {
      calls.act(callOptions.startTidying(connectTimeout), transaction::finishRidingReset);
    }
    transaction.finishRidingReset();
    if (transaction.mayBeOpen()) {
      calls.act(callOptions.startTidying(connectTimeout), transaction::tidyUp);
    }
    transaction.forgetBorrower();
    if (transaction.isSwitchDue() && dialect.has(Quirk.SWITCHES_LOCALLY)) {
      transaction.switchMode();
    } else if (transaction.isSwitchDue()) {
      calls.act(callOptions.startTidying(connectTimeout), transaction::switchMode);
    }
    if (!broken) {
      session.writes().end();
    }
  }

  /** Resets the session, and reads the list of ordinary tables if that is due. Runs on a worker. */
  public void cleanUp() {
    survives(
        Deadline.in(connectTimeout),
        () -> {
          reset();
          if (session.isListWanted()) {
            readList();
          }
          endRequest();
        });
  }

  private void reset() throws SQLException {
    if (session.mayHaveMissedReset() && !dialect.reset().isPossible(Residue.INDIRECT)) {
      broken = true;
    } else if (session.reset(transaction.modes().actual())) {
      transaction.modes().sessionWasReset();
    }
  }

  private void readList() throws SQLException {
    try {
      askOutsideTransaction(JdbcAction.asCall(session::readList));
    } catch (SQLException e) {
      if (isLostAfter(e)) {
        throw e;
      }
      LOG.log(Level.FINE, "The database's catalog could not be read", e);
    }
  }

  /** Asks a question while no transaction has started, and leaves none open. */
  public <T> T askOutsideTransaction(JdbcCall<T> question) throws SQLException {
    try {
      return question.call();
    } finally {
      if (!transaction.modes().actual().autoCommit()) {
        connection.rollback();
      }
    }
  }

  private void endRequest() throws SQLException {
    if (!broken && session.wasTouched()) {
      session.forgetBorrower();
      connection.clearWarnings();
    }
    if (!broken && marksRequests) {
      if (resetsAtEndRequest) {
        statements.clear();
      }
      connection.endRequest();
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
      dialect.cancels().abort();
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
      dialect.cancels().sever();
    } catch (SQLException | RuntimeException e) {
      abort();
    }
  }

  public boolean isClosed() {
    return closed;
  }

  private void rollBackQuietly() {
    try {
      if (!dialect.has(Quirk.ROLLS_BACK_AT_CLOSE) && !transaction.hasPreparedBranch()) {
        transaction.rollBackAnything();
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
    if (broken && !aborted && xa != null && dialect.has(Quirk.ROLLS_BACK_AT_CLOSE)) {
      // An XA connection's close would first wait for a rollback.
      abort();
    }
    try {
      if (timeout > 0 && !aborted) {
        dialect.cancels().limitWaits(timeout);
      }
      if (!aborted && !dialect.has(Quirk.ROLLS_BACK_AT_CLOSE) && !transaction.hasPreparedBranch()) {
        transaction.rollBackAnything();
      }
    } catch (SQLException | RuntimeException e) {
      if (!dialect.has(Quirk.ROLLS_BACK_AT_CLOSE)) {
        abort();
      }
    }
    if (aborted && !dialect.has(Quirk.ROLLS_BACK_AT_CLOSE)) {
      // Another thread's abort may not have reached the driver yet.
      abort();
    }
    closeQuietly(connection, xa);
    session.transactionEnded();
    shared.deadlines.remove(calls);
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
