/** Readiness and metrics for a pool, and the drills behind the page's buttons. */
@NullMarked
package dev.sluice.example.pool;

import org.jspecify.annotations.NullMarked;
