package dev.sluice.internal.borrow;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.connection.Login;
import dev.sluice.internal.connection.PhysicalConnection;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A query that may write through a view or a function, and the way to find out. It holds nothing of
 * its borrow, so it can be asked after that has ended.
 *
 * @param names null where the answer is yes without asking
 */
record QueryDoubt(Pool pool, Login login, @Nullable Set<String> names, String sessionId) {
  static QueryDoubt of(Borrow borrow, PhysicalConnection connection, SqlTraits query) {
    Set<String> names = null;
    // Another connection does not see this one's uncommitted DDL.
    if (query.has(Trait.UNVERIFIED)
        && !query.has(Trait.MAKES_KEY)
        && !connection.session().hasUncommittedDdl()) {
      try {
        names = new HashSet<>(query.names());
        // On MySQL and MariaDB, the borrower may have moved to another database.
        names.add(Objects.requireNonNullElse(connection.jdbc().getCatalog(), ""));
        names.remove("");
      } catch (SQLException e) {
        names = null;
      }
    }
    return new QueryDoubt(
        borrow.lender.pool, borrow.connectionsLogin(), names, connection.dialect().sessionId());
  }

  /** Returns true also if the catalog cannot be asked in time. */
  boolean mayWrite(Deadline deadline) {
    Set<String> asked = names;
    if (asked == null || login.connection().dialect().has(Quirk.EMBEDDED)) {
      // An embedded database's list is always fresh, so the query has a view or a function.
      return true;
    }
    try {
      return pool.supply()
          .askAside(
              login,
              deadline.atMost(pool.connectTimeout()),
              other -> other.session().catalogSaysMayWrite(asked, sessionId));
    } catch (SQLException e) {
      return true;
    }
  }
}
