package dev.sluice.internal.sql;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.sluice.DatabaseException;
import dev.sluice.NoRowsException;
import dev.sluice.Queryable;
import dev.sluice.TooManyRowsException;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import dev.sluice.internal.values.RowReader;
import dev.sluice.internal.values.Snapshots;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One statement of a pipeline, and later its result.
 *
 * @param <T> the result
 */
abstract class PipelineStep<T> implements Supplier<T> {
  /** As the caller wrote it. */
  final String sql;

  final @Nullable Object @Nullable [] args;

  /** What its words show. The run sets it, before any other call. */
  SqlTraits text = SqlTraits.WRITE;

  private final PipelineBuilder pipeline;
  private final int index;
  private @Nullable T value;
  private @Nullable RuntimeException failure;

  PipelineStep(PipelineBuilder pipeline, String sql, @Nullable Object @Nullable [] args) {
    this.pipeline = pipeline;
    this.sql = Objects.requireNonNull(sql, "sql");
    // The caller may refill an array or a list before the pipeline runs.
    this.args = args == null ? null : new Snapshots().of(args);
    index = pipeline.add(this);
  }

  /** Returns how many of its rows are wanted at most, or 0 if its update count is. */
  abstract int mostRows();

  Call prepare(ApiHandle connection, Deadline deadline) throws SQLException {
    return Call.of(connection, deadline, sql, args);
  }

  /** Runs it by itself, as the same call on a {@link Queryable} would. */
  abstract T runAlone(Call call) throws SQLException;

  /** Returns whether it is a query or write whose words promise the result that is wanted. */
  final boolean canGoAmongOthers() {
    boolean givesRows = text.kind().isRead() || text.has(Trait.RETURNING);
    return text.kind().isOrdinary()
        && !text.residue().isAtLeast(Residue.OBJECTS)
        && (wantsKey() ? text.writes() : givesRows == (mostRows() > 0));
  }

  /** Makes its result from an answer that came among others. */
  abstract T read(@Nullable Cursor rows, long count, ApiHandle connection) throws SQLException;

  boolean wantsKey() {
    return false;
  }

  /** Returns {@code driversSql} as it goes among others. */
  String amongOthers(String driversSql, Dialect dialect) {
    return driversSql;
  }

  /** Keeps the result, or else keeps and returns the exception that making it ends in. */
  @CanIgnoreReturnValue
  final @Nullable RuntimeException complete(JdbcCall<T> result) throws SQLException {
    try {
      value = result.call();
    } catch (RuntimeException e) {
      failure = e;
    }
    return failure;
  }

  /** Begins a message about it. */
  final String where() {
    return String.format(Locale.ROOT, "in statement %,d of the pipeline: ", index + 1);
  }

  @Override
  @SuppressWarnings("NullAway") // A NULL scalar is null, as in Queryable.
  public final T get() {
    pipeline.checkHasRun();
    if (failure instanceof NoRowsException e) {
      throw new NoRowsException(explain(e));
    } else if (failure instanceof TooManyRowsException e) {
      throw new TooManyRowsException(explain(e));
    } else if (failure instanceof RowReader.Mismatch e) {
      throw new DatabaseException(explain(e), e.sqlState(), e.getCause(), false);
    } else if (failure != null) {
      throw failure;
    }
    return value;
  }

  private String explain(DatabaseException e) {
    return "%s That is statement %d of a pipeline which has run to its end, with any writes: do not repeat those."
        .formatted(e.getMessage(), index + 1);
  }
}
