package dev.sluice.internal.pool;

import dev.sluice.internal.config.Durations;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds pools whose every connection is held by a thread that itself waits for one of those pools,
 * and fails the youngest such waiter with a report. Runs on the timer, and keeps no state.
 */
final class DeadlockWatch {
  private static final Logger LOG = Logger.getLogger("dev.sluice");
  private static final int FRAMES = 6;

  /** Frames that say nothing of where the application waits. */
  private static final Pattern PLUMBING =
      Pattern.compile(
          "(java|javax|jakarta|jdk|sun|com\\.sun|org\\.glassfish|fish\\.payara|org\\.jboss|org\\.wildfly|com\\.ibm|io\\.openliberty"
              + "|org\\.apache\\.(catalina|geronimo|openejb)|dev\\.sluice\\.(internal|ra))\\..*|.*\\$\\$Lambda.*");

  private final long now;

  /** The threads that have waited for their pool's {@code deadlockTimeout}. */
  private final Map<Thread, Waiter> waiting = new HashMap<>();

  /** The pools that may be stuck, with their leases. */
  private final Map<Pool, List<Lease>> stuck = new LinkedHashMap<>();

  private DeadlockWatch(long now) {
    this.now = now;
  }

  static void look(Collection<Pool> pools, long now) {
    DeadlockWatch watch = new DeadlockWatch(now);
    pools.forEach(watch::consider);
    if (!watch.stuck.isEmpty()) {
      watch.failOne();
    }
  }

  private void consider(Pool pool) {
    if (pool.deadlockTimeout == 0 || pool.counters.waiting() == 0) {
      return;
    }
    List<Waiter> inServer = pool.serverWait.callers();
    List<Lease> leases = pool.leases();
    boolean somethingMoves =
        leases.isEmpty()
            || pool.line.turns() != leases.size() + inServer.size()
            || (!inServer.isEmpty() && leases.size() < pool.slots().size())
            || leases.stream()
                .anyMatch(
                    lease ->
                        !lease.hasLink()
                            || lease.touched
                            || now - lease.quietSince < pool.deadlockTimeout);
    if (!somethingMoves) {
      stuck.put(pool, leases);
      Stream.concat(inServer.stream(), pool.line.waiters().stream())
          .filter(
              waiter ->
                  waiter.isWaiting()
                      && !waiter.isVictim()
                      && now - waiter.since() >= pool.deadlockTimeout)
          .forEach(waiter -> waiting.put(waiter.thread, waiter));
    }
  }

  private void failOne() {
    // A pool is not stuck if any of its holders can still run.
    while (stuck
        .values()
        .removeIf(
            leases -> leases.stream().anyMatch(lease -> !stuck.containsKey(awaitedBy(lease))))) {}
    // And it is a casualty, not a cause, unless a holder waits for it.
    while (stuck.keySet().removeIf(pool -> holders().noneMatch(waiter -> waiter.pool == pool))) {}
    holders()
        .max(Comparator.comparingLong(waiter -> waiter.since() - now))
        .ifPresent(
            victim -> {
              String report = report(victim);
              victim.fail(report);
              victim.pool.scheduler().execute(() -> LOG.warning(report));
            });
  }

  private @Nullable Pool awaitedBy(Lease lease) {
    Waiter waiter = waiting.get(lease.user);
    return waiter == null ? null : waiter.pool;
  }

  private Stream<Waiter> holders() {
    return stuck.values().stream()
        .flatMap(List::stream)
        .map(lease -> waiting.get(lease.user))
        .filter(Objects::nonNull);
  }

  private String report(Waiter victim) {
    StringBuilder text =
        new StringBuilder(victim.pool.prefix())
            .append(
                "deadlock. Every connection is held by a thread that is waiting for another, so none can come free. Thread \"")
            .append(victim.thread.getName())
            .append("\" was failed so that the others can finish.");
    stuck.forEach(
        (pool, leases) -> {
          text.append("\nPool '")
              .append(pool.name())
              .append("', with ")
              .append(Holders.limit(pool))
              .append(':');
          leases.stream()
              .collect(
                  Collectors.groupingBy(
                      lease -> lease.user, LinkedHashMap::new, Collectors.toList()))
              .forEach((thread, held) -> describe(text, thread, held));
        });
    return text.append(
            """

            Ways out:
              - Use the connection that you hold: run the inner call on the same Tx or Conn.
              - Read the outer rows first, with queryList, before you query inside the loop.
              - Avoid REQUIRES_NEW and NOT_SUPPORTED while a transaction holds a connection, or give that work its own pool.
              - Borrow from several pools in the same order everywhere.
              - Raise the limit above the number of threads that can nest at once.\
            """)
        .toString();
  }

  private void describe(StringBuilder text, Thread thread, List<Lease> held) {
    text.append("\n  ").append(Holders.describe(thread, held, now));
    Waiter waiter = waiting.get(thread);
    if (waiter != null) {
      text.append(", and has waited ")
          .append(Durations.format(now - waiter.since()))
          .append(" for pool '")
          .append(waiter.pool.name())
          .append('\'');
      frames(text, waiter.thread.getStackTrace());
    }
    for (Lease lease : held) {
      if (lease.borrowedAt != null) {
        text.append("\n    It borrowed ").append(Holders.what(lease));
        frames(text, lease.borrowedAt.getStackTrace());
      }
    }
  }

  private static void frames(StringBuilder text, StackTraceElement[] stack) {
    Arrays.stream(stack)
        .filter(frame -> !PLUMBING.matcher(frame.getClassName()).matches())
        .limit(FRAMES)
        .forEach(frame -> text.append("\n      at ").append(frame));
  }
}
