package dev.sluice.internal.pool;

import dev.sluice.Notice;
import dev.sluice.PoolListener;
import dev.sluice.ResetCause;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells a pool's listeners. One that throws stops neither the others nor the pool. */
public final class Listeners {
  private static final Logger LOG = Logger.getLogger("dev.sluice");

  private static final Map<ResetCause, Consumer<PoolListener>> RESETS =
      Stream.of(ResetCause.values())
          .collect(Collectors.toMap(cause -> cause, cause -> each -> each.sessionReset(cause)));

  /** Sluice's own, which neither block nor hear of each borrow. */
  private final List<PoolListener> own = new CopyOnWriteArrayList<>();

  /** Those that also hear what callers do. Replaced whole, under the lock. */
  private volatile PoolListener[] watchers = {};

  Listeners() {}

  /** Adds one of Sluice's own, which of the events of callers hears only failed borrows. */
  public void add(PoolListener listener) {
    own.add(listener);
  }

  public synchronized void watch(PoolListener listener) {
    watchers = Stream.concat(Stream.of(watchers), Stream.of(listener)).toArray(PoolListener[]::new);
  }

  public synchronized void unwatch(PoolListener listener) {
    watchers = Stream.of(watchers).filter(each -> each != listener).toArray(PoolListener[]::new);
  }

  /** Returns whether it is worth reading the clock for a borrow or a statement. */
  public boolean areWatching() {
    return watchers.length > 0;
  }

  /** Tells of something that the calling thread has done. */
  public void tellWatchers(Consumer<PoolListener> event) {
    for (PoolListener listener : watchers) {
      tell(listener, event);
    }
  }

  /** Tells of something that has happened to the pool. */
  public void tellAll(Consumer<PoolListener> event) {
    for (int i = 0; i < own.size(); i++) {
      tell(own.get(i), event);
    }
    tellWatchers(event);
  }

  /** Tells of a reset, which most borrows end with, so it allocates nothing. */
  void sessionWasReset(ResetCause cause) {
    tellAll(Objects.requireNonNull(RESETS.get(cause)));
  }

  static void tell(PoolListener listener, Consumer<PoolListener> event) {
    try {
      event.accept(listener);
    } catch (Throwable e) {
      LOG.log(Level.FINE, "A listener failed", e);
    }
  }

  /** Tells of a notice. It is logged here and now, so the timer must not call this. */
  public void notice(Notice.Kind kind, String message, @Nullable Throwable detail) {
    Notice notice = new Notice(kind, message, detail);
    tellAll(listener -> listener.noticed(notice));
  }

  public void warned(String message, @Nullable Throwable detail) {
    notice(Notice.Kind.WARNING, message, detail);
  }
}
