package dev.sluice.internal.connection;

import dev.sluice.internal.config.Settings;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** One connection's part in its pool's {@link Writers}. Only the connection's user calls it. */
public final class OwnWrites {
  private final @Nullable Writers writers;
  private final boolean mayInheritSettings;
  private Writers.@Nullable Writer current;

  OwnWrites(Writers writers, Settings settings, String user) {
    // Only a pool with standbys has a use for the count.
    this.writers = settings.cluster().replicas().isEmpty() ? null : writers;
    // Another user may have defaults of their own in the database.
    mayInheritSettings =
        settings.sessionReset() == Settings.SessionReset.NEVER || !user.equals(settings.user());
  }

  void willRun(SqlTraits sql) {
    if (writers != null && (!sql.onlyReads() || sql.residue() != Residue.NONE)) {
      begin(
          !sql.kind().isOrdinary()
              || sql.residue() != Residue.NONE
              || sql.has(Trait.UNKNOWN)
              || sql.has(Trait.RUNS_USER_CODE));
    }
  }

  /** Notes work that may write and, if {@code isUnusual}, change how the session commits. */
  public void begin(boolean isUnusual) {
    if (writers != null) {
      current = current != null ? current : writers.new Writer();
      if (isUnusual || mayInheritSettings) {
        current.isUnusual();
      }
    }
  }

  /** Returns false only if the current borrower is known to have written nothing. */
  public boolean mayBeAny() {
    return writers == null || current != null;
  }

  /** Notes that all of the borrower's work has had its answer. */
  public void end() {
    if (current != null) {
      current.end();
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
