package dev.sluice.internal.borrow;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.connection.DriverCallRunner;
import dev.sluice.internal.connection.PhysicalConnection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A wait for the next row that has no deadline. It takes no lock and allocates nothing, so whoever
 * wants to stop it takes the borrow's lock, and makes a call in its place for the cancel to go to.
 */
public final class Fetch {
  private static final AtomicReferenceFieldUpdater<Fetch, Statement> RUNNING =
      AtomicReferenceFieldUpdater.newUpdater(Fetch.class, Statement.class, "running");

  private final PhysicalConnection connection;
  private final PoolName name;
  private volatile @Nullable Statement running;
  private volatile @Nullable Statement stopped;

  /** False if the reader's interrupt flag was already set, which plain JDBC code may rely on. */
  private boolean interruptible;

  Fetch(PhysicalConnection connection, PoolName name) {
    this.connection = connection;
    this.name = name;
  }

  /** Notes a statement that is about to run. */
  void expectRows() {
    interruptible = !Thread.currentThread().isInterrupted();
    if (stopped != null) {
      stopped = null;
    }
  }

  /** Moves on in the {@code rows} of {@code statement}. */
  public boolean next(Statement statement, ResultSet rows) throws SQLException {
    boolean more;
    RUNNING.lazySet(this, statement);
    try {
      more = rows.next();
    } finally {
      RUNNING.lazySet(this, null);
    }
    if (stopped == statement) {
      throw Deadline.NONE.failure(name, "while its rows were read.", null, false);
    }
    return more;
  }

  boolean isRunning() {
    return running != null;
  }

  public boolean runs(Statement statement) {
    return running == statement;
  }

  boolean isInterrupted(Thread reader) {
    return interruptible && reader.isInterrupted();
  }

  /** Returns whether it was stopped, which may have left a mark on {@code statement}. */
  public boolean wasStopped(Statement statement) {
    return stopped == statement;
  }

  /** Stops the wait, if there is one, and returns once it is over. Needs the borrow's lock. */
  void stop() {
    Statement statement = running;
    if (statement == null) {
      return;
    }
    stopped = statement;
    DriverCallRunner calls = connection.calls();
    try {
      calls.run(
          Deadline.NONE,
          statement,
          DriverCallRunner.Effect.NONE,
          () -> {
            Objects.requireNonNull(calls.running()).stop();
            // The reader cannot afford to signal.
            while (running == statement && !connection.isBroken()) {
              LockSupport.parkNanos(1_000_000);
            }
            return true;
          });
    } catch (SQLException unreadRowsCostTheConnection) {
      connection.markBroken();
    }
  }
}
