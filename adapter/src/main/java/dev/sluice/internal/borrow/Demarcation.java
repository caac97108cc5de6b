package dev.sluice.internal.borrow;

import dev.sluice.Isolation;
import dev.sluice.PoolListener.Outcome;
import dev.sluice.TxOptions;
import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.connection.Modes;
import dev.sluice.internal.connection.PhysicalConnection;
import dev.sluice.internal.connection.Transaction;
import dev.sluice.internal.connection.Transaction.Control;
import dev.sluice.internal.connection.TypedFailures;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.SqlTraits.Kind;
import dev.sluice.internal.sqltext.Trait;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * Decides who may begin and end the transaction on a borrow's connection, and carries that out. The
 * connection's {@link Transaction} has the state. This has the handles, which the pool must not
 * reach if a leaked one is to be collected. Guarded by the borrow's lock.
 */
public final class Demarcation {
  /** The SQLState of a rollback that was not whole. */
  public static final String STAYS_STORED = "2D522";

  /** What becomes of a transaction that the application runs itself. */
  public enum LocalEvent {
    STARTED,
    COMMITTED,
    ROLLED_BACK
  }

  private final StatementRunner runner;
  private final Borrow borrow;
  private final Transaction transaction;

  /**
   * The handle whose transaction it is. Inside JTA, the one that has auto-commit off after that.
   */
  private @Nullable Handle owner;

  /** Whether the owner may have meant only to put back the mode that it read inside JTA. */
  private boolean ownerMayExpectAutoCommit;

  /** The server's handle that has heard that a local transaction began. */
  private @Nullable ServerHandle told;

  // Of the current transaction.
  private long startedAt;
  private boolean conflicted;
  private @Nullable SQLException lastFailure;

  /** Its queries that may have written, where a block that can run again needs to know. */
  private @Nullable Set<SqlTraits> unverified;

  /** Why the last rollback left work stored, if it did. */
  private @Nullable String leftStored;

  Demarcation(StatementRunner runner, Transaction transaction) {
    this.runner = runner;
    this.transaction = transaction;
    borrow = runner.borrow;
  }

  /** Returns the owner of the open Tx, if there is one. */
  @Nullable Handle tx() {
    return transaction.control() == Control.TX ? owner : null;
  }

  private SQLException failure(String message, String sqlState) {
    return borrow.name().failure(message, sqlState);
  }

  // Statements

  void checkAllows(SqlTraits sql) throws SQLException {
    Kind kind = sql.kind();
    Control control = transaction.control();
    SQLException cause = transaction.rollbackOnlyCause();
    if (cause != null && kind != Kind.ROLLBACK_TO) {
      throw onlyRollback(cause);
    } else if (control == Control.PREPARED) {
      throw failure(
          "this connection's transaction is completing, so it runs no more SQL.", "25000");
    } else if (!kind.isOrdinary() && (control == Control.JTA || control == Control.TX)) {
      checkKeepsTransaction(sql);
    }
    if (transaction.refusesWritesByWords() && (sql.writes() || kind == Kind.DDL)) {
      throw failure(
          "this transaction is read-only. Begin it without TxOptions.readOnly() to write.",
          "25006");
    }
  }

  private void checkKeepsTransaction(SqlTraits sql) throws SQLException {
    if (sql.kind() == Kind.END_TRANSACTION
        || sql.has(Trait.OPENS_TRANSACTION)
        || sql.has(Trait.SETS_AUTO_COMMIT)) {
      throw failure(
          "SQL that ends or restarts the transaction would commit half of it. End it through the Tx or JTA.",
          "2D000");
    } else if (transaction.wouldStoreHalf(sql)) {
      throw failure(
          "on this database that statement would commit the transaction's earlier writes, so it was not sent. Run it before the first write, or outside the transaction.",
          "25001");
    }
  }

  /** Notes that {@code sql} is about to run, which may start the transaction. */
  void willRun(SqlTraits sql) {
    if (!transaction.hasStarted() && !transaction.isAutoCommit()) {
      startedAt = Reports.start(runner.pool);
      if (transaction.control() == Control.MANUAL && told == null) {
        tell(LocalEvent.STARTED);
      }
    }
    if (ThreadContext.mayBeAny()
        && sql.has(Trait.UNVERIFIED)
        && transaction.control() != Control.AUTO
        && ThreadContext.isWatched()) {
      unverified = unverified != null ? unverified : new HashSet<>();
      unverified.add(sql);
    }
  }

