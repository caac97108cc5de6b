package dev.sluice.internal.lease;

import dev.sluice.PoolListener;
import dev.sluice.internal.base.Bounds;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.connection.DriverCallRunner.Effect;
import dev.sluice.internal.connection.PhysicalConnection;
import dev.sluice.internal.connection.Property;
import dev.sluice.internal.connection.SessionState;
import dev.sluice.internal.connection.SqlJudge;
import dev.sluice.internal.connection.StatementCache;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.pool.ConnectionSupply;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A lease's way to its connection. It runs each call where it belongs, and works out what a failure
 * means for the transaction and the pool. It is got, and used, under the lease's lock.
 */
public final class Session {
  /** The SQLState of a failed {@link #ping}. */
  public static final String NO_ANSWER = "08S01";

  /** What becomes of a transaction that the application runs itself. */
  public enum LocalEvent {
    STARTED,
    COMMITTED,
    ROLLED_BACK
  }

  /** Whether calls that do not come through its own handles may use it. */
  enum Sharing {
    FREELY,
    /** Its open rows would have to be copied. */
    AT_A_COST,
    NEVER
  }

  /** The lease, as its session sees it. */
  interface Context {
    boolean works();

    /** Throws unless the connection works, and notes its use. */
    void use() throws SQLException;

    /** Throws unless {@code sql} would be part of the calling thread's JTA transaction. */
    void check(SqlTraits sql, Deadline deadline) throws SQLException;

    /** Ends the lease, and throws, if its pool has moved on to another database. */
    void checkStillThePools() throws SQLException;

    /** Throws if the calling thread has a JTA transaction that the lease cannot be part of. */
    void checkEnlisted(Deadline deadline) throws SQLException;

    /** Joins the calling thread's JTA transaction if the server has enlisted the lease's entry. */
    void joinIfOffered(Deadline deadline) throws SQLException;

    /** Hears that the JTA transaction may be unable to commit. */
    void suspect();

    void tell(LocalEvent event);

    /** Returns whether the borrower may count on what it leaves in the session, after a commit. */
    boolean keepsSession();

    /** Returns the session values that the calling thread asks for. */
    Map<String, String> threadsValues();

    /** Notes the SQL that is about to run, for whoever asks who holds the connection. */
    void runs(String sql);

    /** Tells the pool's listeners, once the lock is released. */
    void report(Consumer<PoolListener> event);

    /** Throws if the calling thread's JTA transaction has timed out. */
    void checkInTime() throws SQLException;
  }

  final Pool pool;
  final Context context;
  private final PhysicalConnection connection;
  private final TransactionState transaction = new TransactionState(this);
  private final Streaming streaming = new Streaming(this);
  private final Fetch fetch;
  private @Nullable SQLException breakage;

  /** The session values that it was borrowed with. */
  private Map<String, String> values = Map.of();

  /** The borrower has the driver's own connection, so statements may fail unseen. */
  private boolean exposed;

  Session(Pool pool, PhysicalConnection connection, Context context) {
    this.pool = pool;
    this.connection = connection;
    this.context = context;
    fetch = new Fetch(connection, pool.name());
  }

  public TransactionState transaction() {
    return transaction;
  }

  public Streaming streaming() {
    return streaming;
  }

  /** Returns the one part that is for use without the lock. */
  public Fetch fetch() {
    return fetch;
  }

  public Dialect dialect() {
    return connection.dialect();
  }

  /** Returns the connection, or throws and says why it is gone. */
  public PhysicalConnection connection() throws SQLException {
    context.use();
    return connection;
  }

  /** Returns the connection if it can still be used. */
  public @Nullable PhysicalConnection workingConnection() {
    return context.works() ? connection : null;
  }

  @Nullable SQLException breakage() {
    return breakage;
  }

  // Calls

  /** Throws unless {@code sql} would be part of the calling thread's JTA transaction, if any. */
  public void checkContext(SqlTraits sql, Deadline deadline) throws SQLException {
    context.check(sql, deadline);
  }

  /**
   * Returns what a statement may do. A query's names are looked up now if need be, since that
   * decides how its rows are read.
   */
  public SqlTraits judge(SqlJudge.Verdict verdict, Deadline deadline) throws SQLException {
    SqlJudge judge = connection.session().judge();
    SqlTraits sql = judge.judge(verdict);
    if (!sql.has(Trait.UNKNOWN) && !transaction.hasChangedSchema()) {
      return sql;
    } else if (transaction.hasChangedSchema()) {
      return judge.judgeApart(verdict.text(), question -> lookUp(question, deadline));
    } else if (sql.kind().isRead() || dialect().sharesSession()) {
      lookUp(() -> judge.learn(judge.qualify(sql)), deadline);
      return judge.judge(verdict);
    }
    return sql;
  }

