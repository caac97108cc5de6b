package dev.sluice.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.Notice;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.borrow.ConnectionSource;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.config.Secrets;
import dev.sluice.internal.dialect.LogPosition;
import dev.sluice.internal.pool.Pool;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One of a pool's {@code replicas}, and how it has fared. Its fields are hints, under no lock. */
final class Standby {
  /** How long a read waits for one that was keeping up. */
  private static final long CATCH_UP = TimeUnit.MILLISECONDS.toNanos(50);

  /** One that has not answered for this long is asked before it gets a caller's statement. */
  private static final long TRUST = TimeUnit.MILLISECONDS.toNanos(20);

  private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(4);
  private static final long NOTICE_EVERY = TimeUnit.SECONDS.toNanos(10);

  private final Pool primary;
  private final String name;
  private final Replicas.Finder finder;
  private final AtomicLong downUntil = new AtomicLong(System.nanoTime());
  private volatile @Nullable ConnectionSource source;
  private volatile boolean wasFound;
  private volatile long pause;
  private volatile boolean lags;
  private volatile long lastAnswer = System.nanoTime() - TRUST;

  @GuardedBy("this")
  private boolean isLoggedAsLeft;

  @GuardedBy("this")
  private long loggedAt = System.nanoTime() - NOTICE_EVERY;

  /** Written under the lock. */
  private volatile boolean isLeft;

  Standby(Pool primary, String name, Replicas.Finder finder) {
    this.primary = primary;
    this.name = name;
    this.finder = finder;
  }

  /**
   * Returns its pool, or null while it is down. After a pause, one caller gets to try it.
   *
   * @throws SQLException if its name has never led to a pool
   */
  @Nullable ConnectionSource source() throws SQLException {
    long until = downUntil.get();
    long now = System.nanoTime();
    if (pause > 0 && (now - until < 0 || !downUntil.compareAndSet(until, now + pause))) {
      return null;
    } else if (source == null) {
      try {
        source = finder.find(name);
        wasFound = true;
      } catch (SQLException e) {
        if (!wasFound) {
          throw primary
              .name()
              .failure(
                  "the replicas property names " + this + ", but " + e.getMessage(), "08001", e);
        }
        failed(e);
      }
    }
    return source;
  }

  void failed(SQLException e) {
    // Its pool may have been deployed again.
    source = null;
    pause = Math.min(LONGEST_PAUSE, Math.max(FIRST_PAUSE, 2 * pause));
    downUntil.set(System.nanoTime() + pause);
    left("it failed: " + e.getMessage());
  }

  /** Returns whether {@code session}, which is on this standby, sees {@code wanted} soon. */
  boolean reaches(StatementRunner session, LogPosition wanted, Deadline deadline)
      throws SQLException {
    if (System.nanoTime() - lastAnswer < TRUST && Replay.isKnown(session, wanted)) {
      return true;
    }
    boolean reached = Replay.await(session, wanted, lags ? 0 : CATCH_UP, deadline);
    lastAnswer = System.nanoTime();
    pause = 0;
    return reached;
  }

  void lagged() {
    lags = true;
    left("it is behind the primary.");
  }

  void served() {
    if (isLeft) {
      lags = false;
      tell(false, "reads go to " + this + " again.");
    }
  }

  private void left(String why) {
    tell(true, "reads pass " + this + " over, since " + why);
  }

  /** One that barely keeps up would fill the log. */
  private void tell(boolean left, String message) {
    synchronized (this) {
      isLeft = left;
      if (left == isLoggedAsLeft || (left && System.nanoTime() - loggedAt < NOTICE_EVERY)) {
        return;
      }
      isLoggedAsLeft = left;
      loggedAt = System.nanoTime();
    }
    primary.listener().notice(Notice.Kind.STANDBY, message, null);
  }

  @Override
  public String toString() {
    return Secrets.label(name);
  }
}
