package dev.sluice;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One budget for any number of calls, like Go's context: see {@link Queryable#with}. It is done
 * once {@link #cancel()} is called or its time runs out, whichever is first. Thread-safe.
 */
public final class Cancellation {
  /** Longer than any program runs, and short enough to add to a clock reading. */
  private static final Duration FOREVER = Duration.ofDays(100 * 365);

  private final boolean timed;
  private final long endsAt;
  private final Set<Listener> listeners = ConcurrentHashMap.newKeySet();
  private volatile boolean cancelled;

  private Cancellation(boolean timed, long endsAt) {
    this.timed = timed;
    this.endsAt = endsAt;
  }

  /** Returns a cancellation that only {@link #cancel()} ends. */
  public static Cancellation create() {
    return new Cancellation(false, 0);
  }

  /**
   * Returns a cancellation that also ends after {@code d}; at once if that is not positive. It only
   * stores a time, so it needs no thread and no cleaning up.
   */
  public static Cancellation after(Duration d) {
    long nanos = d.isNegative() ? 0 : (d.compareTo(FOREVER) > 0 ? FOREVER : d).toNanos();
    return new Cancellation(true, System.nanoTime() + nanos);
  }

  /** Ends the calls under this cancellation with {@link CancelledException}, unless it is done. */
  public void cancel() {
    if (isDone()) {
      return;
    }
    cancelled = true;
    RuntimeException failure = null;
    for (Listener listener : listeners) {
      try {
        listener.fire();
      } catch (RuntimeException e) {
        // The other listeners stop statements, and must still run.
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** Returns whether it was cancelled or its time has run out. */
  public boolean isDone() {
    return cancelled || (timed && System.nanoTime() - endsAt >= 0);
  }

  /** Returns whether {@link #cancel()} ended it, as opposed to its time. */
  public boolean isCancelled() {
    return cancelled;
  }

  /** Returns the time left: zero once done, and empty while there is no time limit. */
  public Optional<Duration> timeLeft() {
    if (cancelled) {
      return Optional.of(Duration.ZERO);
    }
    return timed
        ? Optional.of(Duration.ofNanos(Math.max(0, endsAt - System.nanoTime())))
        : Optional.empty();
  }

  /**
   * Runs {@code action} once, on the thread that calls {@link #cancel()}, or now if that has
   * happened. Time running out does not run it.
   */
  public Registration onCancel(Runnable action) {
    Listener listener = new Listener(Objects.requireNonNull(action, "action"));
    listeners.add(listener);
    if (cancelled) {
      listener.fire();
    }
    return listener;
  }

  /** A listener that can be removed. Only Sluice implements this interface. */
  public interface Registration extends AutoCloseable {
    /** Removes the listener. Idempotent. */
    @Override
    void close();
  }

  private final class Listener implements Registration {
    private final Runnable action;

    Listener(Runnable action) {
      this.action = action;
    }

    void fire() {
      if (listeners.remove(this)) {
        action.run();
      }
    }

    @Override
    public void close() {
      listeners.remove(this);
    }
  }
}
