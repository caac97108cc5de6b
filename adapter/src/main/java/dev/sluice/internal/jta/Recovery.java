package dev.sluice.internal.jta;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.connection.PhysicalConnection;
import dev.sluice.internal.connection.XaFailures;
import dev.sluice.internal.connection.Xids;
import dev.sluice.internal.dialect.HostList;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.pool.Pool;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** Lists and finishes prepared XA branches that no borrow holds. Each try logs in afresh. */
public final class Recovery {
  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long BACKGROUND_PAUSE = TimeUnit.SECONDS.toNanos(1);
  private static final long WARN_EVERY = TimeUnit.SECONDS.toNanos(30);

  private final Lender lender;
  private final Pool pool;

  /** Leads to the database that has the branches, even once the pool's url has changed. */
  private final Dialer dialer;

  private final @Nullable Credentials login;

  /** Kept for the tries in the background, since the driver may be the application's own. */
  private final ClassLoader callers;

  /** A failure that another try would only repeat. Its code is the one for the manager. */
  private static final class Verdict extends XAException {
    private static final long serialVersionUID = 1L;

    Verdict(int code, String message, @Nullable Throwable cause) {
      super(message);
      errorCode = code;
      initCause(cause);
    }
  }

  public Recovery(Lender lender, @Nullable Credentials login, ClassLoader callers) {
    this(lender, lender.pool.dialer(), login, callers);
  }

  public Recovery(Lender lender, Dialer dialer, @Nullable Credentials login, ClassLoader callers) {
    this.dialer = dialer;
    this.lender = lender;
    this.pool = lender.pool;
    this.login = login;
    this.callers = callers;
  }

  private interface Job<T> {
    T run(PhysicalConnection connection) throws SQLException, XAException;
  }

  private <T> T onNewLogin(Job<T> job) throws XAException {
    try {
      PhysicalConnection connection =
          pool.lifecycle().loginAside(dialer, login, callers, Deadline.NONE);
      try {
        if (pool.connectTimeout() > 0) {
          connection.dialect().cancels().limitWaits(pool.connectTimeout());
        }
        HostList hosts = dialer.hosts();
        if (hosts.urls().size() > 1
            && hosts.wanted() != HostList.Wanted.STANDBY_IF_ANY
            && !connection.cluster().takesWrites()) {
          // A branch that it does not list may yet be on its way there.
          throw pool.name()
              .failure("only a standby answers, and it cannot finish an XA branch.", "08001");
        }
        return job.run(connection);
      } finally {
        connection.close(pool.connectTimeout());
      }
    } catch (SQLException e) {
      throw XaFailures.of(XAException.XAER_RMFAIL, e.getMessage(), e);
    }
  }

  /**
   * Lists the prepared branches, and waits for a database that is down. Were this to fail, a server
   * might commit the other databases' branches, forget its decision, and later roll this one back.
   */
  public List<Xid> list() throws XAException {
    Deadline end = Deadline.in(Durations.nanos(pool.settings().recoveryWait()));
    // A password that is being rotated is wrong for a moment.
    Deadline patience = Deadline.in(Math.max(PAUSE, Math.min(pool.connectTimeout(), 8 * PAUSE)));
    for (long warned = System.nanoTime() - WARN_EVERY; ; ) {
      try {
        return listOnce();
      } catch (Verdict e) {
        throw e;
      } catch (XAException e) {
        if (e.getCause() instanceof SQLException failure && Dialer.isLasting(failure)) {
          if (patience.isOver()) {
            throw cannotList(failure);
          }
        } else if (System.nanoTime() - warned >= WARN_EVERY) {
          warned = System.nanoTime();
          warn(
              "XA recovery is waiting for the database, and new XA transactions may wait with it. "
                  + e.getMessage());
        }
        pauseOrGiveUp(end, e);
      }
    }
  }

  /** Lists the prepared branches in one try. */
  public List<Xid> listOnce() throws XAException {
    return onNewLogin(this::listOn);
  }

