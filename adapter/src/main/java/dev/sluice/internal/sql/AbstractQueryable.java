package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.JdbcWork;
import dev.sluice.Pipeline;
import dev.sluice.Queryable;
import dev.sluice.RowMapper;
import dev.sluice.Rows;
import dev.sluice.Stmt;
import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.borrow.Purpose;
import dev.sluice.internal.connection.TypedFailures;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.jdbc.ConnectionWrapper;
import dev.sluice.internal.sqltext.Redaction;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.values.Mappers;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The calls of {@link Queryable}, over any origin. Each opens a handle and closes it again. */
abstract class AbstractQueryable implements Queryable {
  interface Work<T extends @Nullable Object> {
    T run(ApiHandle connection, Deadline deadline) throws SQLException;
  }

  abstract Origin origin() throws SQLException;

  abstract CallOptions callOptions();

  /** Starts the clock of one call, which fails at once if it is already over. */
  final Deadline start() throws SQLException {
    Deadline deadline = callOptions().start();
    deadline.checkWithInterrupt(origin().name());
    return deadline;
  }

  final String prefix() {
    try {
      return origin().name().prefix();
    } catch (SQLException hasNoPool) {
      return "Sluice: ";
    }
  }

  final DatabaseException failure(SQLException e) {
    return Failures.api(prefix(), e);
  }

  /** Returns what the caller gets for {@code e}, which may have come from a connection. */
  final DatabaseException failure(
      SQLException e, @Nullable String sql, @Nullable ApiHandle connection) {
    return connection == null
        ? failure(e)
        : TypedFailures.of(e, sql, "", connection.dialect(), connection.borrow().name());
  }

  /** Runs {@code work} on a handle that ends with it. A failure carries {@code sql}. */
  final <T extends @Nullable Object> T call(Purpose purpose, @Nullable String sql, Work<T> work) {
    ApiHandle opened = null;
    try {
      Deadline deadline = start();
      try (ApiHandle connection =
          origin().open(ApiHandle.OPENER, purpose, callOptions(), deadline)) {
        opened = connection;
        return work.run(connection, deadline);
      }
    } catch (SQLException e) {
      throw failure(e, sql, opened);
    }
  }

