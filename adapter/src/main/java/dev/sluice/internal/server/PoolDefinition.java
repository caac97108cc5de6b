package dev.sluice.internal.server;

import jakarta.resource.spi.ManagedConnectionFactory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of the server's pools, as it is defined now. */
public interface PoolDefinition {
  /** Returns the factory that serves it, which is a new one after its properties change. */
  @Nullable ManagedConnectionFactory factory();

  /** Returns its maximum size, or 0 if that cannot be told just now. */
  int maxSize();

  /** Returns its wait limit in nanoseconds, or 0 for none. */
  long maxWait();

  /** Returns the names of the properties that it has for the factory, as the admin spelled them. */
  default List<String> propertyNames() {
    return List.of();
  }

  /**
   * Keeps the server from enlisting it if it is declared non-transactional, and returns whether.
   */
  default boolean keepOutOfTransactions() {
    return false;
  }
}
