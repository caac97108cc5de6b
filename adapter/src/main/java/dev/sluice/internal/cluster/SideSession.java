package dev.sluice.internal.cluster;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.connection.DriverCallRunner;
import dev.sluice.internal.connection.PhysicalConnection;
import dev.sluice.internal.dialect.Cluster;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Sidecar;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Sidecar}'s session, outside the pool's counts. One thread at a time uses it, and any may
 * stop it.
 */
final class SideSession {
  /** Something to ask the database. */
  interface Question<T> {
    T ask(Cluster cluster) throws SQLException;
  }

  private final Pool pool;
  private final AtomicReference<@Nullable PhysicalConnection> held = new AtomicReference<>();
  private volatile boolean stopped;

  /** The pool's oldest generation before the last login. */
  private volatile long generation;

  SideSession(Pool pool) {
    this.pool = pool;
  }

  /** Returns whether the pool has retired its connections, as after a failover or a new login. */
  boolean isRetired() {
    return generation != pool.evictor().oldestGeneration();
  }

  /** Closes a retired session. It must come before each login and each round of questions. */
  void closeIfRetired() {
    if (isRetired()) {
      generation = pool.evictor().oldestGeneration();
      close();
    }
  }

  boolean isOpen() {
    return held.get() != null;
  }

  boolean isStopped() {
    return stopped;
  }

  /** Takes on a new login. */
  void open(PhysicalConnection connection) {
    held.set(connection);
    if (stopped) {
      close();
    }
  }

  /** Asks, and closes the session if that fails. */
  <T> T ask(Deadline deadline, Question<T> question) throws SQLException {
    PhysicalConnection connection = held.get();
    if (connection == null) {
      throw new SQLException("the session is closed.", "08003");
    }
    try {
      return connection
          .calls()
          .run(
              deadline,
              null,
              DriverCallRunner.Effect.NONE,
              () -> question.ask(connection.cluster()));
    } catch (SQLException | RuntimeException e) {
      close();
      throw e instanceof SQLException failure ? failure : new SQLException(e.toString(), e);
    }
  }

  void close() {
    PhysicalConnection connection = held.getAndSet(null);
    if (connection != null) {
      if (connection.isBroken() || connection.calls().running() != null) {
        connection.sever();
      }
      connection.close(Deadline.GRACE);
    }
  }

  void stop() {
    stopped = true;
    close();
  }
}
