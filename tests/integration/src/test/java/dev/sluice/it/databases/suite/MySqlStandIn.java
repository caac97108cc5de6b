package dev.sluice.it.databases.suite;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;

/** The URL's real driver and server, under the version and comment of another product. */
public final class MySqlStandIn extends com.mysql.cj.jdbc.NonRegisteringDriver {
  /** The SQL that plain statements have been given since {@link #posingAs}. */
  static final List<String> HEARD = new CopyOnWriteArrayList<>();

  private static volatile String version = "";
  private static volatile String comment = "";

  public MySqlStandIn() throws SQLException {}

  static Class<MySqlStandIn> posingAs(String itsVersion, String itsComment) {
    HEARD.clear();
    version = itsVersion;
    comment = itsComment;
    return MySqlStandIn.class;
  }

  @Override
  public Connection connect(String url, Properties info) throws SQLException {
    return wrap(Connection.class, DriverManager.getConnection(url, info));
  }

  private static <T> T wrap(Class<T> type, Object real) {
    return type.cast(
        Proxy.newProxyInstance(
            MySqlStandIn.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (method.getName().startsWith("execute")) {
                String sql = (String) arguments[0];
                HEARD.add(sql);
                arguments[0] = sql.replace("@@version_comment", "'" + comment + "'");
              }
              try {
                Object result = method.invoke(real, arguments);
                return switch (method.getName()) {
                  case "getDatabaseProductVersion" -> version;
                  case "getMetaData" -> wrap(DatabaseMetaData.class, result);
                  case "createStatement" -> wrap(Statement.class, result);
                  default -> result;
                };
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }
}
