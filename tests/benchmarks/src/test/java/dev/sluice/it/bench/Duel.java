package dev.sluice.it.bench;

import dev.sluice.it.scratch.ScratchServer;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/**
 * Times contenders in this JVM in short alternating rounds, so that a slow moment hits all alike.
 */
final class Duel {
  private static final int ROUNDS = 15;
  private static final long ROUND = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int MOST_WARM_UP_ROUNDS = Integer.getInteger("bench.warmup", 20);

  /** {@code -Dbench.only=REGEX} runs only the duels whose titles have a match. */
  private static final Pattern ONLY = Pattern.compile(System.getProperty("bench.only", ""));

  private static final boolean CPU_TIME = Boolean.getBoolean("bench.cpu");
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  /** One operation of a thread, whose number counts from 0. It throws at a wrong result. */
  interface Operation {
    void run(int thread) throws Exception;
  }

  private static final class Lane {
    final Operation operation;
    final DoubleStream.Builder nanos = DoubleStream.builder();
    long operations;
    long serverNanos;

    Lane(Operation operation) {
      this.operation = operation;
    }
  }

  private final String title;
  private final int threads;
  private final Map<String, Lane> lanes = new LinkedHashMap<>();
  private LongSupplier serverCpu = () -> 0;

  Duel(String title, int threads) {
    this.title = title + ", " + threads + (threads == 1 ? " thread" : " threads");
    this.threads = threads;
  }

  /** Adds a contender. The first is the one that the others are compared with. */
  Duel lane(String label, Operation operation) {
    lanes.put(label, new Lane(operation));
    return this;
  }

  /** Has it report the database's CPU time too. */
  Duel withCpuOf(ScratchServer server) {
    serverCpu = () -> server.cpuTime().toNanos();
    return this;
  }

  /** Prints each lane's time for one operation, and its speed over that of the first. */
  void run() throws Exception {
    if (!ONLY.matcher(title).find()) {
      return;
    }
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
      for (int round = 0, quiet = 0; quiet < 2 && round < MOST_WARM_UP_ROUNDS; round++) {
        long before = compiler.getTotalCompilationTime();
        for (Lane lane : lanes.values()) {
          time(pool, new Lane(lane.operation));
        }
        quiet = compiler.getTotalCompilationTime() - before < 5L * lanes.size() ? quiet + 1 : 0;
      }
      List<Lane> order = new ArrayList<>(lanes.values());
      for (int round = 0; round < ROUNDS; round++) {
        for (Lane lane : order) {
          time(pool, lane);
        }
        Collections.reverse(order);
      }
    } finally {
      pool.shutdownNow();
    }
    report();
  }

  private void time(ExecutorService pool, Lane lane) throws Exception {
    long serverBefore = serverCpu.getAsLong();
    long start = System.nanoTime();
    LongAdder operations = new LongAdder();
    LongAdder cpu = new LongAdder();
    List<Future<?>> loops = new ArrayList<>();
    for (int thread = 0; thread < threads; thread++) {
      int own = thread;
      loops.add(
          pool.submit(
              () -> {
                cpu.add(-THREADS.getCurrentThreadCpuTime());
                // Quick operations run many at a time, so that the clock costs next to nothing.
                for (int many = 1; System.nanoTime() - start < ROUND; ) {
                  long before = System.nanoTime();
                  for (int i = 0; i < many; i++) {
                    lane.operation.run(own);
                  }
                  operations.add(many);
                  many *= System.nanoTime() - before < 20_000 ? 2 : 1;
                }
                cpu.add(THREADS.getCurrentThreadCpuTime());
                return null;
              }));
    }
    for (Future<?> loop : loops) {
      loop.get();
    }
    lane.nanos.add((CPU_TIME ? cpu.sum() : System.nanoTime() - start) / operations.doubleValue());
    lane.operations += operations.sum();
    lane.serverNanos += serverCpu.getAsLong() - serverBefore;
  }

  private void report() {
    Report.heading(title);
    double first = 0;
    for (Map.Entry<String, Lane> each : lanes.entrySet()) {
      Lane lane = each.getValue();
      double median = new Samples(lane.nanos.build()).median();
      first = first == 0 ? median : first;
      Report.duel(
          each.getKey(), median / 1e3, first / median, lane.serverNanos / 1e3 / lane.operations);
    }
  }
}
