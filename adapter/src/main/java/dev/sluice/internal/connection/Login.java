package dev.sluice.internal.connection;

import dev.sluice.internal.base.Credentials;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A finished login.
 *
 * @param dialer the one that made it, under the settings of that time
 * @param credentials the caller's or the container's, or null for the pool's own
 * @param applicationDriver the driver's class, where not every caller can see it
 */
public record Login(
    PhysicalConnection connection,
    Dialer dialer,
    @Nullable Credentials credentials,
    @Nullable Class<?> applicationDriver) {

  /** Returns whether any thread may borrow the connection under {@code wanted}. */
  public boolean servesAnyThread(@Nullable Credentials wanted) {
    return applicationDriver == null && Objects.equals(credentials, wanted);
  }

  /** Returns whether the current thread may. It can load classes, so it runs under no lock. */
  public boolean serves(@Nullable Credentials wanted) {
    return Objects.equals(credentials, wanted)
        && (applicationDriver == null
            || DriverFinder.sees(
                Thread.currentThread().getContextClassLoader(), applicationDriver));
  }
}
