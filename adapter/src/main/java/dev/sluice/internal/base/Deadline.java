package dev.sluice.internal.base;

import dev.sluice.CancelledException;
import dev.sluice.DeadlineExceededException;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** When one call must end: at a time, or when a cancellation is cancelled. Immutable. */
public final class Deadline {
  static final long NEVER = Long.MAX_VALUE;
  public static final Deadline NONE = new Deadline(NEVER, Cancellations.NONE);

  /** How long a cancelled call has to answer before its connection is cut. */
  public static final long GRACE = TimeUnit.MILLISECONDS.toNanos(150);

  private final boolean timed;
  private final long at;
  private final Cancellations cancellations;

  Deadline(long left, Cancellations cancellations) {
    timed = left != NEVER;
    at = timed ? System.nanoTime() + left : 0;
    this.cancellations = cancellations;
  }

  /** Returns a deadline {@code nanos} from now; 0 is no limit. */
  public static Deadline in(long nanos) {
    return NONE.atMost(nanos);
  }

  /** Returns a deadline no later than {@code nanos} from now; 0 is no limit. */
  public Deadline atMost(long nanos) {
    return nanos == 0 || left() <= nanos ? this : new Deadline(nanos, cancellations);
  }

  /** Returns whether its time comes before that of {@code other}. Both must be timed. */
  public boolean isBefore(Deadline other) {
    return at - other.at < 0;
  }

  /** Returns one that ends at the same time, whatever is cancelled. */
  public Deadline timeAlone() {
    return cancellations.isEmpty() ? this : new Deadline(left(), Cancellations.NONE);
  }

  public boolean isBounded() {
    return timed || !cancellations.isEmpty();
  }

  public boolean isCancellable() {
    return !cancellations.isEmpty();
  }

  public boolean isTimed() {
    return timed;
  }

  public long left() {
    return timed ? at - System.nanoTime() : NEVER;
  }

  public boolean isOver() {
    return left() <= 0 || cancellations.isCancelled();
  }

  /** Returns whether it is over or the thread is interrupted, either of which ends a wait. */
  public boolean endedWait() {
    return isOver() || Thread.currentThread().isInterrupted();
  }

  /** Throws if the deadline is over. */
  public void check(PoolName pool) throws SQLException {
    if (isBounded() && isOver()) {
      throw failure(pool, "before it reached the database.", null, false);
    }
  }

  /** Throws also if the thread is interrupted, as the API does and JDBC does not. */
  public void checkWithInterrupt(PoolName pool) throws SQLException {
    if (endedWait()) {
      throw failure(pool, "before it reached the database.", null, false);
    }
  }

  /** Returns the failure of a call that this deadline, or else an interrupt or cancel, ended. */
  public SQLException failure(
      PoolName pool, String when, @Nullable Throwable cause, boolean outcomeUnknown) {
    return Failures.jdbc(
        left() <= 0 && !cancellations.isCancelled()
            ? new DeadlineExceededException(
                pool.prefix() + "the call ran out of time " + when, cause, outcomeUnknown)
            : new CancelledException(
                pool.prefix() + "the call was cancelled " + when, cause, outcomeUnknown));
  }

  /** Runs {@code action} at a cancel, and returns what calls that off. */
  public Runnable onCancel(Runnable action) {
    return cancellations.onCancel(action);
  }

  /**
   * Parks until {@code done}, whose maker must unpark this thread. Gives up, with false, at this
   * deadline or at an interrupt, whose flag it keeps.
   */
  public boolean await(BooleanSupplier done) {
    Thread thread = Thread.currentThread();
    Runnable stopListening = onCancel(() -> LockSupport.unpark(thread));
    try {
      while (!done.getAsBoolean()) {
        if (endedWait()) {
          return false;
        }
        if (timed) {
          LockSupport.parkNanos(this, left());
        } else {
          LockSupport.park(this);
        }
      }
      return true;
    } finally {
      stopListening.run();
    }
  }

  /** Like {@link #await}, but an interrupt is only kept for later. */
  public boolean outwait(BooleanSupplier done) {
    boolean interrupted = false;
    try {
      while (!await(done)) {
        if (isOver()) {
          return false;
        }
        interrupted |= Thread.interrupted();
      }
      return true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
