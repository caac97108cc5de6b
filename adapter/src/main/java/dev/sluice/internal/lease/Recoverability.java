package dev.sluice.internal.lease;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.dialect.Dialects;
import java.sql.SQLException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * What a crash would do to a branch that is about to be prepared.
 *
 * @param lender the pool that it is on
 * @param outlastsCrash false for a database that ends with this JVM
 * @param obstacle why nothing would finish it, or null
 */
record Recoverability(Lender lender, boolean outlastsCrash, @Nullable String obstacle) {
  /** Returns null for a branch that has nothing to prepare. */
  static @Nullable Recoverability of(Enlistment branch) {
    Lease lease = branch.lease();
    Xid xid = branch.xid();
    if (lease == null || xid == null) {
      return null;
    }
    boolean isKept;
    lease.lock();
    try {
      if (!hasWork(branch, lease)) {
        return null;
      }
      isKept = lease.runner().dialect().keepsPreparedBranches();
    } finally {
      lease.unlock();
    }
    String url = lease.dialer().settings().url();
    if (Dialects.at(url).endsWithThisJvm(url)) {
      return new Recoverability(lease.lender, false, null);
    }
    String obstacle = branch.coordinator.whyNeverRecovered(xid);
    if (obstacle == null && !isKept) {
      obstacle =
          "this database's driver cannot find a prepared branch again. Keep this pool's work in transactions of its own";
    }
    return new Recoverability(lease.lender, true, obstacle);
  }

  /** Returns whether the database has heard of the transaction, and can still be asked about it. */
  @GuardedBy("lease")
  static boolean hasWork(Enlistment enlistment, Lease lease) {
    return enlistment.isOpen() && lease.works() && lease.runner().transaction().hasStarted();
  }

  boolean needsNotes() {
    return outlastsCrash && obstacle == null;
  }

  /** Throws unless the branch may be prepared. */
  void check() throws SQLException {
    if (obstacle != null && !lender.pool.settings().allowUnrecoverableXa()) {
      throw lender
          .pool
          .name()
          .failure(
              "this two-phase commit is refused, and nothing of it is stored, since a crash would leave it half done for good: %s. For a demo, set allowUnrecoverableXa=true on the pool."
                  .formatted(obstacle),
              "40000");
    }
  }
}
