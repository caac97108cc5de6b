package dev.sluice.internal.runtime;

import dev.sluice.Notice;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.pool.Holder;
import dev.sluice.internal.pool.Holders;
import dev.sluice.internal.pool.LimitSource;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Waiter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds pools whose every connection is held by a thread that itself waits for one of those pools,
 * and fails the youngest such waiter with a report. Runs on the timer, and keeps no state.
 */
final class DeadlockWatch {
  /** How much longer a pool is given whose limit may rise by itself. */
  private static final long FOR_THE_DATABASE = TimeUnit.SECONDS.toNanos(5);

  private record Wait(Pool pool, Waiter waiter) {}

  private final long now;

  /** The threads that have waited for their pool's {@code deadlockTimeout}. */
  private final Map<Thread, Wait> waiting = new HashMap<>();

  /** The pools that may be stuck, with their holders. */
  private final Map<Pool, List<Holder>> stuck = new LinkedHashMap<>();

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
    long own = Durations.nanos(pool.settings().deadlockTimeout());
    if (own == 0 || !pool.hasWaiters()) {
      return;
    }
    long timeout = own + (pool.capacity().hardLimit().isSetByDatabase() ? FOR_THE_DATABASE : 0);
    List<Holder> holders = pool.holders();
    if (holders.size() >= pool.capacity().hardLimit().sessions()
        && holders.stream().allMatch(holder -> holder.quietFor(now) >= timeout)) {
      stuck.put(pool, holders);
      pool.waiters().stream()
          .filter(waiter -> !waiter.isVictim() && now - waiter.since() >= timeout)
          .forEach(waiter -> waiting.put(waiter.thread(), new Wait(pool, waiter)));
    }
  }

  private void failOne() {
    // A pool is not stuck if any of its holders can still run.
    while (stuck
        .values()
        .removeIf(held -> held.stream().anyMatch(each -> !stuck.containsKey(awaitedBy(each))))) {}
    // And it is a casualty, not a cause, unless a holder waits for it.
    while (stuck.keySet().removeIf(pool -> waits().noneMatch(wait -> wait.pool == pool))) {}
    waits()
        .max(
            Comparator.comparing((Wait wait) -> wait.waiter.hasWayOut())
                .thenComparingLong(wait -> wait.waiter.since() - now))
        .ifPresent(this::fail);
  }

  private void fail(Wait victim) {
    String report = report(victim.waiter);
    victim.waiter.fail(victim.pool.name().prefix() + report);
    if (!victim.waiter.hasWayOut()) {
      victim
          .pool
          .scheduler()
          .execute(() -> victim.pool.listener().notice(Notice.Kind.DEADLOCK, report, null));
    }
  }

  private @Nullable Pool awaitedBy(Holder holder) {
    Wait wait = waiting.get(holder.thread());
    return wait == null ? null : wait.pool;
  }

  private Stream<Wait> waits() {
    return stuck.values().stream()
        .flatMap(List::stream)
        .map(holder -> waiting.get(holder.thread()))
        .filter(Objects::nonNull);
  }

  private String report(Waiter victim) {
    StringBuilder text =
        new StringBuilder(
            "deadlock. Every connection is held by a thread that is waiting for another, so none can come free. Thread \"%s\" was failed so that the others can finish."
                .formatted(victim.thread().getName()));
    stuck.forEach(
        (pool, holders) ->
            text.append(
                "\nPool '%s', with %s, is held by %d threads."
                    .formatted(
                        pool.name(),
                        pool.capacity().hardLimit().reason(),
                        Holders.byThread(holders).size())));
    Holders.byThread(stuck.values().stream().flatMap(List::stream).toList())
        .forEach((thread, held) -> describe(text, thread, held));
    text.append(
        """

        Ways out:
        - Use the connection that you hold: run the inner call on the same Tx or Conn.
        - Read the outer rows first, with queryList, before you query inside the loop.
        - Avoid REQUIRES_NEW and NOT_SUPPORTED while a transaction holds a connection, or give that work its own pool.\
        """);
    if (stuck.size() > 1) {
      text.append("\n- Borrow from several pools in the same order everywhere.");
    }
    stuck.forEach((pool, holders) -> text.append(limitThatWouldDo(pool, holders)));
    return text.toString();
  }

  /** With one more than all can hold short of their last, some thread always finishes. */
  private String limitThatWouldDo(Pool pool, List<Holder> holders) {
    Map<Thread, Integer> needs = new HashMap<>();
    holders.forEach(holder -> needs.merge(holder.thread(), 1, Integer::sum));
    pool.waiters().forEach(waiter -> needs.merge(waiter.thread(), 1, Integer::sum));
    int threads = needs.size();
    int depth = Collections.max(needs.values());
    boolean isAlone = stuck.size() == 1;
    int enough = isAlone ? threads * (depth - 1) + 1 : threads * depth;
    LimitSource reached = pool.capacity().hardLimit();
    List<String> tooLow = new ArrayList<>(List.of(reached.name()));
    tooLow.addAll(pool.capacity().othersAtMost(enough - 1, reached));
    return "\n- Raise %s of pool '%s' to %d: %d threads were seen to need up to %d at once. More threads or deeper nesting need %s."
        .formatted(
            String.join(" and ", tooLow),
            pool.name(),
            enough,
            threads,
            depth,
            isAlone ? "threads * (depth - 1) + 1" : "threads * depth");
  }

  private void describe(StringBuilder text, Thread thread, List<Holder> held) {
    Wait wait = Objects.requireNonNull(waiting.get(thread));
    text.append(
        "\n  %s, and has waited %s for pool '%s'"
            .formatted(
                Holders.describe(held, now),
                Durations.format(now - wait.waiter.since()),
                wait.pool.name()));
    text.append(frames(wait.pool, thread.getStackTrace()));
    Set<String> borrows = new LinkedHashSet<>();
    for (Holder holder : held) {
      Throwable where = holder.borrowedAt();
      if (where != null) {
        borrows.add(
            "\n    It borrowed " + holder.what() + frames(wait.pool, where.getStackTrace()));
      }
    }
    borrows.forEach(text::append);
  }

  private static String frames(Pool pool, StackTraceElement[] stack) {
    return Stream.of(stack)
        .filter(frame -> pool.callSites().isApplications(frame.getClassName()))
        .map(frame -> "\n      at " + frame)
        .distinct()
        .limit(6)
        .collect(Collectors.joining());
  }
}
