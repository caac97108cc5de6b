package dev.sluice.internal.borrow;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.HandleClosedException;
import dev.sluice.PoolListener;
import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.connection.DriverCall;
import dev.sluice.internal.connection.Login;
import dev.sluice.internal.connection.PhysicalConnection;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.pool.PooledConnection;
import java.lang.ref.Reference;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One borrower's use of a connection: until its last handle is closed and its transaction is over.
 */
public final class Borrow extends BorrowLock {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  private static final AtomicReferenceFieldUpdater<Borrow, State> STATE =
      AtomicReferenceFieldUpdater.newUpdater(Borrow.class, State.class, "state");

  private static final AtomicReferenceFieldUpdater<Borrow, StatementRunner> RUNNER =
      AtomicReferenceFieldUpdater.newUpdater(Borrow.class, StatementRunner.class, "runner");

  /** Any thread may break it, but only by compare-and-set, so never once it has ended. */
  private enum State {
    OPEN,
    BROKEN,
    ENDED
  }

  public final Lender lender;
  final Jta jta;
  public final @Nullable Credentials login;
  final boolean signedOn;

  /** The JTA transaction that it was borrowed in, if any. */
  final @Nullable Object borrowedIn;

  private final PooledConnection pooled;

  private final Thread borrower = Thread.currentThread();
  final BorrowWatch watch;
  private volatile @Nullable State state;

  // Written under the lock, and read without it.
  private volatile @Nullable StatementRunner runner;
  private volatile @Nullable Enlistment enlistment;

  @GuardedBy("this")
  @Nullable Handle firstHandle;

  @GuardedBy("this")
  private @Nullable TxExpiry expiry;

  @GuardedBy("this")
  private String whyEnded = "";

  @GuardedBy("this")
  private CallOptions lastOptions = CallOptions.NONE;

  // What is to be returned once the lock is released.

  @GuardedBy("this")
  private @Nullable ServerHandle serverHandlesDue;

  @GuardedBy("this")
  private boolean connectionIsDue;

  /** Written without a fence, and read by other threads as a hint. */
  private @Nullable Thread completer;

  Borrow(
      Lender lender,
      Jta jta,
      PooledConnection pooled,
      @Nullable ServerHandle first,
      Purpose purpose,
      @Nullable Object borrowedIn) {
    this.lender = lender;
    this.jta = jta;
    this.pooled = pooled;

    this.borrowedIn = borrowedIn;
    login = first == null ? null : first.login();
    signedOn = first != null && first.signedOn();
    watch = new BorrowWatch(this, lender, pooled, first, purpose);
    STATE.lazySet(this, State.OPEN);
  }

  /** Shows it to the pool's other threads, which may then end it. */
  void publish() {
    pooled.heldBy(watch);
  }

  Login connectionsLogin() {
    return pooled.login;
  }

  @Override
  public PoolName name() {
    return lender.pool.name();
  }

  /** Returns the way by which its connection logged in, under the settings of that time. */
  public Dialer dialer() {
    return pooled.login.dialer();
  }

  public Jta jta() {
    return jta;
  }

  /** Returns its database's ways, also once it has ended: a result may still be read. */
  public Dialect dialect() {
    return pooled.physical().dialect();
  }

  // The lock

  /** Takes the lock, and stops what any other thread is doing on the connection. */
  public void seize() {
    lockByForce();
    stopFetch();
  }

  private @Nullable Fetch fetch() {
    StatementRunner used = runner;
    return used == null ? null : used.fetchIfAny();
  }

  private void stopFetch() {
    Fetch fetch = fetch();
    if (fetch != null && isOpen()) {
      fetch.stop();
    }
  }

  /** Returns the call that it is making, and never one of the connection's next borrower. */
  @Override
  public @Nullable DriverCall runningCall() {
    DriverCall call = pooled.physical().calls().running();
    return state == State.ENDED ? null : call;
  }

