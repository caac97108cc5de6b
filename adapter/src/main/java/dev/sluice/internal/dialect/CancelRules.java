package dev.sluice.internal.dialect;

import dev.sluice.internal.base.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;

/**
 * How one connection's calls are cancelled, aborted and limited in time. This class is what JDBC
 * promises; a dialect has a subclass where its database or driver differs. Any thread may call
 * {@link #cancel}, {@link #abort} and {@link #sever}, and only the connection's user the rest.
 */
public class CancelRules {
  private static final int GRACE_MILLIS = (int) TimeUnit.NANOSECONDS.toMillis(Deadline.GRACE);

  /** From {@link #limitWaits}: nothing was changed. */
  public static final int UNCHANGED = -1;

  /** The SQLState that the driver gives a statement which its own query timeout ends. */
  public final String queryTimeoutState;

  private final Connection connection;
  private boolean hasNetworkTimeout = true;

  public CancelRules(Connection connection, String queryTimeoutState) {
    this.connection = connection;
    this.queryTimeoutState = queryTimeoutState;
  }

  /** Asks the database to stop what is running. It may block. */
  public void cancel(Statement statement) throws SQLException {
    statement.cancel();
  }

  /** Keeps a cancel that came too late for its statement from hitting the next. */
  public void forgetCancel() throws SQLException {}

  /** Cuts the connection. It may block. */
  public void abort() throws SQLException {
    connection.abort(Runnable::run);
  }

  /** Cuts it with no word to the database, which may be dead. */
  public void sever() throws SQLException {
    abort();
  }

  /** Returns whether the database answers, within any limit that {@link #limitWaits} has set. */
  public boolean answers(int seconds) throws SQLException {
    return connection.isValid(seconds);
  }

  /**
   * Bounds the waits that a cancel cannot end.
   *
   * @return the value for {@link #restoreWaits}, or {@link #UNCHANGED}
   */
  public int limitWaits(long nanos) throws SQLException {
    int millis = millis(nanos) + GRACE_MILLIS;
    if (hasNetworkTimeout) {
      try {
        int previous = networkTimeout();
        if (previous == 0 || millis < previous) {
          setNetworkTimeout(millis);
          return previous;
        }
      } catch (SQLFeatureNotSupportedException e) {
        hasNetworkTimeout = false;
      }
    }
    return UNCHANGED;
  }

  protected static int millis(long nanos) {
    return (int) Math.min(Math.max(0, nanos) / 1_000_000 + 1, Integer.MAX_VALUE / 2);
  }

  public void restoreWaits(int previous) throws SQLException {
    setNetworkTimeout(previous);
  }

  protected int networkTimeout() throws SQLException {
    return connection.getNetworkTimeout();
  }

  public void setNetworkTimeout(int millis) throws SQLException {
    connection.setNetworkTimeout(Runnable::run, millis);
  }
}
