package dev.sluice.internal.dialect.mysql;

import dev.sluice.internal.base.DriverReflection;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sends commands through MariaDB Connector/J before the last one is answered. JDBC has no call for
 * that, so this uses the driver's client, as seen in 3.5. With a driver that differs, {@link #of}
 * gives null and its sessions are closed in place of a reset.
 */
final class MariaDbWire {
  /** Answers for the client while it is {@linkplain #intercept intercepted}. */
  interface Interceptor {
    /** Runs a statement's command with the arguments of the client's {@code execute}. */
    List<?> execute(Object[] arguments) throws SQLException;

    /** Hears that the driver is about to send some other command. */
    default void beforeOtherCommand() {}
  }

  final Object resetCommand;

  private final Object connection;
  private final Field clientField;
  private final Object client;
  private final Object standIn;
  private final DriverReflection context;
  private final Constructor<?> query;
  private final Method send;
  private final Method readResults;
  private final Method readResult;
  private final Method readAnswer;
  private final Object noResult;
  private final Method status;
  private final Method warningCount;
  private final Method forgetPrepared;
  private final Field stream;
  private final boolean pipelines;

  private @Nullable Interceptor interceptor;

  private MariaDbWire(DriverReflection driver, Field clientField)
      throws ReflectiveOperationException, SQLException {
    connection = driver.target();
    this.clientField = clientField;
    client = clientField.get(connection);
    DriverReflection own = DriverReflection.of(client);
    ClassLoader loader = driver.type().getClassLoader();
    String messages = "org.mariadb.jdbc.message.";
    Class<?> message = loader.loadClass(messages + "ClientMessage");
    resetCommand = loader.loadClass(messages + "client.ResetPacket").getField("INSTANCE").get(null);
    query = loader.loadClass(messages + "client.QueryPacket").getConstructor(String.class);
    send = own.method("sendQuery", message);
    readAnswer = own.method("readResponse", message);
    Class<?> statement = loader.loadClass("org.mariadb.jdbc.Statement");
    Class<?>[] reading = {
      statement, message, int.class, long.class, int.class, int.class, boolean.class
    };
    readResults = own.method("readResponse", reading);
    readResult = own.method("readPacket", reading);
    noResult =
        Proxy.newProxyInstance(
            loader, new Class<?>[] {readResult.getReturnType()}, (proxy, method, any) -> null);
    stream = Objects.requireNonNull(own.privateField("streamStmt"));
    pipelines = Boolean.FALSE.equals(own.peek("disablePipeline"));
    context = own.then("getContext");
    status = context.method("getServerStatus");
    warningCount = context.method("getWarning");
    forgetPrepared = context.method("resetPrepareCache");
    standIn =
        Proxy.newProxyInstance(loader, new Class<?>[] {clientField.getType()}, this::onClient);
  }

  static @Nullable MariaDbWire of(@Nullable DriverReflection driver) {
    try {
      Field client = driver == null ? null : driver.privateField("client");
      return driver == null || client == null ? null : new MariaDbWire(driver, client);
    } catch (ReflectiveOperationException | SQLException | RuntimeException anotherVersion) {
      return null;
    }
  }

  /** Returns the driver's own client, also while a stand-in has its place in the connection. */
  DriverReflection client() {
    return DriverReflection.of(client);
  }

  /** Returns false where the URL has {@code disablePipeline}, as some proxies need. */
  boolean pipelines() {
    return pipelines;
  }

  Object command(String sql) throws SQLException {
    try {
      return query.newInstance(sql);
    } catch (ReflectiveOperationException e) {
      throw new SQLException(e);
    }
  }

  void send(Object command) throws SQLException {
    DriverReflection.invoke(send, client, command);
  }

  /** Reads the answer to the oldest command that has none, and throws if that has failed. */
  void readAnswer(Object command) throws SQLException {
    DriverReflection.invoke(readAnswer, client, command);
  }

  /** Does the same for a statement's command, with the arguments of {@code execute}. */
  List<?> readResults(Object[] of) throws SQLException {
    return (List<?>)
        DriverReflection.invoke(
            readResults, client, of[1], of[0], of[2], of[3], of[4], of[5], of[6]);
  }

  /** Returns what the client's {@code execute} gives for a statement that has no result. */
  List<?> noResults() {
    return new ArrayList<>(List.of(noResult));
  }

  /** Reads the next result of a statement's command, and keeps no more than so many of its rows. */
  Object readResult(Object[] of, long mostRows) throws SQLException {
    return DriverReflection.invoke(
        readResult, client, of[1], of[0], 0, mostRows, of[4], of[5], false);
  }

  /** Reads the rest of any stream, whose rows would else be taken for the next answer. */
  void finishStream() throws SQLException {
    if (mayBeStreaming()
        && DriverReflection.of(client).peek("streamStmt") instanceof Statement open) {
      DriverReflection.of(open).call("fetchRemaining");
    }
  }

  /** Returns whether the last result may have rows that are still to be read. */
  boolean mayBeStreaming() {
    try {
      return stream.get(client) != null;
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  int status() throws SQLException {
    return (Integer) DriverReflection.invoke(status, context.target());
  }

  boolean hadWarnings() throws SQLException {
    return (Integer) DriverReflection.invoke(warningCount, context.target()) > 0;
  }

  /** Has the driver forget the statements that the server had prepared before its reset. */
  void forgetPrepared() throws SQLException {
    DriverReflection.invoke(forgetPrepared, context.target());
  }

  /** Has {@code next} answer the connection's statements in the client's place. Null ends that. */
  void intercept(@Nullable Interceptor next) {
    interceptor = next;
    try {
      clientField.set(connection, next == null ? client : standIn);
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /** A cancel or an abort comes through here from another thread, and executes nothing. */
  private @Nullable Object onClient(Object proxy, Method method, Object[] arguments)
      throws SQLException {
    Interceptor current = interceptor;
    if (current != null && method.getName().startsWith("execute")) {
      if (method.getName().equals("execute") && arguments.length == 8) {
        return current.execute(arguments);
      }
      current.beforeOtherCommand();
    }
    return DriverReflection.invoke(method, client, arguments);
  }
}
