package dev.sluice.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.sluice.internal.runtime.Simulation.Job;
import dev.sluice.internal.runtime.Simulation.Phase;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tuner against simulated databases, beside the best fixed size for each. */
class TunerTest {
  private static final int CEILING = 64;
  private static final int SEEDS = Integer.getInteger("tuner.seeds", 3);

  private static Job even(Random random) {
    return Job.of(0.009 + 0.002 * random.nextDouble());
  }

  private static Job uneven(Random random) {
    return Job.of(0.02 * random.nextExponential());
  }

  private static IntToDoubleFunction endless() {
    return cores(Integer.MAX_VALUE);
  }

  /** Past its peak it does less, the more it is given. */
  private static IntToDoubleFunction peakAt(int peak) {
    return running -> running <= peak ? 1 : Math.pow((double) peak / running, 2);
  }

  /** The universal scalability law, whose peak is round. */
  private static IntToDoubleFunction roundAt(int peak) {
    return running ->
        1 / (1 + 0.03 * (running - 1) + 0.97 * running * (running - 1) / (peak * peak));
  }

  private static IntToDoubleFunction cores(int cores) {
    return running -> Math.min(1, (double) cores / running);
  }

  private static Phase busy(Function<Random, Job> jobs, IntToDoubleFunction speed) {
    return new Phase(96, 0, jobs, speed);
  }

  private static List<Phase> moving(
      Function<Random, Job> jobs, IntFunction<IntToDoubleFunction> shape) {
    return List.of(
        busy(jobs, shape.apply(5)),
        busy(jobs, endless()),
        busy(jobs, shape.apply(20)),
        busy(jobs, shape.apply(3)));
  }

  static Stream<Named<List<Phase>>> loads() {
    Function<Random, Job> mixed = random -> Job.of(random.nextInt(100) == 0 ? 0.5 : 0.005);
    return Stream.of(
        named("a sharp peak that moves", moving(TunerTest::even, TunerTest::peakAt)),
        named("a round peak that moves", moving(TunerTest::even, TunerTest::roundAt)),
        named("statements of uneven length", moving(TunerTest::uneven, TunerTest::roundAt)),
        named("slow statements", moving(random -> Job.of(0.05), TunerTest::peakAt)),
        named(
            "a few long among short ones",
            List.of(busy(mixed, peakAt(8)), busy(mixed, endless()), busy(mixed, peakAt(20)))),
        named(
            "a plateau",
            List.of(busy(TunerTest::even, cores(4)), busy(TunerTest::uneven, cores(32)))),
        named(
            "callers that hold and do other things",
            List.of(busy(random -> new Job(0.005, 0.045, false), peakAt(4)))),
        named(
            "a hot row",
            List.of(
                busy(random -> new Job(0.005, 0, true), roundAt(16)),
                busy(random -> new Job(0.005, 0, random.nextInt(10) == 0), roundAt(30)))),
        named(
            "fewer callers than the ceiling",
            List.of(
                new Phase(40, 0, TunerTest::even, endless()),
                new Phase(40, 0, TunerTest::even, peakAt(6)))));
  }

  private static double best(Phase phase) {
    return IntStream.of(2, 3, 4, 5, 6, 8, 12, 16, 20, 28, 32, 40, 64)
        .mapToDouble(
            size -> {
              Simulation fixed = new Simulation(0, CEILING, size);
              fixed.run(phase, 2);
              return fixed.run(phase, 12);
            })
        .max()
        .orElseThrow();
  }

  @ParameterizedTest
  @MethodSource("loads")
  void within20SecondsItDoesNearlyTheWorkOfTheBestFixedSize(List<Phase> phases) {
    double[] best = phases.stream().mapToDouble(TunerTest::best).toArray();
    SoftAssertions softly = new SoftAssertions();
    for (int seed = 0; seed < SEEDS; seed++) {
      Simulation tuned = new Simulation(seed, CEILING, 0);
      for (int i = 0; i < best.length; i++) {
        tuned.run(phases.get(i), 20);
        softly
            .assertThat(tuned.run(phases.get(i), 20) / best[i])
            .as("seed %d, phase %d, ending at %d", seed, i, tuned.limit())
            .isGreaterThan(0.85);
      }
    }
    softly.assertAll();
  }

