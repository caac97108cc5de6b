package dev.sluice.internal.dialect;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.sqltext.Residue;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How one connection's session is made as it was after login. This class is for a database with no
 * way to do that, whose session is closed after SQL that shows state or hides what it does.
 */
public class SessionReset {
  public final Dialect dialect;
  public String initSql = "";

  /** Whether a plain write can leave something, such as rows in a temporary table of initSql's. */
  protected boolean writesLeaveState;

  protected SessionReset(Dialect dialect) {
    this.dialect = dialect;
  }

  /**
   * Notes what a new session is like, and runs initSql.
   *
   * @param anotherLogin makes a second connection, for the caller to close
   */
  public void initialize(LoginContext login, JdbcCall<Connection> anotherLogin)
      throws SQLException {
    initSql = login.initSql();
    writesLeaveState =
        dialect.scan(initSql).residue() != Residue.NONE && initSql.matches("(?is).*temp.*");
    runInitSql();
  }

  public final void runInitSql() throws SQLException {
    try {
      if (!initSql.isEmpty()) {
        dialect.execute(initSql);
      }
    } catch (SQLException e) {
      throw new SQLException(
          "the initSql property failed: " + e.getMessage(), e.getSQLState(), e.getErrorCode(), e);
    }
  }

  /** Returns whether a session that may have {@code residue} needs a reset. It asks no server. */
  public boolean isNeeded(Residue residue) throws SQLException {
    return residue.isAtLeast(
        writesLeaveState || followsQueries() ? Residue.INDIRECT : Residue.OPAQUE);
  }

  /**
   * Returns whether every statement is followed by a reset, even a plain query. That is for a
   * database with no {@link Catalog}, where any name may be a view that calls a function.
   */
  public boolean followsQueries() {
    return false;
  }

  /** Returns false if only a new login can remove {@code residue}. */
  public boolean isPossible(Residue residue) throws SQLException {
    return false;
  }

  /**
   * Resets the session, runs initSql and leaves the connection in {@code mode}. No transaction is
   * open. After a failure, the session must be closed.
   */
  public void run(Residue residue, Mode mode) throws SQLException {
    throw new SQLFeatureNotSupportedException("This database has no reset.");
  }

  /** Returns the way to send the reset behind a borrow's last call, if there is one. */
  public @Nullable RidingReset riding() {
    return null;
  }

  /** Returns whether statements that the server has prepared outlast a reset. */
  public boolean keepsServerStatements() {
    return true;
  }

  /** Returns whether the driver has the server prepare every statement. */
  public boolean preparesOnServer() {
    return true;
  }

  /** Returns whether the next borrower is sure to find no last key or current sequence value. */
  public boolean forgetsKeys() {
    return false;
  }

  /** Clears what an embedded session can forget with no SQL, whether it has been reset or not. */
  public void borrowerLeft() throws SQLException {}

  /** Returns whether the last statement may have changed a setting, without saying so. */
  public boolean mayHaveChangedSettings() throws SQLException {
    return false;
  }

  /** Returns whether {@link #setValues} works on this database. */
  public boolean hasValues() {
    return false;
  }

  /** Gives the session a borrower's values, which last until the reset. */
  public void setValues(Map<String, String> values) throws SQLException {
    throw new UnsupportedOperationException();
  }

  /** Returns null unless a proxy may give the session to another client between transactions. */
  public @Nullable TransactionPooler pooler() {
    return null;
  }
}
