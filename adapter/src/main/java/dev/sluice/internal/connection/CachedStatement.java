package dev.sluice.internal.connection;

import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.logging.Level;
import java.util.logging.Logger;

/** A prepared statement and what is known of it. Whoever has taken it from the cache owns it. */
public final class CachedStatement {
  private static final Logger LOG = Logger.getLogger("dev.sluice");
  private static final int UNCHANGED = -1;

  /** What its earlier runs have shown, for its user to keep up. */
  public final StatementHints hints = new StatementHints();

  final Object key;
  private final String sql;
  private final SqlTraits text;
  private final PreparedStatement statement;

  // The cache's own.
  boolean kept;
  boolean inUse = true;
  boolean isReused;
  long version;

  /** Whether the driver may have had the server prepare it, as some do for a batch. */
  boolean usesServer;

  private boolean isBatched;
  private int usualFetchSize = UNCHANGED;
  private int usualMaxRows = UNCHANGED;

  CachedStatement(Object key, String sql, SqlTraits text, PreparedStatement statement) {
    this.key = key;
    this.sql = sql;
    this.text = text;
    this.statement = statement;
  }

  public String sql() {
    return sql;
  }

  /** Returns what its words show. */
  public SqlTraits text() {
    return text;
  }

  public PreparedStatement statement() {
    return statement;
  }

  /** Returns whether it has had an earlier user. */
  public boolean isReused() {
    return isReused;
  }

  /** Returns whether DDL may have changed its columns since it first ran. */
  public boolean mayHaveNewColumns() {
    return isReused && text.has(Trait.WILDCARD);
  }

  public void willBatch() {
    isBatched = true;
    usesServer = true;
  }

  public void willBeDescribed() {
    usesServer = true;
  }

  public void setFetchSize(int rows) throws SQLException {
    usualFetchSize = usualFetchSize == UNCHANGED ? statement.getFetchSize() : usualFetchSize;
    statement.setFetchSize(rows);
  }

  public void setMaxRows(int rows) throws SQLException {
    usualMaxRows = usualMaxRows == UNCHANGED ? statement.getMaxRows() : usualMaxRows;
    statement.setMaxRows(rows);
  }

  /** Makes it as good as new, and returns whether that has worked. */
  boolean renew() {
    try {
      statement.clearParameters();
      statement.clearWarnings();
      if (isBatched) {
        statement.clearBatch();
      }
      // In this order, since a fetch size may not exceed the row limit.
      if (usualMaxRows != UNCHANGED) {
        statement.setMaxRows(usualMaxRows);
      }
      if (usualFetchSize != UNCHANGED) {
        statement.setFetchSize(usualFetchSize);
      }
      isBatched = false;
      usualMaxRows = UNCHANGED;
      usualFetchSize = UNCHANGED;
      return true;
    } catch (SQLException e) {
      return false;
    }
  }

  void close() {
    try {
      statement.close();
    } catch (SQLException e) {
      LOG.log(Level.FINE, "A statement failed as it closed", e);
    }
  }
}