  @Override
  @GuardedBy("this")
  void releaseAndTell(@Nullable List<Runnable> events) {
    ServerHandle serverHandles = serverHandlesDue;
    CallOptions returnWithin = connectionIsDue ? lastOptions : null;
    serverHandlesDue = null;
    connectionIsDue = false;
    release();
    if (returnWithin == null && events == null && serverHandles == null) {
      return;
    }
    boolean isParked = false;
    try {
      if (returnWithin != null) {
        isParked = watch.giveBack(returnWithin);
      }
      if (events != null) {
        events.forEach(Runnable::run);
      }
    } finally {
      for (ServerHandle serverHandle = serverHandles;
          serverHandle != null;
          serverHandle = serverHandle.next) {
        serverHandle.tellClosed();
      }
      // Last, so that the next in line finds the server's entry free.
      if (returnWithin != null) {
        if (!isParked) {
          lender.pool.waitQueue().release();
        }
        watch.returned();
      }
      Reference.reachabilityFence(this);
    }
  }

  // The connection

  /** Returns the way to its connection, which is for use under the lock. */
  @GuardedBy("this")
  public StatementRunner runner() {
    StatementRunner used = runner;
    if (used == null) {
      used = new StatementRunner(this, pooled.physical());
      RUNNER.lazySet(this, used);
    }
    return used;
  }

  /** Returns null if it has had no transaction. */
  @GuardedBy("this")
  @Nullable Demarcation demarcationIfAny() {
    StatementRunner used = runner;
    return used == null ? null : used.demarcationIfAny();
  }

  /** Returns whether any work has needed its {@link #runner}. */
  public boolean isUsed() {
    return runner != null;
  }

  /** Returns whether the borrow ends with the call or transaction that is now running on it. */
  @SuppressWarnings("GuardedBy") // Only a holder of the lock has a StatementRunner to ask from.
  boolean isLastUse() {
    return enlistment == null
        && (firstHandle == null
            || (firstHandle.next == null
                && firstHandle instanceof ConnectionHandle only
                && only.purpose() != Purpose.CONN
                && only.purpose() != Purpose.JDBC));
  }

  /**
   * Returns whether nothing that its JTA transaction has left in the session can be wanted after.
   * JPA closes its connection only once the transaction is over, but has no more use for it.
   */
  @SuppressWarnings("GuardedBy") // As above.
  boolean endsWithJta() {
    for (Handle handle = firstHandle; handle != null; handle = handle.next) {
      if (handle.serverHandle != null
          && (handle.hasChildren() || pooled.physical().session().hasCalledCode())) {
        return false;
      }
    }
    return !outlastsTransactions();
  }

  /**
   * Has the connection closed at the end, since the borrower has a way to it that outlasts that.
   */
  public void closeAtEnd() {
    watch.closesAtEnd = true;
  }

  /** Tells the pool's listeners, once the lock is released. */
  @SuppressWarnings("GuardedBy") // As above.
  void report(Consumer<PoolListener> event) {
    afterUnlock(() -> lender.pool.listener().tellWatchers(event));
  }

  /** Returns a server handle that one of its handles stands on, if the server counts any. */
  @SuppressWarnings("GuardedBy") // As above.
  @Nullable ServerHandle anyServerHandle() {
    return lender.isStandalone ? null : openServerHandle();
  }

  /** Tells the server, once the lock is released, of a transaction that the application runs. */
  @SuppressWarnings("GuardedBy") // As above.
  void tellServer(ServerHandle serverHandle, Demarcation.LocalEvent event) {
    // It stays open until the server has heard this, whichever thread ends the handle.
    serverHandle.users++;
    afterUnlock(
        () -> {
          serverHandle.tell(event);
          lock();
          try {
            if (--serverHandle.users == 0) {
              serverHandleUnused(serverHandle);
            }
          } finally {
            unlock();
          }
        });
  }

  public boolean isOpen() {
    return state != State.ENDED;
  }

  public boolean works() {
    return state == State.OPEN && !pooled.physical().isBroken();
  }

  /** Throws unless its connection can be used. One that broke is never replaced. */
  public void checkWorks() throws SQLException {
    if (!works()) {
      lock();
      try {
        throw isOpen()
            ? name()
                .failure(
                    "this connection is broken, and any transaction on it is rolled back. Close it, and start again on a new one.",
                    "08006",
                    runner().breakage())
            : Failures.jdbc(
                new HandleClosedException(
                    name().prefix() + "this connection is closed: " + whyEnded + "."));
      } finally {
        unlock();
      }
    }
  }

