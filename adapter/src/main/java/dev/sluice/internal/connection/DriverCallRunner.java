package dev.sluice.internal.connection;

import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.base.Scheduler;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Runs one connection's calls into the driver: each is bounded by its deadline, and its failure
 * says whether a write may have been stored. Only the connection's user calls it, but for {@link
 * #running}.
 */
public final class DriverCallRunner {
  /** What a call does to the data. */
  public enum Effect {
    /** It gives rows, which a stop may have cut short. */
    READS,
    /** It gives rows as well, and may store work through a view. */
    READS_AND_COMMITS,
    /** It stores nothing by itself. */
    NONE,
    /** It may store work, so its outcome is unknown if it is cut off. */
    COMMITS;

    boolean reads() {
      return this == READS || this == READS_AND_COMMITS;
    }

    boolean commits() {
      return this == COMMITS || this == READS_AND_COMMITS;
    }
  }

  private static final AtomicReferenceFieldUpdater<DriverCallRunner, DriverCall> RUNNING =
      AtomicReferenceFieldUpdater.newUpdater(DriverCallRunner.class, DriverCall.class, "running");

  private final PhysicalConnection connection;
  private final PoolName name;
  private final Scheduler scheduler;
  private final DeadlineTimer timer;
  private volatile @Nullable DriverCall running;
  private boolean stopped;

  DriverCallRunner(
      PhysicalConnection connection, PoolName name, Scheduler scheduler, DeadlineTimer timer) {
    this.timer = timer;
    this.connection = connection;
    this.name = name;
    this.scheduler = scheduler;
  }

  /** Returns the call in progress, for any thread. */
  public @Nullable DriverCall running() {
    return running;
  }

  /** Returns whether something tried to stop the last call, which may have marked its statement. */
  public boolean wasStopped() {
    return stopped;
  }

  /** Runs an action that cannot be cancelled and stores nothing. */
  public void act(Deadline deadline, JdbcAction action) throws SQLException {
    run(deadline, null, Effect.NONE, JdbcAction.asCall(action));
  }

  /** Runs {@code work}. A cancel goes to {@code statement}; without one, it can only be aborted. */
  public <T extends @Nullable Object> T run(
      Deadline deadline, @Nullable Statement statement, Effect effect, JdbcCall<T> work)
      throws SQLException {
    deadline.check(name);
    DriverCall outer = running;
    DriverCall call = new DriverCall(scheduler, connection, statement, deadline, outer);
    boolean sent = false;
    T result;
    try {
      try {
        if (deadline.isTimed()) {
          // With a fence, so that a sweep either finds the call or is followed by another.
          running = call;
        } else {
          RUNNING.lazySet(this, call);
        }
        call.begin(timer);
        sent = true;
        result = work.call();
        if (effect.commits() && statement != null) {
          connection.dialect().transactions().checkDurable(statement);
          if (call.wasStopped()) {
            connection.dialect().transactions().checkDurableAfterCancel();
          }
        }
      } finally {
        call.end();
        RUNNING.lazySet(this, outer);
        stopped = call.wasStopped();
      }
    } catch (SQLException e) {
      throw explain(e, deadline, effect.commits() && sent);
    } catch (RuntimeException e) {
      if (effect.commits() && statement == null) {
        // Nobody knows what state its transaction is in.
        connection.markBroken();
      }
      throw e;
    } catch (Error e) {
      // The driver may have stopped halfway through a message.
      connection.markBroken();
      throw e;
    }
    // A write that got through is reported as done.
    if (stopped && (call.giveUpUnreadRows() || effect.reads())) {
      throw stoppedUnder(deadline, null, effect.commits());
    }
    return result;
  }

  private SQLException explain(SQLException e, Deadline deadline, boolean mayHaveCommitted) {
    if (Failures.isOwn(e)) {
      return e;
    }
    // The standard's "statement completion unknown" and "transaction resolution unknown".
    boolean saysUnknown = Failures.hasState(e, "40003") || Failures.hasState(e, "08007");
    boolean isLost = connection.isLostAfter(e);
    boolean unknown = (isLost || saysUnknown) && mayHaveCommitted;
    boolean isOwnAnswer =
        !saysUnknown
            && (Failures.hasState(e, "2")
                || Failures.hasState(e, "400")
                || Failures.hasState(e, "40P"));
    if ((stopped || deadline.isOver()) && !isOwnAnswer) {
      return stoppedUnder(deadline, e, unknown);
    }
    if (!unknown) {
      return e;
    }
    return Failures.jdbc(
        new DatabaseException(
            "%s%s (%s).%s"
                .formatted(
                    name.prefix(),
                    saysUnknown
                        ? "the database does not know how the commit ended"
                        : "the connection was lost before its answer came",
                    e.getMessage(),
                    Failures.UNKNOWN),
            Objects.requireNonNullElse(e.getSQLState(), "08007"),
            e,
            true));
  }

  private SQLException stoppedUnder(Deadline deadline, @Nullable SQLException e, boolean unknown) {
    return deadline.failure(
        name, "while its statement ran." + (unknown ? Failures.UNKNOWN : ""), e, unknown);
  }
}
