package dev.sluice.internal.connection;

import dev.sluice.internal.sqltext.SqlTraits;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The DDL that has gone through a pool. Its readers take no lock. */
final class SchemaChanges {
  /** Past so many names it forgets them, and takes every earlier statement to be outdated. */
  private static final int MOST_NAMES = 10_000;

  private final AtomicLong begun = new AtomicLong();
  private final AtomicLong ended = new AtomicLong();

  /** Rises with each change of named objects. */
  private final AtomicLong version = new AtomicLong();

  /** The version at which each name, in lower case, was last redefined. */
  private final Map<String, Long> changedAt = new ConcurrentHashMap<>();

  private volatile long forgottenAt;

  /** Notes work that may change what a name stands for, from now until {@link #end}. */
  void begin() {
    begun.incrementAndGet();
  }

  void end() {
    ended.incrementAndGet();
  }

  /** Returns a mark for {@link #isNoneSince}. */
  long mark() {
    return ended.get();
  }

  boolean isNoneSince(long mark) {
    return begun.get() == mark;
  }

  long version() {
    return version.get();
  }

  /** Notes that plans which use any of these names are outdated. */
  synchronized void redefined(Collection<String> names) {
    long next = version.get() + 1;
    names.forEach(name -> changedAt.put(name.toLowerCase(Locale.ROOT), next));
    if (changedAt.size() > MOST_NAMES) {
      forgottenAt = next;
      changedAt.clear();
    }
    version.set(next);
  }

  /** Returns whether a plan for {@code sql} that was made at that version may be outdated. */
  boolean outdates(SqlTraits sql, long since) {
    return since != version.get()
        && (sql.names().stream()
                .anyMatch(name -> changedAt.getOrDefault(name.toLowerCase(Locale.ROOT), 0L) > since)
            || forgottenAt > since);
  }
}
