package dev.sluice.internal.sql;

import dev.sluice.Cancellation;
import dev.sluice.DatabaseException;
import dev.sluice.HandleClosedException;
import dev.sluice.RowMapper;
import dev.sluice.Rows;
import dev.sluice.Stmt;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A prepared statement: its SQL, and the handle that runs it through its connection's cache. */
final class StmtHandle implements Stmt {
  /** What a statement and its views share. */
  private static final class Shared {
    final Set<RowStream> openRows = ConcurrentHashMap.newKeySet();
    volatile boolean closed;
  }

  private final AbstractQueryable source;
  private final String sql;
  private final Shared shared;

  StmtHandle(AbstractQueryable source, String sql) {
    this(source, sql, new Shared());
  }

  private StmtHandle(AbstractQueryable source, String sql, Shared shared) {
    this.source = source;
    this.sql = sql;
    this.shared = shared;
  }

  private AbstractQueryable source() {
    if (shared.closed) {
      throw new HandleClosedException(
          source.prefix()
              + "this Stmt is closed. Prepare a new one, or keep this one open until its last use.");
    }
    return source;
  }

  @Override
  public long exec(@Nullable Object @Nullable ... args) {
    return source().exec(sql, args);
  }

  @Override
  public <K> K insert(String keyColumn, Class<K> type, @Nullable Object @Nullable ... args) {
    return source().insert(sql, keyColumn, type, args);
  }

  @Override
  public long[] batch(Iterable<@Nullable Object[]> argRows) {
    return source().batch(sql, argRows);
  }

  @Override
  public long[] batchOf(Iterable<?> rows) {
    return source().batchOf(sql, rows);
  }

  @Override
  public <K> List<K> batch(String keyColumn, Class<K> type, Iterable<@Nullable Object[]> argRows) {
    return source().batch(sql, keyColumn, type, argRows);
  }

  @Override
  public <K> List<K> batchOf(String keyColumn, Class<K> type, Iterable<?> rows) {
    return source().batchOf(sql, keyColumn, type, rows);
  }

  @Override
  public <T extends Record> T call(Class<T> type, @Nullable Object @Nullable ... args) {
    return source().call(sql, type, args);
  }

  @Override
  public <T> T queryOne(Class<T> type, @Nullable Object @Nullable ... args) {
    return source().queryOne(sql, type, args);
  }

  @Override
  public <T> T queryOne(RowMapper<T> mapper, @Nullable Object @Nullable ... args) {
    return source().queryOne(sql, mapper, args);
  }

  @Override
  public Rows query(@Nullable Object @Nullable ... args) {
    RowStream rows = source().stream(sql, args, shared.openRows::remove);
    shared.openRows.add(rows);
    return rows;
  }

  @Override
  public <T> T queryRow(Class<T> type, @Nullable Object @Nullable ... args) {
    return source().queryRow(sql, type, args);
  }

  @Override
  public <T> T queryRow(RowMapper<T> mapper, @Nullable Object @Nullable ... args) {
    return source().queryRow(sql, mapper, args);
  }

  @Override
  public <T> Optional<T> queryOptional(Class<T> type, @Nullable Object @Nullable ... args) {
    return source().queryOptional(sql, type, args);
  }

  @Override
  public <T> Optional<T> queryOptional(RowMapper<T> mapper, @Nullable Object @Nullable ... args) {
    return source().queryOptional(sql, mapper, args);
  }

  @Override
  public <T> List<T> queryList(Class<T> type, @Nullable Object @Nullable ... args) {
    return source().queryList(sql, type, args);
  }

  @Override
  public <T> List<T> queryList(RowMapper<T> mapper, @Nullable Object @Nullable ... args) {
    return source().queryList(sql, mapper, args);
  }

  @Override
  public Stmt withTimeout(Duration perCall) {
    return new StmtHandle(source.within(source.callOptions().withTimeout(perCall)), sql, shared);
  }

  @Override
  public Stmt with(Cancellation cancellation) {
    return new StmtHandle(source.within(source.callOptions().with(cancellation)), sql, shared);
  }

  @Override
  public void close() {
    shared.closed = true;
    DatabaseException failure = null;
    for (RowStream rows : shared.openRows) {
      try {
        rows.close();
      } catch (DatabaseException e) {
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }
}
