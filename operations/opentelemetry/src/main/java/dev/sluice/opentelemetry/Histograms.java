package dev.sluice.opentelemetry;

import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.DoubleHistogramBuilder;
import io.opentelemetry.api.metrics.Meter;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Builds histograms of seconds. The SDK's default buckets suit milliseconds, and the call that asks
 * for others depends on its version.
 */
final class Histograms {
  /** What the conventions give for {@code db.client.operation.duration}. */
  private static final List<Double> BUCKETS =
      List.of(0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1.0, 5.0, 10.0);

  private static final String INCUBATOR = "io.opentelemetry.extension.incubator.metrics.";

  private Histograms() {}

  static DoubleHistogram ofSeconds(Meter meter, String name, String description) {
    DoubleHistogramBuilder builder =
        meter.histogramBuilder(name).setUnit("s").setDescription(description);
    try {
      advise(builder);
    } catch (ReflectiveOperationException e) {
      Logger.getLogger("dev.sluice")
          .log(
              Level.FINE,
              e,
              () -> "This OpenTelemetry takes no advice on buckets. Give " + name + " a view.");
    }
    return builder.build();
  }

  private static void advise(DoubleHistogramBuilder builder) throws ReflectiveOperationException {
    try {
      DoubleHistogramBuilder.class
          .getMethod("setExplicitBucketBoundariesAdvice", List.class)
          .invoke(builder, BUCKETS);
    } catch (NoSuchMethodException olderApi) {
      adviseIncubator(builder);
    }
  }

  /** For OpenTelemetry 1.29, which Payara 6 has. */
  private static void adviseIncubator(DoubleHistogramBuilder builder)
      throws ReflectiveOperationException {
    ClassLoader sdk = builder.getClass().getClassLoader();
    Class<?> extended = Class.forName(INCUBATOR + "ExtendedDoubleHistogramBuilder", false, sdk);
    if (extended.isInstance(builder)) {
      Method setBuckets =
          Class.forName(INCUBATOR + "DoubleHistogramAdviceConfigurer", false, sdk)
              .getMethod("setExplicitBucketBoundaries", List.class);
      Consumer<Object> advice =
          configurer -> {
            try {
              setBuckets.invoke(configurer, BUCKETS);
            } catch (ReflectiveOperationException e) {
              // The outer invoke wraps it, so that it ends as any other refusal does.
              throw new IllegalStateException(e);
            }
          };
      extended.getMethod("setAdvice", Consumer.class).invoke(builder, advice);
    }
  }
}
