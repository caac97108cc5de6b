package dev.sluice.internal.connection;

import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.dialect.Catalog;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The names in a pool's recent queries that lead to nothing but ordinary tables and built-in
 * functions. A query with only such names writes nothing and leaves nothing in its session. Every
 * word of a query counts as a name, so no table is missed for where it stands.
 *
 * <p>A worker reads the list from the catalog, and it lasts for a second. Readers take no lock.
 */
final class OrdinaryTables {
  private static final long LIFETIME = TimeUnit.SECONDS.toNanos(1);

  /** A list that is in use is read again at this age, so that it never runs out. */
  private static final long RENEWAL = LIFETIME * 3 / 4;

  private static final int MOST_NAMES = 2_000;

  /** How many views on top of each other {@link #mayWrite} follows. */
  private static final int MOST_LEVELS = 16;

  /**
   * One reading of the catalog.
   *
   * @param isOrdinary the answer for each name that was asked about
   * @param mark that of the pool's {@link SchemaChanges} as the reading began
   * @param used the names that queries have needed since, which the next reading asks about
   */
  private record Reading(Map<String, Boolean> isOrdinary, long at, long mark, Set<String> used) {}

  private final SchemaChanges changes;
  private final Scheduler scheduler;
  private final AtomicBoolean isBeingRead = new AtomicBoolean();

  // Written only by the thread that has set isBeingRead.
  private volatile Reading reading;
  private volatile int surprises;

  private volatile boolean isWanted;

  OrdinaryTables(SchemaChanges changes, Scheduler scheduler) {
    this.changes = changes;
    this.scheduler = scheduler;
    reading = new Reading(Map.of(), scheduler.now() - LIFETIME, 0, ConcurrentHashMap.newKeySet());
  }

  /**
   * Returns whether all of a query's names are known to be ordinary.
   *
   * @param keepsFresh whether the answer is worth a look in the catalog, for the query's next run
   */
  boolean hasAll(SqlTraits query, boolean keepsFresh) {
    Reading now = reading;
    long age = changes.isNoneSince(now.mark) ? scheduler.now() - now.at : LIFETIME;
    boolean isMissing = false;
    boolean areOrdinary = true;
    if (query.listedIn != now.isOrdinary) {
      for (String name : query.names()) {
        Boolean isOrdinary = now.isOrdinary.get(name);
        areOrdinary &= isOrdinary != null && isOrdinary;
        if (now.used.contains(name) || (now.used.size() < MOST_NAMES && now.used.add(name))) {
          isMissing |= isOrdinary == null;
        } else {
          areOrdinary = false;
        }
      }
      query.listedIn = areOrdinary ? now.isOrdinary : null;
    }
    if (keepsFresh && (isMissing || age > RENEWAL) && !isWanted) {
      isWanted = true;
    }
    return areOrdinary && age < LIFETIME;
  }

  /** Returns a count that rises when a name that was on the list turns out to be off it. */
  int surprises() {
    return surprises;
  }

  /** Returns whether a query has missed a fresh list, and no thread is reading one. */
  boolean isWanted() {
    return isWanted && !isBeingRead.get();
  }

  /** Returns whether queries have relied on the list, and it has run out since. */
  boolean isUnconfirmed() {
    Reading now = reading;
    return !now.used.isEmpty() && scheduler.now() - now.at > RENEWAL && !isBeingRead.get();
  }

  /** Reads the list, unless another thread is doing that. */
  void read(Catalog catalog) throws SQLException {
    if (!isBeingRead.compareAndSet(false, true)) {
      return;
    }
    try {
      isWanted = false;
      Reading old = reading;
      long mark = changes.mark();
      long now = scheduler.now();
      boolean addsToOld = now - old.at <= RENEWAL && changes.isNoneSince(old.mark);
      Map<String, Boolean> isOrdinary = new HashMap<>(addsToOld ? old.isOrdinary : Map.of());
      List<String> due = old.used.stream().filter(name -> !isOrdinary.containsKey(name)).toList();
      // Should the catalog fail, none of them is asked about again before the list runs out.
      Set<String> others = Set.copyOf(due);
      try {
        others = due.isEmpty() ? others : catalog.notOrdinary(due);
      } finally {
        for (String name : due) {
          isOrdinary.put(name, !others.contains(name));
        }
        noteSurprises(others, old);
        reading =
            addsToOld
                ? new Reading(isOrdinary, old.at, old.mark, old.used)
                : new Reading(isOrdinary, now, mark, ConcurrentHashMap.newKeySet());
      }
    } finally {
      isBeingRead.set(false);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // One thread at a time reads the catalog.
  private void noteSurprises(Set<String> notOrdinary, Reading old) {
    if (notOrdinary.stream().anyMatch(name -> old.isOrdinary.getOrDefault(name, false))) {
      surprises++;
    }
  }

  /** Asks the catalog now whether a query with these names may write, through any of its views. */
  static boolean mayWrite(Dialect dialect, Catalog catalog, Set<String> names, String sessionId)
      throws SQLException {
    Set<String> seen = new HashSet<>(names);
    Set<String> due = names;
    for (int level = 0; !due.isEmpty(); level++) {
      if (level == MOST_LEVELS || due.size() > MOST_NAMES) {
        return true;
      }
      Set<String> next = new HashSet<>();
      for (String definition : catalog.definitions(due, sessionId)) {
        SqlTraits sql = dialect.scan(definition);
        if (!sql.kind().isRead() || sql.has(Trait.MAKES_KEY)) {
          return true;
        }
        sql.names().stream().filter(seen::add).forEach(next::add);
      }
      due = next;
    }
    return false;
  }
}
