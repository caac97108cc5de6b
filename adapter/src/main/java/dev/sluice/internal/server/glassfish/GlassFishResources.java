package dev.sluice.internal.server.glassfish;

import static dev.sluice.internal.server.Internals.call;
import static dev.sluice.internal.server.Internals.field;
import static dev.sluice.internal.server.Internals.get;

import dev.sluice.Database;
import dev.sluice.internal.server.Internals;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Looks up Sluice's resources in GlassFish or Payara, which make a pool's factory only then. One
 * thread at a time calls it.
 */
final class GlassFishResources {
  private static final Logger LOG = Logger.getLogger("dev.sluice");
  private static final String INTERFACE = Database.class.getName();

  private final Object runtime;

  /** The definitions that have been looked up. A new deployment has new ones. */
  private final List<WeakReference<Object>> done = new ArrayList<>();

  GlassFishResources(Object runtime) {
    this.runtime = runtime;
  }

  /**
   * Has the server listen for changes to the domain's pools. It stops when their adapter stops, and
   * would not begin again before its own restart. For a pool, "deploy" does nothing but that.
   */
  @Nullable Object watchPools() {
    Object manager = get(runtime, "getGlobalResourceManager");
    return call(manager, "deployResources", poolsIn(get(manager, "getAllResources")));
  }

  /** Looks up each that it has not yet, in the domain and in every loaded application. */
  void lookUpNewOnes() {
    done.removeIf(definition -> definition.refersTo(null));
    Internals.orElse(
        () -> {
          lookUpConfigured(get(runtime, "getDomain"), GlassFishResources.class.getClassLoader());
          lookUpApplicationScoped();
          lookUpAnnotated();
          return true;
        },
        false,
        "finish a pool's branches before an application looks that pool up");
  }

  /** Returns null until it is loaded: a lookup that fails then would break the pool for good. */
  private @Nullable ClassLoader loaderOf(Object applicationName) {
    Object application = call(get(runtime, "getAppRegistry"), "get", applicationName);
    return application != null && (boolean) get(application, "isLoaded")
        ? (ClassLoader) call(application, "getAppClassLoader")
        : null;
  }

  private void lookUpApplicationScoped() {
    for (Object application : all(get(get(runtime, "getApplications"), "getApplications"))) {
      ClassLoader loader = loaderOf(get(application, "getName"));
      if (loader != null) {
        lookUpConfigured(application, loader);
        all(get(application, "getModule")).forEach(module -> lookUpConfigured(module, loader));
      }
    }
  }

  private void lookUpConfigured(Object owner, ClassLoader loader) {
    Object resources = call(owner, "getResources");
    if (resources == null) {
      return;
    }
    List<Object> pools = poolsIn(resources).stream().map(pool -> get(pool, "getName")).toList();
    Class<?> util =
        Internals.type(runtime, "com.sun.appserv.connectors.internal.api.ConnectorsUtil");
    for (Object resource : ofKind(resources, "ConnectorResource")) {
      if (pools.contains(get(resource, "getPoolName"))
          && "true".equals(call(resource, "getEnabled"))) {
        Object info = get(util, "getResourceInfo", resource);
        once(resource, loader, () -> call(runtime, "lookupNonTxResource", info, false));
      }
    }
  }

  private List<?> poolsIn(Object resources) {
    return ofKind(resources, "ConnectorConnectionPool").stream()
        .filter(pool -> INTERFACE.equals(call(pool, "getConnectionDefinitionName")))
        .toList();
  }

  private List<?> ofKind(Object resources, String kind) {
    return all(
        get(
            resources,
            "getResources",
            Internals.type(runtime, "org.glassfish.connectors.config." + kind)));
  }

  private void lookUpAnnotated() {
    Object kind =
        field(Internals.type(runtime, "org.glassfish.deployment.common.JavaEEResourceType"), "CFD");
    Class<?> util = Internals.type(runtime, "com.sun.enterprise.deployment.util.DOLUtils");
    Map<?, ?> components = (Map<?, ?>) field(runtime, "componentEnvManager", "compId2Env");
    components.forEach(
        (component, counted) -> {
          Object environment = field(counted, "env");
          for (Object definition : all(get(environment, "getResourceDescriptors", kind))) {
            if (INTERFACE.equals(call(definition, "getInterfaceName"))) {
              Object application = get(util, "getApplicationFromEnv", environment);
              ClassLoader loader = loaderOf(get(application, "getRegistrationName"));
              if (loader != null) {
                String name = get(definition, "getName").toString();
                once(
                    definition,
                    loader,
                    () -> lookUp(name, component, get(application, "getAppName")));
              }
            }
          }
        });
  }

  private void lookUp(String name, Object component, Object application) {
    Object naming = get(runtime, "getNamingManager");
    if (name.startsWith("java:global/")) {
      call(get(naming, "getInitialContext"), "lookup", name);
    } else if (name.startsWith("java:app/")) {
      call(
          naming,
          "lookupFromAppNamespace",
          application,
          jndiName(runtime, name),
          get(get(naming, "getInitialContext"), "getEnvironment"));
    } else {
      call(
          naming,
          "lookup",
          component,
          jndiName(runtime, name.startsWith("java:") ? name : "java:comp/env/" + name));
    }
  }

  /** GlassFish has a type for it, and Payara takes text. */
  static Object jndiName(Object runtime, String name) {
    try {
      return get(Internals.type(runtime, "org.glassfish.api.naming.SimpleJndiName"), "of", name);
    } catch (IllegalStateException noSuchType) {
      return name;
    }
  }

  private void once(Object definition, ClassLoader loader, Runnable lookup) {
    if (done.stream().anyMatch(known -> known.refersTo(definition))) {
      return;
    }
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      lookup.run();
      done.add(new WeakReference<>(definition));
    } catch (IllegalStateException e) {
      LOG.log(Level.FINE, "XA recovery cannot look a pool up yet", e);
    } finally {
      thread.setContextClassLoader(own);
    }
  }

  private static List<?> all(Object collection) {
    return new ArrayList<>((Collection<?>) collection);
  }
}
