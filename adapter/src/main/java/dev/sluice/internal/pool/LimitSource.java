package dev.sluice.internal.pool;

/** Something that limits a pool. The tightest one is in force. */
public interface LimitSource {
  int NONE = Integer.MAX_VALUE;

  /** What a caller's thread holds already, from least to most. */
  enum Standing {
    NOTHING,
    ANOTHER_POOLS,
    THIS_POOLS
  }

  /**
   * Returns how many callers may have a slot at once. Tell {@link Pool#limitChanged} of a change.
   */
  int callers();

  /** Returns how many sessions there may be, those that are opening or closing included. */
  default int sessions() {
    return yieldsTo(Standing.THIS_POOLS) ? NONE : callers();
  }

  /** Returns how many connections may stay open. Any more are closed as soon as they are idle. */
  default int keeps() {
    return yieldsTo(Standing.THIS_POOLS) ? NONE : callers();
  }

  /**
   * Returns whether it follows what the database's other clients use, and so may rise by itself.
   */
  default boolean isSetByDatabase() {
    return false;
  }

  /** Returns whether such a caller may pass it. A limit that some may pass is soft. */
  default boolean yieldsTo(Standing caller) {
    return false;
  }

  /** Names the limit in a message, as in "raise ...". */
  String name();

  /** Says what it is at, and why. */
  default String reason() {
    return name() + " at " + Math.min(callers(), sessions());
  }

  /** Says what to do about callers that wait too long under it. */
  default String advice() {
    return "Raise " + name() + ", or hold connections for less time.";
  }

  /** Returns whether {@code Stats.maxOpen()} shows it. */
  default boolean isMaxOpen() {
    return false;
  }

  /** Returns the longest wait under this limit, where it has one of its own, and else 0. */
  default long waitLimit() {
    return 0;
  }

  /** Hears that a caller has a slot, but finds no room for a session. */
  default void roomWanted() {}
}
