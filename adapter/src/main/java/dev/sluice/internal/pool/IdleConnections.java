package dev.sluice.internal.pool;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Credentials;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The one store of a pool's idle connections. It lends the newest, and gives up the oldest. Whoever
 * takes a connection out of it has that connection to itself.
 */
final class IdleConnections {
  private static final int NEWEST_FEW = 8;

  @GuardedBy("this")
  private final Deque<PooledConnection> ready = new ArrayDeque<>();

  /** How many more count as idle while a worker resets or pings them. Written under the lock. */
  private volatile int withWorkers;

  /** The callers on their way to a connection. One is kept for each, whatever the limit. */
  private final AtomicInteger expected = new AtomicInteger();

  void expect() {
    expected.incrementAndGet();
  }

  void expectOneLess() {
    expected.decrementAndGet();
  }

  synchronized int size() {
    return ready.size() + withWorkers;
  }

  int withWorkers() {
    return withWorkers;
  }

  /** Returns how many are idle beyond those for the expected callers. */
  synchronized int spare() {
    return ready.size() + withWorkers - expected.get();
  }

  /** Stores a connection, and returns how many are then {@link #spare}. */
  synchronized int add(PooledConnection connection) {
    ready.addLast(connection);
    return spare();
  }

  // Callers

  /**
   * Takes the newest that the current thread may use under {@code login}, if there is one, and then
   * no longer expects that caller. Of the newest few it prefers one that needs no round trip to
   * switch auto-commit.
   */
  @Nullable PooledConnection take(@Nullable Credentials login, @Nullable Boolean forTransaction) {
    List<PooledConnection> candidates;
    synchronized (this) {
      PooledConnection newest = ready.peekLast();
      if (newest == null) {
        return null;
      } else if (newest.login.servesAnyThread(login)) {
        expectOneLess();
        return forTransaction == null || newest.physical().isReadyFor(forTransaction)
            ? ready.removeLast()
            : takeInMode(login, forTransaction);
      }
      candidates = new ArrayList<>(ready);
    }
    Collections.reverse(candidates);
    for (PooledConnection candidate : candidates) {
      if (candidate.login.serves(login) && takeIfThere(candidate)) {
        return candidate;
      }
    }
    return null;
  }

  @GuardedBy("this")
  private PooledConnection takeInMode(@Nullable Credentials login, boolean forTransaction) {
    Iterator<PooledConnection> newestFirst = ready.descendingIterator();
    for (int seen = 0; seen < NEWEST_FEW && newestFirst.hasNext(); seen++) {
      PooledConnection each = newestFirst.next();
      if (each.login.servesAnyThread(login) && each.physical().isReadyFor(forTransaction)) {
        newestFirst.remove();
        return each;
      }
    }
    return ready.removeLast();
  }

  private synchronized boolean takeIfThere(PooledConnection connection) {
    boolean isThere = ready.removeLastOccurrence(connection);
    if (isThere) {
      expectOneLess();
    }
    return isThere;
  }

  // Workers

  /** Counts a connection that goes to a worker, unless {@code maxIdle} are spare without it. */
  synchronized boolean admitToWorker(int maxIdle) {
    boolean hasRoom = spare() < maxIdle;
    countWithWorkers(hasRoom ? 1 : 0);
    return hasRoom;
  }

  /** Takes those that pass {@code test} for workers, and goes on counting them. */
  synchronized List<PooledConnection> takeForWorkers(Predicate<PooledConnection> test) {
    List<PooledConnection> taken = takeAll(test);
    countWithWorkers(taken.size());
    return taken;
  }

  /** Stores a connection that a worker is done with, or only stops counting it if it is null. */
  synchronized int returnFromWorker(@Nullable PooledConnection connection, boolean isNewest) {
    if (connection != null && isNewest) {
      ready.addLast(connection);
    } else if (connection != null) {
      ready.addFirst(connection);
    }
    countWithWorkers(-1);
    return spare();
  }

  @GuardedBy("this")
  private void countWithWorkers(int more) {
    int now = withWorkers + more;
    withWorkers = now;
  }

  // Eviction

  /**
   * Takes the oldest until no more than {@code maxIdle} are spare, and at least {@code excess} of
   * them. It always leaves one for each expected caller.
   */
  synchronized List<PooledConnection> takeSurplus(int maxIdle, int excess) {
    List<PooledConnection> surplus = new ArrayList<>();
    int kept = Math.max(0, Math.min(maxIdle - withWorkers, ready.size() - Math.max(0, excess)));
    while (ready.size() - expected.get() > kept && !ready.isEmpty()) {
      surplus.add(ready.removeFirst());
    }
    return surplus;
  }

  /** Takes the oldest that passes {@code test}, if more than {@code keep} are ready. */
  synchronized @Nullable PooledConnection takeOldest(Predicate<PooledConnection> test, int keep) {
    PooledConnection found =
        ready.size() > keep ? ready.stream().filter(test).findFirst().orElse(null) : null;
    ready.remove(found);
    return found;
  }

  synchronized List<PooledConnection> takeAll(Predicate<PooledConnection> test) {
    List<PooledConnection> taken = new ArrayList<>();
    ready.removeIf(connection -> test.test(connection) && taken.add(connection));
    return taken;
  }

  /** Counts those that pass {@code test}, and all that are with workers. */
  synchronized int count(Predicate<PooledConnection> test) {
    return withWorkers + (int) ready.stream().filter(test).count();
  }
}
