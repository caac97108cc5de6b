package dev.sluice.internal.connection;

import dev.sluice.internal.base.Failures;
import java.sql.SQLException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * An XA branch as the driver sees it. It ends only at prepare, commit or rollback, since drivers
 * cannot suspend or rejoin. Failures are judged by the SQLException behind them, where there is
 * one.
 */
public final class DriverBranch {
  private enum State {
    ACTIVE,
    ENDED,
    PREPARED,
    DONE
  }

  private interface XaAction {
    void run() throws XAException;
  }

  private final XAResource resource;
  private final Xid xid;
  private State state = State.ACTIVE;

  DriverBranch(XAResource resource, Xid xid) throws SQLException {
    this.resource = resource;
    this.xid = xid;
    xa(() -> resource.start(xid, XAResource.TMNOFLAGS));
  }

  private static void xa(XaAction action) throws SQLException {
    try {
      action.run();
    } catch (XAException e) {
      throw XaFailures.toSql(e);
    } catch (RuntimeException e) {
      // Nobody knows how far the driver has got, so the branch may be prepared or committed.
      throw new SQLException(e.toString(), "08007", e);
    }
  }

  private void end() throws SQLException {
    if (state == State.ACTIVE) {
      state = State.ENDED;
      xa(() -> resource.end(xid, XAResource.TMSUCCESS));
    }
  }

  public boolean isPrepared() {
    return state == State.PREPARED;
  }

  /**
   * Prepares it, unless it had nothing to commit. A driver may prepare and yet vote read-only,
   * merely because the connection {@code isFlaggedReadOnly}.
   */
  public void prepare(boolean isFlaggedReadOnly) throws SQLException {
    end();
    xa(
        () ->
            state =
                resource.prepare(xid) == XAResource.XA_OK || (isFlaggedReadOnly && mayBeListed())
                    ? State.PREPARED
                    : State.DONE);
  }

  private boolean mayBeListed() {
    try {
      return Xids.isListed(resource, xid);
    } catch (XAException cannotTell) {
      return true;
    }
  }

  public void commit() throws SQLException {
    end();
    xa(() -> resource.commit(xid, !isPrepared()));
    state = State.DONE;
  }

  public void rollback() throws SQLException {
    if (state == State.DONE) {
      return;
    }
    try {
      end();
    } catch (SQLException e) {
      // A branch that can only roll back says so as it ends.
      if (!Failures.hasState(e, "40")) {
        throw e;
      }
    }
    xa(() -> resource.rollback(xid));
    state = State.DONE;
  }
}
