package dev.sluice;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A pool of connections to one database, found by JNDI and safe to share between threads. Each call
 * borrows a connection and returns it; inside a JTA transaction, every call uses that transaction's
 * one connection.
 *
 * <p>The setters change the pool for all of its users, until the server restarts or the pool's
 * properties change. Only Sluice implements this interface; it may grow.
 */
public interface Database extends Transactable, DataSource {
  /** Opens a pool with default settings. See {@link #open(String, Map)}. */
  static StandaloneDatabase open(String url) {
    return open(url, Map.of());
  }

  /**
   * Opens a pool without an application server, for tests, migrations and tools. It logs in at its
   * first call.
   *
   * @param url the JDBC URL
   * @param settings the same as a server's pool takes, such as {@code user} and {@code password}
   * @throws DatabaseException if a setting is unknown or has a bad value
   */
  static StandaloneDatabase open(String url, Map<String, String> settings) {
    return ServiceLoader.load(StandaloneDatabase.Provider.class, Database.class.getClassLoader())
        .findFirst()
        .orElseThrow(
            () -> new DatabaseException("The Sluice jar has lost its META-INF/services folder."))
        .open(url, settings);
  }

  /** Pins one database session until the result is closed. */
  Conn conn();

  /** Like {@link #joinOrBegin(TxOptions, TxWork)}, with default options. */
  <T extends @Nullable Object, X extends Exception> T joinOrBegin(TxWork<T, X> work) throws X;

  /**
   * Runs {@code work} in the thread's transaction, or else in one that commits as it returns.
   * Either way, every call that the thread makes on this pool meanwhile is part of that
   * transaction, and if {@code work} throws, nothing of it commits. Only the block that began it
   * can run again.
   *
   * @throws DatabaseException if the transaction is already under way at another isolation level
   */
  <T extends @Nullable Object, X extends Exception> T joinOrBegin(
      TxOptions options, TxWork<T, X> work) throws X;

  /**
   * Calls code that has a container transaction of its own, such as a bean's method. That
   * transaction gets the options on this pool. If they allow retries, {@code call} runs again when
   * Sluice has seen a conflict roll it back, and nothing commit.
   *
   * @throws DatabaseException inside a transaction, which {@code call} could not run again
   */
  <T extends @Nullable Object, X extends Exception> T aroundTransaction(
      TxOptions options, Block<T, X> call) throws X;

  /**
   * Runs {@code work} so that each connection which the thread borrows from this pool has these
   * values, by JPA and plain JDBC too. They are settings on PostgreSQL, and user variables on
   * MySQL, MariaDB and H2. The next borrower has none of them.
   *
   * <p>A connection keeps the values that it was borrowed with, so a transaction or handle from
   * before fails if it is used in here.
   */
  <T extends @Nullable Object, X extends Exception> T withSessionValues(
      Map<String, String> values, Block<T, X> work) throws X;

  /**
   * Returns a view that converts these types in arguments and results, as do the handles opened
   * from it. For one type, the last converter counts.
   */
  Database withConverters(Converter<?, ?>... converters);

  /**
   * Returns a read-only view that uses the pool's {@code replicas}, and never shows a state older
   * than the last commit through this pool. It reads the primary where there are none, where none
   * has caught up, and inside a transaction that has written. Counters, limits and listeners stay
   * those of this pool.
   */
  Database replica();

  /**
   * Like {@link #replica()}, and also never older than what another node had committed.
   *
   * @param token from {@link #commitToken()} on that node
   * @throws IllegalArgumentException if it is no such token
   */
  Database replica(String token);

  /**
   * Returns text that stands for each commit through this pool so far, for a header or a cookie.
   */
  String commitToken();

  /** Returns the pool's label in messages and metrics. */
  String name();

  /**
   * Returns the pool's URL without {@code jdbc:}, its login and its parameters, such as {@code
   * postgresql://db:5432/bank}. It needs no connection.
   */
  String address();

  /** Returns the pool's counters as they are now. */
  Stats stats();

  /** Returns who holds each connection that is in use, the oldest first. */
  List<ConnectionHolder> holders();

  /** Returns the places that hold connections for the most time, in that order. At most 64. */
  List<CallSite> callSites();

  /**
   * Has {@code listener} hear of this pool, also after a change of its properties. The pool
   * outlasts an application, so close the result as that stops.
   */
  PoolListener.Registration addListener(PoolListener listener);

  /** Returns the four limits as they are now. One that is {@code auto} shows what is in force. */
  Limits limits();

  /**
   * Caps the open connections; further callers wait first come, first served. The default, 0,
   * leaves the server's maximum pool size as the only limit. A negative value means 0.
   */
  void setMaxOpenConns(int n);

  /**
   * Sets how many idle connections stay open, never more than {@code maxOpenConns}. A number is
   * exact: 0 keeps none, and a negative value means 0. By default a pool keeps 2, and follows
   * demand for as long as that would close connections only to open them again.
   */
  void setMaxIdleConns(int n);

  /**
   * Lets the limit follow the number of connections at which the database does the most work, until
   * a number is set. A thread that already holds a connection may pass it.
   */
  void setMaxOpenConnsAuto();

  /** Keeps as many idle connections as recent demand has needed, until a number is set. */
  void setMaxIdleConnsAuto();

  /**
   * Closes connections that were idle for this long. The default, zero, is no limit. A negative
   * value means zero.
   */
  void setConnMaxIdleTime(Duration d);

  /**
   * Closes connections of this age, less a random 0 to 10%, once they are not in use. The default,
   * zero, is no limit. A negative value means zero.
   */
  void setConnMaxLifetime(Duration d);

  @Override
  Database withTimeout(Duration perCall);

  @Override
  Database with(Cancellation cancellation);
}
