package dev.sluice.internal.borrow;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.config.Settings;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransactionException;
import java.io.IOException;
import java.sql.SQLException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** What a server shows of one JTA transaction, beyond what the specification has it show. */
public interface Coordinator {
  /** For a server that shows nothing more. It is trusted to recover. */
  Coordinator UNSEEN = new Coordinator() {};

  /** The {@link #timeLeft} of a transaction with no timeout. */
  long ENDLESS = Long.MAX_VALUE;

  /** Returns the nanoseconds until the transaction's timeout. */
  default long timeLeft() {
    return ENDLESS;
  }

  /** Returns whether it has timed out, where the server neither shows that nor rolls it back. */
  default boolean hasTimedOutUnseen() {
    return false;
  }

  /**
   * Returns when to give up a one-phase commit, which the server itself would wait for for ever.
   */
  default Deadline commitDeadline(long connectTimeout) {
    long left = timeLeft();
    // A sum that overflows is as good as endless.
    long limit = Math.max(left, 0) + connectTimeout;
    return left == ENDLESS || connectTimeout == 0 || limit < 0 ? Deadline.NONE : Deadline.in(limit);
  }

  /** Says why nothing would finish this branch after a crash, and what to change, if that is so. */
  default @Nullable String whyNeverRecovered(Xid xid) {
    return null;
  }

  /**
   * Returns whether the transaction has both XA resources and a last agent, which is a resource
   * that commits in one phase between the others' two.
   */
  default boolean hasLastAgent() {
    return false;
  }

  /** Returns whether this branch would stay prepared while its last agent's outcome is unknown. */
  default boolean holdsForLastAgent(Xid xid) {
    return false;
  }

  /** Returns the login that the server's recovery uses, or null for the pool's own. */
  default @Nullable Credentials recoveryLogin() {
    return null;
  }

  /** Opens the notes from which Sluice would finish this transaction after a crash. */
  default Notes notes(Xid xid) throws IOException {
    return Notes.NONE;
  }

  /** Returns what tells the server that a local commit or rollback has failed. */
  default ResourceException localFailure(SQLException failure, boolean inRollback) {
    return new LocalTransactionException(failure.getMessage(), failure);
  }

  /**
   * What outlasts a crash of one two-phase commit. A method that may throw has reached the disk.
   */
  interface Notes {
    Notes NONE = new Notes() {};

    /** A branch of this pool is about to be prepared. */
    default void preparing(Settings pool) throws IOException {}

    /** From now on the outcome is the last agent's, whatever the server's log says. */
    default void lastAgentDecides() throws IOException {}

    default void lastAgentFailed() {}

    /** The outcome is to commit. */
    default void committing() {}

    /** A branch could not be committed, and the server may forget that. */
    default void leftPrepared() {}

    /** No branch is prepared any more. */
    default void finished() {}
  }
}
