package dev.sluice.internal.cluster;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.connection.Writers;
import dev.sluice.internal.dialect.Cluster;
import dev.sluice.internal.dialect.LogPosition;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Sidecar;
import dev.sluice.internal.pool.Suspension;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Knows a position that covers each commit made through a pool. It asks the primary, on a session
 * of its own, only if one may have come since it last did. Callers that wait share one answer.
 */
final class PrimaryLog implements Sidecar {
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(2);
  private static final long PAUSE = TimeUnit.SECONDS.toNanos(1);
  private static final long KEEP_SESSION = TimeUnit.SECONDS.toNanos(30);

  /**
   * One answer.
   *
   * @param serial the number of its question
   * @param mark the writers' mark from before the question
   * @param lasts whether {@code mark} accounts for every writer
   */
  private record Answer(LogPosition position, long serial, long mark, boolean lasts, long at) {}

  private final Pool pool;
  private final Writers writers;

  /** Guards the session, and each write of a field. */
  private final ReentrantLock lock = new ReentrantLock();

  private final SideSession session;
  private volatile @Nullable Answer last;
  private volatile long questions;
  private volatile long lastAsked;

  /** Whether the last answer may be a position that the primary has not sent on yet. */
  private volatile boolean isFlushDue;

  private @Nullable SQLException failure;
  private int breakages;

  PrimaryLog(Pool pool) {
    this.pool = pool;
    session = new SideSession(pool);
    writers = pool.writers();
  }

  /** Returns the position, or throws if the primary does not tell it in time. */
  LogPosition position(Deadline deadline) throws SQLException {
    Answer known = last;
    return known != null && known.lasts && writers.areAllBefore(known.mark)
        ? known.position
        : ask(deadline);
  }

  /** Returns a position that is under a second old, since an older one may predate a failover. */
  LogPosition recentPosition(Deadline deadline) throws SQLException {
    Answer known = last;
    return known != null && System.nanoTime() - known.at < PAUSE
        ? position(deadline)
        : ask(deadline);
  }

  private LogPosition ask(Deadline callers) throws SQLException {
    long arrival = questions;
    Deadline deadline = callers.atMost(PATIENCE);
    acquire(deadline);
    try {
      Answer known = last;
      if (known == null || known.serial <= arrival) {
        known = answer(deadline, callers);
        last = known;
      }
      return known.position;
    } finally {
      lock.unlock();
    }
  }

  private void acquire(Deadline deadline) throws SQLException {
    try {
      while (!lock.tryLock(Math.min(deadline.left(), Scheduler.TICK), TimeUnit.NANOSECONDS)) {
        deadline.check(pool.name());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw deadline.failure(pool.name(), "before it reached the database.", e, false);
    }
  }

  private Answer answer(Deadline deadline, Deadline callers) throws SQLException {
    if (failure != null && System.nanoTime() - lastAsked < PAUSE) {
      throw failure;
    } else if (breakages != pool.supply().breakages()) {
      // The pool may have moved to another host.
      breakages = pool.supply().breakages();
      session.close();
    }
    session.closeIfRetired();
    try {
      Answer answer = session.isOpen() ? onOldSession(deadline) : onNewSession(deadline);
      failure = null;
      return answer;
    } catch (SQLException e) {
      failure = callers.endedWait() ? null : e;
      throw e;
    } finally {
      lastAsked = System.nanoTime();
    }
  }

  private Answer onOldSession(Deadline deadline) throws SQLException {
    try {
      return session.ask(deadline, this::question);
    } catch (SQLException lostWhileIdle) {
      deadline.check(pool.name());
      return onNewSession(deadline);
    }
  }

  private Answer onNewSession(Deadline deadline) throws SQLException {
    session.open(
        pool.lifecycle().loginAside(pool.dialer(), null, Dialer.callersLoader(), deadline));
    return session.ask(deadline, this::question);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  private Answer question(Cluster cluster) throws SQLException {
    if (writers.areInDoubt()) {
      writers.endLostBut(Set.copyOf(cluster.sessionIds()));
    }
    long serial = ++questions;
    // A connection that was opened without the replicas setting does not count its writes.
    boolean lasts =
        !pool.settings().cluster().replicas().isEmpty() && !pool.evictor().hasRetiredConnections();
    long mark = writers.mark();
    isFlushDue = true;
    return new Answer(cluster.logEnd(), serial, mark, lasts, System.nanoTime());
  }

  @Override
  public void tick(long now) {
    if (isSpare() || isFlushDue) {
      pool.scheduler().execute(this::tidy);
    }
  }

  private boolean isSpare() {
    return session.isOpen()
        && (System.nanoTime() - lastAsked > KEEP_SESSION
            || session.isRetired()
            || pool.suspension() == Suspension.State.DRAINING);
  }

  private void tidy() {
    if (!lock.tryLock()) {
      return;
    }
    try {
      isFlushDue = false;
      if (isSpare()) {
        session.close();
      } else {
        session.ask(
            Deadline.in(PATIENCE),
            cluster -> {
              cluster.flushLog();
              return true;
            });
      }
    } catch (SQLException sessionIsClosed) {
      // The next question logs in again.
    } finally {
      lock.unlock();
    }
  }

  @Override
  public boolean isAtRest() {
    return !session.isOpen() && !lock.isLocked();
  }

  @Override
  public void stop() {
    session.stop();
  }
}
