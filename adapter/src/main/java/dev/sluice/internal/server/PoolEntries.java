package dev.sluice.internal.server;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.pool.Pool;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A pool's entries, and what their end means for its connections. The server's idle timeout leaves
 * fewer entries than sessions; its flush leaves none of the entries that a session has known.
 */
final class PoolEntries {
  /** How long a discarded entry keeps its sessions, until the server makes the next. */
  private static final long VACANCY = TimeUnit.SECONDS.toNanos(30);

  private record Vacancy(long generation, long since) {}

  private final Pool pool;

  /** Replaced whole, under the lock. */
  private volatile List<PoolEntry> live = List.of();

  @GuardedBy("this")
  private final Deque<Vacancy> vacancies = new ArrayDeque<>();

  private volatile long lastChange;

  PoolEntries(Pool pool) {
    this.pool = pool;
    lastChange = pool.scheduler().now();
  }

  List<PoolEntry> live() {
    return live;
  }

  int size() {
    return live.size();
  }

  /** Returns when the pool was made, or an entry last destroyed. */
  long lastChange() {
    return lastChange;
  }

  synchronized PoolEntry add(ServerPool home, ServerListeners listeners) {
    Vacancy vacancy = vacancies.poll();
    long generation = vacancy != null ? vacancy.generation : pool.evictor().newGeneration();
    PoolEntry poolEntry = new PoolEntry(home, listeners, generation);
    live = Stream.concat(live.stream(), Stream.of(poolEntry)).toList();
    return poolEntry;
  }

  void remove(PoolEntry poolEntry, boolean wasDiscarded) {
    long now = pool.scheduler().now();
    synchronized (this) {
      live = live.stream().filter(each -> each != poolEntry).toList();
      if (wasDiscarded) {
        vacancies.add(new Vacancy(poolEntry.generation, now));
        return;
      }
      vacancies.clear();
    }
    lastChange = now;
    // A session that is in use goes with its own entry.
    closeUnpermitted(poolEntry.isInUse() ? 1 : 0);
  }

  private void closeUnpermitted(int leaving) {
    long oldest;
    int permitted;
    synchronized (this) {
      permitted = live.size() + vacancies.size();
      oldest =
          LongStream.concat(
                  live.stream().mapToLong(each -> each.generation),
                  vacancies.stream().mapToLong(Vacancy::generation))
              .min()
              .orElseGet(pool.evictor()::newGeneration);
    }
    pool.evictor().retireBefore(oldest);
    pool.evictor().shrinkTo(permitted + leaving);
  }

  /** Runs on the timer. */
  void tick(long now) {
    live.forEach(each -> each.openHandles().forEach(handle -> handle.warnIfLeftByBean(now)));
    boolean lapsed;
    boolean isEmpty;
    synchronized (this) {
      lapsed = vacancies.removeIf(vacancy -> now - vacancy.since > VACANCY);
      isEmpty = live.isEmpty() && vacancies.isEmpty();
    }
    // A login may have ended after the last entry did.
    if (lapsed || (isEmpty && pool.stats().idle() > 0)) {
      pool.scheduler().execute(() -> closeUnpermitted(0));
    }
  }
}
