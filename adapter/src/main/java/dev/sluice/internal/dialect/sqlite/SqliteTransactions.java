package dev.sluice.internal.dialect.sqlite;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.Transactions;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Optional;

/** Transactions through SQLite's driver, which itself sends BEGIN as auto-commit goes off. */
final class SqliteTransactions extends Transactions {
  private static final int BUSY = 5;

  private String queryOnlyBefore = "0";

  SqliteTransactions(Dialect dialect) {
    super(dialect);
  }

  /** The driver refuses to change its flag on an open connection. */
  @Override
  protected void switchAccess(Mode from, Mode to) throws SQLException {
    switchFlagAlone(from, to);
    if (to.access() == Mode.Access.READ_ONLY) {
      queryOnlyBefore = dialect.strings("pragma query_only").get(0);
      dialect.execute("pragma query_only = 1");
    } else if (from.access() == Mode.Access.READ_ONLY) {
      dialect.execute("pragma query_only = " + queryOnlyBefore);
    }
  }

  @Override
  public Optional<Boolean> isInRawTransaction() throws SQLException {
    boolean wasNone = begins();
    if (wasNone) {
      dialect.execute("rollback");
    }
    return Optional.of(!wasNone);
  }

  /** Almost any failure can. If one has, the BEGIN stays for the driver's rollback to end. */
  @Override
  public boolean wasUndoneBy(SQLException e) {
    try {
      return begins();
    } catch (SQLException cannotTell) {
      return true;
    }
  }

  /** Begins a transaction, or returns false if one is open. */
  private boolean begins() throws SQLException {
    try {
      dialect.execute("begin");
      return true;
    } catch (SQLException e) {
      if (String.valueOf(e.getMessage()).contains("within a transaction")) {
        return false;
      }
      throw e;
    }
  }

  /** The driver goes on to begin the next transaction, which in IMMEDIATE mode can find a lock. */
  @Override
  public void commit() throws SQLException {
    try {
      connection.commit();
    } catch (SQLException e) {
      // A commit that is itself refused for a lock leaves its transaction open.
      if (e.getErrorCode() != BUSY || !begins()) {
        throw e;
      }
    }
  }

  /** The driver would switch auto-commit off, and say nothing. */
  @Override
  public Savepoint setSavepoint(JdbcCall<Savepoint> byDriver) throws SQLException {
    if (connection.getAutoCommit()) {
      throw new SQLException("A savepoint needs a transaction: switch auto-commit off.", "25000");
    }
    return byDriver.call();
  }
}
