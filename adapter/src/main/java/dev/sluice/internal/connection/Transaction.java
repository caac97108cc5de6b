package dev.sluice.internal.connection;

import dev.sluice.TxOptions;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.dialect.RidingReset;
import dev.sluice.internal.dialect.TransactionPooler;
import dev.sluice.internal.dialect.Transactions;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.SqlTraits.Kind;
import dev.sluice.internal.sqltext.Trait;
import java.sql.SQLException;
import java.util.Objects;
import java.util.function.UnaryOperator;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * The transaction on one connection: who ends it, what it has done, and whether it can still
 * commit. The database hears of it at its first statement, so one that runs nothing sends nothing.
 * Only the connection's user calls it, and methods that send anything run inside a driver call.
 */
public final class Transaction {
  /** Who ends the transaction. */
  public enum Control {
    /** Each statement commits by itself. */
    AUTO,
    /** Sluice, at the end of the one call or stream that needs a transaction. */
    HIDDEN,
    /** The borrower, after {@code setAutoCommit(false)}. Then the next one begins. */
    MANUAL,
    /** The borrower, after {@code begin()}. */
    TX,
    /** The server. */
    JTA,
    /** The server, in the second phase. */
    PREPARED
  }

  private final PhysicalConnection connection;
  private final Dialect dialect;
  private final Transactions rules;
  private final SessionState session;
  private final Modes modes;
  private final ImplicitCommits implicitCommits = new ImplicitCommits();

  private Control control = Control.AUTO;

  /** Whether the borrower has the driver's own connection, so that statements may fail unseen. */
  private boolean isUnwrapped;

  // What the borrower's SQL may have done that JDBC knows nothing of.
  private boolean mayHaveBegun;
  private boolean mayHaveSetAutoCommit;
  private boolean askedReadOnly;

  // Of the current transaction.
  private TxOptions options = TxOptions.DEFAULT;
  private @Nullable Xid xid;
  private @Nullable DriverBranch branch;
  private boolean hasStarted;

  /** Whether the database has had what must go first. SQL's COMMIT makes that due again. */
  private boolean hasBegun;

  private boolean hasWritten;
  private boolean isSuspect;
  private @Nullable SQLException rollbackOnlyCause;

  Transaction(PhysicalConnection connection, Transactions rules, SessionState session) {
    this.connection = connection;
    dialect = connection.dialect();
    this.rules = rules;
    this.session = session;
    modes = new Modes(connection.jdbc(), rules);
  }

  public Control control() {
    return control;
  }

  public Modes modes() {
    return modes;
  }

  /** Returns whether the borrower has no transaction open. */
  public boolean isAutoCommit() {
    return control == Control.AUTO || control == Control.HIDDEN;
  }

  public boolean isJta() {
    return control == Control.JTA || control == Control.PREPARED;
  }

  /** Returns whether it is an XA branch, in which a driver refuses JDBC's savepoints. */
  public boolean isXa() {
    return xid != null;
  }

  public boolean hasStarted() {
    return hasStarted;
  }

  public boolean hasWritten() {
    return hasWritten;
  }

  public boolean isUnwrapped() {
    return isUnwrapped;
  }

  public TxOptions options() {
    return options;
  }

  /** Returns whether the borrower's SQL may have begun a transaction that JDBC knows nothing of. */
  public boolean mayBeRaw() {
    return mayHaveBegun || mayHaveSetAutoCommit;
  }

  /** Returns whether the borrower itself may have made the session read-only. */
  public boolean mayHaveAskedForReadOnly() {
    return modes.wanted().isReadOnly()
        || askedReadOnly
        || mayHaveBegun
        || isUnwrapped
        || session.hasSettings();
  }

  /** Returns whether it falls to Sluice to refuse a write. */
  public boolean refusesWritesByWords() {
    return options.isReadOnly() && (xid != null || !dialect.has(Quirk.ENFORCES_READ_ONLY));
  }

  /** Returns whether {@code sql} may store work as it runs. */
  public boolean commits(SqlTraits sql) {
    return (control == Control.AUTO && !sql.onlyReads())
        || sql.kind() == Kind.END_TRANSACTION
        || sql.has(Trait.COMMITS);
  }

