package dev.sluice.internal.jta;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.borrow.Borrow;
import dev.sluice.internal.borrow.Enlistment;
import dev.sluice.internal.connection.Dialects;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.pool.Pool;
import java.sql.SQLException;
import java.util.Objects;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * What a crash would do to a branch that is about to be prepared.
 *
 * @param outlastsCrash false for a database that ends with this JVM
 * @param needsGrant whether the database lists prepared branches only to a user with a grant
 * @param obstacle why nothing would finish it, or null
 */
record Recoverability(
    Enlistment branch, boolean outlastsCrash, boolean needsGrant, @Nullable String obstacle) {
  /** Returns null for a branch that has nothing to prepare. */
  static @Nullable Recoverability of(Enlistment branch) {
    Borrow borrow = branch.borrow();
    Xid xid = branch.xid();
    if (borrow == null || xid == null) {
      return null;
    }
    boolean isKept;
    borrow.lock();
    try {
      if (!hasWork(branch, borrow)) {
        return null;
      }
      isKept = !borrow.runner().dialect().has(Quirk.LOSES_PREPARED_BRANCHES);
    } finally {
      borrow.unlock();
    }
    String url = borrow.dialer().settings().url();
    if (Dialects.at(url).endsWithThisJvm(url)) {
      return new Recoverability(branch, false, false, null);
    }
    String obstacle = branch.coordinator.whyNeverRecovered(xid);
    if (obstacle == null && !isKept) {
      obstacle =
          "this database's driver cannot find a prepared branch again. Keep this pool's work in transactions of its own";
    }
    return new Recoverability(
        branch, true, borrow.dialect().has(Quirk.RECOVERY_NEEDS_GRANT), obstacle);
  }

  /** Returns whether the database has heard of the transaction, and can still be asked about it. */
  @GuardedBy("borrow")
  static boolean hasWork(Enlistment enlistment, Borrow borrow) {
    return enlistment.isOpen() && borrow.works() && borrow.runner().transaction().hasStarted();
  }

  boolean needsNotes() {
    return outlastsCrash && obstacle == null;
  }

  /**
   * Throws unless the branch may be prepared.
   *
   * @param lastAgent says how to do without the transaction's last agent, if it has one
   */
  void check(@Nullable String lastAgent) throws SQLException {
    Pool pool = branch.lender.pool;
    if (!outlastsCrash || pool.settings().allowUnrecoverableXa()) {
      return;
    }
    String why = obstacle;
    if (why == null
        && lastAgent != null
        && !branch.coordinator.holdsForLastAgent(Objects.requireNonNull(branch.xid()))) {
      why =
          "this server rolls XA branches back if it does not learn how their last agent's commit has ended. "
              + lastAgent;
    }
    if (why == null && needsGrant) {
      why = RecoveryGrant.whyMissing(branch.lender, branch.coordinator);
    }
    if (why != null) {
      throw pool.name()
          .failure(
              "this two-phase commit is refused, and nothing of it is stored, since a crash would leave it half done for good: %s. For a demo, set allowUnrecoverableXa=true on the pool."
                  .formatted(why),
              "40000");
    }
  }
}