  /** Runs {@code work} on a JDBC connection that ends with it. */
  final <T extends @Nullable Object> T inJdbc(JdbcWork<T> work) {
    try (ConnectionWrapper connection =
        origin().open(ConnectionWrapper.OPENER, Purpose.JDBC, callOptions(), start())) {
      try {
        return work.run(connection);
      } catch (SQLException e) {
        throw TypedFailures.of(e, null, "", connection.dialect(), connection.borrow().name());
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Runs {@code work} on a handle that its result keeps, or that ends if it fails. */
  final <T> T hold(Purpose purpose, @Nullable String sql, Work<T> work) {
    ApiHandle opened = null;
    try {
      Deadline deadline = start();
      ApiHandle connection = origin().open(ApiHandle.OPENER, purpose, callOptions(), deadline);
      opened = connection;
      try {
        return work.run(connection, deadline);
      } catch (SQLException | RuntimeException | Error e) {
        try (connection) {
          throw e;
        }
      }
    } catch (SQLException e) {
      throw failure(e, sql, opened);
    }
  }

  @Override
  public final long exec(String sql, @Nullable Object @Nullable ... args) {
    // As call() does it, but with no lambda: this is the hottest path.
    ApiHandle opened = null;
    try {
      Deadline deadline = start();
      try (ApiHandle connection =
          origin().open(ApiHandle.OPENER, Purpose.CALL, callOptions(), deadline)) {
        opened = connection;
        return Updates.run(Call.of(connection, deadline, sql, args));
      }
    } catch (SQLException e) {
      throw failure(e, sql, opened);
    }
  }

  @Override
  public final <K> K insert(
      String sql, String keyColumn, Class<K> type, @Nullable Object @Nullable ... args) {
    return call(
        Purpose.CALL,
        sql,
        (connection, deadline) -> {
          GeneratedKeys<K> keys = GeneratedKeys.of(connection.dialect(), keyColumn, type);
          return keys.insert(keys.prepare(connection, deadline, sql, args), false);
        });
  }

  @Override
  public final long[] batch(String sql, Iterable<@Nullable Object[]> argRows) {
    return runBatch(sql, connection -> new Batch.Input(sql, argRows.iterator()), dialect -> null)
        .counts();
  }

  @Override
  public final long[] batchOf(String sql, Iterable<?> rows) {
    return runBatch(
            sql, connection -> Batch.named(connection, sql, rows.iterator()), dialect -> null)
        .counts();
  }

  @Override
  public final <K> List<K> batch(
      String sql, String keyColumn, Class<K> type, Iterable<@Nullable Object[]> argRows) {
    return runBatch(
            sql,
            connection -> new Batch.Input(sql, argRows.iterator()),
            dialect -> GeneratedKeys.of(dialect, keyColumn, type))
        .keys();
  }

  @Override
  public final <K> List<K> batchOf(String sql, String keyColumn, Class<K> type, Iterable<?> rows) {
    return runBatch(
            sql,
            connection -> Batch.named(connection, sql, rows.iterator()),
            dialect -> GeneratedKeys.of(dialect, keyColumn, type))
        .keys();
  }

  private <K> Batch.Result<K> runBatch(
      String sql,
      Function<ApiHandle, Batch.Input> input,
      Function<Dialect, @Nullable GeneratedKeys<K>> keys) {
    return call(
        Purpose.CALL,
        sql,
        (connection, deadline) ->
            Batch.run(
                connection, deadline, input.apply(connection), keys.apply(connection.dialect())));
  }

  @Override
  public final <T extends Record> T call(
      String sql, Class<T> type, @Nullable Object @Nullable ... args) {
    return call(
        Purpose.CALL,
        sql,
        (connection, deadline) -> Procedures.call(connection, deadline, sql, type, args));
  }

  @Override
  public final Rows query(String sql, @Nullable Object @Nullable ... args) {
    return stream(sql, args, rows -> {});
  }

  final RowStream stream(
      String sql, @Nullable Object @Nullable [] args, Consumer<RowStream> onEnd) {
    return hold(
        Purpose.ROWS,
        sql,
        (connection, deadline) ->
            RowStream.open(Call.ofQuery(connection, deadline, sql, args), Deadline.NONE)
                .onEnd(onEnd));
  }

  /** Runs a query whose reader looks at no more than so many rows. */
  private <T> T first(
      String sql, @Nullable Object @Nullable [] args, int rows, Queries.Reader<T> reader) {
    return call(
        Purpose.CALL,
        sql,
        (connection, deadline) ->
            Queries.first(Call.ofQuery(connection, deadline, sql, args), rows, reader));
  }

  private <T> List<T> all(
      String sql, @Nullable Object @Nullable [] args, Function<Cursor, RowMapper<T>> mappers) {
    return call(
        Purpose.CALL,
        sql,
        (connection, deadline) ->
            Queries.all(Call.ofQuery(connection, deadline, sql, args), mappers));
  }

  @Override
  public final <T> T queryOne(String sql, Class<T> type, @Nullable Object @Nullable ... args) {
    return first(sql, args, 2, Readers.only(cursor -> Mappers.of(type, cursor)));
  }

  @Override
  public final <T> T queryOne(
      String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args) {
    return first(sql, args, 2, Readers.only(cursor -> mapper));
  }

  @Override
  public final <T> T queryRow(String sql, Class<T> type, @Nullable Object @Nullable ... args) {
    return first(sql, args, 1, Readers.first(cursor -> Mappers.of(type, cursor)));
  }

  @Override
  public final <T> T queryRow(
      String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args) {
    return first(sql, args, 1, Readers.first(cursor -> mapper));
  }

  @Override
  public final <T> Optional<T> queryOptional(
      String sql, Class<T> type, @Nullable Object @Nullable ... args) {
    return first(sql, args, 1, Readers.optional(type));
  }

  @Override
  public final <T> Optional<T> queryOptional(
      String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args) {
    return first(sql, args, 1, Readers.optional(mapper));
  }

  @Override
  public final <T> List<T> queryList(
      String sql, Class<T> type, @Nullable Object @Nullable ... args) {
    return all(sql, args, cursor -> Mappers.of(type, cursor));
  }

  @Override
  public final <T> List<T> queryList(
      String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args) {
    return all(sql, args, cursor -> mapper);
  }

  @Override
  public final Pipeline pipeline() {
    return new PipelineBuilder(this);
  }

  @Override
  public final long bulkInsert(String table, Iterable<? extends Record> rows) {
    return call(
        Purpose.CALL,
        null,
        (connection, deadline) -> BulkInsert.run(connection, deadline, table, rows.iterator()));
  }

  /**
   * The connection's cache keeps the statement. Preparing now lets a driver that can, find bad SQL.
   */
  @Override
  public final Stmt prepare(String sql) {
    return call(
        Purpose.CALL,
        sql,
        (connection, deadline) -> {
          Syntax syntax = connection.dialect().syntax();
          // A procedure may need a statement with OUT parameters, which only call() prepares.
          if (!Redaction.verbOf(sql, syntax).equals("call")) {
            Call.of(connection, deadline, Arguments.sample(sql, syntax), null);
          }
          return new StmtHandle(this, sql);
        });
  }

  /** Returns the same handle under other bounds. */
  abstract AbstractQueryable within(CallOptions callOptions);
}
