/** Metrics and spans of a pool. Start at {@link dev.sluice.opentelemetry.SluiceTelemetry}. */
@NullMarked
package dev.sluice.opentelemetry;

import org.jspecify.annotations.NullMarked;
