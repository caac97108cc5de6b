package dev.sluice.internal.pool;

import dev.sluice.PoolExhaustedException;
import dev.sluice.PoolListener;
import dev.sluice.internal.base.Failures;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The callers that now wait for a pool, wherever they do, and what to tell one that gives up. */
final class Waiters {
  private final Set<Waiter> waiting = ConcurrentHashMap.newKeySet();
  private final Pool pool;

  Waiters(Pool pool) {
    this.pool = pool;
  }

  List<Waiter> list() {
    return List.copyOf(waiting);
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  /** Counts a waiter, unless {@code most} wait already. A bound of 0 is none. */
  boolean admit(Waiter waiter, int most) {
    synchronized (this) {
      if (most > 0 && waiting.size() >= most) {
        return false;
      }
      waiting.add(waiter);
    }
    pool.listener().tellAll(PoolListener::waitBegan);
    return true;
  }

  void ended(Waiter waiter, boolean served) {
    waiting.remove(waiter);
    long nanos = pool.scheduler().now() - waiter.since();
    pool.listener().tellAll(listener -> listener.waitEnded(nanos, served));
  }

  /** Returns the failure of a caller that {@code limit} has kept from a connection. */
  SQLException exhausted(String what, LimitSource limit, @Nullable Throwable cause) {
    String message = pool.name().prefix() + String.join(" ", what, adviceOn(limit), whoHolds());
    return Failures.jdbc(new PoolExhaustedException(message, cause));
  }

  private String adviceOn(LimitSource limit) {
    if (limit.callers() > 0 && pool.outage.failure() != null && pool.holders().isEmpty()) {
      return "The database is down.";
    } else if (limit.callers() > 0
        && pool.lifecycle().loggingIn() > 0
        && pool.holders().isEmpty()) {
      return "A login is slow. " + pool.dialer().whatHoldsLoginsUp();
    }
    return limit.advice()
        + pool.capacity().othersAtMost(limit.callers(), limit).stream()
            .map(other -> " Raise " + other + " too, which is no higher.")
            .collect(Collectors.joining());
  }

  /** Says who has the pool's connections. */
  String whoHolds() {
    Capacity capacity = pool.capacity();
    List<Holder> holders = pool.holders();
    int logins = pool.lifecycle().loggingIn();
    String loggingIn =
        logins == 1 ? "one caller is logging in." : logins + " callers are logging in.";
    SQLException down = pool.outage.failure();
    if (!holders.isEmpty()) {
      return Holders.summary(holders, capacity.inForce(), pool.scheduler().now())
          + (logins == 0 ? "" : " Besides, " + loggingIn);
    } else if (down != null && capacity.callers() > 0) {
      return "None is in use. " + pool.outage.lastWords(down);
    } else if (logins > 0) {
      return "None is in use, but " + loggingIn;
    } else if (capacity.inForce() != capacity.hardLimit() || capacity.hardLimit().sessions() == 0) {
      return "None is in use, with " + capacity.inForce().reason() + ".";
    }
    return capacity.inTransit() > 0
        ? "None is in use, but an earlier connection is still closing."
        : ("None is in use now. " + pool.hints().whyNoneIsInUse()).strip();
  }
}
