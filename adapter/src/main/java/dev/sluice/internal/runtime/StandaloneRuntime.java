package dev.sluice.internal.runtime;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Timer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * The threads of the pools that have no server. They share one runtime, so that a deadlock between
 * two is seen, and it ends with the last of them.
 */
final class StandaloneRuntime {
  @GuardedBy("StandaloneRuntime.class")
  private static @Nullable StandaloneRuntime current;

  private final ExecutorService workers = Executors.newCachedThreadPool(StandaloneRuntime::worker);
  private final ServerScheduler scheduler =
      new ServerScheduler(() -> new Timer("sluice-timer", true), workers, System::nanoTime);
  private final AdapterRuntime runtime = new AdapterRuntime(scheduler, null);

  @GuardedBy("StandaloneRuntime.class")
  private int pools;

  private StandaloneRuntime() {
    scheduler.start(runtime::tick);
  }

  private static Thread worker(Runnable work) {
    Thread thread = new Thread(null, work, "sluice-worker", 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(StandaloneRuntime.class.getClassLoader());
    return thread;
  }

  static synchronized AdapterRuntime acquire() {
    if (current == null) {
      current = new StandaloneRuntime();
    }
    current.pools++;
    return current.runtime;
  }

  static synchronized void release() {
    if (current != null && --current.pools == 0) {
      current.scheduler.stop();
      current.workers.shutdown();
      current = null;
    }
  }
}
