package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.borrow.ResultHandle;
import dev.sluice.internal.borrow.StatementHandle;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.connection.CachedStatement;
import dev.sluice.internal.connection.StatementCache;
import dev.sluice.internal.connection.StatementHints;
import dev.sluice.internal.connection.Transaction;
import dev.sluice.internal.connection.TypedFailures;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.dialect.ResultRules;
import dev.sluice.internal.dialect.RidingReset;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Statements;
import dev.sluice.internal.sqltext.Trait;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One call of the API, with its statement prepared. The handle that it runs on closes that. */
final class Call extends StatementHandle implements JdbcCall<@Nullable Object> {
  /** Work on the driver's own statement. */
  @FunctionalInterface
  interface Execution<T extends @Nullable Object> {
    T run(PreparedStatement driver) throws SQLException;
  }

  private final ApiHandle connection;
  private final CachedStatement statement;

  /** It began before the borrow. */
  private final Deadline deadline;

  /** As the caller wrote it. */
  private final String sql;

  private @Nullable Object[] args;
  private @Nullable SqlTraits traits;

  // Of the run in progress. Without an execution, it counts the rows that it affects.
  private @Nullable Execution<?> execution;
  private boolean bindsArguments;

  Call(
      ApiHandle connection,
      StatementRunner runner,
      CachedStatement statement,
      Deadline deadline,
      String sql,
      @Nullable Object[] args) {
    super(connection, runner, statement.statement(), statement);
    this.connection = connection;
    this.statement = statement;
    this.deadline = deadline;
    this.sql = sql;
    this.args = args;
  }

  static Call of(
      ApiHandle connection, Deadline deadline, String sql, @Nullable Object @Nullable [] args)
      throws SQLException {
    return of(connection, deadline, sql, args, null, Connection::prepareStatement);
  }

  /** Prepares one whose caller reads one result, and so would never see a second. */
  static Call ofQuery(
      ApiHandle connection, Deadline deadline, String sql, @Nullable Object @Nullable [] args)
      throws SQLException {
    if (Statements.hasSeveralResults(
        Objects.requireNonNull(sql, "sql"), connection.dialect().syntax())) {
      throw connection
          .borrow()
          .name()
          .failure(
              "more than one of these statements may give rows, and this call returns one result. Nothing was sent. Use pipeline(), or send one at a time.",
              "0A000");
    }
    return of(connection, deadline, sql, args);
  }

  /** Prepares it another way, which {@code variant} tells apart in the cache. */
  static Call of(
      ApiHandle connection,
      Deadline deadline,
      String sql,
      @Nullable Object @Nullable [] args,
      @Nullable Object variant,
      StatementCache.Preparer preparer)
      throws SQLException {
    Arguments arguments =
        Arguments.of(
            sql,
            args,
            connection.dialect().syntax(),
            connection.callOptions().converters(),
            connection.borrow().name());
    @Nullable Object[] values =
        arguments.normalized(
            connection.dialect().values(),
            connection.callOptions().converters(),
            connection.borrow().name());
    Call call = connection.prepare(deadline, sql, arguments.sql(), values, variant, preparer);
    if (call.text().has(Trait.SEVERAL) && call.has(Quirk.DROPS_LATER_STATEMENTS)) {
      throw call.pool()
          .failure(
              "this driver would run only the first of these statements. Send one at a time.",
              "0A000");
    }
    return call;
  }

  /** Prepares one of its several statements. */
  Call part(String text, @Nullable Object[] values) throws SQLException {
    return connection.prepare(deadline, sql, text, values, null, Connection::prepareStatement);
  }

  /** Gives it other arguments for its next run, which are already converted. */
  Call with(@Nullable Object[] values) {
    args = values;
    return this;
  }

  ApiHandle connection() {
    return connection;
  }

  CachedStatement statement() {
    return statement;
  }

  Deadline deadline() {
    return deadline;
  }

  String sql() {
    return sql;
  }

  @Nullable Object[] args() {
    return args;
  }

  PoolName pool() {
    return borrow.name();
  }

  StatementHints hints() {
    return statement.hints;
  }

  boolean has(Quirk quirk) {
    return borrow.dialect().has(quirk);
  }

  ResultRules results() {
    return borrow.dialect().results();
  }

  /** Returns what its caller gets for {@code e}. {@code where} names the row, or is empty. */
  DatabaseException failure(SQLException e, String where) {
    return TypedFailures.of(e, sql, where, borrow.dialect(), pool());
  }

