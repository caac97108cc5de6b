package dev.sluice.internal.sql;

import dev.sluice.Pipeline;
import dev.sluice.RowMapper;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.borrow.Purpose;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.sqltext.InsertText;
import dev.sluice.internal.values.Mappers;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A pipeline's statements, as its caller adds them. */
final class PipelineBuilder implements Pipeline {
  private enum State {
    OPEN,
    /** It is running, or has failed. */
    UNFINISHED,
    DONE
  }

  private final AbstractQueryable on;
  private final List<PipelineStep<?>> steps = new ArrayList<>();
  private State state = State.OPEN;
  private @Nullable RuntimeException failure;

  PipelineBuilder(AbstractQueryable on) {
    this.on = on;
  }

  /** Returns the new step's index. */
  int add(PipelineStep<?> step) {
    checkIsOpen();
    steps.add(step);
    return steps.size() - 1;
  }

  private void checkIsOpen() {
    if (state != State.OPEN) {
      throw new IllegalStateException("This pipeline has been run. Make a new one.");
    }
  }

  void checkHasRun() {
    if (state != State.DONE) {
      throw new IllegalStateException(
          state == State.OPEN
              ? "This result is not there yet. Call run() on its pipeline first."
              : "There is no result, since its pipeline has not run to its end.",
          failure);
    }
  }

  @Override
  public void run() {
    checkIsOpen();
    state = State.UNFINISHED;
    try {
      if (!steps.isEmpty()) {
        on.call(
            Purpose.CALL,
            null,
            (connection, deadline) ->
                connection.locked(
                    deadline, runner -> new PipelineRun(connection, runner, deadline).run(steps)));
      }
      state = State.DONE;
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    }
  }

  @Override
  public Supplier<Long> exec(String sql, @Nullable Object @Nullable ... args) {
    return new PipelineStep<Long>(this, sql, args) {
      @Override
      int mostRows() {
        return text.kind().isRead() ? 1 : 0;
      }

      @Override
      Long runAlone(Call call) throws SQLException {
        return Updates.run(call);
      }

      @Override
      Long read(@Nullable Cursor rows, long count, ApiHandle connection) {
        return text.kind().isRead() ? 0 : Math.max(0, count);
      }
    };
  }

  @Override
  public <K> Supplier<K> insert(
      String sql, String keyColumn, Class<K> type, @Nullable Object @Nullable ... args) {
    return new PipelineStep<K>(this, sql, args) {
      @Override
      int mostRows() {
        return 1;
      }

      @Override
      boolean wantsKey() {
        return true;
      }

      @Override
      String amongOthers(String driversSql, Dialect dialect) {
        return InsertText.returning(driversSql, keys(dialect).column(), dialect.syntax());
      }

      private GeneratedKeys<K> keys(Dialect dialect) {
        return GeneratedKeys.of(dialect, keyColumn, type);
      }

      @Override
      Call prepare(ApiHandle connection, Deadline deadline) throws SQLException {
        return keys(connection.dialect()).prepare(connection, deadline, sql, args);
      }

      @Override
      K runAlone(Call call) throws SQLException {
        return keys(call.connection().dialect()).insert(call, false);
      }

      @Override
      K read(@Nullable Cursor rows, long count, ApiHandle connection) throws SQLException {
        return keys(connection.dialect()).returned(Objects.requireNonNull(rows));
      }
    };
  }

  /** A query whose reader looks at no more than so many rows. */
  private <T> Supplier<T> first(
      String sql, @Nullable Object @Nullable [] args, int most, Queries.Reader<T> reader) {
    return new PipelineStep<T>(this, sql, args) {
      @Override
      int mostRows() {
        return most;
      }

      @Override
      T runAlone(Call call) throws SQLException {
        return Queries.first(call, most, reader);
      }

      @Override
      T read(@Nullable Cursor rows, long count, ApiHandle connection) throws SQLException {
        return reader.read(Objects.requireNonNull(rows));
      }
    };
  }

  private <T> Supplier<List<T>> all(
      String sql, @Nullable Object @Nullable [] args, Function<Cursor, RowMapper<T>> mappers) {
    return new PipelineStep<List<T>>(this, sql, args) {
      @Override
      int mostRows() {
        return Queries.mostRows(text) + 1;
      }

      @Override
      List<T> runAlone(Call call) throws SQLException {
        return Queries.all(call, mappers);
      }

      @Override
      List<T> read(@Nullable Cursor rows, long count, ApiHandle connection) throws SQLException {
        List<T> values = Readers.all(Objects.requireNonNull(rows), mappers, mostRows() - 1);
        if (values == null) {
          throw Failures.api(
              "", MemoryLimits.tooLarge(connection.borrow().name(), Queries.STREAM_IT, false));
        }
        return values;
      }
    };
  }

  @Override
  public <T> Supplier<T> queryOne(String sql, Class<T> type, @Nullable Object @Nullable ... args) {
    return first(sql, args, 2, Readers.only(cursor -> Mappers.of(type, cursor)));
  }

  @Override
  public <T> Supplier<T> queryOne(
      String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args) {
    return first(sql, args, 2, Readers.only(cursor -> mapper));
  }

  @Override
  public <T> Supplier<Optional<T>> queryOptional(
      String sql, Class<T> type, @Nullable Object @Nullable ... args) {
    return first(sql, args, 1, Readers.optional(type));
  }

  @Override
  public <T> Supplier<Optional<T>> queryOptional(
      String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args) {
    return first(sql, args, 1, Readers.optional(mapper));
  }

  @Override
  public <T> Supplier<List<T>> queryList(
      String sql, Class<T> type, @Nullable Object @Nullable ... args) {
    return all(sql, args, cursor -> Mappers.of(type, cursor));
  }

  @Override
  public <T> Supplier<List<T>> queryList(
      String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args) {
    return all(sql, args, cursor -> mapper);
  }
}
