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
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The metrics that are read from one snapshot at each collection, and cost a caller nothing. */
final class Readings {
  private static final String CONNECTIONS = "{connection}";

  private final Meter meter;
  private final ObservableLongMeasurement count;
  private final ObservableLongMeasurement max;
  private final ObservableLongMeasurement maxIdle;
  private final ObservableLongMeasurement pending;
  private final ObservableLongMeasurement closes;
  private final ObservableLongMeasurement timeouts;
  private final ObservableLongMeasurement loginFailures;
  private final ObservableLongMeasurement slowStatements;
  private final ObservableLongMeasurement resets;
  private final ObservableDoubleMeasurement oldestHold;
  private final ObservableDoubleMeasurement oldestStatement;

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
    timeouts =
        total(
            "db.client.connection.timeouts",
            "{timeout}",
            "Callers whose time ran out before they got a connection.");
    loginFailures = total("sluice.login.failures", "{failure}", "Logins that failed.");
    slowStatements =
        total("sluice.slow_statements", "{statement}", "Statements that ran for over a second.");
    resets = total("sluice.session.resets", "{reset}", "Sessions reset between borrowers.");
    oldestHold =
        seconds(
            "sluice.connection.oldest_hold",
            "For how long the oldest holder has had its connection.");
    oldestStatement =
        seconds(
            "sluice.connection.oldest_statement",
            "For how long the oldest running statement has run.");
  }

  private ObservableDoubleMeasurement seconds(String name, String description) {
    return meter.gaugeBuilder(name).setUnit("s").setDescription(description).buildObserver();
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
        () -> take(db, labels.get()),
        count,
        max,
        maxIdle,
        pending,
        closes,
        timeouts,
        loginFailures,
        slowStatements,
        resets,
        oldestHold,
        oldestStatement);
  }

  private void take(Database db, Labels labels) {
    Stats stats = db.stats();
    Attributes pool = labels.pool();
    count.record(stats.inUse(), labels.state("used"));
    count.record(stats.idle(), labels.state("idle"));
    // A ratio over a limit of 0 would show a pool without one as full.
    if (stats.limit() > 0) {
      max.record(stats.limit(), pool);
    }
    maxIdle.record(stats.maxIdle(), pool);
    pending.record(stats.waiting(), pool);
    timeouts.record(stats.timeouts(), pool);
    loginFailures.record(stats.loginFailures(), pool);
    slowStatements.record(stats.slowStatements(), pool);
    resets.record(stats.sessionResets(), pool);
    for (CloseReason reason : CloseReason.values()) {
      closes.record(closedFor(reason, stats), labels.close(reason));
    }
    List<ConnectionHolder> holders = db.holders();
    oldestHold.record(oldest(holders, ConnectionHolder::isRunning), labels.activity("running"));
    oldestHold.record(oldest(holders, holder -> !holder.isRunning()), labels.activity("quiet"));
    oldestStatement.record(longest(holders.stream().map(ConnectionHolder::runningFor)), pool);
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
    return longest(holders.stream().filter(which).map(ConnectionHolder::age));
  }

  private static double longest(Stream<Duration> times) {
    return times.mapToLong(Duration::toMillis).max().orElse(0) / 1e3;
  }
}
