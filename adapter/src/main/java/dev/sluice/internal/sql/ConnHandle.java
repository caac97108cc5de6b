package dev.sluice.internal.sql;

import dev.sluice.Cancellation;
import dev.sluice.Conn;
import dev.sluice.JdbcWork;
import dev.sluice.internal.base.CallOptions;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A dedicated connection. */
final class ConnHandle extends AbstractTransactable implements Conn {
  private final Origin.Pinned origin;
  private final CallOptions callOptions;

  ConnHandle(ApiHandle session, CallOptions callOptions) {
    this.origin = new Origin.Pinned(session);
    this.callOptions = callOptions;
  }

  @Override
  Origin origin() {
    return origin;
  }

  @Override
  CallOptions callOptions() {
    return callOptions;
  }

  @Override
  public <T extends @Nullable Object> T raw(JdbcWork<T> work) {
    return inJdbc(work);
  }

  @Override
  public void close() {
    try {
      origin.session().close();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  ConnHandle within(CallOptions other) {
    return new ConnHandle(origin.session(), other);
  }

  @Override
  public Conn withTimeout(Duration perCall) {
    return within(callOptions.withTimeout(perCall));
  }

  @Override
  public Conn with(Cancellation cancellation) {
    return within(callOptions.with(cancellation));
  }
}