  private void lookUp(JdbcAction question, Deadline deadline) throws SQLException {
    statement(deadline, SqlTraits.READ, null, JdbcAction.asCall(question));
  }

  /** Runs the SQL {@code text} as {@link #statement} does, in sight of the pool's operator. */
  public <T extends @Nullable Object> T callersStatement(
      Deadline callers, String text, SqlTraits sql, Statement statement, JdbcCall<T> work)
      throws SQLException {
    Deadline deadline =
        callers.isTimed() ? callers : callers.atMost(pool.configuration().statementTimeout());
    context.runs(text);
    long start = Reports.start(pool);
    SQLException failure = null;
    try {
      return statement(deadline, sql, statement, work);
    } catch (SQLException e) {
      failure = e;
      throw deadline != callers && e instanceof SQLTimeoutException
          ? Failures.amended(
              e,
              " The pool's statementTimeout ended it: raise that, or give a long call withTimeout or setQueryTimeout.")
          : e;
    } finally {
      if (start != 0) {
        context.report(Reports.statement(start, text, dialect().syntax(), failure));
      }
    }
  }

  /** Runs a caller's SQL, in the transaction where it belongs. */
  public <T extends @Nullable Object> T statement(
      Deadline deadline, SqlTraits sql, @Nullable Statement statement, JdbcCall<T> work)
      throws SQLException {
    beforeStatement(sql, deadline);
    if (statement == null || !dialect().sharesSession() || !needsOwnTransaction(sql)) {
      return execute(deadline, sql, statement, work);
    }
    // Its rows must all have come by the commit.
    int fetchSize = statement.getFetchSize();
    statement.setFetchSize(0);
    try {
      if (mayHaveRawTransaction()) {
        runPrelude(deadline);
      }
      return inHiddenTransaction(deadline, () -> execute(deadline, sql, statement, work));
    } finally {
      statement.setFetchSize(fetchSize);
    }
  }

  /** Behind a proxy, only a transaction keeps two steps on one session. */
  private boolean needsOwnTransaction(SqlTraits sql) {
    if (!transaction.isAutoCommit() || transaction.isHidden() || sql.has(Trait.OPENS_TRANSACTION)) {
      return false;
    } else if (!values.isEmpty()) {
      return sql.kind().compareTo(SqlTraits.Kind.DDL) < 0;
    }
    return (dialect().hasPrelude() || (sql.residue() != Residue.NONE && !context.keepsSession()))
        && (sql.kind().isOrdinary() || sql.residue() == Residue.SETTINGS);
  }

  /** Gives the session its borrower's values, before any transaction can take them back. */
  void setValues(Map<String, String> borrowers, Deadline deadline) throws SQLException {
    values = borrowers;
    if (!dialect().sharesSession()) {
      connection.session().willHoldValues();
      act(deadline, () -> dialect().setValues(borrowers));
    }
  }

  private boolean hasThreadsValues() {
    Map<String, String> wanted = context.threadsValues();
    return wanted.isEmpty() || wanted.equals(values);
  }

  /** Runs {@code work} in a transaction that ends with it, unless one is open. */
  public <T extends @Nullable Object> T inHiddenTransaction(Deadline deadline, JdbcCall<T> work)
      throws SQLException {
    if (!transaction.isAutoCommit()
        || transaction.isHidden()
        || connection.session().mayHaveRawTransaction()) {
      return work.call();
    }
    try {
      transaction.beginHidden(deadline);
      T result = work.call();
      transaction.commitHidden(deadline, Bounds.NONE);
      return result;
    } finally {
      transaction.rollBackHidden(Bounds.NONE);
    }
  }

  private <T extends @Nullable Object> T execute(
      Deadline deadline, SqlTraits sql, @Nullable Statement statement, JdbcCall<T> work)
      throws SQLException {
    SessionState state = connection.session();
    if (state.keys().areInTheWayOf(sql)) {
      act(deadline, () -> state.keys().clear(pool.name()));
    }
    state.willRun(sql);
    fetch.expectRows();
    Effect effect =
        transaction.commits(sql) ? Effect.COMMITS : sql.onlyReads() ? Effect.READS : Effect.NONE;
    T result;
    try {
      result = run(deadline, statement, effect, work);
    } catch (SQLException e) {
      afterStatement(sql, e, deadline);
      throw e;
    }
    afterStatement(sql, null, deadline);
    return result;
  }

  private void afterStatement(SqlTraits sql, @Nullable SQLException failure, Deadline deadline)
      throws SQLException {
    connection.session().ran(sql, failure == null);
    if (sql.has(Trait.CHANGES_SCHEMA)) {
      pool.shared().schemaChanged();
    }
    if (failure != null && sql.has(Trait.RUNS_PROCEDURE) && transaction.isAutoCommit()) {
      dropIfLeftInTransaction(failure);
    }
    transaction.afterStatement(sql, failure, deadline);
  }

