package dev.sluice.internal.server.glassfish;

import static dev.sluice.internal.server.Internals.call;
import static dev.sluice.internal.server.Internals.field;
import static dev.sluice.internal.server.Internals.get;

import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.server.Internals;
import dev.sluice.internal.server.PoolDefinition;
import jakarta.resource.ResourceException;
import jakarta.transaction.Status;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** One pool's part in a transaction of GlassFish's or Payara's. */
record GlassFishCoordinator(
    GlassFishTransactions service, Object transaction, @Nullable PoolDefinition definition)
    implements Coordinator {
  /** With this, the server commits the last XA resource in one phase. */
  private static final boolean HAS_XA_LAST_AGENTS =
      Boolean.getBoolean("com.sun.jts.lastagentcommit");

  @Override
  public long timeLeft() {
    return Internals.orElse(
        () -> {
          // What the transaction itself tells is in whole seconds.
          int seconds = (int) field(transaction, "timeout");
          return seconds <= 0
              ? ENDLESS
              : TimeUnit.MILLISECONDS.toNanos(
                  (long) get(transaction, "getStartTime")
                      + seconds * 1000L
                      - System.currentTimeMillis());
        },
        ENDLESS,
        "bound a commit by its transaction's timeout");
  }

  @Override
  public @Nullable String whyNeverRecovered(Xid xid) {
    return Internals.orNull(
        () ->
            service.whyNeverRecovered(
                xid, definition instanceof GlassFishPool pool && pool.isAnnotations()),
        "tell whether a branch would be recovered");
  }

  @Override
  public boolean hasLastAgent() {
    return Internals.orElse(
        () ->
            !isLocal()
                && (HAS_XA_LAST_AGENTS
                    || call(transaction, "getLAOResource") != null
                    || call(transaction, "getNonXAResource") != null),
        true,
        "see a last agent, and rolls back no branch that was prepared at a crash");
  }

  /** Returns whether the transaction has no XA resource. */
  private boolean isLocal() {
    return (boolean) get(transaction, "isLocalTx");
  }

  @Override
  public boolean holdsForLastAgent(Xid xid) {
    return service.keepsNotesOn(xid) != null;
  }

  @Override
  public Notes notes(Xid xid) throws IOException {
    return service.notes(xid);
  }

  @Override
  public ResourceException localFailure(SQLException failure, boolean inRollback) {
    DatabaseException own = Failures.api("", failure);
    if (own.outcomeUnknown() || Internals.orElse(this::isLocal, false, "pass a cause on")) {
      return new CauseCarrier(
          failure, inRollback ? new IllegalStateException(own.getMessage(), own) : own);
    } else if (!inRollback
        && Internals.orElse(
            () -> (int) get(transaction, "getStatus") == Status.STATUS_PREPARING,
            false,
            "roll back other adapters' branches after a failed last agent")) {
      throw new VoteToRollBack(own);
    }
    return Coordinator.super.localFailure(failure, inRollback);
  }

  /**
   * Tells the server that the last agent has rolled back. It takes any exception from that commit
   * for an unknown outcome: it leaves every branch prepared, and throws {@code SystemException}. An
   * error it takes for a vote, so it rolls them back and throws {@code RollbackException}.
   */
  private static final class VoteToRollBack extends Error {
    private static final long serialVersionUID = 1L;

    VoteToRollBack(DatabaseException cause) {
      super(cause.getMessage(), cause);
    }
  }
}
