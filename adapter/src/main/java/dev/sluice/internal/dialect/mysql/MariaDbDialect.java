package dev.sluice.internal.dialect.mysql;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.dialect.LoginRecipe;
import dev.sluice.internal.dialect.Pipelining;
import dev.sluice.internal.dialect.Product;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.dialect.RidingReset;
import dev.sluice.internal.values.ZoneCache;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** MariaDB Connector/J. */
public final class MariaDbDialect extends MySqlFamily {
  /** The bit of the server's status that says that a transaction is open. */
  private static final int IN_TRANSACTION = 1;

  public static final Product PRODUCT =
      new FamilyProduct(
          "jdbc:mariadb:", "MariaDB", "org.mariadb.jdbc.MariaDbDataSource", MariaDbDialect::new) {
        @Override
        public boolean isBehind(DatabaseMetaData metaData) throws SQLException {
          return String.valueOf(metaData.getDriverName()).startsWith("MariaDB");
        }

        @Override
        protected void prepare(LoginRecipe login) throws SQLException {
          login.refuseLoginBeforeHost("This driver takes no login before the host.");
          login.offer("connectTimeout", login.timeoutMillis());
          login.offer("connectionAttributes", "program_name:" + login.poolName());
        }

        @Override
        protected Map<String, String> xaProperties(String url, Map<String, String> properties) {
          return asQuery(url, properties, text -> text);
        }
      };

  private final @Nullable MariaDbWire wire;

  /** The driver's options, unless a wrapper hides them. */
  private final @Nullable DriverReflection options;

  private final boolean preparesOnServer;

  private MariaDbDialect(Connection connection, ZoneCache zones) throws SQLException {
    super(connection, zones);
    add(Quirk.WRITES_NEED_EXECUTE, Quirk.KEYS_OVERFLOW);
    use(new DriverCancels());
    use(new DriverResults());
    DriverReflection driver = DriverReflection.of(connection, "org.mariadb.jdbc.Connection");
    wire = MariaDbWire.of(driver);
    options = driver == null ? null : driver.then("getContext").then("getConf");
    preparesOnServer = options == null || (Boolean) options.call("useServerPrepStmts");
  }

  /** The server cannot prepare a compound statement with parameters. */
  @Override
  @Nullable Pipelining newPipelining(String sqlMode) throws SQLException {
    if (preparesOnServer) {
      return null;
    } else if (isMariaDbServer && wire != null && wire.pipelines() && !sqlMode.contains("ORACLE")) {
      return new CompoundPipelining(this, wire);
    }
    return null;
  }

  /** On its own server, the driver sends a batch of inserts by the bulk protocol. */
  @Override
  public boolean insertsRowsTogether() {
    return !isMariaDbServer && super.insertsRowsTogether();
  }

  @Override
  public boolean isFatal(SQLException e) {
    // With a failover mode in its URL, the driver says so when it has logged in again by itself.
    return super.isFatal(e) || Failures.hasState(e, "25S03") || isOutOfStep(e);
  }

  /**
   * The driver sends a command, and then reads the rest of any open stream. If that fails it leaves
   * the command's answer unread, and gives it to the next. Only the stack shows that, as seen in
   * 3.5.
   */
  private static boolean isOutOfStep(@Nullable Throwable failure) {
    return failure != null
        && (Arrays.stream(failure.getStackTrace())
                .dropWhile(frame -> !frame.getMethodName().equals("fetchRemaining"))
                .anyMatch(frame -> frame.getClassName().startsWith("org.mariadb.jdbc.client.impl."))
            || isOutOfStep(failure.getCause()));
  }

  /** The driver takes the flag as a hint. */
  @Override
  boolean enforcesReadOnlyFlag() {
    return false;
  }

  /** The driver goes by the status in each answer. */
  @Override
  void noteAutoCommit(boolean on) {}

  @Override
  Optional<Boolean> isInRawTransaction() throws SQLException {
    if (wire == null) {
      return connection.getAutoCommit() ? Optional.empty() : Optional.of(true);
    }
    // After any failure the driver's own flag claims a transaction, until a statement succeeds.
    boolean autoCommits = strings("select @@autocommit + 0").equals(List.of("1"));
    return Optional.of(!autoCommits || (wire.status() & IN_TRANSACTION) != 0);
  }

  @Override
  @Nullable SQLWarning lastWarnings() throws SQLException {
    return connection.getWarnings();
  }

  @Override
  boolean reportsChangedState() throws SQLException {
    return wire != null && (wire.status() & STATE_CHANGED) != 0;
  }

  @Override
  String driversLoginSql() throws SQLException {
    return options == null
        ? ""
        : "set %s;\n%s"
            .formatted(
                Objects.toString(options.call("sessionVariables"), "").replace(';', ','),
                Objects.toString(options.call("initSql"), ""));
  }

  @Override
  boolean preparesOnServer() {
    return preparesOnServer;
  }

  @Override
  boolean canReset() {
    return wire != null;
  }

  @Override
  void resetAndRun(List<String> statements) throws SQLException {
    MariaDbWire open = Objects.requireNonNull(wire);
    List<Object> commands = new ArrayList<>(List.of(open.resetCommand));
    for (String sql : statements) {
      commands.add(open.command(sql));
    }
    for (int i = 0; open.pipelines() && i < commands.size(); i++) {
      open.send(commands.get(i));
    }
    for (Object command : commands) {
      if (!open.pipelines()) {
        open.send(command);
      }
      open.readAnswer(command);
    }
    open.forgetPrepared();
  }

  /** A statement that the server has prepared would be gone before its rows are read. */
  @Override
  @Nullable RidingReset newRidingReset(MySqlReset of) {
    return wire == null || !wire.pipelines() || preparesOnServer
        ? null
        : new MariaDbRidingReset(wire, of);
  }

  /** The driver only ever adds to the client info, and gives out its own copy of it. */
  @Override
  public void restoreClientInfo(Properties saved) throws SQLException {
    connection.getClientInfo().clear();
    super.restoreClientInfo(saved);
  }

  private final class DriverCancels extends Cancels {
    DriverCancels() {
      super("70100");
    }

    /**
     * The driver's abort first logs in to kill the query. Only a private field has the socket, as
     * seen in 3.5. In a version that differs, the cut takes as long as that login.
     */
    @Override
    public void sever() throws SQLException {
      if (wire != null && wire.client().peek("socket") instanceof Socket socket) {
        try {
          socket.close();
        } catch (IOException e) {
          throw new SQLException(e);
        }
      } else {
        abort();
      }
    }
  }

  private final class DriverResults extends Results {
    @Override
    public void finishStreams() throws SQLException {
      execute("do 0");
    }

    @Override
    public boolean isStillSending(Statement statement) throws SQLException {
      ResultSet rows = statement.getFetchSize() == 0 ? null : statement.getResultSet();
      return rows != null && !(Boolean) DriverReflection.of(rows).call("loaded");
    }
  }
}
