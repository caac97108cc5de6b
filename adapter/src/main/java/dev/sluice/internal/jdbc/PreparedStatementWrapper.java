package dev.sluice.internal.jdbc;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.connection.CachedStatement;
import dev.sluice.internal.sqltext.SqlTraits;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A prepared statement. When it closes it goes back to its connection's cache, as good as new. */
class PreparedStatementWrapper extends ForwardingPreparedStatement {
  private final String sql;
  private final SqlTraits text;
  private boolean resultUnread;

  PreparedStatementWrapper(
      ConnectionWrapper connection, StatementRunner runner, CachedStatement cached) {
    super(connection, runner, cached.statement(), cached);
    sql = cached.sql();
    text = cached.text();
  }

  /** Creates one that is never cached. */
  PreparedStatementWrapper(
      ConnectionWrapper connection, StatementRunner runner, Statement driver, String sql) {
    super(connection, runner, driver, null);
    this.sql = sql;
    text = runner.dialect().scan(sql);
  }

  @Override
  public PreparedStatement delegate() throws SQLException {
    checkOpen();
    return (PreparedStatement) driver;
  }

  @Override
  final String ownSql() {
    return sql;
  }

  @Override
  final SqlTraits readyOwnSql() throws SQLException {
    borrow.dialect().values().bound((PreparedStatement) driver);
    return text;
  }

  @Override
  protected final boolean hasUnreadResult() {
    return resultUnread;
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

  /** A driver may run the query to find its columns, so this counts as a statement. */
  @Override
  public final @Nullable ResultSetMetaData getMetaData() throws SQLException {
    Deadline deadline = callOptions().start();
    willBeDescribed();
    JdbcCall<Optional<ResultSetMetaData>> describe =
        () -> Optional.ofNullable(borrow.dialect().results().describe(delegate()));
    Optional<ResultSetMetaData> columns =
        locked(
            deadline,
            held -> {
              if (executed && !held.dialect().sharesSession()) {
                return held.call(deadline, null, describe);
              }
              JdbcCall<Optional<ResultSetMetaData>> run =
                  () -> held.run(deadline, SqlTraits.READ, describe);
              return held.dialect().sharesSession()
                  ? held.inHiddenTransaction(deadline, run)
                  : run.call();
            });
    return columns.isPresent() ? guard(columns.get(), ResultSetMetaData.class) : null;
  }

  @Override
  public final ParameterMetaData getParameterMetaData() throws SQLException {
    Deadline deadline = callOptions().start();
    willBeDescribed();
    act(deadline, held -> held.act(deadline, held.dialect().results()::finishStreams));
    return super.getParameterMetaData();
  }

  private void willBeDescribed() throws SQLException {
    checkOpen();
    if (cached != null) {
      cached.willBeDescribed();
    }
  }

  @Override
  public final void addBatch() throws SQLException {
    borrow.dialect().values().bound(delegate());
    if (cached != null) {
      cached.willBatch();
    }
    super.addBatch();
  }

  @Override
  public final void setMaxRows(int rows) throws SQLException {
    checkOpen();
    if (cached == null) {
      driver.setMaxRows(rows);
    } else {
      cached.setMaxRows(rows);
    }
  }
}
