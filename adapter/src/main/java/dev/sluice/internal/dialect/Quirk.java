package dev.sluice.internal.dialect;

/** A fact about a database or its driver that JDBC does not promise. An unknown driver has none. */
public enum Quirk {
  // The connection

  /** The database runs in this JVM, so a question costs no round trip. */
  EMBEDDED,
  /** Closing the connection rolls its transaction back. */
  ROLLS_BACK_AT_CLOSE,
  /** An abort does not end a call that ignores its cancel. */
  CANNOT_ABORT,
  /** Such a call ends only if its thread is interrupted as well. */
  ABORTS_BY_INTERRUPT,
  /** A prepared statement cannot be made as good as new for another user. */
  CANNOT_REUSE_STATEMENTS,
  /** A large object runs statements of its own on the connection. */
  LOBS_USE_SESSION,

  // Transactions

  /**
   * A switch of auto-commit, level or access is a round trip. So it waits for the first statement,
   * and the connection keeps its mode between borrowers.
   */
  SWITCHES_COST_ROUND_TRIPS,
  /** Such a switch between transactions never waits for the database. */
  SWITCHES_LOCALLY,
  /** Under {@link Mode.Access#READ_ONLY} the database itself refuses writes. */
  ENFORCES_READ_ONLY,
  /** Auto-commit must be off in an XA branch. */
  BRANCH_NEEDS_MANUAL_COMMIT,
  /** A prepared XA branch ends with its connection. */
  LOSES_PREPARED_BRANCHES,
  /** Only a user with a special grant may list the prepared XA branches. */
  RECOVERY_NEEDS_GRANT,
  /** A transaction can end with no failure that Sluice hears of. */
  MAY_END_UNHEARD,
  /** {@link Transactions#wasUndoneBy} knows every failure that ends a transaction. */
  TELLS_OF_ROLLBACKS,
  /** A savepoint cannot be released, and lasts to the end of its transaction. */
  KEEPS_SAVEPOINTS,

  // Rows

  /** Unless a fetch size says otherwise, the driver has all rows as the statement returns. */
  READS_WHOLE_RESULTS,
  /** Rows stream only with auto-commit off. */
  STREAMS_ONLY_IN_TRANSACTION,
  /** A stream must be read to its end before another statement may run. */
  STREAMS_ALONE,
  /** Nothing can auto-commit while the rows of a write are open. */
  ROWS_HOLD_UP_COMMITS,
  /** A limit on a query's rows also limits the writes of the code that it calls. */
  ROW_LIMIT_REACHES_WRITES,
  /** Such a limit takes a round trip to set, and another to take back. */
  ROW_LIMIT_COSTS_ROUND_TRIPS,
  /** The driver gives a generated key from 2^63 up as a negative number. */
  KEYS_OVERFLOW,
  /** A prepared statement finds columns by the labels of its first result. */
  KEEPS_LABELS,

  // Several results

  /** The driver runs only the first of several statements in a text, and does not say so. */
  DROPS_LATER_STATEMENTS,
  /** Under auto-commit, several statements in one text commit together. */
  COMMITS_SEVERAL_AS_ONE,
  /** The driver runs all of several statements, but counts only the first. */
  COUNTS_ONLY_THE_FIRST,
  /** The counts of a write's triggers come as results, ahead of its own. */
  COUNTS_TRIGGERS,
  /** The driver drops a failure that waits in a result which nobody reads. */
  HIDES_UNREAD_FAILURES,
  /** {@code executeQuery} refuses a write after it has run it, or although it has rows. */
  WRITES_NEED_EXECUTE,
  /** A statement that is no write gets the count of the last one that was. */
  REPEATS_LAST_COUNT,
  /** A procedure takes NULL for its OUT parameters, and gives them as a row. */
  GIVES_OUT_PARAMETERS_AS_ROW
}
