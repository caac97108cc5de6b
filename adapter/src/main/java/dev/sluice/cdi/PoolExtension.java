package dev.sluice.cdi;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.internal.server.ApplicationDescriptors;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessInjectionPoint;
import java.lang.annotation.Annotation;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.naming.InitialContext;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * Gives an application one bean for each pool that it names with {@link FromPool}. Where a server
 * does not find it in the adapter, the application names this class in {@code
 * META-INF/services/jakarta.enterprise.inject.spi.Extension}.
 */
public class PoolExtension implements Extension {
  private final Set<FromPool> pools = ConcurrentHashMap.newKeySet();

  /** The names that are injected directly, and not through an {@code Instance} or a provider. */
  private final Set<String> required = ConcurrentHashMap.newKeySet();

  /** Called by the container. */
  public PoolExtension() {}

  void collect(@Observes ProcessInjectionPoint<?, ?> event) {
    for (Annotation qualifier : event.getInjectionPoint().getQualifiers()) {
      if (qualifier instanceof FromPool pool) {
        pools.add(pool);
        if (event.getInjectionPoint().getType() instanceof Class) {
          required.add(pool.value());
        }
      }
    }
  }

  /** The beans are dependent, since a name such as {@code java:comp/env/x} is a component's own. */
  void addBeans(@Observes AfterBeanDiscovery event) {
    for (FromPool pool : pools) {
      event
          .<Database>addBean()
          .id(FromPool.class.getName() + ":" + pool.value())
          .addTransitiveTypeClosure(Database.class)
          .qualifiers(pool, Any.Literal.INSTANCE)
          .createWith(context -> lookUp(pool.value()));
    }
  }

  /** Fails the deployment for a name that is sure to be no pool's. Any other is left to its use. */
  @SuppressWarnings("BanJNDI") // The name is a constant.
  void checkNames(@Observes AfterDeploymentValidation event) {
    Set<String> declared;
    try {
      declared =
          required.isEmpty()
              ? null
              : ApplicationDescriptors.declaredNames(
                  this, InitialContext.doLookup("java:app/AppName"));
    } catch (NamingException hasNoNamesYet) {
      return;
    }
    if (declared != null) {
      for (String name : required) {
        try {
          check(name, declared);
        } catch (DatabaseException e) {
          event.addDeploymentProblem(e);
        }
      }
    }
  }

  private static void check(String name, Set<String> declared) {
    // In a web module, java:comp and java:module are one.
    if (declared.stream().anyMatch(each -> inModule(each).equals(inModule(name)))) {
      return;
    } else if (name.matches("java:(app|module|comp)/.*")) {
      throw failure(name, "the application declares no such name, only " + declared, null);
    }
    try {
      lookUp(name);
    } catch (DatabaseException e) {
      // A pool that is there may still fail to start, and recover later.
      if (e.getCause() == null
          || Stream.iterate(e, Objects::nonNull, Throwable::getCause)
              .limit(16)
              .anyMatch(NameNotFoundException.class::isInstance)) {
        throw e;
      }
    }
  }

  private static String inModule(String name) {
    return name.replace("java:comp/", "java:module/");
  }

  @SuppressWarnings("BanJNDI") // The name is a constant in the application's code.
  private static Database lookUp(String name) {
    Object found;
    try {
      found = InitialContext.doLookup(name);
    } catch (NamingException e) {
      throw failure(name, "the server has no pool under that JNDI name", e);
    }
    if (found instanceof Database database) {
      return database;
    }
    throw failure(
        name,
        "that JNDI name belongs to %s, which is no Sluice pool"
            .formatted(found == null ? "null" : "a " + found.getClass().getName()),
        null);
  }

  private static DatabaseException failure(String name, String problem, @Nullable Exception cause) {
    return new DatabaseException(
        "Sluice cannot inject @FromPool(\"%s\"): %s. Give the whole name of a ConnectionFactoryDefinition or connector resource, such as java:app/jdbc/bank."
            .formatted(name, problem),
        null,
        cause,
        false);
  }
}
