package dev.sluice.internal.server;

import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Suspension;
import dev.sluice.internal.runtime.AdapterRuntime;
import dev.sluice.internal.runtime.PoolEngine;
import jakarta.resource.spi.ConnectionManager;
import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One of the server's pools, with Sluice's engine behind its entries. */
public final class ServerPool implements PoolEntry.Home, PoolEngine.Host {
  /** A pool that has lost its last entry is gone by then, if it was not merely emptied. */
  private static final long REWARM_AFTER = TimeUnit.SECONDS.toNanos(2);

  /** For so long a server may have no definition while it changes a pool's properties. */
  private static final long REDEFINITION = TimeUnit.MILLISECONDS.toNanos(500);

  /** To be taken for deleted would end a suspension, so that pool is given longer. */
  private static final long REDEFINITION_IF_SUSPENDED = TimeUnit.SECONDS.toNanos(10);

  private final ServerProfile profile;
  private final PoolEngine engine;
  final @Nullable PoolDefinition definition;
  private final Runnable lookForSuccessor;
  final PoolEntries entries;
  final ServerLimit limit;
  final ServerWait inServer;
  private final StrayHandles strays = new StrayHandles();

  /**
   * A way to the server for work that has no caller, through one of the pool's connection
   * factories.
   *
   * @param probe has the server make another entry
   * @param loader the class loader of that factory's user
   * @param isInherited whether that factory is from before a change of properties
   */
  private record Way(
      ConnectionManager manager,
      Runnable probe,
      WeakReference<ClassLoader> loader,
      boolean isInherited) {}

  private volatile @Nullable Way way;

  /** When the server was last seen to have the pool's definition. The timer writes it. */
  private volatile long lastDefined;

  private final AtomicBoolean probing = new AtomicBoolean();

  /** Creates one that calls {@code lookForSuccessor} whenever its properties may have changed. */
  public ServerPool(
      AdapterRuntime runtime,
      ServerProfile profile,
      Settings settings,
      @Nullable PoolDefinition definition,
      Runnable lookForSuccessor) {
    this.profile = profile;
    this.definition = definition;
    this.lookForSuccessor = lookForSuccessor;
    engine = new PoolEngine(runtime, settings, profile, this);
    Pool pool = engine.pool();
    entries = new PoolEntries(pool);
    limit = new ServerLimit(pool, entries, definition, this::proveRoom);
    inServer = new ServerWait(engine.lender(), entries, limit);
    pool.limitBy(limit);
    limit.review();
    lastDefined = pool.scheduler().now();
  }

  @Override
  public Lender lender() {
    return engine.lender();
  }

  public Pool pool() {
    return engine.pool();
  }

  @Override
  public ServerProfile profile() {
    return profile;
  }

  @Override
  public StrayHandles strays() {
    return strays;
  }

  @Override
  public Coordinator coordinator() {
    Way known = way;
    return profile.coordinator(known == null ? null : known.manager, definition);
  }

  @Override
  public boolean hasEntries() {
    return entries.size() > 0;
  }

  @Override
  public boolean isDefined() {
    return definition != null && (definition.factory() != null || undefinedFor() < REDEFINITION);
  }

  private long undefinedFor() {
    return pool().scheduler().now() - lastDefined;
  }

  private boolean isUndefined() {
    return definition != null && definition.factory() == null;
  }

  @Override
  public void lookForSuccessor() {
    lookForSuccessor.run();
  }

  @Override
  public @Nullable ClassLoader usersLoader() {
    Way known = way;
    return known == null ? null : known.loader.get();
  }

  /** Shows it in JMX before its first entry, where the server will show that it has gone. */
  public void review() {
    engine.review();
  }

  /** Notes an entry that the server has made. */
  public PoolEntry addEntry(ServerListeners listeners) {
    PoolEntry poolEntry = entries.add(this, listeners);
    limit.review();
    engine.review();
    return poolEntry;
  }

  @Override
  public void destroyed(PoolEntry poolEntry, boolean wasDiscarded) {
    entries.remove(poolEntry, wasDiscarded);
    inServer.roomWasMade();
    engine.review();
    if (!hasEntries() && definition == null) {
      pool().scheduler().after(REWARM_AFTER, this::warm);
    }
  }

  /** Applies new properties. The server starts its pool afresh, so no earlier entry counts. */
  public void reconfigure(Settings settings) {
    Way earlier = way;
    if (earlier != null) {
      way = new Way(earlier.manager, earlier.probe, earlier.loader, true);
    }
    engine.reconfigure(settings);
    destroyEntries();
  }

  /** Gives up every entry, also those that the server has forgotten while it emptied its pool. */
  public void destroyEntries() {
    entries.live().forEach(PoolEntry::destroy);
  }

  /**
   * Has the server make a first entry, if connections are to be open ahead of need. A pool whose
   * definition shows is on the timer without one.
   */
  void warm() {
    if (pool().limits().minIdle() > 0 && !hasEntries() && definition == null) {
      proveRoom();
    }
  }

  @Override
  public boolean makeRoom(int sessions) {
    Way known = way;
    if (isUndefined()) {
      return false;
    }
    for (int size = -1; known != null && size < entries.size() && entries.size() < sessions; ) {
      size = entries.size();
      known.probe.run();
    }
    return entries.size() >= sessions || entries.size() > pool().capacity().open();
  }

  /** Notes a way to the server, ahead of each request for an entry. */
  void reachThrough(ConnectionManager manager, Runnable probe) {
    Way known = way;
    if (known == null || known.isInherited) {
      lookedUpThrough(manager, probe);
    }
  }

  /** Notes the newest way, since an earlier one's resource or application may have gone. */
  void lookedUpThrough(ConnectionManager manager, Runnable probe) {
    way = new Way(manager, probe, new WeakReference<>(Dialer.callersLoader()), false);
  }

  private void proveRoom() {
    Way known = way;
    if (known != null && probing.compareAndSet(false, true)) {
      pool()
          .scheduler()
          .execute(
              () -> {
                try {
                  known.probe.run();
                } finally {
                  // Not at once: a probe that the server refuses would be sent again and again.
                  pool().scheduler().after(ServerWait.LOOK_EVERY * 10, this::endProbe);
                }
              });
    }
  }

  private void endProbe() {
    probing.set(false);
    pool().limitChanged();
  }

  @Override
  public void tick(long now) {
    lookForSuccessor.run();
    if (!isUndefined()) {
      lastDefined = now;
    } else if (undefinedFor() > REDEFINITION_IF_SUSPENDED
        && pool().suspension() != Suspension.State.RUNNING) {
      // So that its callers hear from the server that it has gone.
      pool().scheduler().execute(() -> pool().suspend(Suspension.State.RUNNING));
    }
    if (definition != null && !isDefined()) {
      entries.live().forEach(poolEntry -> pool().scheduler().execute(poolEntry::destroy));
    }
    entries.tick(now);
    limit.tick(inServer::hasCallers);
    inServer.tick();
  }
}
