package dev.sluice.internal.connection;

import dev.sluice.Isolation;
import dev.sluice.TxOptions;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.Transactions;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * A connection's mode as its borrower wants it, beside the one that the database has. JDBC's
 * setters and getters touch only the wanted one. Only the connection's user calls it.
 */
public final class Modes {
  private final Connection connection;
  private final Transactions rules;

  /** As after login. */
  private Mode usual =
      new Mode(true, Connection.TRANSACTION_READ_COMMITTED, Mode.Access.READ_WRITE);

  /** The level and access that the borrower has set through JDBC. */
  private Mode borrowers = usual;

  /** Those, with the auto-commit and options of the current transaction. */
  private Mode wanted = usual;

  private Mode actual = usual;

  /** Whether the borrower's SQL may have changed the session's mode. */
  private boolean mayBeStale;

  Modes(Connection connection, Transactions rules) {
    this.connection = connection;
    this.rules = rules;
  }

  /** Notes the mode of a new session. */
  void initialized() throws SQLException {
    connection.setAutoCommit(true);
    usual = new Mode(true, rules.isolation(), accessByFlag());
    borrowers = usual;
    wanted = usual;
    actual = usual;
  }

  private Mode.Access accessByFlag() throws SQLException {
    return connection.isReadOnly() ? Mode.Access.READ_ONLY_FLAG : Mode.Access.READ_WRITE;
  }

  public Mode wanted() {
    return wanted;
  }

  Mode actual() {
    return actual;
  }

  Mode borrowers() {
    return borrowers;
  }

  /** Returns whether the borrower has set a level or access of its own. */
  public boolean areBorrowersChanged() {
    return !borrowers.equals(usual);
  }

  /** Returns whether only the database can tell the isolation level. */
  public boolean mayBeStale() {
    return mayBeStale;
  }

  void sqlMayHaveChangedIt() {
    mayBeStale = true;
  }

  /** Notes a reset, which has given the session the actual mode again. */
  void sessionWasReset() {
    mayBeStale = false;
  }

  /**
   * Asks for the mode that SQL, or a call on the unwrapped connection, has left, and makes its
   * level the borrower's own. No transaction may be open.
   */
  void refresh(boolean wasUnwrapped) throws SQLException {
    int level = rules.isolation();
    if (level != actual.isolation()) {
      rules.isolationWasSet(level);
      borrowers = borrowers.withIsolation(level);
    }
    actual = actual.withIsolation(level).withAutoCommit(connection.getAutoCommit());
    if (wasUnwrapped && actual.access() != Mode.Access.READ_ONLY) {
      actual = actual.withAccess(accessByFlag());
      borrowers = borrowers.withAccess(actual.access());
    }
  }

  /** Takes the borrower's own level and access, for {@link #want} to build on. */
  void setBorrowers(Mode mode) {
    borrowers = mode;
  }

  /** Wants the borrower's own mode, with that auto-commit and a transaction's options on top. */
  void want(boolean autoCommit, TxOptions options) {
    Mode mode = borrowers.withAutoCommit(autoCommit);
    if (options.isolation() != Isolation.DEFAULT) {
      mode = mode.withIsolation(levelOf(options.isolation()));
    }
    wanted = options.isReadOnly() ? mode.withAccess(Mode.Access.READ_ONLY) : mode;
  }

  /** Returns JDBC's constant. */
  public static int levelOf(Isolation isolation) {
    return switch (isolation) {
      case DEFAULT -> Connection.TRANSACTION_NONE;
      case READ_UNCOMMITTED -> Connection.TRANSACTION_READ_UNCOMMITTED;
      case READ_COMMITTED -> Connection.TRANSACTION_READ_COMMITTED;
      case REPEATABLE_READ -> Connection.TRANSACTION_REPEATABLE_READ;
      case SERIALIZABLE -> Connection.TRANSACTION_SERIALIZABLE;
    };
  }

  /** Wants what the next borrower starts with. */
  void wantUsual() {
    borrowers = usual;
    wanted = usual;
  }

  @SuppressWarnings("ReferenceEquality") // Most often they are the same object.
  public boolean differ() {
    return wanted != actual && !wanted.equals(actual);
  }

  /** Sends the difference. */
  public void apply() throws SQLException {
    switchTo(wanted);
  }

  void switchTo(Mode mode) throws SQLException {
    if (!mode.equals(actual)) {
      rules.switchMode(actual, mode);
    }
    actual = mode;
  }

  /** Notes a switch that Sluice has not made. */
  void noteAutoCommit(boolean on) {
    actual = actual.withAutoCommit(on);
  }
}
