package dev.sluice.internal.pool;

import dev.sluice.internal.base.Durations;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.connection.Dialer;

/**
 * A pool's settings with what follows from them. A change of properties replaces it whole, so a
 * reader never sees a mix of old and new. Times are in nanoseconds, and 0 is no limit.
 */
public record Configuration(
    Settings settings,
    Dialer dialer,
    long connectTimeout,
    long statementTimeout,
    long validateAfterIdle,
    long maxWait,
    long leakWarningTime) {

  Configuration(Settings settings, Dialer dialer) {
    this(
        settings,
        dialer,
        Durations.nanos(settings.connectTimeout()),
        Durations.nanos(settings.upkeep().statementTimeout()),
        Durations.nanos(settings.validateAfterIdle()),
        Durations.nanos(settings.maxWait()),
        Durations.nanos(settings.leakWarningTime()));
  }
}
