package dev.sluice.internal.sql;

import dev.sluice.Block;
import dev.sluice.CallSite;
import dev.sluice.Cancellation;
import dev.sluice.Conn;
import dev.sluice.ConnectionHolder;
import dev.sluice.Converter;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Limits;
import dev.sluice.PoolListener;
import dev.sluice.Stats;
import dev.sluice.TxOptions;
import dev.sluice.TxWork;
import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.borrow.ConnectionSource;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.borrow.Purpose;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.borrow.ThreadContext;
import dev.sluice.internal.cluster.Replicas;
import dev.sluice.internal.config.Secrets;
import dev.sluice.internal.dialect.LogPosition;
import dev.sluice.internal.jdbc.ConnectionWrapper;
import dev.sluice.internal.pool.Pool;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** {@link Database} over a pool. It has no fields, so that a subclass can be serialized. */
public abstract class AbstractDatabase extends AbstractTransactable implements Database {
  protected AbstractDatabase() {}

  @Override
  protected abstract Origin.Pooled origin() throws SQLException;

  @Override
  CallOptions callOptions() {
    return CallOptions.NONE;
  }

  /** Returns the way to the pool of {@code database}. */
  public static ConnectionSource sourceOf(AbstractDatabase database) throws SQLException {
    return database.origin().source();
  }

