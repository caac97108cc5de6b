package dev.sluice.internal.dialect;

import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.sqltext.EmptyList;
import dev.sluice.internal.sqltext.SqlScan;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.values.CautiousValues;
import dev.sluice.internal.values.ValueMapping;
import java.lang.reflect.Proxy;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/**
 * How one connection's database behaves. This class is the cautious behaviour for any driver. A
 * subclass's constructor names its database's {@link Quirk}s, and replaces with {@code use} each
 * strategy in which it differs: transactions, reset, cancels, values and results. Only the
 * connection's user calls it, unless a method says otherwise.
 */
public class Dialect {
  /** SQL's statements of definition, for a database that commits at each. */
  protected static final String DDL = "(create|alter|drop|rename|truncate|comment|grant|revoke) ";

  /** The URLs of the in-memory databases that go with their last connection. */
  private static final Pattern GOES_WITH_LAST_CONNECTION =
      Pattern.compile(
          "^jdbc:(sqlite:.*(vfs=memdb|mode=memory|:memory:)|duckdb::?memory:|hsqldb:mem:.*shutdown=true)");

  public final Connection connection;

  // Set by the constructors, and so safe for any thread to read.
  private final Set<Quirk> quirks = EnumSet.noneOf(Quirk.class);
  private Transactions transactions;
  private SessionReset reset = new SessionReset(this);
  private CancelRules cancels;
  private ValueMapping values;
  private ResultRules results = new ResultRules();

  private Syntax syntax;
  private volatile String sessionId = "";

  public Dialect(Connection connection) throws SQLException {
    this(connection, Syntax.of());
    DatabaseMetaData metaData = connection.getMetaData();
    if (metaData != null && metaData.dataDefinitionCausesTransactionCommit()) {
      syntax = syntax.committingAt(DDL);
    }
    if (metaData != null && "HSQL Database Engine".equals(metaData.getDatabaseProductName())) {
      syntax = syntax.with(EmptyList.UNNEST);
    }
  }

  protected Dialect(Connection connection, Syntax syntax, Quirk... known) {
    add(known);
    this.connection = connection;
    values = new CautiousValues(connection);
    this.syntax = syntax;
    transactions = new Transactions(this);
    cancels = new CancelRules(connection, "HYT00");
  }

  protected final void add(Quirk... more) {
    quirks.addAll(List.of(more));
  }

  protected final void use(Transactions own) {
    transactions = own;
  }

  protected final void use(SessionReset own) {
    reset = own;
  }

  protected final void use(CancelRules own) {
    cancels = own;
  }

  protected final void use(ValueMapping own) {
    values = own;
  }

  protected final void use(ResultRules own) {
    results = own;
  }

  public final boolean has(Quirk quirk) {
    return quirks.contains(quirk);
  }

  /** Returns whether Sluice has no dialect for this database. */
  public final boolean isUnknown() {
    return getClass() == Dialect.class;
  }

  public final Syntax syntax() {
    return syntax;
  }

  /** Returns the database's own id for the session, or the empty string. Any thread may ask. */
  public final String sessionId() {
    return sessionId;
  }

  public final void knownAs(String id) {
    sessionId = id;
  }

  /** Notes a rule that this session's settings decide. */
  protected final void follow(Syntax.Rule rule, boolean holds) {
    syntax = syntax.with(rule, holds);
  }

  public SqlTraits scan(String sql) {
    return SqlScan.of(sql, syntax);
  }

  public final Transactions transactions() {
    return transactions;
  }

  public final CancelRules cancels() {
    return cancels;
  }

  public final SessionReset reset() {
    return reset;
  }

  /** Returns whether a proxy may give the session to another client between transactions. */
  public final boolean sharesSession() {
    return reset().pooler() != null;
  }

  /** Returns null where Sluice goes by a query's words alone. */
  public @Nullable Catalog catalog() {
    return null;
  }

  public final ValueMapping values() {
    return values;
  }

  public final ResultRules results() {
    return results;
  }

  /** Returns null where statements go one at a time. */
  public @Nullable Pipelining pipelining() {
    return null;
  }

