package dev.sluice.internal.server.glassfish;

import static dev.sluice.internal.server.Internals.call;
import static dev.sluice.internal.server.Internals.get;

import dev.sluice.internal.server.Internals;
import dev.sluice.internal.server.PoolDefinition;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * A pool's definition in GlassFish or Payara, whether in the domain or in an application.
 *
 * @param info the server's {@code PoolInfo}, which identifies the pool
 */
record GlassFishPool(GlassFishRuntime server, Object info) implements PoolDefinition {
  /** The name of a {@code ConnectionFactoryDefinition}'s pool has this, and then its owner's id. */
  private static final String ANNOTATIONS = "__connection_factory_definition/";

  /** The server reads these itself, in any letter case. */
  private static final Pattern SERVERS_PROPERTIES =
      Pattern.compile(
          "(?i)MatchConnections|LazyConnection(Association|Enlistment)|AssociateWithThread|PoolDataStructure|PoolWaitQueue"
              + "|DataStructureParameters|prefer-validate-over-recreate|dynamic-reconfiguration-wait-timeout-in-seconds");

  private static final int NO_TRANSACTION = 0;

  @Override
  public @Nullable ManagedConnectionFactory factory() {
    return server.factoryOf(info);
  }

  @Override
  public int maxSize() {
    return server.maxSizeOf(info);
  }

  @Override
  public long maxWait() {
    return TimeUnit.MILLISECONDS.toNanos(server.maxWaitMillisOf(info));
  }

  /** Returns whether it comes from a {@code ConnectionFactoryDefinition}. */
  boolean isAnnotations() {
    return get(info, "getName").toString().contains(ANNOTATIONS);
  }

  /** Returns the name that the admin or the application gave it. */
  String name() {
    return get(info, "getName")
        .toString()
        .replaceFirst(".*" + ANNOTATIONS + "(.*?(?=java:)|[^/]*/)", "");
  }

  /** Returns null while the server replaces the definition, and once it has deleted it. */
  private @Nullable Object published() {
    Class<?> names =
        Internals.type(
            server.runtime, "com.sun.enterprise.connectors.service.ConnectorAdminServiceUtils");
    Object name = get(names, "getReservePrefixedJNDINameForPool", info);
    try {
      return get(get(server.runtime, "getResourceNamingService"), "lookup", info, name);
    } catch (IllegalStateException e) {
      if (e.getCause() != null && e.getCause().getCause() instanceof NamingException) {
        return null;
      }
      throw e;
    }
  }

  @Override
  public @Nullable Contents contents() {
    return Internals.orNull(
        () -> {
          Object pool = published();
          return pool == null ? null : new Contents(propertiesOf(pool), keepOutOfJta(pool));
        },
        "refuse a pool's unknown properties, or see its NoTransaction; set jta=false on such a pool");
  }

  /** Includes those that the factory has no setter for, which the server only logs. */
  private static Map<String, String> propertiesOf(Object pool) {
    Map<String, String> properties = new HashMap<>();
    for (Object property :
        (Collection<?>) get(get(pool, "getConnectorDescriptorInfo"), "getMCFConfigProperties")) {
      String name = get(property, "getName").toString();
      if (call(property, "getResolvedValue") instanceof String value
          && !value.isBlank()
          && !SERVERS_PROPERTIES.matcher(name).matches()) {
        properties.put(name, value);
      }
    }
    return properties;
  }

  /**
   * Keeps the server from enlisting a pool that is declared non-transactional, and returns whether
   * it is. The server goes by the factory's level, which it asks for before Sluice can find the
   * pool. An annotation's {@code NoTransaction} is passed over, since that is also its default.
   */
  private boolean keepOutOfJta(Object pool) {
    boolean isDeclared =
        !isAnnotations() && (int) get(pool, "getTransactionSupport") == NO_TRANSACTION;
    Object inForce = isDeclared ? server.metaDataOf(info) : null;
    if (inForce != null) {
      call(inForce, "setIsNonTx", true);
    }
    return isDeclared;
  }

  /** Returns whether it has a security map, or the caller's reference a principal of its own. */
  boolean mapsLogins(ConnectionManager manager) {
    Object inForce = server.metaDataOf(info);
    if (inForce == null || !(boolean) get(get(inForce, "getRuntimeSecurityMap"), "isEmpty")) {
      return true;
    }
    Object name = get(manager, "getJndiName");
    return call(server.runtime, "getResourceReferenceDescriptor")
            instanceof Collection<?> references
        && references.stream()
            .anyMatch(
                reference ->
                    name.equals(call(reference, "getJndiName"))
                        && call(reference, "getResourcePrincipal") != null);
  }
}
