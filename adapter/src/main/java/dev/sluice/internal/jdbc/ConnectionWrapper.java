package dev.sluice.internal.jdbc;

import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.borrow.Borrow;
import dev.sluice.internal.borrow.ConnectionHandle;
import dev.sluice.internal.borrow.PoolerRules;
import dev.sluice.internal.borrow.Purpose;
import dev.sluice.internal.borrow.ServerHandle;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.connection.Property;
import dev.sluice.internal.connection.StatementCache.Preparer;
import dev.sluice.internal.connection.Transaction;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.sqltext.SqlTraits;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A connection of plain JDBC, on a borrow of its own or inside a handle of the API. */
public final class ConnectionWrapper extends ForwardingConnection {
  /** Makes them. */
  public static final Opener<ConnectionWrapper> OPENER =
      new Opener<>() {
        @Override
        public ConnectionWrapper open(
            Borrow borrow,
            @Nullable ServerHandle serverHandle,
            Purpose purpose,
            CallOptions callOptions) {
          return new ConnectionWrapper(borrow, serverHandle, callOptions);
        }

        @Override
        public ConnectionWrapper openIn(
            ConnectionHandle parent, Purpose purpose, CallOptions callOptions) {
          return new ConnectionWrapper(parent, callOptions);
        }
      };

  private boolean aborted;

  /**
   * The JTA transaction in which its user has read its auto-commit mode, perhaps to put it back.
   */
  private @Nullable Object readModeIn;

  /** Takes this handle's statements while its JTA transaction runs on another borrow. */
  private @Nullable ConnectionWrapper standIn;

  private ConnectionWrapper(
      Borrow borrow, @Nullable ServerHandle serverHandle, CallOptions callOptions) {
    super(borrow, serverHandle, Purpose.JDBC, callOptions);
  }

  private ConnectionWrapper(ConnectionHandle parent, CallOptions callOptions) {
    super(parent, Purpose.JDBC, callOptions);
  }

  @Override
  public Connection delegate() throws SQLException {
    checkOpen();
    return borrow.jdbc();
  }

  @Override
  public ConnectionWrapper connection() {
    return this;
  }

  /** Runs a driver call that queries the database by itself. */
  <T extends @Nullable Object> T read(JdbcCall<T> work) throws SQLException {
    return runAs(SqlTraits.READ, work);
  }

  /**
   * Comes ahead of a call for which PostgreSQL's driver runs SQL of its own. That would begin the
   * transaction, after which it is too late to give that its isolation level.
   */
  void beforeDriversSql() throws SQLException {
    if (dialect().has(Quirk.LOBS_USE_SESSION)) {
      Deadline deadline = callOptions().start();
      act(
          deadline,
          runner -> {
            Transaction transaction = runner.connection().transaction();
            if (!transaction.isAutoCommit()
                && !transaction.hasStarted()
                && transaction.needsPreparation(SqlTraits.READ)) {
              runner.beforeStatement(SqlTraits.READ, deadline);
            }
          });
    }
  }

  /** Does the same for SQL on one of the driver's own objects, which may outlast a transaction. */
  void beforeUnwrappedSql() throws SQLException {
    if (dialect().has(Quirk.LOBS_USE_SESSION) && !hasEnded()) {
      Deadline deadline = callOptions().start();
      act(
          deadline,
          runner -> {
            PoolerRules.checkUnwrappedSql(runner);
            runner.unwrap(deadline);
          });
    }
  }

  /** Wraps metadata or a large value. */
  public Object wrap(Object value, Class<?> type) {
    if (type == ResultSetMetaData.class) {
      return new Part.Columns(this, (ResultSetMetaData) value);
    }
    return type == ParameterMetaData.class
        ? new Part.Parameters(this, (ParameterMetaData) value)
        : LargeValue.guard(this, value);
  }

  /** Hands out a driver's own object, after readying the transaction for what Sluice cannot see. */
  <T> T expose(Wrapper driver, Class<T> type) throws SQLException {
    T bare = type.isInstance(driver) ? type.cast(driver) : driver.unwrap(type);
    Deadline deadline = callOptions().start();
    return locked(
        deadline,
        runner -> {
          admit(runner, ANYTHING, deadline);
          runner.unwrap(deadline);
          return type.cast(Unwrapped.guard(this, bare, type));
        });
  }

