package dev.sluice.internal.borrow;

import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.connection.CachedStatement;
import dev.sluice.internal.connection.DriverCallRunner.Effect;
import dev.sluice.internal.connection.Modes;
import dev.sluice.internal.connection.PhysicalConnection;
import dev.sluice.internal.connection.Property;
import dev.sluice.internal.connection.SessionState;
import dev.sluice.internal.connection.StatementCache;
import dev.sluice.internal.connection.Transaction;
import dev.sluice.internal.connection.Transaction.Control;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.dialect.RidingReset;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A borrow's only way to the driver, for both faces and for Sluice's own SQL. It checks that a
 * statement belongs where it would run, sends what must go ahead of it, holds all of that to one
 * deadline, and works out what a failure means. It is got, and used, under the borrow's lock.
 */
public final class StatementRunner {
  /** The SQLState of a failed {@link #ping}. */
  public static final String NO_ANSWER = "08S01";

  final Borrow borrow;
  final Pool pool;
  private final PhysicalConnection connection;
  private final Transaction transaction;

  // Each is made when it is first needed, which for a single statement is never.
  private @Nullable Demarcation demarcation;
  private @Nullable Streaming streaming;
  private volatile @Nullable Fetch fetch;

  /** How the reset is to follow the statement that is running, if that is the borrow's last. */
  private @Nullable RidingReset riding;

  private @Nullable SQLException breakage;
  private long statementCount;

  /** The session values that it was borrowed with. */
  private Map<String, String> values = Map.of();

  StatementRunner(Borrow borrow, PhysicalConnection connection) {
    this.borrow = borrow;
    this.connection = connection;
    pool = borrow.lender.pool;
    transaction = connection.transaction();
  }

  public Transaction transaction() {
    if (!borrow.isOpen()) {
      throw new IllegalStateException("The connection may have another borrower by now");
    }
    return transaction;
  }

  public Demarcation demarcation() {
    demarcation = demarcation != null ? demarcation : new Demarcation(this, transaction());
    return demarcation;
  }

  /** Returns null if the borrow has had no transaction. */
  @Nullable Demarcation demarcationIfAny() {
    return demarcation;
  }

  public Streaming streaming() {
    streaming = streaming != null ? streaming : new Streaming(this);
    return streaming;
  }

  /** Reads any rows that are in the way of another call to their end. */
  public void drainRows(Deadline deadline) throws SQLException {
    if (streaming != null) {
      streaming.drain(deadline);
    }
  }

  @Nullable Streaming streamingIfAny() {
    return streaming;
  }

  /** Returns the one part that is for use without the lock. */
  Fetch fetch() {
    Fetch known = fetch;
    if (known == null) {
      known = new Fetch(connection, pool.name());
      fetch = known;
    }
    return known;
  }

  @Nullable Fetch fetchIfAny() {
    return fetch;
  }

  public Dialect dialect() {
    return connection.dialect();
  }

  /** Returns the connection, or throws and says why it is gone. */
  public PhysicalConnection connection() throws SQLException {
    borrow.checkWorks();
    borrow.touch();
    return connection;
  }

  /** Returns the connection if it can still be used. */
  public @Nullable PhysicalConnection workingConnection() {
    return borrow.works() ? connection : null;
  }

  /** Returns how many statements the borrow has sent. */
  public long statementCount() {
    return statementCount;
  }

  @Nullable SQLException breakage() {
    return breakage;
  }

  // Statements

  /** Takes a statement from the connection's cache, or else prepares it. */
  public CachedStatement prepare(
      Deadline deadline, String sql, @Nullable Object variant, StatementCache.Preparer preparer)
      throws SQLException {
    beforeBinding(deadline);
    StatementCache cache = connection().statements();
    CachedStatement cached = cache.take(sql, variant);
    if (cached != null) {
      return cached;
    } else if (dialect().has(Quirk.STREAMS_ALONE)) {
      // The driver may have the server prepare it.
      drainRows(deadline);
    }
    return call(deadline, null, () -> cache.prepare(sql, variant, preparer));
  }

  /**
   * Starts a JTA transaction ahead of its first statement, where binding a large object needs it.
   */
  public void beforeBinding(Deadline deadline) throws SQLException {
    if (dialect().has(Quirk.LOBS_USE_SESSION) && !transaction.hasStarted()) {
      JtaEnlistmentCheck.joinIfOffered(borrow, deadline);
      if (transaction.isJta()) {
        beforeStatement(SqlTraits.READ, deadline);
      }
    }
  }

