package dev.sluice.internal.base;

import dev.sluice.Cancellation;
import dev.sluice.Converter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * What a view sets for each of its calls.
 *
 * @param timeout nanoseconds, or 0 for none
 */
public record CallOptions(long timeout, Cancellations cancellations, Converters converters) {
  public static final CallOptions NONE = new CallOptions(0, Cancellations.NONE, Converters.NONE);

  public CallOptions withTimeout(Duration perCall) {
    if (perCall.isNegative() || perCall.isZero()) {
      throw new IllegalArgumentException("A timeout must be positive, but is " + perCall);
    }
    return new CallOptions(Durations.nanos(perCall), cancellations, converters);
  }

  public CallOptions with(Cancellation cancellation) {
    return new CallOptions(
        timeout,
        cancellations.and(Objects.requireNonNull(cancellation, "cancellation")),
        converters);
  }

  public CallOptions with(List<Converter<?, ?>> more) {
    return new CallOptions(timeout, cancellations, converters.and(more));
  }

  public boolean isNone() {
    return timeout == 0 && cancellations.isEmpty();
  }

  /** Starts the clock for one call. */
  public Deadline start() {
    return isNone()
        ? Deadline.NONE
        : new Deadline(
            Math.min(timeout == 0 ? Deadline.NEVER : timeout, cancellations.left()), cancellations);
  }

  /**
   * Starts the clock for a rollback, reset or close. That must run though the view's budget is
   * spent, yet not keep its caller for long after.
   */
  public Deadline startTidying(long connectTimeout) {
    return new Deadline(Math.max(start().left(), Deadline.GRACE / 2), Cancellations.NONE)
        .atMost(connectTimeout);
  }
}
