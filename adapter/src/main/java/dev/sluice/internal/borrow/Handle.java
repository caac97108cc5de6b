package dev.sluice.internal.borrow;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.HandleClosedException;
import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Cancellations;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.sqltext.SqlTraits;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A handle, or something opened from one. Handles form a tree under their borrow, and closing one
 * closes those below it. The tree changes only under the borrow's lock, which a constructor needs.
 */
public abstract class Handle implements AutoCloseable {
  /** Work that has the borrow to itself. */
  @FunctionalInterface
  public interface Work<T extends @Nullable Object> {
    T run(StatementRunner runner) throws SQLException;
  }

  /** The same, with no result. */
  @FunctionalInterface
  public interface Action {
    void run(StatementRunner runner) throws SQLException;
  }

  protected final Borrow borrow;
  private final @Nullable Handle parent;
  final @Nullable ServerHandle serverHandle;

  /** Children hang on their parent, and handles on their borrow, in a doubly linked list. */
  @Nullable Handle next;

  private @Nullable Handle previous;
  private @Nullable Handle firstChild;

  /** Why it has ended; null while it is open. Read without the lock, only to fail early. */
  private @Nullable String ended;

  /** Creates a handle. */
  protected Handle(Borrow borrow, @Nullable ServerHandle serverHandle) {
    this.borrow = borrow;
    this.parent = null;
    this.serverHandle = serverHandle;
    if (serverHandle != null) {
      serverHandle.users++;
    }
    borrow.firstHandle = before(borrow.firstHandle);
  }

  /** Creates something that ends no later than {@code parent}. */
  protected Handle(Handle parent) {
    this.borrow = parent.borrow;
    this.parent = parent;
    this.serverHandle = null;
    parent.firstChild = before(parent.firstChild);
  }

  private Handle before(@Nullable Handle first) {
    next = first;
    if (first != null) {
      first.previous = this;
    }
    return this;
  }

  /** Returns the handle on the borrow that it was opened from, or itself if it is one. */
  public final Handle handle() {
    return parent == null ? this : parent.handle();
  }

  /** Returns whether it stays open after the JTA transaction that it is used in. */
  final boolean outlastsJta() {
    return serverHandle != null;
  }

  public final Borrow borrow() {
    return borrow;
  }

  /** Returns what bounds its calls, and the tidying up after it. */
  public CallOptions callOptions() {
    return Objects.requireNonNull(parent).callOptions();
  }

  /** Throws unless its connection handle's interceptor, if there is one, lets {@code sql} run. */
  public void admit(StatementRunner runner, SqlTraits sql, Deadline deadline) throws SQLException {
    Objects.requireNonNull(parent).admit(runner, sql, deadline);
  }

  /** Returns the way to the driver if this handle may use it, and else throws. */
  @GuardedBy("borrow")
  protected final StatementRunner enter() throws SQLException {
    borrow.endTxIfCancelled();
    if (ended != null) {
      // Where its cancellation is what ended it, that is the better answer.
      callOptions().start().check(borrow.name());
      checkOpen();
    }
    Demarcation demarcation = borrow.demarcationIfAny();
    if (demarcation != null) {
      demarcation.checkNotAnothers(this);
    }
    return borrow.runner();
  }

  /** Runs {@code work} under the borrow's lock, if this handle is open. */
  public final <T extends @Nullable Object> T locked(Deadline deadline, Work<T> work)
      throws SQLException {
    borrow.lock(deadline);
    try {
      return work.run(enter());
    } finally {
      borrow.unlock();
    }
  }

  /** Does the same for work with no result. */
  public final void act(Deadline deadline, Action action) throws SQLException {
    borrow.lock(deadline);
    try {
      action.run(enter());
    } finally {
      borrow.unlock();
    }
  }

  /** Runs a driver call that counts as a statement of the current transaction. */
  public final <T extends @Nullable Object> T runAs(SqlTraits sql, JdbcCall<T> work)
      throws SQLException {
    return runAs(sql, callOptions().start(), work);
  }

