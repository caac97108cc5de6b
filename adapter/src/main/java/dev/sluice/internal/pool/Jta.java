package dev.sluice.internal.pool;

import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The calling thread's JTA transaction, if the server has any. */
final class Jta {
  private final @Nullable TransactionSynchronizationRegistry registry;

  Jta(@Nullable TransactionSynchronizationRegistry registry) {
    this.registry = registry;
  }

  /** Returns what identifies the transaction, or null outside one. */
  @Nullable Object key() {
    return registry == null ? null : registry.getTransactionKey();
  }

  private int status() {
    return registry == null ? Status.STATUS_NO_TRANSACTION : registry.getTransactionStatus();
  }

  /** Returns whether it has committed or there is none. A key outlasts it, in afterCompletion. */
  boolean isOver() {
    int status = status();
    return status == Status.STATUS_NO_TRANSACTION || status == Status.STATUS_COMMITTED;
  }

  /** Throws if it can only roll back. A timeout and setRollbackOnly look the same from here. */
  void checkCanCommit(Pool pool) throws SQLException {
    int status = status();
    if (status == Status.STATUS_MARKED_ROLLBACK
        || status == Status.STATUS_ROLLING_BACK
        || status == Status.STATUS_ROLLEDBACK) {
      throw pool.failure(
          "this thread's JTA transaction has timed out or is marked for rollback, so it runs no more SQL. End it, or use a new transaction (REQUIRES_NEW).",
          "40000");
    }
  }

  @Nullable Lease lease(Object key) {
    try {
      return registry == null ? null : (Lease) registry.getResource(key);
    } catch (IllegalStateException transactionHasEnded) {
      return null;
    }
  }

  void keep(Object key, Lease lease) {
    if (registry != null && registry.getResource(key) == null) {
      registry.putResource(key, lease);
    }
  }

  void markForRollback() {
    if (registry != null && status() == Status.STATUS_ACTIVE) {
      registry.setRollbackOnly();
    }
  }

  /** Runs {@code check} just before completion, or now if it is too late to ask for that. */
  void beforeCompletion(Runnable check) {
    try {
      Objects.requireNonNull(registry)
          .registerInterposedSynchronization(
              new Synchronization() {
                @Override
                public void beforeCompletion() {
                  check.run();
                }

                @Override
                public void afterCompletion(int status) {}
              });
    } catch (IllegalStateException completing) {
      check.run();
    }
  }
}
