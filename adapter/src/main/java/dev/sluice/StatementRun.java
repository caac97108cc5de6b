package dev.sluice;

import org.jspecify.annotations.Nullable;

/**
 * One run of a statement. It has no arguments. Only Sluice implements this interface; it may grow.
 */
public interface StatementRun {
  /** Returns the start of its SQL, without comments and with a {@code ?} for each literal. */
  String sql();

  /**
   * Returns its verbs and tables as they are written, such as {@code select orders customers}, in
   * at most 255 characters. It is OpenTelemetry's {@code db.query.summary}.
   */
  String summary();

  /** Returns its verb in capitals, such as {@code SELECT}, or {@code OTHER}. There are under 30. */
  String operation();

  /** Returns how long it took, without any wait for a connection. */
  long nanos();

  /** Returns whether it failed. */
  boolean failed();

  /** Returns the SQLState of its failure, or null if there is none. */
  @Nullable String sqlState();

  /** Returns the database's own number for its failure, or 0 if there is none. */
  int errorCode();
}