  private static Phase web(double perSecond, IntToDoubleFunction speed) {
    return new Phase(0, 0, perSecond, TunerTest::even, speed);
  }

  /** Starts each batch of reports in turn, and lets it end. */
  private static Consumer<Simulation> reports(Phase beside, Job report, int... batches) {
    return day -> {
      day.run(beside, 10);
      for (int batch : batches) {
        day.visit(batch, report);
        day.run(beside, 40);
      }
    };
  }

  private static Arguments mix(String name, int sensibleSize, Consumer<Simulation> day) {
    return arguments(named(name, day), sensibleSize);
  }

  static Stream<Arguments> longAndShort() {
    Job report = Job.of(30);
    Phase web = web(60, endless());
    Function<Random, Job> steadyMix = random -> random.nextInt(20) == 0 ? Job.of(10) : even(random);
    return Stream.of(
        mix("6 reports and then 12", 16, reports(web, report, 6, 12)),
        mix("many more reports than it starts with", 48, reports(web, report, 40, 3, 24)),
        mix("reports beside a trickle", 16, reports(web(2, endless()), report, 12, 9, 14)),
        mix("reports beside a flood", 24, reports(web(700, endless()), report, 8, 12)),
        mix("reports that slow the rest", 16, reports(web(60, cores(4)), Job.of(8), 6, 12)),
        mix("holders that do other things", 24, reports(web, new Job(0.01, 30, false), 9, 20)),
        mix(
            "reports beside callers who never pause",
            28,
            reports(busy(TunerTest::even, cores(24)), Job.of(15), 6, 12, 12)),
        mix(
            "reports that come in quick succession beside callers who never pause",
            32,
            day -> {
              Phase rush = busy(TunerTest::even, cores(8));
              day.run(rush, 20);
              for (int i = 0; i < 20; i++) {
                day.visit(1, Job.of(8));
                day.run(rush, 0.2);
              }
              day.run(rush, 40);
            }),
        mix(
            "reports beside queries that are slow and uneven",
            24,
            reports(
                new Phase(0, 0, 40, random -> Job.of(0.1 * random.nextExponential()), endless()),
                report,
                6,
                12)),
        mix(
            "reports after a rush has taught it a low limit",
            16,
            day -> {
              day.run(new Phase(24, 0, TunerTest::even, cores(2)), 30);
              reports(web, report, 12).accept(day);
            }),
        mix(
            "reports that come one by one",
            24,
            day -> {
              for (int i = 0; i < 60; i++) {
                day.visit(1, report);
                day.run(web, 1.5 + 0.1 * (i % 3));
              }
            }),
        mix(
            "a steady mix of long and short",
            32,
            day -> day.run(new Phase(0, 0, 30, steadyMix, endless()), 120)),
        mix(
            "connections that are never given back",
            16,
            day -> {
              day.visit(11, new Job(0, 1000, false));
              day.run(web, 60);
            }));
  }

  @ParameterizedTest
  @MethodSource("longAndShort")
  void besideLongHoldersItFailsNoCallerAndKeepsUpWithASensibleFixedSize(
      Consumer<Simulation> day, int sensibleSize) {
    Simulation fixed = new Simulation(0, CEILING, sensibleSize);
    fixed.maxWait = 2;
    day.accept(fixed);
    assertThat(fixed.failed).as("failures at the fixed size").isZero();
    SoftAssertions softly = new SoftAssertions();
    for (int seed = 0; seed < SEEDS; seed++) {
      Simulation tuned = new Simulation(seed, CEILING, 0);
      tuned.maxWait = 2;
      day.accept(tuned);
      softly.assertThat(tuned.failed).as("failures, seed %d", seed).isZero();
      softly.assertThat(tuned.done).as("work, seed %d", seed).isGreaterThan(fixed.done * 85 / 100);
      softly
          .assertThat(tuned.waitAt(90))
          .as("wait, seed %d", seed)
          .isLessThan(1.5 * fixed.waitAt(90) + 0.3);
    }
    softly.assertAll();
  }

  @Test
  void patientCallersAreNotLeftWaitingBehindReportsEither() {
    Simulation tuned = new Simulation(1, CEILING, 0);
    reports(web(60, endless()), Job.of(30), 6, 12, 18, 24).accept(tuned);
    assertThat(tuned.waitAt(100)).isLessThan(1.5);
  }

