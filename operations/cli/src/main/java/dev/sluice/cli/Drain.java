package dev.sluice.cli;

import dev.sluice.cli.Problem.Kind;
import dev.sluice.internal.base.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Drains pools, and waits until all of them are drained at the same time. */
final class Drain {
  /** It polls, since the MXBean sends no notification. */
  private static final long POLL_MILLIS = 100;

  private Drain() {}

  static void run(Fleet fleet, List<RemotePool> pools, Duration wait) throws InterruptedException {
    fleet.tell(pools, pool -> pool.invoke("drain"));
    long start = System.nanoTime();
    while (fleet.problems().isEmpty()) {
      List<Map.Entry<RemotePool, String>> states =
          fleet.ask(pools, pool -> Map.entry(pool, pool.state()));
      if (states.stream().allMatch(each -> each.getValue().equals("drained"))) {
        return;
      }
      boolean isLate = System.nanoTime() - start >= wait.toNanos();
      for (Map.Entry<RemotePool, String> each : states) {
        RemotePool pool = each.getKey();
        String state = each.getValue();
        if (!state.startsWith("drain")) {
          report(fleet, pool, "is " + state + ": something else has ended the drain.");
        } else if (isLate && state.equals("draining")) {
          report(
              fleet,
              pool,
              "is still draining after %s, and callers wait. See its holders with show, then drain again or resume."
                  .formatted(Durations.format(wait.toNanos())));
        }
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  private static void report(Fleet fleet, RemotePool pool, String what) {
    fleet.report(
        new Problem(Kind.NOT_DRAINED, pool.instance(), "pool '" + pool.name() + "' " + what));
  }
}
