package dev.sluice;

import org.jspecify.annotations.Nullable;

/** Time ran out. Plain JDBC callers get {@link java.sql.SQLTimeoutException}. */
public class DeadlineExceededException extends DatabaseException {
  private static final long serialVersionUID = 1L;

  /** Creates one with SQLState HYT00. */
  public DeadlineExceededException(
      String message, @Nullable Throwable cause, boolean outcomeUnknown) {
    super(message, "HYT00", cause, outcomeUnknown);
  }
}
