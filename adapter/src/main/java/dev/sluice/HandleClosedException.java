package dev.sluice;

/**
 * A handle was used after its end. Plain JDBC callers get {@link
 * java.sql.SQLNonTransientConnectionException}.
 */
public class HandleClosedException extends DatabaseException {
  private static final long serialVersionUID = 1L;

  /** Creates one with SQLState 08003. */
  public HandleClosedException(String message) {
    super(message, "08003", null, false);
  }
}
