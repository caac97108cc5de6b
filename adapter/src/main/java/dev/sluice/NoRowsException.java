package dev.sluice;

/** A query that had to return a row returned none. */
public class NoRowsException extends DatabaseException {
  private static final long serialVersionUID = 1L;

  /** Creates one with SQLState 02000. */
  public NoRowsException(String message) {
    super(message, "02000", null, false);
  }
}
