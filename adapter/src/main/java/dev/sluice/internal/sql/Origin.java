package dev.sluice.internal.sql;

import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.borrow.Borrowing;
import dev.sluice.internal.borrow.ConnectionHandle;
import dev.sluice.internal.borrow.ConnectionHandle.Opener;
import dev.sluice.internal.borrow.ConnectionSource;
import dev.sluice.internal.borrow.Jta;
import dev.sluice.internal.borrow.Purpose;
import dev.sluice.internal.borrow.ThreadContext;
import dev.sluice.internal.pool.Pool;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Where a call gets its connection: from the pool, or from the session that a handle has pinned.
 */
public interface Origin {
  PoolName name() throws SQLException;

  /** Returns the transactions that its work is part of. */
  Jta jta() throws SQLException;

  /** Opens a handle for the caller to close. */
  <H extends ConnectionHandle> H open(
      Opener<H> opener, Purpose purpose, CallOptions callOptions, Deadline deadline)
      throws SQLException;

  /** A pool, as one connection factory reaches it. */
  class Pooled implements Origin {
    private final ConnectionSource source;

    public Pooled(ConnectionSource source) {
      this.source = source;
    }

    final ConnectionSource source() {
      return source;
    }

    Pool pool() throws SQLException {
      return source.lender().pool();
    }

    @Override
    public PoolName name() throws SQLException {
      return pool().name();
    }

    @Override
    public Jta jta() throws SQLException {
      return source.jta(source.lender());
    }

    @Override
    public <H extends ConnectionHandle> H open(
        Opener<H> opener, Purpose purpose, CallOptions callOptions, Deadline deadline)
        throws SQLException {
      return open(null, opener, purpose, callOptions, deadline);
    }

    <H extends ConnectionHandle> H open(
        @Nullable Credentials login,
        Opener<H> opener,
        Purpose purpose,
        CallOptions callOptions,
        Deadline deadline)
        throws SQLException {
      ConnectionHandle block =
          ThreadContext.mayBeAny() ? ThreadContext.transaction(source.lender()) : null;
      if (block != null && jta().key() == null) {
        if (login != null) {
          throw name().failure("a block's transaction has one login. Use that.", "25000");
        }
        return block.open(opener, purpose, callOptions, deadline);
      }
      return Borrowing.borrow(source, login, purpose, callOptions, deadline, opener, false);
    }
  }

  /** The session of a Conn or Tx. */
  record Pinned(ApiHandle session) implements Origin {
    @Override
    public PoolName name() {
      return session.borrow().name();
    }

    @Override
    public Jta jta() {
      return session.borrow().jta();
    }

    @Override
    public <H extends ConnectionHandle> H open(
        Opener<H> opener, Purpose purpose, CallOptions callOptions, Deadline deadline)
        throws SQLException {
      return session.open(opener, purpose, callOptions, deadline);
    }
  }
}
