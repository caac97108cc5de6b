package dev.sluice.internal.pool;

import dev.sluice.internal.config.Durations;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says who holds a pool's connections. It never quotes SQL, whose literals may be secret. */
final class Holders {
  private static final int MOST_IN_SUMMARY = 10;

  private Holders() {}

  /** Describes each lease, the oldest first. */
  static List<String> list(Pool pool) {
    long now = pool.now();
    return oldestFirst(pool, now).map(lease -> describe(lease, now)).toList();
  }

  /** Returns a sentence for the end of a message. */
  static String summary(Pool pool) {
    long now = pool.now();
    List<Lease> leases = oldestFirst(pool, now).toList();
    StringJoiner text =
        new StringJoiner("; ", leases.size() + " in use, with " + limit(pool) + ": ", ".")
            .setEmptyValue(
                "None is in use now. Open Liberty keeps closed connections until the request ends, unless the resource reference is unshareable.");
    leases.stream().limit(MOST_IN_SUMMARY).forEach(lease -> text.add(describe(lease, now)));
    if (leases.size() > MOST_IN_SUMMARY) {
      text.add("and " + (leases.size() - MOST_IN_SUMMARY) + " more");
    }
    return text.toString();
  }

  private static Stream<Lease> oldestFirst(Pool pool, long now) {
    return pool.leases().stream()
        .filter(Lease::hasLink)
        .sorted(Comparator.comparingLong(lease -> lease.since - now));
  }

  /** Names the limit that callers run into. */
  static String limit(Pool pool) {
    int size = pool.slots().size();
    return pool.maxOpen() > 0 && pool.maxOpen() <= size
        ? "maxOpenConns at " + pool.maxOpen()
        : "the server's maximum pool size at " + size;
  }

  static String describe(Lease lease, long now) {
    return describe(lease.user, List.of(lease), now);
  }

  static String describe(Thread thread, List<Lease> held, long now) {
    return held.stream()
        .map(lease -> what(lease) + " for " + Durations.format(Math.max(0, now - lease.since)))
        .collect(Collectors.joining(" and ", "thread \"" + thread.getName() + "\" has held ", ""));
  }

  static String what(Lease lease) {
    if (!lease.transaction().isEnlisted()) {
      return lease.purpose.description;
    }
    return lease.purpose == Purpose.CONN ? "a Conn in a JTA transaction" : "a JTA transaction";
  }
}
