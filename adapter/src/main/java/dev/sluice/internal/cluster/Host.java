package dev.sluice.internal.cluster;

import dev.sluice.internal.config.Secrets;
import dev.sluice.internal.connection.PhysicalConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** One host of a pool's URL, with what the last logins found. Any thread may change it. */
final class Host {
  /** It may hold secrets. */
  final String url;

  private final Set<PhysicalConnection> connections = ConcurrentHashMap.newKeySet();

  /** Whether the pool's connections are there because it took writes. */
  final AtomicBoolean isPrimary = new AtomicBoolean();

  /** When it last failed, by a count that only grows, or 0 if it has answered since. */
  volatile long failure;

  /** Until when it is not worth a login that has another host to fall back on. */
  volatile long unlikelyUntil = System.nanoTime();

  Host(String url) {
    this.url = url;
  }

  void add(PhysicalConnection connection) {
    connections.removeIf(PhysicalConnection::isClosed);
    connections.add(connection);
  }

  boolean hasConnections() {
    connections.removeIf(PhysicalConnection::isClosed);
    return !connections.isEmpty();
  }

  List<PhysicalConnection> takeConnections() {
    List<PhysicalConnection> taken = new ArrayList<>();
    connections.removeIf(taken::add);
    return taken;
  }

  @Override
  public String toString() {
    return Secrets.label(url);
  }
}