  /** See {@link SessionState#classify}. */
  public SqlTraits classify(SqlTraits text, boolean keepsFresh) throws SQLException {
    return connection().session().classify(text, keepsFresh);
  }

  /**
   * Returns whether a query may write. Where only the catalog can tell, it asks that now, on
   * another connection. In doubt it returns true.
   */
  public boolean mayWrite(SqlTraits query, Deadline deadline) {
    return !query.onlyReads() && QueryDoubt.of(borrow, connection, query).mayWrite(deadline);
  }

  /**
   * Runs a caller's statement, in sight of the pool's operator.
   *
   * @param mayBeLast whether nothing follows it if its handle ends with the call. The work must
   *     then call {@link #armReset} just before it calls the driver.
   */
  public <T extends @Nullable Object> T run(
      Deadline callers,
      String text,
      SqlTraits sql,
      Statement statement,
      boolean mayBeLast,
      JdbcCall<T> work)
      throws SQLException {
    Deadline deadline = bounded(callers);
    borrow.watch.statement = text;
    long start = Reports.start(pool);
    SQLException failure = null;
    try {
      admit(sql, deadline);
      riding = mayBeLast ? ridingFor(sql) : null;
      if (riding == null && dialect().sharesSession()) {
        return PoolerRules.run(this, deadline, sql, statement, work);
      }
      return send(deadline, sql, statement, work);
    } catch (SQLException e) {
      failure = e;
      throw explainTimeout(e, deadline != callers);
    } finally {
      riding = null;
      if (start != 0) {
        borrow.report(Reports.statement(pool, start, text, sql, dialect().syntax(), failure));
      }
    }
  }

  /** Runs a driver call that counts as a statement of the transaction, such as one for metadata. */
  public <T extends @Nullable Object> T run(Deadline callers, SqlTraits sql, JdbcCall<T> work)
      throws SQLException {
    Deadline deadline = bounded(callers);
    admit(sql, deadline);
    return send(deadline, sql, null, work);
  }

  /** Applies the pool's {@code statementTimeout} where the caller has set no time. */
  public Deadline bounded(Deadline callers) {
    return callers.isTimed() ? callers : callers.atMost(pool.configuration().statementTimeout());
  }

  static SQLException explainTimeout(SQLException e, boolean isPools) {
    return isPools && e instanceof SQLTimeoutException
        ? Failures.amended(
            e,
            " The pool's statementTimeout ended it: raise that, or give a long call withTimeout or setQueryTimeout.")
        : e;
  }

  /** Throws unless {@code sql} would be part of the calling thread's JTA transaction, if any. */
  public void checkContext(SqlTraits sql, Deadline deadline) throws SQLException {
    JtaEnlistmentCheck.check(borrow, sql, deadline);
  }

  /** Throws unless {@code sql} may run, and clears the way for it. */
  private void admit(SqlTraits sql, Deadline deadline) throws SQLException {
    checkContext(sql, deadline);
    connection().session().checkKeyIsOwn(sql, pool.name());
    if (!hasThreadsValues()) {
      throw pool.name()
          .failure(
              "this connection was borrowed with other session values, which cannot change while it is held. Set them before the transaction or handle begins.",
              "25001");
    } else if (sql.has(Trait.HOLDS_SESSION) && !sql.has(Trait.SEVERAL) && isOneCall()) {
      throw pool.name()
          .failure(
              "this statement takes a lock, or listens, for as long as its session lasts, and the session is reset as this call returns. Nothing was sent. Run it on conn(), and keep that open.",
              "55000");
    }
    if (demarcation != null) {
      demarcation.checkAllows(sql);
    }
    drainRows(deadline);
  }

  private boolean isOneCall() {
    return transaction.isAutoCommit()
        && borrow.isLastUse()
        && pool.settings().sessionReset() != Settings.SessionReset.NEVER;
  }

  /** A text of several statements, or one that is no query or write, could outlast the commit. */
  private @Nullable RidingReset ridingFor(SqlTraits sql) {
    return transaction.control() == Control.AUTO
            && sql.kind().isOrdinary()
            && (!sql.has(Trait.SEVERAL) || sql.has(Trait.BATCH))
            && borrow.isLastUse()
        ? transaction.riding()
        : null;
  }

