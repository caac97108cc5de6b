package dev.sluice.internal.server.glassfish;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.jta.Recovery;
import dev.sluice.internal.server.AdapterClasses;
import dev.sluice.internal.server.Internals;
import dev.sluice.internal.server.PoolDefinition;
import dev.sluice.internal.server.Refusal;
import dev.sluice.internal.server.ServerProfile;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.util.ConcurrentModificationException;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * GlassFish and Payara, which share their connector runtime. Seen in GlassFish 7.0.21, Payara
 * 6.2025.9, 6.2025.10 and 7.2026.11.
 */
public final class GlassFishProfile extends ServerProfile {
  /** Null in a version that has changed. Sluice then treats the pool as any server's. */
  private final @Nullable GlassFishRuntime runtime;

  /** Null until the adapter has started, and in a version that has changed. */
  private volatile @Nullable GlassFishTransactions transactions;

  /** Null where {@link #transactions} may be. */
  private volatile @Nullable GlassFishPersistenceUnits units;

  public GlassFishProfile(@Nullable GlassFishRuntime runtime) {
    this.runtime = runtime;
  }

  @Override
  public String whereDriversGo() {
    return isMicro()
        ? "on the server's command line, with --addLibs"
        : "in the domain's lib folder";
  }

  private boolean isMicro() {
    return runtime != null
        && Internals.orElse(runtime::isMicro, false, "tell Payara Micro from a domain");
  }

  @Override
  protected String stepAfterStop() {
    return runtime == null || isMicro()
        ? super.stepAfterStop()
        : "Once an adapter runs, a DataSource carries on. An application that uses dev.sluice.Database needs a restart (asadmin disable, then enable).";
  }

  @Override
  protected @Nullable ManagedConnectionFactory factoryBehind(ConnectionManager manager) {
    return runtime == null
        ? null
        : Internals.orNull(
            () -> runtime.factoryBehind(manager),
            "lead a data source to a new deployment of the adapter");
  }

  @Override
  protected boolean refusesSecondLocalResource(Refusal refusal) {
    return refusal.says("non-XA");
  }

  /** The server may have replaced a factory by the time that its lookup ends. */
  @Override
  public @Nullable PoolDefinition definitionOf(
      ManagedConnectionFactory factory, @Nullable ConnectionManager manager) {
    if (runtime == null) {
      return null;
    }
    Object pool =
        manager == null
            ? runtime.poolOf(factory)
            : Internals.orNull(
                () -> Internals.field(manager, "poolInfo"),
                "follow a change of a pool's properties");
    return pool == null ? null : new GlassFishPool(runtime, pool);
  }

  @Override
  public String nameOf(@Nullable ConnectionManager manager, @Nullable PoolDefinition definition) {
    return definition instanceof GlassFishPool pool ? pool.name() : "";
  }

  @Override
  protected Mapping mapping(ConnectionManager manager, @Nullable PoolDefinition definition) {
    return definition instanceof GlassFishPool pool
        ? Internals.orElse(
            () -> pool.mapsLogins(manager) ? Mapping.BY_CALLER : Mapping.NONE,
            Mapping.UNSEEN,
            "tell which references the container signs on")
        : Mapping.UNSEEN;
  }

  @Override
  public void start(Scheduler scheduler) {
    if (runtime != null) {
      Internals.orNull(
          new GlassFishResources(runtime.runtime)::watchPools,
          "have a change of a pool apply after an upgrade of the adapter; restart the server then");
      units = GlassFishPersistenceUnits.start(runtime);
      transactions =
          Internals.orNull(
              () -> GlassFishTransactions.start(runtime, scheduler),
              "finish two-phase commits after a crash; set automatic-recovery=true, and define XA pools in the domain");
    }
  }

  /** The server has closed the adapter's pools by then, and leaves applications running. */
  @Override
  public long graceAtStop() {
    return TimeUnit.SECONDS.toNanos(5);
  }

  @Override
  public void stop() {
    AdapterClasses.loadAll();
    GlassFishTransactions known = transactions;
    if (known != null) {
      known.stop();
    }
    GlassFishPersistenceUnits listening = units;
    if (listening != null) {
      listening.stop();
    }
  }

