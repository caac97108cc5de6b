package dev.sluice;

/**
 * Why a session was reset. Where a borrow has given several reasons, the one listed last counts.
 */
public enum ResetCause {
  /** A write or a query, whose triggers, views or policies could have left something. */
  STATEMENT,
  /** The pool has {@code sessionReset=always}. */
  ALWAYS,
  /** The borrow had {@linkplain Database#withSessionValues session values}. */
  SESSION_VALUES,
  /** A call of a function or procedure, SQL that Sluice does not know, or an {@code unwrap}. */
  FUNCTION_OR_PROCEDURE,
  /** SQL that sets something, takes a lock or makes a temporary table. */
  SESSION_STATE
}
