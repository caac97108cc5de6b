/**
 * Leases and their transactions, the idle and lifetime rules, waiting, the deadlock and leak watch,
 * and the counters.
 */
@NullMarked
package dev.sluice.internal.pool;

import org.jspecify.annotations.NullMarked;
