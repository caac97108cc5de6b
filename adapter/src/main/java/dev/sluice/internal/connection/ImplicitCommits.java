package dev.sluice.internal.connection;

import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.SqlTraits.Kind;
import dev.sluice.internal.sqltext.Trait;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction's statements have committed without saying so, as DDL does on most databases.
 * Only the connection's user calls it.
 */
final class ImplicitCommits {

  /** Whether there is a write that such a commit would store. */
  private boolean hasWrites;

  private boolean storedWrites;
  private int serial;

  /** Set ahead of code that may commit. Only the end of the transaction makes it vanish. */
  private @Nullable Savepoint mark;

  /** Set ahead of the latest such code, if there were writes that it could roll back. */
  private @Nullable Savepoint guard;

  boolean wouldStoreHalf(SqlTraits sql) {
    return sql.has(Trait.COMMITS) && (hasWrites || sql.has(Trait.COMMITS_OWN_WRITE));
  }

  boolean needsMarkBefore(SqlTraits sql, Dialect dialect) {
    return (mark == null || hasWrites)
        && sql.has(Trait.RUNS_PROCEDURE)
        && sql.kind() != Kind.END_TRANSACTION
        && !sql.has(Trait.COMMITS)
        && dialect.syntax().commitsImplicitly();
  }

  void mark(Connection connection) throws SQLException {
    if (connection.getMetaData().supportsSavepoints()) {
      mark = mark != null ? mark : set(connection);
      guard = hasWrites ? set(connection) : null;
    }
  }

  private Savepoint set(Connection connection) throws SQLException {
    return connection.setSavepoint("sluice_mark_" + ++serial);
  }

  /** Returns whether the code that has just failed took earlier writes out of the transaction. */
  boolean wasEndedByFailedCode(PhysicalConnection connection) throws SQLException {
    Savepoint set = guard;
    return set != null
        && isGone(connection, () -> connection.dialect().transactions().checkSavepoint(set));
  }

  private static boolean isGone(PhysicalConnection connection, JdbcAction useSavepoint)
      throws SQLException {
    try {
      useSavepoint.run();
      return false;
    } catch (SQLException e) {
      if (connection.isLostAfter(e)) {
        throw e;
      }
      return true;
    }
  }

  /** Notes a statement that has run, or failed with {@code failure}. */
  void ran(SqlTraits sql, @Nullable SQLException failure) {
    guard = null;
    if (sql.has(Trait.COMMITS)) {
      // Even one that fails has committed first, unless it could not be parsed.
      storedWrites |= wouldStoreHalf(sql) || (sql.has(Trait.TRUNCATES) && failure == null);

      hasWrites = sql.has(Trait.SEVERAL);
    } else if (failure == null || !Failures.hasState(failure, "42") || sql.has(Trait.SEVERAL)) {
      hasWrites |=
          sql.writes()
              || sql.has(Trait.RUNS_PROCEDURE)
              || sql.has(Trait.CALLS_WRITER)
              || sql.residue() == Residue.OPAQUE;
    }
    if (sql.has(Trait.COMMITS)
        || sql.has(Trait.RELEASES_SAVEPOINT)
        || sql.kind().compareTo(Kind.ROLLBACK_TO) >= 0) {
      mark = null;
    }
    if (sql.kind() == Kind.END_TRANSACTION && failure == null) {
      clear();
    }
  }

  /** Returns why a rollback will leave rows changed, if it will. */
  @Nullable String whatStays() {
    return storedWrites ? "a statement such as DDL has committed it" : null;
  }

  /** Asks the database the same about code that may have committed. */
  @Nullable String whatCodeCommitted(PhysicalConnection connection) throws SQLException {
    Savepoint set = mark;
    return set != null && isGone(connection, () -> connection.jdbc().rollback(set))
        ? "a procedure has ended it, perhaps with a commit"
        : null;
  }

  void clear() {
    hasWrites = false;

    storedWrites = false;
    mark = null;
  }
}
