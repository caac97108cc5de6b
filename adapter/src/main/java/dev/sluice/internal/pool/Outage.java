package dev.sluice.internal.pool;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.connection.DatabaseDown;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Spaces out the logins while a database that has worked is down. After each pause one of the
 * waiting callers tries, even if the last try still hangs. Like deadlines, it goes by real time.
 */
final class Outage {
  private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(400);

  /** If a turn goes unused for so long, nobody knows whether the database has stayed down. */
  private static final long LAPSE = TimeUnit.SECONDS.toNanos(1);

  private final Pool pool;

  /** The url of the last login that succeeded. */
  private volatile String workedAt = "";

  /** The last login's failure, or null if there is no outage. Written under the lock. */
  private volatile @Nullable SQLException failure;

  @GuardedBy("this")
  private long since;

  @GuardedBy("this")
  private long pause;

  @GuardedBy("this")
  private long nextTurn;

  Outage(Pool pool) {
    this.pool = pool;
  }

  /** Returns whether callers wait after such a failure of a login. */
  boolean isWaitedOut(SQLException refusal) {
    return refusal instanceof DatabaseDown && pool.settings().url().equals(workedAt);
  }

  synchronized void loggedIn(String url) {
    workedAt = url;
    failure = null;
  }

  /** Notes a failed login. Any other kind of failure ends the outage, so each caller hears it. */
  void loginFailed(SQLException refusal, long began) {
    boolean isFirst;
    synchronized (this) {
      boolean isDown = isWaitedOut(refusal);
      isFirst = isDown && failure == null;
      if (isFirst) {
        since = began;
        pause = FIRST_PAUSE;
        nextTurn = System.nanoTime() + pause;
      }
      failure = isDown ? refusal : null;
    }
    if (isFirst) {
      pool.listener()
          .warned(
              "the database is down, so callers wait for it, each for up to connectTimeout. "
                  + lastWords(refusal),
              null);
    }
  }

  /** Quotes a login's failure, without the pool's name. */
  String lastWords(SQLException refusal) {
    return "The last login got: "
        + String.valueOf(Failures.root(refusal).getMessage()).replace(pool.name().prefix(), "");
  }

  @Nullable SQLException failure() {
    return failure;
  }

  /** Returns whether the caller may log in now. */
  synchronized boolean takeTurn() {
    long now = System.nanoTime();
    if (failure != null && now - nextTurn < 0) {
      return false;
    }
    since = now - nextTurn > LAPSE ? now : since;
    pause = Math.min(2 * pause, LONGEST_PAUSE);
    nextTurn = now + pause;
    return true;
  }

  /**
   * Returns when a caller gives up: {@code connectTimeout} after its wait or the outage began,
   * whichever was later.
   */
  synchronized Deadline patience(long waitBegan) {
    long now = System.nanoTime();
    long timeout = pool.connectTimeout();
    long spent = Math.min(now - waitBegan, now - since);
    return timeout == 0 ? Deadline.NONE : Deadline.in(Math.max(1, timeout - spent));
  }
}