  /** The borrower's later writes would join a transaction that nobody is going to commit. */
  private void dropIfLeftInTransaction(SQLException failure) {
    if (!mayHaveRawTransaction() && !transaction.isHidden()) {
      tidyOrDrop(
          Bounds.NONE,
          () -> {
            if (dialect().isInRawTransaction().orElse(false)) {
              breakage = failure;
              connection.markBroken();
            }
          });
    }
  }

  /** Throws unless {@code sql} may run, and readies the transaction for it. */
  public void beforeStatement(SqlTraits sql, Deadline deadline) throws SQLException {
    context.check(sql, deadline);
    context.use();
    if (!hasThreadsValues()) {
      throw pool.name()
          .failure(
              "this connection was borrowed with other session values, which cannot change while it is held. Set them before the transaction or handle begins.",
              "25001");
    }
    transaction.checkAllows(sql);
    streaming.drain(deadline);
    transaction.start(sql, deadline);
  }

  /** Sends what must come first in each transaction. */
  void runPrelude(Deadline deadline) throws SQLException {
    if (dialect().hasPrelude()
        && !(transaction.hasOwnLevel() && dialect().setsIsolationPerTransaction())) {
      act(deadline, dialect()::transactionBegins);
    }
    if (!values.isEmpty() && dialect().sharesSession()) {
      act(deadline, () -> dialect().setValues(values));
    }
  }

  boolean mustResetAtEnd() {
    return connection.session().needsResetAtEnd() && !context.keepsSession();
  }

  /** Resets a session that a proxy takes away at the commit, and returns whether it has. */
  boolean resetBeforeCommit(Deadline deadline) throws SQLException {
    boolean must = mustResetAtEnd();
    if (must) {
      act(deadline, () -> connection.session().resetAtEnd(true));
    }
    return must;
  }

  void wasReset() {
    connection.session().wasResetAtEnd();
  }

  /**
   * Starts a JTA transaction ahead of its first statement, where binding a large object needs it.
   */
  public void beforeBinding(Deadline deadline) throws SQLException {
    if (dialect().results().lobsUseSession() && !transaction.hasStarted()) {
      context.joinIfOffered(deadline);
      if (transaction.isJta()) {
        beforeStatement(SqlTraits.READ, deadline);
      }
    }
  }

  /** Reads the rest of a query that may write. If that fails, its transaction is not to commit. */
  public void finishQuery(Deadline deadline, SqlTraits sql, Statement statement, JdbcAction rest)
      throws SQLException {
    try {
      run(
          deadline,
          statement,
          transaction.commits(sql) ? Effect.COMMITS : Effect.NONE,
          JdbcAction.asCall(rest));
    } catch (SQLException e) {
      transaction.doom(e);
      throw e;
    }
  }

  /** Returns the deadline for such a reading, which even a spent budget leaves a moment for. */
  public Deadline toFinish(Bounds bounds) {
    Deadline deadline = bounds.start();
    return deadline.isOver() ? bounds.startTidying(pool.connectTimeout()) : deadline;
  }

  /** Returns whether the borrower's SQL may have begun a transaction that JDBC knows nothing of. */
  public boolean mayHaveRawTransaction() {
    return connection.session().mayHaveRawTransaction();
  }

  /** Runs a call that commits nothing. */
  public <T extends @Nullable Object> T call(
      Deadline deadline, @Nullable Statement statement, JdbcCall<T> work) throws SQLException {
    return run(deadline, statement, statement == null ? Effect.NONE : Effect.READS, work);
  }

  /** Runs an action that commits nothing. */
  public void act(Deadline deadline, JdbcAction action) throws SQLException {
    run(deadline, null, Effect.NONE, JdbcAction.asCall(action));
  }

  /** Runs a commit or a prepare. It is never cancelled, and its outcome is unknown if cut off. */
  void commit(Deadline deadline, JdbcAction action) throws SQLException {
    run(deadline, null, Effect.COMMITS, JdbcAction.asCall(action));
  }

  /** Runs a rollback, reset or close. */
  public <T extends @Nullable Object> T tidy(
      Bounds bounds, @Nullable Statement statement, JdbcCall<T> work) throws SQLException {
    return run(bounds.startTidying(pool.connectTimeout()), statement, Effect.NONE, work);
  }

  /** Tidies the connection, or gives it up: none of its open work is stored as it closes. */
  public void tidyOrDrop(Bounds bounds, JdbcAction action) {
    dropIfBlocked();
    try {
      if (context.works()) {
        tidy(bounds, null, JdbcAction.asCall(action));
      }
    } catch (SQLException | RuntimeException e) {
      connection.markBroken();
    }
  }