  /** Returns whether {@code sql} would commit the writes so far without saying so. */
  public boolean wouldStoreHalf(SqlTraits sql) {
    return implicitCommits.wouldStoreHalf(sql);
  }

  // The mode

  /** Hands the next transaction to {@code next}. It sends nothing. */
  public void enter(Control next, TxOptions wanted, @Nullable Xid branchId) {
    session.touch();
    control = next;
    options = wanted;
    xid = branchId;
    wantMode();
  }

  /** Changes the options of a transaction that has not started. */
  public void setOptions(TxOptions wanted) {
    enter(control, wanted, xid);
  }

  private void wantMode() {
    if (xid == null) {
      modes.want(control == Control.AUTO, options);
    } else {
      // An XA branch cannot be begun as a read-only one.
      modes.want(
          !dialect.has(Quirk.BRANCH_NEEDS_MANUAL_COMMIT) && modes.actual().autoCommit(),
          TxOptions.DEFAULT.withIsolation(options.isolation()));
    }
  }

  /** Returns whether the driver must have the wanted mode now, and not at the next statement. */
  public boolean isSwitchDue() {
    return modes.differ()
        && !isJta()
        && (!dialect.has(Quirk.SWITCHES_COST_ROUND_TRIPS) || isUnwrapped);
  }

  /** Gives the driver the wanted mode. */
  public void switchMode() throws SQLException {
    if (modes.mayBeStale() && !hasStarted && !modes.wanted().autoCommit() && !learnMode()) {
      // SQL may have switched auto-commit behind the driver's back, so the switch is sent anyway.
      modes.noteAutoCommit(true);
    }
    try {
      modes.apply();
    } catch (SQLException e) {
      // A driver that has noted the mode all the same would skip the next switch.
      if (connection.jdbc().getAutoCommit() != modes.actual().autoCommit()) {
        connection.markBroken();
      }
      throw e;
    }
  }

  /**
   * Finds out what the borrower's SQL has made of the mode. Returns false if it cannot, since that
   * SQL has left a transaction open.
   */
  private boolean learnMode() throws SQLException {
    if (mayBeRaw() && rules.isInRawTransaction().orElse(true)) {
      return false;
    }
    modes.refresh(isUnwrapped);
    wantMode();
    return true;
  }

  /** Returns whether {@link #change} sends nothing. */
  public boolean changesLocally() {
    return !modes.mayBeStale()
        && !hasStarted
        && !isUnwrapped
        && (dialect.has(Quirk.SWITCHES_COST_ROUND_TRIPS) || dialect.has(Quirk.SWITCHES_LOCALLY));
  }

  /** Changes the borrower's own level or access, as JDBC's setters do. */
  public void change(UnaryOperator<Mode> change) throws SQLException {
    session.touch();
    if (modes.mayBeStale() && !hasStarted) {
      learnMode();
    }
    Mode before = modes.borrowers();
    modes.setBorrowers(change.apply(before));
    wantMode();
    try {
      if (isSwitchDue() || hasStarted || modes.wanted().isolationName() == null) {
        modes.apply();
      }
    } catch (SQLException | RuntimeException e) {
      modes.setBorrowers(before);
      wantMode();
      throw e;
    }
  }

  // Statements

  /** Returns whether {@link #prepare} has anything to send ahead of {@code sql}. */
  public boolean needsPreparation(SqlTraits sql) {
    if (modes.differ() || session.areValuesDue()) {
      return true;
    } else if (control == Control.AUTO) {
      return !mayHaveBegun && session.pooler() == null && rules.needsBegin(modes.wanted());
    }
    return (!hasBegun && (xid != null || isBeginDue() || modes.mayBeStale()))
        || needsMarkBefore(sql);
  }

  private boolean isBeginDue() {
    TransactionPooler pooler = session.pooler();
    return pooler == null
        ? rules.needsBegin(modes.wanted())
        : pooler.needsBegin(modes.wanted()) || !session.values().isEmpty();
  }

  /** Returns whether, behind a pooler, {@code sql} needs settings or may leave something. */
  public boolean needsOwnTransaction(SqlTraits sql) {
    return isBeginDue() || (session.isResetAfter(sql) && !sql.has(Trait.RUNS_ALONE));
  }

