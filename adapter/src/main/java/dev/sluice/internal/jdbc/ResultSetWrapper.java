package dev.sluice.internal.jdbc;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.sqltext.SqlTraits;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A result set of plain JDBC. */
final class ResultSetWrapper extends ForwardingResultSet {
  private final ConnectionWrapper connection;
  private final @Nullable StatementWrapper statement;

  /** Whether a move may have to wait for the database under a deadline. */
  private final boolean bounded;

  private final boolean findsOwnColumns;
  private @Nullable Map<String, Integer> columns;

  ResultSetWrapper(
      ConnectionWrapper connection,
      StatementRunner runner,
      @Nullable StatementWrapper statement,
      ResultSet driver) {
    super(statement != null ? statement : connection, runner, statement, driver);
    this.connection = connection;
    this.statement = statement;
    bounded = statement != null && !connection.callOptions().isNone();
    findsOwnColumns = statement != null && statement.mayHaveNewColumns();
  }

  @Override
  public ConnectionWrapper connection() {
    return connection;
  }

  @Override
  public boolean next() throws SQLException {
    if (statement == null || !statement.timesRows()) {
      return next(bounded ? connection.callOptions().start() : Deadline.NONE);
    }
    try {
      return next(statement.deadline());
    } catch (SQLTimeoutException e) {
      throw statement.asQueryTimeout(e);
    }
  }

  /** H2 keeps a prepared statement's labels from its first result, whatever DDL has done since. */
  @Override
  public int findColumn(String label) throws SQLException {
    if (findsOwnColumns && label != null) {
      if (columns == null) {
        columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        ResultSetMetaData metaData = delegate().getMetaData();
        for (int column = metaData.getColumnCount(); column > 0; column--) {
          columns.put(metaData.getColumnLabel(column), column);
        }
        // H2 also finds a column by the name behind its alias.
        for (int column = 1; column <= metaData.getColumnCount(); column++) {
          columns.putIfAbsent(metaData.getColumnName(column), column);
        }
      }
      Integer column = columns.get(label);
      if (column != null) {
        return column;
      }
      if (!label.contains(".")) {
        throw new SQLException("Column \"" + label + "\" not found", "42S22");
      }
    }
    return delegate().findColumn(label);
  }

  @Override
  public @Nullable Statement getStatement() throws SQLException {
    checkOpen();
    return statement;
  }

  @Override
  public void insertRow() throws SQLException {
    runAs(SqlTraits.WRITE, JdbcAction.asCall(driver::insertRow));
  }

  @Override
  public void updateRow() throws SQLException {
    runAs(SqlTraits.WRITE, JdbcAction.asCall(driver::updateRow));
  }

  @Override
  public void deleteRow() throws SQLException {
    runAs(SqlTraits.WRITE, JdbcAction.asCall(driver::deleteRow));
  }

  @Override
  public boolean isClosed() throws SQLException {
    return hasEnded() || driver.isClosed();
  }

  @Override
  public void close() throws SQLException {
    super.close();
    if (statement != null) {
      statement.resultClosed();
    }
  }
}
