package dev.sluice.internal.server;

import jakarta.resource.spi.ManagedConnectionFactory;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One of the server's pools, as it is defined now. Two are equal if they stand for the same pool,
 * whatever its properties are at the time.
 */
public interface PoolDefinition {
  /**
   * What an admin has set.
   *
   * @param properties those for the factory, under the names that the admin typed
   * @param isNonTransactional whether the pool is declared to stay out of JTA
   */
  record Contents(Map<String, String> properties, boolean isNonTransactional) {
    /** Leaves out the properties, which may hold a password. */
    @Override
    public String toString() {
      return "Contents";
    }
  }

  /**
   * Returns the factory that serves the pool, which is a new one after its properties change. It is
   * null while the server rebuilds the pool, and once the pool has been deleted.
   */
  @Nullable ManagedConnectionFactory factory();

  /** Returns the pool's maximum size, or 0 if that cannot be told just now. */
  int maxSize();

  /** Returns the pool's wait limit in nanoseconds, or 0 for none. */
  long maxWait();

  /** Returns null if they cannot be read just now. The factory's own properties then apply. */
  default @Nullable Contents contents() {
    return null;
  }
}
