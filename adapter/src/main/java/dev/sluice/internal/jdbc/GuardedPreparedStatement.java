package dev.sluice.internal.jdbc;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.connection.Habits;
import dev.sluice.internal.connection.PhysicalConnection;
import dev.sluice.internal.connection.SqlJudge;
import dev.sluice.internal.connection.StatementCache;
import dev.sluice.internal.lease.Session;
import dev.sluice.internal.sqltext.SqlTraits;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A prepared statement. When it closes it goes back to its connection's cache, as good as new. */
public class GuardedPreparedStatement extends ForwardingPreparedStatement {
  private static final int UNCHANGED = -1;

  /** Work on the driver's own statement. */
  @FunctionalInterface
  public interface Execution<T extends @Nullable Object> {
    T run(PreparedStatement driver) throws SQLException;
  }

  private final StatementCache.@Nullable Entry entry;
  private final Thread opener = Thread.currentThread();
  private boolean spoiled;
  private boolean batched;

  private boolean resultUnread;
  private int usualFetchSize = UNCHANGED;
  private int usualMaxRows = UNCHANGED;

  GuardedPreparedStatement(Guard connection, Session session, StatementCache.Entry entry) {
    super(connection, session, entry.statement());
    this.entry = entry;
  }

  /** Creates one that is never cached. */
  GuardedPreparedStatement(Guard connection, Session session, Statement driver) {
    super(connection, session, driver);
    entry = null;
  }

  @Override
  PreparedStatement delegate() throws SQLException {
    checkOpen();
    return (PreparedStatement) driver;
  }

  @Override
  SqlJudge.Verdict ownSql() {
    return Objects.requireNonNull(entry).verdict();
  }

  public final String sql() {
    return Objects.requireNonNull(entry).sql();
  }

  /** Returns what its words show. */
  public final SqlTraits text() {
    return ownSql().text();
  }

  /** Returns what it may do, which may take a look in the catalog. */
  public final SqlTraits traits(Deadline deadline) throws SQLException {
    return text().names().isEmpty()
        ? text()
        : locked(deadline, held -> held.judge(ownSql(), deadline));
  }

  public final Habits habits() {
    return Objects.requireNonNull(entry).habits;
  }

  @Override
  final boolean mayHaveNewColumns() {
    return entry != null && entry.mayHaveNewColumns();
  }

  /** Binds and runs it in one step, under a deadline that began before the borrow. */
  public final <T> T run(Deadline deadline, Execution<T> execution) throws SQLException {
    return execute(deadline, null, () -> execution.run((PreparedStatement) driver));
  }

  @Override
  final <T> T execute(@Nullable String sql, JdbcCall<T> work) throws SQLException {
    return super.execute(
        sql,
        () -> {
          lease.dialect().values().bound((PreparedStatement) driver);
          return work.call();
        });
  }

  @Override
  final void spoil() {
    spoiled = true;
  }

  @Override
  public final boolean execute() throws SQLException {
    resultUnread = super.execute();
    return resultUnread;
  }

  @Override
  public final @Nullable ResultSet getResultSet() throws SQLException {
    resultUnread = false;
    return super.getResultSet();
  }

  @Override
  public final @Nullable ResultSetMetaData getMetaData() throws SQLException {
    if (!lease.dialect().sharesSession()) {
      return super.getMetaData();
    }
    Deadline deadline = bounds().start();
    JdbcCall<Optional<ResultSetMetaData>> describe =
        () -> Optional.ofNullable(lease.dialect().results().describe(delegate()));
    Optional<ResultSetMetaData> columns =
        locked(
            deadline,
            held -> {
              held.beforeStatement(SqlTraits.READ, deadline);
              return held.inHiddenTransaction(deadline, () -> held.call(deadline, null, describe));
            });
    return columns.isPresent() ? guard(columns.get(), ResultSetMetaData.class) : null;
  }

  @Override
  public final ParameterMetaData getParameterMetaData() throws SQLException {
    Deadline deadline = bounds().start();
    locked(
        deadline,
        held ->
            held.call(deadline, null, JdbcAction.asCall(held.dialect().results()::finishStreams)));
    return super.getParameterMetaData();
  }

  @Override
  public final void addBatch() throws SQLException {
    batched = true;
    lease.dialect().values().bound(delegate());
    super.addBatch();
  }

  @Override
  public final void setFetchSize(int rows) throws SQLException {
    if (usualFetchSize == UNCHANGED) {
      usualFetchSize = getFetchSize();
    }
    super.setFetchSize(rows);
  }

  @Override
  public final void setMaxRows(int rows) throws SQLException {
    if (usualMaxRows == UNCHANGED) {
      usualMaxRows = getMaxRows();
    }
    delegate().setMaxRows(rows);
  }

  @Override
  final void letGo() {
    PhysicalConnection link = session.workingConnection();
    if (entry == null || link == null) {
      super.letGo();
      return;
    }
    // Closed from another thread, it may still be getting a parameter from its opener.
    link.statements()
        .giveBack(
            entry,
            !spoiled
                && !session.fetch().wasStopped(driver)
                && !resultUnread
                && opener == Thread.currentThread()
                && renew(entry.statement()));
  }

  private boolean renew(PreparedStatement statement) {
    try {
      statement.clearParameters();
      statement.clearWarnings();
      if (batched) {
        statement.clearBatch();
      }
      // In this order, since a fetch size may not exceed the row limit.
      if (usualMaxRows != UNCHANGED) {
        statement.setMaxRows(usualMaxRows);
      }
      if (usualFetchSize != UNCHANGED) {
        statement.setFetchSize(usualFetchSize);
      }
      return true;
    } catch (SQLException e) {
      return false;
    }
  }
}