  /** Asks for the columns of the table that {@code name} stands for in SQL. */
  public BulkTable describeTable(String name) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet none = statement.executeQuery("select * from " + name + " where 1 = 0")) {
      List<String> columns = new ArrayList<>();
      for (int column = 1; column <= none.getMetaData().getColumnCount(); column++) {
        columns.add(none.getMetaData().getColumnLabel(column));
      }
      return new BulkTable(columns);
    }
  }

  /** Returns whether one insert of many rows is quicker than a batch, and stores the same. */
  public boolean insertsRowsTogether() {
    return false;
  }

  /** Makes what answers for this session's place in a cluster. */
  public Cluster newCluster() {
    return new Cluster(this);
  }

  // Failures

  /** Returns whether {@code e} means that the connection is dead. */
  public boolean isFatal(SQLException e) {
    return Failures.hasState(e, "08")
        || e instanceof SQLRecoverableException
        || e instanceof SQLNonTransientConnectionException
        || isClosed();
  }

  public final boolean isClosed() {
    try {
      return connection.isClosed();
    } catch (SQLException cannotEvenTell) {
      return true;
    }
  }

  /** Returns whether {@code e} says that the database takes no writes, as after a failover. */
  public boolean refusesWrites(SQLException e) {
    return Failures.hasState(e, "25006");
  }

  /** Returns whether {@code e} says that DDL has changed the columns of a prepared statement. */
  public boolean isOutdatedPlan(SQLException e) {
    return false;
  }

  /** Returns why the database refused a statement, if that is something code can act on. */
  public @Nullable Failure failureOf(SQLException e) {
    Failure.Reason reason = Failure.byState(e);
    return reason == null ? null : Failure.of(reason);
  }

  /** Returns the place in its batch of the row that failed, counted from 0, or -1 if not known. */
  public int failedRow(BatchUpdateException e, int rows) {
    int[] counts = Objects.requireNonNullElse(e.getUpdateCounts(), new int[rows]);
    int first = 0;
    while (first < counts.length && counts[first] != Statement.EXECUTE_FAILED) {
      first++;
    }
    // A driver that sends them all at once marks them all.
    boolean allFailed =
        counts.length > 1
            && IntStream.of(counts).allMatch(count -> count == Statement.EXECUTE_FAILED);
    return first < rows && !allFailed ? first : -1;
  }

  /** Returns whether {@code e}, from the commit of a recovered branch, says that it only read. */
  public boolean hadNothingToCommit(XAException e) {
    return false;
  }

  // Session state

  /** Notes what a new session is like, now that initSql has run. */
  public void initialized() throws SQLException {}

  /**
   * Returns whether JDBC's {@code endRequest} may reset the session, statements and the work of
   * initSql included, as HSQLDB's does.
   */
  public boolean mayResetAtEndRequest() {
    if (!isUnknown()) {
      return false;
    }
    try {
      // A wrapper has every method, which says nothing of the driver behind it.
      Connection drivers =
          Objects.requireNonNullElse(connection.unwrap(Connection.class), connection);
      return !Proxy.isProxyClass(drivers.getClass())
          && !drivers.getClass().getMethod("endRequest").isDefault();
    } catch (SQLException | NoSuchMethodException cannotTell) {
      return true;
    }
  }

  /** Runs {@code sql} with these arguments. */
  public final void execute(String sql, Collection<String> arguments) throws SQLException {
    try (PreparedStatement statement = prepare(sql, arguments)) {
      statement.execute();
    }
  }

  private PreparedStatement prepare(String sql, Collection<String> arguments) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    int index = 1;
    for (String argument : arguments) {
      statement.setString(index++, argument);
    }
    return statement;
  }

  /** Has a statement planned afresh after DDL, where the driver keeps plans beyond its close. */
  public void forgetPlan(PreparedStatement statement) throws SQLException {}

  /** Returns what gives the present schema back, or null if that takes a reset. */
  public @Nullable JdbcAction saveSchema() throws SQLException {
    String schema = connection.getSchema();
    return () -> connection.setSchema(schema);
  }

  public final void restoreCatalog(@Nullable String catalog) throws SQLException {
    connection.setCatalog(catalog);
    if (!Objects.equals(connection.getCatalog(), catalog)) {
      throw new SQLException("The driver cannot go back to having no catalog");
    }
  }

  public void restoreClientInfo(Properties saved) throws SQLException {
    connection.setClientInfo(saved);
  }

  /** Returns whether work begun on the driver's own objects would block every other call. */
  public boolean isBlockedByUnwrappedWork() {
    return false;
  }

  /**
   * Keeps an in-memory database from going with its last connection. Returns what lets it go, or
   * null if there is no need.
   *
   * @param login makes a connection that the pool does not count
   */
  public @Nullable JdbcAction keepData(JdbcCall<Connection> login) throws SQLException {
    DatabaseMetaData metaData = connection.getMetaData();
    return metaData != null
            && GOES_WITH_LAST_CONNECTION.matcher(String.valueOf(metaData.getURL())).find()
        ? login.call()::close
        : null;
  }

  public final void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Returns the first column of each row. */
  public final List<String> strings(String sql) throws SQLException {
    return rows(sql).stream().map(row -> row.get(0)).toList();
  }

  public final List<List<String>> rows(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      return rows(result);
    }
  }

  public final List<List<String>> rows(String sql, List<String> arguments) throws SQLException {
    try (PreparedStatement statement = prepare(sql, arguments);
        ResultSet result = statement.executeQuery()) {
      return rows(result);
    }
  }

  private static List<List<String>> rows(ResultSet result) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      List<String> row = new ArrayList<>();
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
        row.add(result.getString(column));
      }
      rows.add(row);
    }
    return rows;
  }
}
