package dev.sluice.internal.pool;

import dev.sluice.CloseReason;
import dev.sluice.DatabaseException;
import dev.sluice.Notice;
import dev.sluice.PoolListener;
import dev.sluice.ReadRoute;
import dev.sluice.ResetCause;
import dev.sluice.StatementRun;
import dev.sluice.internal.base.Scheduler;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** An application's listener, kept from holding up the timer, a login or another caller. */
final class UsersListener implements PoolListener, PoolListener.Registration {
  private static final int MOST_BEHIND = 1000;

  private final PoolListener listener;
  private final Scheduler scheduler;
  private final BlockingQueue<Consumer<PoolListener>> due = new ArrayBlockingQueue<>(MOST_BEHIND);
  private final AtomicBoolean isTelling = new AtomicBoolean();

  private final Listeners pool;

  /** Most borrows end with a reset, which is not worth a worker for a listener that ignores it. */
  private final boolean hearsOfResets;

  UsersListener(PoolListener listener, Listeners pool, Scheduler scheduler) {
    this.listener = Objects.requireNonNull(listener, "listener");
    this.pool = pool;
    this.scheduler = scheduler;
    try {
      hearsOfResets = !listener.getClass().getMethod("sessionReset", ResetCause.class).isDefault();
    } catch (NoSuchMethodException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    pool.unwatch(this);
  }

  @Override
  public void borrowed(long nanos) {
    listener.borrowed(nanos);
  }

  @Override
  public void borrowFailed(long nanos, DatabaseException failure) {
    listener.borrowFailed(nanos, failure);
  }

  @Override
  public void returned(long heldNanos) {
    listener.returned(heldNanos);
  }

  @Override
  public void statementRan(StatementRun run) {
    listener.statementRan(run);
  }

  @Override
  public void transactionEnded(long nanos, Outcome outcome) {
    listener.transactionEnded(nanos, outcome);
  }

  @Override
  public void readRouted(ReadRoute route) {
    listener.readRouted(route);
  }

  @Override
  public void shareChanged(int connections) {
    later(to -> to.shareChanged(connections));
  }

  @Override
  public void waitBegan() {
    later(PoolListener::waitBegan);
  }

  @Override
  public void waitEnded(long nanos, boolean served) {
    later(to -> to.waitEnded(nanos, served));
  }

  @Override
  public void loginBegan() {
    later(PoolListener::loginBegan);
  }

  @Override
  public void loginEnded(long nanos, boolean succeeded) {
    later(to -> to.loginEnded(nanos, succeeded));
  }

  @Override
  public void sessionReset(ResetCause cause) {
    if (hearsOfResets) {
      later(to -> to.sessionReset(cause));
    }
  }

  @Override
  public void closed(CloseReason reason) {
    later(to -> to.closed(reason));
  }

  @Override
  public void noticed(Notice notice) {
    later(to -> to.noticed(notice));
  }

  private void later(Consumer<PoolListener> event) {
    // A scheduler that has stopped would run it here.
    if (!scheduler.isStopped() && due.offer(event) && isTelling.compareAndSet(false, true)) {
      scheduler.execute(this::tellDue);
    }
  }

  private void tellDue() {
    do {
      for (Consumer<PoolListener> event = due.poll(); event != null; event = due.poll()) {
        Listeners.tell(listener, event);
      }
      isTelling.set(false);
    } while (!due.isEmpty() && isTelling.compareAndSet(false, true));
  }
}
