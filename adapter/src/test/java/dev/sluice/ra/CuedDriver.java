package dev.sluice.ra;

import java.io.PrintWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Logger;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import javax.transaction.xa.XAResource;
import org.h2.Driver;

/** H2 under a name that Sluice does not know, with methods that a test can replace by name. */
public final class CuedDriver extends Driver {
  /** For {@code connect}, which runs first, and the methods of a connection or its XA resource. */
  static final Map<String, Callable<Object>> CUES = new ConcurrentHashMap<>();

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    try {
      CUES.getOrDefault("connect", () -> null).call();
    } catch (Exception e) {
      throw new SQLException(e);
    }
    Connection h2 = super.connect(url, properties);
    DatabaseMetaData other =
        cued(
            DatabaseMetaData.class,
            h2.getMetaData(),
            Map.of("getDatabaseProductName", () -> "Other"));
    return cued(
        Connection.class, cued(Connection.class, h2, Map.of("getMetaData", () -> other)), CUES);
  }

  private static <T> T cued(Class<T> type, Object real, Map<String, Callable<Object>> cues) {
    return type.cast(
        Proxy.newProxyInstance(
            CuedDriver.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, args) -> {
              Callable<Object> cue = cues.get(method.getName());
              try {
                return cue != null ? cue.call() : real == null ? null : method.invoke(real, args);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  /** Its XA resource does nothing that it is not cued to. */
  public static class Xa implements XADataSource {
    private String url;

    public void setUrl(String url) {
      this.url = url;
    }

    @Override
    public XAConnection getXAConnection() throws SQLException {
      throw new SQLFeatureNotSupportedException();
    }

    @Override
    public XAConnection getXAConnection(String user, String password) throws SQLException {
      Connection connection =
          new CuedDriver()
              .connect(url + ";USER=" + user + ";PASSWORD=" + password, new Properties());
      return cued(
          XAConnection.class,
          null,
          Map.of(
              "getConnection", () -> connection,
              "getXAResource", () -> cued(XAResource.class, null, CUES),
              "close",
                  () -> {
                    connection.close();
                    return null;
                  }));
    }

    @Override
    public PrintWriter getLogWriter() {
      return null;
    }

    @Override
    public void setLogWriter(PrintWriter unused) {}

    @Override
    public int getLoginTimeout() {
      return 0;
    }

    @Override
    public void setLoginTimeout(int unused) {}

    @Override
    public Logger getParentLogger() {
      return null;
    }
  }
}
