package dev.sluice.internal.borrow;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.ConflictException;
import dev.sluice.ConstraintException;
import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.connection.TypedFailures;
import dev.sluice.internal.connection.Xids;
import java.sql.SQLException;
import java.util.Objects;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A pool entry's part in one JTA transaction, as a local transaction. The server's begin only
 * creates it; a borrow joins when it is first used there, and the driver hears of it at the first
 * statement. Once a borrow has joined, it changes only under that borrow's lock.
 */
public class Enlistment {
  private enum State {
    OPEN,
    /** The server has made up its mind, and takes no more word of failures. */
    COMPLETING,
    DONE
  }

  public final Lender lender;
  public final Jta jta;
  public final Coordinator coordinator;
  private final @Nullable Object key;
  private final @Nullable BorrowWatch holder;
  private final @Nullable Enlistment earlier;
  private final Thread enlister = Thread.currentThread();

  /** Set once, by the transaction's next enlistment. */
  private volatile @Nullable Enlistment later;

  /** Set once, under this object's monitor, which also orders it against an end with no borrow. */
  private volatile @Nullable BorrowWatch borrow;

  /** Keeps the borrow until the transaction is over, though the application may have no handle. */
  @SuppressWarnings("unused")
  private volatile @Nullable Borrow kept;

  private volatile State state = State.OPEN;
  private boolean watched;
  private volatile @Nullable SQLException halfRollback;

  /** Why its work was rolled back ahead of the server's decision, if it was. */
  private volatile @Nullable String abandoned;

  /**
   * Records the server's begin on the calling thread.
   *
   * @param holder the borrow that has a handle open on the entry, if it may be the caller's
   */
  public Enlistment(Lender lender, @Nullable Borrow holder, Coordinator coordinator) {
    this.lender = lender;
    this.coordinator = coordinator;
    this.holder = holder == null ? null : holder.watch;
    jta = lender.jta();
    key = jta.key();
    earlier = key == null ? null : latestIn(jta);
  }

  /** Lets the transaction's callers find it. With no transaction to ask, its holder joins now. */
  public final void offer() throws SQLException {
    Borrow held = holder();
    if (key != null) {
      jta.keep(this);
      if (earlier != null) {
        earlier.later = this;
      }
    } else if (held != null && held.jta != Jta.OFF) {
      held.lock();
      try {
        if (held.isOpen()) {
          held.join(this, Deadline.NONE);
        }
      } finally {
        held.unlock();
      }
    }
  }

  /** Returns the last that the calling thread's transaction got, of any pool. */
  static @Nullable Enlistment latestIn(Jta jta) {
    return (Enlistment) jta.kept();
  }