  /** Gives a transaction that a block joins these options, or throws if it is too late for that. */
  public void require(TxOptions wanted, Deadline deadline) throws SQLException {
    if (wanted.isolation() == Isolation.DEFAULT) {
      return;
    } else if (transaction.control() == Control.JTA
        && !transaction.hasStarted()
        && transaction.options().isolation() == Isolation.DEFAULT
        && !transaction.options().isReadOnly()) {
      transaction.setOptions(TxOptions.DEFAULT.withIsolation(wanted.isolation()));
    } else if (runner.isolation(deadline) != Modes.levelOf(wanted.isolation())) {
      throw failure(
          "the transaction that this block joins is under way at another isolation level than %s. Choose the level where it begins."
              .formatted(wanted.isolation()),
          "25001");
    }
  }

  void rolledBackToSavepoint(Deadline deadline) throws SQLException {
    conflicted = false;
    lastFailure = null;
    if (!transaction.isAutoCommit()) {
      runner.act(deadline, () -> leftStored = runner.dialect().transactions().whatRollbackLeft());
      checkRolledBackWhole();
    }
  }

  /** Throws, once, if the last rollback left work stored. */
  void checkRolledBackWhole() throws SQLException {
    String why = leftStored;
    leftStored = null;
    if (why != null) {
      throw failure(
          "some of this transaction's work stays stored in spite of the rollback: %s. Check the data."
              .formatted(why),
          STAYS_STORED);
    }
  }

  void statementFailed(SQLException e) {
    boolean isInTransaction = transaction.control() != Control.AUTO;
    if (ThreadContext.mayBeAny() && TypedFailures.isWorthRetrying(e, runner.dialect())) {
      conflicted = isInTransaction;
      if (!isInTransaction) {
        ThreadContext.conflicted();
      }
    }
    if (!transaction.isAutoCommit()) {
      lastFailure = lastFailure != null && Failures.hasState(e, "25P02") ? lastFailure : e;
      if (!borrow.works()
          || (transaction.hasStarted() && runner.dialect().transactions().wasUndoneBy(e))) {
        setRollbackOnly(e);
      }
    }
    suspect();
  }

  /** Returns the failure of a statement that has most likely cost the transaction. */
  @Nullable SQLException lastFailure() {
    return lastFailure;
  }

  /** Notes that the database may have ended the transaction, which is checked before a commit. */
  void suspect() {
    if (!transaction.isAutoCommit()) {
      transaction.suspect();
      Enlistment joined = borrow.enlistment();
      if (joined != null) {
        joined.watch(borrow);
      }
    }
  }

  /** Lets nothing but a rollback follow, because of {@code cause}. */
  public void setRollbackOnly(SQLException cause) {
    if (borrow.isOpen() && transaction.setRollbackOnly(cause)) {
      suspect();
    }
  }

  /** Throws unless a commit would store all of the work. */
  void verify(Deadline deadline) throws SQLException {
    runner.dropIfBlocked();
    Streaming streaming = runner.streamingIfAny();
    if (streaming != null && transaction.rollbackOnlyCause() == null) {
      streaming.finishAll(deadline);
    }
    if (transaction.rollbackOnlyCause() == null && transaction.reachesDriver()) {
      runner.connection();
      try {
        if (transaction.needsCheck()) {
          runner.act(deadline.atMost(runner.pool.connectTimeout()), transaction::checkAlive);
        }
      } catch (SQLException e) {
        transaction.setRollbackOnly(e);
        if (!transaction.isJta() && deadline.isOver()) {
          // The commit's own deadline ended the check, and its caller catches that by type.
          throw e;
        }
      }
    }
    SQLException cause = transaction.rollbackOnlyCause();
    if (cause != null) {
      throw onlyRollback(cause);
    }
  }

  private SQLException onlyRollback(SQLException cause) {
    return borrow
        .name()
        .failure(
            "this transaction can only be rolled back, and nothing of it is stored, because of an earlier failure: "
                + cause.getMessage(),
            Failures.hasState(cause, "40") || Failures.hasState(cause, "08")
                ? cause.getSQLState()
                : "40000",
            Failures.root(cause));
  }

  // Ending it

