package dev.sluice;

import org.jspecify.annotations.Nullable;

/**
 * Something that a pool's operator should know of.
 *
 * @param message as the log has it after the pool's name
 * @param detail a failure behind it or the place of a borrow, if there is one
 */
public record Notice(Kind kind, String message, @Nullable Throwable detail) {
  /** What it is about. There may be more kinds in a later release. */
  public enum Kind {
    /** A handle was left open, or has been open for {@code leakWarningTime}. */
    LEAK,
    /** A caller was failed to end a deadlock over the pool's connections. */
    DEADLOCK,
    /** A connection was closed under its holder. */
    TAKEN_BACK,
    /** A statement took over {@code slowStatementTime}. */
    SLOW_STATEMENT,
    /** The database has no room for another connection. */
    DATABASE_FULL,
    /** A host has stopped answering, or taking writes. */
    HOST_GIVEN_UP,
    /** Anything else that needs looking into. */
    WARNING,
    /** The pool's share of the database has changed, or it was suspended or resumed. */
    LIMIT,
    /** A limit that is set to {@code auto} has changed. The log has this at level FINE. */
    TUNING,
    /** New connections go to another host than before. */
    HOST_CHOSEN,
    /** The login has been rotated, and the sessions of the old one retire. */
    LOGIN_CHANGED,
    /** Reads have left a standby, or come back to it. */
    STANDBY,
    /** A setting that would suit the load better. */
    ADVICE;

    /** Returns whether the log has it as a warning, and not as information. */
    public boolean isWarning() {
      return compareTo(WARNING) <= 0;
    }
  }
}
