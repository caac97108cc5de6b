package dev.sluice.internal.dialect;

import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.dialect.Failure.Reason;
import dev.sluice.internal.sqltext.EmptyList;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.sqltext.Syntax.Rule;
import dev.sluice.internal.values.SqlServerValues;
import dev.sluice.internal.values.ValueMapping;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * SQL Server 2016 and later, through Microsoft's driver. With auto-commit off, a write after the
 * server has ended a transaction quietly begins another, so each transaction's id is noted at its
 * start, and checked after a failure and before the commit.
 */
final class SqlServerDialect extends Dialect {
  static final Syntax SYNTAX =
      Syntax.of(Rule.BATCHES, Rule.BRACKET_NAMES, Rule.NESTED_COMMENTS)
          .with(EmptyList.STRING_SUBQUERY);

  static final Product PRODUCT =
      new Product(
          "jdbc:sqlserver:",
          "Microsoft SQL Server",
          "com.microsoft.sqlserver.jdbc.SQLServerXADataSource",
          (connection, zones) -> new SqlServerDialect(connection)) {
        @Override
        void prepare(LoginRecipe login) {
          login.offer("loginTimeout", Math.min(login.timeoutSeconds(), 65_535));
          // Without it, loginTimeout does not bound the wait for an answer.
          login.offerSocketTimeout(
              "socketTimeout", Math.min(login.timeoutMillis(), Integer.MAX_VALUE));
          login.offer("applicationName", login.poolName());
          // It would replace a dead session by itself, under a borrower that counts on its locks.
          login.offer("connectRetryCount", 0);
        }

        /** Past the server's user connections, or Azure's sessions or workers. */
        @Override
        public boolean isFull(SQLException e) {
          return e.getErrorCode() == 17809 || e.getErrorCode() == 10928;
        }
      };

  /**
   * Bit 2 is IMPLICIT_TRANSACTIONS, under which BEGIN opens two levels. It is off in an XA branch,
   * which has begun already.
   */
  private static final String BEGIN =
      """
      if @@trancount = 0 and @@options & 2 = 2 begin begin tran if @@trancount = 2 commit tran end \
      select current_transaction_id()\
      """;

  private static final String STATE = "select current_transaction_id(), xact_state(), @@trancount";
  private static final int SNAPSHOT = 0x1000;

  /** What is known of the transaction that {@link #transactionBegins} found. */
  private enum Fate {
    OPEN,
    UNDONE_BY_A_FAILURE,
    /** By a procedure or a trigger, and with a commit for all that can be told. */
    ENDED_UNHEARD
  }

  private final ValueMapping values = new SqlServerValues();
  private final ResultRules results = new Results();
  private String transactionId = "";
  private Fate fate = Fate.OPEN;

  private SqlServerDialect(Connection connection) {
    super(connection, SYNTAX);
  }

  @Override
  public ValueMapping values() {
    return values;
  }

  @Override
  public ResultRules results() {
    return results;
  }

  @Override
  public void initialized() throws SQLException {
    knownAs(strings("select @@spid").get(0));
  }

  // Failures

  /** The database is read-only, or is a replica that cannot be used in its present role. */
  @Override
  public boolean refusesWrites(SQLException e) {
    return e.getErrorCode() == 3906 || e.getErrorCode() == 976 || e.getErrorCode() == 983;
  }

  /** Under XACT_ABORT, which a trigger has on, any failure does. */
  @Override
  public boolean undidTransaction(SQLException e) {
    try {
      if (fate == Fate.OPEN && (super.undidTransaction(e) || !isStillOpen(state()))) {
        fate = Fate.UNDONE_BY_A_FAILURE;
      }
      return fate != Fate.OPEN;
    } catch (SQLException cannotTell) {
      return true;
    }
  }

  @Override
  public @Nullable Failure failureOf(SQLException e) {
    String message = String.valueOf(e.getMessage());
    return switch (e.getErrorCode()) {
      case 2627 -> Failure.named(Reason.UNIQUE, e, "constraint '([^']*)'");
      case 2601 -> Failure.named(Reason.UNIQUE, e, "unique index '([^']*)'");
      case 547 ->
          Failure.named(
              message.contains(" CHECK ") ? Reason.CHECK : Reason.FOREIGN_KEY,
              e,
              "constraint \"([^\"]*)\"");
      case 515 -> Failure.of(Reason.OTHER_CONSTRAINT);
      case 1205 -> Failure.of(Reason.DEADLOCK);
      case 3960, 41301, 41302, 41305, 41325 -> Failure.of(Reason.SERIALIZATION);
      case 1222 -> Failure.of(Reason.LOCK_TIMEOUT);
      default -> super.failureOf(e);
    };
  }

