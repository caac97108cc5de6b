package dev.sluice.internal.pool;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.Notice;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.Scheduler;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/**
 * Holds a pool to what its database has shown room for, after a login was refused for too many
 * connections. It tries for one more after a pause, and for twice as many after each success.
 */
final class FullDatabase implements LimitSource {
  private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(1);
  private static final long FORGET_AFTER = TimeUnit.SECONDS.toNanos(10);

  private final Scheduler scheduler;
  private final Listeners listeners;
  private final IntSupplier open;
  private final Runnable changed;

  // Written under the lock.
  private volatile int room = NONE;
  private volatile String refusal = "";

  /** By how many a success raises the room. It is 0 during a pause. */
  @GuardedBy("this")
  private int step;

  @GuardedBy("this")
  private boolean lifted;

  @GuardedBy("this")
  private long pause;

  @GuardedBy("this")
  private long lastRefusal;

  FullDatabase(Scheduler scheduler, Listeners listeners, IntSupplier open, Runnable changed) {
    this.scheduler = scheduler;
    this.listeners = listeners;
    this.open = open;
    this.changed = changed;
  }

  boolean isInForce() {
    return room != NONE;
  }

  void refused(SQLException failure) {
    boolean isFirst;
    long wait = 0;
    synchronized (this) {
      if (lifted) {
        return;
      }
      isFirst = room == NONE;
      if (isFirst || step > 0) {
        pause = isFirst || step > 1 ? FIRST_PAUSE : Math.min(LONGEST_PAUSE, 2 * pause);
        wait = pause / 2 + ThreadLocalRandom.current().nextLong(pause / 2);
      }
      step = 0;
      room = open.getAsInt();
      refusal = String.valueOf(Failures.root(failure).getMessage());
      lastRefusal = scheduler.now();
    }
    changed.run();
    if (wait > 0) {
      scheduler.after(wait, this::tryOneMore);
    }
    if (isFirst) {
      listeners.notice(
          Notice.Kind.DATABASE_FULL,
          "the database is full, so callers wait for the pool's own connections or a later login. It said: "
              + refusal,
          null);
    }
  }

  private void tryOneMore() {
    synchronized (this) {
      step = 1;
      room = room == NONE ? NONE : open.getAsInt() + 1;
    }
    changed.run();
  }

  void loggedIn() {
    synchronized (this) {
      int now = open.getAsInt();
      if (room == NONE || now < room) {
        return;
      }
      step = Math.min(2 * step, 64);
      room = now + step;
    }
    changed.run();
  }

  /** Ends it for good, so that the callers of a closed pool hear the database's own answer. */
  void lift() {
    synchronized (this) {
      room = NONE;
      lifted = true;
    }
    changed.run();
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
    changed.run();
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
    return "the database full at " + open.getAsInt() + " of this pool's";
  }

  @Override
  public String advice() {
    return "The database refuses more logins (%s). Raise its limit, or set shareDatabaseLimit=true on the pools that use it up."
        .formatted(refusal);
  }
}
