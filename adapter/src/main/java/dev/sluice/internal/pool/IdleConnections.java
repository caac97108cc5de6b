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
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The one store of a pool's idle connections. It lends the newest, and gives up the oldest. */
final class IdleConnections {
  private static final int NEWEST_FEW = 8;

  @GuardedBy("this")
  private final Deque<PooledConnection> idle = new ArrayDeque<>();

  /** The callers on their way to a connection. One is kept for each, whatever the limit. */
  private final AtomicInteger expected = new AtomicInteger();

  void expect() {
    expected.incrementAndGet();
  }

  void expectOneLess() {
    expected.decrementAndGet();
  }

  synchronized int size() {
    return idle.size();
  }

  /** Stores it, and returns how many are then idle beyond those for the expected callers. */
  synchronized int add(PooledConnection connection) {
    idle.addLast(connection);
    return spare();
  }

  /** Returns how many are idle beyond those for the expected callers. */
  synchronized int spare() {
    return idle.size() - expected.get();
  }

  /**
   * Takes the newest that the current thread may use under {@code login}, if there is one. Of the
   * newest few it prefers one that needs no round trip to switch auto-commit.
   */
  @Nullable PooledConnection take(@Nullable Credentials login, @Nullable Boolean forTransaction) {
    List<PooledConnection> candidates;
    synchronized (this) {
      PooledConnection newest = idle.peekLast();
      if (newest == null) {
        return null;
      } else if (newest.login.servesAnyThread(login)) {
        return forTransaction == null || newest.physical().isReadyFor(forTransaction)
            ? idle.removeLast()
            : takeReady(login, forTransaction);
      }
      candidates = new ArrayList<>(idle);
    }
    Collections.reverse(candidates);
    for (PooledConnection candidate : candidates) {
      if (candidate.login.serves(login) && remove(candidate)) {
        return candidate;
      }
    }
    return null;
  }

  @GuardedBy("this")
  private PooledConnection takeReady(@Nullable Credentials login, boolean forTransaction) {
    Iterator<PooledConnection> newestFirst = idle.descendingIterator();
    for (int seen = 0; seen < NEWEST_FEW && newestFirst.hasNext(); seen++) {
      PooledConnection each = newestFirst.next();
      if (each.login.servesAnyThread(login) && each.physical().isReadyFor(forTransaction)) {
        newestFirst.remove();
        return each;
      }
    }
    return idle.removeLast();
  }

  private synchronized boolean remove(PooledConnection connection) {
    return idle.removeLastOccurrence(connection);
  }

  synchronized @Nullable PooledConnection takeOldest() {
    return idle.pollFirst();
  }

  /** Takes the oldest until no more than {@code keep} are left beyond the expected callers' own. */
  synchronized List<PooledConnection> takeSurplus(IntUnaryOperator keep) {
    List<PooledConnection> surplus = new ArrayList<>();
    int kept = Math.max(0, keep.applyAsInt(idle.size()));
    while (idle.size() - expected.get() > kept && !idle.isEmpty()) {
      surplus.add(idle.removeFirst());
    }
    return surplus;
  }

  /** Takes the oldest that passes {@code test}, if more than {@code keep} are idle. */
  synchronized @Nullable PooledConnection takeOldest(Predicate<PooledConnection> test, int keep) {
    PooledConnection found =
        idle.size() > keep ? idle.stream().filter(test).findFirst().orElse(null) : null;
    idle.remove(found);
    return found;
  }

  /** Stores one that nobody has used since it was taken. */
  synchronized void addAsOldest(PooledConnection connection) {
    idle.addFirst(connection);
  }

  synchronized int count(Predicate<PooledConnection> test) {
    return (int) idle.stream().filter(test).count();
  }

  synchronized List<PooledConnection> takeAll(Predicate<PooledConnection> test) {
    List<PooledConnection> taken = new ArrayList<>();
    idle.removeIf(connection -> test.test(connection) && taken.add(connection));
    return taken;
  }
}
