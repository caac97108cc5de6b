package dev.sluice.internal.sql;

import dev.sluice.Block;
import dev.sluice.TxOptions;
import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.borrow.ThreadContext;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs a block again after a conflict, by what Sluice itself saw become of its work. */
final class Retries {
  private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(2);
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(500);

  private Retries() {}

  static <T extends @Nullable Object, X extends Exception> T run(
      TxOptions options, CallOptions callOptions, Block<T, X> block) throws X {
    if (options.attempts() == 1) {
      return block.run();
    }
    Deadline deadline = callOptions.start();
    long most = FIRST_PAUSE;
    for (int attempt = 1; ; attempt++, most = Math.min(2 * most, LONGEST_PAUSE)) {
      ThreadContext.Outcome outcome = new ThreadContext.Outcome();
      try {
        return ThreadContext.watching(outcome, block);
      } catch (Exception e) {
        long pause = ThreadLocalRandom.current().nextLong(1, most);
        if (!outcome.allowsRetry() || attempt == options.attempts() || deadline.left() <= pause) {
          throw e;
        }
        deadline.atMost(pause).await(() -> false);
        if (deadline.endedWait()) {
          throw e;
        }
      }
    }
  }
}