  private <T extends @Nullable Object> T run(
      Deadline deadline, @Nullable Statement statement, Effect effect, JdbcCall<T> work)
      throws SQLException {
    context.use();
    deadline.check(pool.name());
    connection.session().touch();
    T result;
    try {
      result = connection.calls().run(deadline, statement, effect, work);
    } catch (SQLException e) {
      note(Failures.root(e));
      transaction.suspect();
      if (statement != null && wasStopped() && transaction.isJta()) {
        context.checkInTime();
      }
      throw e;
    } catch (RuntimeException e) {
      transaction.suspect();
      throw e;
    }
    if (wasStopped()) {
      transaction.suspect();
    }
    return result;
  }

  /** Returns whether something tried to stop the last call, which may have marked its statement. */
  public boolean wasStopped() {
    return connection.calls().wasStopped();
  }

  /** Notes a failure of the driver outside {@link #statement} and {@link #call}. */
  public void failed(SQLException e) {
    if (context.works()) {
      note(e);
    }
  }

  private void note(SQLException e) {
    if (Failures.isOwn(e)) {
      return;
    }
    ConnectionSupply supply = pool.supply();
    boolean lost = connection.isLostAfter(e);
    if (lost || (dialect().refusesWrites(e) && !connection.session().mayHaveAskedForReadOnly())) {
      connection.markBroken();
      breakage = e;
      supply.distrust();
      if (!lost) {
        // A failover: the idle ones lead to the same old primary, and would pass a check.
        supply.dropIdle();
      }
    } else if (Failures.hasState(e, "0A000")) {
      // On PostgreSQL, a plan that DDL from elsewhere has outdated.
      pool.shared().schemaChanged();
    }
    transaction.statementFailed(e);
  }

  /** Takes a statement from the connection's cache, once that is up to date with the pool's DDL. */
  public StatementCache.Entry prepare(
      Deadline deadline, String sql, @Nullable Object variant, StatementCache.Preparer preparer)
      throws SQLException {
    beforeBinding(deadline);
    StatementCache cache = connection().statements();
    int version = pool.shared().schemaVersion();
    if (cache.isOlderThan(version) && !transaction.isSuspect()) {
      streaming.drain(deadline);
      act(deadline, () -> cache.renew(version));
    }
    StatementCache.Entry cached = cache.take(sql, variant);
    return cached != null
        ? cached
        : call(deadline, null, () -> cache.prepare(sql, variant, preparer));
  }

  /** Throws unless the database answers. */
  public void ping(Deadline deadline) throws SQLException {
    context.checkStillThePools();
    streaming.drain(deadline);
    act(
        deadline.atMost(pool.connectTimeout()),
        () -> {
          if (!dialect().answers(0)) {
            throw new SQLException("the database did not answer a ping.", NO_ANSWER);
          }
        });
  }

  /** Changes a property of the connection, which the next borrower will not get. */
  public void change(Property property, Deadline deadline, JdbcAction action) throws SQLException {
    streaming.drain(deadline);
    act(
        deadline,
        () -> {
          connection.session().willChange(property);
          action.run();
        });
  }

  // The driver's own objects

  /** Readies the transaction for work that Sluice cannot see. */
  public void expose(Deadline deadline) throws SQLException {
    context.checkEnlisted(deadline);
    boolean hasFailed = transaction.isDoomed() || dialect().knowsTransactionFailed();
    if (!hasFailed) {
      beforeStatement(SqlTraits.READ, deadline);
    }
    if (!exposed) {
      act(deadline, () -> connection.session().willBeUnwrapped(!hasFailed));
      exposed = true;
    }
    transaction.suspect();
  }

  boolean isBetweenTransactions() {
    return transaction.canJoin() && !streaming.hasOpenRows() && !mayHaveRawTransaction();
  }

  boolean isExposed() {
    return exposed;
  }

  /** Gives up on a connection that the borrower left in the middle of such work, as a COPY. */
  void dropIfBlocked() {
    if (exposed && context.works() && dialect().isBlockedByUnwrappedWork()) {
      connection.markBroken();
    }
  }

  // Sharing

  boolean holdsState() {
    if (connection.session().isUnsettled()
        && transaction.canJoin()
        && !streaming.mayHaveOpenRows()) {
      tidyOrDrop(Bounds.NONE, connection.session()::settle);
    }
    return connection.session().holdsState()
        || !values.isEmpty()
        || !hasThreadsValues()
        || !transaction.canJoin();
  }

  /** Says whether other calls may use it, which they may only if it still answers. */
  Sharing sharing(Deadline deadline) throws SQLException {
    if (!context.works() || holdsState()) {
      return Sharing.NEVER;
    } else if (streaming.mayHaveOpenRows()) {
      return Sharing.AT_A_COST;
    }
    try {
      ping(deadline);
      return Sharing.FREELY;
    } catch (SQLException e) {
      deadline.check(pool.name());
      return Sharing.NEVER;
    }
  }
}
