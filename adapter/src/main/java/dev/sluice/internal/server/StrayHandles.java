package dev.sluice.internal.server;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * What the server is still to be told inside the components whose handles were closed elsewhere.
 */
public final class StrayHandles {
  /** A component that never runs again would keep its debts for ever. */
  private static final int MOST = 64;

  private record Debt(WeakReference<Object> component, Runnable tell) {}

  private final Queue<Debt> debts = new ConcurrentLinkedQueue<>();

  void add(Object component, Runnable tell) {
    debts.add(new Debt(new WeakReference<>(component), tell));
    if (debts.size() > MOST) {
      debts.poll();
    }
  }

  void tellDueIn(@Nullable Object running) {
    if (running == null || debts.isEmpty()) {
      return;
    }
    debts.removeIf(debt -> debt.component.refersTo(null));
    for (Debt debt : List.copyOf(debts)) {
      if (running.equals(debt.component.get()) && debts.remove(debt)) {
        debt.tell.run();
      }
    }
  }
}
