package dev.sluice.internal.borrow;

import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.sqltext.Trait;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A result of the driver's, as either face reads it. A query that may write is never left halfway.
 * Without a deadline, reading takes no lock and allocates nothing.
 */
public class ResultHandle extends Handle implements Streaming.Unfinished {
  /** A result that is closed early is read on for so many rows, which is quicker than asking. */
  private static final int FEW_ROWS = 100;

  private enum Progress {
    READING,
    /** Its last row, or a failure, has been reached. */
    DONE,
    /** A commit has had the rest read and dropped. */
    CUT
  }

  private final StatementRunner runner;
  private final @Nullable StatementHandle statement;
  protected final ResultSet driver;

  /** Set where a move may have to wait for the database. */
  private final @Nullable Fetch fetch;

  /** Whether its query may have writes still to do, or to commit, until its last row is read. */
  private boolean writesAsItGoes;

  private Progress progress = Progress.READING;
  private boolean isAbandoned;

  /**
   * Creates one. A result that no statement of the caller's has made has a null {@code statement}.
   */
  public ResultHandle(
      Handle parent,
      StatementRunner runner,
      @Nullable StatementHandle statement,
      ResultSet driver) {
    super(parent);
    this.runner = runner;
    this.statement = statement;
    this.driver = driver;
    fetch = statement != null && statement.isLazy() ? runner.fetch() : null;
    if (fetch != null) {
      fetch.expectRows();
    }
    writesAsItGoes = statement != null && statement.writesAsItGoes();
    if (writesAsItGoes) {
      runner.streaming().began(this);
    }
  }

  /** Returns the driver's result, or throws if this one is closed. */
  public ResultSet delegate() throws SQLException {
    checkOpen();
    return driver;
  }

  public final boolean wraps(ResultSet rows) {
    return driver == rows;
  }

  @Override
  protected final String noun() {
    return "result set";
  }

  /** Moves to the next row. */
  public final boolean next(Deadline deadline) throws SQLException {
    if (progress == Progress.CUT) {
      throw borrow.name().failure("these rows ended with their transaction's commit.", "24000");
    }
    try {
      boolean more =
          (deadline != Deadline.NONE && statement != null)
              ? moveWithin(deadline, statement)
              : move();
      if (!more) {
        if (statement != null && statement.streams && statement.ran.kind().isRead()) {
          // MariaDB ends rows in silence if their failure went to another call, which broke the
          // connection.
          borrow.checkWorks();
        }
        progress = Progress.DONE;
      }
      return more;
    } catch (SQLException e) {
      progress = writesAsItGoes && !Failures.isOwn(e) ? Progress.DONE : progress;
      throw explain(e);
    }
  }

  private boolean moveWithin(Deadline deadline, StatementHandle running) throws SQLException {
    return locked(
        deadline, held -> running.watched(() -> held.call(deadline, running.driver, driver::next)));
  }

  private boolean move() throws SQLException {
    checkOpen();
    borrow.touch();
    try {
      return (fetch == null || statement == null)
          ? driver.next()
          : fetch.next(statement.driver, driver);
    } catch (SQLException e) {
      throw failed(e);
    } catch (Error e) {
      throw brokenBy(e);
    }
  }

  /** Says of a failure among the rows of a query that commits by itself that it may have. */
  public final SQLException explain(SQLException e) {
    return writesAsItGoes
            && statement != null
            && statement.stored() != StatementHandle.Stored.NO
            && (Failures.isOwn(e) || !borrow.works())
        ? Failures.withOutcomeUnknown(e, borrow.name().prefix())
        : e;
  }

  /**
   * Has its close spend no more than a moment on the rest. A write is cut off with its connection.
   */
  public final void abandon(boolean mayWrite) {
    isAbandoned = true;
    if (mayWrite) {
      borrow.markBroken();
    }
  }

  @Override
  public final void finish(Deadline deadline) throws SQLException {
    StatementHandle query = Objects.requireNonNull(statement);
    if (progress != Progress.READING || !writesAsItGoes) {
      return;
    } else if (query.ran.kind().isRead() && !runner.mayWrite(query.ran, deadline)) {
      writesAsItGoes = false;
      return;
    }
    if (skip(query, deadline, Long.MAX_VALUE) > 0) {
      progress = Progress.CUT;
    }
  }

  /** Reads and drops up to so many rows, and returns how many there were. */
  private long skip(StatementHandle query, Deadline deadline, long most) throws SQLException {
    long[] skipped = {0};
    progress = Progress.DONE;
    JdbcAction rest =
        () -> {
          while (skipped[0] < most && driver.next()) {
            skipped[0]++;
          }
        };
    query.watched(
        JdbcAction.asCall(() -> runner.finishQuery(deadline, query.ran, query.driver, rest)));
    progress = skipped[0] == most ? Progress.READING : Progress.DONE;
    return skipped[0];
  }

  /** Lets a query that writes do all of that, ahead of anything that closes its rows. */
  public final void finishWrites() throws SQLException {
    if (!writesAsItGoes) {
      return;
    }
    borrow.lock();
    try {
      if (runner.streaming().closing(this) && !isAbandoned && progress == Progress.READING) {
        StatementHandle query = Objects.requireNonNull(statement);
        boolean isSpent = callOptions().start().isOver();
        Deadline deadline = runner.toFinish(callOptions());
        if (query.ran.has(Trait.UNVERIFIED) && !isSpent) {
          skip(query, deadline, FEW_ROWS);
        }
        finish(deadline);
      }
    } catch (SQLException e) {
      throw explain(e);
    } finally {
      borrow.unlock();
    }
  }

  @Override
  protected final void release() throws SQLException {
    try {
      finishWrites();
    } finally {
      closeDriver();
    }
  }

  private void closeDriver() {
    try {
      if (!borrow.works()) {
        return;
      }
      if (progress == Progress.READING
          && statement != null
          && statement.streams
          && !borrow.dialect().has(Quirk.EMBEDDED)) {
        // A driver may read all the rest before it closes.
        Statement running = statement.driver;
        CallOptions within =
            isAbandoned ? CallOptions.NONE.withTimeout(Duration.ofNanos(1)) : callOptions();
        statement.watched(() -> runner.tidy(within, running, JdbcAction.asCall(driver::close)));
      } else {
        driver.close();
      }
    } catch (SQLException e) {
      // Nobody wants the rest, but the transaction must hear of it.
      runner.failed(e);
    }
  }
}
