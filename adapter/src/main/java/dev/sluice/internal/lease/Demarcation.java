package dev.sluice.internal.lease;

import dev.sluice.Isolation;
import dev.sluice.PoolListener.Outcome;
import dev.sluice.TxOptions;
import dev.sluice.internal.base.Bounds;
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
  private final Lease lease;
  private final Transaction transaction;

  /**
   * The handle whose transaction it is. Inside JTA, the one that has auto-commit off after that.
   */
  private @Nullable Scope owner;

  /** Whether the owner may have meant only to put back the mode that it read inside JTA. */
  private boolean ownerMayExpectAutoCommit;

  /** The server's handle that has heard that a local transaction began. */
  private @Nullable Ticket told;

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
    lease = runner.lease;
  }

  /** Returns the owner of the open Tx, if there is one. */
  @Nullable Scope tx() {
    return transaction.control() == Control.TX ? owner : null;
  }

  private SQLException failure(String message, String sqlState) {
    return lease.name().failure(message, sqlState);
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
    if (Surroundings.mayBeAny()
        && sql.has(Trait.UNVERIFIED)
        && transaction.control() != Control.AUTO
        && Surroundings.isWatched()) {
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
    if (Surroundings.mayBeAny() && TypedFailures.isWorthRetrying(e, runner.dialect())) {
      conflicted = isInTransaction;
      if (!isInTransaction) {
        Surroundings.conflicted();
      }
    }
    if (!transaction.isAutoCommit()) {
      lastFailure = lastFailure != null && Failures.hasState(e, "25P02") ? lastFailure : e;
      if (!lease.works()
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
      Enlistment joined = lease.enlistment();
      if (joined != null) {
        joined.watch(lease);
      }
    }
  }

  /** Lets nothing but a rollback follow, because of {@code cause}. */
  public void setRollbackOnly(SQLException cause) {
    if (lease.isOpen() && transaction.setRollbackOnly(cause)) {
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
    return lease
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
  private void commit(Deadline callers, Bounds bounds, Control next) throws SQLException {
    Deadline deadline = runner.bounded(callers);
    try {
      deadline.check(lease.name());
      verify(deadline);
      if (transaction.reachesDriver()) {
        boolean endsBorrow = endsBorrow(next);
        runner.commit(deadline, () -> transaction.commit(endsBorrow));
      }
    } catch (SQLException e) {
      commitFailed(e, Failures.isOutcomeUnknown(e), bounds, next);
      throw StatementRunner.explainTimeout(e, deadline != callers);
    } catch (RuntimeException | Error e) {
      commitFailed(e, true, bounds, next);
      throw e;
    }
    if (transaction.hasWritten() || transaction.isUnwrapped()) {
      Surroundings.mayHaveStored();
    } else if (unverified != null) {
      unverified.forEach(runner::noteStored);
    }
    end(Outcome.COMMITTED, false, bounds, next);
  }

  private void commitFailed(Throwable failure, boolean isUnknown, Bounds bounds, Control next)
      throws SQLException {
    if (isUnknown) {
      Surroundings.mayHaveStored();
    }
    end(isUnknown ? Outcome.UNKNOWN : Outcome.ROLLED_BACK, true, bounds, next);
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
    return next == Control.AUTO && (transaction.isJta() ? lease.endsWithJta() : lease.isLastUse());
  }

  private void rollBack(Bounds bounds, Control next) {
    end(Outcome.ROLLED_BACK, true, bounds, next);
  }

  /** Forgets the transaction, after a rollback if that is due, and readies the next mode. */
  private void end(Outcome outcome, boolean rollsBack, Bounds bounds, Control next) {
    if (told != null) {
      tell(outcome == Outcome.COMMITTED ? LocalEvent.COMMITTED : LocalEvent.ROLLED_BACK);
    }
    Streaming streaming = runner.streamingIfAny();
    if (streaming != null) {
      streaming.transactionEnded();
    }
    leftStored = rollsBack ? transaction.whatStays() : null;
    transaction.settleRide();
    if (rollsBack && transaction.reachesDriver()) {
      boolean endsBorrow = endsBorrow(next);
      transaction.beginRollback();
      runner.tidyOrDrop(
          bounds,
          () -> {
            String left = transaction.rollBack(endsBorrow);
            leftStored = leftStored != null ? leftStored : left;
          });
      transaction.settleRide();
    }
    transaction.ended(next);
    owner = next == Control.AUTO ? null : owner;
    switchBack(bounds);
    if (leftStored != null) {
      Surroundings.mayHaveStored();
    } else if (conflicted && rollsBack) {
      Surroundings.conflicted();
    }
    if (startedAt != 0) {
      long nanos = Reports.since(runner.pool, startedAt);
      lease.report(listener -> listener.transactionEnded(nanos, outcome));
    }
    startedAt = 0;
    conflicted = false;
    lastFailure = null;
    unverified = null;
  }

  /** After a commit, a failure here costs the connection and is not the caller's. */
  private void switchBack(Bounds bounds) {
    if (!lease.works() || !transaction.isSwitchDue()) {
      return;
    } else if (!transaction.changesLocally()) {
      runner.tidyOrDrop(bounds, transaction::switchMode);
      return;
    }
    try {
      transaction.switchMode();
    } catch (SQLException | RuntimeException e) {
      lease.spoil();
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
    Ticket ticket = event == LocalEvent.STARTED ? lease.anyTicket() : told;
    told = event == LocalEvent.STARTED ? ticket : null;
    if (ticket != null) {
      lease.tellServer(ticket, event);
    }
  }

  // Hidden transactions

  void beginHidden(Deadline deadline) throws SQLException {
    if (transaction.control() == Control.AUTO) {
      begin(Control.HIDDEN, TxOptions.DEFAULT, deadline);
    }
  }

  void commitHidden(Deadline deadline, Bounds bounds) throws SQLException {
    commit(deadline, bounds, Control.AUTO);
  }

  void rollBackHidden(Bounds bounds) {
    if (transaction.control() == Control.HIDDEN) {
      rollBack(bounds, Control.AUTO);
    }
  }

  // Transactions of the application's own

  /** Begins a {@code Tx}, which ends with {@code scope} at the latest. */
  public void begin(Scope scope, TxOptions options, Deadline deadline) throws SQLException {
    JtaEnlistmentCheck.checkEnlisted(lease, deadline);
    checkNotJta("begin()");
    if (!transaction.isAutoCommit()) {
      throw failure(
          "this connection already has an open transaction. End that first, or use a savepoint.",
          "25001");
    }
    runner.drainRows(deadline);
    begin(Control.TX, options, deadline);
    owner = scope;
    tell(LocalEvent.STARTED);
  }

  /** Throws if {@code scope} would work inside another handle's transaction. */
  void checkNotAnothers(Scope scope) throws SQLException {
    if (owner != null && !transaction.isJta() && owner.handle() != scope.handle()) {
      throw failure(
          "another handle has a transaction open on this session, which the two share because they were opened in one JTA transaction. End that first, or open a new handle.",
          "25001");
    }
  }

  /**
   * Does what JDBC's {@code setAutoCommit} does.
   *
   * @param hasReadMode whether the scope has read the mode in the current JTA transaction
   */
  public void setAutoCommit(Scope scope, boolean on, boolean hasReadMode, Deadline deadline)
      throws SQLException {
    runner.checkContext(SqlTraits.READ, deadline);
    runner.connection();
    if (on && !transaction.isAutoCommit()) {
      checkOwner(scope, "setAutoCommit(true)");
      ownerMayExpectAutoCommit = false;
      if (transaction.hasStarted() || transaction.isUnwrapped()) {
        commit(scope, deadline);
      }
      end(Outcome.COMMITTED, false, scope.bounds(), Control.AUTO);
    } else if (!on && transaction.isJta()) {
      // Code that saves the mode, switches it off and puts it back calls this twice.
      if (owner == scope && ownerMayExpectAutoCommit) {
        owner = null;
      } else if (owner == null && scope.outlastsJta()) {
        owner = scope;
        ownerMayExpectAutoCommit = hasReadMode;
      }
    } else if (!on && transaction.isAutoCommit()) {
      JtaEnlistmentCheck.checkEnlisted(lease, deadline);
      runner.drainRows(deadline);
      begin(Control.MANUAL, TxOptions.DEFAULT, deadline);
      owner = scope;
      ownerMayExpectAutoCommit = false;
    }
  }

  /** Commits the application's transaction, or rolls it back and throws. */
  public void commit(Scope scope, Deadline deadline) throws SQLException {
    JtaEnlistmentCheck.checkEnlisted(lease, deadline);
    checkOwner(scope, "commit()");
    ownerMayExpectAutoCommit = false;
    if (transaction.isAutoCommit()) {
      // The driver decides: some refuse this, and on the others it does nothing.
      runner.beforeStatement(SqlTraits.READ, deadline);
      runner.commit(deadline, runner.dialect().transactions()::commit);
    } else {
      commit(deadline, scope.bounds(), controlAfterOwn());
    }
  }

  private Control controlAfterOwn() {
    return transaction.control() == Control.TX ? Control.AUTO : Control.MANUAL;
  }

  /** Rolls the application's transaction back. */
  public void rollback(Scope scope) throws SQLException {
    JtaEnlistmentCheck.joinIfOffered(lease, Deadline.NONE);
    checkOwner(scope, "rollback()");
    ownerMayExpectAutoCommit = false;
    if (transaction.isAutoCommit()) {
      runner.beforeStatement(SqlTraits.READ, Deadline.NONE);
      runner.act(Deadline.NONE, runner.connection().jdbc()::rollback);
    } else {
      rollBack(scope.bounds(), controlAfterOwn());
      checkRolledBackWhole();
    }
  }

  private void checkOwner(Scope scope, String verb) throws SQLException {
    checkNotJta(verb);
    if (transaction.control() == Control.TX && owner != scope) {
      throw failure(
          verb + " is not allowed while this connection has an open Tx. End it through the Tx.",
          "2D000");
    }
  }

  private void checkNotJta(String verb) throws SQLException {
    if (transaction.isJta()) {
      throw Jta.refuses(verb, lease.name());
    }
  }

  /** Returns whether closing {@code scope} rolls the open transaction back. */
  boolean endsWith(Scope scope) {
    return owner == scope && !transaction.isJta();
  }

  /** Rolls back what {@code scope} left open, and goes back to auto-commit. */
  void ownerClosing(Scope scope) throws SQLException {
    if (owner != scope) {
      return;
    } else if (transaction.isJta()) {
      owner = null;
      return;
    }
    boolean isTx = transaction.control() == Control.TX;
    boolean mayBeSurprised = !isTx && ownerMayExpectAutoCommit && transaction.hasWritten();
    rollBack(scope.bounds(), Control.AUTO);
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
      end(Outcome.COMMITTED, false, Bounds.NONE, controlAfterJta());
    } else {
      commit(deadline, Bounds.NONE, controlAfterJta());
    }
  }

  /** Prepares, or rolls back and throws. Returns false if there was nothing to commit. */
  boolean prepare() throws SQLException {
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
            Bounds.NONE,
            controlAfterJta());
      }
    }
  }

  /** Runs the second phase. If that fails, the connection is given up and the branch is left. */
  void finishPrepared(boolean commit) throws SQLException {
    if (commit) {
      Surroundings.mayHaveStored();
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
    end(outcome, false, Bounds.NONE, controlAfterJta());
  }

  /** Rolls back, but leaves a prepared branch in the database for the server to finish. */
  void abandonJta() {
    if (transaction.control() == Control.PREPARED) {
      leavePrepared(Outcome.UNKNOWN);
    } else {
      rollBack(Bounds.NONE, controlAfterJta());
    }
  }
}
