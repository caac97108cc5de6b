package dev.sluice.internal.pool;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.connection.DatabaseDown;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One login on a worker, so that its caller can stop waiting. The driver's own timeouts end one
 * that hangs on a socket, and an interrupt ends one that hangs elsewhere.
 *
 * @param <T> what it gives
 */
final class LoginAttempt<T> {
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final Thread caller = Thread.currentThread();

  /** Set only while it logs in, so that no other work of that thread is interrupted. */
  @GuardedBy("this")
  private @Nullable Thread worker;

  /** Logs in on this thread. What comes after the caller has gone goes to {@code unwanted}. */
  void run(JdbcCall<T> login, Consumer<T> unwanted) {
    T opened;
    try {
      opened = interruptibly(login);
    } catch (SQLException | RuntimeException | Error e) {
      result.completeExceptionally(e);
      LockSupport.unpark(caller);
      return;
    }
    if (result.complete(opened)) {
      LockSupport.unpark(caller);
    } else {
      unwanted.accept(opened);
    }
  }

  private T interruptibly(JdbcCall<T> login) throws SQLException {
    synchronized (this) {
      worker = Thread.currentThread();
    }
    try {
      return login.call();
    } finally {
      synchronized (this) {
        if (worker == null) {
          Thread.interrupted();
        }
        worker = null;
      }
    }
  }

  synchronized void cut() {
    if (worker != null) {
      worker.interrupt();
      worker = null;
    }
  }

  /** Waits for it, for no longer than {@code connectTimeout}. */
  T await(Deadline deadline, long connectTimeout, PoolName name, Supplier<String> advice)
      throws SQLException {
    Deadline end = deadline.atMost(connectTimeout);
    if (!end.await(result::isDone) && result.cancel(false)) {
      throw deadline.endedWait()
          ? deadline.failure(name, "while it logged in.", null, false)
          : name.failure(
              "could not log in: no answer within connectTimeout (%s). %s"
                  .formatted(Durations.format(connectTimeout), advice.get()),
              "08001");
    }
    try {
      return result.join();
    } catch (CompletionException e) {
      // Made anew, so that it has the caller's stack and not the worker's.
      SQLException cause =
          e.getCause() instanceof SQLException failure ? failure : new SQLException(e.getCause());
      String message = String.valueOf(cause.getMessage());
      throw cause instanceof DatabaseDown
          ? new DatabaseDown(message, cause.getSQLState(), Failures.root(cause))
          : Failures.of(message, cause.getSQLState(), Failures.root(cause));
    }
  }
}