  /** Wraps a result set that no statement of the caller's made. */
  @Override
  public ResultSet adopt(ResultSet rows) throws SQLException {
    return locked(Deadline.NONE, runner -> new ResultSetWrapper(this, runner, null, rows));
  }

  @Override
  public void close() throws SQLException {
    super.close();
    if (standIn != null) {
      standIn.close();
    }
  }

  /** One that has broken is closed here, since a caller who is told so may not do that. */
  @Override
  public boolean isClosed() throws SQLException {
    if (!hasEnded() && !aborted && !borrow.works()) {
      end("its connection was lost");
    }
    return hasEnded() || aborted;
  }

  @Override
  public void abort(@Nullable Executor executor) throws SQLException {
    if (executor == null) {
      throw new SQLException("abort needs an executor", "HY009");
    } else if (!isClosed()) {
      aborted = true;
      borrow.abort(executor);
    }
  }

  @Override
  public boolean isValid(int seconds) throws SQLException {
    if (seconds < 0) {
      // For the driver to refuse in its own words.
      Deadline deadline = callOptions().start();
      if (!locked(
          deadline, runner -> runner.call(deadline, null, () -> delegate().isValid(seconds)))) {
        // MySQL's closes the connection instead.
        borrow.markBroken();
      }
      return !isClosed();
    }
    try {
      ping(callOptions().start().atMost(TimeUnit.SECONDS.toNanos(seconds)));
      return true;
    } catch (SQLException e) {
      return false;
    }
  }

  // Statements

  /** Returns the handle that a new statement belongs to. */
  private ConnectionWrapper target() throws SQLException {
    Borrow other = transactionsBorrow();
    if (other == null) {
      return this;
    }
    checkOpen();
    other.lock();
    try {
      if (standIn == null || standIn.hasEnded()) {
        other.checkWorks();
        standIn = new ConnectionWrapper(other, null, callOptions());
        standIn.interceptWith(interceptor());
      }
      return standIn;
    } finally {
      other.unlock();
    }
  }

  private interface Creator<S> {
    S create(ConnectionWrapper owner, StatementRunner runner, Connection driver)
        throws SQLException;
  }

  private <S> S create(Creator<S> creator) throws SQLException {
    ConnectionWrapper owner = target();
    Deadline deadline = callOptions().start();
    return owner.locked(
        deadline,
        runner ->
            runner.call(deadline, null, () -> creator.create(owner, runner, owner.delegate())));
  }

  /**
   * Prepares through the connection's cache, where {@code variant} tells the ways to do that apart.
   */
  private PreparedStatement prepare(String sql, @Nullable Object variant, Preparer preparer)
      throws SQLException {
    ConnectionWrapper owner = target();
    Deadline deadline = callOptions().start();
    owner.borrow.lock(deadline);
    try {
      StatementRunner runner = owner.enter();
      return new PreparedStatementWrapper(
          owner, runner, runner.prepare(deadline, sql, variant, preparer));
    } finally {
      owner.borrow.unlock();
    }
  }

  @Override
  public Statement createStatement() throws SQLException {
    return create(
        (owner, runner, driver) ->
            new StatementWrapper(owner, runner, driver.createStatement(), null));
  }

  @Override
  public Statement createStatement(int type, int concurrency) throws SQLException {
    return create(
        (owner, runner, driver) ->
            new StatementWrapper(owner, runner, driver.createStatement(type, concurrency), null));
  }

  @Override
  public Statement createStatement(int type, int concurrency, int holdability) throws SQLException {
    return create(
        (owner, runner, driver) ->
            new StatementWrapper(
                owner, runner, driver.createStatement(type, concurrency, holdability), null));
  }

