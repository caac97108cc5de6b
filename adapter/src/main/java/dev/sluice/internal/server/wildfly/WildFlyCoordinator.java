package dev.sluice.internal.server.wildfly;

import static dev.sluice.internal.server.Internals.call;
import static dev.sluice.internal.server.Internals.field;
import static dev.sluice.internal.server.Internals.get;
import static dev.sluice.internal.server.Internals.nullableField;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.server.Internals;
import jakarta.resource.spi.ConnectionManager;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** One pool's part in a transaction of WildFly's, as seen in 39.0.1. */
final class WildFlyCoordinator implements Coordinator {
  private final ConnectionManager manager;
  private final long since = System.nanoTime();
  private final Object transaction;
  private final long timeout;

  private WildFlyCoordinator(ConnectionManager manager, Object transaction) {
    this.manager = manager;
    this.transaction = transaction;
    timeout = TimeUnit.SECONDS.toNanos((int) get(transaction, "getEstimatedRemainingTime"));
  }

  /** Finds the thread's transaction now, since the thread has left it by its commit. */
  static Coordinator of(ConnectionManager manager) {
    Object transactions = get(get(manager, "getTransactionIntegration"), "getTransactionManager");
    Object transaction = call(transactions, "getTransaction");
    return transaction == null ? UNSEEN : new WildFlyCoordinator(manager, transaction);
  }

  @Override
  public boolean hasLastAgent() {
    return Internals.orElse(
        () -> {
          Map<?, ?> resources = (Map<?, ?>) get(field(transaction, "transaction"), "getResources");
          return resources.size() > 1
              && resources.keySet().stream()
                  .anyMatch(Internals.type(transaction, "org.jboss.tm.LastResource")::isInstance);
        },
        false,
        "see a last agent that is not its own");
  }

  @Override
  public long timeLeft() {
    return timeout - (System.nanoTime() - since);
  }

  /**
   * Sluice does not register the pool itself. Servers that share a database and the default node
   * identifier would then roll back each other's branches.
   */
  @Override
  public @Nullable String whyNeverRecovered(Xid xid) {
    return Internals.orElse(
            () -> registration() != null, true, "tell whether the server recovers a pool")
        ? null
        : "WildFly's XA recovery is off for this pool. Define it in the resource-adapters subsystem, with recovery-username and recovery-password and without no-recovery";
  }

  @Override
  public @Nullable Credentials recoveryLogin() {
    return Internals.orNull(
        () -> {
          Object pool = registration();
          return pool != null
                  && nullableField(pool, "recoverUserName") instanceof String user
                  && nullableField(pool, "recoverPassword") instanceof String password
              ? new Credentials(user, password)
              : null;
        },
        "check the grants of the recovery login");
  }

  /** Returns the pool's entry with WildFly's recovery, if it has one. */
  private @Nullable Object registration() {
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
          return pool;
        }
      }
    }
    return null;
  }
}
