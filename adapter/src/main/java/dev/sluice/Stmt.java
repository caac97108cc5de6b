package dev.sluice;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A prepared statement, with the verbs of {@link Queryable}. One from a {@link Database} holds no
 * connection between calls and is thread-safe; one from a {@link Conn} or {@link Tx} runs there and
 * ends with it. Only Sluice implements this interface; it may grow.
 */
public interface Stmt extends AutoCloseable {
  /** See {@link Queryable#exec}. */
  long exec(@Nullable Object @Nullable ... args);

  /** See {@link Queryable#insert}. */
  <K> K insert(String keyColumn, Class<K> type, @Nullable Object @Nullable ... args);

  /** See {@link Queryable#batch(String, Iterable)}. */
  long[] batch(Iterable<@Nullable Object[]> argRows);

  /** See {@link Queryable#batchOf(String, Iterable)}. */
  long[] batchOf(Iterable<?> rows);

  /** See {@link Queryable#batch(String, String, Class, Iterable)}. */
  <K> List<K> batch(String keyColumn, Class<K> type, Iterable<@Nullable Object[]> argRows);

  /** See {@link Queryable#batchOf(String, String, Class, Iterable)}. */
  <K> List<K> batchOf(String keyColumn, Class<K> type, Iterable<?> rows);

  /** See {@link Queryable#call}. */
  <T extends Record> T call(Class<T> type, @Nullable Object @Nullable ... args);

  /** See {@link Queryable#queryOne(String, Class, Object...)}. */
  <T> T queryOne(Class<T> type, @Nullable Object @Nullable ... args);

  /** See {@link Queryable#queryOne(String, RowMapper, Object...)}. */
  <T> T queryOne(RowMapper<T> mapper, @Nullable Object @Nullable ... args);

  /** See {@link Queryable#query}. */
  Rows query(@Nullable Object @Nullable ... args);

  /** See {@link Queryable#queryRow(String, Class, Object...)}. */
  <T> T queryRow(Class<T> type, @Nullable Object @Nullable ... args);

  /** See {@link Queryable#queryRow(String, RowMapper, Object...)}. */
  <T> T queryRow(RowMapper<T> mapper, @Nullable Object @Nullable ... args);

  /** See {@link Queryable#queryOptional(String, Class, Object...)}. */
  <T> Optional<T> queryOptional(Class<T> type, @Nullable Object @Nullable ... args);

  /** See {@link Queryable#queryOptional(String, RowMapper, Object...)}. */
  <T> Optional<T> queryOptional(RowMapper<T> mapper, @Nullable Object @Nullable ... args);

  /** See {@link Queryable#queryList(String, Class, Object...)}. */
  <T> List<T> queryList(Class<T> type, @Nullable Object @Nullable ... args);

  /** See {@link Queryable#queryList(String, RowMapper, Object...)}. */
  <T> List<T> queryList(RowMapper<T> mapper, @Nullable Object @Nullable ... args);

  /** See {@link Queryable#withTimeout}. */
  Stmt withTimeout(Duration perCall);

  /** See {@link Queryable#with}. */
  Stmt with(Cancellation cancellation);

  /** Ends this statement and closes the rows that are open from it. Idempotent. */
  @Override
  void close();
}