  /** Commits if all is well, and else rolls back. Either way {@code next} follows. */
  private void commit(Deadline callers, CallOptions callOptions, Control next) throws SQLException {
    Deadline deadline = runner.bounded(callers);
    try {
      deadline.check(borrow.name());
      verify(deadline);
      if (transaction.reachesDriver()) {
        boolean endsBorrow = endsBorrow(next);
        runner.commit(deadline, () -> transaction.commit(endsBorrow));
      }
    } catch (SQLException e) {
      commitFailed(e, Failures.isOutcomeUnknown(e), callOptions, next);
      throw StatementRunner.explainTimeout(e, deadline != callers);
    } catch (RuntimeException | Error e) {
      commitFailed(e, true, callOptions, next);
      throw e;
    }
    if (transaction.hasWritten() || transaction.isUnwrapped()) {
      ThreadContext.mayHaveStored();
    } else if (unverified != null) {
      unverified.forEach(runner::noteStored);
    }
    end(Outcome.COMMITTED, false, callOptions, next);
  }

  private void commitFailed(
      Throwable failure, boolean isUnknown, CallOptions callOptions, Control next)
      throws SQLException {
    if (isUnknown) {
      ThreadContext.mayHaveStored();
    }
    end(isUnknown ? Outcome.UNKNOWN : Outcome.ROLLED_BACK, true, callOptions, next);
    try {
      checkRolledBackWhole();
    } catch (SQLException half) {
      if (!isUnknown) {
        half.addSuppressed(failure);
        throw half;
      }
    }
  }

  private boolean endsBorrow(Control next) {
    return next == Control.AUTO
        && (transaction.isJta() ? borrow.endsWithJta() : borrow.isLastUse());
  }

  private void rollBack(CallOptions callOptions, Control next) {
    end(Outcome.ROLLED_BACK, true, callOptions, next);
  }

  /** Forgets the transaction, after a rollback if that is due, and readies the next mode. */
  private void end(Outcome outcome, boolean rollsBack, CallOptions callOptions, Control next) {
    if (told != null) {
      tell(outcome == Outcome.COMMITTED ? LocalEvent.COMMITTED : LocalEvent.ROLLED_BACK);
    }
    Streaming streaming = runner.streamingIfAny();
    if (streaming != null) {
      streaming.transactionEnded();
    }
    leftStored = rollsBack ? transaction.whatStays() : null;
    transaction.finishRidingReset();
    if (rollsBack && transaction.reachesDriver()) {
      boolean endsBorrow = endsBorrow(next);
      transaction.beginRollback();
      runner.tidyOrDrop(
          callOptions,
          () -> {
            String left = transaction.rollBack(endsBorrow);
            leftStored = leftStored != null ? leftStored : left;
          });
      transaction.finishRidingReset();
    }
    transaction.ended(next);
    owner = next == Control.AUTO ? null : owner;
    switchBack(callOptions);
    if (leftStored != null) {
      ThreadContext.mayHaveStored();
    } else if (conflicted && rollsBack) {
      ThreadContext.conflicted();
    }
    if (startedAt != 0) {
      long nanos = Reports.since(runner.pool, startedAt);
      borrow.report(listener -> listener.transactionEnded(nanos, outcome));
    }
    startedAt = 0;
    conflicted = false;
    lastFailure = null;
    unverified = null;
  }

  /** After a commit, a failure here costs the connection and is not the caller's. */
  private void switchBack(CallOptions callOptions) {
    if (!borrow.works() || !transaction.isSwitchDue()) {
      return;
    } else if (!transaction.changesLocally()) {
      runner.tidyOrDrop(callOptions, transaction::switchMode);
      return;
    }
    try {
      transaction.switchMode();
    } catch (SQLException | RuntimeException e) {
      borrow.markBroken();
    }
  }

  /** Hands the next transaction to {@code control}, or changes nothing and throws. */
  private void begin(Control control, TxOptions options, Deadline deadline) throws SQLException {
    runner.connection();
    transaction.enter(control, options, null);
    try {
      if (transaction.isSwitchDue() && transaction.changesLocally()) {
        transaction.switchMode();
      } else if (transaction.isSwitchDue()) {
        runner.act(deadline, transaction::switchMode);
      }
    } catch (SQLException | RuntimeException e) {
      transaction.ended(Control.AUTO);
      throw e;
    }
  }

  /** Tells the server of a transaction that the application runs itself. */
  private void tell(LocalEvent event) {
    ServerHandle serverHandle = event == LocalEvent.STARTED ? borrow.anyServerHandle() : told;
    told = event == LocalEvent.STARTED ? serverHandle : null;
    if (serverHandle != null) {
      borrow.tellServer(serverHandle, event);
    }
  }

