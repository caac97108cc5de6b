package dev.sluice.internal.server.glassfish;

import static dev.sluice.internal.server.Internals.call;
import static dev.sluice.internal.server.Internals.field;
import static dev.sluice.internal.server.Internals.get;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.Database;
import dev.sluice.internal.server.ApplicationDescriptors;
import dev.sluice.internal.server.Internals;
import java.lang.annotation.Annotation;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets a persistence unit in GlassFish or Payara name a pool that its own application defines. The
 * server looks a unit's data sources up before it binds any {@code ConnectionFactoryDefinition},
 * and so fails the deployment. Sluice binds such a pool's {@code java:app} name ahead of that, to
 * what the server would bind later. Where this cannot be done, the deployment fails as before.
 */
final class GlassFishPersistenceUnits {
  private static final String LOSS =
      "give a persistence unit the pool of a ConnectionFactoryDefinition; define that pool in the domain";

  private final Object runtime;
  private final Object services;
  private final Object beforeUnits;
  private final Object failure;
  private final Object listener;

  /** What was bound for one deployment, whose {@code report} tells how it went. */
  private record Bound(Object application, List<Object> pools, Object report) {}

  @GuardedBy("this")
  private final Map<Object, Bound> deployments = new WeakHashMap<>();

  /** Begins to hear of deployments. */
  GlassFishPersistenceUnits(Object runtime) {
    this.runtime = runtime;
    services = get(type("org.glassfish.internal.api.Globals"), "getDefaultHabitat");
    Class<?> steps = type("org.glassfish.internal.deployment.Deployment");
    beforeUnits = field(steps, "AFTER_APPLICATION_CLASSLOADER_CREATION");
    failure = field(steps, "DEPLOYMENT_FAILURE");
    Class<?> hears = type("org.glassfish.api.event.EventListener");
    listener =
        Proxy.newProxyInstance(
            hears.getClassLoader(),
            new Class<?>[] {hears},
            (self, method, arguments) ->
                switch (method.getName()) {
                  case "event" -> Internals.orNull(() -> hear(arguments[0]), LOSS);
                  case "equals" -> self == arguments[0];
                  default -> method.invoke(this, arguments);
                });
    call(service("org.glassfish.api.event.Events"), "register", listener);
  }

  /** Returns null if the server is not as Sluice knows it. */
  static @Nullable GlassFishPersistenceUnits start(GlassFishRuntime server) {
    return Internals.orNull(() -> new GlassFishPersistenceUnits(server.runtime), LOSS);
  }

  void stop() {
    Internals.orNull(
        () -> call(service("org.glassfish.api.event.Events"), "unregister", listener),
        "stop hearing of deployments");
  }

  private @Nullable Void hear(Object event) {
    if ((boolean) get(event, "is", beforeUnits)) {
      begins(get(event, "hook"));
    } else if ((boolean) get(event, "is", failure)) {
      failed(get(event, "hook"));
    }
    return null;
  }

  private synchronized void begins(Object deployment) {
    Object application =
        call(deployment, "getModuleMetaData", type("com.sun.enterprise.deployment.Application"));
    Collection<Object> pools = application == null ? List.of() : poolsOfUnits(application);
    if (application == null || pools.isEmpty()) {
      return;
    }
    Object name = get(application, "getAppName");
    // Word of a failure comes on another thread, and may come after the next attempt.
    for (Object earlier : List.copyOf(deployments.keySet())) {
      Bound bound = Objects.requireNonNull(deployments.get(earlier));
      if (bound.application.equals(name) && (boolean) get(bound.report, "hasFailures")) {
        failed(earlier);
      }
    }
    deployments.put(
        deployment, new Bound(name, List.copyOf(pools), get(deployment, "getActionReport")));
    pools.forEach(pool -> bind(name, pool));
  }

  /** The server would leave its pools in place, and the next attempt would get their settings. */
  private synchronized void failed(Object deployment) {
    Bound bound = deployments.remove(deployment);
    if (bound != null) {
      bound.pools.forEach(pool -> unbind(bound.application, pool));
    }
  }

  /** Returns the definition of each of Sluice's pools that a persistence unit names. */
  private Collection<Object> poolsOfUnits(Object application) {
    ApplicationDescriptors parts = new ApplicationDescriptors(runtime, application);
    Set<Object> named = new HashSet<>();
    for (Object unit :
        parts.from(
            "com.sun.enterprise.deployment.PersistenceUnitsDescriptor",
            "getPersistenceUnitDescriptors")) {
      named.add(String.valueOf(call(unit, "getJtaDataSource")));
      named.add(String.valueOf(call(unit, "getNonJtaDataSource")));
    }
    Map<String, Object> pools = new HashMap<>();
    for (Object pool : parts.connectionFactories()) {
      String name = get(pool, "getName").toString();
      if (name.startsWith("java:app/")
          && named.contains(name)
          && Database.class.getName().equals(call(pool, "getInterfaceName"))) {
        pools.putIfAbsent(name, pool);
      }
    }
    return pools.values();
  }

  /** The server keeps a name that is bound, and undeploys its pool with the application. */
  private void bind(Object application, Object pool) {
    Object maker = service("org.glassfish.javaee.services.CommonResourceProxy");
    call(pool, "setResourceId", application);
    call(maker, "setDescriptor", pool);
    call(
        get(runtime, "getResourceNamingService"),
        "publishObject",
        nameOf(application, pool),
        maker,
        true);
  }

  private void unbind(Object application, Object pool) {
    Object name = nameOf(application, pool);
    call(get(runtime, "getResourceNamingService"), "unpublishObject", name, get(name, "getName"));
    call(get(runtime, "getResourceDeployer", pool), "undeployResource", pool);
  }

  private Object nameOf(Object application, Object pool) {
    return Internals.create(
        type("org.glassfish.resourcebase.resources.api.ResourceInfo"),
        GlassFishResources.jndiName(runtime, get(pool, "getName").toString()),
        application);
  }

  private Object service(String type) {
    return get(services, "getService", type(type), new Annotation[0]);
  }

  private Class<?> type(String name) {
    return Internals.type(runtime, name);
  }
}
