package dev.sluice.internal.jta;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.borrow.Borrow;
import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.borrow.Demarcation;
import dev.sluice.internal.borrow.Enlistment;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.connection.XaFailures;
import java.sql.SQLException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** A pool entry's part in one XA transaction. */
public final class Branch extends Enlistment {
  private final Xid xid;
  final TwoPhaseCommit twoPhases;

  /** Changed under its borrow's lock. It stays true if the borrow ends first. */
  private boolean prepared;

  public Branch(Lender lender, @Nullable Borrow holder, Coordinator coordinator, Xid xid) {
    super(lender, holder, coordinator);
    this.xid = xid;
    twoPhases = TwoPhaseCommit.joinedBy(this);
  }

  @Override
  public Xid xid() {
    return xid;
  }

  private static Recovery recovery(Borrow joined) {
    return new Recovery(joined.lender, joined.dialer(), joined.login, Dialer.callersLoader());
  }

  /**
   * Prepares, or rolls back and throws.
   *
   * @return false if the branch had nothing to commit, and is done
   */
  public boolean prepare() throws SQLException {
    Borrow joined = borrowOrFinish();
    if (joined == null) {
      return false;
    }
    boolean mayBePrepared = true;
    try {
      mayBePrepared = vote(joined);
      return mayBePrepared;
    } catch (SQLException e) {
      mayBePrepared = Failures.isOutcomeUnknown(e);
      throw e;
    } finally {
      if (!mayBePrepared) {
        twoPhases.finished(this);
      }
    }
  }

  private boolean vote(Borrow joined) throws SQLException {
    try {
      twoPhases.beforePrepare(this);
    } catch (SQLException refusal) {
      rollback();
      throw refusal;
    }
    joined.lock();
    try {
      return prepareOn(joined);
    } finally {
      joined.unlock();
    }
  }

  @GuardedBy("joined")
  private boolean prepareOn(Borrow joined) throws SQLException {
    try {
      prepared = toCommit(joined).prepare();
      return prepared;
    } catch (SQLException e) {
      if (Failures.isOutcomeUnknown(e)) {
        // The database may have prepared it, and would hold its locks until the next recovery.
        recovery(joined).rollBackIfPrepared(xid);
      }
      throw typed(e, joined);
    } finally {
      if (!prepared) {
        finish(joined);
      }
    }
  }

  /** Commits the prepared branch, on a new login if its own connection has died. */
  public void commitPrepared() throws XAException {
    twoPhases.committing();
    try {
      commitOrRecover();
    } catch (XAException | RuntimeException e) {
      twoPhases.leftPrepared();
      throw e;
    }
    twoPhases.finished(this);
  }

  private void commitOrRecover() throws XAException {
    Borrow joined = borrow();
    Answer answer = joined == null ? null : finishPrepared(joined, true);
    if (joined == null || answer == null) {
      throw XaFailures.of(
          XAException.XAER_PROTO,
          lender.pool.name().prefix() + "this branch is not prepared.",
          null);
    } else if (!answer.isDone) {
      recovery(joined).commit(xid, answer.refusal);
    }
  }

  /** Rolls back from any thread, whatever the branch is doing or has come to by then. */
  public void rollBackBranch() throws XAException {
    Borrow joined = borrowOrFinish();
    if (joined == null || !isOpen()) {
      return;
    }
    Answer answer;
    joined.seize();
    try {
      answer = finishPrepared(joined, false);
      if (answer == null) {
        rollback();
      }
    } finally {
      joined.unlock();
    }
    if (answer != null && answer.isDone) {
      twoPhases.finished(this);
    } else if (answer != null) {
      recovery(joined).rollBackLater(xid);
    }
  }

  /** What the branch's own connection said. Without a refusal, it may yet have obeyed. */
  private record Answer(boolean isDone, @Nullable XAException refusal) {}

  /** Returns null if it is not prepared, and throws if the database has decided it by itself. */
  private @Nullable Answer finishPrepared(Borrow joined, boolean commit) throws XAException {
    joined.lock();
    try {
      if (!prepared) {
        return null;
      }
      prepared = false;
      try {
        Demarcation transaction = toComplete(joined);
        if (transaction != null) {
          transaction.finishPrepared(commit);
        }
        return new Answer(transaction != null, null);
      } catch (SQLException e) {
        XAException drivers = XaFailures.behind(e);
        if (drivers != null && XaFailures.isHeuristic(drivers)) {
          throw drivers;
        }
        return new Answer(false, Failures.isOutcomeUnknown(e) ? null : drivers);
      } finally {
        finish(joined);
      }
    } finally {
      joined.unlock();
    }
  }
}
