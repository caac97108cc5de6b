package dev.sluice;

import org.jspecify.annotations.Nullable;

/**
 * The body of a transaction.
 *
 * @param <T> its result
 * @param <X> the checked exception that it throws, which reaches the caller unchanged
 */
@FunctionalInterface
public interface TxWork<T extends @Nullable Object, X extends Exception> {
  /** Does the work through {@code tx}, and leaves commit and rollback to the caller. */
  T run(Tx tx) throws X;
}