  // Hidden transactions

  void beginHidden(Deadline deadline) throws SQLException {
    if (transaction.control() == Control.AUTO) {
      begin(Control.HIDDEN, TxOptions.DEFAULT, deadline);
    }
  }

  void commitHidden(Deadline deadline, CallOptions callOptions) throws SQLException {
    commit(deadline, callOptions, Control.AUTO);
  }

  void rollBackHidden(CallOptions callOptions) {
    if (transaction.control() == Control.HIDDEN) {
      rollBack(callOptions, Control.AUTO);
    }
  }

  // Transactions of the application's own

  /** Begins a {@code Tx}, which ends with {@code handle} at the latest. */
  public void begin(Handle handle, TxOptions options, Deadline deadline) throws SQLException {
    JtaEnlistmentCheck.checkEnlisted(borrow, deadline);
    checkNotJta("begin()");
    if (!transaction.isAutoCommit()) {
      throw failure(
          "this connection already has an open transaction. End that first, or use a savepoint.",
          "25001");
    }
    runner.drainRows(deadline);
    begin(Control.TX, options, deadline);
    owner = handle;
    tell(LocalEvent.STARTED);
  }

  /** Throws if {@code handle} would work inside another handle's transaction. */
  void checkNotAnothers(Handle handle) throws SQLException {
    if (owner != null && !transaction.isJta() && owner.handle() != handle.handle()) {
      throw failure(
          "another handle has a transaction open on this session, which the two share because they were opened in one JTA transaction. End that first, or open a new handle.",
          "25001");
    }
  }

  /**
   * Does what JDBC's {@code setAutoCommit} does.
   *
   * @param hasReadMode whether the handle has read the mode in the current JTA transaction
   */
  public void setAutoCommit(Handle handle, boolean on, boolean hasReadMode, Deadline deadline)
      throws SQLException {
    runner.checkContext(SqlTraits.READ, deadline);
    runner.connection();
    if (on && !transaction.isAutoCommit()) {
      checkOwner(handle, "setAutoCommit(true)");
      ownerMayExpectAutoCommit = false;
      if (transaction.hasStarted() || transaction.isUnwrapped()) {
        commit(handle, deadline);
      }
      end(Outcome.COMMITTED, false, handle.callOptions(), Control.AUTO);
    } else if (!on && transaction.isJta()) {
      // Code that saves the mode, switches it off and puts it back calls this twice.
      if (owner == handle && ownerMayExpectAutoCommit) {
        owner = null;
      } else if (owner == null && handle.outlastsJta()) {
        owner = handle;
        ownerMayExpectAutoCommit = hasReadMode;
      }
    } else if (!on && transaction.isAutoCommit()) {
      JtaEnlistmentCheck.checkEnlisted(borrow, deadline);
      runner.drainRows(deadline);
      begin(Control.MANUAL, TxOptions.DEFAULT, deadline);
      owner = handle;
      ownerMayExpectAutoCommit = false;
    }
  }

  /** Commits the application's transaction, or rolls it back and throws. */
  public void commit(Handle handle, Deadline deadline) throws SQLException {
    JtaEnlistmentCheck.checkEnlisted(borrow, deadline);
    checkOwner(handle, "commit()");
    ownerMayExpectAutoCommit = false;
    if (transaction.isAutoCommit()) {
      // The driver decides: some refuse this, and on the others it does nothing.
      runner.beforeStatement(SqlTraits.READ, deadline);
      runner.commit(deadline, runner.dialect().transactions()::commit);
    } else {
      commit(deadline, handle.callOptions(), controlAfterOwn());
    }
  }

  private Control controlAfterOwn() {
    return transaction.control() == Control.TX ? Control.AUTO : Control.MANUAL;
  }

  /** Rolls the application's transaction back. */
  public void rollback(Handle handle) throws SQLException {
    JtaEnlistmentCheck.joinIfOffered(borrow, Deadline.NONE);
    checkOwner(handle, "rollback()");
    ownerMayExpectAutoCommit = false;
    if (transaction.isAutoCommit()) {
      runner.beforeStatement(SqlTraits.READ, Deadline.NONE);
      runner.act(Deadline.NONE, runner.connection().jdbc()::rollback);
    } else {
      rollBack(handle.callOptions(), controlAfterOwn());
      checkRolledBackWhole();
    }
  }