  static boolean hasBorrowOf(Jta jta, Lender lender) {
    for (Enlistment each = latestIn(jta); each != null; each = each.earlier) {
      Borrow joined = each.borrow();
      if (joined != null && each.isOpen() && joined.lender == lender) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether the calling thread's transaction may have written through that pool. */
  public static boolean mayHaveWritten(Jta jta, Lender lender) {
    for (Enlistment each = jta.key() == null ? null : latestIn(jta);
        each != null;
        each = each.earlier) {
      Borrow joined = each.borrow();
      if (joined != null && each.isOpen() && joined.lender == lender && joined.mayHaveWritten()) {
        return true;
      }
    }
    return false;
  }

  public final @Nullable Enlistment earlier() {
    return earlier;
  }

  /** Returns the last that its transaction got, of any pool. Any thread may ask. */
  public final Enlistment latest() {
    Enlistment last = this;
    for (Enlistment next = later; next != null; next = next.later) {
      last = next;
    }
    return last;
  }

  final @Nullable Borrow holder() {
    return holder == null ? null : holder.get();
  }

  /** Returns null before a borrow has joined, and perhaps once it is done. */
  public final @Nullable Borrow borrow() {
    BorrowWatch joined = borrow;
    return joined == null ? null : joined.get();
  }

  public @Nullable Xid xid() {
    return null;
  }

  public final boolean isOpen() {
    return state != State.DONE;
  }

  /** Returns whether the server has marked its transaction for rollback, as at a timeout. */
  final boolean isRollbackOnly() {
    return state == State.OPEN && (Jta.isRollbackOnly(key) || coordinator.hasTimedOutUnseen());
  }

  final boolean belongsTo(@Nullable Object transaction) {
    return Objects.equals(key, transaction);
  }

  /** Returns whether a borrow of {@code pool} could commit through it. */
  final boolean couldCarry(Lender pool) {
    return isOpen() && (xid() == null ? !pool.pool.settings().xa() : lender == pool);
  }

  /** Returns whether it is the calling thread's transaction's, or its branch {@code other}. */
  public final boolean isFor(@Nullable Xid other) {
    Xid own = xid();
    return own == null
        ? other == null && belongsTo(jta.key())
        : other != null && Xids.same(own, other);
  }

  /** Returns whether the calling thread is in some other transaction than this one. */
  public final boolean isAnothers() {
    Object callers = jta.key();
    return callers != null && !belongsTo(callers);
  }

  public final boolean wasBegunOnThisThread() {
    return enlister == Thread.currentThread();
  }

  /** Returns the borrow to complete it on. With none it is done, and none can join any more. */
  public final synchronized @Nullable Borrow borrowOrFinish() {
    if (borrow == null) {
      state = State.DONE;
    }
    return borrow();
  }

  final synchronized void bind(Borrow joining) throws SQLException {
    if (!isOpen()) {
      throw joining.name().failure("this thread's JTA transaction has timed out.", "40000");
    } else if (borrow != null) {
      throw joining.name().failure("this transaction already has a connection.", "25000");
    }
    kept = joining;
    borrow = joining.watch;
  }

  /**
   * After a failure, sees to it that the server learns of a doomed transaction before it starts to
   * commit. A server may leave XA branches prepared if the last agent's commit is what fails.
   */
  final void watch(Borrow joined) {
    if (key == null || state != State.OPEN || !belongsTo(jta.key())) {
      return;
    }
    // The manager may hold a lock of its own while its rollback waits for the borrow's.
    joined.lock();
    try {
      if (!joined.works()) {
        joined.afterUnlock(this::markOwnForRollback);
      } else if (!watched) {
        watched = true;
        joined.afterUnlock(() -> jta.beforeCompletion(() -> markIfRollbackOnly(joined)));
      }
    } finally {
      joined.unlock();
    }
  }

  private void markIfRollbackOnly(Borrow joined) {
    joined.lock();
    try {
      if (isOpen()) {
        checkNotAbandoned();
        joined.runner().demarcation().verify(Deadline.NONE);
      }
    } catch (SQLException doomed) {
      SQLException cause = joined.isOpen() ? joined.runner().demarcation().lastFailure() : null;
      if (cause != null) {
        // The server tells its caller no more than that the transaction was marked for rollback.
        DatabaseException typed =
            TypedFailures.of(cause, null, "", joined.dialect(), joined.name());
        String why =
            "a JTA transaction was rolled back at its commit, because of a %s that the application had caught. This database ends a transaction at such a failure. To carry on after one, run the statement in joinOrBegin(tx -> tx.nested(...))."
                .formatted(typed.getClass().getSimpleName());
        joined.afterUnlock(() -> lender.pool.listener().warned(why, typed));
      }
      joined.afterUnlock(jta::markForRollback);
    } finally {
      watched = false;
      joined.unlock();
    }
  }

  /** Throws if the transaction has lost work, so that it neither commits nor gets a new borrow. */
  final void checkNotAbandoned() throws SQLException {
    if (abandoned != null) {
      markOwnForRollback();
      throw lender
          .pool
          .name()
          .failure(
              "this transaction's connection was closed and its work rolled back: "
                  + abandoned
                  + ".",
              "40000");
    }
  }

  private void markOwnForRollback() {
    if (state == State.OPEN && key != null && belongsTo(jta.key())) {
      jta.markForRollback();
    }
  }

  /** Notes that its borrow is ending under it, and returns what tells the server, under no lock. */
  final Runnable abandon(String reason) {
    abandoned = reason;
    return this::markOwnForRollback;
  }

  /** Returns the transaction to end, or null if that has happened. */
  @GuardedBy("joined")
  protected final @Nullable Demarcation toComplete(Borrow joined) {
    if (!isOpen() || abandoned != null) {
      return null;
    }
    state = State.COMPLETING;
    return joined.runner().demarcation();
  }

  /** Returns the transaction to commit or prepare, or throws if it has ended. */
  @GuardedBy("joined")
  protected final Demarcation toCommit(Borrow joined) throws SQLException {
    Demarcation transaction = toComplete(joined);
    if (transaction == null) {
      checkNotAbandoned();
      throw joined.name().failure("this transaction has already ended.", "40000");
    }
    return transaction;
  }

  @GuardedBy("joined")
  protected final void finish(Borrow joined) {
    boolean isJoined = isOpen() && abandoned == null;
    state = State.DONE;
    kept = null;
    if (isJoined) {
      joined.transactionCompleted();
    }
  }

  /** Commits in one phase, or rolls back and throws. */
  public final void commit() throws SQLException {
    Borrow joined = borrowOrFinish();
    if (joined == null && borrow != null) {
      throw lender.pool.name().failure("this transaction has already ended.", "40000");
    } else if (joined == null) {
      return;
    }
    joined.lock();
    try {
      commitOn(joined);
    } finally {
      joined.unlock();
    }
  }

  @GuardedBy("joined")
  private void commitOn(Borrow joined) throws SQLException {
    try {
      toCommit(joined).commitJta(coordinator.commitDeadline(joined.lender.pool.connectTimeout()));
    } catch (SQLException e) {
      if (Failures.isOutcomeUnknown(e)) {
        // Most servers report any failure here as a rollback.
        String lost =
            "the answer to a JTA commit was lost. The database may or may not have stored the transaction.";
        joined.afterUnlock(() -> joined.lender.pool.listener().warned(lost, null));
      }
      throw typed(e, joined);
    } finally {
      finish(joined);
    }
  }

  /** Puts the exception that the API has for {@code failure} among its causes. */
  protected static SQLException typed(SQLException failure, Borrow joined) {
    DatabaseException typed = TypedFailures.of(failure, null, "", joined.dialect(), joined.name());
    ThreadContext.failedToCommit(typed);
    return typed instanceof ConflictException || typed instanceof ConstraintException
        ? Failures.jdbc(typed)
        : failure;
  }

  @GuardedBy("joined")
  private void noteHalfRollback(Borrow joined, Demarcation transaction) {
    try {
      transaction.checkRolledBackWhole();
    } catch (SQLException half) {
      // A container may keep this from the caller.
      halfRollback = half;
      joined.afterUnlock(
          () ->
              joined
                  .lender
                  .pool
                  .listener()
                  .warned("a JTA transaction could not be rolled back whole.", half));
    }
  }

  /** Throws if {@link #rollback} has left work stored. */
  public final void checkRolledBackWhole() throws SQLException {
    if (halfRollback != null) {
      throw halfRollback;
    }
  }

  /**
   * Rolls back a transaction that is not prepared, from any thread, even while a statement runs.
   */
  public final void rollback() {
    Borrow joined = borrowOrFinish();
    if (joined == null || !isOpen()) {
      return;
    }
    joined.seize();
    try {
      Demarcation transaction = toComplete(joined);
      if (transaction != null) {
        transaction.abandonJta();
        noteHalfRollback(joined, transaction);
      }
      finish(joined);
    } finally {
      joined.unlock();
    }
  }
}
