package dev.sluice.opentelemetry;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Notice;
import dev.sluice.PoolListener;
import dev.sluice.StatementRun;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.LongCounter;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.context.Context;

/** Records a pool's events as they happen. */
final class Recorder implements PoolListener {
  private static final double NANOS_IN_A_SECOND = 1e9;

  private final Database db;
  private final Spans spans;
  private final DoubleHistogram operationTime;
  private final DoubleHistogram waitTime;
  private final DoubleHistogram useTime;
  private final DoubleHistogram createTime;
  private final DoubleHistogram transactionTime;
  private final LongCounter borrowFailures;
  private final LongCounter notices;
  private volatile Labels labels;

  Recorder(Database db, Meter meter, Spans spans) {
    this.db = db;
    this.spans = spans;
    operationTime =
        Histograms.ofSeconds(
            meter,
            "db.client.operation.duration",
            "How long a statement ran, without any wait for a connection.");
    waitTime =
        Histograms.ofSeconds(
            meter, "db.client.connection.wait_time", "How long a caller took to get a connection.");
    useTime =
        Histograms.ofSeconds(
            meter, "db.client.connection.use_time", "How long a caller held a connection.");
    createTime =
        Histograms.ofSeconds(
            meter, "db.client.connection.create_time", "How long a successful login took.");
    transactionTime =
        Histograms.ofSeconds(
            meter,
            "sluice.transaction.duration",
            "How long a transaction lasted from its first statement.");
    borrowFailures =
        counter(
            meter,
            "sluice.borrow.failures",
            "{failure}",
            "Callers that got no connection, for any reason.");
    notices =
        counter(
            meter,
            "sluice.notices",
            "{notice}",
            "Warnings and other notices, which the log has in full.");
    labels = new Labels(db.name(), db.address());
    startAtZero(labels);
  }

  private static LongCounter counter(Meter meter, String name, String unit, String description) {
    return meter.counterBuilder(name).setUnit(unit).setDescription(description).build();
  }

  /** A counter that first appears at 1 shows no increase, so an alert would miss that event. */
  private void startAtZero(Labels fresh) {
    borrowFailures.add(0, fresh.pool());
    for (Notice.Kind kind : Notice.Kind.values()) {
      notices.add(0, fresh.notice(kind));
    }
  }

  Labels labels() {
    return labels;
  }

  @Override
  public void borrowed(long nanos) {
    Context context = Context.current();
    Attributes pool = labels.pool();
    waitTime.record(nanos / NANOS_IN_A_SECOND, pool, context);
    spans.borrowed(context, pool, nanos);
  }

  @Override
  public void borrowFailed(long nanos, DatabaseException failure) {
    Attributes pool = labels.pool();
    borrowFailures.add(1, pool);
    spans.borrowFailed(Context.current(), pool, nanos, failure);
  }

  @Override
  public void returned(long heldNanos) {
    useTime.record(heldNanos / NANOS_IN_A_SECOND, labels.pool());
  }

  @Override
  public void statementRan(StatementRun run) {
    Context context = Context.current();
    spans.statementRan(context, labels, run);
    operationTime.record(run.nanos() / NANOS_IN_A_SECOND, labels.statement(run), context);
  }

  @Override
  public void transactionEnded(long nanos, Outcome outcome) {
    transactionTime.record(nanos / NANOS_IN_A_SECOND, labels.transaction(outcome));
  }

  /** A change of the pool's properties may bring another name or URL, and begins with a login. */
  @Override
  public void loginBegan() {
    String name = db.name();
    String address = db.address();
    if (!labels.areFor(name, address)) {
      Labels fresh = new Labels(name, address);
      startAtZero(fresh);
      labels = fresh;
    }
  }

  @Override
  public void loginEnded(long nanos, boolean succeeded) {
    if (succeeded) {
      createTime.record(nanos / NANOS_IN_A_SECOND, labels.pool());
    }
  }

  @Override
  public void noticed(Notice notice) {
    notices.add(1, labels.notice(notice.kind()));
  }
}
