package dev.sluice.schedules;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.pool.CallSites;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionResult;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ManagedStrategyGuarantee;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.verifier.Verifier;

/** Lincheck's model checker, and what it takes as one step. Its choices have a fixed seed. */
final class ModelChecker {
  private ModelChecker() {}

  /**
   * Calls {@code run} on each of {@code threads}, with that thread's number, in so many schedules.
   * Each has a new instance of its class, whose method {@code judge} is no part of the schedule.
   */
  static void check(Method run, int threads, int schedules) throws Exception {
    Instrumented.install();
    Class<?> schedule = run.getDeclaringClass();
    List<List<Actor>> actors =
        IntStream.range(0, threads).mapToObj(n -> List.of(new Actor(run, List.of(n)))).toList();
    new ModelCheckingOptions()
        .iterations(0)
        .addCustomScenario(new ExecutionScenario(List.of(), actors, List.of(), null))
        .invocationsPerIteration(schedules)
        .verifier(AnyResults.class)
        .addGuarantee(forClasses(schedule.getCanonicalName()).methods("judge").ignore())
        // Outside a muted class Lincheck lets each park return at once, which hides a lost wake-up.
        .addGuarantee(forClasses(Deadline.class.getName()).allMethods().mute$lincheck())
        .addGuarantee(
            forClasses(MemoryDatabase.Session.class.getCanonicalName())
                .allMethods()
                .treatAsAtomic())
        // Lincheck cannot take its snapshot of the patterns that sort a stack's frames.
        .addGuarantee(forClasses(CallSites.class.getName()).methods("here").ignore())
        .addGuarantee(oneStep(Dialer.class, "login"))
        .addGuarantee(oneStep(ConcurrentHashMap.class, "put", "remove", "getOrDefault", "keySet"))
        .addGuarantee(
            oneStep(ConcurrentHashMap.KeySetView.class, "add", "remove", "isEmpty", "iterator"))
        // It reads 256 seats, which Lincheck would take for a thread that is stuck.
        .addGuarantee(
            forClasses("dev.sluice.internal.server.ServerWait")
                .methods("hasCallers")
                .treatAsAtomic())
        .check(schedule);
  }

  private static ManagedStrategyGuarantee oneStep(Class<?> type, String... methods) {
    return forClasses(type.getCanonicalName()).methods(methods).treatAsAtomic();
  }

  /** The threads return nothing to verify. */
  public static final class AnyResults implements Verifier {
    public AnyResults(Class<?> unused) {}

    @Override
    public boolean verifyResults(ExecutionScenario scenario, ExecutionResult results) {
      return true;
    }
  }
}
