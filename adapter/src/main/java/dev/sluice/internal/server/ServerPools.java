package dev.sluice.internal.server;

import dev.sluice.internal.runtime.AdapterRuntime;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps one {@link ServerPool} for each pool that the server has defined. */
public final class ServerPools {
  final AdapterRuntime runtime;
  final ServerProfile profile;
  private final Map<PoolDefinition, ServerPool> defined = new ConcurrentHashMap<>();

  public ServerPools(AdapterRuntime runtime, ServerProfile profile) {
    this.runtime = runtime;
    this.profile = profile;
  }

  /**
   * Returns the pool of that definition. Where the server shows none, it makes a pool that is the
   * factory's alone.
   */
  public ServerPool of(ServerPool.Factory factory, @Nullable PoolDefinition definition) {
    ServerPool pool =
        definition == null
            ? new ServerPool(this, factory, null)
            : defined.computeIfAbsent(definition, any -> new ServerPool(this, factory, definition));
    pool.followDefinition();
    pool.review();
    return pool;
  }

  void forget(ServerPool deleted) {
    defined.values().remove(deleted);
  }
}
