package dev.sluice;

import java.time.Duration;

/**
 * One connection in use, as it was a moment ago. Only Sluice implements this interface; it may
 * grow.
 */
public interface ConnectionHolder {
  /** Returns the name of the thread that used it last. */
  String thread();

  /** Returns the kind of handle, as in "a Conn". */
  String handle();

  /** Returns how long ago it was borrowed. */
  Duration age();

  /** Returns its latest statement as {@link StatementRun#sql()} has it, or the empty string. */
  String statement();

  /** Returns whether it is waiting for the database. */
  boolean isRunning();

  /** Returns for how long its statement or commit has been running, to within 100 ms, or zero. */
  Duration runningFor();

  /** Returns the database's own id for the session, or the empty string if that is not known. */
  String sessionId();

  /** Returns the application's frame that holds it, or the empty string if none was sampled. */
  String callSite();
}