  private Pool pool() {
    try {
      return origin().pool();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public final Conn conn() {
    return hold(
        Purpose.CONN, null, (connection, deadline) -> new ConnHandle(connection, callOptions()));
  }

  private Lender lender() {
    try {
      return origin().source().lender();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private boolean isInTransaction() {
    try {
      return origin().jta().openKey() != null || ThreadContext.transaction(lender()) != null;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public final <T extends @Nullable Object, X extends Exception> T joinOrBegin(TxWork<T, X> work)
      throws X {
    return joinOrBegin(TxOptions.DEFAULT, work);
  }

  @Override
  public final <T extends @Nullable Object, X extends Exception> T joinOrBegin(
      TxOptions options, TxWork<T, X> work) throws X {
    if (!isInTransaction()) {
      return inTransaction(
          options,
          tx -> ThreadContext.inside(lender(), ((TxHandle) tx).handle(), () -> work.run(tx)));
    }
    try (JoinedTx tx =
        hold(Purpose.TX, null, (handle, deadline) -> JoinedTx.on(handle, options, deadline))) {
      return tx.run(work);
    }
  }

  @Override
  public final <T extends @Nullable Object, X extends Exception> T aroundTransaction(
      TxOptions options, Block<T, X> call) throws X {
    if (isInTransaction()) {
      throw new DatabaseException(
          prefix()
              + "aroundTransaction was called inside a transaction. Call it before that begins.",
          "25001",
          null,
          false);
    }
    return Retries.run(
        options, callOptions(), () -> ThreadContext.withOptions(lender(), options, call));
  }

  @Override
  public final <T extends @Nullable Object, X extends Exception> T withSessionValues(
      Map<String, String> values, Block<T, X> work) throws X {
    try {
      origin().source().checkSessionValues();
    } catch (SQLException e) {
      throw failure(e);
    }
    return ThreadContext.withValues(lender(), values, work);
  }

  @Override
  public final Database withConverters(Converter<?, ?>... converters) {
    return within(callOptions().with(List.of(converters)));
  }

  /**
   * One dead connection says little of the database, and none of the caller's SQL has been sent.
   */
  @Override
  public final void ping() {
    try {
      super.ping();
    } catch (DatabaseException e) {
      if (!StatementRunner.NO_ANSWER.equals(e.sqlState())) {
        throw e;
      }
      super.ping();
    }
  }

  @Override
  public Connection getConnection() throws SQLException {
    return connect(null);
  }

  @Override
  public Connection getConnection(@Nullable String user, @Nullable String password)
      throws SQLException {
    return connect(
        user == null ? null : new Credentials(user, Objects.requireNonNullElse(password, "")));
  }

  private Connection connect(@Nullable Credentials login) throws SQLException {
    Origin.Pooled origin = origin();
    CallOptions callOptions = callOptions();
    long loginTimeout = TimeUnit.SECONDS.toNanos(origin.pool().loginTimeoutSeconds());
    return origin.open(
        login,
        ConnectionWrapper.OPENER,
        Purpose.JDBC,
        callOptions,
        callOptions.start().atMost(loginTimeout));
  }

  @Override
  public final Database replica() {
    return new View(this, callOptions(), LogPosition.START);
  }

  @Override
  public final Database replica(String token) {
    return new View(this, callOptions(), LogPosition.parse(token));
  }

  @Override
  public final String commitToken() {
    try {
      return Replicas.of(pool()).token(callOptions().start());
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public final String name() {
    return pool().name().toString();
  }

  @Override
  public final String address() {
    return Secrets.label(pool().settings().url());
  }

  @Override
  public final Stats stats() {
    return pool().stats();
  }

  @Override
  public final List<ConnectionHolder> holders() {
    Pool pool = pool();
    long now = pool.scheduler().now();
    return pool.holders().stream().map(holder -> holder.describe(now)).toList();
  }

  @Override
  public final List<CallSite> callSites() {
    return pool().callSites().list();
  }

  @Override
  public final PoolListener.Registration addListener(PoolListener listener) {
    return pool().addUsersListener(listener);
  }

  @Override
  public final Limits limits() {
    return pool().limitsNow();
  }

  @Override
  public final void setMaxOpenConns(int n) {
    pool().setMaxOpen(n);
  }

  @Override
  public final void setMaxIdleConns(int n) {
    pool().setMaxIdle(n);
  }

  @Override
  public final void setMaxOpenConnsAuto() {
    pool().setMaxOpenAuto();
  }

  @Override
  public final void setMaxIdleConnsAuto() {
    pool().limits().setMaxIdleAuto();
  }

  @Override
  public final void setConnMaxIdleTime(Duration d) {
    pool().limits().setMaxIdleTime(d);
  }

  @Override
  public final void setConnMaxLifetime(Duration d) {
    pool().limits().setMaxLifetime(d);
  }

  @Override
  public final int getLoginTimeout() throws SQLException {
    return origin().pool().loginTimeoutSeconds();
  }

  @Override
  public final void setLoginTimeout(int seconds) throws SQLException {
    origin().pool().setLoginTimeoutSeconds(seconds);
  }

  /** Returns null: Sluice logs through {@link #getParentLogger}. */
  @Override
  public final @Nullable PrintWriter getLogWriter() {
    return null;
  }

  @Override
  public final void setLogWriter(@Nullable PrintWriter unused) {}

  @Override
  public final Logger getParentLogger() {
    return Logger.getLogger("dev.sluice");
  }

  @Override
  public final <T> T unwrap(Class<T> type) throws SQLException {
    if (!isWrapperFor(type)) {
      throw new SQLException(
          prefix()
              + "a Database is no "
              + type.getName()
              + ". To reach the driver, unwrap a connection.");
    }
    return type.cast(this);
  }

  @Override
  public final boolean isWrapperFor(Class<?> type) {
    return type.isInstance(this);
  }

  @Override
  final AbstractDatabase within(CallOptions other) {
    return new View(this, other, null);
  }

  @Override
  public final Database withTimeout(Duration perCall) {
    return within(callOptions().withTimeout(perCall));
  }

  @Override
  public final Database with(Cancellation cancellation) {
    return within(callOptions().with(cancellation));
  }

  private static final class View extends AbstractDatabase {
    private final AbstractDatabase base;
    private final CallOptions callOptions;

    /** What its reads must see. It is null unless this is the read-only view. */
    private final @Nullable LogPosition token;

    View(AbstractDatabase of, CallOptions callOptions, @Nullable LogPosition token) {
      LogPosition earlier = of instanceof View view ? view.token : null;
      this.token = token == null ? earlier : earlier == null ? token : earlier.and(token);
      base = of instanceof View view ? view.base : of;
      this.callOptions = callOptions;
    }

    @Override
    protected Origin.Pooled origin() throws SQLException {
      return token == null ? base.origin() : new ReplicaOrigin(base.origin().source(), token);
    }

    @Override
    CallOptions callOptions() {
      return callOptions;
    }
  }
}
