package dev.sluice.internal.borrow;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.base.Signal;
import dev.sluice.internal.connection.DriverCall;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A borrow's lock. It is held across calls into the driver, so that a server's rollback or cleanup
 * cannot cut into a statement, and is no monitor, so that virtual threads do not pin. The pool, the
 * server and the listeners hear of what happened under it only once it is released.
 */
public abstract class BorrowLock extends ReentrantLock {
  private static final long serialVersionUID = 1L;

  private static final AtomicReferenceFieldUpdater<BorrowLock, Signal> RELEASED =
      AtomicReferenceFieldUpdater.newUpdater(BorrowLock.class, Signal.class, "released");

  /** Made when someone first waits in a way that a plain lock cannot. */
  private volatile @Nullable Signal released;

  @GuardedBy("this")
  private @Nullable List<Runnable> news;

  BorrowLock() {}

  public abstract PoolName name();

  /** Returns the call that the lock's holder is making, if any. */
  public abstract @Nullable DriverCall runningCall();

  /** Calls {@link #release}, and then does what is due, {@code news} included. */
  @GuardedBy("this")
  abstract void releaseAndTell(@Nullable List<Runnable> news);

  /** Takes the lock, unless another thread's statement keeps it past the deadline. */
  public final void lock(Deadline deadline) throws SQLException {
    if (!deadline.isBounded()) {
      lock();
    } else if (!tryLock() && !released().await(deadline, this::tryLock)) {
      throw deadline.failure(name(), "while another thread used the same connection.", null, false);
    }
  }

  private Signal released() {
    RELEASED.compareAndSet(this, null, new Signal());
    return Objects.requireNonNull(released);
  }

  /** Takes the lock, and first stops the call of any other thread that has it. */
  final void lockByForce() {
    boolean interrupted = false;
    for (DriverCall stopped = null; !tryLock(); interrupted |= Thread.interrupted()) {
      DriverCall call = runningCall();
      if (call != null && call != stopped) {
        stopped = call;
        call.stop();
      }
      // It looks again, since the lock's holder may not have begun its call yet.
      released().await(Deadline.in(Deadline.GRACE / 5), () -> !isLocked());
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Has {@code event} run once the lock is released. */
  @GuardedBy("this")
  final void afterUnlock(Runnable event) {
    if (news == null) {
      news = new ArrayList<>(2);
    }
    news.add(event);
  }

  @Override
  @SuppressWarnings("GuardedBy") // Only a holder of the lock releases it.
  public final void unlock() {
    if (getHoldCount() != 1) {
      super.unlock();
      return;
    }
    List<Runnable> events = news;
    news = null;
    releaseAndTell(events);
  }

  final void release() {
    super.unlock();
    Signal waiters = released;
    if (waiters != null) {
      waiters.wake();
    }
  }
}