  /** Returns the driver's connection, for a call that is no statement. */
  public Connection jdbc() throws SQLException {
    checkWorks();
    touch();
    return pooled.physical().jdbc();
  }

  /** Notes that the current thread is using it. */
  public void touch() {
    watch.touch();
  }

  /** Returns the thread that used it last. */
  public Thread thread() {
    return watch.thread();
  }

  /** Gives up its connection from any thread, and returns false if that is no longer its own. */
  public boolean markBroken() {
    if (!STATE.compareAndSet(this, State.OPEN, State.BROKEN)) {
      return false;
    }
    pooled.physical().markBroken();
    return true;
  }

  /** Does what JDBC's {@code abort} does. */
  public void abort(Executor executor) {
    if (markBroken()) {
      executor.execute(
          () -> {
            DriverCall call = runningCall();
            if (call == null) {
              pooled.physical().abort();
            } else {
              // Without a cancel, the database would work on and keep its locks.
              call.stop();
            }
            revoke("it was aborted");
          });
    }
  }

  // Transactions

  @Nullable Enlistment enlistment() {
    return enlistment;
  }

  /** Returns whether its borrower may have a handle that goes on to another transaction. */
  private boolean outlastsTransactions() {
    return watch.purpose == Purpose.CONN || (watch.purpose == Purpose.JDBC && borrowedIn == null);
  }

  /** Its borrower's own thread sees the truth without the lock. */
  boolean mayHaveWritten() {
    PhysicalConnection connection = pooled.physical();
    return connection
        .session()
        .writes()
        .mayBeAny(query -> QueryDoubt.of(this, connection, query).mayWrite(Deadline.NONE));
  }

  public boolean isEnlisted() {
    return enlistment != null;
  }

  /** Makes its work part of {@code offered} from now on. */
  @GuardedBy("this")
  public void join(Enlistment offered, Deadline deadline) throws SQLException {
    checkWorks();
    Demarcation transaction = runner().demarcation();
    if (!transaction.canJoin()) {
      throw name()
          .failure(
              "this connection has an open transaction of its own, so it cannot join a JTA transaction. Commit or roll that back first.",
              "25001");
    }
    Streaming streaming = runner().streamingIfAny();
    if (streaming != null) {
      streaming.drainAll(deadline);
    }
    offered.bind(this);
    transaction.join(offered.xid(), ThreadContext.options(lender));
    enlistment = offered;
    touch();
  }

  /** Ends the handles that the server never saw, now that their transaction is over. */
  @GuardedBy("this")
  void transactionCompleted() {
    enlistment = null;
    completer = Thread.currentThread();
    for (Handle handle = firstHandle, next; handle != null; handle = next) {
      next = handle.next;
      if (handle.serverHandle == null) {
        endQuietly(handle, "the JTA transaction that it was opened in has ended");
      }
    }
    endIfUnused();
  }

  /** Has the open Tx end with its cancellation, or with null, stops watching the last one. */
  @GuardedBy("this")
  void expireBy(@Nullable TxExpiry next) {
    if (expiry != null) {
      expiry.callOff();
    }
    expiry = next;
  }

  /**
   * Ends a Tx whose cancellation is done, so that no later statement on its Conn runs in it. Never
   * in the middle of a call: the rest of a batch would auto-commit.
   */
  @GuardedBy("this")
  public void endTxIfCancelled() throws SQLException {
    if (expiry != null && getHoldCount() == 1) {
      expiry.endIfOver();
    }
  }

  // Handles

  /** Gives a new borrow the session values of its borrower. */
  @GuardedBy("this")
  void takeValues() throws SQLException {
    Map<String, String> values = ThreadContext.values(lender);
    if (!values.isEmpty() && runner == null && firstHandle == null) {
      runner().wantValues(values);
    }
  }

  @GuardedBy("this")
  void admit(ServerHandle serverHandle, Purpose why) {
    watch.add(serverHandle);
    if (why == Purpose.CONN) {
      watch.purpose = why;
    }
  }

