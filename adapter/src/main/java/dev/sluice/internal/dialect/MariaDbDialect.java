package dev.sluice.internal.dialect;

import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.Vendor;
import dev.sluice.internal.values.ZoneCache;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** MariaDB Connector/J. */
final class MariaDbDialect extends MySqlFamily {
  static final Product PRODUCT =
      new FamilyProduct(
          "jdbc:mariadb:", "MariaDB", "org.mariadb.jdbc.MariaDbDataSource", MariaDbDialect::new) {
        @Override
        boolean isBehind(DatabaseMetaData metaData) throws SQLException {
          return String.valueOf(metaData.getDriverName()).startsWith("MariaDB");
        }

        @Override
        void prepare(LoginRecipe login) throws SQLException {
          login.refuseLoginBeforeHost("This driver takes no login before the host.");
          login.offer("connectTimeout", login.timeoutMillis());
          login.offer("connectionAttributes", "program_name:" + login.poolName());
        }

        @Override
        Map<String, String> xaProperties(String url, Map<String, String> properties) {
          return asQuery(url, properties, text -> text);
        }
      };

  private final @Nullable Vendor driver;

  private final ResultRules results =
      new Results() {
        @Override
        public void finishStreams() throws SQLException {
          execute("do 0");
        }

        @Override
        public boolean runsWriteAsQuery() {
          return true;
        }

        @Override
        public boolean isStillSending(Statement statement) throws SQLException {
          ResultSet rows = statement.getFetchSize() == 0 ? null : statement.getResultSet();
          return rows != null && !(Boolean) Vendor.of(rows).call("loaded");
        }
      };

  private MariaDbDialect(Connection connection, ZoneCache zones) throws SQLException {
    super(connection, zones, "");
    driver = isMariaDbServer ? Vendor.of(connection, "org.mariadb.jdbc.Connection") : null;
  }

  @Override
  public ResultRules results() {
    return results;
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

  /**
   * The driver's abort first logs in to kill the query. Only a private field has the socket, as
   * seen in 3.5. In a version that differs, the cut takes as long as that login.
   */
  @Override
  public void sever() throws SQLException {
    Vendor own = Vendor.of(connection, "org.mariadb.jdbc.Connection");
    if (own != null && own.then("getClient").peek("socket") instanceof Socket socket) {
      try {
        socket.close();
      } catch (IOException e) {
        throw new SQLException(e);
      }
    } else {
      abort();
    }
  }

  @Override
  public String queryTimeoutState() {
    return "70100";
  }

  /**
   * It sees no transaction where only tables without any were written, and would hear no warning.
   */
  @Override
  public void beforeRollback() throws SQLException {
    execute("rollback");
  }

  @Override
  boolean warnedOfIncompleteRollback() throws SQLException {
    for (SQLWarning each = connection.getWarnings(); each != null; each = each.getNextWarning()) {
      if (each.getErrorCode() == INCOMPLETE_ROLLBACK) {
        return true;
      }
    }
    return false;
  }

  @Override
  public Optional<Boolean> isInRawTransaction() throws SQLException {
    // After any failure, the driver's own flag claims a transaction.
    return isMariaDbServer
        ? Optional.of(strings("select @@in_transaction or not @@autocommit").equals(List.of("1")))
        : super.isInRawTransaction();
  }

  /**
   * Sends all in one round trip, through the driver's own client as seen in 3.5. A version that
   * differs throws, and its session is closed.
   */
  @Override
  boolean resetAndRun(List<String> statements) throws SQLException {
    if (driver == null) {
      return false;
    }
    try {
      ClassLoader loader = driver.type().getClassLoader();
      String messages = "org.mariadb.jdbc.message.";
      Class<?> message = loader.loadClass(messages + "ClientMessage");
      Object[] pipeline =
          (Object[]) java.lang.reflect.Array.newInstance(message, statements.size() + 1);
      pipeline[0] =
          loader.loadClass(messages + "client.ResetPacket").getField("INSTANCE").get(null);
      Constructor<?> query =
          loader.loadClass(messages + "client.QueryPacket").getConstructor(String.class);
      for (int i = 1; i < pipeline.length; i++) {
        pipeline[i] = query.newInstance(statements.get(i - 1));
      }
      Vendor client = driver.then("getClient");
      Method send =
          client.method(
              "executePipeline",
              pipeline.getClass(),
              loader.loadClass("org.mariadb.jdbc.Statement"),
              int.class,
              long.class,
              int.class,
              int.class,
              boolean.class,
              boolean.class);
      send.invoke(
          client.target(),
          pipeline,
          null,
          0,
          0L,
          ResultSet.CONCUR_READ_ONLY,
          ResultSet.TYPE_FORWARD_ONLY,
          false,
          false);
      client.then("getContext").call("resetPrepareCache");
      return true;
    } catch (ReflectiveOperationException e) {
      throw new SQLException("The session could not be reset", e);
    }
  }

  /** The driver only ever adds to it, and gives out its own. */
  @Override
  public void restoreClientInfo(Properties saved) throws SQLException {
    connection.getClientInfo().clear();
    super.restoreClientInfo(saved);
  }
}