  @Override
  protected Coordinator coordinator(
      @Nullable ConnectionManager manager, @Nullable PoolDefinition definition) {
    GlassFishTransactions known = transactions;
    Object transaction = runtime == null ? null : runtime.threadsTransaction();
    return known == null || transaction == null
        ? Coordinator.UNSEEN
        : new GlassFishCoordinator(known, transaction, definition);
  }

  @Override
  public Runnable leftoversOf(JdbcCall<Lender> pool) {
    GlassFishTransactions known = transactions;
    return known == null ? super.leftoversOf(pool) : known.leftoversOf(pool);
  }

  @Override
  public boolean leavesToServer(Xid xid, Recovery recovery) {
    GlassFishTransactions known = transactions;
    return known == null || known.leavesToServer(xid, recovery);
  }

  /** JPA's non-JTA data source is looked up with this suffix. */
  @Override
  protected boolean isTransactional(ConnectionManager manager) {
    return !GlassFishRuntime.jndiName(manager).endsWith("__nontx");
  }

  /** JPA's JTA data source is looked up with this one. */
  @Override
  protected boolean tracksHandles(ConnectionManager manager) {
    return runtime != null && !GlassFishRuntime.jndiName(manager).endsWith("__pm");
  }

  @Override
  protected @Nullable Object component() {
    return runtime == null ? null : runtime.component();
  }

  @Override
  protected @Nullable Object invocation() {
    return runtime == null ? null : runtime.invocation();
  }

  /**
   * A stateless or message-driven bean is in the state POOLED between calls. A singleton always is.
   */
  @Override
  protected @Nullable String idleBeanOf(Object invocation) {
    return Internals.orNull(
        () -> {
          Object bean =
              invocation.getClass().getSimpleName().equals("EjbInvocation")
                  ? Internals.nullableField(invocation, "context")
                  : null;
          return bean != null
                  && !bean.getClass().getSimpleName().startsWith("Singleton")
                  && String.valueOf(Internals.nullableField(bean, "state")).equals("POOLED")
              ? Internals.field(bean, "container", "ejbClass").toString().replace("class ", "")
              : null;
        },
        "report a connection that a stateless bean has kept");
  }

  /**
   * The server enlists in the transaction that it has noted for the component. That is not the
   * thread's once a CDI interceptor has begun or suspended one inside an EJB.
   */
  @Override
  protected Object allocate(Allocation allocation, boolean enlisted) throws ResourceException {
    Object invocation = invocation();
    if (runtime == null || invocation == null) {
      return allocation.run();
    }
    Object noted = runtime.transactionOf(invocation);
    Object wanted = enlisted ? runtime.threadsTransaction() : null;
    if (noted == wanted || (enlisted && wanted == null)) {
      return allocation.run();
    }
    runtime.setTransaction(invocation, wanted);
    try {
      return allocation.run();
    } finally {
      runtime.setTransaction(invocation, noted);
    }
  }

  @Override
  protected boolean allocatesApart() {
    return invocation() != null;
  }

  @Override
  protected Object allocateApart(ConnectionManager manager, Allocation allocation)
      throws ResourceException {
    return allocate(allocation, false);
  }

  /** After an interrupt, GlassFish goes on to use the entry that it did not get. */
  @Override
  protected boolean isInterrupt(Refusal refusal) {
    return refusal.anyCause(cause -> isOverNoEntry(cause, refusal.waited() > 0))
        || super.isInterrupt(refusal);
  }

  private static boolean isOverNoEntry(Throwable cause, boolean wasBlocked) {
    StackTraceElement[] stack = cause.getStackTrace();
    // The JIT compiler drops the stack of one that is thrown often.
    return cause instanceof NullPointerException
        && (stack.length == 0
            ? wasBlocked
            : stack[0].getMethodName().equals("fillInResourceObjects"));
  }

  /**
   * When a property changes, the server destroys every entry, and then has no pool at all until it
   * has built the new one. Callers trip over its state meanwhile.
   */
  @Override
  protected boolean isRebuilding(Refusal refusal, boolean poolIsInFlux) {
    return refusal.says("No Pool Meta Data")
        || (poolIsInFlux
            && refusal.anyCause(
                cause ->
                    cause instanceof ConcurrentModificationException
                        || (cause instanceof NullPointerException
                            && !isOverNoEntry(cause, false))));
  }
}
