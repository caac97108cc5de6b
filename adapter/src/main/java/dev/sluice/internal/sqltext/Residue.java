package dev.sluice.internal.sqltext;

/** What SQL can leave in a database session, from least to most. */
public enum Residue {
  NONE,
  /** Whatever a trigger, view, policy or default behind the statement's tables leaves. */
  INDIRECT,
  /** Whatever a function that the statement calls leaves. */
  FUNCTION,
  /** Whatever a procedure leaves, or SQL that Sluice does not know. */
  OPAQUE,
  /** A temporary table, a variable, a lock or an open transaction. */
  OBJECTS,
  /** A changed setting of the session. */
  SETTINGS;

  public boolean isAtLeast(Residue other) {
    return compareTo(other) >= 0;
  }

  public Residue max(Residue other) {
    return isAtLeast(other) ? this : other;
  }
}
