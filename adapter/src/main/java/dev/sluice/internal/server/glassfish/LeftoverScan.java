package dev.sluice.internal.server.glassfish;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.connection.Dialects;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.connection.Xids;
import dev.sluice.internal.jta.Recovery;
import dev.sluice.internal.pool.Pool;
import java.lang.ref.WeakReference;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Logger;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;

/** Finishes, in the background, the branches that earlier runs have left in one pool's database. */
final class LeftoverScan {
  private static final Logger LOG = Logger.getLogger("dev.sluice");
  private static final long FIRST_PAUSE = TimeUnit.SECONDS.toNanos(1);
  private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(30);

  /** A prepare that was on its way at the crash may arrive after the first look. */
  private static final long SECOND_LOOK = TimeUnit.SECONDS.toNanos(10);

  private final Scheduler scheduler;
  private final EarlierRuns earlier;
  private final JdbcCall<Lender> pool;
  private final AtomicBoolean hasBegun = new AtomicBoolean();

  /** The latest caller's, which may be the only one with the driver. */
  private volatile WeakReference<ClassLoader> callers = new WeakReference<>(null);

  // Only the try that is running uses these, and it schedules the next.
  private final Set<String> leftToAPerson = new HashSet<>();
  private long pause = FIRST_PAUSE;
  private boolean hasLooked;

  LeftoverScan(Scheduler scheduler, EarlierRuns earlier, JdbcCall<Lender> pool) {
    this.scheduler = scheduler;
    this.earlier = earlier;
    this.pool = pool;
  }

  /** Begins, unless it has, and notes where the caller would find the driver. */
  void offer() {
    ClassLoader loader = Dialer.callersLoader();
    if (!callers.refersTo(loader)) {
      callers = new WeakReference<>(loader);
    }
    if (!hasBegun.get() && hasBegun.compareAndSet(false, true)) {
      scheduler.executeAfter(0, this::look);
    }
  }

  private void look() {
    if (scheduler.isStopped()) {
      return;
    }
    try {
      Lender lender = pool.call();
      Settings settings = lender.pool().settings();
      if (!settings.xa() || Dialects.at(settings.url()).endsWithThisJvm(settings.url())) {
        return;
      }
      earlier.appeared(settings);
      finishAll(lender);
      if (!hasLooked) {
        hasLooked = true;
        scheduler.executeAfter(SECOND_LOOK, this::look);
      } else if (leftToAPerson.isEmpty()) {
        earlier.cleared(settings);
      }
    } catch (SQLException | XAException | RuntimeException e) {
      if (!(e instanceof XAException xa && Recovery.isFinal(xa))) {
        tryAgain(e);
      }
    }
  }

  private void tryAgain(Exception failure) {
    if (pause == FIRST_PAUSE) {
      LOG.warning(
          "XA recovery will try again, and any prepared branch holds its locks until then. "
              + failure.getMessage());
    }
    long wait = pause;
    pause = Math.min(2 * pause, LONGEST_PAUSE);
    scheduler.executeAfter(wait, this::look);
  }

  private void finishAll(Lender lender) throws XAException {
    Recovery recovery =
        new Recovery(
            lender,
            null,
            Objects.requireNonNullElse(callers.get(), LeftoverScan.class.getClassLoader()));
    XAException failure = null;
    for (Xid xid : recovery.listOnce()) {
      try {
        if (!leftToAPerson.contains(Xids.describe(xid))) {
          finish(xid, recovery, lender.pool());
        }
      } catch (XAException e) {
        if (Recovery.isFinal(e)) {
          leftToAPerson.add(Xids.describe(xid));
        } else {
          // The others need not wait for it.
          failure = e;
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  private void finish(Xid xid, Recovery recovery, Pool where) throws XAException {
    EarlierRuns.Outcome outcome = earlier.outcomeOf(xid);
    boolean commit = outcome == EarlierRuns.Outcome.COMMITTED;
    if (leave(xid, outcome, recovery)) {
      leftToAPerson.add(Xids.describe(xid));
    } else if ((commit || outcome == EarlierRuns.Outcome.ROLLED_BACK)
        && recovery.finish(xid, commit)) {
      LOG.info(
          "%sXA recovery has %s %s."
              .formatted(
                  where.name().prefix(), commit ? "committed" : "rolled back", Xids.describe(xid)));
    }
  }

  /** Warns of a branch if its outcome is in doubt, and returns whether it is. */
  static boolean leave(Xid xid, EarlierRuns.Outcome outcome, Recovery recovery) {
    if (outcome.doubt != null) {
      recovery.warn(
          "%s stays prepared, with its locks: %s. See what the transaction's other resources have stored, and finish it by hand to match."
              .formatted(Xids.describe(xid), outcome.doubt));
    }
    return outcome.doubt != null;
  }
}
