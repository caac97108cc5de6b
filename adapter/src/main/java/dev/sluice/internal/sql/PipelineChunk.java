package dev.sluice.internal.sql;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.borrow.ResultHandle;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.connection.Transaction;
import dev.sluice.internal.connection.TypedFailures;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Pipelining;
import dev.sluice.internal.dialect.RidingReset;
import dev.sluice.internal.sqltext.Placeholders;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Statements of a pipeline that go in one round trip. */
final class PipelineChunk implements Pipelining.Steps {
  /** One statement, and then the database's answer to it. */
  private static final class Entry {
    final PipelineStep<?> step;
    final Arguments arguments;
    @Nullable ResultSet rows;
    long count;

    Entry(PipelineStep<?> step, Arguments arguments) {
      this.step = step;
      this.arguments = arguments;
    }
  }

  private final ApiHandle connection;
  private final StatementRunner runner;
  private final Deadline deadline;
  private final List<Entry> entries = new ArrayList<>();

  /** The driver's statements: one for the joined text, or else one for each entry. */
  private final List<Call> calls = new ArrayList<>();

  private int failed = -1;

  PipelineChunk(ApiHandle connection, StatementRunner runner, Deadline deadline) {
    this.connection = connection;
    this.runner = runner;
    this.deadline = deadline;
  }

  void add(PipelineStep<?> step, Arguments arguments) {
    entries.add(new Entry(step, arguments));
  }

  /** Runs them and gives each its result. If they are {@code all}, they commit together. */
  void send(boolean all) {
    Dialect dialect = connection.dialect();
    Pipelining pipelining = Objects.requireNonNull(dialect.pipelining());
    try {
      String joined = pipelining.join(this, all);
      prepare(joined);
      SqlTraits traits = traits(pipelining.leavesState());
      connection.admit(runner, traits, deadline);
      PreparedStatement lead = calls.get(0).statement().statement();
      String text = entries.stream().map(each -> each.step.sql).collect(Collectors.joining("; "));
      runner.run(
          deadline, text, traits, lead, all, () -> execute(pipelining, joined != null, traits));
      for (Entry entry : entries) {
        read(entry, entry.step);
      }
      for (Call call : calls) {
        call.close();
      }
    } catch (SQLException e) {
      PipelineStep<?> step = failed >= 0 && failed < size() ? entries.get(failed).step : null;
      String where = step != null ? step.where() : "";
      throw TypedFailures.of(
          e, step == null ? null : step.sql, where, dialect, connection.borrow().name());
    }
  }

  private void prepare(@Nullable String joined) throws SQLException {
    checkCounts();
    if (joined != null) {
      Object[] values =
          entries.stream().flatMap(each -> Stream.of(each.arguments.values())).toArray();
      calls.add(call(joined, values));
      return;
    }
    // A statement that gives no rows can serve each of its runs.
    Map<String, Call> writes = new HashMap<>();
    for (Entry each : entries) {
      Call call = each.step.mostRows() == 0 ? writes.get(each.arguments.sql()) : null;
      calls.add(call != null ? call : call(each.arguments.sql(), each.arguments.values()));
      if (each.step.mostRows() == 0) {
        writes.put(each.arguments.sql(), calls.get(calls.size() - 1));
      }
    }
  }

  /** A driver would not name the statement, or would give an argument too many to the next. */
  private void checkCounts() throws SQLException {
    for (failed = 0; failed < size(); failed++) {
      Arguments each = entries.get(failed).arguments;
      int marks = Placeholders.of(each.sql(), connection.dialect().syntax()).marks().size();
      if (marks != each.values().length) {
        throw new SQLException(
            "it has %d parameters, and was given %d arguments."
                .formatted(marks, each.values().length),
            "07001");
      }
    }
  }

  private Call call(String sql, @Nullable Object[] values) throws SQLException {
    return connection.prepare(deadline, sql, sql, values, null, Connection::prepareStatement);
  }

  private SqlTraits traits(boolean leavesState) throws SQLException {
    boolean onlyQueries = entries.stream().allMatch(each -> each.step.text.kind().isRead());
    List<SqlTraits> all = new ArrayList<>(size());
    for (Entry each : entries) {
      // Beside a write, it makes no difference what the queries' tables are.
      all.add(onlyQueries ? runner.classify(each.step.text, true) : each.step.text);
    }
    SqlTraits traits = SqlTraits.ofAll(all).with(Trait.BATCH);
    return leavesState ? traits.with(Trait.UNVERIFIED) : traits;
  }

  /** Is the driver call. */
  private boolean execute(Pipelining pipelining, boolean isJoined, SqlTraits traits)
      throws SQLException {
    Call lead = calls.get(0);
    if (isJoined) {
      lead.bind(lead.args());
    }
    // Behind a pooler, the runner may have begun a transaction for them by now.
    Transaction transaction = runner.transaction();
    boolean commits = transaction.control() == Transaction.Control.AUTO && !transaction.mayBeRaw();
    RidingReset riding = runner.armReset();
    try {
      JdbcAction run = () -> pipelining.run(this, lead.statement().statement(), commits, riding);
      if (lead.results().holdAtMost(MemoryLimits.RESULT, JdbcAction.asCall(run)) == null) {
        connection.borrow().markBroken();
        throw MemoryLimits.tooLarge(lead.pool(), Queries.STREAM_IT, transaction.commits(traits));
      }
      return true;
    } finally {
      if (riding != null) {
        riding.disarm();
      }
    }
  }

  /** The outcome is known by now, so nothing that goes wrong here may fail the pipeline. */
  private <T> void read(Entry entry, PipelineStep<T> step) throws SQLException {
    ResultSet rows = entry.rows;
    step.complete(
        () -> {
          try (ResultHandle held =
              rows == null ? null : new ResultHandle(connection, runner, null, rows)) {
            Cursor cursor = held == null ? null : new Cursor(connection, held, Deadline.NONE);
            return step.read(cursor, entry.count, connection);
          } catch (SQLException e) {
            throw Failures.api(connection.borrow().name().prefix(), e);
          }
        });
  }

  @Override
  public int size() {
    return entries.size();
  }

  @Override
  public String sql(int step) {
    return entries.get(step).arguments.sql();
  }

  @Override
  public int mostRows(int step) {
    return entries.get(step).step.mostRows();
  }

  @Override
  public PreparedStatement bind(int step) throws SQLException {
    Call call = calls.get(step);
    failed = step;
    call.statement().statement().clearParameters();
    call.bind(entries.get(step).arguments.values());
    return call.statement().statement();
  }

  @Override
  public void gave(int step, @Nullable ResultSet rows, long count) {
    entries.get(step).rows = rows;
    entries.get(step).count = count;
  }

  @Override
  public void failedAt(int step) {
    failed = step;
  }
}
