package dev.sluice.internal.connection;

import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A connection's prepared statements, least recently used first. A statement has one user at a
 * time: a second open use of the same SQL gets a statement of its own, which is not kept.
 */
public final class StatementCache {
  /** Prepares a statement on the driver's connection. */
  @FunctionalInterface
  public interface Preparer {
    PreparedStatement prepare(Connection connection, String sql) throws SQLException;
  }

  private static final int MOST_TEXTS = 256;

  private record Key(String sql, Object variant) {}

  private final Connection connection;
  private final Dialect dialect;
  private final SchemaChanges changes;
  private final int capacity;
  private final LinkedHashMap<Object, CachedStatement> entries =
      new LinkedHashMap<>(16, 0.75f, true);

  /** What the words of recent texts show, for SQL that is looked at before it is prepared. */
  private final Map<String, SqlTraits> texts = new HashMap<>();

  /** No plan of this connection's is older. */
  private final long versionAtLogin;

  private int cachedSql;

  /** Whether some statement may have a part on the server, which a reset would take away. */
  private boolean hasServerStatements;

  StatementCache(Connection connection, Dialect dialect, int capacity, SchemaChanges changes) {
    this.connection = connection;
    this.dialect = dialect;
    this.changes = changes;
    this.capacity = !dialect.has(Quirk.CANNOT_REUSE_STATEMENTS) ? capacity : 0;
    versionAtLogin = changes.version();
  }

  /**
   * Lends the statement for {@code sql}, or returns null if none is free.
   *
   * @param variant tells apart other ways to prepare the same SQL; null for the plain one
   */
  public @Nullable CachedStatement take(String sql, @Nullable Object variant) {
    CachedStatement known = entries.get(key(sql, variant));
    if (known == null || known.inUse) {
      return null;
    }
    long version = changes.version();
    if (version != known.version && changes.outdates(known.text(), known.version)) {
      drop(known);
      return null;
    }
    known.version = version;
    known.inUse = true;
    known.isReused = true;
    return known;
  }

  /** Returns what the words of {@code sql} show. */
  public SqlTraits textOf(String sql) {
    if (texts.size() >= MOST_TEXTS) {
      texts.clear();
    }
    return sql.length() > MemoryLimits.CACHED_SQL / MOST_TEXTS
        ? dialect.scan(sql)
        : texts.computeIfAbsent(sql, dialect::scan);
  }

  private static Object key(String sql, @Nullable Object variant) {
    return variant == null ? sql : new Key(sql, variant);
  }

  /** Prepares and lends a statement that {@link #take} did not have. */
  public CachedStatement prepare(String sql, @Nullable Object variant, Preparer preparer)
      throws SQLException {
    Object key = key(sql, variant);
    CachedStatement known = entries.get(key);
    SqlTraits text = known != null ? known.text() : dialect.scan(sql);
    long version = changes.version();
    CachedStatement entry = new CachedStatement(key, sql, text, preparer.prepare(connection, sql));
    entry.version = version;
    hasServerStatements |= dialect.reset().preparesOnServer();
    if (changes.outdates(text, versionAtLogin)) {
      dialect.forgetPlan(entry.statement());
    }
    if (text.has(Trait.WILDCARD)) {
      dialect.results().expectNewColumns(entry.statement());
    }
    // One huge statement must not push all the others out.
    if (known == null
        && capacity > 0
        && text.kind().isOrdinary()
        && sql.length() <= MemoryLimits.CACHED_SQL / 4) {
      entry.kept = true;
      entries.put(key, entry);
      cachedSql += sql.length();
      while (entries.size() > capacity || cachedSql > MemoryLimits.CACHED_SQL) {
        drop(entries.values().iterator().next());
      }
    }
    return entry;
  }

  /**
   * Takes back a statement, and keeps it if it is {@code reusable} and can be made as good as new.
   */
  public void giveBack(CachedStatement entry, boolean reusable) {
    entry.inUse = false;
    hasServerStatements |= entry.usesServer;
    if (!reusable || !entry.kept || !entry.renew()) {
      drop(entry);
    }
  }

  /** Drops the statements that would not work after the session's reset. */
  void beforeReset() {
    if (hasServerStatements && !dialect.reset().keepsServerStatements()) {
      hasServerStatements = false;
      for (CachedStatement entry : List.copyOf(entries.values())) {
        if (entry.usesServer || dialect.reset().preparesOnServer()) {
          drop(entry);
        }
      }
    }
  }

  void clear() {
    List.copyOf(entries.values()).forEach(this::drop);
  }

  private void drop(CachedStatement entry) {
    if (entry.kept) {
      entry.kept = false;
      entries.remove(entry.key);
      cachedSql -= entry.sql().length();
    }
    if (!entry.inUse) {
      entry.close();
    }
  }
}
