package dev.sluice.internal.borrow;

import dev.sluice.PoolListener;
import dev.sluice.StatementRun;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.sqltext.Redaction;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Syntax;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells a pool's listeners what one borrow does, once its lock is released. */
public final class Reports {
  private static final Set<String> OPERATIONS =
      Set.of(
          "SELECT INSERT UPDATE DELETE MERGE REPLACE WITH VALUES CALL SET SHOW CREATE ALTER DROP TRUNCATE BEGIN COMMIT ROLLBACK"
              .split(" "));

  private record Run(
      String text,
      SqlTraits traits,
      Syntax syntax,
      long nanos,
      boolean failed,
      @Nullable String sqlState,
      int errorCode)
      implements StatementRun {
    @Override
    public String sql() {
      return Redaction.of(text, syntax);
    }

    @Override
    public String summary() {
      return traits.summary(text, syntax);
    }

    @Override
    public String operation() {
      String verb = Redaction.verbOf(text, syntax).toUpperCase(Locale.ROOT);
      return OPERATIONS.contains(verb) ? verb : "OTHER";
    }

    @Override
    public String toString() {
      return sql();
    }
  }

  private Reports() {}

  /** Returns the time, or 0 if nobody listens. */
  static long start(Pool pool) {
    return pool.listener().areWatching() ? pool.scheduler().now() | 1 : 0;
  }

  static long since(Pool pool, long start) {
    return Math.max(0, pool.scheduler().now() - start);
  }

  static Consumer<PoolListener> statement(
      Pool pool,
      long start,
      String sql,
      SqlTraits traits,
      Syntax syntax,
      @Nullable SQLException failure) {
    Run run =
        new Run(
            sql,
            traits,
            syntax,
            since(pool, start),
            failure != null,
            failure == null ? null : failure.getSQLState(),
            failure == null ? 0 : Failures.root(failure).getErrorCode());
    return listener -> listener.statementRan(run);
  }
}
