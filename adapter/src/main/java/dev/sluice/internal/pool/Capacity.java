package dev.sluice.internal.pool;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Signal;
import dev.sluice.internal.pool.LimitSource.Standing;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Counts a pool's sessions, those that are opening or closing too, and holds them to the tightest
 * of its limits.
 */
public final class Capacity {
  private final List<LimitSource> sources = new CopyOnWriteArrayList<>();
  private final Signal supply;

  /** The tightest limit on callers, kept for each borrow to read. Written under the lock. */
  private volatile int callers = LimitSource.NONE;

  /** The tightest limit on callers that nobody may pass. Written under the lock. */
  private volatile int hardCallers = LimitSource.NONE;

  /** The tightest limit on the connections that may stay open. Written under the lock. */
  private volatile int keeps = LimitSource.NONE;

  /** How many sessions are open, whether idle or in use. Written under the lock. */
  private volatile int open;

  /** How many of those are on a database that the pool has left. Written under the lock. */
  private volatile int leftBehind;

  /** How many sessions are opening or closing. */
  @GuardedBy("this")
  private int inTransit;

  /** The place of a session that is opening or closing. */
  final class Transit {
    @GuardedBy("Capacity.this")
    private boolean ended;

    /** Gives the place up, if that has not happened. */
    void end() {
      end(0);
    }

    /** Turns the place into an open session, even if it was given up. */
    void opened() {
      end(1);
    }

    private void end(int opened) {
      synchronized (Capacity.this) {
        inTransit -= ended ? 0 : 1;
        ended = true;
        count(opened);
      }
      supply.wake();
    }
  }

  /** Creates one that wakes {@code supply} whenever there may be more room. */
  Capacity(Signal supply) {
    this.supply = supply;
  }

  @GuardedBy("this")
  private void count(int change) {
    int now = open + change;
    open = now;
  }

  void add(LimitSource source) {
    sources.add(source);
    review();
  }

  void remove(LimitSource source) {
    sources.remove(source);
    review();
  }

  /** Notes connections that no limit counts, since the pool's url now leads elsewhere. */
  void leaveBehind(int more) {
    synchronized (this) {
      int now = leftBehind + more;
      leftBehind = now;
    }
    review();
  }

  private int besideLeftBehind(int limit) {
    return limit == 0 || limit == LimitSource.NONE ? limit : limit + leftBehind;
  }

  /** Reads the limits again. */
  void review() {
    synchronized (this) {
      callers = callers(Standing.NOTHING);
      hardCallers = callers(Standing.THIS_POOLS);
      keeps = besideLeftBehind(sources.stream().mapToInt(LimitSource::keeps).min().orElseThrow());
    }
    supply.wake();
  }

  /** Returns the limit that callers run into. */
  public LimitSource inForce() {
    return Collections.min(
        sources,
        Comparator.comparingInt(LimitSource::callers).thenComparingInt(LimitSource::sessions));
  }

  /** Returns the tightest limit on sessions, which nobody may pass. */
  public LimitSource hardLimit() {
    return Collections.min(sources, Comparator.comparingInt(LimitSource::sessions));
  }

  /** Names the limits besides {@code known} that nobody may pass, and that are at most so high. */
  public List<String> othersAtMost(int callers, LimitSource known) {
    return sources.stream()
        .filter(source -> source != known && !source.yieldsTo(Standing.THIS_POOLS))
        .filter(source -> source.callers() != LimitSource.NONE && source.callers() <= callers)
        .map(LimitSource::name)
        .toList();
  }

  /** Returns what {@code Stats.maxOpen()} shows. */
  int maxOpen() {
    int least =
        sources.stream()
            .filter(LimitSource::isMaxOpen)
            .mapToInt(LimitSource::callers)
            .min()
            .orElseThrow();
    return least == LimitSource.NONE ? 0 : least;
  }

  /** Returns what {@code Stats.limit()} shows. Only a suspension lets no caller in at all. */
  int limit() {
    return sources.stream()
        .mapToInt(LimitSource::callers)
        .filter(limit -> limit != 0 && limit != LimitSource.NONE)
        .min()
        .orElse(0);
  }

  /** Returns how many slots there may be for such a caller to get one. */
  int callers(Standing caller) {
    int least = LimitSource.NONE;
    for (LimitSource source : sources) {
      least = source.yieldsTo(caller) ? least : Math.min(least, source.callers());
    }
    return besideLeftBehind(least);
  }

  public int hardCallers() {
    return hardCallers;
  }

  /**
   * Returns how many callers it would soon let in if the database had room. A soft limit may rise.
   */
  public int ownLimit() {
    long least = LimitSource.NONE;
    for (LimitSource source : sources) {
      long limit = source.callers() * (source.yieldsTo(Standing.THIS_POOLS) ? 2L : 1L);
      least = source.isSetByDatabase() ? least : Math.min(least, limit);
    }
    return (int) least;
  }

  boolean isSoftlyLimited() {
    return callers < hardCallers;
  }

  /** Returns how many callers may have a slot at once. */
  public int callers() {
    return callers;
  }

  public int open() {
    return open;
  }

  synchronized int inTransit() {
    return inTransit;
  }

  /** Returns by how many the open sessions exceed a limit that was lowered. */
  int excess() {
    return open - keeps;
  }

  /** Reserves room for a login, or returns null if there is none. */
  synchronized @Nullable Transit reserve() {
    if (open - leftBehind + inTransit >= hardLimit().sessions()) {
      return null;
    }
    inTransit++;
    return new Transit();
  }

  /** Notes that an open session is to be closed. */
  synchronized Transit closing() {
    count(-1);
    inTransit++;
    return new Transit();
  }
}
