package dev.sluice.internal.connection;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Scheduler;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Stops the driver calls that are past their deadlines. A deadline is a field of its call, and one
 * alarm sweeps all connections, so a call that ends in time takes no lock.
 */
final class DeadlineTimer {
  private final Scheduler scheduler;
  private final Set<DriverCallRunner> connections = ConcurrentHashMap.newKeySet();

  /** The deadline that the earliest alarm is set for, or null if there is none. */
  private final AtomicReference<@Nullable Deadline> alarm = new AtomicReference<>();

  DeadlineTimer(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  void add(DriverCallRunner connection) {
    connections.add(connection);
  }

  void remove(DriverCallRunner connection) {
    connections.remove(connection);
  }

  /** Sees to it that a sweep comes by {@code deadline}, whose call the sweep can already find. */
  void watch(Deadline deadline) {
    for (Deadline set = alarm.get(); set == null || deadline.isBefore(set); set = alarm.get()) {
      // Without its cancellations, which could keep their application in memory.
      Deadline earlier = deadline.timeAlone();
      if (alarm.compareAndSet(set, earlier)) {
        scheduler.after(earlier.left(), () -> sweep(earlier));
        return;
      }
    }
  }

  private void sweep(Deadline setFor) {
    if (!alarm.compareAndSet(setFor, null)) {
      // An earlier alarm has taken its place, and has swept.
      return;
    }
    for (DriverCallRunner connection : connections) {
      for (DriverCall call = connection.running(); call != null; call = call.outer) {
        if (call.deadline.left() <= 0) {
          call.stop();
        } else if (call.deadline.isTimed()) {
          watch(call.deadline);
        }
      }
    }
  }
}
