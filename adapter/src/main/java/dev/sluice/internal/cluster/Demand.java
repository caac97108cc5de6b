package dev.sluice.internal.cluster;

import dev.sluice.internal.dialect.Census;
import dev.sluice.internal.pool.Pool;
import java.util.stream.IntStream;

/** How many connections a pool has had use for of late. Its monitor guards it. */
final class Demand {
  private final Pool pool;
  private final int[] samples = new int[20];
  private int next;
  private long borrows;

  Demand(Pool pool) {
    this.pool = pool;
  }

  /** Runs at each tick. */
  synchronized void sample() {
    long before = borrows;
    borrows = pool.lifecycle().borrows();
    samples[next] = Math.max(callers(), borrows == before ? 0 : 1);
    next = (next + 1) % samples.length;
  }

  private int callers() {
    return pool.waitQueue().slots() + pool.waitQueue().queued();
  }

  synchronized int wants() {
    int peak = Math.max(callers(), IntStream.of(samples).max().orElseThrow());
    int wanted = Math.min(peak + pool.limits().minIdle(), pool.capacity().ownLimit());
    return Math.min(Census.MOST, Math.max(wanted, Math.min(1, pool.waitQueue().slots())));
  }
}
