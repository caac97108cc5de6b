package dev.sluice;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One database session, pinned until {@link #close()}: for temporary tables, session settings and
 * locks. Its calls run one at a time. Only Sluice implements this interface; it may grow.
 */
public interface Conn extends Transactable, AutoCloseable {
  /**
   * Runs plain JDBC on this session. The connection, and all that was opened from it, is valid only
   * during the call; work left uncommitted after {@code setAutoCommit(false)} is rolled back.
   */
  <T extends @Nullable Object> T raw(JdbcWork<T> work);

  @Override
  Conn withTimeout(Duration perCall);

  @Override
  Conn with(Cancellation cancellation);

  /** Closes what was opened from this session and returns it to the pool. Idempotent. */
  @Override
  void close();
}
