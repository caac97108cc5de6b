package dev.sluice.internal.borrow;

import dev.sluice.internal.base.PoolName;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The calling thread's JTA transaction, if the server has any. */
public final class Jta {
  /** For a pool that stays out of JTA. */
  static final Jta OFF = new Jta(null);

  private final @Nullable TransactionSynchronizationRegistry registry;

  public Jta(@Nullable TransactionSynchronizationRegistry registry) {
    this.registry = registry;
  }

  /** Returns what identifies the transaction, or null outside one. */
  public @Nullable Object key() {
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

  /** Returns the key of a transaction that work could still be part of. */
  public @Nullable Object openKey() {
    Object key = key();
    return key == null || isOver() ? null : key;
  }

  /** Throws if it can only roll back. A timeout and setRollbackOnly look the same from here. */
  void checkCanCommit(PoolName pool) throws SQLException {
    int status = status();
    if (status == Status.STATUS_MARKED_ROLLBACK
        || status == Status.STATUS_ROLLING_BACK
        || status == Status.STATUS_ROLLEDBACK) {
      throw pool.failure(
          "this thread's JTA transaction has timed out or is marked for rollback, so it runs no more SQL. End it, or use a new transaction (REQUIRES_NEW).",
          "40000");
    }
  }

  /**
   * Returns whether the transaction with that key can only roll back. Any thread can tell where the
   * key is the transaction itself. With another key, the server rolls back by itself, or its {@link
   * Coordinator} tells.
   */
  static boolean isRollbackOnly(@Nullable Object key) {
    try {
      return key instanceof Transaction transaction
          && transaction.getStatus() == Status.STATUS_MARKED_ROLLBACK;
    } catch (SystemException | RuntimeException cannotTell) {
      return false;
    }
  }

  /** Returns the failure of {@code verb}, which would end a transaction that is the container's. */
  public static SQLException refuses(String verb, PoolName pool) {
    return pool.failure(
        verb
            + " is not allowed inside a JTA transaction, which the container commits or rolls back. Run the statements directly, since they already join it, suspend it (NOT_SUPPORTED), or use a pool with jta=false.",
        "25000");
  }

  /** Returns what the transaction keeps for the adapter. */
  @Nullable Object kept() {
    try {
      return registry == null ? null : registry.getResource(this);
    } catch (IllegalStateException transactionHasEnded) {
      return null;
    }
  }

  void keep(Object value) {
    try {
      Objects.requireNonNull(registry).putResource(this, value);
    } catch (IllegalStateException transactionHasEnded) {
      // Then nobody will ask for it.
    }
  }

  public void markForRollback() {
    if (registry != null && status() == Status.STATUS_ACTIVE) {
      registry.setRollbackOnly();
    }
  }

  /** Runs {@code check} just before completion, or now if it is too late to ask for that. */
  void beforeCompletion(Runnable check) {
    if (!tryBeforeCompletion(check)) {
      check.run();
    }
  }

  /** Has {@code check} run just before completion, and returns false if it is too late for that. */
  public boolean tryBeforeCompletion(Runnable check) {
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
      return true;
    } catch (IllegalStateException completing) {
      return false;
    }
  }
}
