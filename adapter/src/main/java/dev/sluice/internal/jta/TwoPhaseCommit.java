package dev.sluice.internal.jta;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.borrow.Borrow;
import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.borrow.Enlistment;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.connection.Xids;
import dev.sluice.internal.pool.Pool;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/**
 * What the branches of one JTA transaction share as it completes: the checks before the first
 * prepare, the notes for a crash, and their fate if the last agent fails. It takes a borrow's lock
 * only while it holds no other.
 */
public final class TwoPhaseCommit {
  private final Enlistment member;

  /** The branches that are or may be prepared. */
  @GuardedBy("this")
  private final Set<Branch> unfinished = new LinkedHashSet<>();

  @GuardedBy("this")
  private boolean isWatched;

  @GuardedBy("this")
  private boolean isVetted;

  /** Replaced by the thread that prepares, and by the one that finishes the last branch. */
  private volatile Coordinator.Notes notes = Coordinator.Notes.NONE;

  private TwoPhaseCommit(Enlistment member) {
    this.member = member;
  }

  /** Returns the one for a new branch, which its transaction's earlier branches may have made. */
  static TwoPhaseCommit joinedBy(Branch branch) {
    TwoPhaseCommit known = upTo(branch.earlier());
    return known != null ? known : new TwoPhaseCommit(branch);
  }

  private static @Nullable TwoPhaseCommit upTo(@Nullable Enlistment latest) {
    for (Enlistment each = latest; each != null; each = each.earlier()) {
      if (each instanceof Branch branch) {
        return branch.twoPhases;
      }
    }
    return null;
  }

  private List<Enlistment> members() {
    List<Enlistment> all = new ArrayList<>();
    for (Enlistment each = member.latest(); each != null; each = each.earlier()) {
      all.add(each);
    }
    return all;
  }

  /**
   * Sees to it that a refusal comes before completion, once the transaction has a second member. A
   * server passes that on to the caller, but may keep the reason for a failed prepare to itself.
   */
  public static void watch(Enlistment newest) {
    TwoPhaseCommit commit = newest.earlier() == null ? null : upTo(newest);
    if (commit != null && commit.beginWatch()) {
      newest.jta.tryBeforeCompletion(commit::refuseEarly);
    }
  }

  private synchronized boolean beginWatch() {
    boolean isFirst = !isWatched;
    isWatched = true;
    return isFirst;
  }

  private void refuseEarly() {
    try {
      // With only one that has work, a server may yet commit in one phase.
      if (members().stream().filter(TwoPhaseCommit::hasWork).count() > 1) {
        checkRecoverable();
      }
    } catch (SQLException refusal) {
      throw Failures.api("", refusal);
    }
  }

  private void checkRecoverable() throws SQLException {
    String lastAgent = adviceOnLastAgent();
    for (Enlistment each : members()) {
      Recoverability fate = Recoverability.of(each);
      if (fate != null) {
        fate.check(lastAgent);
      }
    }
  }

  /** Returns null unless the transaction has a last agent with something to commit. */
  private @Nullable String adviceOnLastAgent() {
    for (Enlistment each : members()) {
      if (each.xid() == null) {
        return hasWork(each) ? "Set xa=true on pool '" + each.lender.pool.name() + "'" : null;
      }
    }
    return member.coordinator.hasLastAgent()
        ? "Make each of the transaction's other resources an XA one"
        : null;
  }

  private static boolean hasWork(Enlistment enlistment) {
    Borrow borrow = enlistment.borrow();
    if (borrow == null) {
      return false;
    }
    borrow.lock();
    try {
      return Recoverability.hasWork(enlistment, borrow);
    } finally {
      borrow.unlock();
    }
  }

  // The first phase

  /** Throws unless {@code branch} may be prepared, and notes that it will be. */
  void beforePrepare(Branch branch) throws SQLException {
    Recoverability fate = Recoverability.of(branch);
    if (fate == null) {
      return;
    }
    Pool pool = branch.lender.pool;
    if (begin(branch)) {
      try {
        checkRecoverable();
      } catch (SQLException refusal) {
        pool.listener().warned("a transaction was rolled back. " + refusal.getMessage(), null);
        throw refusal;
      }
      pingLastAgent();
    }
    try {
      if (fate.needsNotes()) {
        note(branch, pool.settings());
      }
    } catch (IOException e) {
      throw unwritable(pool, e);
    }
  }

  /** Returns whether it is the first. */
  private synchronized boolean begin(Branch branch) {
    unfinished.add(branch);
    boolean isFirst = !isVetted;
    isVetted = true;
    return isFirst;
  }

