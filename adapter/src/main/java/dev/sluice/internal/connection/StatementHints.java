package dev.sluice.internal.connection;

/** What the earlier runs of one cached statement have shown. Its current user owns it. */
public final class StatementHints {
  /** The size of its widest row in the last result, or 0 before the first. */
  public long widestRow;

  /** Whether it last took long to give few rows, as a query does that gains from parallel work. */
  public boolean isSlowAndSmall;

  /** Whether its last result was so small that the next is best read whole. */
  public boolean isSmall;

  /** Whether the key that it is asked for is known to be its table's auto-increment column. */
  public boolean keyIsAutoIncrement;

  StatementHints() {}
}