  /** The ceiling is a share of the database, which a quiet pool leaves to a busy peer. */
  @Test
  void itIsBackAtOnceWhenACeilingThatFellRisesAgain() {
    Simulation tuned = new Simulation(1, CEILING, 0);
    Phase day = busy(TunerTest::even, peakAt(20));
    tuned.run(day, 30);
    tuned.ceiling = 1;
    tuned.run(web(1, endless()), 10);
    for (int share : new int[] {1, 4, 12, CEILING}) {
      tuned.ceiling = share;
      tuned.run(day, 0.3);
    }
    assertThat(tuned.run(day, 1)).isGreaterThan(0.7 * best(day));
  }

  @Test
  void itFindsAPeakBelowALowCeiling() {
    Simulation tuned = new Simulation(1, 8, 0);
    Phase day = busy(TunerTest::even, peakAt(3));
    tuned.run(day, 20);
    assertThat(tuned.run(day, 20)).isGreaterThan(0.85 * best(day));
  }

  /** Few long borrows end in a second, so a trial tells less here, and the bar is lower. */
  @ParameterizedTest
  @ValueSource(doubles = {2, 60})
  void inAnOverloadNeitherLongBorrowsNorImpatientCallersDriveItPastThePeak(double maxWait) {
    Function<Random, Job> heavy = random -> Job.of(random.nextInt(10) == 0 ? 0.5 : 0.005);
    for (Phase overload :
        List.of(
            busy(heavy, roundAt(8)), busy(heavy, cores(16)), busy(TunerTest::uneven, roundAt(3)))) {
      double best = best(overload);
      for (int seed = 0; seed < SEEDS; seed++) {
        Simulation tuned = new Simulation(seed, CEILING, 0);
        tuned.maxWait = maxWait;
        tuned.run(overload, 20);
        assertThat(tuned.run(overload, 60)).as("seed %d", seed).isGreaterThan(0.75 * best);
      }
    }
  }

  @Test
  void aQuietNightTeachesItNothing() {
    Simulation tuned = new Simulation(1, CEILING, 0);
    Phase day = busy(TunerTest::even, peakAt(30));
    tuned.run(day, 30);
    tuned.run(new Phase(2, 1, TunerTest::uneven, endless()), 1800);
    assertThat(tuned.run(day, 2)).isGreaterThan(0.7 * best(day));
  }

  @Test
  void aLoadThatTheDatabaseCanTakeComesToWaitForNothing() {
    Simulation tuned = new Simulation(1, CEILING, 0);
    Phase steady = new Phase(500, 0.5, TunerTest::uneven, endless());
    tuned.run(steady, 60);
    int before = tuned.ticksWithWaits;
    tuned.run(steady, 60);
    assertThat(tuned.ticksWithWaits - before).isLessThan(12);
  }

  @Test
  void itRisesWhileNothingFinishesAndComesBackAfter() {
    Simulation tuned = new Simulation(1, CEILING, 0);
    Phase usual = busy(TunerTest::even, peakAt(5));
    tuned.run(usual, 30);
    tuned.run(busy(random -> new Job(0, 5, false), endless()), 4.5);
    assertThat(tuned.limit()).isEqualTo(CEILING);
    tuned.run(usual, 1);
    assertThat(tuned.limit()).isBetween(4, 6);
  }

  @Test
  void aLockThatStopsEveryoneHardlyMovesIt() {
    Simulation tuned = new Simulation(1, CEILING, 0);
    Phase usual = busy(TunerTest::even, peakAt(5));
    tuned.run(usual, 30);
    tuned.run(busy(TunerTest::even, running -> 0), 10);
    assertThat(tuned.limit()).isBetween(7, 14);
    tuned.run(usual, 0.3);
    assertThat(tuned.limit()).isBetween(4, 6);
  }

  @Test
  void itStaysUnderALowCeiling() {
    Simulation tuned = new Simulation(1, 3, 0);
    for (int second = 0; second < 30; second++) {
      tuned.run(busy(TunerTest::even, endless()), 1);
      assertThat(tuned.limit()).isBetween(2, 3);
    }
  }
}
