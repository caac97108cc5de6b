package dev.sluice.internal.borrow;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.pool.Waiter;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One connection factory's way to the entries of its pool. It hides the server. */
public interface ConnectionSource {
  /** How a caller asks for an entry. */
  enum Asking {
    PLAINLY,
    /** Its transaction has a borrow already, and the server may well give the same entry. */
    AGAIN,
    /** Its transaction has an entry enlisted that serves nobody, and must not get a second. */
    UNENLISTED
  }

  /** Returns the pool, or throws if its settings are bad. */
  Lender lender() throws SQLException;

  /** Returns false if the server has declared this resource to be outside transactions. */
  boolean isTransactional();

  /**
   * Gets a pool entry for a caller that has a slot, under the caller's own login if it gave one.
   */
  ServerHandle allocate(Waiter waiter, @Nullable Credentials login, Asking how) throws SQLException;

  /**
   * Returns whether a caller that gives no login is known to get the pool's own, without asking.
   *
   * @param besideSignOn whether the container had a say in the login of the borrow to be shared
   */
  boolean bringsPoolsLogin(boolean besideSignOn) throws SQLException;

  /** Throws if the calling application could read past a policy that goes by session values. */
  default void checkSessionValues() throws SQLException {}

  /** Returns a way to the same pool that keeps out of the caller's transaction. */
  default ConnectionSource apart() throws SQLException {
    return this;
  }

  /** Returns whether such a way can do that for the calling thread. */
  default boolean canStayApart() throws SQLException {
    return true;
  }

  /** Returns the transactions that work from this source is part of. */
  default Jta jta(Lender lender) {
    return isTransactional() ? lender.jta() : Jta.OFF;
  }
}
