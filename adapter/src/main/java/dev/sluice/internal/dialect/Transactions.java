package dev.sluice.internal.dialect;

import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.JdbcCall;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How one connection's database begins and ends transactions. This class is what JDBC promises; a
 * dialect has a subclass where its database or driver differs.
 */
public class Transactions {
  protected final Dialect dialect;
  protected final Connection connection;

  protected Transactions(Dialect dialect) {
    this.dialect = dialect;
    connection = dialect.connection;
  }

  // The mode

  /** Asks for the session's isolation level. */
  public int isolation() throws SQLException {
    return connection.getTransactionIsolation();
  }

  /** Gives the connection another mode. No transaction is open, unless only the flag changes. */
  public void switchMode(Mode from, Mode to) throws SQLException {
    if (to.isolation() != from.isolation()) {
      switchIsolation(to);
    }
    if (to.access() != from.access()) {
      switchAccess(from, to);
    }
    // Only then, since it would commit a transaction that the borrower's own SQL has begun.
    if (to.autoCommit() != from.autoCommit()) {
      connection.setAutoCommit(to.autoCommit());
    }
  }

  protected void switchIsolation(Mode to) throws SQLException {
    connection.setTransactionIsolation(to.isolation());
  }

  protected void switchAccess(Mode from, Mode to) throws SQLException {
    connection.setReadOnly(to.isReadOnly());
  }

  /** For a driver whose read-only flag has no part in refusing writes. */
  protected final void switchFlagAlone(Mode from, Mode to) throws SQLException {
    if (from.access() == Mode.Access.READ_ONLY_FLAG || to.access() == Mode.Access.READ_ONLY_FLAG) {
      connection.setReadOnly(to.access() == Mode.Access.READ_ONLY_FLAG);
    }
  }

  /** Notes that the borrower's SQL has left the session at that level. */
  public void isolationWasSet(int level) {}

  // The beginning

  /** Returns whether {@link #begin} has anything to send. */
  public boolean needsBegin(Mode mode) {
    return false;
  }

  /** Runs ahead of a transaction's first statement, and of each statement under auto-commit. */
  public void begin(Mode mode) throws SQLException {}

  /**
   * Returns whether the borrower's SQL has left a transaction open or auto-commit off, or nothing
   * if there is no telling. It may ask the database.
   */
  public Optional<Boolean> isInRawTransaction() throws SQLException {
    return connection.getAutoCommit() ? Optional.empty() : Optional.of(true);
  }

  /** Returns whether the driver knows, without asking, that no transaction is open. */
  public boolean isKnownToBeIdle() throws SQLException {
    return false;
  }

  // Failures

  /** Returns whether the database rolled the transaction back at {@code e}. */
  public boolean wasUndoneBy(SQLException e) {
    return Failures.hasState(e, "40");
  }

  /** Returns whether the driver knows, without asking, that the transaction can only roll back. */
  public boolean isKnownToHaveFailed() throws SQLException {
    return false;
  }

  /** After a failed statement, throws if a commit would quietly roll back. */
  public void checkAlive(boolean xa) throws SQLException {
    // Where a failure aborts the transaction, this fails too. JDBC forbids it under XA.
    if (!dialect.has(Quirk.TELLS_OF_ROLLBACKS)
        && !xa
        && connection.getMetaData().supportsSavepoints()) {
      connection.setSavepoint();
    }
  }

  // The end

  /** Commits a transaction that is no XA branch. */
  public void commit() throws SQLException {
    connection.commit();
  }

  /**
   * Throws if a commit that has returned may yet be lost.
   *
   * @param statement the one that has committed, or null for the connection's own commit
   */
  public void checkDurable(@Nullable Statement statement) throws SQLException {}

  /** Does the same for a statement that has committed in spite of a cancel. */
  public void checkDurableAfterCancel() throws SQLException {}

  /** Rolls back, and returns why writes stay stored in spite of that, if any do. */
  public @Nullable String rollBack(boolean hasWritten) throws SQLException {
    if (!connection.getAutoCommit()) {
      connection.rollback();
    }
    return null;
  }

  /** Returns the same for the rollback to a savepoint, or of an XA branch, that has just run. */
  public @Nullable String whatRollbackLeft() throws SQLException {
    return null;
  }

  // Savepoints

  public Savepoint setSavepoint(JdbcCall<Savepoint> byDriver) throws SQLException {
    return byDriver.call();
  }

  /** Sets a savepoint in a transaction that JDBC knows nothing of, and returns its rollback. */
  public JdbcAction setRawSavepoint(String name) throws SQLException {
    dialect.execute("savepoint " + name);
    return () -> dialect.execute("rollback to savepoint " + name);
  }

  /** Throws if a savepoint is gone. All that has run since it is one statement, which failed. */
  public void checkSavepoint(Savepoint savepoint) throws SQLException {
    connection.rollback(savepoint);
  }
}
