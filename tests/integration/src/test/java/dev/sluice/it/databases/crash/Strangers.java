package dev.sluice.it.databases.crash;

import dev.sluice.it.harness.Lookup;
import jakarta.transaction.TransactionManager;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;

/** Enlists resources that are not Sluice's and store nothing, on any server. */
final class Strangers {
  private Strangers() {}

  /** It is serializable, since WildFly writes a resource into its log. */
  private record Answers() implements InvocationHandler, Serializable {
    @Override
    public Object invoke(Object self, Method method, Object[] arguments) {
      return switch (method.getName()) {
        case "equals", "isSameRM" -> self == arguments[0];
        case "setTransactionTimeout" -> false;
        case "hashCode", "getTransactionTimeout", "prepare" -> XAResource.XA_OK;
        case "toString", "getResourceName" -> "a stranger";
        default -> null;
      };
    }
  }

  static void enlistXaResource() throws Exception {
    enlist(XAResource.class);
  }

  /** WildFly and Open Liberty each know a one-phase resource by an interface of their own. */
  static void enlistLastAgent() throws Exception {
    TransactionManager manager = manager();
    enlist(
        Class.forName(
            isLibertys(manager) ? "com.ibm.tx.jta.OnePhaseXAResource" : "org.jboss.tm.LastResource",
            false,
            manager.getClass().getClassLoader()));
  }

  private static void enlist(Class<?> kind) throws Exception {
    Object resource =
        Proxy.newProxyInstance(
            kind == XAResource.class ? Strangers.class.getClassLoader() : kind.getClassLoader(),
            Stream.of(kind, XAResource.class).distinct().toArray(Class<?>[]::new),
            new Answers());
    TransactionManager manager = manager();
    if (kind == XAResource.class && isLibertys(manager)) {
      // Liberty cannot read an application's class back from its log, so it gets a name instead.
      Class<?> api =
          Class.forName(
              "com.ibm.tx.jta.ExtendedTransactionManager",
              false,
              manager.getClass().getClassLoader());
      Object id =
          api.getMethod("registerResourceInfo", String.class, Serializable.class)
              .invoke(manager, "(name=stranger)", "stranger");
      api.getMethod("enlist", XAResource.class, int.class).invoke(manager, resource, id);
    } else {
      manager.getTransaction().enlistResource((XAResource) resource);
    }
  }

  private static boolean isLibertys(TransactionManager manager) {
    return manager.getClass().getName().startsWith("com.ibm.");
  }

  private static TransactionManager manager() throws ReflectiveOperationException {
    for (String name : List.of("java:appserver", "java:jboss")) {
      try {
        return Lookup.named(name + "/TransactionManager", TransactionManager.class);
      } catch (IllegalStateException anotherServer) {
        // The next name may be this server's.
      }
    }
    return (TransactionManager)
        Class.forName("com.ibm.tx.jta.TransactionManagerFactory")
            .getMethod("getTransactionManager")
            .invoke(null);
  }
}