  /** Returns whether another try would only repeat {@code failure}, which has been logged. */
  public static boolean isFinal(XAException failure) {
    return failure instanceof Verdict;
  }

  private List<Xid> listOn(PhysicalConnection connection) throws SQLException, XAException {
    try {
      return Xids.prepared(connection.xaResource());
    } catch (XAException e) {
      throw isAlive(connection, e) ? cannotList(XaFailures.toSql(e)) : e;
    }
  }

  private boolean isAlive(PhysicalConnection connection, XAException after) {
    boolean saysLost =
        after.getCause() instanceof SQLException cause
            ? connection.isLostAfter(cause)
            : after.errorCode == XAException.XAER_RMFAIL;
    return !saysLost
        && connection.answers(Deadline.in(pool.connectTimeout()), pool.connectTimeout());
  }

  private Verdict cannotList(SQLException cause) {
    return verdict(
        XAException.XAER_RMERR,
        "XA recovery cannot list this database's prepared branches, and will not try again: %s. Finish any that it has by hand, as their other databases were, before you mend that and restart."
            .formatted(cause.getMessage()),
        cause);
  }

  private Verdict verdict(int code, String message, @Nullable Throwable cause) {
    warn(message);
    return new Verdict(code, pool.name().prefix() + message, cause);
  }

  private void warn(String message) {
    pool.listener().warned(message, null);
  }

  /**
   * Commits, trying for {@code connectTimeout}. After that the server is told to try again.
   *
   * @param refusal the answer to an earlier try, so that a missing branch was not committed by that
   */
  public void commit(Xid xid, @Nullable XAException refusal) throws XAException {
    Deadline end = Deadline.in(Math.max(PAUSE, pool.connectTimeout()));
    while (true) {
      try {
        if (!finish(xid, true) && refusal != null) {
          throw gone(xid, refusal);
        }
        return;
      } catch (Verdict e) {
        throw e;
      } catch (XAException e) {
        if (end.endedWait()) {
          // A server may wait a minute between tries, and the branch holds its locks till then.
          finishLater(xid, true, Deadline.in(1));
        }
        pauseOrGiveUp(end, e);
      }
    }
  }

  /** Returns the outcome of a branch whose commit was refused, and that is no longer prepared. */
  private Verdict gone(Xid xid, XAException refusal) {
    return XaFailures.isRollback(refusal)
        ? verdict(
            XAException.XAER_RMERR,
            "the database could not commit %s, and has rolled it back. Check the data."
                .formatted(Xids.describe(xid)),
            refusal)
        : verdict(
            XAException.XA_HEURHAZ,
            "%s had gone before its commit: someone else finished it. Check the data."
                .formatted(Xids.describe(xid)),
            refusal);
  }

  /** Rolls back now if it can, and else once the database is back. */
  public void rollback(Xid xid) throws XAException {
    try {
      finish(xid, false);
    } catch (Verdict e) {
      throw e;
    } catch (XAException e) {
      rollBackLater(xid);
    }
  }

  /** Has the database forget a branch that it decided by itself. */
  public void forget(Xid xid) throws XAException {
    onNewLogin(
        connection -> {
          try {
            connection.xaResource().forget(xid);
          } catch (XAException e) {
            // A hazard that Sluice reported is none that the database knows of.
            if (e.errorCode != XAException.XAER_NOTA) {
              throw e;
            }
          }
          return true;
        });
  }

  /**
   * Watches for {@code connectTimeout} for a branch whose prepare got no answer, and may yet run.
   */
  void rollBackIfPrepared(Xid xid) {
    finishLater(xid, false, Deadline.in(Math.max(BACKGROUND_PAUSE, pool.connectTimeout())));
  }

  void rollBackLater(Xid xid) {
    finishLater(xid, false, Deadline.in(1));
  }

