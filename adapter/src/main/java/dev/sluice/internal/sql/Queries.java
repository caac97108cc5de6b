package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.RowMapper;
import dev.sluice.TooManyRowsException;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.borrow.StatementHandle.Stored;
import dev.sluice.internal.connection.StatementHints;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.SqlTraits.Kind;
import dev.sluice.internal.sqltext.Trait;
import dev.sluice.internal.values.RowReader;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Runs a query whose caller takes its first row or all of them, before the call returns. */
final class Queries {
  /** What a driver that holds a whole result spends on each row, and on each value. */
  private static final int PER_ROW = 48;

  private static final int PER_VALUE = 28;

  /**
   * A query that is slower than this may gain from working in parallel, which a row limit stops.
   */
  private static final long SLOW = TimeUnit.MILLISECONDS.toNanos(20);

  private static final int FEW_ROWS = 10_000;

  /** A result with no more rows than this, left unread or in all, is small. */
  private static final int SMALL = 100;

  private static final String STORED = " The write itself is stored: do not repeat it.";
  static final String STREAM_IT = "Stream it with query(), or select fewer rows.";

  interface Reader<T> {
    T read(Cursor cursor) throws SQLException;
  }

  private Queries() {}

  /** Runs one whose reader looks at no more than so many rows. */
  static <T> T first(Call call, int rows, Reader<T> reader) throws SQLException {
    SqlTraits sql = call.traits();
    if (!sql.onlyReads()
        || sql.kind() != Kind.READ
        || sql.has(Trait.SEVERAL)
        || call.has(Quirk.ROW_LIMIT_REACHES_WRITES)) {
      return whole(call, sql, 0, reader);
    }
    if (call.has(Quirk.ROW_LIMIT_COSTS_ROUND_TRIPS)) {
      return firstWithRareLimit(call, rows, reader);
    }
    call.statement().setMaxRows(rows);
    return read(call, call.run(call::query), call.deadline(), reader);
  }

  /** A query that last gave no more rows than were wanted is streamed, and gets no limit. */
  private static <T> T firstWithRareLimit(Call call, int rows, Reader<T> callers)
      throws SQLException {
    StatementHints hints = call.hints();
    boolean wasSmall = hints.isSmall;
    Reader<T> reader =
        cursor -> {
          hints.isSmall = false;
          T value = callers.read(cursor);
          hints.isSmall = !cursor.advance();
          return value;
        };
    if (wasSmall) {
      return read(call, () -> RowStream.open(call, call.deadline()), reader);
    }
    call.statement().setMaxRows(rows + 1);
    return read(call, call.run(call::query), call.deadline(), reader);
  }

  static <T> List<T> all(Call call, Function<Cursor, RowMapper<T>> mappers) throws SQLException {
    SqlTraits sql = call.traits();
    StatementHints hints = call.hints();
    boolean isCapped =
        sql.onlyReads() && sql.has(Trait.MANY_ROWS) && !call.results().streamsLists(sql);
    int mostRows = isCapped ? mostRows(sql) : Integer.MAX_VALUE;
    long start = isCapped ? System.nanoTime() : 0;
    return whole(
        call,
        sql,
        isCapped && !hints.isSlowAndSmall ? mostRows + 1 : 0,
        cursor -> {
          boolean wasSlow = isCapped && System.nanoTime() - start > SLOW;
          List<T> values = Readers.all(cursor, mappers, mostRows);
          if (values == null) {
            throw refuse(call, sql, cursor);
          }
          hints.isSlowAndSmall = wasSlow && values.size() < FEW_ROWS;
          return values;
        });
  }

  /** Returns how many of a query's rows the driver may hold at once. */
  static int mostRows(SqlTraits sql) {
    long perRow = PER_ROW + PER_VALUE * (long) sql.width();
    return (int) Math.min(Integer.MAX_VALUE - 1, MemoryLimits.RESULT * 3 / 2 / perRow);
  }

