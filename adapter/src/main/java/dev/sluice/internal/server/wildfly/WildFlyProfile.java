package dev.sluice.internal.server.wildfly;

import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.server.Internals;
import dev.sluice.internal.server.PoolDefinition;
import dev.sluice.internal.server.Refusal;
import dev.sluice.internal.server.ServerProfile;
import dev.sluice.internal.server.StandIn;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.LazyEnlistableConnectionManager;
import jakarta.resource.spi.LazyEnlistableManagedConnection;
import jakarta.resource.spi.ManagedConnection;
import jakarta.transaction.InvalidTransactionException;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** WildFly, as seen in 39.0.1. */
public final class WildFlyProfile extends ServerProfile {
  @Override
  public String whereDriversGo() {
    return "in a global directory or global module of the ee subsystem";
  }

  @Override
  public String nameOf(@Nullable ConnectionManager manager, @Nullable PoolDefinition definition) {
    return manager == null
        ? ""
        : Internals.orElse(() -> Internals.get(manager, "getJndiName").toString(), "", UNNAMED);
  }

  @Override
  protected boolean isTransactional(ConnectionManager manager) {
    return !manager.getClass().getSimpleName().equals("NoTxConnectionManagerImpl");
  }

  /** Its sign-on is the pool's, whatever the reference says. */
  @Override
  protected Mapping mapping(ConnectionManager manager, @Nullable PoolDefinition definition) {
    return Internals.orElse(
        () -> Internals.call(manager, "getSubjectFactory") == null ? Mapping.NONE : Mapping.UNSEEN,
        Mapping.UNSEEN,
        "tell which pools the container signs on");
  }

  @Override
  protected Coordinator coordinator(
      @Nullable ConnectionManager manager, @Nullable PoolDefinition definition) {
    return manager == null
        ? Coordinator.UNSEEN
        : Internals.orElse(
            () -> WildFlyCoordinator.of(manager),
            Coordinator.UNSEEN,
            "bound a commit by its transaction's timeout, or tell whether the server recovers a pool");
  }

  @Override
  protected boolean refusesSecondLocalResource(Refusal refusal) {
    return refusal.says("IJ000461");
  }

  @Override
  protected boolean allocatesApart() {
    return true;
  }

  @Override
  protected Object allocateApart(ConnectionManager manager, Allocation allocation)
      throws ResourceException {
    TransactionManager transactions =
        (TransactionManager)
            Internals.get(
                Internals.get(manager, "getTransactionIntegration"), "getTransactionManager");
    try {
      Transaction suspended = transactions.suspend();
      try {
        return allocation.run();
      } finally {
        if (suspended != null) {
          transactions.resume(suspended);
        }
      }
    } catch (SystemException | InvalidTransactionException e) {
      throw new ResourceException(e);
    }
  }

  /** Its refusal has no cause. */
  @Override
  protected boolean isInterrupt(Refusal refusal) {
    return refusal.says("Interrupted while requesting") || super.isInterrupt(refusal);
  }

  /**
   * WildFly enlists a bean's kept handle only on request. It takes that only for a {@link
   * LazyEnlistableManagedConnection}, but stops enlisting such connections by itself, and a missed
   * request would then auto-commit half of a transaction. So the marker is on a stand-in that
   * equals the entry. If a version does not take the stand-in, the handle is refused.
   */
  @Override
  protected void enlistLate(ConnectionManager manager, ManagedConnection entry)
      throws ResourceException {
    if (manager instanceof LazyEnlistableConnectionManager willing) {
      willing.lazyEnlist(
          (ManagedConnection)
              Proxy.newProxyInstance(
                  WildFlyProfile.class.getClassLoader(),
                  new Class<?>[] {ManagedConnection.class, LazyEnlistableManagedConnection.class},
                  new StandIn(entry)));
    }
  }
}
