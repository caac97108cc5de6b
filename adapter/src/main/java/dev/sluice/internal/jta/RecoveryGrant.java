package dev.sluice.internal.jta;

import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.pool.Sidecar;
import java.sql.SQLException;
import java.util.Optional;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, before a pool's first two-phase commit, whether recovery could list the branches that
 * a crash leaves. A refusal is not remembered, so that a new grant applies at once.
 */
final class RecoveryGrant implements Sidecar {
  /** The pool's oldest generation at the last proof. A new user or a failover begins another. */
  private volatile long provenFor = -1;

  /** Says why recovery could not list the pool's branches and what to change, if that is so. */
  static @Nullable String whyMissing(Lender lender, Coordinator coordinator) {
    RecoveryGrant grant = lender.pool.sidecar(RecoveryGrant.class, RecoveryGrant::new);
    long generation = lender.pool.evictor().oldestGeneration();
    return grant.provenFor == generation ? null : grant.ask(lender, coordinator, generation);
  }

  /** Under the lock, so that the first transactions cost one login between them. */
  private synchronized @Nullable String ask(
      Lender lender, Coordinator coordinator, long generation) {
    try {
      if (provenFor == generation) {
        return null;
      }
      Optional<SQLException> refusal =
          new Recovery(lender, coordinator.recoveryLogin(), Dialer.callersLoader()).refusalToList();
      provenFor = refusal.isEmpty() ? generation : -1;
      return refusal.isEmpty()
          ? null
          : "recovery's user may not list prepared branches (%s). Grant XA_RECOVER_ADMIN on MySQL, SELECT on DBA_PENDING_TRANSACTIONS on Oracle, or the role SqlJDBCXAUser on SQL Server"
              .formatted(refusal.orElseThrow().getMessage());
    } catch (XAException noLoginJustNow) {
      // That says nothing of the grant, and the next transaction asks again.
      return null;
    }
  }

  @Override
  public void tick(long now) {}

  @Override
  public boolean isAtRest() {
    return true;
  }

  @Override
  public void stop() {}
}
