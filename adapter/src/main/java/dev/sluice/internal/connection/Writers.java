package dev.sluice.internal.connection;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * Counts the borrows of a pool that may write, so that it is known when nothing can have been
 * committed. A borrow counts from its first such statement to its end, whoever commits it.
 */
public final class Writers {
  /** For so long a commit that got no answer may still be on its way to the database. */
  private static final long LEAST_DOUBT = TimeUnit.SECONDS.toNanos(10);

  private static final long MOST_DOUBT = TimeUnit.DAYS.toNanos(1);

  private final AtomicLong begun = new AtomicLong();
  private final AtomicLong ended = new AtomicLong();

  /** The writers whose connections closed before their work had its answer. */
  private final Set<Lost> lost = ConcurrentHashMap.newKeySet();

  private record Lost(Object identity, String sessionId, long since) {
    boolean isOlderThan(long nanos) {
      return System.nanoTime() - since > nanos;
    }
  }

  void begin() {
    begun.incrementAndGet();
  }

  void end() {
    ended.incrementAndGet();
  }

  /** Has a writer count until its session has gone, since the database may yet commit its work. */
  void lose(String sessionId) {
    lost.add(new Lost(new Object(), sessionId, System.nanoTime()));
    // In case nobody ever asks.
    endLost(each -> each.isOlderThan(MOST_DOUBT));
  }

  /** Notes a commit that has just been made some other way. */
  public void committed() {
    begin();
    end();
  }

  /** Returns a mark for {@link #areAllBefore}. */
  public long mark() {
    return ended.get();
  }

  /** Returns whether every writer so far had ended when {@code mark} was taken. */
  public boolean areAllBefore(long mark) {
    return begun.get() == mark;
  }

  /** Returns whether {@link #endLostBut} could end any. */
  public boolean areInDoubt() {
    return lost.stream().anyMatch(each -> each.isOlderThan(LEAST_DOUBT));
  }

  /** Ends the lost writers, but for those whose sessions still exist. */
  public void endLostBut(Set<String> sessionIds) {
    endLost(each -> each.isOlderThan(LEAST_DOUBT) && !sessionIds.contains(each.sessionId));
  }

  private void endLost(Predicate<Lost> isOver) {
    for (Lost each : List.copyOf(lost)) {
      if (isOver.test(each) && lost.remove(each)) {
        end();
      }
    }
  }
}
