package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Converters;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.borrow.Purpose;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.connection.Transaction;
import dev.sluice.internal.connection.TypedFailures;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Pipelining;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Statements;
import dev.sluice.internal.sqltext.Trait;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * One run of a pipeline, under the borrow's lock. It sends the statements in chunks, each in one
 * round trip. A statement that cannot go among others is a chunk of its own.
 */
final class PipelineRun {
  private static final int MOST_STATEMENTS = 200;
  private static final long MOST_BYTES = 1 << 20;

  private static final Set<Trait> END_OR_LEAVE_TRANSACTION =
      EnumSet.of(Trait.OPENS_TRANSACTION, Trait.SETS_AUTO_COMMIT, Trait.COMMITS, Trait.RUNS_ALONE);

  private final ApiHandle connection;
  private final StatementRunner runner;
  private final Deadline deadline;
  private final Dialect dialect;
  private final PoolName pool;

  PipelineRun(ApiHandle connection, StatementRunner runner, Deadline deadline) {
    this.connection = connection;
    this.runner = runner;
    this.deadline = runner.bounded(deadline);
    dialect = connection.dialect();
    pool = connection.borrow().name();
  }

  /** Returns the steps, which then have their results. */
  List<PipelineStep<?>> run(List<PipelineStep<?>> steps) throws SQLException {
    for (PipelineStep<?> step : steps) {
      check(step);
    }
    // Before the transaction is looked at, since this may join one.
    runner.checkContext(SqlTraits.READ, deadline);
    runner.drainRows(deadline);
    PipelineChunk first = gather(steps, 0);
    Transaction transaction = runner.transaction();
    if (first.size() == steps.size()
        && transaction.control() == Transaction.Control.AUTO
        && !transaction.mayBeRaw()) {
      first.send(true);
      return steps;
    }
    return AllOrNothing.run(
        connection,
        deadline,
        () -> {
          for (int next = 0; next < steps.size(); ) {
            PipelineChunk chunk = next == 0 ? first : gather(steps, next);
            if (chunk.size() == 0) {
              runAlone(steps.get(next));
            } else {
              chunk.send(false);
            }
            next += Math.max(1, chunk.size());
          }
          return steps;
        });
  }

  private void check(PipelineStep<?> step) throws SQLException {
    SqlTraits text = runner.connection().statements().textOf(step.sql);
    step.text = text;
    if (text.has(Trait.SEVERAL) || text.has(Trait.INCOMPLETE)) {
      throw refusal(step, "each text must be one complete statement.", "42601");
    } else if (text.kind() == SqlTraits.Kind.END_TRANSACTION
        || text.kind() == SqlTraits.Kind.ROLLBACK_TO
        || END_OR_LEAVE_TRANSACTION.stream().anyMatch(text::has)) {
      throw refusal(
          step,
          "it would end the pipeline's transaction, or cannot run inside one. Run it by itself.",
          "2D000");
    }
  }

  private SQLException refusal(PipelineStep<?> step, String why, String sqlState) {
    return pool.failure(step.where() + why + " Nothing was sent.", sqlState);
  }

  /** Returns the statements from {@code start} on that can go together, which may be none. */
  private PipelineChunk gather(List<PipelineStep<?>> steps, int start) {
    Pipelining pipelining = dialect.pipelining();
    PipelineChunk chunk = new PipelineChunk(connection, runner, deadline);
    long room = MOST_BYTES;
    int end = pipelining == null ? start : Math.min(steps.size(), start + MOST_STATEMENTS);
    for (PipelineStep<?> step : steps.subList(start, end)) {
      if (pipelining == null
          || !step.canGoAmongOthers()
          || !pipelining.takes(step.sql, step.wantsKey())) {
        break;
      }
      Arguments arguments = argumentsOf(step);
      room -= arguments.mostBytes();
      if (room < 0 && chunk.size() > 0) {
        break;
      }
      chunk.add(step, arguments);
      room = step.mostRows() > 0 ? Math.min(room, pipelining.mostBytesAfterQuery()) : room;
    }
    return chunk;
  }

  private Arguments argumentsOf(PipelineStep<?> step) {
    Converters converters = connection.callOptions().converters();
    try {
      Arguments given = Arguments.of(step.sql, step.args, dialect.syntax(), converters, pool);
      String sql = Statements.withoutSemicolon(given.sql(), dialect.syntax());
      return new Arguments(
          step.amongOthers(sql, dialect), given.normalized(dialect.values(), converters, pool));
    } catch (DatabaseException e) {
      throw named(step, e);
    }
  }

  private DatabaseException named(PipelineStep<?> step, DatabaseException refusal) {
    if (refusal.getClass() != DatabaseException.class || refusal.sql() != null) {
      return refusal;
    }
    String message = String.valueOf(refusal.getMessage());
    return new DatabaseException(
        message.replace(pool.prefix(), pool.prefix() + step.where()),
        refusal.sqlState(),
        refusal.getCause(),
        refusal.outcomeUnknown());
  }

  private <T> void runAlone(PipelineStep<T> step) {
    try (ApiHandle own =
        connection.open(ApiHandle.OPENER, Purpose.CALL, connection.callOptions(), deadline)) {
      Call call = step.prepare(own, deadline);
      RuntimeException failure = step.complete(() -> step.runAlone(call));
      if (failure != null && (!call.hasRun() || !connection.borrow().works())) {
        throw failure;
      }
    } catch (SQLException e) {
      throw TypedFailures.of(e, step.sql, step.where(), dialect, pool);
    } catch (DatabaseException e) {
      throw named(step, e);
    }
  }
}
