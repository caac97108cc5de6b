package dev.sluice;

import org.jspecify.annotations.Nullable;

/**
 * No connection came free within the server's wait limit, or within {@code maxWait}, or {@code
 * maxWaiters} callers were waiting already. Plain JDBC callers get {@link
 * java.sql.SQLTransientConnectionException}.
 */
public class PoolExhaustedException extends DatabaseException {
  private static final long serialVersionUID = 1L;

  /** Creates one with SQLState 08004. */
  public PoolExhaustedException(String message, @Nullable Throwable cause) {
    super(message, "08004", cause, false);
  }
}
