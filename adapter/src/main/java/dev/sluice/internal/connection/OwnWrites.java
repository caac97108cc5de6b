package dev.sluice.internal.connection;

import dev.sluice.internal.config.Settings;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.io.Writer;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One connection's part in its pool's {@link Writers}. Only the connection's user calls it. */
public final class OwnWrites {
  private final @Nullable Writers writers;
  private final boolean mayInheritSettings;
  private Writers.@Nullable Writer current;

  /** The borrower's queries that may have written, or null if it has run more than queries. */
  private @Nullable Set<SqlTraits> doubts;

  OwnWrites(Writers writers, Settings settings, String user) {
    // Only a pool with standbys has a use for the count.
    this.writers = settings.cluster().replicas().isEmpty() ? null : writers;
    // Another user may have defaults of their own in the database.
    mayInheritSettings =
        settings.sessionReset() == Settings.SessionReset.NEVER || !user.equals(settings.user());
  }

  void willRun(SqlTraits sql) {
    if (writers != null && (!sql.onlyReads() || sql.residue() != Residue.NONE)) {
      // Any trigger or function may turn synchronous_commit off.
      boolean wasInDoubt = current == null || doubts != null;
      Set<SqlTraits> earlier = doubts;
      begin(true);
      if (wasInDoubt && sql.has(Trait.UNVERIFIED)) {
        doubts = earlier != null ? earlier : new HashSet<>();
        doubts.add(sql);
      }
    }
  }

  /** Notes work that may write and, if {@code isUnusual}, change how the session commits. */
  public void begin(boolean isUnusual) {
    if (writers != null) {
      current = current != null ? current : writers.new Writer();
      doubts = null;
      if (isUnusual || mayInheritSettings) {
        current.isUnusual();
      }
    }
  }

  /** Returns false only if the borrower has run nothing but queries that {@code writes} clears. */
  public boolean mayBeAny(Predicate<SqlTraits> writes) {
    if (writers == null || (current != null && doubts == null)) {
      return true;
    } else if (current != null && doubts != null) {
      doubts.removeIf(writes.negate());
      return !doubts.isEmpty();
    }
    return false;
  }

  /** Notes that all of the borrower's work has had its answer. */
  public void end() {
    if (current != null) {
      current.end();
      doubts = null;
      current = null;
    }
  }

  /** Notes that the connection is closing with work that may not have. */
  void lose(String sessionId) {
    if (current != null) {
      current.lose(sessionId);
      current = null;
    }
  }
}
