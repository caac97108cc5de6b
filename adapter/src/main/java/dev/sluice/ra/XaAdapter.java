package dev.sluice.ra;

import dev.sluice.internal.base.Failures;
import dev.sluice.internal.connection.XaFailures;
import dev.sluice.internal.connection.Xids;
import dev.sluice.internal.jta.Branch;
import dev.sluice.internal.jta.Recovery;
import dev.sluice.internal.jta.TwoPhaseCommit;
import java.sql.SQLException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A managed connection's one lasting XA resource, whichever connection or recovery is behind it.
 */
final class XaAdapter implements XAResource {
  private final SluiceManagedConnection connection;

  /** The last one-phase commit that got no answer, of which the database has nothing to forget. */
  private volatile @Nullable Xid unanswered;

  XaAdapter(SluiceManagedConnection connection) {
    this.connection = connection;
  }

  /** Returns that branch, even if it has ended. */
  private @Nullable Branch branch(Xid xid) {
    return connection.enlistment() instanceof Branch branch && branch.isFor(xid) ? branch : null;
  }

  private Branch openBranch(Xid xid) throws XAException {
    Branch branch = branch(xid);
    if (branch == null || !branch.isOpen()) {
      throw XaFailures.of(
          XAException.XA_RBROLLBACK,
          connection.pool().name().prefix() + "this branch has already been rolled back.",
          null);
    }
    return branch;
  }

  @Override
  public void start(Xid xid, int flags) throws XAException {
    try {
      connection.poolEntry().enlist(xid);
    } catch (SQLException e) {
      throw XaFailures.of(XAException.XAER_OUTSIDE, e.getMessage(), e);
    }
  }

  /** Does nothing: the transaction's later handles go on using the branch without the server. */
  @Override
  public void end(Xid xid, int flags) {}

  @Override
  public int prepare(Xid xid) throws XAException {
    try {
      return openBranch(xid).prepare() ? XA_OK : XA_RDONLY;
    } catch (SQLException e) {
      throw rolledBack(e);
    }
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    Branch branch = branch(xid);
    if (onePhase) {
      commitInOnePhase(openBranch(xid), xid);
    } else if (branch != null && branch.isOpen()) {
      branch.commitPrepared();
    } else {
      connection.recovery().commit(xid, null);
    }
  }

  private void commitInOnePhase(Branch branch, Xid xid) throws XAException {
    try {
      TwoPhaseCommit.commitInOnePhase(branch);
    } catch (SQLException e) {
      XAException drivers = XaFailures.behind(e);
      if (drivers != null && XaFailures.isHeuristic(drivers)) {
        throw XaFailures.of(drivers.errorCode, e.getMessage(), e);
      } else if (Failures.isOutcomeUnknown(e)) {
        unanswered = xid;
        throw XaFailures.of(XAException.XA_HEURHAZ, e.getMessage(), e);
      }
      throw rolledBack(e);
    }
  }

  private static XAException rolledBack(SQLException e) {
    return XaFailures.of(
        Failures.hasState(e, "23") ? XAException.XA_RBINTEGRITY : XAException.XA_RBROLLBACK,
        e.getMessage(),
        e);
  }

  @Override
  public void rollback(Xid xid) throws XAException {
    Branch branch = branch(xid);
    if (branch != null) {
      branch.rollBackBranch();
    } else if (isXa()) {
      connection.recovery().rollback(xid);
    }
  }

  /** A server may ask local pools too. */
  private boolean isXa() {
    return connection.pool().settings().xa();
  }

  /** Gives the whole list at the start of the scan. */
  @Override
  public Xid[] recover(int flags) throws XAException {
    if (!isXa() || (flags & TMSTARTRSCAN) == 0) {
      return new Xid[0];
    }
    Recovery recovery = connection.recovery();
    return recovery.list().stream()
        .filter(xid -> connection.profile().leavesToServer(xid, recovery))
        .toArray(Xid[]::new);
  }

  @Override
  public void forget(Xid xid) throws XAException {
    Xid lost = unanswered;
    if (isXa() && (lost == null || !Xids.same(lost, xid))) {
      connection.recovery().forget(xid);
    }
  }

  /** Identity, so that the server never joins two connections into one branch. */
  @Override
  public boolean isSameRM(XAResource other) {
    return other == this;
  }

  @Override
  public int getTransactionTimeout() {
    return 0;
  }

  @Override
  public boolean setTransactionTimeout(int seconds) {
    return false;
  }
}
