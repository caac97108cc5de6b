package dev.sluice;

/**
 * Hears what happens in a pool: see {@link Database#addListener}. Times are in nanoseconds. It is
 * called under none of the pool's locks, and what it throws is dropped.
 *
 * <p>The first six methods run on the caller's thread, so that they see its trace. One that blocks
 * holds up that caller as its own code would, and nobody else. The others run in order on a worker.
 * If they fall a thousand events behind, further ones are dropped.
 */
public interface PoolListener {
  /** What became of a transaction. */
  enum Outcome {
    /** It is stored. */
    COMMITTED,
    /** It is undone. */
    ROLLED_BACK,
    /** The answer to its commit was lost. */
    UNKNOWN
  }

  /** A caller has got a connection, after so long a wait, login and check. */
  default void borrowed(long nanos) {}

  /** A caller has got none. */
  default void borrowFailed(long nanos, DatabaseException failure) {}

  /** A connection is back in the pool. */
  default void returned(long heldNanos) {}

  /** A statement has ended, or has given its first rows. */
  default void statementRan(StatementRun run) {}

  /** A transaction has ended, so long after its first statement. */
  default void transactionEnded(long nanos, Outcome outcome) {}

  /** A caller of {@link Database#replica()} has got a connection, from a standby or the primary. */
  default void readRouted(ReadRoute route) {}

  /** A caller has had to join the line. */
  default void waitBegan() {}

  /** It has left the line. */
  default void waitEnded(long nanos, boolean served) {}

  /** A login has begun. */
  default void loginBegan() {}

  /** It has ended. */
  default void loginEnded(long nanos, boolean succeeded) {}

  /** A session has been reset for its next borrower. */
  default void sessionReset(ResetCause cause) {}

  /** A connection is being closed. */
  default void closed(CloseReason reason) {}

  /** {@link Stats#share()} has changed. */
  default void shareChanged(int connections) {}

  /** Something that the operator should know of, and that is also logged. */
  default void noticed(Notice notice) {}

  /** A listener that can be removed. Only Sluice implements this interface. */
  interface Registration extends AutoCloseable {
    /** Removes the listener. Idempotent. */
    @Override
    void close();
  }
}
