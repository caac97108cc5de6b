package dev.sluice.internal.runtime;

import dev.sluice.Notice;
import dev.sluice.PoolListener;
import dev.sluice.internal.pool.Pool;
import java.util.logging.Level;
import java.util.logging.Logger;

/** What a pool tells its operator in the log. */
public final class PoolWarnings implements PoolListener {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  private final Pool pool;

  public PoolWarnings(Pool pool) {
    this.pool = pool;
  }

  @Override
  public void noticed(Notice notice) {
    // The tuner changes its limit all day.
    Level level =
        notice.kind().isWarning()
            ? Level.WARNING
            : notice.kind() == Notice.Kind.TUNING ? Level.FINE : Level.INFO;
    LOG.log(level, pool.name().prefix() + notice.message(), notice.detail());
  }
}
