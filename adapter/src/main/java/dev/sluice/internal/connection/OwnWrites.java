package dev.sluice.internal.connection;

import dev.sluice.internal.config.Settings;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One connection's part in its pool's {@link Writers}. Only the connection's user calls it. */
public final class OwnWrites {
  private final Writers writers;

  /** Only a pool with standbys has a use for the count. */
  private final boolean counts;

  private boolean isWriter;

  /** The queries that have made the borrower a writer, or null if it has run more than queries. */
  private @Nullable Set<SqlTraits> doubts;

  OwnWrites(Writers writers, Settings settings) {
    this.writers = writers;
    counts = !settings.cluster().replicas().isEmpty();
  }

  void willRun(SqlTraits sql) {
    if (counts && (!sql.onlyReads() || sql.residue() != Residue.NONE)) {
      Set<SqlTraits> earlier = isWriter ? doubts : new HashSet<>();
      begin();
      if (earlier != null && sql.has(Trait.UNVERIFIED)) {
        earlier.add(sql);
        doubts = earlier;
      }
    }
  }

  /** Notes work that may write. */
  public void begin() {
    doubts = null;
    if (counts && !isWriter) {
      isWriter = true;
      writers.begin();
    }
  }

  /** Returns false only if the borrower has run nothing but queries that {@code writes} clears. */
  public boolean mayBeAny(Predicate<SqlTraits> writes) {
    if (doubts == null) {
      return isWriter || !counts;
    }
    doubts.removeIf(writes.negate());
    return !doubts.isEmpty();
  }

  /** Notes that all of the borrower's work has had its answer. */
  public void end() {
    if (isWriter) {
      isWriter = false;
      doubts = null;
      writers.end();
    }
  }

  /** Notes that the connection is closing, with work that may have had no answer. */
  void lose(String sessionId) {
    if (isWriter) {
      isWriter = false;
      writers.lose(sessionId);
    }
  }
}
