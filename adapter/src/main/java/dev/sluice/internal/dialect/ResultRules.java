package dev.sluice.internal.dialect;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * How one connection's driver delivers rows and keys. This class is what JDBC promises; a dialect
 * has a subclass where its driver differs.
 */
public class ResultRules {
  /** Where the key of an inserted row comes from. */
  public enum KeySource {
    /** The driver gives the column that it is asked for. */
    NAMED_COLUMN,
    /** It gives the auto-increment value, whatever it is asked for. */
    AUTO_INCREMENT,
    /** The same, or NULL if there is none. The count may be 0 either way. */
    AUTO_INCREMENT_OR_NULL,
    /** A RETURNING clause that Sluice adds. */
    RETURNING,
    /** One of the first two. The key's label tells. */
    UNKNOWN
  }

  protected ResultRules() {}

  // Streaming

  /** Returns whether the rows of {@code sql} can be left to come as they are read. */
  public boolean streams(SqlTraits sql) {
    return sql.kind().isRead();
  }

  /** Returns whether a result that its caller wants whole is best read as a stream too. */
  public boolean streamsLists(SqlTraits sql) {
    return streams(sql);
  }

  /** Returns the driver's fetch size for so many rows at a time, or 0 if it takes no other now. */
  public int fetchSize(int rows, boolean isFirst) {
    return rows;
  }

  /** Runs {@code query} so that its rows are made as they are read. */
  public <T> T stream(JdbcCall<T> query) throws SQLException {
    return query.call();
  }

  /** Returns how many bytes the driver holds for the current row, or 0 if it does not show that. */
  public long rowBytes(ResultSet rows) throws SQLException {
    return 0;
  }

  /**
   * Runs a {@code query} whose rows the driver holds all at once. Where it can, it gives the
   * connection up past so many bytes, and returns null.
   */
  public <T> @Nullable T holdAtMost(long bytes, JdbcCall<T> query) throws SQLException {
    return query.call();
  }

  /**
   * Returns whether the database is still sending rows for {@code statement}, so that nothing can
   * be said to it until all of them are read.
   */
  public boolean isStillSending(Statement statement) throws SQLException {
    return false;
  }

  /** Runs a {@code statement} that is no mere query, so that its outcome is known as it returns. */
  public <T> T runToEnd(Statement statement, JdbcCall<T> work) throws SQLException {
    return work.call();
  }

  /**
   * Reads the rest of any open stream, ahead of a call in which the driver would hide its failure.
   */
  public void finishStreams() throws SQLException {}

  // Several results

  /** Returns whether {@code sql} may have further results, among which a failure can wait. */
  public boolean mayHaveMoreResults(SqlTraits sql) {
    return sql.has(Trait.SEVERAL) || sql.residue() == Residue.OPAQUE;
  }

  /** Throws if the driver cannot be trusted with the results of {@code sql} on this statement. */
  public void checkMayRun(Statement statement, SqlTraits sql) throws SQLException {}

  // Columns

  /** Readies a statement that selects {@code *} for DDL that Sluice does not see. */
  public void expectNewColumns(PreparedStatement statement) throws SQLException {}

  /** Returns the columns of a statement that need not have run. */
  public @Nullable ResultSetMetaData describe(PreparedStatement statement) throws SQLException {
    return statement.getMetaData();
  }

  // Keys

  public KeySource keySource() {
    return KeySource.UNKNOWN;
  }

  /** Returns whether the key after a run with that update count may be an earlier statement's. */
  public boolean mayRepeatKey(SqlTraits sql, int count) {
    return false;
  }

  /** Returns how the driver wants a generated key's column named. */
  public String keyColumn(String name) {
    return name;
  }
}
