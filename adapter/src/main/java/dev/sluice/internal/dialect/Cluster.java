package dev.sluice.internal.dialect;

import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;

/**
 * What one session can tell of its database's other clients, its role and its log. This class is
 * for a database that tells nothing. Only the connection's user calls it.
 */
public class Cluster {
  protected final Dialect dialect;
  private LogPosition replayed = LogPosition.START;

  protected Cluster(Dialect dialect) {
    this.dialect = dialect;
  }

  /** Returns false on a standby, or a primary that has been made read-only. */
  public boolean takesWrites() throws SQLException {
    if (!dialect.cancels().answers(0)) {
      throw new SQLException("the database did not answer a ping.", "08S01");
    }
    return true;
  }

  /** Publishes this pool's claim until the session ends, and reads everyone's. */
  public Census census(int wants, int has) throws SQLException {
    throw unsupported("this database does not show one client what the others use");
  }

  /** Returns a position that covers each commit so far. It throws on a standby. */
  public LogPosition logEnd() throws SQLException {
    throw unsupported("Sluice knows no log position for this database");
  }

  /**
   * Sees to it that the last {@link #logEnd} will reach the standbys, if anything holds it back.
   */
  public void flushLog() throws SQLException {}

  /** Returns how much of the log a query would now see. */
  protected LogPosition askReplayed() throws SQLException {
    return logEnd();
  }

  /** Asks how much of the log a query would now see, and keeps the answer. */
  public final void refreshReplayed() throws SQLException {
    replayed = askReplayed();
  }

  /** Returns the last answer. It stays true, since a restart would end the session. */
  public final LogPosition replayed() {
    return replayed;
  }

  /** Returns the ids of the sessions that exist, as far as this user sees them. */
  public List<String> sessionIds() throws SQLException {
    return List.of();
  }

  protected static SQLException unsupported(String why) {
    return new SQLFeatureNotSupportedException(why + ".", "0A000");
  }
}
