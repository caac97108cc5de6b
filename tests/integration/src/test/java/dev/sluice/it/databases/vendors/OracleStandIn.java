package dev.sluice.it.databases.vendors;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import oracle.jdbc.driver.DatabaseError;

/**
 * H2 in its Oracle mode under Oracle's name. It fails with the exceptions of Oracle's own driver,
 * and like that one, commits as it closes. It runs no PL/SQL. A statement that ends with {@code --
 * then <SQL>} also runs that SQL in its session, as a trigger, function or procedure would.
 */
public final class OracleStandIn implements Driver {
  static final String SCHEME = "jdbc:oracle:standin:";

  /** The SQL that any connection has been given. */
  static final List<String> HEARD = new CopyOnWriteArrayList<>();

  /** {@code update t set fails = 60 -- text} fails with ORA-00060 and that text. */
  private static final Pattern FAILING = Pattern.compile("(?s)update t set fails = (\\d+) -- (.*)");

  /** The condition under which a block raises an error for one of the session's packages. */
  private static final Pattern PACKAGE_CHECK =
      Pattern.compile("(?s)get_package_memory_utilization.* if (.*?) then");

  private static final String NOTHING = "set @nothing = 0";

  /** What each login to a database runs, by the database's name, as a logon trigger would. */
  static final Map<String, String> AT_LOGON = new ConcurrentHashMap<>();

  /** Oracle's views of the session, and a global temporary table. {@code @pkg} is a package's. */
  private static final String SESSION =
      """
      create local temporary table session_context (namespace text, attribute text, "VALUE" text);
      create local temporary table nls_session_parameters (parameter text, "VALUE" text);
      create local temporary table session_roles (role text);
      create local temporary table user_private_temp_tables (table_name text);
      create local temporary table v$parameter (name text, "VALUE" text, ismodified text);
      create local temporary table packages (owner text, name text);
      create local temporary table cart (id int);
      create table if not exists all_users as select 'PUBLIC' username, 'N' oracle_maintained;
      create table if not exists all_tables (owner text, table_name text, duration text)
        as select 'PUBLIC', 'CART', 'SYS$SESSION';
      """
          .replace(" text", " varchar");

  private interface Around {
    Object call(String method, Object[] arguments, Callable<Object> proceed) throws Exception;
  }

  static String h2Url(String name) {
    return "jdbc:h2:mem:" + name + ";MODE=Oracle;DB_CLOSE_DELAY=-1;NON_KEYWORDS=VALUE";
  }

  @Override
  public Connection connect(String url, Properties info) throws SQLException {
    String password = info.getProperty("password", "");
    if (password.startsWith("fails-")) {
      throw failure(Integer.parseInt(password.substring("fails-".length())), "logon denied");
    }
    String database = url.substring(SCHEME.length());
    Connection h2 = DriverManager.getConnection(h2Url(database));
    run(h2, SESSION + AT_LOGON.getOrDefault(database, ""));
    return wrap(
        Connection.class,
        h2,
        (method, arguments, proceed) ->
            switch (method) {
              case "getMetaData" ->
                  wrap(
                      DatabaseMetaData.class,
                      h2.getMetaData(),
                      (name, none, ask) ->
                          name.equals("getDatabaseProductName") ? "Oracle" : ask.call());
              case "createStatement" ->
                  wrap(
                      Statement.class,
                      h2.createStatement(),
                      (name, sql, run) -> onStatement(h2, name, sql, run));
              case "prepareStatement" -> prepare(h2, arguments, proceed);
              case "releaseSavepoint" -> throw new AssertionError("Oracle has no such thing");
              case "close" -> {
                if (!h2.isClosed()) {
                  h2.commit();
                }
                yield proceed.call();
              }
              default -> proceed.call();
            });
  }

  private static Object prepare(Connection h2, Object[] arguments, Callable<Object> proceed)
      throws Exception {
    String sql = (String) arguments[0];
    arguments[0] = translate(sql);
    boolean isSkipped = arguments[0].equals(NOTHING);
    return wrap(
        PreparedStatement.class,
        (PreparedStatement) proceed.call(),
        (method, values, run) -> {
          if (method.startsWith("execute")) {
            imitate(h2, sql);
          }
          return isSkipped && method.equals("setString") ? null : run.call();
        });
  }

  private static Object onStatement(
      Connection h2, String method, Object[] arguments, Callable<Object> proceed) throws Exception {
    if (method.startsWith("execute") && arguments != null) {
      imitate(h2, (String) arguments[0]);
      arguments[0] = translate((String) arguments[0]);
    }
    return proceed.call();
  }

  /** Does what Oracle would do with {@code sql}, and H2 cannot. */
  private static void imitate(Connection h2, String sql) throws SQLException {
    Matcher failing = FAILING.matcher(sql);
    if (failing.matches()) {
      throw failure(Integer.parseInt(failing.group(1)), failing.group(2));
    }
    Matcher packages = PACKAGE_CHECK.matcher(sql);
    if (packages.find()) {
      String condition = packages.group(1).replace("s(i)", "");
      try (Statement statement = h2.createStatement();
          ResultSet found =
              statement.executeQuery(
                  "select name from (select *, 9 kind from packages) where " + condition)) {
        if (found.next()) {
          throw failure(20000, found.getString(1));
        }
      }
    }
    if (sql.contains("dbms_session.modify_package_state(dbms_session.reinitialize)")) {
      run(h2, "set @pkg = null");
    } else if (sql.contains("-- then ")) {
      run(h2, sql.replaceFirst("(?s).*-- then ", ""));
    }
  }

  private static void run(Connection h2, String sql) throws SQLException {
    try (Statement statement = h2.createStatement()) {
      statement.execute(sql);
    }
  }

  private static SQLException failure(int code, String text) {
    return DatabaseError.createSqlException(null, "ORA-%05d: %s".formatted(code, text), code);
  }

  private static String translate(String sql) {
    HEARD.add(sql);
    return FAILING.matcher(sql).matches()
            || sql.matches("(?s)(set transaction|alter session|begin|declare|call)\\s.*")
        ? NOTHING
        : sql.replace("sys_context('userenv', 'sid')", "session_id()")
            .replace("sys_context('userenv', 'current_schema')", "nvl(@schema, 'BANK')")
            .replaceAll("sys_context\\('userenv', ('\\w+')\\)", "$1")
            .replace("sessiontimezone", "nvl(@zone, 'America/New_York')");
  }

  private static <T> T wrap(Class<T> type, T target, Around around) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          try {
            return around.call(method.getName(), arguments, () -> method.invoke(target, arguments));
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return type.cast(
        Proxy.newProxyInstance(
            OracleStandIn.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.startsWith(SCHEME);
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) {
    return new DriverPropertyInfo[0];
  }

  @Override
  public int getMajorVersion() {
    return 1;
  }

  @Override
  public int getMinorVersion() {
    return 0;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() {
    return Logger.getGlobal();
  }
}
