package dev.sluice.ra;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.runtime.AdapterRuntime;
import dev.sluice.internal.runtime.ServerScheduler;
import dev.sluice.internal.server.ServerPools;
import dev.sluice.internal.server.ServerProfile;
import jakarta.resource.NotSupportedException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.UnavailableException;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkException;
import jakarta.resource.spi.work.WorkManager;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.LongSupplier;
import java.util.logging.Logger;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** The adapter. It takes its timer, workers and transaction registry from the server. */
public final class SluiceResourceAdapter implements ResourceAdapter, Serializable {
  private static final long serialVersionUID = 1L;

  /** What it has while it runs. */
  record Running(
      AdapterRuntime runtime,
      ServerScheduler scheduler,
      ServerProfile profile,
      ServerPools pools) {}

  private transient volatile @Nullable Running running;

  /** The server that it ran in, once it has stopped. */
  private transient volatile @Nullable ServerProfile stoppedIn;

  /** What has come before the start, as it does where a server binds its factories first. */
  @GuardedBy("this")
  private transient @Nullable List<Runnable> early;

  /** Called by the server. */
  public SluiceResourceAdapter() {}

  @Override
  public void start(BootstrapContext context) {
    start(context, System::nanoTime, ServerProfiles.of(context));
    Logger.getLogger("dev.sluice").info("Sluice " + AdapterRuntime.VERSION + " has started.");
  }

  void start(BootstrapContext context, LongSupplier clock, ServerProfile profile) {
    WorkManager workManager = context.getWorkManager();
    ServerScheduler scheduler =
        new ServerScheduler(() -> timer(context), task -> schedule(workManager, task), clock);
    AdapterRuntime runtime =
        new AdapterRuntime(scheduler, context.getTransactionSynchronizationRegistry());
    scheduler.start(runtime::tick);
    synchronized (this) {
      running = new Running(runtime, scheduler, profile, new ServerPools(runtime, profile));
      stoppedIn = null;
      if (early != null) {
        early.forEach(task -> scheduler.executeAfter(Scheduler.TICK, task));
        early = null;
      }
    }
    profile.start(scheduler);
  }

  /** Runs {@code task} now, or else on a worker once the adapter has started. */
  void whenRunning(Runnable task) {
    synchronized (this) {
      if (running == null) {
        early = early == null ? new ArrayList<>() : early;
        early.add(task);
        return;
      }
    }
    task.run();
  }

  @Nullable ServerProfile stoppedIn() {
    return stoppedIn;
  }

  private static Timer timer(BootstrapContext context) {
    try {
      return context.createTimer();
    } catch (UnavailableException e) {
      throw new IllegalStateException("Sluice needs a timer from the server", e);
    }
  }

  private static void schedule(WorkManager workManager, Runnable task) {
    try {
      workManager.scheduleWork(
          new Work() {
            @Override
            public void run() {
              task.run();
            }

            /** Each task is bounded by {@code connectTimeout}. */
            @Override
            public void release() {}
          });
    } catch (WorkException e) {
      throw new RejectedExecutionException(e);
    }
  }

  @Override
  public void stop() {
    Running was = running;
    if (was != null) {
      was.runtime.awaitReturns(was.profile.graceAtStop());
      // In this order, so that a caller who finds it stopped also finds where it ran.
      stoppedIn = was.profile;
      running = null;
      was.scheduler.stop();
      was.runtime.stop();
      was.profile.stop();
    }
  }

  /** Returns null unless the adapter is running. */
  @Nullable Running running() {
    return running;
  }

  @Override
  public void endpointActivation(MessageEndpointFactory factory, ActivationSpec spec)
      throws NotSupportedException {
    throw new NotSupportedException("Sluice delivers no messages");
  }

  @Override
  public void endpointDeactivation(MessageEndpointFactory factory, ActivationSpec spec) {}

  /**
   * Returns none: this is for inbound work, and pools recover through their managed connections.
   */
  @Override
  public XAResource[] getXAResources(ActivationSpec[] specs) {
    return new XAResource[0];
  }

  /** The adapter has no properties, so all are equal. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SluiceResourceAdapter;
  }

  @Override
  public int hashCode() {
    return SluiceResourceAdapter.class.getName().hashCode();
  }
}
