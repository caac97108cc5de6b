/** Pools on several hosts or nodes: failover, a limit that pools share, and reads from replicas. */
@NullMarked
package dev.sluice.internal.cluster;

import org.jspecify.annotations.NullMarked;
