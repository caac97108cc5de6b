package dev.sluice.internal.pool;

import dev.sluice.CloseReason;
import dev.sluice.DeadlineExceededException;
import dev.sluice.PoolExhaustedException;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.connection.Dialer;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The slow path of one caller, which has a slot but has found no idle connection. It takes one that
 * comes back, or else logs in as soon as there is room and the database takes logins.
 */
final class Acquisition {
  private final Pool pool;
  private final Waiter waiter;
  private final Deadline deadline;
  private final @Nullable Credentials login;

  // Each wait ends with an idle connection, or with the place for a new one.
  private @Nullable PooledConnection found;
  private Capacity.@Nullable Transit place;

  /** Why a login of the caller's own user was refused. Only that user may be at its limit. */
  private @Nullable SQLException ownRefusal;

  private @Nullable Deadline ownPause;

  /** When it gives up on a database that is down. Null until it has met an outage. */
  private @Nullable Deadline patience;

  /** Whether its own login has met the outage. The next try is then held to the limits on waits. */
  private boolean hasMetOutage;

  Acquisition(Pool pool, Waiter waiter, @Nullable Credentials login) {
    this.pool = pool;
    this.waiter = waiter;
    this.login = login;
    deadline = waiter.deadline();
  }

  /** Returns a working connection. The caller is no longer expected afterwards, come what may. */
  PooledConnection run() throws SQLException {
    waiter.startClock();
    PooledConnection ready = null;
    try {
      while ((ready = tryOnce()) == null) {
        pool.idle.expect();
      }
      return ready;
    } finally {
      waiter.finish(ready != null);
    }
  }

  private @Nullable PooledConnection tryOnce() throws SQLException {
    found = null;
    place = null;
    try {
      await();
    } finally {
      if (found == null) {
        pool.idle.expectOneLess();
      }
    }
    if (found == null) {
      return logIn(Objects.requireNonNull(place));
    } else if (pool.supply().isFit(found, deadline)) {
      return found;
    }
    deadline.check(pool.name());
    return null;
  }

  private void await() throws SQLException {
    if (!hasMetOutage && (pool.resets.await(deadline, this::takeIdle) || takeIdleOrPlace())) {
      return;
    }
    long since = pool.scheduler().now();
    // A place that is about to come free is no wait for another caller.
    if (refusal() == null
        && pool.changed.await(deadline.atMost(Deadline.GRACE), this::takeIdleOrPlace)) {
      return;
    }
    while (found == null && place == null) {
      SQLException refusal = refusal();
      if (refusal != null && givesUp()) {
        throw anew(refusal);
      }
      waiter.count(since);
      try {
        pool.changed.during(() -> waiter.await(() -> takeIdleOrPlace() || givesUp()));
      } catch (SQLException e) {
        refusal = refusal();
        boolean isLongestWait =
            e.getCause() instanceof PoolExhaustedException && !waiter.isVictim();
        throw isLongestWait && refusal != null ? anew(refusal) : e;
      }
    }
  }

  private boolean takeIdle() {
    pool.parked().unparkAll();
    found = pool.idle.take(login, null);
    return found != null;
  }

  private boolean takeIdleOrPlace() {
    if (takeIdle()) {
      return true;
    } else if (!pool.evictor().isPoolClosed()
        && ((ownPause != null && !ownPause.isOver()) || !pool.outage.takeTurn())) {
      return false;
    }
    place = pool.capacity().reserve();
    if (place == null) {
      pool.capacity().hardLimit().roomWanted();
      // A connection that this caller cannot use makes room for one that it can.
      PooledConnection anothers = pool.idle.takeOldest(any -> true, 0);
      if (anothers != null && anothers.login.serves(login)) {
        pool.idle.expectOneLess();
        found = anothers;
      } else if (anothers != null) {
        pool.lifecycle().closeLater(anothers, CloseReason.MAX_IDLE);
      }
    }
    return place != null || found != null;
  }

  /** Returns the failed login that keeps the caller waiting, if one does. */
  private @Nullable SQLException refusal() {
    SQLException down = pool.outage.failure();
    return down != null ? down : ownRefusal;
  }

  /** Copies a failure that several callers may throw. */
  private static SQLException anew(SQLException refusal) {
    return Failures.amended(refusal, "");
  }

  /** The timer wakes the caller at each tick, so it gives up in the last tick of its patience. */
  private boolean givesUp() {
    return pool.outage.failure() != null
        && (waiter.hasWayOut() || patience().left() < Scheduler.TICK);
  }

  private Deadline patience() {
    if (patience == null) {
      patience = pool.outage.patience(waiter.startClock());
    }
    return patience;
  }

  /** Returns null if the database is full or down, and so is to be waited for. */
  private @Nullable PooledConnection logIn(Capacity.Transit at) throws SQLException {
    long limit = pool.outage.failure() == null ? 0 : Math.max(Deadline.GRACE, patience().left());
    try {
      Deadline end = pool.connectTimeout() == 0 ? deadline : deadline.atMost(limit);
      return pool.lifecycle().login(at, login, Dialer.callersLoader(), end);
    } catch (SQLException e) {
      boolean isPatienceOver =
          e.getCause() instanceof DeadlineExceededException && !deadline.endedWait();
      SQLException down = pool.outage.failure();
      if (down != null && e.getCause() instanceof DeadlineExceededException && !isPatienceOver) {
        // The caller's time ran out in the middle of a try, which does not tell it why it waited.
        throw Failures.amended(e, " The last try had failed: " + Failures.root(down).getMessage());
      } else if (pool.evictor().isPoolClosed()
          || !(Dialer.isFull(e) || pool.outage.isWaitedOut(e) || isPatienceOver)) {
        throw e;
      } else if (login != null && Dialer.isFull(e)) {
        ownRefusal = e;
        ownPause = Deadline.in(Scheduler.TICK);
      } else if (!Dialer.isFull(e) && givesUp()) {
        throw anew(Objects.requireNonNullElse(refusal(), e));
      }
      hasMetOutage = !Dialer.isFull(e);
      return null;
    }
  }
}
