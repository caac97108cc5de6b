package dev.sluice.internal.server.glassfish;

import dev.sluice.internal.server.Internals;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The connector runtime of GlassFish and Payara, by reflection: they promise none of it. */
public final class GlassFishRuntime {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  private final Object registry;

  /** The server's {@code ConnectorRuntime}. */
  final Object runtime;

  private final Object invocations;
  private final Map<?, ?> factories;
  private final Field maxPoolSize;
  private final Field maxWaitTime;
  private final MethodHandle factoryOf;
  private final MethodHandle poolManager;
  private final MethodHandle poolOf;
  private final MethodHandle threadsTransaction;
  private final MethodHandle invocation;
  private final MethodHandle instanceOf;
  private final MethodHandle tableKeyOf;
  private final MethodHandle transactionOf;
  private final MethodHandle setTransaction;

  private GlassFishRuntime(ClassLoader loader) throws ReflectiveOperationException {
    Class<?> runtimeClass = loader.loadClass("com.sun.enterprise.connectors.ConnectorRuntime");
    Class<?> registryClass = loader.loadClass("com.sun.enterprise.connectors.ConnectorRegistry");
    Class<?> poolClass = loader.loadClass("com.sun.enterprise.resource.pool.ConnectionPool");
    Class<?> invocationClass = loader.loadClass("org.glassfish.api.invocation.ComponentInvocation");
    runtime = runtimeClass.getMethod("getRuntime").invoke(null);
    registry = registryClass.getMethod("getInstance").invoke(null);
    factories = (Map<?, ?>) field(registryClass, "factories").get(registry);
    maxPoolSize = field(poolClass, "maxPoolSize");
    maxWaitTime = field(poolClass, "maxWaitTime");
    factoryOf = handle(registryClass, "getManagedConnectionFactory", 1);
    poolManager = handle(runtimeClass, "getPoolManager", 0);
    poolOf = handle(runtimeClass.getMethod("getPoolManager").getReturnType(), "getPool", 1);
    threadsTransaction = handle(runtimeClass, "getTransaction", 0);
    Method manager = runtimeClass.getMethod("getInvocationManager");
    invocations = manager.invoke(runtime);
    invocation = handle(manager.getReturnType(), "getCurrentInvocation", 0);
    instanceOf = handle(invocationClass, "getInstance", 0);
    tableKeyOf = handle(invocationClass, "getResourceTableKey", 0);
    transactionOf = handle(invocationClass, "getTransaction", 0);
    setTransaction = handle(invocationClass, "setTransaction", 1);
  }

  /** Returns null if anything is not as Sluice knows it. */
  public static @Nullable GlassFishRuntime find(ClassLoader servers) {
    try {
      return new GlassFishRuntime(servers);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      LOG.log(
          Level.WARNING,
          "Sluice does not know this version of the server. Redeploy an application after you change its pool's properties.",
          e);
      return null;
    }
  }

  private static Field field(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static MethodHandle handle(Class<?> type, String name, int parameters)
      throws ReflectiveOperationException {
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == parameters) {
        return MethodHandles.publicLookup()
            .unreflect(method)
            .asType(MethodType.genericMethodType(parameters + 1));
      }
    }
    throw new NoSuchMethodException(type.getName() + "." + name);
  }

  private static @Nullable Object call(MethodHandle method, Object target) {
    try {
      return (Object) method.invokeExact(target);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static @Nullable Object call(
      MethodHandle method, @Nullable Object target, @Nullable Object argument) {
    try {
      return (Object) method.invokeExact(target, argument);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static RuntimeException unchecked(Throwable e) {
    if (e instanceof Error error) {
      throw error;
    }
    return e instanceof RuntimeException own ? own : new IllegalStateException(e);
  }

  /** Returns the name that the resource was looked up by, or the empty string. */
  static String jndiName(ConnectionManager manager) {
    try {
      return String.valueOf(manager.getClass().getMethod("getJndiName").invoke(manager));
    } catch (ReflectiveOperationException e) {
      return "";
    }
  }

  @Nullable Object invocation() {
    return call(invocation, invocations);
  }

  /** Returns what the server keeps the running component's handles under, if anything. */
  @Nullable Object component() {
    Object current = invocation();
    Object instance = current == null ? null : call(instanceOf, current);
    Object key = current == null || instance == null ? null : call(tableKeyOf, current);
    return key != null ? key : instance;
  }

  @Nullable Object transactionOf(Object running) {
    return call(transactionOf, running);
  }

  void setTransaction(Object running, @Nullable Object transaction) {
    call(setTransaction, running, transaction);
  }

  @Nullable Object threadsTransaction() {
    return call(threadsTransaction, runtime);
  }

  /** Returns the server's {@code PoolInfo} for the pool that {@code factory} serves. */
  @Nullable Object poolOf(ManagedConnectionFactory factory) {
    for (Object pool : factories.keySet().toArray()) {
      if (call(factoryOf, registry, pool) == factory) {
        return pool;
      }
    }
    return null;
  }

  @Nullable ManagedConnectionFactory factoryOf(Object poolInfo) {
    return (ManagedConnectionFactory) call(factoryOf, registry, poolInfo);
  }

  /** Returns null while the adapter, the resource or its pool is not deployed. */
  @Nullable ManagedConnectionFactory factoryBehind(ConnectionManager manager) {
    Object poolInfo = Internals.field(manager, "poolInfo");
    Object adapter = Internals.get(manager, "getRarName");
    if (factoryOf(poolInfo) == null
        && Internals.call(registry, "getConnectorApplication", adapter) != null) {
      Object resource = Internals.field(manager, "resourceInfo");
      try {
        // The server makes a pool at its first lookup.
        Internals.call(runtime, "lookupNonTxResource", resource, false);
      } catch (IllegalStateException noSuchResource) {
        return null;
      }
    }
    return factoryOf(poolInfo);
  }

  boolean isMicro() {
    return Internals.get(Internals.get(runtime, "getServerEnvironment"), "getRuntimeType")
        .toString()
        .equals("MICRO");
  }

  /** Returns null while the server rebuilds the pool. */
  @Nullable Object metaDataOf(Object poolInfo) {
    return Internals.call(registry, "getPoolMetaData", poolInfo);
  }

  int maxSizeOf(Object poolInfo) {
    return read(maxPoolSize, poolInfo);
  }

  int maxWaitMillisOf(Object poolInfo) {
    return read(maxWaitTime, poolInfo);
  }

  private int read(Field field, Object poolInfo) {
    Object pool = call(poolOf, call(poolManager, runtime), poolInfo);
    try {
      return field.getDeclaringClass().isInstance(pool) ? field.getInt(pool) : 0;
    } catch (IllegalAccessException e) {
      return 0;
    }
  }
}
