package dev.sluice.it.databases.crash;

import dev.sluice.it.harness.Lookup;
import jakarta.transaction.TransactionManager;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;

/** Enlists resources that are not Sluice's and store nothing, on any server. */
final class Strangers {
  private Strangers() {}

  static void enlistXaResource() throws Exception {
    enlist(XAResource.class);
  }

  /** WildFly and Open Liberty each know a one-phase resource by an interface of their own. */
  static void enlistLastAgent() throws Exception {
    TransactionManager manager = manager();
    enlist(
        Class.forName(
            manager.getClass().getName().startsWith("com.ibm.")
                ? "com.ibm.tx.jta.OnePhaseXAResource"
                : "org.jboss.tm.LastResource",
            false,
            manager.getClass().getClassLoader()));
  }

  private static void enlist(Class<?> kind) throws Exception {
    Object resource =
        Proxy.newProxyInstance(
            kind == XAResource.class ? Strangers.class.getClassLoader() : kind.getClassLoader(),
            Stream.of(kind, XAResource.class).distinct().toArray(Class<?>[]::new),
            // WildFly and Open Liberty write a resource into their logs.
            (InvocationHandler & Serializable)
                (self, method, arguments) ->
                    switch (method.getName()) {
                      case "equals", "isSameRM" -> self == arguments[0];
                      case "setTransactionTimeout" -> false;
                      case "hashCode", "getTransactionTimeout", "prepare" -> XAResource.XA_OK;
                      case "toString", "getResourceName" -> "a stranger";
                      default -> null;
                    });
    manager().getTransaction().enlistResource((XAResource) resource);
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
