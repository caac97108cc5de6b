package dev.sluice.opentelemetry;

import dev.sluice.Database;
import dev.sluice.PoolListener;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.metrics.BatchCallback;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.MeterProvider;
import io.opentelemetry.api.trace.TracerProvider;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Reports one pool to OpenTelemetry, by the semantic conventions for database clients. No argument,
 * literal or error message is ever recorded.
 *
 * <p>A pool outlasts the applications that use it, so close this as the application stops. Observe
 * each pool once: a second observer with the same providers counts everything again.
 */
public final class SluiceTelemetry implements AutoCloseable {
  private static final String SCOPE = "dev.sluice";

  private final PoolListener.Registration events;
  private final BatchCallback readings;
  private final AtomicBoolean closed = new AtomicBoolean();

  private SluiceTelemetry(PoolListener.Registration events, BatchCallback readings) {
    this.events = events;
    this.readings = readings;
  }

  /**
   * Starts to report metrics, and spans inside sampled traces. It needs no connection.
   *
   * @param db the pool; any view of it reports all of its callers
   * @param openTelemetry the server's, or an SDK of the application's own
   */
  public static SluiceTelemetry observe(Database db, OpenTelemetry openTelemetry) {
    return observe(db, openTelemetry.getMeterProvider(), openTelemetry.getTracerProvider());
  }

  /**
   * Like {@link #observe(Database, OpenTelemetry)}, where metrics and spans go different ways. A
   * provider's {@code noop()} leaves that signal out.
   */
  public static SluiceTelemetry observe(Database db, MeterProvider meters, TracerProvider tracers) {
    Meter meter = meters.get(SCOPE);
    Recorder recorder = new Recorder(db, meter, new Spans(tracers.get(SCOPE)));
    return new SluiceTelemetry(
        db.addListener(recorder), new Readings(meter).takeFrom(db, recorder::labels));
  }

  /** Stops reporting. The pool and the providers stay open. Idempotent. */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      events.close();
      readings.close();
    }
  }
}
