package dev.sluice.opentelemetry;

import dev.sluice.CloseReason;
import dev.sluice.ConnectionHolder;
import dev.sluice.Database;
import dev.sluice.Stats;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.BatchCallback;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.ObservableDoubleMeasurement;
import io.opentelemetry.api.metrics.ObservableLongMeasurement;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The metrics that are read from one snapshot at each collection, and cost a caller nothing. */
final class Readings {
  private static final String CONNECTIONS = "{connection}";

  private final Meter meter;
  private final ObservableLongMeasurement count;
  private final ObservableLongMeasurement max;
  private final ObservableLongMeasurement maxIdle;
  private final ObservableLongMeasurement pending;
  private final ObservableLongMeasurement closes;
  private final ObservableDoubleMeasurement oldestHold;

  Readings(Meter meter) {
    this.meter = meter;
    count = level("db.client.connection.count", CONNECTIONS, "Open connections.");
    max = level("db.client.connection.max", CONNECTIONS, "The limit on open connections.");
    maxIdle = level("db.client.connection.idle.max", CONNECTIONS, "The limit on idle connections.");
    pending =
        level(
            "db.client.connection.pending_requests",
            "{request}",
            "Callers that wait for a connection.");
    closes = total("sluice.connection.closes", CONNECTIONS, "Connections that were closed.");
    oldestHold =
        meter
            .gaugeBuilder("sluice.connection.oldest_hold")
            .setUnit("s")
            .setDescription("For how long the oldest holder has had its connection.")
            .buildObserver();
  }

  private ObservableLongMeasurement level(String name, String unit, String description) {
    return meter
        .upDownCounterBuilder(name)
        .setUnit(unit)
        .setDescription(description)
        .buildObserver();
  }

  private ObservableLongMeasurement total(String name, String unit, String description) {
    return meter.counterBuilder(name).setUnit(unit).setDescription(description).buildObserver();
  }

  /** Reads {@code db} at each collection, until the result is closed. */
  BatchCallback takeFrom(Database db, Supplier<Labels> labels) {
    return meter.batchCallback(
        () -> take(db, labels.get()), count, max, maxIdle, pending, closes, oldestHold);
  }

  private void take(Database db, Labels labels) {
    Stats stats = db.stats();
    Attributes pool = labels.pool();
    count.record(stats.inUse(), labels.state("used"));
    count.record(stats.idle(), labels.state("idle"));
    // A ratio over a limit of 0 would show a pool without one as full.
    if (stats.maxOpen() > 0) {
      max.record(stats.maxOpen(), pool);
    }
    maxIdle.record(stats.maxIdle(), pool);
    pending.record(stats.waiting(), pool);
    for (CloseReason reason : CloseReason.values()) {
      closes.record(closedFor(reason, stats), labels.close(reason));
    }
    List<ConnectionHolder> holders = db.holders();
    oldestHold.record(oldest(holders, ConnectionHolder::isRunning), labels.activity("running"));
    oldestHold.record(oldest(holders, holder -> !holder.isRunning()), labels.activity("quiet"));
  }

  private static long closedFor(CloseReason reason, Stats stats) {
    return switch (reason) {
      case MAX_IDLE -> stats.maxIdleClosed();
      case MAX_IDLE_TIME -> stats.maxIdleTimeClosed();
      case MAX_LIFETIME -> stats.maxLifetimeClosed();
      case BROKEN -> stats.brokenClosed();
      case SERVER -> stats.serverClosed();
    };
  }

  private static double oldest(List<ConnectionHolder> holders, Predicate<ConnectionHolder> which) {
    return holders.stream().filter(which).mapToLong(each -> each.age().toMillis()).max().orElse(0)
        / 1e3;
  }
}
