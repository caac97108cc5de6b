package dev.sluice;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs SQL. Arguments bind to the {@code ?} placeholders in order; a null {@code args} array means
 * one NULL. Arguments that are maps or records fill {@code :name} placeholders instead, and {@code
 * :price.amount} reaches into one that they hold. A collection or array fills a list such as {@code
 * in (?)}. Outside a transaction a statement is committed when it returns.
 *
 * <p>A {@code Class<T>} is either a scalar (a number, {@code Boolean}, text, a {@code java.time}
 * value, {@code UUID}, an enum or {@code byte[]}), read from the only column, or a record, whose
 * components match column labels ignoring case and underscores.
 *
 * <p>Failures are {@link DatabaseException}s. Only Sluice implements this interface; it may grow.
 */
public interface Queryable {
  /** Runs a statement and returns the number of rows that it affected. */
  long exec(String sql, @Nullable Object @Nullable ... args);

  /** Runs an insert and returns the value that the database generated for {@code keyColumn}. */
  <K> K insert(String sql, String keyColumn, Class<K> type, @Nullable Object @Nullable ... args);

  /**
   * Runs a statement once for each row of arguments. Outside a transaction, all rows are stored or
   * none.
   *
   * @return the rows affected by each, or {@link java.sql.Statement#SUCCESS_NO_INFO}
   */
  long[] batch(String sql, Iterable<@Nullable Object[]> argRows);

  /**
   * Like {@link #batch(String, Iterable)}, with a record or a map for each row. They fill {@code
   * :name} placeholders, or a record's components fill {@code ?} in order.
   */
  long[] batchOf(String sql, Iterable<?> rows);

  /**
   * Like {@link #batch(String, Iterable)}, for an insert. It fails, as a whole, unless each row of
   * arguments inserts exactly one row.
   *
   * @return the value that the database generated for {@code keyColumn} in each row, in order
   */
  <K> List<K> batch(
      String sql, String keyColumn, Class<K> type, Iterable<@Nullable Object[]> argRows);

  /** Like {@link #batch(String, String, Class, Iterable)}, with a record or a map for each row. */
  <K> List<K> batchOf(String sql, String keyColumn, Class<K> type, Iterable<?> rows);

  /**
   * Calls a procedure, and returns its OUT and INOUT parameters. Each component of the record comes
   * from the {@code :name} placeholder of its name. In SQL with {@code ?} placeholders, the
   * arguments fill the first ones, and the rest fill the components in order.
   */
  <T extends Record> T call(String sql, Class<T> type, @Nullable Object @Nullable ... args);

  /**
   * Inserts many rows in the database's quickest way, such as PostgreSQL's COPY. Each component of
   * the records goes to the column of its name, ignoring case and underscores, with the value that
   * {@link #batchOf} would store. Outside a transaction, all rows are stored or none. The rows may
   * be made as they are needed, and only a few megabytes of them are held at a time.
   *
   * @param table a name as SQL would have it, such as {@code shop.order_line} or {@code "Order"}
   * @param rows records of one class
   * @return how many rows were stored
   */
  long bulkInsert(String table, Iterable<? extends Record> rows);

  /** Begins a list of statements that are sent together. It borrows no connection yet. */
  Pipeline pipeline();

  /** Streams the result. The rows hold a connection until their end, an error or their close. */
  Rows query(String sql, @Nullable Object @Nullable ... args);

  /**
   * Returns the first row. A NULL scalar is null, unless {@code type} is primitive.
   *
   * @throws NoRowsException if there is no row
   */
  <T> T queryRow(String sql, Class<T> type, @Nullable Object @Nullable ... args);

  /**
   * Returns the first row, as mapped.
   *
   * @throws NoRowsException if there is no row
   */
  <T> T queryRow(String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args);

  /**
   * Returns the only row.
   *
   * @throws NoRowsException if there is none
   * @throws TooManyRowsException if there are more
   */
  <T> T queryOne(String sql, Class<T> type, @Nullable Object @Nullable ... args);

  /** Returns the only row, as mapped. It fails as the other {@code queryOne} does. */
  <T> T queryOne(String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args);

  /** Returns the first row, if any. A NULL scalar is an error, as it would look like no row. */
  <T> Optional<T> queryOptional(String sql, Class<T> type, @Nullable Object @Nullable ... args);

  /** Returns the first row, if any, as mapped. The mapper must not return null. */
  <T> Optional<T> queryOptional(
      String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args);

  /** Returns all rows. A NULL scalar is a null element, unless {@code type} is primitive. */
  <T> List<T> queryList(String sql, Class<T> type, @Nullable Object @Nullable ... args);

  /** Returns all rows, as mapped. */
  <T> List<T> queryList(String sql, RowMapper<T> mapper, @Nullable Object @Nullable ... args);

  /** Prepares a statement for repeated use. */
  Stmt prepare(String sql);

  /**
   * Returns a view that gives each call, and each {@link Rows#next()}, this long for its wait,
   * login and statement together. The timeout replaces an earlier one and passes on to the handles
   * opened from the view. A view of a handle is that handle: closing one closes both.
   *
   * @throws IllegalArgumentException unless {@code perCall} is positive
   */
  Queryable withTimeout(Duration perCall);

  /**
   * Returns a view whose calls all end when {@code cancellation} is done, as do those of the
   * handles opened from it. A {@link Tx} begun from the view is then rolled back. Earlier
   * cancellations still apply.
   */
  Queryable with(Cancellation cancellation);
}
