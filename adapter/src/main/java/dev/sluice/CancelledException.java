package dev.sluice;

import org.jspecify.annotations.Nullable;

/**
 * A {@link Cancellation} was cancelled, or the thread was interrupted; its interrupt flag stays
 * set. Plain JDBC callers get {@link java.sql.SQLNonTransientException}.
 */
public class CancelledException extends DatabaseException {
  private static final long serialVersionUID = 1L;

  /** Creates one with SQLState HY008. */
  public CancelledException(String message, @Nullable Throwable cause, boolean outcomeUnknown) {
    super(message, "HY008", cause, outcomeUnknown);
  }
}
