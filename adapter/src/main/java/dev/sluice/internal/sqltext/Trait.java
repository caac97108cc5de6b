package dev.sluice.internal.sqltext;

/** Something that a piece of SQL does, or may do. */
public enum Trait {
  /** It selects {@code *}, so that DDL can change its columns. */
  WILDCARD,
  /** It is more than one statement. */
  SEVERAL,
  /** It has no statement, or ends inside a literal, a quoted name or a comment. */
  INCOMPLETE,
  /** Its statements are a batch or a pipeline, and so each is known to be complete. */
  BATCH,
  /** Its rows may be many. */
  MANY_ROWS,
  /** It reads more than one table, or one more than once. */
  JOINS,
  /** It is a write with a RETURNING clause. */
  RETURNING,
  /** One of its statements is a write by its words, whatever the kind of the whole. */
  WRITES,
  /** One of them is a call, a block of code or something else that may do anything. */
  RUNS_PROCEDURE,
  /** It is an insert whose rows stand in a VALUES list. */
  LISTS_VALUES,
  /** It adds rows. */
  INSERTS,
  /** It may change a row that it meets in place of adding one. */
  UPSERTS,
  /** It is DDL that others' prepared statements may not survive. */
  CHANGES_SCHEMA,
  /** It begins a transaction behind JDBC's back. */
  OPENS_TRANSACTION,
  /** It begins one if none is open. */
  MAY_OPEN_TRANSACTION,
  /** It switches auto-commit behind JDBC's back. */
  SETS_AUTO_COMMIT,
  /** It commits the open transaction, and itself, without saying so. */
  COMMITS,
  /** It writes, and then has a statement that {@link #COMMITS}. */
  COMMITS_OWN_WRITE,
  /** It deletes rows as DDL. */
  TRUNCATES,
  /** It releases a savepoint, and so every later one. */
  RELEASES_SAVEPOINT,
  /** It makes the transaction or session read-only. */
  ASKS_READ_ONLY,
  SETS_TIME_ZONE,
  /** It calls a function that is not known to only read. */
  CALLS_WRITER,
  /** It is a query whose names the catalog has not shown to be ordinary tables and functions. */
  UNVERIFIED,
  /** It takes a sequence's next value, which the session remembers. */
  MAKES_KEY,
  /** It asks for the session's last key, or for a sequence's current value. */
  ASKS_FOR_KEY,

  /** It takes a lock, or starts to listen, for as long as the session lasts. */
  HOLDS_SESSION,
  /** It cannot run inside a transaction, as PostgreSQL's VACUUM cannot. */
  RUNS_ALONE,
  /** It is SQL's ROLLBACK. */
  ROLLS_BACK
}
