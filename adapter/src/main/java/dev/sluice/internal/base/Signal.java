package dev.sluice.internal.base;

import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A condition to wait on. Unlike a lock's, a wait for it also ends at a cancellation. */
public final class Signal {
  private final Set<Thread> waiters = ConcurrentHashMap.newKeySet();

  /** Waits until {@code done}. Gives up, with false, at the deadline or an interrupt. */
  public boolean await(Deadline deadline, BooleanSupplier done) {
    Thread thread = Thread.currentThread();
    waiters.add(thread);
    try {
      return deadline.await(done);
    } finally {
      waiters.remove(thread);
    }
  }

  /** Runs a wait of the caller's own making, which {@link #wake} unparks. */
  public void during(JdbcAction wait) throws SQLException {
    Thread thread = Thread.currentThread();
    waiters.add(thread);
    try {
      wait.run();
    } finally {
      waiters.remove(thread);
    }
  }

  public boolean hasWaiters() {
    return !waiters.isEmpty();
  }

  /** Makes each waiter look again. */
  public void wake() {
    if (!waiters.isEmpty()) {
      waiters.forEach(LockSupport::unpark);
    }
  }
}
