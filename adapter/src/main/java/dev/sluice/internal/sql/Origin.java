package dev.sluice.internal.sql;

import dev.sluice.internal.jdbc.GuardedConnection;
import dev.sluice.internal.pool.Bounds;
import dev.sluice.internal.pool.Deadline;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Purpose;
import java.sql.SQLException;

/**
 * Where a call gets its connection: from the pool, or from the session that a handle has pinned.
 */
interface Origin {
  Pool pool() throws SQLException;

  /** Opens a scope for the caller to close. */
  GuardedConnection open(Purpose purpose, Bounds bounds, Deadline deadline) throws SQLException;

  /** The session of a Conn or Tx. */
  record Pinned(GuardedConnection session) implements Origin {
    @Override
    public Pool pool() {
      return session.lease().pool();
    }

    @Override
    public GuardedConnection open(Purpose purpose, Bounds bounds, Deadline deadline)
        throws SQLException {
      return session.open(purpose, bounds, deadline);
    }
  }
}