  /** Returns whether the database has run it without a failure. */
  boolean hasRun() {
    return executed;
  }

  /** Returns whether its run, which is in progress, may store work. */
  boolean commits() {
    return runner.transaction().commits(ran);
  }

  /** Returns what its words show. */
  SqlTraits text() {
    return statement.text();
  }

  /** Returns what it may do. The answer holds for the whole call. */
  SqlTraits traits() throws SQLException {
    SqlTraits known = traits;
    if (known == null) {
      known = text().kind().isRead() ? locked(deadline, this::classify) : text();
      traits = known;
    }
    return known;
  }

  /**
   * In a transaction whose reset rides, rows stream at no cost, so the list saves nothing there.
   * Nor does it after a write, which makes a reset due anyway.
   */
  private SqlTraits classify(StatementRunner held) throws SQLException {
    Transaction transaction = held.transaction();
    return held.classify(
        text(),
        transaction.isAutoCommit() || (transaction.riding() == null && !transaction.hasWritten()));
  }

  /** Binds the arguments and runs it. It must be the call's last statement. */
  @SuppressWarnings({"unchecked", "NullAway"}) // The result is the execution's own.
  <T extends @Nullable Object> T run(Execution<T> work) throws SQLException {
    return (T) run(work, true, true);
  }

  /** Does the same for a statement that another may follow. */
  @SuppressWarnings({"unchecked", "NullAway"}) // As above.
  <T extends @Nullable Object> T runAhead(Execution<T> work) throws SQLException {
    return (T) run(work, true, false);
  }

  /** Runs work that binds its arguments itself. */
  @SuppressWarnings({"unchecked", "NullAway"}) // As above.
  <T extends @Nullable Object> T runUnbound(Execution<T> work) throws SQLException {
    return (T) run(work, false, false);
  }

  @Nullable Object run(@Nullable Execution<?> work, boolean binds, boolean isLast)
      throws SQLException {
    boolean succeeded = false;
    borrow.lock(deadline);
    try {
      endLastRun();
      beginRun(traits(), deadline);
      execution = work;
      bindsArguments = binds;
      Object result = runner.run(deadline, statement.sql(), ran, driver, isLast, this);
      endRun();
      succeeded = true;
      return result;
    } finally {
      if (!succeeded) {
        discardAtEnd();
      }
      borrow.unlock();
    }
  }

  /** Is called by the runner, inside the driver call. */
  @Override
  @SuppressWarnings("NullAway") // It misses that this class's JdbcCall may give null.
  public @Nullable Object call() throws SQLException {
    PreparedStatement prepared = statement.statement();
    if (bindsArguments) {
      bind(args);
    }
    RidingReset riding = runner.armReset();
    try {
      return execution == null
          ? (Object) Updates.count(this, prepared, prepared.execute(), null)
          : execution.run(prepared);
    } finally {
      if (riding != null) {
        riding.disarm();
      }
    }
  }

  void bind(@Nullable Object[] values) throws SQLException {
    borrow.dialect().values().bind(statement.statement(), sql, values);
  }

  /** Takes on a result of its last run, which then ends with it. */
  ResultHandle adopt(ResultSet rows) throws SQLException {
    borrow.lock();
    try {
      ResultHandle result = new ResultHandle(this, enter(), this, rows);
      current = result;
      return result;
    } finally {
      borrow.unlock();
    }
  }

  /** Reads past its later results, in any of which a failure may wait. */
  void skipLaterResults() throws SQLException {
    checkOpen();
    if (current != null) {
      current.finishWrites();
    }
    try {
      skipResults();
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** Returns the first result that has rows, having looked for a failure in each of the others. */
  ResultSet query(PreparedStatement prepared) throws SQLException {
    SqlTraits text = text();
    if ((text.kind().isRead() && !text.has(Trait.SEVERAL))
        || !(results().mayHaveMoreResults(text) || has(Quirk.WRITES_NEED_EXECUTE))) {
      return prepared.executeQuery();
    }
    boolean isRows = prepared.execute();
    while (!isRows && prepared.getUpdateCount() != -1) {
      isRows = prepared.getMoreResults();
    }
    if (!isRows) {
      throw pool()
          .failure(
              "the statement ran, but gave no rows. Run it with exec."
                  + (commits() ? " Any write of it is stored: do not repeat it." : ""),
              "07005");
    }
    return prepared.getResultSet();
  }
}
