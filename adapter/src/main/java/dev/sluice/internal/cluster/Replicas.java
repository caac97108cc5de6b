package dev.sluice.internal.cluster;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.borrow.ConnectionSource;
import dev.sluice.internal.dialect.LogPosition;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Sidecar;
import dev.sluice.internal.pool.Suspension;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A pool's standbys, and what is known of its log. */
public final class Replicas implements Sidecar {
  /** Finds the pool that an entry of {@code replicas} stands for. */
  public interface Finder {
    /** Returns a way to it that joins no transaction. A failure's message completes "but ...". */
    ConnectionSource find(String name) throws SQLException;
  }

  final PrimaryLog log;
  private final Pool pool;
  private final List<Standby> standbys;
  private final AtomicInteger turn = new AtomicInteger();
  private final AtomicBoolean hasWarned = new AtomicBoolean();

  public Replicas(Pool pool, Finder finder) {
    this(
        pool,
        pool.settings().cluster().replicas().stream()
            .map(name -> new Standby(pool, name, finder))
            .toList());
  }

  private Replicas(Pool pool, List<Standby> standbys) {
    this.pool = pool;
    this.standbys = standbys;
    log = new PrimaryLog(pool);
  }

  public static Replicas of(Pool pool) {
    return pool.sidecar(Replicas.class, () -> new Replicas(pool, List.of()));
  }

  /** Returns text that stands for each commit through the pool so far. */
  public String token(Deadline deadline) throws SQLException {
    deadline.checkWithInterrupt(pool.name());
    return Objects.requireNonNullElse(position(deadline), LogPosition.UNKNOWN).token();
  }

  /** Returns null if the primary does not tell it. */
  @Nullable LogPosition position(Deadline deadline) throws SQLException {
    if (pool.suspension() != Suspension.State.RUNNING) {
      return null;
    }
    try {
      LogPosition position = log.position(deadline);
      if (hasWarned.get()) {
        hasWarned.set(false);
      }
      return position;
    } catch (SQLException e) {
      deadline.checkWithInterrupt(pool.name());
      if (!standbys.isEmpty() && !hasWarned.getAndSet(true)) {
        pool.listener()
            .warned(
                "replica() reads the primary, whose log position is not known: "
                    + Failures.root(e).getMessage(),
                null);
      }
      return null;
    }
  }

  boolean hasStandbys() {
    return !standbys.isEmpty();
  }

  /** Returns them in the order for the next read. */
  List<Standby> inTurn() {
    List<Standby> order = new ArrayList<>(standbys);
    Collections.rotate(order, turn.incrementAndGet());
    return order;
  }

  @Override
  public void tick(long now) {
    log.tick(now);
  }

  @Override
  public boolean isAtRest() {
    return log.isAtRest();
  }

  @Override
  public void stop() {
    log.stop();
  }
}
