package dev.sluice.internal.server.glassfish;

import static dev.sluice.internal.server.Internals.call;
import static dev.sluice.internal.server.Internals.get;

import dev.sluice.internal.server.Internals;
import dev.sluice.internal.server.PoolDefinition;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A pool's definition in GlassFish or Payara, whether in the domain or in an application. */
final class GlassFishPool implements PoolDefinition {
  /** The server reads these itself, in any letter case. */
  private static final Pattern SERVERS_PROPERTIES =
      Pattern.compile(
          "(?i)MatchConnections|LazyConnection(Association|Enlistment)|AssociateWithThread|PoolDataStructure|PoolWaitQueue"
              + "|DataStructureParameters|prefer-validate-over-recreate|dynamic-reconfiguration-wait-timeout-in-seconds");

  private static final int NO_TRANSACTION = 0;

  private final GlassFishRuntime server;
  private final Object info;

  GlassFishPool(GlassFishRuntime server, Object info) {
    this.server = server;
    this.info = info;
  }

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
    return get(info, "getName").toString().contains("__connection_factory_definition/");
  }

  private Object published() {
    Class<?> names =
        Internals.type(
            server.runtime, "com.sun.enterprise.connectors.service.ConnectorAdminServiceUtils");
    return get(
        get(server.runtime, "getResourceNamingService"),
        "lookup",
        info,
        get(names, "getReservePrefixedJNDINameForPool", info));
  }

  /** The server only logs a property that has no setter. */
  @Override
  public List<String> propertyNames() {
    return Internals.orElse(
        () ->
            ((Collection<?>)
                    get(get(published(), "getConnectorDescriptorInfo"), "getMCFConfigProperties"))
                .stream()
                    .filter(
                        property ->
                            call(property, "getValue") instanceof String value && !value.isBlank())
                    .map(property -> get(property, "getName").toString())
                    .filter(SERVERS_PROPERTIES.asMatchPredicate().negate())
                    .toList(),
        List.of(),
        "refuse a pool's unknown properties");
  }

  /**
   * The server goes by the factory's level, which it asks for before Sluice can find the pool. An
   * annotation's {@code NoTransaction} is passed over, since that is also its default.
   */
  @Override
  public boolean keepOutOfTransactions() {
    return Internals.orElse(
        () -> {
          boolean isDeclared =
              !isAnnotations() && (int) get(published(), "getTransactionSupport") == NO_TRANSACTION;
          if (isDeclared) {
            call(server.metaDataOf(info), "setIsNonTx", true);
          }
          return isDeclared;
        },
        false,
        "see a pool's NoTransaction; set jta=false on such a pool");
  }

  /** Returns whether it has a security map, or the caller's reference a principal of its own. */
  boolean mapsLogins(ConnectionManager manager) {
    if (!(boolean) get(get(server.metaDataOf(info), "getRuntimeSecurityMap"), "isEmpty")) {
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