  private static SQLException refuse(Call call, SqlTraits sql, Cursor cursor) {
    if (cursor instanceof RowStream stream) {
      stream.giveUp(!sql.onlyReads());
    }
    return MemoryLimits.tooLarge(call.pool(), STREAM_IT, call.stored() != Stored.NO);
  }

  private static <T> T whole(Call call, SqlTraits sql, int maxRows, Reader<T> callers)
      throws SQLException {
    // A limit on the rows of a query that writes would stop it halfway, so one that may is read
    // through a cursor, unless it has shown that it has few rows.
    boolean isInDoubt =
        sql.has(Trait.MANY_ROWS) && sql.has(Trait.UNVERIFIED) && call.results().streams(sql);
    Reader<T> reader = isInDoubt ? cursor -> noteSize(call, callers, cursor) : callers;
    if (sql.has(Trait.MANY_ROWS)
        && (call.results().streamsLists(sql) || (isInDoubt && !call.hints().isSmall))) {
      return read(call, () -> RowStream.open(call, call.deadline()), reader);
    }
    if (maxRows > 0) {
      call.statement().setMaxRows(maxRows);
    }
    // Its rows cannot be counted, since a limit on them would stop its writes halfway.
    long bytes = sql.kind().isRead() ? MemoryLimits.RESULT : MemoryLimits.RESULT / 4;
    ResultSet rows =
        call.run(
            driver -> {
              ResultSet held = call.results().holdAtMost(bytes, () -> call.query(driver));
              if (held == null) {
                call.connection().borrow().markBroken();
                throw MemoryLimits.tooLarge(call.pool(), STREAM_IT, call.commits());
              }
              return held;
            });
    // A write that has been done is not failed for being late.
    return read(call, rows, sql.onlyReads() ? call.deadline() : Deadline.NONE, reader);
  }

  private static <T> T noteSize(Call call, Reader<T> reader, Cursor cursor) throws SQLException {
    call.hints().isSmall = false;
    T value = reader.read(cursor);
    int unread = 0;
    while (unread < SMALL && cursor.bytesRead() < MemoryLimits.TRANSFER && cursor.advance()) {
      unread++;
    }
    call.hints().isSmall = unread < SMALL && cursor.bytesRead() < MemoryLimits.TRANSFER;
    return value;
  }

  static <T> T read(Call call, ResultSet rows, Deadline deadline, Reader<T> reader)
      throws SQLException {
    return read(call, () -> new Cursor(call.connection(), call.adopt(rows), deadline), reader);
  }

  private static <T> T read(Call call, JdbcCall<Cursor> open, Reader<T> reader)
      throws SQLException {

    try {
      T value = reader.read(open.call());
      if (call.results().mayHaveMoreResults(call.text())) {
        call.skipLaterResults();
      }
      return value;
    } catch (TooManyRowsException e) {
      throw call.stored() == Stored.NO || call.text().kind() != Kind.WRITE
          ? e
          : new TooManyRowsException(e.getMessage() + STORED + proviso(call));
    } catch (RowReader.Mismatch e) {
      if (!call.text().kind().isRead() && call.stored() != Stored.NO) {
        throw new DatabaseException(
            e.getMessage() + STORED + proviso(call), e.sqlState(), e.getCause(), false);
      }
      throw e;
    } catch (SQLException | DatabaseException e) {
      boolean isKnown = e instanceof SQLException failure && Failures.isOutcomeUnknown(failure);
      if (!isKnown && call.stored() != Stored.NO && !call.connection().borrow().works()) {
        throw new DatabaseException(
            call.pool().prefix()
                + "the statement ran, and any write of it is stored, but the connection was lost before its result was read. Do not repeat it."
                + proviso(call),
            "08007",
            e,
            true);
      }
      throw e;
    }
  }

  private static String proviso(Call call) {
    return call.stored() == Stored.PERHAPS
        ? " That does not hold if it ran in a transaction that your own SQL began: look before you retry."
        : "";
  }
}
