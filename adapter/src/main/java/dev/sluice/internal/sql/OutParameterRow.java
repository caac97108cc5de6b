package dev.sluice.internal.sql;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.CallableStatement;
import java.sql.ParameterMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLFeatureNotSupportedException;
import org.jspecify.annotations.Nullable;

/**
 * Shows a procedure's OUT parameters as a result of one row, so that they are read by the same
 * rules as columns. JDBC has the same getters for both, on interfaces that share no parent.
 */
final class OutParameterRow implements InvocationHandler {
  private final CallableStatement statement;
  private final ParameterMetaData declared;

  /** The parameter's number for each column. */
  private final int[] parameters;

  private int rowsRead;

  private OutParameterRow(
      CallableStatement statement, ParameterMetaData declared, int[] parameters) {
    this.statement = statement;
    this.declared = declared;
    this.parameters = parameters;
  }

  static ResultSet of(CallableStatement statement, ParameterMetaData declared, int[] parameters) {
    return new OutParameterRow(statement, declared, parameters).as(ResultSet.class);
  }

  private <T> T as(Class<T> type) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] args)
      throws Throwable {
    return switch (method.getName()) {
      case "next" -> rowsRead++ == 0;
      case "close" -> null;
      case "isClosed" -> false;
      case "getStatement" -> statement;
      case "getMetaData" -> as(ResultSetMetaData.class);
      case "getColumnCount" -> parameters.length;
      case "getColumnLabel" -> "";
      default ->
          proxy instanceof ResultSet
              ? forward(CallableStatement.class, statement, method, args)
              : forward(ParameterMetaData.class, declared, method, args);
    };
  }

  private <T> @Nullable Object forward(
      Class<T> type, T target, Method method, Object @Nullable [] args) throws Throwable {
    if (args != null && args[0] instanceof Integer column) {
      args[0] = parameters[column - 1];
    }
    try {
      return type.getMethod(
              method.getName().replace("Column", "Parameter"), method.getParameterTypes())
          .invoke(target, args);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    } catch (NoSuchMethodException e) {
      throw new SQLFeatureNotSupportedException("An OUT parameter has no " + method.getName(), e);
    }
  }
}
