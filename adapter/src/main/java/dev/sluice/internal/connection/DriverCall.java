package dev.sluice.internal.connection;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.dialect.CancelRules;
import dev.sluice.internal.dialect.Quirk;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One call into the driver, and the means to stop it from outside: cancel first, then abort. The
 * caller moves it to DONE; workers and the timer make the other moves, each by compare-and-set, so
 * that neither a cancel nor an abort can reach the connection's next call.
 */
public final class DriverCall {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  /** A cancel that overtakes its statement does nothing, so it is sent again. */
  private static final long RESEND = Deadline.GRACE / 3;

  private static final AtomicReferenceFieldUpdater<DriverCall, State> STATE =
      AtomicReferenceFieldUpdater.newUpdater(DriverCall.class, State.class, "state");

  private enum State {
    RUNNING,
    CANCELLING,
    CANCELLED,
    ABORTED,
    DONE
  }

  private final Scheduler scheduler;
  private final PhysicalConnection connection;
  private final @Nullable Statement statement;
  final Deadline deadline;

  /** The call that this one runs inside, if any. */
  final @Nullable DriverCall outer;

  private final Thread caller = Thread.currentThread();

  /** False if the caller's interrupt flag was already set, which plain JDBC code may rely on. */
  private final boolean interruptible;

  private volatile @Nullable State state;
  private volatile boolean stopped;
  private volatile boolean interrupted;

  @GuardedBy("this")
  private boolean sentInterrupt;

  @GuardedBy("this")
  private boolean abortIsDue;

  @GuardedBy("this")
  private boolean hasReturned;

  // The caller's own.

  private @Nullable Runnable stopListening;
  private boolean gaveUpRows;
  private int previousWaits = CancelRules.UNCHANGED;

  /** Without a {@code statement}, as for a commit, the call cannot be cancelled, only aborted. */
  DriverCall(
      Scheduler scheduler,
      PhysicalConnection connection,
      @Nullable Statement statement,
      Deadline deadline,
      @Nullable DriverCall outer) {
    this.deadline = deadline;
    this.outer = outer;
    this.scheduler = scheduler;
    this.connection = connection;
    this.statement = statement;
    // Without the fence of a volatile write: no other thread has it yet.
    STATE.lazySet(this, State.RUNNING);
    interruptible = statement != null && !caller.isInterrupted();
  }

  /** Starts to watch the deadline. The caller calls this before the driver. */
  void begin(DeadlineTimer timer) throws SQLException {
    if (deadline.isTimed()) {
      previousWaits = connection.dialect().cancels().limitWaits(deadline.left());
      timer.watch(deadline);
    }
    if (deadline.isCancellable()) {
      stopListening = deadline.onCancel(this::stop);
    }
  }

  /** Stops it if its caller has been interrupted, which nothing signals. */
  public void lookForInterrupt() {
    if (interruptible && caller.isInterrupted() && state != State.ABORTED) {
      interrupted = true;
      stop();
    }
  }

  /** Returns whether it runs a statement, and is no commit, rollback or other tidying. */
  public boolean isCallers() {
    return statement != null;
  }

  public boolean runs(Statement candidate) {
    return statement == candidate;
  }

  /** Returns whether something tried to stop it. */
  boolean wasStopped() {
    return stopped;
  }

  /** Cancels it, and cuts the connection if it then does not answer. From any thread. */
  public void stop() {
    cancel();
    if (state != State.DONE && !connection.dialect().has(Quirk.CANNOT_ABORT) && claimAbort()) {
      scheduler.after(Deadline.GRACE, this::abort);
      if (scheduler.isStopped()) {
        // The timer has gone.
        abort();
      }
    }
  }

  private synchronized boolean claimAbort() {
    boolean isFirst = !abortIsDue || scheduler.isStopped();
    abortIsDue = true;
    return isFirst;
  }

  /** Asks the database to end it, without blocking. From any thread. */
  public void cancel() {
    if (state != State.DONE && !stopped) {
      stopped = true;
      sendCancel();
    }
  }

  private void sendCancel() {
    if (statement == null || state == State.DONE || state == State.ABORTED) {
      return;
    }
    scheduler.execute(
        () -> {
          if (STATE.compareAndSet(this, State.RUNNING, State.CANCELLING)
              || STATE.compareAndSet(this, State.CANCELLED, State.CANCELLING)) {
            try {
              connection.dialect().cancels().cancel(statement);
            } catch (SQLException | RuntimeException e) {
              LOG.log(Level.FINE, "The driver could not cancel a statement", e);
            } finally {
              STATE.compareAndSet(this, State.CANCELLING, State.CANCELLED);
              LockSupport.unpark(caller);
            }
            scheduler.after(RESEND, this::sendCancel);
          }
        });
  }

  private void abort() {
    for (State seen = state; seen != State.DONE && seen != State.ABORTED; seen = state) {
      if (STATE.compareAndSet(this, seen, State.ABORTED)) {
        cut();
        interruptIfNeeded();
        LockSupport.unpark(caller);
      }
    }
  }

  private synchronized void interruptIfNeeded() {
    if (connection.dialect().has(Quirk.ABORTS_BY_INTERRUPT)
        && !hasReturned
        && !caller.isInterrupted()) {
      sentInterrupt = true;
      caller.interrupt();
    }
  }

  private synchronized void takeBackInterrupt() {
    hasReturned = true;
    if (sentInterrupt) {
      Thread.interrupted();
    }
  }

  private void cut() {
    connection.markBroken();
    scheduler.execute(connection::abort);
  }

  /** Ends the call. After this, the connection is either marked broken or safe for the next. */
  void end() {
    if (!STATE.compareAndSet(this, State.RUNNING, State.DONE)) {
      endStopped();
    }

    if (stopListening != null) {
      stopListening.run();
    }
    if (previousWaits != CancelRules.UNCHANGED) {
      unlessBroken(() -> connection.dialect().cancels().restoreWaits(previousWaits));
    }
    if (interrupted) {
      // A driver may have cleared the flag.
      caller.interrupt();
    }
  }

  private void endStopped() {
    takeBackInterrupt();
    // A cancel that is on its way could hit whatever runs next.
    if (!Deadline.in(!connection.dialect().has(Quirk.CANNOT_ABORT) ? Deadline.GRACE : 0)
        .outwait(
            () ->
                state == State.ABORTED || STATE.compareAndSet(this, State.CANCELLED, State.DONE))) {
      abort();
    }
    if (state == State.ABORTED) {
      connection.markBroken();
    }
    giveUpUnreadRows();
    unlessBroken(connection.dialect().cancels()::forgetCancel);
  }

  /**
   * Gives up the connection if rows of this stopped call are still to come, and returns whether it
   * has. The cancel may lie somewhere among them, and they may be endless.
   */
  boolean giveUpUnreadRows() {
    unlessBroken(
        () -> {
          if (statement != null && connection.dialect().results().isStillSending(statement)) {
            gaveUpRows = true;
            cut();
          }
        });
    return gaveUpRows;
  }

  private void unlessBroken(JdbcAction action) {
    try {
      if (!connection.isBroken()) {
        action.run();
      }
    } catch (SQLException e) {
      connection.markBroken();
    }
  }
}
