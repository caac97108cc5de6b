package dev.sluice.internal.runtime;

import dev.sluice.internal.borrow.ConnectionSource;
import dev.sluice.internal.sql.AbstractDatabase;
import java.sql.SQLException;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Finds a standby's pool by its JNDI name. */
final class StandbyLookup {
  private StandbyLookup() {}

  /** Runs on the caller's thread, so that the name may be its application's own. */
  @SuppressWarnings("BanJNDI") // The name is an admin's setting, and never a remote one.
  static ConnectionSource find(String name) throws SQLException {
    if (name.startsWith("jdbc:")) {
      throw new SQLException(
          "in a server that must be the JNDI name of another Sluice pool, not a URL.");
    } else if (name.matches("(?!java:)[^/]*:.*")) {
      throw new SQLException("that is no name in this server. Use one such as sluice/standby.");
    }
    try {
      if (InitialContext.doLookup(name) instanceof AbstractDatabase database) {
        return AbstractDatabase.sourceOf(database).apart();
      }
      throw new SQLException("that is no pool of this Sluice adapter.");
    } catch (NamingException e) {
      throw new SQLException("nothing has that JNDI name.", e);
    }
  }
}
