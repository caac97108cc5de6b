package dev.sluice.internal.pool;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.Notice;
import dev.sluice.internal.base.Failures;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Holds a pool to what its database has shown room for, after a login was refused for too many
 * connections. It tries for one more after a pause, and for twice as many after each success.
 */
final class FullDatabase implements LimitSource {
  private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(1);
  private static final long FORGET_AFTER = TimeUnit.SECONDS.toNanos(10);

  private final Pool pool;

  /** How many sessions the pool may have. Written under the lock. */
  private volatile int room = NONE;

  /** What the database last said. Written under the lock. */
  private volatile String refusal = "";

  /** By how many a success raises the room. It is 0 during a pause. */
  @GuardedBy("this")
  private int step;

  @GuardedBy("this")
  private long pause;

  @GuardedBy("this")
  private long lastRefusal;

  FullDatabase(Pool pool) {
    this.pool = pool;
  }

  boolean isInForce() {
    return room != NONE;
  }

  void refused(SQLException failure) {
    boolean isFirst;
    long wait = 0;
    synchronized (this) {
      if (pool.evictor().isPoolClosed()) {
        return;
      }
      isFirst = room == NONE;
      if (isFirst || step > 0) {
        pause = isFirst || step > 1 ? FIRST_PAUSE : Math.min(LONGEST_PAUSE, 2 * pause);
        wait = pause / 2 + ThreadLocalRandom.current().nextLong(pause / 2);
      }
      step = 0;
      room = pool.capacity().open();
      refusal = String.valueOf(Failures.root(failure).getMessage());
      lastRefusal = pool.scheduler().now();
    }
    pool.limitChanged();
    if (wait > 0) {
      pool.scheduler().after(wait, this::tryOneMore);
    }
    if (isFirst) {
      pool.listener()
          .notice(
              Notice.Kind.DATABASE_FULL,
              "the database is full, so callers wait for the pool's own connections or a later login. It said: "
                  + refusal,
              null);
    }
  }

  private void tryOneMore() {
    synchronized (this) {
      step = 1;
      room = room == NONE ? NONE : pool.capacity().open() + 1;
    }
    pool.limitChanged();
  }

  void loggedIn() {
    synchronized (this) {
      int now = pool.capacity().open();
      if (room == NONE || now < room) {
        return;
      }
      step = Math.min(2 * step, 64);
      room = now + step;
    }
    pool.limitChanged();
  }

  /** Runs on the timer. */
  void tick(long now) {
    synchronized (this) {
      if (room == NONE || now - lastRefusal < FORGET_AFTER) {
        return;
      }
    }
    forget();
  }

  /** Lets the pool find out afresh whether the database has room. */
  void forget() {
    synchronized (this) {
      room = NONE;
    }
    pool.limitChanged();
  }

  /** With no session at all, one caller is still there to try. */
  @Override
  public int callers() {
    return Math.max(1, room);
  }

  @Override
  public int sessions() {
    return room;
  }

  @Override
  public int keeps() {
    return NONE;
  }

  @Override
  public boolean isSetByDatabase() {
    return true;
  }

  @Override
  public String name() {
    return "the database's connection limit";
  }

  @Override
  public String reason() {
    return "the database full at " + pool.capacity().open() + " of this pool's";
  }

  @Override
  public String advice() {
    return "The database refuses more logins (%s). Raise its limit, or set shareDatabaseLimit=true on the pools that use it up."
        .formatted(refusal);
  }
}