  @Override
  public String queryTimeoutState() {
    return "HY008";
  }

  // Transactions

  @Override
  public boolean hasPrelude() {
    return true;
  }

  @Override
  public void transactionBegins() throws SQLException {
    fate = Fate.OPEN;
    transactionId = "";
    transactionId = strings(BEGIN).get(0);
  }

  private List<String> state() throws SQLException {
    return rows(STATE).get(0);
  }

  private boolean isStillOpen(List<String> state) {
    return state.get(0).equals(transactionId) && state.get(1).equals("1");
  }

  @Override
  public boolean mayRollBackUnheard() {
    return true;
  }

  /** An XA branch that the server has ended fails to prepare. */
  @Override
  public void checkTransactionAlive(boolean xa) throws SQLException {
    if (xa || transactionId.isEmpty()) {
      return;
    }
    List<String> state = state();
    if (hasEnded(state)) {
      throw new SQLException("the database has ended it.", "40000");
    } else if (!state.get(2).equals("1")) {
      // The driver's commit would only close the inner level.
      throw new SQLException("a BEGIN TRANSACTION inside it has had no COMMIT.", "25000");
    }
  }

  private boolean hasEnded(List<String> state) {
    if (fate == Fate.OPEN && !isStillOpen(state)) {
      fate = Fate.ENDED_UNHEARD;
    }
    return fate != Fate.OPEN;
  }

  @Override
  public void beforeRollback() throws SQLException {
    if (fate == Fate.OPEN && !transactionId.isEmpty()) {
      hasEnded(state());
    }
  }

  @Override
  public @Nullable String whatRollbackLeft() {
    return fate == Fate.ENDED_UNHEARD ? "a procedure has ended it, perhaps with a commit" : null;
  }

  /** The driver knows only of a level that was set through it. */
  @Override
  public int isolation() throws SQLException {
    String query =
        "select transaction_isolation_level from sys.dm_exec_sessions where session_id = @@spid";
    return switch (strings(query).get(0)) {
      case "1" -> Connection.TRANSACTION_READ_UNCOMMITTED;
      case "3" -> Connection.TRANSACTION_REPEATABLE_READ;
      case "4" -> Connection.TRANSACTION_SERIALIZABLE;
      case "5" -> SNAPSHOT;
      default -> Connection.TRANSACTION_READ_COMMITTED;
    };
  }

  @Override
  public boolean usesReadOnlyFlag() {
    return false;
  }

  @Override
  public boolean releasesSavepoints() {
    return false;
  }

  @Override
  public JdbcAction setRawSavepoint(String name) throws SQLException {
    execute("save transaction " + name);
    return () -> execute("rollback transaction " + name);
  }

  @Override
  public Optional<Boolean> isInRawTransaction() throws SQLException {
    return Optional.of(!strings("select @@trancount + (@@options & 2)").equals(List.of("0")));
  }

  @Override
  public boolean rollsBackAtClose() {
    return true;
  }

  /** It closes the statements that were made since {@code beginRequest}. */
  @Override
  public boolean mayResetAtEndRequest() {
    return true;
  }

  /** A batch runs on after a failure, which the driver throws only to who reads that far. */
  private static final class Results extends ResultRules {
    /** The driver would read the rest into memory, however large. */
    @Override
    public boolean streamsAlone() {
      return true;
    }

    /** It is a SET ROWCOUNT, which takes a round trip there and another back. */
    @Override
    public boolean limitsRows() {
      return false;
    }

    /** A trigger can add results to any write. */
    @Override
    public boolean mayHaveMoreResults(SqlTraits sql) {
      return !sql.kind().isRead() || super.mayHaveMoreResults(sql);
    }

    @Override
    public boolean countsTriggers() {
      return true;
    }

    @Override
    public boolean hidesUnreadFailures() {
      return true;
    }

    @Override
    public KeySource keySource() {
      return KeySource.AUTO_INCREMENT_OR_NULL;
    }
  }
}
