package dev.sluice.internal.server.wildfly;

import static dev.sluice.internal.server.Internals.call;
import static dev.sluice.internal.server.Internals.field;
import static dev.sluice.internal.server.Internals.get;

import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.server.Internals;
import jakarta.resource.spi.ConnectionManager;
import java.util.Collection;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** One pool's part in a transaction of WildFly's, as seen in 39.0.1. */
final class WildFlyCoordinator implements Coordinator {
  private final ConnectionManager manager;
  private final long since = System.nanoTime();
  private final long timeout;

  /** Reads the timeout now, since the thread has left the transaction by its commit. */
  WildFlyCoordinator(ConnectionManager manager) {
    this.manager = manager;
    timeout =
        Internals.orElse(
            () -> timeoutOf(manager), ENDLESS, "bound a commit by its transaction's timeout");
  }

  private static long timeoutOf(ConnectionManager manager) {
    Object transactions = get(get(manager, "getTransactionIntegration"), "getTransactionManager");
    Object transaction = call(transactions, "getTransaction");
    return transaction == null
        ? ENDLESS
        : TimeUnit.SECONDS.toNanos((int) get(transaction, "getEstimatedRemainingTime"));
  }

  @Override
  public long timeLeft() {
    return timeout == ENDLESS ? ENDLESS : timeout - (System.nanoTime() - since);
  }

  /**
   * Sluice does not register the pool itself. Servers that share a database and the default node
   * identifier would then roll back each other's branches.
   */
  @Override
  public @Nullable String whyNeverRecovered(Xid xid) {
    return Internals.orElse(this::isRegistered, true, "tell whether the server recovers a pool")
        ? null
        : "WildFly's XA recovery is off for this pool. Define it in the resource-adapters subsystem, with recovery-username and recovery-password and without no-recovery";
  }

  private boolean isRegistered() {
    Object name = get(manager, "getJndiName");
    Object registry = get(get(manager, "getTransactionIntegration"), "getRecoveryRegistry");
    Object module =
        get(
            Internals.type(
                field(registry, "delegator"),
                "com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule"),
            "getRegisteredXARecoveryModule");
    for (Object helper : ((Collection<?>) field(module, "_xaResourceRecoveryHelpers")).toArray()) {
      if (helper.getClass().getSimpleName().equals("XAResourceRecoveryHelperWrapper")) {
        Object pool = field(helper, "xaResourceRecovery");
        if (pool.getClass().getSimpleName().equals("XAResourceRecoveryImpl")
            && name.equals(field(pool, "jndiName"))) {
          return true;
        }
      }
    }
    return false;
  }
}