  private boolean needsMarkBefore(SqlTraits sql) {
    return !isAutoCommit()
        && xid == null
        && implicitCommits.needsMarkBefore(sql, connection.dialect());
  }

  /** Sends what the borrower has asked for, ahead of its statement: values, mode and beginning. */
  public void prepare(SqlTraits sql) throws SQLException {
    if (session.areValuesDue()) {
      if (!dialect.has(Quirk.SWITCHES_COST_ROUND_TRIPS)) {
        // Outside the transaction, whose rollback would take them back.
        modes.switchTo(modes.actual().withAutoCommit(true));
      }
      session.setValues();
    }
    switchMode();
    if (control == Control.AUTO) {
      if (!mayHaveBegun && session.pooler() == null && rules.needsBegin(modes.wanted())) {
        session.holdsOwnState(Residue.INDIRECT);
        rules.begin(modes.wanted());
      }
      return;
    }
    if (xid != null && branch == null) {
      startBranch(xid);
    }
    // From here on there is something to roll back.
    hasStarted = true;
    if (!hasBegun && isBeginDue()) {
      sendBeginning();
    }
    hasBegun = true;
    if (needsMarkBefore(sql)) {
      implicitCommits.mark(connection.jdbc());
    }
  }

  private void startBranch(Xid id) throws SQLException {
    try {
      branch = new DriverBranch(connection.xaResource(), id);
    } finally {
      if (branch == null) {
        connection.markBroken();
      }
    }
  }

  /** Gives the transaction that is beginning its level and, behind a pooler, its settings. */
  public void sendBeginning() throws SQLException {
    TransactionPooler pooler = session.pooler();
    Mode mode = modes.wanted().withAutoCommit(false);
    if (pooler == null) {
      rules.begin(mode);
    } else {
      session.holdsOwnState(Residue.INDIRECT);
      pooler.begin(mode, session.values());
    }
  }

  /** Notes SQL that is about to run. */
  public void willRun(SqlTraits sql) {
    session.willRun(sql);
    if (control != Control.AUTO) {
      hasStarted = true;
      hasBegun = true;
      hasWritten |= !sql.claimsToRead();
    }
    if (!sql.kind().isOrdinary()) {
      askedReadOnly |= sql.has(Trait.ASKS_READ_ONLY);
      mayHaveBegun |= sql.has(Trait.OPENS_TRANSACTION) || sql.has(Trait.MAY_OPEN_TRANSACTION);
      mayHaveSetAutoCommit |= sql.has(Trait.SETS_AUTO_COMMIT);
      if (sql.residue().isAtLeast(Residue.OPAQUE) || sql.kind() == Kind.OTHER) {
        modes.sqlMayHaveChangedIt();
      }
    }
  }

  /** Notes a statement that has run, or failed with {@code failure}. */
  public void ran(SqlTraits sql, @Nullable SQLException failure) throws SQLException {
    if (!sql.kind().isOrdinary() && rules.isKnownToBeIdle()) {
      // As after a BEGIN or a COMMIT that has failed.
      mayHaveBegun = false;
      hasBegun = false;
    } else if (failure == null && sql.kind() == Kind.END_TRANSACTION) {
      mayHaveBegun &= sql.has(Trait.OPENS_TRANSACTION);
      hasBegun = false;
    } else if (failure == null && sql.kind() == Kind.ROLLBACK_TO) {
      rollbackOnlyCause = null;
    }
    if (!isAutoCommit()) {
      implicitCommits.ran(sql, failure);
    }
    session.ran(sql, control == Control.AUTO && !mayBeRaw());
  }

  /**
   * Returns whether a procedure that has just failed took earlier writes out of the transaction.
   */
  public boolean wasEndedByFailedCode() throws SQLException {
    return implicitCommits.wasEndedByFailedCode(connection);
  }

  /** Notes that the borrower has the driver's own connection. */
  public void willBeUnwrapped() {
    isUnwrapped = true;
    modes.sqlMayHaveChangedIt();
    session.willBeUnwrapped();
  }

  // Failures

  /** Notes that the database may have ended the transaction, which is checked before a commit. */
  public void suspect() {
    isSuspect = !isAutoCommit();
  }