  /**
   * A commit that is sent to a dead session has an unknown outcome, which only a person can mend.
   */
  private void pingLastAgent() throws SQLException {
    for (Enlistment each : members()) {
      Borrow borrow = each.borrow();
      if (each.xid() == null && borrow != null) {
        borrow.lock();
        try {
          if (Recoverability.hasWork(each, borrow)) {
            long limit = borrow.lender.pool.connectTimeout();
            if (!borrow.runner().connection().answers(Deadline.in(limit), limit)) {
              borrow.lender.pool.supply().requireValidation();
              throw borrow
                  .name()
                  .failure(
                      "the connection was lost before its commit, so nothing of the transaction is stored.",
                      "08006");
            }
          }
        } finally {
          borrow.unlock();
        }
      }
    }
  }

  private void note(Branch branch, Settings pool) throws IOException {
    if (notes == Coordinator.Notes.NONE) {
      notes = branch.coordinator.notes(branch.xid());
      if (branch.coordinator.hasLastAgent()
          && members().stream().allMatch(Branch.class::isInstance)) {
        // It is another adapter's, and Sluice will not hear when its turn comes.
        notes.lastAgentDecides();
      }
    }
    notes.preparing(pool);
  }

  private static SQLException unwritable(Pool pool, IOException e) {
    String message =
        "a two-phase commit was rolled back, since Sluice cannot write beside the server's transaction log: "
            + e;
    pool.listener().warned(message, null);
    return pool.name().failure(message, "40000", e);
  }

  // The last agent

  /**
   * Commits in one phase, or rolls back and throws. Any branch that is prepared shares that fate.
   */
  public static void commitInOnePhase(Enlistment agent) throws SQLException {
    TwoPhaseCommit commit = upTo(agent.latest());
    List<Branch> prepared = commit == null ? List.of() : commit.unfinished();
    if (commit != null && !prepared.isEmpty()) {
      commit.decideBy(agent, prepared);
      return;
    }
    Lender lender = agent.lender;
    boolean decidesForStrangers =
        commit == null && !lender.hasWarnedOfLastAgent && agent.coordinator.hasLastAgent();
    agent.commit();
    if (decidesForStrangers) {
      lender.hasWarnedOfLastAgent = true;
      lender
          .pool
          .listener()
          .warned(
              "it has committed as the last agent of XA resources that are not Sluice's. If the server dies in such a commit, it rolls those back though this pool may have stored its part. Set xa=true on this pool.",
              null);
    }
  }

  private synchronized List<Branch> unfinished() {
    return List.copyOf(unfinished);
  }

  private void decideBy(Enlistment agent, List<Branch> prepared) throws SQLException {
    try {
      boolean decides = hasWork(agent);
      if (decides) {
        noteTurnOf(agent);
      }
      agent.commit();
      if (decides) {
        notes.committing();
      }
    } catch (SQLException e) {
      if (Failures.isOutcomeUnknown(e)) {
        prepared.forEach(branch -> warnOfUnknownOutcome(branch, agent));
      } else {
        notes.lastAgentFailed();
        prepared.forEach(branch -> rollBack(branch, e));
        // The server tells its caller no more than that the transaction was rolled back.
        agent
            .lender
            .pool
            .listener()
            .warned(
                "a transaction was rolled back, since its last agent's commit failed. "
                    + e.getMessage(),
                e);
      }
      throw e;
    }
  }

  private void noteTurnOf(Enlistment agent) throws SQLException {
    try {
      notes.lastAgentDecides();
    } catch (IOException e) {
      agent.rollback();
      throw unwritable(agent.lender.pool, e);
    }
  }

  private static void warnOfUnknownOutcome(Branch branch, Enlistment agent) {
    branch
        .lender
        .pool
        .listener()
        .warned(
            "%s is prepared, and the answer to its last agent's commit was lost. See whether pool '%s' has stored the transaction, and finish the branch by hand to match. If the server rolls it back first, check the data."
                .formatted(Xids.describe(branch.xid()), agent.lender.pool.name()),
            null);
  }

  private static void rollBack(Branch branch, SQLException failure) {
    try {
      branch.rollBackBranch();
    } catch (XAException e) {
      failure.addSuppressed(e);
    }
  }

  // The second phase

  void committing() {
    notes.committing();
  }

  /** Notes that a branch may still be prepared after its commit. */
  void leftPrepared() {
    notes.leftPrepared();
  }

  /** Notes that the database no longer has {@code branch} prepared, or never had. */
  void finished(Branch branch) {
    synchronized (this) {
      if (!unfinished.remove(branch) || !unfinished.isEmpty()) {
        return;
      }
    }
    Coordinator.Notes done = notes;
    notes = Coordinator.Notes.NONE;
    done.finished();
  }
}
