package dev.sluice.internal.connection;

import dev.sluice.internal.values.ZoneCache;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** What a pool's connections know together about its database. */
public final class SharedKnowledge {
  final ZoneCache zones = new ZoneCache();
  final AtomicBoolean keysAreAskedFor = new AtomicBoolean();

  /** Counts the DDL that has gone through the pool. */
  private final AtomicInteger schemaVersion = new AtomicInteger();

  /** A database may show each user another catalog. */
  private final Map<String, SchemaKnowledge> byUser = new ConcurrentHashMap<>();

  private final Writers writers = new Writers();

  public Writers writers() {
    return writers;
  }

  public void schemaChanged() {
    schemaVersion.incrementAndGet();
  }

  public int schemaVersion() {
    return schemaVersion.get();
  }

  SchemaKnowledge of(String user) {
    return byUser.computeIfAbsent(user, any -> new SchemaKnowledge(schemaVersion::get));
  }
}
