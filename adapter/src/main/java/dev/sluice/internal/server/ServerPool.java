package dev.sluice.internal.server;

import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Suspension;
import dev.sluice.internal.runtime.PoolEngine;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One of the server's pools, with Sluice's engine behind its entries. It follows the server's
 * definition of that pool, and lasts through every change of its properties.
 */
public final class ServerPool implements PoolEngine.Host {
  /** For how long a server may be rebuilding a pool. */
  static final long REBUILD = TimeUnit.SECONDS.toNanos(2);

  /** How long a server may take from destroying a pool's entries to dropping its definition. */
  private static final long DELETION = TimeUnit.MILLISECONDS.toNanos(500);

  /** A pool that has lost its last entry is gone by then, if it was not merely emptied. */
  private static final long REWARM_AFTER = TimeUnit.SECONDS.toNanos(2);

  /** For so long a server may have no definition while it changes a pool's properties. */
  private static final long REDEFINITION = TimeUnit.MILLISECONDS.toNanos(500);

  /** To be taken for deleted would end a suspension, so that pool is given longer. */
  private static final long REDEFINITION_IF_SUSPENDED = TimeUnit.SECONDS.toNanos(10);

  /** A managed connection factory of this deployment of the adapter. */
  public interface Factory extends ManagedConnectionFactory {
    /**
     * Parses the contents of the pool's definition or, without those, its own properties.
     *
     * @throws DatabaseException if a property is wrong
     */
    Settings settings(PoolDefinition.@Nullable Contents defined);

    /** Ties it to its pool, which the server will not show once it has made the next factory. */
    void serve(ServerPool pool);
  }

  /**
   * What the pool's settings were last taken from.
   *
   * @param mistake what is wrong with the properties, if they could not be applied
   * @param since when they were taken
   */
  private record Source(
      Factory factory,
      PoolDefinition.@Nullable Contents contents,
      @Nullable String mistake,
      long since) {}

  private final ServerPools owner;
  private final PoolEngine engine;
  private final @Nullable PoolDefinition definition;
  final PoolEntries entries;
  final ServerLimit limit;
  final ServerWait inServer;
  final SharedCaches sharedCaches;
  final StrayHandles strays = new StrayHandles();

  /** Replaced under the lock. */
  private volatile Source source;

  /** Whether the server has deleted the pool, and its last connection and caller have gone. */
  private volatile boolean isDeleted;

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

  /** A server that deletes a pool destroys its entries first, and warns of a borrow in between. */
  private volatile @Nullable Deadline warmingPause;

  /** When the server was last seen to have the pool's definition. The timer writes it. */
  private volatile long lastDefined;

  private final AtomicBoolean probing = new AtomicBoolean();

  ServerPool(ServerPools owner, Factory factory, @Nullable PoolDefinition definition) {
    this.owner = owner;
    this.definition = definition;
    PoolDefinition.Contents contents = definition == null ? null : definition.contents();
    engine = new PoolEngine(owner.runtime, factory.settings(contents), owner.profile, this);
    Pool pool = engine.pool();
    lastDefined = pool.scheduler().now();
    source = new Source(factory, contents, null, lastDefined);
    entries = new PoolEntries(pool);
    limit = new ServerLimit(pool, entries, definition, this::proveRoom);
    inServer = new ServerWait(pool, entries, limit);
    sharedCaches = new SharedCaches(pool.name());
    pool.limitBy(limit);
    limit.review();
  }

  public Lender lender() {
    return engine.lender();
  }

  public Pool pool() {
    return engine.pool();
  }

  public ServerProfile profile() {
    return owner.profile;
  }

  public @Nullable PoolDefinition definition() {
    return definition;
  }

  /** Returns the factory that the server had for the pool when Sluice last looked. */
  public Factory factory() {
    return source.factory;
  }

  /** Returns what the server shows of the calling thread's transaction. */
  Coordinator coordinator() {
    Way known = way;
    return profile().coordinator(known == null ? null : known.manager, definition);
  }

  @Override
  public boolean hasEntries() {
    return entries.size() > 0;
  }