  /** Has the reset follow the driver's next execution, if that is due. Returns what to disarm. */
  public @Nullable RidingReset armReset() throws SQLException {
    return riding != null && transaction.armReset(riding) ? riding : null;
  }

  /** Throws unless {@code sql} may run, and sends all that must go ahead of it. */
  public void beforeStatement(SqlTraits sql, Deadline deadline) throws SQLException {
    admit(sql, deadline);
    prepareFor(sql, deadline);
    transaction.willRun(sql);
  }

  private void prepareFor(SqlTraits sql, Deadline deadline) throws SQLException {
    if (demarcation != null) {
      demarcation.willRun(sql);
    }
    if ((riding == null || !riding.carriesMode()) && transaction.needsPreparation(sql)) {
      try {
        act(deadline, () -> transaction.prepare(sql));
      } catch (SQLException e) {
        if (transaction.hasStarted()) {
          // Its statements would run without their level or their values.
          demarcation().setRollbackOnly(e);
        }
        throw e;
      }
    }
  }

  /** Sends a statement that has been admitted. */
  <T extends @Nullable Object> T send(
      Deadline deadline, SqlTraits sql, @Nullable Statement statement, JdbcCall<T> work)
      throws SQLException {
    prepareFor(sql, deadline);
    transaction.willRun(sql);
    statementCount++;
    Effect effect =
        transaction.commits(sql)
            ? (sql.claimsToRead() ? Effect.READS_AND_COMMITS : Effect.COMMITS)
            : (sql.claimsToRead() ? Effect.READS : Effect.NONE);
    T result;
    try {
      beforeCall(deadline);
      result = connection.calls().run(deadline, statement, effect, work);
    } catch (SQLException e) {
      SQLException failure = callFailed(e, statement);
      if (dialect().isOutdatedPlan(e)) {
        connection.session().planWasOutdated(sql);
      }
      afterStatement(sql, e, deadline);
      throw failure;
    } catch (RuntimeException e) {
      suspect();
      throw e;
    }
    if (wasStopped()) {
      suspect();
    }
    afterStatement(sql, null, deadline);
    return result;
  }

  private void afterStatement(SqlTraits sql, @Nullable SQLException failure, Deadline deadline)
      throws SQLException {
    if (ThreadContext.mayBeAny()
        && transaction.commits(sql)
        && (failure == null || mayBeHalfDone(sql, failure))) {
      noteStored(sql);
    }
    if (failure != null && sql.has(Trait.RUNS_PROCEDURE)) {
      tidyOrDrop(CallOptions.NONE, () -> afterFailedProcedure(failure));
    }
    transaction.ran(sql, failure);
    if (demarcation != null && failure == null && sql.kind() == SqlTraits.Kind.ROLLBACK_TO) {
      demarcation.rolledBackToSavepoint(deadline);
    }
  }

  /** Tells a block that may run again of a statement that has been committed. */
  void noteStored(SqlTraits sql) {
    if (sql.has(Trait.UNVERIFIED)) {
      ThreadContext.mayHaveStored(QueryDoubt.of(borrow, connection, sql));
    } else {
      ThreadContext.mayHaveStored();
    }
  }

  private static boolean mayBeHalfDone(SqlTraits sql, SQLException failure) {
    return !sql.kind().isOrdinary() || sql.has(Trait.SEVERAL) || Failures.isOutcomeUnknown(failure);
  }

  private void afterFailedProcedure(SQLException failure) throws SQLException {
    if (!transaction.isAutoCommit()) {
      if (transaction.rollbackOnlyCause() == null && transaction.wasEndedByFailedCode()) {
        demarcation()
            .setRollbackOnly(
                new SQLException("a procedure ended it, and then failed.", "2D000", failure));
      }
    } else if (transaction.control() == Control.AUTO
        && !transaction.mayBeRaw()
        && dialect().transactions().isInRawTransaction().orElse(false)) {
      // The borrower's later writes would join a transaction that nobody is going to commit.
      breakage = failure;
      connection.markBroken();
    }
  }

  /** Runs {@code work} in a transaction that ends with it, unless one is open. */
  public <T extends @Nullable Object> T inHiddenTransaction(Deadline deadline, JdbcCall<T> work)
      throws SQLException {
    if (transaction.control() != Control.AUTO || transaction.mayBeRaw()) {
      return work.call();
    }
    try {
      demarcation().beginHidden(deadline);
      T result = work.call();
      demarcation().commitHidden(deadline, CallOptions.NONE);
      return result;
    } finally {
      demarcation().rollBackHidden(CallOptions.NONE);
    }
  }