  /** Lets nothing but a rollback follow. Returns false if that changes nothing. */
  public boolean setRollbackOnly(SQLException cause) {
    boolean isNews = control != Control.AUTO && rollbackOnlyCause == null;
    rollbackOnlyCause = isNews ? cause : rollbackOnlyCause;
    return isNews;
  }

  /** Returns why only a rollback may follow, if that is so. */
  public @Nullable SQLException rollbackOnlyCause() {
    return rollbackOnlyCause;
  }

  /** Returns whether a commit might store less than all of the work, unless {@link #checkAlive}. */
  public boolean needsCheck() throws SQLException {
    return (hasStarted || isUnwrapped)
        && (isSuspect
            || isUnwrapped
            || (hasWritten && dialect.has(Quirk.MAY_END_UNHEARD))
            || rules.isKnownToHaveFailed());
  }

  public void checkAlive() throws SQLException {
    rules.checkAlive(xid != null);
    isSuspect = false;
  }

  // The end

  /** Returns whether a commit or rollback has anything to tell the driver. */
  public boolean reachesDriver() {
    return hasStarted
        || isUnwrapped
        || (!modes.actual().autoCommit() && !dialect.has(Quirk.SWITCHES_COST_ROUND_TRIPS));
  }

  /** Returns the way to send the reset behind the borrow's last call, if there is one. */
  public @Nullable RidingReset riding() {
    return isUnwrapped || mayBeRaw() ? null : session.riding();
  }

  /** Has the reset follow the statement that is about to run, and returns whether one is due. */
  public boolean armReset(RidingReset riding) throws SQLException {
    if (riding.carriesMode() && (!session.values().isEmpty() || isBeginDue())) {
      session.holdsOwnState(Residue.INDIRECT);
    }
    Residue due = session.dueIfFree();
    boolean isNeeded = due != Residue.NONE || (riding.carriesMode() && modes.wanted().isReadOnly());
    if (isNeeded) {
      session.willRide();
      riding.arm(due, modes.wanted(), session.values());
    }
    return isNeeded;
  }

  /** Commits. If that ends the borrow, the reset goes in the same round trip. */
  public void commit(boolean endsBorrow) throws SQLException {
    TransactionPooler pooler = session.pooler();
    RidingReset riding = endsBorrow && hasStarted ? riding() : null;
    Residue due =
        riding != null || (pooler != null && hasStarted) ? session.dueIfFree() : Residue.NONE;
    if (branch != null) {
      resetAheadOfCommit();
      branch.commit();
      branch = null;
      rules.checkDurable(null);
    } else if (pooler != null && due != Residue.NONE) {
      pooler.commit(due);
      session.wasReset();
    } else if (riding != null && due != Residue.NONE) {
      session.willRide();
      riding.commit(due, modes.actual());
    } else {
      rules.commit();
      rules.checkDurable(null);
    }
  }

  /**
   * Behind a pooler, resets the session ahead of a commit or prepare that is not Sluice's to send.
   */
  public void resetAheadOfCommit() throws SQLException {
    TransactionPooler pooler = session.pooler();
    if (pooler != null && session.dueIfFree() != Residue.NONE) {
      pooler.resetBeforeCommit(session.dueIfFree());
    }
  }

  /** Behind a pooler, rolls back and resets the session. Returns false if there is no need. */
  public boolean rollBackAndReset() throws SQLException {
    TransactionPooler pooler = session.pooler();
    boolean isNeeded = pooler != null && session.dueIfFree() != Residue.NONE;
    if (pooler != null && isNeeded) {
      pooler.rollBack(session.dueIfFree());
      session.wasReset();
    }
    return isNeeded;
  }

  /** Returns why a rollback will leave writes stored, if Sluice can tell that without asking. */
  public @Nullable String whatStays() {
    return implicitCommits.whatStays();
  }

  /** Notes that a rollback follows, whose own failure can no longer be the transaction's. */
  public void beginRollback() {
    control = Control.HIDDEN;
  }

