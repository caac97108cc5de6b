package dev.sluice.internal.sql;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Statements;
import dev.sluice.internal.sqltext.Trait;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs a statement for its effect. Each of its results is read to the end, and its rows dropped.
 */
final class Updates {
  private Updates() {}

  /** Returns the rows that all of its parts affected. */
  static long run(Call call) throws SQLException {
    SqlTraits text = call.text();
    if (!text.has(Trait.SEVERAL) && !text.has(Trait.MANY_ROWS)) {
      return (Long) Objects.requireNonNull(call.run(null, true, true));
    }
    return text.has(Trait.SEVERAL)
            && text.kind() == SqlTraits.Kind.WRITE
            && !call.has(Quirk.COMMITS_SEVERAL_AS_ONE)
        ? call.connection().locked(call.deadline(), runner -> runAsOne(call, runner))
        : runAsItIs(call);
  }

  /** A failure among several writes leaves none of them stored. */
  private static long runAsOne(Call call, StatementRunner runner) throws SQLException {
    runner.checkContext(SqlTraits.WRITE, call.deadline());
    runner.drainRows(call.deadline());
    return runner.inHiddenTransaction(
        call.deadline(),
        () -> {
          try {
            return call.has(Quirk.COUNTS_ONLY_THE_FIRST) ? runEach(call) : runAsItIs(call);
          } catch (SQLException e) {
            call.connection().setRollbackOnly(e);
            throw e;
          }
        });
  }

  private static long runEach(Call call) throws SQLException {
    List<Statements.Part> parts =
        Statements.split(call.statement().sql(), call.connection().dialect().syntax());
    if (parts.stream().mapToInt(Statements.Part::marks).sum() != call.args().length) {
      // Its parameters are numbered, or else the driver says what is wrong.
      return runAsItIs(call);
    }
    long total = 0;
    int used = 0;
    for (Statements.Part part : parts) {
      total +=
          runAsItIs(
              call.part(part.sql(), Arrays.copyOfRange(call.args(), used, used + part.marks())));
      used += part.marks();
    }
    return total;
  }

  private static long runAsItIs(Call call) throws SQLException {
    SqlTraits sql = call.traits();
    if (!sql.has(Trait.MANY_ROWS) || !(call.results().streams(sql) || sql.has(Trait.RETURNING))) {
      return call.run(driver -> count(call, driver, driver.execute(), null));
    }
    FetchPace pace = new FetchPace(call);
    JdbcCall<Long> streamed =
        () ->
            call.run(
                driver ->
                    count(
                        call,
                        driver,
                        sql.kind().isRead()
                            ? call.results().stream(driver::execute)
                            : driver.execute(),
                        pace));
    return call.has(Quirk.STREAMS_ONLY_IN_TRANSACTION) && call.results().streams(sql)
        ? call.connection()
            .locked(
                call.deadline(),
                runner -> {
                  runner.checkContext(sql, call.deadline());
                  runner.drainRows(call.deadline());
                  return runner.inHiddenTransaction(call.deadline(), streamed);
                })
        : streamed.call();
  }

  static long count(
      Call call, PreparedStatement driver, boolean firstIsRows, @Nullable FetchPace pace)
      throws SQLException {
    SqlTraits sql = call.text();
    boolean mayHaveMore = call.results().mayHaveMoreResults(sql);
    long total = 0;
    for (boolean isRows = firstIsRows; ; isRows = driver.getMoreResults()) {
      if (isRows) {
        long rows = skip(driver.getResultSet(), pace);
        boolean wereWritten =
            sql.has(Trait.SEVERAL) ? sql.has(Trait.RETURNING) : sql.kind() == SqlTraits.Kind.WRITE;
        total += wereWritten ? rows : 0;
      } else {
        // An old driver has no large count, and would throw after the write is stored.
        int count = driver.getUpdateCount();
        if (count == -1
            || (sql.kind() != SqlTraits.Kind.WRITE && call.has(Quirk.REPEATS_LAST_COUNT))) {
          return total;
        }
        if (call.has(Quirk.COUNTS_TRIGGERS)
            && sql.kind() == SqlTraits.Kind.WRITE
            && !sql.has(Trait.SEVERAL)) {
          total = 0;
        }
        total +=
            Math.max(
                0, count < 0 || count == Integer.MAX_VALUE ? driver.getLargeUpdateCount() : count);
      }
      if (!mayHaveMore) {
        return total;
      }
    }
  }

  private static long skip(ResultSet rows, @Nullable FetchPace pace) throws SQLException {
    long count = 0;
    try (rows) {
      for (; rows.next(); count++) {
        if (pace != null) {
          pace.onRow(rows, 0);
        }
      }
    }
    return count;
  }
}