  @Override
  public PreparedStatement prepareStatement(String sql) throws SQLException {
    return prepare(sql, null, Connection::prepareStatement);
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int keys) throws SQLException {
    return prepare(sql, keys, (driver, text) -> driver.prepareStatement(text, keys));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int[] keyColumns) throws SQLException {
    return prepare(
        sql,
        Arrays.toString(keyColumns),
        (driver, text) -> driver.prepareStatement(text, keyColumns));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, String @Nullable [] keyColumns)
      throws SQLException {
    Object variant = keyColumns == null ? "no keys" : Arrays.asList(keyColumns.clone());
    return prepare(sql, variant, (driver, text) -> driver.prepareStatement(text, keyColumns));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int type, int concurrency)
      throws SQLException {
    return prepare(
        sql,
        List.of(type, concurrency),
        (driver, text) -> driver.prepareStatement(text, type, concurrency));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int type, int concurrency, int holdability)
      throws SQLException {
    return prepare(
        sql,
        List.of(type, concurrency, holdability),
        (driver, text) -> driver.prepareStatement(text, type, concurrency, holdability));
  }

  @Override
  public CallableStatement prepareCall(String sql) throws SQLException {
    return create(
        (owner, runner, driver) ->
            new CallableStatementWrapper(owner, runner, sql, driver.prepareCall(sql)));
  }

  @Override
  public CallableStatement prepareCall(String sql, int type, int concurrency) throws SQLException {
    return create(
        (owner, runner, driver) ->
            new CallableStatementWrapper(
                owner, runner, sql, driver.prepareCall(sql, type, concurrency)));
  }

  @Override
  public CallableStatement prepareCall(String sql, int type, int concurrency, int holdability)
      throws SQLException {
    return create(
        (owner, runner, driver) ->
            new CallableStatementWrapper(
                owner, runner, sql, driver.prepareCall(sql, type, concurrency, holdability)));
  }

  @Override
  public DatabaseMetaData getMetaData() throws SQLException {
    return new Part.Catalog(this, super.getMetaData());
  }

  // Transactions

  @Override
  public boolean getAutoCommit() throws SQLException {
    checkOpen();
    // Inside JTA a statement joins or is refused, but never auto-commits.
    readModeIn = borrow.jta().openKey();
    if (readModeIn != null || !borrow.isUsed()) {
      return readModeIn == null;
    }
    borrow.lock();
    try {
      checkOpen();
      return borrow.runner().transaction().isAutoCommit();
    } finally {
      borrow.unlock();
    }
  }

  @Override
  public void setAutoCommit(boolean on) throws SQLException {
    ConnectionWrapper owner = target();
    Deadline deadline = callOptions().start();
    boolean hasRead = readModeIn != null && readModeIn.equals(borrow.jta().key());
    owner.act(deadline, runner -> runner.demarcation().setAutoCommit(owner, on, hasRead, deadline));
  }

  @Override
  public void commit() throws SQLException {
    ConnectionWrapper owner = target();
    owner.act(Deadline.NONE, runner -> runner.demarcation().commit(owner, callOptions().start()));
  }

  @Override
  public void rollback() throws SQLException {
    ConnectionWrapper owner = target();
    owner.act(Deadline.NONE, runner -> runner.demarcation().rollback(owner));
  }

  @Override
  public Savepoint setSavepoint() throws SQLException {
    return read(() -> dialect().transactions().setSavepoint(delegate()::setSavepoint));
  }

  @Override
  public Savepoint setSavepoint(String name) throws SQLException {
    return read(() -> dialect().transactions().setSavepoint(() -> delegate().setSavepoint(name)));
  }

  @Override
  public void rollback(Savepoint savepoint) throws SQLException {
    runAs(SqlTraits.ROLLBACK_TO, JdbcAction.asCall(() -> delegate().rollback(savepoint)));
  }

  @Override
  public void releaseSavepoint(Savepoint savepoint) throws SQLException {
    runAs(SqlTraits.RELEASE, JdbcAction.asCall(() -> delegate().releaseSavepoint(savepoint)));
  }

  // State that the next borrower must not get

  private void change(Property property, JdbcAction action) throws SQLException {
    Deadline deadline = callOptions().start();
    act(deadline, runner -> runner.change(property, deadline, action));
  }

  @Override
  public int getTransactionIsolation() throws SQLException {
    Deadline deadline = callOptions().start();
    return locked(deadline, runner -> runner.isolation(deadline));
  }