  /** Rolls back, and returns why writes stay stored in spite of that, if any do. */
  public @Nullable String rollBack(boolean endsBorrow) throws SQLException {
    // The database's own rollback has taken the mark with it.
    boolean wasUndone = rollbackOnlyCause != null && Failures.hasState(rollbackOnlyCause, "40");
    String committed = wasUndone ? null : implicitCommits.whatCodeCommitted(connection);
    RidingReset riding = endsBorrow && hasStarted ? riding() : null;
    String left = null;
    boolean isDone = hasStarted && rollBackAndReset();
    if (branch != null) {
      branch.rollback();
      branch = null;
      left = hasWritten ? rules.whatRollbackLeft() : null;
    } else if (riding != null && !isDone && session.dueIfFree() != Residue.NONE) {
      Residue due = session.dueIfFree();
      session.willRide();
      left = riding.rollBack(due, modes.actual());
    } else if (!isDone) {
      left = rules.rollBack(hasWritten);
    }
    return committed != null ? committed : left;
  }

  /** Prepares the branch, unless it had nothing to commit and is then done. */
  public void prepareBranch() throws SQLException {
    DriverBranch open = Objects.requireNonNull(branch);
    resetAheadOfCommit();
    open.prepare(connection.jdbc().isReadOnly());
    branch = open.isPrepared() ? open : null;
    control = open.isPrepared() ? Control.PREPARED : control;
  }

  /** Runs the second phase. */
  public void finishBranch(boolean commits) throws SQLException {
    DriverBranch prepared = Objects.requireNonNull(branch);
    if (commits) {
      prepared.commit();
      rules.checkDurable(null);
    } else {
      prepared.rollback();
    }
    branch = null;
  }

  /** Forgets the transaction that has ended, and hands the next one to {@code next}. */
  public void ended(Control next) {
    if (xid != null && hasStarted) {
      // A driver switches auto-commit by itself around an XA branch, and not always back.
      try {
        modes.noteAutoCommit(connection.jdbc().getAutoCommit());
      } catch (SQLException e) {
        connection.markBroken();
      }
    }
    hasStarted = false;
    hasBegun = false;
    hasWritten = false;
    isSuspect = false;
    rollbackOnlyCause = null;
    implicitCommits.clear();
    session.transactionEnded();
    enter(next, TxOptions.DEFAULT, null);
  }

  // Between borrowers

  /** Notes the outcome of a reset that has ridden, before the connection is used again. */
  public void finishRidingReset() {
    boolean hadRidden = session.hasRidden();
    if (!session.finishRidingReset()) {
      // It may have stopped anywhere.
      mayHaveBegun = true;
    } else if (hadRidden) {
      modes.sessionWasReset();
    }
  }

  boolean hasPreparedBranch() {
    return branch != null && branch.isPrepared();
  }

  /** Returns whether the borrower may have left a transaction open. */
  boolean mayBeOpen() {
    return branch != null || hasStarted || mayBeRaw() || isUnwrapped;
  }

  /** Rolls back whatever is open, however it was begun. */
  void rollBackAnything() throws SQLException {
    if (branch != null) {
      branch.rollback();
      branch = null;
    } else if (mayBeOpen() && session.pooler() != null && rules.isInRawTransaction().orElse(true)) {
      Objects.requireNonNull(session.pooler()).rollBack(Residue.SETTINGS);
    } else if (!connection.jdbc().getAutoCommit()) {
      connection.jdbc().rollback();
    }
    if ((mayBeRaw() || isUnwrapped) && rules.isInRawTransaction().orElse(mayBeRaw())) {
      dialect.execute("rollback");
    }
  }

  /** Rolls back what the borrower has left open, and finds out the mode that it has left. */
  void tidyUp() throws SQLException {
    rollBackAnything();
    if (isUnwrapped) {
      modes.refresh(true);
    }
    modes.wantUsual();
    if (mayBeRaw()) {
      // SQL may have switched it off behind the driver's back.
      modes.noteAutoCommit(false);
    }
    if (mayBeRaw() || isUnwrapped) {
      modes.apply();
    }
    if (session.pooler() == null && rules.needsBegin(modes.wanted())) {
      session.holdsOwnState(Residue.INDIRECT);
    }
  }

  /** Drops what is known of a borrower that has gone. */
  void forgetBorrower() {
    isUnwrapped = false;
    mayHaveBegun = false;
    mayHaveSetAutoCommit = false;
    askedReadOnly = false;
    modes.wantUsual();
    session.transactionEnded();
  }
}