  private void checkOwner(Handle handle, String verb) throws SQLException {
    checkNotJta(verb);
    if (transaction.control() == Control.TX && owner != handle) {
      throw failure(
          verb + " is not allowed while this connection has an open Tx. End it through the Tx.",
          "2D000");
    }
  }

  private void checkNotJta(String verb) throws SQLException {
    if (transaction.isJta()) {
      throw Jta.refuses(verb, borrow.name());
    }
  }

  /** Returns whether closing {@code handle} rolls the open transaction back. */
  boolean endsWith(Handle handle) {
    return owner == handle && !transaction.isJta();
  }

  /** Rolls back what {@code handle} left open, and goes back to auto-commit. */
  void ownerClosing(Handle handle) throws SQLException {
    if (owner != handle) {
      return;
    } else if (transaction.isJta()) {
      owner = null;
      return;
    }
    boolean isTx = transaction.control() == Control.TX;
    boolean mayBeSurprised = !isTx && ownerMayExpectAutoCommit && transaction.hasWritten();
    rollBack(handle.callOptions(), Control.AUTO);
    if (isTx) {
      checkRolledBackWhole();
    } else if (mayBeSurprised) {
      throw failure(
          "this connection's writes since its JTA transaction were rolled back. It was given setAutoCommit(false) inside that transaction, which holds after it. Commit them, or call setAutoCommit(true) first.",
          "40000");
    }
  }

  // JTA

  /** Returns whether the connection is free of any other transaction. */
  boolean canJoin() {
    return transaction.isAutoCommit()
        || (transaction.control() == Control.MANUAL && !transaction.hasStarted());
  }

  /** Leaves the end of the transaction to the server. {@code branch} is null for a local one. */
  void join(@Nullable Xid branch, @Nullable TxOptions options) {
    transaction.enter(Control.JTA, Objects.requireNonNullElse(options, TxOptions.DEFAULT), branch);
  }

  private Control controlAfterJta() {
    return owner == null ? Control.AUTO : Control.MANUAL;
  }

  /** Commits in one phase, or rolls back and throws. */
  void commitJta(Deadline deadline) throws SQLException {
    if (!transaction.hasStarted() && transaction.rollbackOnlyCause() == null) {
      end(Outcome.COMMITTED, false, CallOptions.NONE, controlAfterJta());
    } else {
      commit(deadline, CallOptions.NONE, controlAfterJta());
    }
  }

  /** Prepares, or rolls back and throws. Returns false if there was nothing to commit. */
  public boolean prepare() throws SQLException {
    boolean voted = false;
    try {
      verify(Deadline.NONE);
      if (transaction.hasStarted()) {
        // Bounded, since the other databases hold their locks meanwhile and giving up is safe.
        runner.commit(Deadline.in(runner.pool.connectTimeout()), transaction::prepareBranch);
      }
      voted = true;
      return transaction.control() == Control.PREPARED;
    } finally {
      if (transaction.control() != Control.PREPARED) {
        end(
            voted ? Outcome.COMMITTED : Outcome.ROLLED_BACK,
            !voted,
            CallOptions.NONE,
            controlAfterJta());
      }
    }
  }

  /** Runs the second phase. If that fails, the connection is given up and the branch is left. */
  public void finishPrepared(boolean commit) throws SQLException {
    if (commit) {
      ThreadContext.mayHaveStored();
    }
    Outcome outcome = Outcome.UNKNOWN;
    try {
      // The decision is made and can be sent again, so a silent network is worth no long wait.
      runner.commit(
          Deadline.in(runner.pool.connectTimeout()), () -> transaction.finishBranch(commit));
      outcome = commit ? Outcome.COMMITTED : Outcome.ROLLED_BACK;
    } finally {
      leavePrepared(outcome);
    }
  }

  private void leavePrepared(Outcome outcome) {
    PhysicalConnection connection = runner.workingConnection();
    if (outcome == Outcome.UNKNOWN && connection != null) {
      connection.markBroken();
    }
    end(outcome, false, CallOptions.NONE, controlAfterJta());
  }

  /** Rolls back, but leaves a prepared branch in the database for the server to finish. */
  void abandonJta() {
    if (transaction.control() == Control.PREPARED) {
      leavePrepared(Outcome.UNKNOWN);
    } else {
      rollBack(CallOptions.NONE, controlAfterJta());
    }
  }
}
