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
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.transaction.xa.XAException;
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
      dialer.checkNotRefused(login, callers);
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
    } catch (SQLException | RuntimeException e) {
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
      throw cannotList(refusal(connection, e));
    }
  }

  /** Returns why the database will not list its branches for this user, if it will not. */
  Optional<SQLException> refusalToList() throws XAException {
    return onNewLogin(
        connection -> {
          try {
            Xids.prepared(connection.xaResource());
            return Optional.empty();
          } catch (XAException e) {
            return Optional.of(refusal(connection, e));
          }
        });
  }

  /**
   * Returns the database's refusal behind {@code failure}, or throws that if the session is lost.
   */
  private SQLException refusal(PhysicalConnection connection, XAException failure)
      throws XAException {
    boolean saysLost =
        failure.getCause() instanceof SQLException cause
            ? connection.isLostAfter(cause)
            : failure.errorCode == XAException.XAER_RMFAIL;
    if (saysLost
        || !connection.answers(Deadline.in(pool.connectTimeout()), pool.connectTimeout())) {
      throw failure;
    }
    return XaFailures.toSql(failure);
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

  /** Logs a warning about the pool. */
  public void warn(String message) {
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

  /** Commits now if it can, and else in the background. */
  public void commitSoon(Xid xid) {
    try {
      finish(xid, true);
    } catch (XAException e) {
      if (!isFinal(e)) {
        finishLater(xid, true, Deadline.in(1));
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
              } catch (Verdict e) {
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
    Listing before = lookFor(connection, xid);
    if (before == Listing.ABSENT) {
      return false;
    }
    try {
      if (commit) {
        connection.session().writes().begin();
        connection.xaResource().commit(xid, false);
        connection.session().writes().end();
        // The branch's own settings may have had no replicas.
        pool.writers().committed();
      } else {
        connection.xaResource().rollback(xid);
      }
      return true;
    } catch (XAException e) {
      if (XaFailures.isHeuristic(e)) {
        throw verdict(
            e.errorCode, "the database has decided " + Xids.describe(xid) + " by itself.", e);
      } else if (before == Listing.REFUSED && e.errorCode == XAException.XAER_NOTA) {
        if (commit) {
          warn(
              "the database does not know %s, so an earlier try has probably committed it. Check by hand that it is not still prepared, since this user may not list branches."
                  .formatted(Xids.describe(xid)));
        }
        return false;
      } else if (lookFor(connection, xid) != Listing.ABSENT) {
        throw e.getCause() instanceof SQLException cause && Dialer.isLasting(cause)
            ? verdict(
                XAException.XAER_RMFAIL,
                "%s cannot be %s, and holds its locks until you finish it by hand: %s"
                    .formatted(
                        Xids.describe(xid),
                        commit ? "committed" : "rolled back",
                        cause.getMessage()),
                e)
            : e;
      }
      // It has gone: by a try of the server's or Sluice's own beside this one, or by a rollback.
      if (commit && XaFailures.isRollback(e) && !connection.dialect().hadNothingToCommit(e)) {
        throw gone(xid, e);
      }
      return true;
    }
  }

  /** What the database's list of prepared branches says of one. */
  private enum Listing {
    PRESENT,
    ABSENT,
    /** The user may not see the list, though it may still finish a branch whose id it knows. */
    REFUSED
  }

  private Listing lookFor(PhysicalConnection connection, Xid xid) throws SQLException, XAException {
    try {
      return Xids.isListed(connection.xaResource(), xid) ? Listing.PRESENT : Listing.ABSENT;
    } catch (XAException e) {
      refusal(connection, e);
      return Listing.REFUSED;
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