  /** Returns a server handle that one of its handles stands on, if any. */
  @GuardedBy("this")
  @Nullable ServerHandle openServerHandle() {
    for (Handle handle = firstHandle; handle != null; handle = handle.next) {
      if (handle.serverHandle != null) {
        return handle.serverHandle;
      }
    }
    return null;
  }

  @GuardedBy("this")
  void handleClosed(Handle handle) {
    lastOptions = handle.callOptions();
    ServerHandle serverHandle = handle.serverHandle;
    if (serverHandle != null && --serverHandle.users == 0) {
      serverHandleUnused(serverHandle);
    } else {
      endIfUnused();
    }
  }

  @GuardedBy("this")
  void serverHandleUnused(ServerHandle serverHandle) {
    watch.remove(serverHandle);
    serverHandle.next = serverHandlesDue;
    serverHandlesDue = serverHandle;
    endIfUnused();
  }

  // The end

  @GuardedBy("this")
  private void endIfUnused() {
    if (firstHandle == null && enlistment == null) {
      end("it was returned to the pool");
    }
  }

  @GuardedBy("this")
  private void end(String reason) {
    if (!isOpen()) {
      return;
    }
    StatementRunner used = runner;
    if (used != null) {
      used.dropIfBlocked();
    }
    whyEnded = reason;
    connectionIsDue = true;
    if (STATE.getAndSet(this, State.ENDED) == State.BROKEN) {
      pooled.physical().markBroken();
    }
  }

  /** Returns whether a server's call on the current thread is about this borrow. */
  public boolean belongsToCurrentThread() {
    Thread thread = Thread.currentThread();
    return thread == borrower || thread == completer;
  }

  /** Ends it because the server has taken its entry back, and warns if a handle was left open. */
  public void reclaim(String reason) {
    seize();
    try {
      if (openServerHandle() != null) {
        String what = watch.what();
        afterUnlock(() -> watch.warnOfLeak(what, "its request ended"));
      }
      revokeLocked(reason);
    } finally {
      unlock();
    }
  }

  /** Ends it under its borrower: open work is rolled back, and each handle fails. */
  public void revoke(String reason) {
    DriverCall call = runningCall();
    if (call != null && lender.pool.scheduler().isStopped() && markBroken()) {
      // The timer that would abort it has gone.
      call.cancel();
      pooled.physical().abort();
    }
    seize();
    try {
      revokeLocked(reason);
    } finally {
      unlock();
    }
  }

  @GuardedBy("this")
  private void revokeLocked(String reason) {
    if (!isOpen()) {
      return;
    }
    runner().streaming().abandon(CallOptions.NONE);
    Enlistment joined = enlistment;
    if (joined != null) {
      afterUnlock(joined.abandon(reason));
      runner().demarcation().abandonJta();
    }
    while (firstHandle != null) {
      endQuietly(firstHandle, reason);
    }
    enlistment = null;
    end(reason);
  }

  private static void endQuietly(Handle handle, String reason) {
    try {
      handle.end(reason);
    } catch (SQLException e) {
      LOG.log(Level.FINE, "A handle failed as it closed", e);
    }
  }

  /** Stops its call if {@code user} is interrupted, and returns whether it is in one. */
  boolean lookForInterrupt(Thread user) {
    DriverCall call = runningCall();
    Fetch fetch = fetch();
    boolean fetches = fetch != null && fetch.isRunning();
    if (call != null) {
      call.lookForInterrupt();
    } else if (fetch != null && fetches && fetch.isInterrupted(user)) {
      stopFetchSoon();
    }
    return call != null || fetches;
  }

  /**
   * Stops its statement if its JTA transaction has timed out. It asks the server, so it may block.
   */
  void stopIfTimedOut() {
    DriverCall call = runningCall();
    Enlistment joined = enlistment;
    if (joined == null || !joined.isRollbackOnly()) {
      return;
    } else if (call == null) {
      stopFetchSoon();
    } else if (call.isCallers()) {
      call.stop();
    }
  }

  /** Has a worker stop the wait for the next row, which holds no lock. */
  public void stopFetchSoon() {
    lender
        .pool
        .scheduler()
        .execute(
            () -> {
              lock();
              try {
                stopFetch();
              } finally {
                unlock();
              }
            });
  }
}
