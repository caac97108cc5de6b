package dev.sluice.internal.pool;

import dev.sluice.PoolListener;
import dev.sluice.internal.base.PoolName;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The callers that now wait for a pool, wherever they do, and what to tell one that gives up. */
final class Waiters {
  private final Set<Waiter> waiting = ConcurrentHashMap.newKeySet();
  private final Pool pool;

  Waiters(Pool pool) {
    this.pool = pool;
  }

  PoolName name() {
    return pool.name();
  }

  List<Waiter> list() {
    return List.copyOf(waiting);
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  void began(Waiter waiter) {
    waiting.add(waiter);
    pool.listener().tellAll(PoolListener::waitBegan);
  }

  void ended(Waiter waiter, boolean served) {
    waiting.remove(waiter);
    long nanos = pool.scheduler().now() - waiter.since();
    pool.listener().tellAll(listener -> listener.waitEnded(nanos, served));
  }

  /** Says what to change, after a wait under {@code limit} has run out. */
  String adviceOn(LimitSource limit) {
    if (limit.callers() > 0 && pool.lifecycle().loggingIn() > 0 && pool.holders().isEmpty()) {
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
    if (!holders.isEmpty()) {
      return Holders.summary(holders, capacity.inForce(), pool.scheduler().now())
          + (logins == 0 ? "" : " Besides, " + loggingIn);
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
