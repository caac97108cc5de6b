package dev.sluice.internal.server;

import static dev.sluice.internal.server.Internals.call;
import static dev.sluice.internal.server.Internals.field;
import static dev.sluice.internal.server.Internals.get;

import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What GlassFish or Payara has read from one application's annotations and descriptors. */
public final class ApplicationDescriptors {
  private static final String ENVIRONMENT = "com.sun.enterprise.deployment.JndiNameEnvironment";

  /** Its class loader sees the server's classes. */
  private final Object neighbour;

  private final List<Object> parts = new ArrayList<>();

  public ApplicationDescriptors(Object neighbour, Object application) {
    this.neighbour = neighbour;
    parts.add(application);
    parts.addAll(all(application, "getBundleDescriptors"));
    parts.addAll(
        from(
            "org.glassfish.deployment.common.RootDeploymentDescriptor",
            "getExtensionsDescriptors"));
    parts.addAll(from("com.sun.enterprise.deployment.BundleDescriptor", "getManagedBeans"));
    parts.addAll(from("com.sun.enterprise.deployment.EjbBundleDescriptor", "getEjbs"));
  }

  /**
   * Returns every JNDI name under which the application that is being deployed may find a pool of
   * its own, whichever module declares it. The server binds some of them only after CDI has
   * started. Returns null where the server does not show them.
   *
   * @param server any object whose class loader sees the server's classes
   */
  public static @Nullable Set<String> declaredNames(Object server, String appName) {
    Class<?> globals;
    try {
      globals = Internals.type(server, "org.glassfish.internal.api.Globals");
    } catch (IllegalStateException anotherServer) {
      return null;
    }
    return Internals.orNull(
        () -> {
          Class<?> registry =
              Internals.type(server, "org.glassfish.internal.data.ApplicationRegistry");
          Object services = get(globals, "getDefaultHabitat");
          Object deployed =
              call(get(services, "getService", registry, new Annotation[0]), "get", appName);
          Class<?> files = Internals.type(server, "org.glassfish.resources.api.ResourcesRegistry");
          if (deployed == null) {
            return null;
          }
          Class<?> application =
              Internals.type(server, "com.sun.enterprise.deployment.Application");
          return new ApplicationDescriptors(server, get(deployed, "getMetaData", application))
              .names(call(files, "getResources", appName));
        },
        "check the names in @FromPool as an application is deployed");
  }

  /** Takes what each module has in its {@code payara-resources.xml}, if any has one. */
  private Set<String> names(@Nullable Object filesByModule) {
    List<Object> declared = connectionFactories();
    declared.addAll(from(ENVIRONMENT, "getResourceReferenceDescriptors"));
    declared.addAll(from(ENVIRONMENT, "getResourceEnvReferenceDescriptors"));
    Set<String> names = new TreeSet<>();
    for (Object each : declared) {
      String name = get(each, "getName").toString();
      names.add(name.startsWith("java:") ? name : "java:comp/env/" + name);
    }
    if (filesByModule instanceof Map<?, ?> files) {
      Class<?> named =
          Internals.type(neighbour, "com.sun.enterprise.config.serverbeans.BindableResource");
      files.values().stream()
          .flatMap(file -> all(file, "getResources").stream())
          .filter(named::isInstance)
          .forEach(resource -> names.add(get(resource, "getJndiName").toString()));
    }
    return names;
  }

  public List<Object> connectionFactories() {
    Class<?> kinds =
        Internals.type(neighbour, "org.glassfish.deployment.common.JavaEEResourceType");
    return from(ENVIRONMENT, "getResourceDescriptors", field(kinds, "CFD"));
  }

  /** Returns all that a getter gives for each part of that type. */
  public List<Object> from(String type, String getter, Object... arguments) {
    List<Object> found = new ArrayList<>();
    parts.stream()
        .filter(Internals.type(neighbour, type)::isInstance)
        .forEach(part -> found.addAll(all(part, getter, arguments)));
    return found;
  }

  private static Collection<?> all(Object target, String getter, Object... arguments) {
    return call(target, getter, arguments) instanceof Collection<?> all ? all : List.of();
  }
}