  @Override
  public void setTransactionIsolation(int level) throws SQLException {
    Deadline deadline = callOptions().start();
    act(
        deadline,
        runner -> {
          if (!runner.transaction().hasStarted() || runner.transaction().isAutoCommit()) {
            runner.changeMode(deadline, mode -> mode.withIsolation(level));
          } else if (level != runner.isolation(deadline)) {
            // H2 would commit the work so far.
            throw borrow
                .name()
                .failure(
                    "the isolation level cannot change once a transaction has run a statement. Set it before the first.",
                    "25001");
          }
        });
  }

  @Override
  public boolean isReadOnly() throws SQLException {
    return locked(
        Deadline.NONE,
        runner -> {
          Transaction transaction = runner.connection().transaction();
          return (dialect().has(Quirk.SWITCHES_COST_ROUND_TRIPS) && !transaction.isUnwrapped())
              ? transaction.modes().wanted().isReadOnly()
              : super.isReadOnly();
        });
  }

  @Override
  public void setReadOnly(boolean readOnly) throws SQLException {
    // Pools and ORMs clear the flag as a matter of course. That must not open a read-only view.
    if (readOnly != isReadOnly() && (readOnly || interceptor() == null)) {
      Deadline deadline = callOptions().start();
      Mode.Access access = readOnly ? Mode.Access.READ_ONLY_FLAG : Mode.Access.READ_WRITE;
      act(deadline, runner -> runner.changeMode(deadline, mode -> mode.withAccess(access)));
    }
  }

  @Override
  public String getSchema() throws SQLException {
    Deadline deadline = callOptions().start();
    beforeDriversSql();
    // Behind a pooler, only a transaction has the schema.
    return !dialect().sharesSession()
        ? super.getSchema()
        : locked(
            deadline, runner -> runner.inHiddenTransaction(deadline, () -> read(super::getSchema)));
  }

  @Override
  public void setCatalog(String catalog) throws SQLException {
    change(Property.CATALOG, () -> delegate().setCatalog(catalog));
  }

  @Override
  public void setSchema(String schema) throws SQLException {
    Deadline deadline = callOptions().start();
    act(deadline, runner -> runner.setSchema(deadline, schema));
  }

  @Override
  public void setHoldability(int holdability) throws SQLException {
    change(Property.HOLDABILITY, () -> delegate().setHoldability(holdability));
  }

  @Override
  public Map<String, Class<?>> getTypeMap() throws SQLException {
    Map<String, Class<?>> drivers = super.getTypeMap();
    return drivers == null ? new HashMap<>() : new HashMap<>(drivers);
  }

  @Override
  public void setTypeMap(Map<String, Class<?>> map) throws SQLException {
    change(Property.TYPE_MAP, () -> delegate().setTypeMap(map));
  }

  @Override
  public void setNetworkTimeout(Executor executor, int millis) throws SQLException {
    // Not as a call, which would put its own timeout back afterwards.
    act(
        Deadline.NONE,
        runner -> {
          runner.connection().session().willChange(Property.NETWORK_TIMEOUT);
          super.setNetworkTimeout(executor, millis);
        });
  }

  /** A driver may give out its own, where the next borrower would find what is put there. */
  @Override
  public @Nullable Properties getClientInfo() throws SQLException {
    Properties drivers = super.getClientInfo();
    return drivers == null ? null : (Properties) drivers.clone();
  }

  @Override
  public void setClientInfo(String name, String value) throws SQLClientInfoException {
    changeClientInfo(() -> delegate().setClientInfo(name, value));
  }

  @Override
  public void setClientInfo(Properties properties) throws SQLClientInfoException {
    changeClientInfo(() -> delegate().setClientInfo(properties));
  }

  private void changeClientInfo(JdbcAction action) throws SQLClientInfoException {
    try {
      change(Property.CLIENT_INFO, action);
    } catch (SQLException e) {
      throw e instanceof SQLClientInfoException own
          ? own
          : new SQLClientInfoException(e.getMessage(), e.getSQLState(), Map.of(), e);
    }
  }
}