  /** Reads the rest of a query that may write. If that fails, its transaction is not to commit. */
  void finishQuery(Deadline deadline, SqlTraits sql, Statement statement, JdbcAction rest)
      throws SQLException {
    try {
      call(
          deadline,
          statement,
          transaction.commits(sql) ? Effect.COMMITS : Effect.NONE,
          JdbcAction.asCall(rest));
    } catch (SQLException e) {
      demarcation().setRollbackOnly(e);
      throw e;
    }
  }

  /** Returns the deadline for such a reading, which even a spent budget leaves a moment for. */
  Deadline toFinish(CallOptions callOptions) {
    Deadline deadline = callOptions.start();
    return deadline.isOver() ? callOptions.startTidying(pool.connectTimeout()) : deadline;
  }

  // Calls that are no statements

  /** Runs a call that commits nothing. */
  public <T extends @Nullable Object> T call(
      Deadline deadline, @Nullable Statement statement, JdbcCall<T> work) throws SQLException {
    return call(deadline, statement, statement == null ? Effect.NONE : Effect.READS, work);
  }

  /** Runs an action that commits nothing. */
  public void act(Deadline deadline, JdbcAction action) throws SQLException {
    call(deadline, null, Effect.NONE, JdbcAction.asCall(action));
  }

  /** Runs a commit or a prepare. It is never cancelled, and its outcome is unknown if cut off. */
  void commit(Deadline deadline, JdbcAction action) throws SQLException {
    call(deadline, null, Effect.COMMITS, JdbcAction.asCall(action));
  }

  /** Runs a rollback, reset or close. */
  <T extends @Nullable Object> T tidy(
      CallOptions callOptions, @Nullable Statement statement, JdbcCall<T> work)
      throws SQLException {
    return call(callOptions.startTidying(pool.connectTimeout()), statement, Effect.NONE, work);
  }

  /** Tidies the connection, or gives it up: none of its open work is stored as it closes. */
  public void tidyOrDrop(CallOptions callOptions, JdbcAction action) {
    dropIfBlocked();
    try {
      if (borrow.works()) {
        tidy(callOptions, null, JdbcAction.asCall(action));
      }
    } catch (SQLException | RuntimeException e) {
      connection.markBroken();
    }
  }

  private <T extends @Nullable Object> T call(
      Deadline callers, @Nullable Statement statement, Effect effect, JdbcCall<T> work)
      throws SQLException {
    Deadline deadline = bounded(callers);
    beforeCall(deadline);
    T result;
    try {
      result = connection.calls().run(deadline, statement, effect, work);
    } catch (SQLException e) {
      throw explainTimeout(callFailed(e, statement), deadline != callers);
    } catch (RuntimeException e) {
      suspect();
      throw e;
    }
    if (wasStopped()) {
      suspect();
    }
    return result;
  }

  private void beforeCall(Deadline deadline) throws SQLException {
    connection().session().touch();
    deadline.check(pool.name());
  }

  /** Notes a driver call's failure, and returns what its caller is to get. */
  private SQLException callFailed(SQLException e, @Nullable Statement statement) {
    note(Failures.root(e));
    suspect();
    try {
      if (statement != null && wasStopped() && transaction.isJta()) {
        borrow.jta.checkCanCommit(pool.name());
      }
      return e;
    } catch (SQLException transactionTimedOut) {
      return transactionTimedOut;
    }
  }

  private void suspect() {
    if (demarcation != null) {
      demarcation.suspect();
    }
  }

  /** Returns whether something tried to stop the last call, which may have marked its statement. */
  boolean wasStopped() {
    return connection.calls().wasStopped();
  }

  /** Notes a failure of the driver outside {@link #run} and {@link #call}. */
  public void failed(SQLException e) {
    if (borrow.works()) {
      note(e);
    }
  }

  private void note(SQLException e) {
    if (Failures.isOwn(e)) {
      return;
    }
    boolean lost = connection.isLostAfter(e);
    boolean isFailover = dialect().refusesWrites(e) && !transaction.mayHaveAskedForReadOnly();
    if (lost || isFailover) {
      connection.markBroken();
      breakage = e;
      pool.supply().requireValidation();
      if (isFailover) {
        // The others lead to the same old primary, and would pass a check.
        pool.evictor().dropIdle();
        pool.evictor().retireAll();
      }
    }
    pool.dialer().poolLogin().statementFailed(e);
    demarcation().statementFailed(e);
  }

