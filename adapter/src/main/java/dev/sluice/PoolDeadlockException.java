package dev.sluice;

/**
 * Every connection was held by a thread that was itself waiting for one, and this caller was failed
 * so that the others can finish. The message lists who holds what and where each waits. Plain JDBC
 * callers get {@link java.sql.SQLTransientConnectionException}.
 */
public class PoolDeadlockException extends DatabaseException {
  private static final long serialVersionUID = 1L;

  /** Creates one with SQLState 08004. */
  public PoolDeadlockException(String report) {
    super(report, "08004", null, false);
  }
}
