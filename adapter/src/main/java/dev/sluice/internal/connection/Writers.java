package dev.sluice.internal.connection;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * Counts the borrows of a pool that may write, so that it is known when nothing can have been
 * committed. One counts from its first such statement to its end, whoever commits it, and however.
 */
public final class Writers {
  /** For so long a commit that got no answer may still be on its way to the database. */
  private static final long LEAST_DOUBT = TimeUnit.SECONDS.toNanos(10);

  private static final long MOST_DOUBT = TimeUnit.DAYS.toNanos(1);

  private final AtomicLong begun = new AtomicLong();
  private final AtomicLong ended = new AtomicLong();

  // The same of those whose commits may not wait for the disk.
  private final AtomicLong unusualBegun = new AtomicLong();
  private final AtomicLong unusualEnded = new AtomicLong();

  private final Set<Doubt> doubts = ConcurrentHashMap.newKeySet();

  /** How many had ended at some moment. */
  public record Mark(long ended, long unusualEnded) {}

  private record Doubt(Writer writer, String sessionId, long since) {}

  /** One borrow's part. Only its connection's user calls it. */
  final class Writer {
    private boolean isUnusual;

    Writer() {
      begun.incrementAndGet();
    }

    /** Notes that it may change how its session commits. */
    void isUnusual() {
      if (!isUnusual) {
        isUnusual = true;
        unusualBegun.incrementAndGet();
      }
    }

    void end() {
      if (isUnusual) {
        unusualEnded.incrementAndGet();
      }
      ended.incrementAndGet();
    }

    /** Has it count until its session has gone, since the database may yet commit its work. */
    void lose(String sessionId) {
      doubts.add(new Doubt(this, sessionId, System.nanoTime()));
      // In case nobody ever asks.
      endDoubts(doubt -> System.nanoTime() - doubt.since > MOST_DOUBT);
    }
  }

  /** Notes a commit that has just been made some other way. */
  public void committed() {
    new Writer().end();
  }

  public Mark mark() {
    return new Mark(ended.get(), unusualEnded.get());
  }

  /** Returns whether every one so far had ended by {@code mark}. */
  public boolean areAllBefore(Mark mark) {
    return begun.get() == mark.ended;
  }

  public boolean areUnusualBefore(Mark mark) {
    return unusualBegun.get() == mark.unusualEnded;
  }

  /** Returns whether {@link #endLost} could end any. */
  public boolean areInDoubt() {
    return doubts.stream().anyMatch(Writers::isOld);
  }

  private static boolean isOld(Doubt doubt) {
    return System.nanoTime() - doubt.since > LEAST_DOUBT;
  }

  /** Ends the lost ones whose sessions are no longer among {@code sessionIds}. */
  public void endLost(Set<String> sessionIds) {
    endDoubts(doubt -> isOld(doubt) && !sessionIds.contains(doubt.sessionId));
  }

  private void endDoubts(Predicate<Doubt> isOver) {
    for (Doubt doubt : List.copyOf(doubts)) {
      if (isOver.test(doubt) && doubts.remove(doubt)) {
        doubt.writer.end();
      }
    }
  }
}
