package dev.sluice.it.bench;

import dev.sluice.it.bench.jmh.ManyRows;
import dev.sluice.it.bench.jmh.OneRow;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** The paths that need no server, under JMH. It fails on a wrong result, and reports on speed. */
class WrappersIT {
  private static final TimeValue ITERATION = TimeValue.milliseconds(300);
  private static final int ITERATIONS = 4;

  @Test
  void queryRow() throws RunnerException {
    List<IterationResult> all = run(OneRow.class, 3, 10);
    List<IterationResult> mapped = select(all, run -> run.getBenchmark().endsWith("queryRow"));
    List<IterationResult> byHand = select(all, run -> run.getBenchmark().endsWith("byHand"));
    Report.heading("A borrow and one row into a record, on H2");
    Report.figure("queryRow", time(mapped), "ns");
    Report.figure("Hand-written JDBC through Sluice", time(byHand), "ns");
    Report.atMost("Time over the hand-written", time(mapped).over(time(byHand)), 1.15);
  }

  @Test
  void millionRows() throws RunnerException {
    List<IterationResult> all = run(ManyRows.class, 2, 4);
    compare("the query and the loop", select(all, run -> run.getBenchmark().endsWith("AndRead")));
    compare("the loop alone", select(all, run -> run.getBenchmark().endsWith("readOnly")));
  }

  private static void compare(String what, List<IterationResult> both) {
    List<IterationResult> wrapped = select(both, run -> run.getParam("wrapped").equals("true"));
    List<IterationResult> bare = select(both, run -> run.getParam("wrapped").equals("false"));
    Report.heading("Each of a million rows on H2, " + what);
    Report.figure("Through the wrappers", time(wrapped), "ns");
    Report.figure("Bare driver", time(bare), "ns");
    Report.figure("Allocated through the wrappers", bytes(wrapped), "bytes");
    Report.figure("Allocated by the bare driver", bytes(bare), "bytes");
    Report.atMost("Time over the bare driver's", time(wrapped).over(time(bare)), 1.1);
    Report.atMost("Bytes added for each row", bytes(wrapped).median() - bytes(bare).median(), 0.1);
  }

  /** Runs a class's benchmarks in turn, each in a new JVM, and that for several rounds. */
  private static List<IterationResult> run(Class<?> benchmarks, int rounds, int warmUps)
      throws RunnerException {
    Options options =
        new OptionsBuilder()
            .include(benchmarks.getName())
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .forks(1)
            .jvmArgs("-Xms2g", "-Xmx2g", "-Xmn1400m", "-XX:+AlwaysPreTouch", "-XX:+UseParallelGC")
            .jvmArgsAppend(Arena.extraJvmOptions())
            .warmupIterations(warmUps)
            .warmupTime(ITERATION)
            .measurementIterations(ITERATIONS)
            .measurementTime(ITERATION)
            .addProfiler(GCProfiler.class)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    List<IterationResult> results = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      new Runner(options)
          .run()
          .forEach(run -> results.addAll(run.getAggregatedResult().getIterationResults()));
    }
    return results;
  }

  private static List<IterationResult> select(
      List<IterationResult> results, Predicate<BenchmarkParams> wanted) {
    return results.stream().filter(result -> wanted.test(result.getBenchmarkParams())).toList();
  }

  private static Samples time(List<IterationResult> results) {
    return samples(results, result -> result.getPrimaryResult().getScore());
  }

  private static Samples bytes(List<IterationResult> results) {
    return samples(
        results, result -> result.getSecondaryResults().get("gc.alloc.rate.norm").getScore());
  }

  private static Samples samples(
      List<IterationResult> results, ToDoubleFunction<IterationResult> figure) {
    return new Samples(results.stream().mapToDouble(figure));
  }
}
