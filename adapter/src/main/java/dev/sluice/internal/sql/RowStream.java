package dev.sluice.internal.sql;

import dev.sluice.RowMapper;
import dev.sluice.Rows;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.borrow.ResultHandle;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.borrow.Streaming;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.values.Mappers;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * A cursor whose rows come as they are read. As {@link Rows}, it holds its connection till their
 * end.
 */
final class RowStream extends Cursor implements Rows, Streaming.OpenRows {
  private enum Progress {
    READING,
    FAILED,
    COMPLETE
  }

  private final Call call;
  private final ApiHandle connection;
  private final ResultHandle rows;

  /** For use under the borrow's lock, which whoever drains or ends these rows has. */
  private final Streaming streaming;

  private final SqlTraits sql;

  /** Null for a write that has already run to its end, so that no deadline can undo it. */
  private final @Nullable FetchPace pace;

  private Consumer<RowStream> onEnd = any -> {};
  private Progress progress = Progress.READING;
  private long bytesBefore;

  /** Whether its write was rolled back under it, and its reader is yet to hear of that. */
  private volatile boolean undone;

  /**
   * What went wrong while another statement had the rest copied. Its reader meets it at the end.
   */
  private @Nullable SQLException pending;

  private RowStream(
      Call call,
      StatementRunner runner,
      ResultHandle rows,
      Deadline deadline,
      SqlTraits sql,
      @Nullable FetchPace pace)
      throws SQLException {
    super(call.connection(), rows, deadline);
    this.call = call;
    connection = call.connection();
    streaming = runner.streaming();
    this.rows = rows;
    this.sql = sql;
    this.pace = pace;
  }

  /** Runs the query. The rows end with its handle, and {@link #advance()} has {@code deadline}. */
  static RowStream open(Call call, Deadline deadline) throws SQLException {
    return call.connection().locked(call.deadline(), runner -> open(call, runner, deadline));
  }

  private static RowStream open(Call call, StatementRunner runner, Deadline deadline)
      throws SQLException {
    SqlTraits sql = call.traits();
    // A write that commits as it runs must not have a failure wait at the end of unread rows.
    FetchPace pace = call.results().streams(sql) ? new FetchPace(call) : null;
    try {
      runner.streaming().prepare(sql, call.deadline());
      ResultSet result =
          call.run(
              driver ->
                  pace == null
                      ? call.query(driver)
                      : call.results().stream(() -> call.query(driver)));
      RowStream rows = new RowStream(call, runner, call.adopt(result), deadline, sql, pace);
      runner.streaming().opened(rows);
      call.connection().onRelease(rows::finish);
      return rows;
    } catch (SQLException | RuntimeException | Error e) {
      runner.streaming().failedToOpen(call.connection().callOptions());
      throw e;
    }
  }

  RowStream onEnd(Consumer<RowStream> action) {
    onEnd = action;
    return this;
  }

  @Override
  void checkOpen() throws SQLException {
    connection.checkOpen();
  }

  @Override
  void fetched(ResultSet driver) throws SQLException {
    if (pace != null) {
      pace.onRow(driver, bytesRead() - bytesBefore);
      bytesBefore = bytesRead();
    }
  }

  @Override
  void ended() throws SQLException {
    SQLException failure = pending;
    pending = null;
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  public boolean next() {
    if (progress == Progress.COMPLETE) {
      return false;
    }
    try {
      checkOpen();
      if (advance(startRow())) {
        return true;
      }
      connection.end("its last row has been read");
      progress = Progress.COMPLETE;
      return false;
    } catch (SQLException e) {
      progress = Progress.FAILED;
      undone = false;
      try {
        connection.end("it failed");
      } catch (SQLException also) {
        e.addSuppressed(also);
      }
      throw call.failure(e, "");
    }
  }

  @Override
  public <T> Stream<T> stream(Class<T> type) {
    return stream(Mappers.of(type, this));
  }

  @Override
  public <T> Stream<T> stream(RowMapper<T> mapper) {
    Spliterator<T> each =
        new Spliterators.AbstractSpliterator<>(Long.MAX_VALUE, Spliterator.ORDERED) {
          @Override
          public boolean tryAdvance(Consumer<? super T> action) {
            boolean more = next();
            if (more) {
              action.accept(mapper.map(RowStream.this));
            }
            return more;
          }

          /** A parallel stream would read the rows on other threads, and ahead into memory. */
          @Override
          public @Nullable Spliterator<T> trySplit() {
            return null;
          }
        };
    return StreamSupport.stream(each, false).onClose(this::close);
  }

  private Deadline startRow() throws SQLException {
    if (pace == null && !sql.onlyReads()) {
      return Deadline.NONE;
    }
    Deadline deadline = connection.callOptions().start();
    try {
      deadline.checkWithInterrupt(connection.borrow().name());
      return deadline;
    } catch (SQLException e) {
      throw rows.explain(e);
    }
  }

  /** Sees to it that closing does not wait for rows that may be endless. */
  void giveUp(boolean mayWrite) {
    rows.abandon(mayWrite);
  }

  @Override
  public void drain(Deadline deadline) throws SQLException {
    boolean isCopied = true;
    try {
      isCopied = copyRest(deadline);
    } catch (SQLException e) {
      pending = e;
    } catch (RuntimeException | Error e) {
      pending =
          new SQLException(
              "the rest of these rows could not be kept while another statement ran: " + e, e);
      if (e instanceof Error error) {
        throw error;
      }
    }
    if (!isCopied) {
      throw MemoryLimits.tooLarge(
          connection.borrow().name(),
          "Its rows are still open on this connection, and would have to be kept while this call runs. Nothing was sent. Stream them to their end first, or use another connection.",
          false);
    }
    endTransaction(deadline);
  }

  private void endTransaction(Deadline deadline) {
    try {
      streaming.end(
          this,
          progress != Progress.FAILED && pending == null,
          sql,
          connection.callOptions(),
          deadline);
    } catch (SQLException e) {
      pending = e;
    }
  }

  @Override
  public void undone() {
    undone = !sql.onlyReads();
  }

  private void finish() throws SQLException {
    onEnd.accept(this);
    endTransaction(connection.callOptions().start());
    // A read has lost nothing.
    if (!sql.onlyReads()) {
      ended();
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
      if (undone) {
        undone = false;
        throw connection
            .borrow()
            .name()
            .failure(
                "the connection was taken back before these rows ended, so their write was rolled back.",
                "40000");
      }
    } catch (SQLException e) {
      throw call.failure(e, "");
    }
  }
}
