package dev.sluice.it.runner;

import dev.sluice.it.databases.rig.Demarcation;
import dev.sluice.it.databases.rig.Engine;
import dev.sluice.it.databases.rig.Purpose;
import dev.sluice.it.harness.CheckClient;
import dev.sluice.it.harness.CheckWar;
import dev.sluice.it.harness.Selection;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.function.Executable;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;

/** The selected cases of one package, as the test's JVM runs them. */
public final class Cases {
  private final List<Variant> selected;
  private final Map<Variant, Future<String>> started = new HashMap<>();

  Cases(CasePackage source) {
    // Those that run alone follow each other, so that the other JVM is waited for only once.
    selected =
        source.variants().stream()
            .filter(variant -> Selection.includes(variant.name()))
            .sorted(Comparator.comparing(Cases::runsAlone))
            .toList();
    selected.stream()
        .filter(Cases::runsAlone)
        .map(Variant::name)
        .forEach(MachineLock.ALONE_BY_NAME::add);
  }

  private static boolean runsAlone(Variant variant) {
    return variant.type().isAnnotationPresent(Alone.class)
        || variant.method().isAnnotationPresent(Alone.class);
  }

  /** A WAR of every package that the suite's {@link CasesIn} methods name, with their pools. */
  public static CheckWar war(Class<?> suite) {
    CheckWar war =
        new CheckWar()
            .classes(Case.class, CaseRunner.class, Variant.class)
            .classes(Engine.class, Demarcation.class, Purpose.class);
    for (Method method :
        AnnotationSupport.findAnnotatedMethods(
            suite, CasesIn.class, HierarchyTraversalMode.TOP_DOWN)) {
      CasePackage source = CasePackage.of(method);
      war.with(source::addTo).pools(source.pools());
    }
    return war;
  }

  /** A dynamic test whose failure begins with its name, since Maven shows only its number. */
  public static DynamicTest named(String name, Executable test) {
    return DynamicTest.dynamicTest(
        name,
        () -> {
          try {
            test.execute();
          } catch (Exception | AssertionError e) {
            AssertionError named = new AssertionError(name + ": " + e, e.getCause());
            named.setStackTrace(e.getStackTrace());
            throw named;
          }
        });
  }

  /** One test for each variant, which runs in the WAR that the client calls. */
  public Stream<DynamicTest> on(CheckClient client) {
    return selected.stream().map(variant -> named(variant.name(), () -> run(variant, client)));
  }

  boolean isEmpty() {
    return selected.isEmpty();
  }

  private void run(Variant variant, CheckClient client) throws Throwable {
    for (Variant other : selected) {
      if (other.equals(variant) || variant.runsBeside(other)) {
        started.computeIfAbsent(other, due -> start(due, client));
      }
    }
    try {
      String report = started.get(variant).get();
      if (!report.isEmpty()) {
        System.out.println(variant.name() + ": " + report);
      }
    } catch (ExecutionException e) {
      throw e.getCause();
    }
  }

  private static Future<String> start(Variant variant, CheckClient client) {
    Duration limit = Duration.ofSeconds(variant.scope().seconds());
    FutureTask<String> call =
        new FutureTask<>(
            () ->
                client.call(
                    limit, CaseRunner.class, "run", variant.type().getName(), variant.name()));
    new Thread(call, variant.name()).start();
    return call;
  }
}