  /** Does the same within a call that has begun. */
  public final <T extends @Nullable Object> T runAs(
      SqlTraits sql, Deadline deadline, JdbcCall<T> work) throws SQLException {
    return locked(
        deadline,
        runner -> {
          admit(runner, sql, deadline);
          return runner.run(deadline, sql, work);
        });
  }

  /** Notes a failure of a call that went straight to the driver, and returns it. */
  public final SQLException failed(SQLException e) {
    borrow.lock();
    try {
      if (ended == null) {
        borrow.runner().failed(e);
      }
      return e;
    } finally {
      borrow.unlock();
    }
  }

  @Override
  public void close() throws SQLException {
    end("it, or the handle that it was opened from, has ended");
  }

  /** Names it in a message, as in "this Conn is closed". */
  protected abstract String noun();

  /** Called once, while its children are still open. */
  @GuardedBy("borrow")
  protected void beforeEnd() {}

  /** Lets go of what it holds in the driver. Called once, after its children. */
  @GuardedBy("borrow")
  protected abstract void release() throws SQLException;

  public final boolean hasEnded() {
    return ended != null;
  }

  public final void checkOpen() throws SQLException {
    if (ended != null) {
      throw Failures.jdbc(
          new HandleClosedException(
              "%sthis %s is closed: %s. Open a new one, or keep this one open until its last use."
                  .formatted(borrow.name().prefix(), noun(), ended)));
    }
  }

  /** Closes it, and returns the connection if that was the last use. Idempotent. */
  public final void end(String reason) throws SQLException {
    if (ended == null) {
      borrow.lock();
      try {
        endLocked(reason);
      } finally {
        borrow.unlock();
      }
    } else if (serverHandle != null) {
      serverHandle.closedAgain();
    }
  }

  public final boolean hasChildren() {
    return firstChild != null;
  }

  /** Closes all that was opened from it. */
  protected final void endChildren(String reason) throws SQLException {
    SQLException failure = null;
    while (firstChild != null) {
      try {
        firstChild.end(reason);
      } catch (SQLException e) {
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  @GuardedBy("borrow")
  private void endLocked(String reason) throws SQLException {
    if (ended != null) {
      return;
    }
    ended = reason;
    unlink();
    try {
      try {
        beforeEnd();
        endChildren(reason);
      } finally {
        release();
      }
    } catch (Error e) {
      throw brokenBy(e);
    } finally {
      if (parent == null) {
        borrow.handleClosed(this);
      }
    }
  }

  /** Gives up the connection, whose driver may have stopped halfway through a message. */
  public final Error brokenBy(Error e) {
    borrow.markBroken();
    return e;
  }

  @GuardedBy("borrow")
  private void unlink() {
    if (next != null) {
      next.previous = previous;
    }
    if (previous != null) {
      previous.next = next;
    } else if (parent != null) {
      parent.firstChild = next;
    } else {
      borrow.firstHandle = next;
    }
    next = null;
    previous = null;
  }

  /** Has this handle, which is a Tx, end when one of its cancellations is done. */
  @GuardedBy("borrow")
  protected final void endWithCancellation() {
    Cancellations cancellations = callOptions().cancellations();
    if (!cancellations.isEmpty()) {
      borrow.expireBy(new TxExpiry(borrow.lender.pool.scheduler(), this::end, cancellations));
    }
  }

  @GuardedBy("borrow")
  protected final void forgetCancellation() {
    borrow.expireBy(null);
  }

  /**
   * Returns the borrow that the server's transaction runs on, where the server has enlisted this
   * handle in it too, and that session is as good as its own.
   */
  protected final @Nullable Borrow transactionsBorrow() {
    Enlistment enlistment = serverHandle == null ? null : serverHandle.enlistment();
    Borrow other = enlistment == null || !enlistment.isOpen() ? null : enlistment.borrow();
    if (enlistment == null
        || other == null
        || other == borrow
        || !enlistment.belongsTo(borrow.jta.key())
        || other.lender != borrow.lender
        || !Objects.equals(other.login, borrow.login)) {
      return null;
    }
    borrow.lock();
    try {
      return borrow.isOpen() && !borrow.runner().holdsState() ? other : null;
    } finally {
      borrow.unlock();
    }
  }
}
