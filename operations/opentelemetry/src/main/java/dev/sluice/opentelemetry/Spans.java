package dev.sluice.opentelemetry;

import static io.opentelemetry.api.common.AttributeKey.stringKey;

import dev.sluice.DatabaseException;
import dev.sluice.StatementRun;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/**
 * Adds what has just ended to the caller's trace, if that is sampled. A failed span has no message,
 * since a database's message may quote the values.
 */
final class Spans {
  private static final AttributeKey<String> QUERY_TEXT = stringKey("db.query.text");
  private static final String BORROW = "sluice.borrow";

  /** A span for each borrow that found a connection at once would double a trace's length. */
  private static final long SHORTEST_WAIT = TimeUnit.MILLISECONDS.toNanos(1);

  private final Tracer tracer;

  Spans(Tracer tracer) {
    this.tracer = tracer;
  }

  void borrowed(Context parent, Attributes pool, long nanos) {
    if (nanos >= SHORTEST_WAIT && isSampled(parent)) {
      Instant end = Instant.now();
      begin(BORROW, parent, pool, end, nanos).startSpan().end(end);
    }
  }

  void borrowFailed(Context parent, Attributes pool, long nanos, DatabaseException failure) {
    if (isSampled(parent)) {
      Instant end = Instant.now();
      begin(BORROW, parent, pool, end, nanos)
          .setAttribute(Labels.ERROR_TYPE, failure.getClass().getName())
          .startSpan()
          .setStatus(StatusCode.ERROR)
          .end(end);
    }
  }

  void statementRan(Context parent, Labels labels, StatementRun run) {
    if (isSampled(parent)) {
      Instant end = Instant.now();
      Attributes attributes = labels.span(run);
      Span span =
          begin(nameOf(attributes), parent, attributes, end, run.nanos())
              .setSpanKind(SpanKind.CLIENT)
              .setAttribute(QUERY_TEXT, run.sql())
              .startSpan();
      if (run.failed()) {
        span.setStatus(StatusCode.ERROR);
      }
      span.end(end);
    }
  }

  private static boolean isSampled(Context parent) {
    return Span.fromContext(parent).getSpanContext().isSampled();
  }

  private SpanBuilder begin(
      String name, Context parent, Attributes attributes, Instant end, long nanos) {
    return tracer
        .spanBuilder(name)
        .setParent(parent)
        .setAllAttributes(attributes)
        .setStartTimestamp(end.minusNanos(nanos));
  }

  /** Returns the first that is known of the summary, the database and the product. */
  private static String nameOf(Attributes attributes) {
    String summary = attributes.get(Labels.SUMMARY);
    if (summary != null) {
      return summary;
    }
    String database = attributes.get(Labels.NAMESPACE);
    return database != null ? database : String.valueOf(attributes.get(Labels.SYSTEM));
  }
}
