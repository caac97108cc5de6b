/**
 * What runs beside a pool: the timer and workers, JMX, the flight recorder, the log, the limits
 * that tune themselves, and the search for deadlocks.
 */
@NullMarked
package dev.sluice.internal.runtime;

import org.jspecify.annotations.NullMarked;