  /** Throws unless the database answers. */
  public void ping(Deadline deadline) throws SQLException {
    JtaEnlistmentCheck.checkStillThePools(borrow);
    drainRows(deadline);
    act(
        deadline.atMost(pool.connectTimeout()),
        () -> {
          if (!dialect().cancels().answers(0)) {
            throw new SQLException("the database did not answer a ping.", NO_ANSWER);
          }
        });
  }

  // What the borrower sets

  /** Notes the session values that go ahead of the borrow's first statement. */
  void wantValues(Map<String, String> borrowers) throws SQLException {
    if (!dialect().reset().hasValues()) {
      throw pool.name().failure("this database has no session values.", "0A000");
    }
    values = borrowers;
    connection.session().wantValues(borrowers);
  }

  private boolean hasThreadsValues() {
    Map<String, String> wanted = ThreadContext.values(borrow.lender);
    return wanted.isEmpty() || wanted.equals(values);
  }

  /** Changes the borrower's level or access. Most often that sends nothing yet. */
  public void changeMode(Deadline deadline, UnaryOperator<Mode> change) throws SQLException {
    connection();
    if (transaction.changesLocally()) {
      transaction.change(change);
    } else {
      drainRows(deadline);
      act(deadline, () -> transaction.change(change));
    }
  }

  /** Returns the level that the borrower's next statement has. */
  public int isolation(Deadline deadline) throws SQLException {
    connection();
    Modes modes = transaction.modes();
    if (!modes.mayBeStale() || modes.differ()) {
      return modes.wanted().isolation();
    }
    drainRows(deadline);
    return call(deadline, null, dialect().transactions()::isolation);
  }

  /** Changes a property of the connection, which the next borrower will not get. */
  public void change(Property property, Deadline deadline, JdbcAction action) throws SQLException {
    drainRows(deadline);
    act(
        deadline,
        () -> {
          connection.session().willChange(property);
          action.run();
        });
  }

  /** Does what JDBC's {@code setSchema} does. */
  public void setSchema(Deadline deadline, @Nullable String schema) throws SQLException {
    if (dialect().sharesSession()) {
      PoolerRules.setSchema(this, deadline, schema);
    } else {
      change(Property.SCHEMA, deadline, () -> connection.jdbc().setSchema(schema));
    }
  }

  // The driver's own objects

  /** Readies the transaction for work that Sluice cannot see. */
  public void unwrap(Deadline deadline) throws SQLException {
    JtaEnlistmentCheck.checkEnlisted(borrow, deadline);
    connection();
    if (transaction.rollbackOnlyCause() == null
        && !dialect().transactions().isKnownToHaveFailed()) {
      beforeStatement(SqlTraits.READ, deadline);
    }
    transaction.willBeUnwrapped();
    suspect();
  }

  /** Gives up on a connection that the borrower left in the middle of such work, as a COPY. */
  void dropIfBlocked() {
    if (borrow.works() && transaction.isUnwrapped() && dialect().isBlockedByUnwrappedWork()) {
      connection.markBroken();
    }
  }

  // Sharing the connection with a JTA transaction's other calls

  boolean isBetweenTransactions() {
    return demarcation().canJoin() && !streaming().hasOpenRows() && !transaction.mayBeRaw();
  }

  /** Returns whether the borrower has set anything that other code must not meet. */
  boolean holdsState() {
    return connection.session().holdsState()
        || transaction.mayBeRaw()
        || transaction.modes().areBorrowersChanged()
        || !hasThreadsValues()
        || !demarcation().canJoin();
  }

  /** Whether calls that do not come through its own handles may use the connection. */
  enum Sharing {
    FREELY,
    /** Its open rows would have to be copied, or a trigger or function may have left something. */
    AT_A_COST,
    NEVER
  }

  /** Says whether other calls may use it, which they may only if it still answers. */
  Sharing sharing(Deadline deadline) throws SQLException {
    if (!borrow.works() || holdsState()) {
      return Sharing.NEVER;
    } else if (streaming().mayHaveOpenRows()) {
      return Sharing.AT_A_COST;
    }
    try {
      ping(deadline);
      return connection.session().mayHoldState() ? Sharing.AT_A_COST : Sharing.FREELY;
    } catch (SQLException e) {
      deadline.check(pool.name());
      return Sharing.NEVER;
    }
  }
}
