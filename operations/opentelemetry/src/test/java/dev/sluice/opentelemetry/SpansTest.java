package dev.sluice.opentelemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DeadlineExceededException;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SpansTest extends Observed {
  private final Span request = sdk.getTracer("test").spanBuilder("request").startSpan();

  private void inRequest(Runnable work) {
    try (Scope unused = request.makeCurrent()) {
      work.run();
    }
  }

  private List<SpanData> finished(SpanKind kind) {
    return spans.getFinishedSpanItems().stream().filter(span -> span.getKind() == kind).toList();
  }

  private SpanData only(SpanKind kind) {
    assertThat(finished(kind)).hasSize(1);
    return finished(kind).get(0);
  }

  private static double seconds(SpanData span) {
    return (span.getEndEpochNanos() - span.getStartEpochNanos()) / 1e9;
  }

  @Test
  void aStatementIsAClientSpanUnderTheRequest() {
    inRequest(() -> db.exec("select 42, cast(? as int) -- why", 7));

    SpanData span = only(SpanKind.CLIENT);
    assertThat(span.getName()).isEqualTo("select");
    assertThat(span.getParentSpanContext()).isEqualTo(request.getSpanContext());
    assertThat(span.getStatus().getStatusCode()).isEqualTo(StatusCode.UNSET);
    assertThat(asMap(span.getAttributes()))
        .isEqualTo(
            Map.of(
                "db.client.connection.pool.name", "orders",
                "db.system.name", "h2database",
                "db.namespace", "shop",
                "db.query.summary", "select",
                "db.query.text", "select ?, cast(? as int)"));
    assertThat(seconds(span))
        .isCloseTo(histogram("db.client.operation.duration").getSum(), within(1e-9));
  }

  @Test
  void plainJdbcIsTracedToo() throws SQLException {
    try (Scope unused = request.makeCurrent();
        Connection connection = db.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("create local temporary table t (id int)");
      statement.execute("with one(n) as (select 1) select n from one");
    }

    assertThat(finished(SpanKind.CLIENT))
        .map(SpanData::getName)
        .containsExactly("create t", "select select one");
  }

  @Test
  void aWaitIsASpanOfItsOwnBeforeTheStatement() {
    behindAHolder(Duration.ofMillis(50), () -> inRequest(() -> db.exec("select 1")));

    SpanData wait = only(SpanKind.INTERNAL);
    assertThat(wait.getName()).isEqualTo("sluice.borrow");
    assertThat(wait.getParentSpanContext()).isEqualTo(request.getSpanContext());
    assertThat(seconds(wait)).isGreaterThanOrEqualTo(0.05);
    assertThat(only(SpanKind.CLIENT).getStartEpochNanos())
        .isGreaterThanOrEqualTo(wait.getEndEpochNanos());
  }

  @Test
  void aBorrowOfUnderAMillisecondHasNoSpan() {
    Recorder recorder = new Recorder(db, sdk.getMeter("test"), new Spans(sdk.getTracer("test")));

    inRequest(() -> recorder.borrowed(999_999));
    inRequest(() -> recorder.borrowed(1_000_000));

    assertThat(seconds(only(SpanKind.INTERNAL))).isEqualTo(0.001);
  }

  @Test
  void aFailedBorrowIsAFailedSpanAndNoStatement() {
    try (Conn unused = db.conn()) {
      Database hurried = db.withTimeout(Duration.ofMillis(20));
      inRequest(
          () ->
              assertThatThrownBy(() -> hurried.exec("select 1"))
                  .isInstanceOf(DeadlineExceededException.class));
    }

    SpanData wait = only(SpanKind.INTERNAL);
    assertThat(wait.getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    assertThat(asMap(wait.getAttributes()))
        .containsEntry("error.type", "dev.sluice.DeadlineExceededException");
    assertThat(finished(SpanKind.CLIENT)).isEmpty();
  }

  @Test
  void noArgumentLiteralMessageOrPasswordIsRecorded() {
    inRequest(
        () ->
            assertThatThrownBy(
                    () -> db.exec("select 'literal-secret', cast(? as int)", "argument-secret"))
                .hasStackTraceContaining("argument-secret"));

    assertThat(only(SpanKind.CLIENT).getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    assertThat(spans.getFinishedSpanItems().toString()).contains("22018").doesNotContain("secret");
    assertThat(metrics.collectAllMetrics().toString()).contains("22018").doesNotContain("secret");
    assertThat(db.address()).isEqualTo("h2:mem:shop");
  }

  @Test
  void outsideASampledTraceThereIsNoSpan() {
    SpanContext sampled = request.getSpanContext();
    SpanContext unsampled =
        SpanContext.create(
            sampled.getTraceId(),
            sampled.getSpanId(),
            TraceFlags.getDefault(),
            TraceState.getDefault());

    db.exec("select 1");
    try (Scope unused = Span.wrap(unsampled).makeCurrent()) {
      db.exec("select 1");
    }

    assertThat(spans.getFinishedSpanItems()).isEmpty();
    assertThat(histogram("db.client.operation.duration").getCount()).isEqualTo(2);
  }
}
