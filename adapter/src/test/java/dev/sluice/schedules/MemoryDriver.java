package dev.sluice.schedules;

import dev.sluice.ra.FakeXaDataSource;
import dev.sluice.schedules.MemoryDatabase.Session;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverPropertyInfo;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Properties;
import javax.sql.XAConnection;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** The JDBC and XA driver of {@link MemoryDatabase}. Each statement stores its one parameter. */
public final class MemoryDriver extends FakeXaDataSource implements Driver {
  /** Static, since the adapter makes its driver from a class name. */
  private static volatile MemoryDatabase database;

  static void leadTo(MemoryDatabase next) {
    database = next;
  }

  private static <T> T proxy(Class<T> type, Handler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            MemoryDriver.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  @Override
  public Connection connect(String url, Properties info) {
    return proxy(Connection.class, new Connections(database.logIn()));
  }

  @Override
  public XAConnection getXAConnection() {
    return proxy(XAConnection.class, new Connections(database.logIn()));
  }

  @Override
  public XAConnection getXAConnection(String user, String password) {
    return getXAConnection();
  }

  public void setUrl(String unused) {}

  @Override
  public boolean acceptsURL(String url) {
    return true;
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

  private static Object unmodelled(Method method) {
    throw new AssertionError("MemoryDriver does not model " + method);
  }

  private interface Handler extends InvocationHandler {
    Object call(Method method, Object[] args) throws Exception;

    @Override
    default Object invoke(Object self, Method method, Object[] args) throws Exception {
      return switch (method.getName()) {
        case "equals" -> self == args[0];
        case "hashCode" -> 0;
        case "toString" -> getClass().getSimpleName();
        default -> call(method, args);
      };
    }
  }

  private record Connections(Session session) implements Handler {
    @Override
    public Object call(Method method, Object[] args) throws SQLException {
      switch (method.getName()) {
        case "beginRequest" -> session.beginRequest();
        case "endRequest" -> session.endRequest();
        case "setAutoCommit" -> session.setAutoCommit((Boolean) args[0]);
        case "setHoldability" -> session.setHoldability((Integer) args[0]);
        case "commit" -> session.end(true);
        case "rollback" -> session.end(false);
        case "close" -> session.close();
        case "abort" -> session.abort();
        case "clearWarnings", "setNetworkTimeout" -> {}
        default -> {
          return answer(method);
        }
      }
      return null;
    }

    private Object answer(Method method) throws SQLException {
      return switch (method.getName()) {
        case "getAutoCommit" -> session.getAutoCommit();
        case "getHoldability" -> session.getHoldability();
        case "isClosed" -> session.isClosed();
        case "isValid" -> !session.isClosed();
        case "isReadOnly" -> false;
        case "unwrap" -> null;
        case "getNetworkTimeout", "getTransactionIsolation" -> 0;
        case "getMetaData" -> proxy(method.getReturnType(), new MetaData());
        case "prepareStatement" -> proxy(PreparedStatement.class, new Statements(session));
        case "getConnection" -> proxy(Connection.class, this);
        case "getXAResource" -> proxy(XAResource.class, new Branches(session));
        default -> unmodelled(method);
      };
    }
  }

  private static final class MetaData implements Handler {
    @Override
    public Object call(Method method, Object[] args) {
      return switch (method.getName()) {
        case "getDatabaseProductName", "getDriverName" -> "Memory";
        case "getURL" -> "jdbc:memory:";
        case "supportsSavepoints", "dataDefinitionCausesTransactionCommit" -> false;
        default -> unmodelled(method);
      };
    }
  }

  private static final class Statements implements Handler {
    private final Session session;
    private String name;

    Statements(Session session) {
      this.session = session;
    }

    @Override
    public Object call(Method method, Object[] args) throws SQLException {
      switch (method.getName()) {
        case "setString" -> name = (String) args[1];
        case "cancel" -> session.cancel();
        case "clearParameters", "clearWarnings", "close" -> {}
        case "execute" -> {
          session.beginWrite();
          session.endWrite(name);
          return false;
        }
        case "getFetchSize" -> {
          return 0;
        }
        case "getUpdateCount" -> {
          return 1;
        }
        default -> unmodelled(method);
      }
      return null;
    }
  }

  private record Branches(Session session) implements Handler {
    @Override
    public Object call(Method method, Object[] args) throws XAException {
      try {
        switch (method.getName()) {
          case "start" -> session.start((Xid) args[0]);
          case "end" -> {}
          case "commit" -> session.finish((Xid) args[0], true);
          case "rollback" -> session.finish((Xid) args[0], false);
          case "prepare" -> {
            session.prepare((Xid) args[0]);
            return XAResource.XA_OK;
          }
          case "recover" -> {
            return session.recover();
          }
          default -> unmodelled(method);
        }
        return null;
      } catch (SQLException e) {
        throw (XAException) new XAException(XAException.XAER_RMFAIL).initCause(e);
      }
    }
  }
}
