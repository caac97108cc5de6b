package dev.sluice.internal.dialect.postgres;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.Transactions;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Transactions through pgjdbc, which sends BEGIN in the round trip of the first statement. */
final class PostgresTransactions extends Transactions {
  private final @Nullable DriverReflection driver;
  private final @Nullable Method state;

  /** The level of a transaction that does not set its own. */
  private int sessionLevel = Connection.TRANSACTION_READ_COMMITTED;

  /**
   * The level of the connection's mode, which only {@link #begin} sends, if it was ever switched.
   */
  private int flagged = Connection.TRANSACTION_NONE;

  private boolean isSessionReadOnly;

  /** Whether {@code client_min_messages} may keep the server's warnings from the driver. */
  boolean hidesWarnings;

  PostgresTransactions(Dialect dialect, @Nullable DriverReflection driver) throws SQLException {
    super(dialect);
    this.driver = driver;
    state = driver == null ? null : driver.method("getTransactionState");
  }

  /** Notes a session that has just been given the login's settings. */
  void wasReset(int level) {
    sessionLevel = level;
    isSessionReadOnly = false;
  }

  @Override
  public int isolation() throws SQLException {
    if (isInRawTransaction().orElse(true)) {
      return super.isolation();
    }
    // Between transactions, the level that Sluice would set counts over the session's own.
    int asked = dialect.sharesSession() ? sessionLevel : super.isolation();
    return asked == sessionLevel && flagged != Connection.TRANSACTION_NONE ? flagged : asked;
  }

  /** The level waits for {@link #begin}, where it can be the transaction's own. */
  @Override
  protected void switchIsolation(Mode to) throws SQLException {
    if (to.isolationName() == null) {
      // For the driver to refuse in its own words.
      super.switchIsolation(to);
    }
    flagged = to.isolation();
  }

  @Override
  public void isolationWasSet(int level) {
    sessionLevel = level;
    flagged = level;
  }

  @Override
  public boolean needsBegin(Mode mode) {
    return mode.isolation() != sessionLevel || needsReadOnlySession(mode);
  }

  /** The driver's flag has no effect under auto-commit. */
  private boolean needsReadOnlySession(Mode mode) {
    return mode.autoCommit() && mode.access() == Mode.Access.READ_ONLY && !isSessionReadOnly;
  }

  @Override
  public void begin(Mode mode) throws SQLException {
    String level = "transaction isolation level " + mode.isolationName();
    if (!mode.autoCommit()) {
      dialect.execute("set " + level);
      return;
    }
    boolean refusesWrites = needsReadOnlySession(mode);
    dialect.execute(
        "set session characteristics as " + level + (refusesWrites ? " read only" : ""));
    sessionLevel = mode.isolation();
    isSessionReadOnly |= refusesWrites;
  }

  @Override
  public Optional<Boolean> isInRawTransaction() throws SQLException {
    return Optional.ofNullable(state()).map(name -> !name.equals("IDLE"));
  }

  /** This catches failures that Sluice did not see, as in a large object's stream. */
  @Override
  public boolean isKnownToHaveFailed() throws SQLException {
    return "FAILED".equals(state());
  }

  @Override
  public boolean isKnownToBeIdle() throws SQLException {
    return "IDLE".equals(state());
  }

  private @Nullable String state() throws SQLException {
    return driver == null || state == null
        ? null
        : DriverReflection.invoke(state, driver.target()).toString();
  }

  @Override
  public void checkAlive(boolean xa) throws SQLException {
    dialect.execute("select 1");
  }

  @Override
  public void checkDurable(@Nullable Statement statement) throws SQLException {
    SQLWarning warnings = statement == null ? connection.getWarnings() : statement.getWarnings();
    try {
      checkDurable(warnings);
    } catch (SQLException e) {
      connection.clearWarnings();
      throw e;
    }
  }

  @Override
  public void checkDurableAfterCancel() throws SQLException {
    if (hidesWarnings) {
      throw new SQLException(
          "the primary has committed, but client_min_messages hides whether a synchronous standby has confirmed that",
          "40003");
    }
  }

  /** A cancel ends a commit's wait for its synchronous standby with no more than a warning. */
  static void checkDurable(@Nullable SQLWarning first) throws SQLException {
    for (SQLWarning each = first; each != null; each = each.getNextWarning()) {
      if ("SyncRepWaitForLSN".equals(PostgresDialect.serverSays(each, "getRoutine"))) {
        throw new SQLException(
            "the primary has committed, but its synchronous standby has not confirmed that",
            "40003",
            each);
      }
    }
  }
}
