package dev.sluice.internal.driver;

/**
 * What a piece of SQL may do, as far as its words tell.
 *
 * @param wildcard it selects {@code *}, so that DDL can change its columns
 * @param changesSchema it is DDL that others' prepared statements may not survive
 * @param opensTransaction it begins a transaction behind JDBC's back
 * @param callsFunction it calls a function that is not known to only read
 */
public record SqlTraits(
    Kind kind,
    Residue residue,
    boolean wildcard,
    boolean changesSchema,
    boolean opensTransaction,
    boolean callsFunction) {
  /** For a driver call that reads, such as one for metadata or the next rows. */
  public static final SqlTraits READ =
      new SqlTraits(Kind.READ, Residue.NONE, false, false, false, false);

  /** For a driver call that writes, such as {@code updateRow}. */
  public static final SqlTraits WRITE =
      new SqlTraits(Kind.WRITE, Residue.NONE, false, false, false, false);

  /** For a rollback to a savepoint. */
  public static final SqlTraits ROLLBACK_TO =
      new SqlTraits(Kind.ROLLBACK_TO, Residue.NONE, false, false, false, false);

  /** The kinds of statement. Of several in one text, the one listed last here counts. */
  public enum Kind {
    READ,
    LOCKING_READ,
    WRITE,
    CALL,
    OTHER,
    DDL,
    ROLLBACK_TO,
    END_TRANSACTION;

    /** Returns whether it is a query or plain DML, which can run in any transaction. */
    public boolean isOrdinary() {
      return compareTo(WRITE) <= 0;
    }

    /** Returns whether it is a query that changes no row. */
    public boolean isRead() {
      return compareTo(LOCKING_READ) <= 0;
    }
  }

  /** Returns whether it stores nothing, unlike even {@code select transfer(?, ?)}. */
  public boolean onlyReads() {
    return kind.isRead() && !callsFunction;
  }

  /** Returns the traits of this SQL and {@code other} run together. */
  public SqlTraits and(SqlTraits other) {
    return new SqlTraits(
        kind.compareTo(other.kind) >= 0 ? kind : other.kind,
        residue.max(other.residue),
        wildcard || other.wildcard,
        changesSchema || other.changesSchema,
        opensTransaction || other.opensTransaction,
        callsFunction || other.callsFunction);
  }
}