  @Override
  public boolean isDefined() {
    return definition != null && !isDeleted && (!isUndefined() || undefinedFor() < REDEFINITION);
  }

  private long undefinedFor() {
    return pool().scheduler().now() - lastDefined;
  }

  private boolean isUndefined() {
    return definition != null && definition.factory() == null;
  }

  @Override
  public void fellOutOfUse() {
    if (definition != null && !pool().scheduler().isStopped()) {
      owner.forget(this);
      isDeleted = true;
    }
  }

  /** Returns whether the pool was deleted, and the server now has another of the same name. */
  public boolean isSuperseded() {
    return isDeleted && !isUndefined();
  }

  /** Throws if the pool's present properties are wrong. Its earlier ones no longer serve anyone. */
  public void checkSettings() {
    // The server destroys every entry when a property changes.
    if (!hasEntries() || source.mistake != null) {
      followDefinition();
    }
    String mistake = source.mistake;
    if (mistake != null) {
      throw new DatabaseException(mistake);
    }
  }

  /** Applies the pool's definition, if the server has made a new factory from it. */
  @SuppressWarnings("ReferenceEquality") // Two factories may have equal properties.
  public void followDefinition() {
    if (definition != null && definition.factory() != source.factory) {
      readDefinition(definition);
    }
  }

  @SuppressWarnings("ReferenceEquality") // As above.
  private synchronized void readDefinition(PoolDefinition defined) {
    if (isDeleted || !(defined.factory() instanceof Factory live)) {
      return;
    }
    Source last = source;
    PoolDefinition.Contents contents = defined.contents();
    if (live == last.factory && (contents == null || contents.equals(last.contents))) {
      return;
    }
    live.serve(this);
    String mistake = null;
    try {
      engine.reconfigure(live.settings(contents));
    } catch (DatabaseException badSetting) {
      mistake = badSetting.getMessage();
    }
    Way earlier = way;
    if (earlier != null) {
      way = new Way(earlier.manager, earlier.probe, earlier.loader, true);
    }
    // The server has started its pool afresh, and may have forgotten an entry as it did.
    entries.live().forEach(PoolEntry::retire);
    source = new Source(live, contents, mistake, pool().scheduler().now());
  }

  @Override
  public @Nullable ClassLoader usersLoader() {
    Way known = way;
    return known == null ? null : known.loader.get();
  }

  /** Shows it in JMX before its first entry, where the server will show that it has gone. */
  void review() {
    engine.review();
  }

  /** Notes an entry that the server has made. */
  public PoolEntry addEntry(ServerListeners listeners) {
    PoolEntry poolEntry = entries.add(this, listeners);
    limit.review();
    engine.review();
    return poolEntry;
  }

  void destroyed(PoolEntry poolEntry, boolean wasDiscarded) {
    if (!wasDiscarded) {
      warmingPause = Deadline.in(DELETION);
    }
    entries.remove(poolEntry, wasDiscarded);
    inServer.roomWasMade();
    engine.review();
    if (!hasEntries() && definition == null) {
      pool().scheduler().after(REWARM_AFTER, this::warm);
    }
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
    Deadline pause = warmingPause;
    if (isUndefined() || (pause != null && !pause.isOver())) {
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
    if (definition != null && now - source.since < REBUILD) {
      // A lookup that crosses a change can have the server build the pool from the old properties.
      readDefinition(definition);
    }
    followDefinition();
    if (!isUndefined()) {
      lastDefined = now;
    } else if (undefinedFor() > REDEFINITION_IF_SUSPENDED
        && pool().suspension() != Suspension.State.RUNNING) {
      // So that its callers hear from the server that it has gone.
      pool().scheduler().execute(() -> pool().suspend(Suspension.State.RUNNING));
    }
    if (definition != null && !isDefined()) {
      entries.live().forEach(poolEntry -> pool().scheduler().execute(poolEntry::retire));
    }
    entries.tick(now);
    limit.tick(inServer::hasCallers);
    inServer.tick();
  }
}
