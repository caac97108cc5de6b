package dev.sluice.internal.dialect.postgres;

import dev.sluice.internal.base.DriverReflection;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends several statements through pgjdbc in one round trip, each with its own plan and arguments,
 * and tells how far they got. JDBC has no call for that, so this uses the driver's query executor,
 * as seen in 42.7. With a driver that differs, {@link #of} gives null and statements go one by one.
 */
final class PostgresWire {
  // The executor's flags.
  static final int UNNAMED_PLAN = 1;
  static final int NO_RESULTS = 4;
  static final int CURSOR = 8;
  static final int NO_BEGIN = 16;
  static final int DESCRIBE_ONLY = 32;
  static final int ROWS_AND_STATUS = 64;

  /** One statement as the driver has parsed it, with its arguments. */
  record Part(Object query, Object parameters) {}

  /** What a JDBC statement has asked the executor to run. */
  record Request(Part part, Object handler, int maxRows, int flags) {}

  /** Answers for the executor while it is {@linkplain #intercept intercepted}. */
  interface Interceptor {
    void execute(Request request) throws SQLException;
  }

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Event(int part, Method method, Object[] arguments) {}

  /** The answers to one round trip. */
  static final class Replies {
    private final List<Event> events = new ArrayList<>();
    private final boolean statusEndsPart;

    /** How many parts have succeeded. The one after them has failed, if any has. */
    int completed;

    @Nullable SQLException failure;
    @Nullable SQLWarning warnings;

    private Replies(boolean statusEndsPart) {
      this.statusEndsPart = statusEndsPart;
    }

    /** Gives a JDBC statement the results of a part, as if it had run that by itself. */
    void deliver(int part, Request to) throws SQLException {
      boolean hasRows = false;
      for (Event event : events) {
        if (event.part == part && (!hasRows || (to.flags & ROWS_AND_STATUS) != 0)) {
          hasRows = true;
          DriverReflection.invoke(event.method, to.handler, event.arguments);
        }
      }
    }
  }

  private final Object connection;
  private final Field executorField;
  private final Object executor;
  private final Object standIn;
  private final Object recorder;
  private final Method execute;
  private final Method parse;
  private final Method subqueries;
  private final Method newParameters;
  private final Method copyParameters;
  private final Method closePlan;
  private final Field rowSize;
  private final Constructor<?> compositeQuery;
  private final Constructor<?> compositeParameters;

  /** Other threads read it only to find that it is not theirs. */
  private @Nullable Thread owner;

  private @Nullable Interceptor interceptor;
  private Replies replies = new Replies(false);

  private PostgresWire(DriverReflection driver, Field executorField)
      throws ReflectiveOperationException {
    connection = driver.target();
    this.executorField = executorField;
    executor = executorField.get(connection);
    ClassLoader loader = driver.type().getClassLoader();
    Class<?> executors = executorField.getType();
    Class<?> query = loader.loadClass("org.postgresql.core.Query");
    Class<?> handler = loader.loadClass("org.postgresql.core.ResultHandler");
    Class<?> parameters = loader.loadClass("org.postgresql.core.ParameterList");
    execute =
        executors.getMethod("execute", query, parameters, handler, int.class, int.class, int.class);
    parse = executors.getMethod("createSimpleQuery", String.class);
    subqueries = query.getMethod("getSubqueries");
    newParameters = query.getMethod("createParameterList");
    copyParameters = parameters.getMethod("copy");
    closePlan = query.getMethod("close");
    rowSize =
        loader
            .loadClass("org.postgresql.core.v3.SimpleQuery")
            .getDeclaredField("cachedMaxResultRowSize");
    rowSize.setAccessible(true);
    compositeQuery = composite(loader, "CompositeQuery", "SimpleQuery");
    compositeParameters = composite(loader, "CompositeParameterList", "SimpleParameterList");
    standIn = Proxy.newProxyInstance(loader, new Class<?>[] {executors}, this::onExecutor);
    recorder = Proxy.newProxyInstance(loader, new Class<?>[] {handler}, this::onReply);
  }

  private static Constructor<?> composite(ClassLoader loader, String name, String element)
      throws ReflectiveOperationException {
    String protocol = "org.postgresql.core.v3.";
    Constructor<?> constructor =
        loader
            .loadClass(protocol + name)
            .getDeclaredConstructor(loader.loadClass(protocol + element).arrayType(), int[].class);
    constructor.setAccessible(true);
    return constructor;
  }

  /** The simple protocol and automatic savepoints both change where a failure stops. */
  static @Nullable PostgresWire of(@Nullable DriverReflection driver) {
    try {
      Field executor = driver == null ? null : driver.privateField("queryExecutor");
      return driver == null
              || executor == null
              || !driver.call("getPreferQueryMode").toString().startsWith("EXTENDED")
              || driver.call("getPreferQueryMode").toString().endsWith("FOR_PREPARED")
              || !driver.call("getAutosave").toString().equals("NEVER")
          ? null
          : new PostgresWire(driver, executor);
    } catch (ReflectiveOperationException | SQLException | RuntimeException anotherVersion) {
      return null;
    }
  }

  /** Parses SQL of Sluice's own, which has no parameters. A part keeps its plan between runs. */
  List<Part> parse(String sql) throws SQLException {
    Object whole = DriverReflection.invoke(parse, executor, sql);
    Object[] several = (Object[]) DriverReflection.invoke(subqueries, whole);
    List<Part> parts = new ArrayList<>();
    for (Object query : several == null ? new Object[] {whole} : several) {
      parts.add(new Part(query, DriverReflection.invoke(newParameters, query)));
    }
    return parts;
  }

  /** Has the part parsed anew at its next run. */
  void forgetPlan(Part part) throws SQLException {
    DriverReflection.invoke(closePlan, part.query);
  }

  /** Has {@code next} answer this thread's statements in the executor's place. Null ends that. */
  void intercept(@Nullable Interceptor next) {
    interceptor = next;
    owner = next == null ? null : Thread.currentThread();
    try {
      executorField.set(connection, next == null ? executor : standIn);
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /** Returns what a bound statement would send, and sends nothing. */
  Request capture(PreparedStatement statement) throws SQLException {
    List<Request> captured = new ArrayList<>(1);
    intercept(captured::add);
    try {
      statement.execute();
    } finally {
      intercept(null);
    }
    Request request = captured.get(0);
    // The statement may be bound again before this is sent.
    Object arguments = DriverReflection.invoke(copyParameters, request.part.parameters);
    return new Request(
        new Part(request.part.query, arguments), request.handler, request.maxRows, request.flags);
  }

  /** Gives a statement that was captured the results of its part. */
  void replay(PreparedStatement statement, Replies replies, int part) throws SQLException {
    intercept(request -> replies.deliver(part, request));
    try {
      statement.execute();
    } finally {
      intercept(null);
    }
  }

  /** A cancel comes through here from another thread, and the driver's own queries too. */
  private @Nullable Object onExecutor(Object proxy, Method method, Object[] arguments)
      throws SQLException {
    Interceptor current = interceptor;
    if (current != null
        && owner == Thread.currentThread()
        && method.getName().equals("execute")
        && arguments[1] != null
        && ((int) arguments[5] & DESCRIBE_ONLY) == 0) {
      Part part = new Part(arguments[0], arguments[1]);
      if (DriverReflection.invoke(subqueries, part.query) != null) {
        throw new SQLException("the driver takes this text for several statements.", "42601");
      }
      current.execute(new Request(part, arguments[2], (int) arguments[3], (int) arguments[5]));
      return null;
    }
    return DriverReflection.invoke(method, executor, arguments);
  }

  /** Runs the parts in order, up to the first that fails. */
  Replies send(List<Part> parts, int maxRows, int flags) throws SQLException {
    Object[] queries = array(compositeQuery, parts.size());
    Object[] parameters = array(compositeParameters, parts.size());
    for (int i = 0; i < queries.length; i++) {
      queries[i] = parts.get(i).query;
      parameters[i] = parts.get(i).parameters;
    }
    // The offsets serve only to bind arguments, which has happened.
    int[] offsets = new int[queries.length];
    Replies answers = new Replies((flags & ROWS_AND_STATUS) != 0);
    replies = answers;
    try {
      // Ahead of a query whose rows may be wide, the driver would wait for the answers so far.
      setRowSize(queries, 0);
      DriverReflection.invoke(
          execute,
          executor,
          compositeQuery.newInstance(queries, offsets),
          compositeParameters.newInstance(parameters, offsets),
          recorder,
          answers.statusEndsPart ? 0 : maxRows,
          0,
          flags & ~(NO_RESULTS | CURSOR));
      return answers;
    } catch (ReflectiveOperationException e) {
      throw new SQLException(e);
    } finally {
      // So that an idle connection holds no rows.
      replies = new Replies(false);
      setRowSize(queries, null);
    }
  }

  private void setRowSize(Object[] queries, @Nullable Integer bytes) {
    try {
      for (Object query : queries) {
        rowSize.set(query, bytes);
      }
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private static Object[] array(Constructor<?> composite, int length) {
    return (Object[])
        java.lang.reflect.Array.newInstance(
            composite.getParameterTypes()[0].getComponentType(), length);
  }

  private @Nullable Object onReply(Object proxy, Method method, Object[] arguments) {
    Replies into = replies;
    switch (method.getName()) {
      case "handleResultRows", "handleCommandStatus" -> {
        if (into.failure == null) {
          into.events.add(new Event(into.completed, method, arguments));
          into.completed += into.statusEndsPart && method.getName().endsWith("Rows") ? 0 : 1;
        }
      }
      case "handleWarning" -> {
        SQLWarning warning = (SQLWarning) arguments[0];
        warning.setNextWarning(into.warnings);
        into.warnings = warning;
      }
      case "handleError" ->
          into.failure = into.failure != null ? into.failure : (SQLException) arguments[0];
      case "getException" -> {
        return into.failure;
      }
      default -> {}
    }
    return null;
  }
}