  /** Keeps trying in one background loop, however often it is asked, until the database is back. */
  private void finishLater(Xid xid, boolean commit, Deadline mayAppearUntil) {
    String chore = (commit ? "commit of " : "rollback of ") + Xids.describe(xid);
    if (lender.branchesInDoubt.add(chore)) {
      tryLater(chore, () -> finish(xid, commit) || mayAppearUntil.isOver(), false);
    }
  }

  private interface Try {
    boolean isDone() throws XAException;
  }

  private void tryLater(String chore, Try attempt, boolean hasWarned) {
    pool.scheduler()
        .executeAfter(
            BACKGROUND_PAUSE,
            () -> {
              try {
                if (!attempt.isDone()) {
                  tryLater(chore, attempt, hasWarned);
                  return;
                }
              } catch (Verdict | RuntimeException e) {
                // Trying again would not help.
              } catch (XAException e) {
                if (!hasWarned) {
                  warn(
                      "the %s is tried again each second. The branch holds its locks until then. %s"
                          .formatted(chore, e.getMessage()));
                }
                tryLater(chore, attempt, true);
                return;
              }
              lender.branchesInDoubt.remove(chore);
            });
  }

  /** Tries once. Returns false if the database no longer lists it, as after a lost answer. */
  public boolean finish(Xid xid, boolean commit) throws XAException {
    try {
      return onNewLogin(connection -> finishOn(connection, xid, commit));
    } catch (XAException e) {
      // A new url or password may be the only way to it. But that may be another database, so
      // its not listing the branch proves nothing.
      Recovery there = new Recovery(lender, login, callers);
      if (!(e instanceof Verdict)
          && there.dialer != dialer
          && there.onNewLogin(other -> there.finishOn(other, xid, commit))) {
        return true;
      }
      throw e;
    }
  }

  private boolean finishOn(PhysicalConnection connection, Xid xid, boolean commit)
      throws SQLException, XAException {
    if (commit && connection.dialect().has(Quirk.LOSES_PREPARED_BRANCHES)) {
      throw verdict(
          XAException.XA_HEURHAZ,
          "this database loses a prepared branch with its connection.",
          null);
    }
    XAResource resource = connection.xaResource();
    boolean isListed = false;
    try {
      isListed = Xids.isListed(resource, xid);
      if (isListed && commit) {
        connection.session().writes().begin();
        resource.commit(xid, false);
        connection.session().writes().end();
        // The branch's own settings may have had no replicas.
        pool.writers().committed();
      } else if (isListed) {
        resource.rollback(xid);
      }
      return isListed;
    } catch (XAException e) {
      if (XaFailures.isHeuristic(e)) {
        throw verdict(
            e.errorCode, "the database has decided " + Xids.describe(xid) + " by itself.", e);
      } else if (e.getCause() instanceof SQLException cause && Dialer.isLasting(cause)) {
        if (!isListed || Xids.isListed(resource, xid)) {
          throw verdict(
              XAException.XAER_RMFAIL,
              "%s cannot be %s, and holds its locks until you finish it by hand: %s"
                  .formatted(
                      Xids.describe(xid), commit ? "committed" : "rolled back", cause.getMessage()),
              e);
        }
      } else if (!isListed || Xids.isListed(resource, xid)) {
        throw e;
      }
      // It has gone: by a try of the server's or Sluice's own beside this one, or by a rollback.
      if (commit && XaFailures.isRollback(e) && !connection.dialect().hadNothingToCommit(e)) {
        throw gone(xid, e);
      }
      return true;
    }
  }

  /** Whatever code the driver gave, giving up is XAER_RMFAIL, so that the server tries again. */
  private void pauseOrGiveUp(Deadline end, XAException last) throws XAException {
    if (end.endedWait() || pool.scheduler().isStopped()) {
      throw XaFailures.of(XAException.XAER_RMFAIL, last.getMessage(), last);
    }
    // Nothing signals that a database is back.
    LockSupport.parkNanos(PAUSE);
  }
}
