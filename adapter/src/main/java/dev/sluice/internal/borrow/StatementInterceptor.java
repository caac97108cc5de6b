package dev.sluice.internal.borrow;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.sqltext.SqlTraits;
import java.sql.SQLException;

/** Decides whether a handle's statements may run. It is called under the borrow's lock. */
public interface StatementInterceptor {
  /** Throws unless {@code sql} may run now, and readies the connection for it. */
  void admit(StatementRunner runner, SqlTraits sql, Deadline deadline) throws SQLException;
}
