package dev.sluice;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Different statements that go to the database together, in one round trip where the driver can do
 * that. Each call adds a statement, and returns its result for after {@link #run}. The calls have
 * the meaning that they have on {@link Queryable}.
 *
 * <p>Outside a transaction the pipeline is one: if {@code run} returns, all of it is stored, and if
 * it throws, nothing is, unless the failure has {@link DatabaseException#outcomeUnknown()}. Inside
 * a transaction it joins that, which after a failure can only roll back.
 *
 * <p>Sluice sees the rows only once the commit has been sent. So a result that does not fit its
 * call, such as no row for {@code queryOne}, fails that result's {@code get()} and not {@code run}.
 * A write that depends on a row belongs in a transaction, or must have the condition in its SQL.
 *
 * <p>A pipeline runs once, and is for one thread. It holds a connection only while it runs. Only
 * Sluice implements this interface; it may grow.
 */
public interface Pipeline {
  /** Adds a statement whose result is the number of rows that it affects. */
  Supplier<Long> exec(String sql, @Nullable Object @Nullable ... args);

  /** Adds an insert whose result is the value that the database generates for {@code keyColumn}. */
  <K> Supplier<K> insert(
      String sql, String keyColumn, Class<K> type, @Nullable Object @Nullable ... args);

  /** Adds a query whose result is its only row. */
  <T> Supplier<T> queryOne(String sql, Class<T> type, @Nullable Object @Nullable ... args);

  /** Adds a query whose result is its only row, as mapped. */
  <T> Supplier<T> queryOne(String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args);

  /** Adds a query whose result is its first row, if any. */
  <T> Supplier<Optional<T>> queryOptional(
      String sql, Class<T> type, @Nullable Object @Nullable ... args);

  /** Adds a query whose result is its first row, if any, as mapped. */
  <T> Supplier<Optional<T>> queryOptional(
      String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args);

  /** Adds a query whose result is all of its rows. */
  <T> Supplier<List<T>> queryList(String sql, Class<T> type, @Nullable Object @Nullable ... args);

  /** Adds a query whose result is all of its rows, as mapped. */
  <T> Supplier<List<T>> queryList(
      String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args);

  /**
   * Runs the statements in order, up to the first that fails, under one deadline. That failure has
   * its usual type, and names the statement.
   *
   * @throws IllegalStateException if it has been run before
   */
  void run();
}
