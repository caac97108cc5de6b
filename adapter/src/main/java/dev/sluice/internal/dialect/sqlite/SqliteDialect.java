package dev.sluice.internal.dialect.sqlite;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.dialect.CancelRules;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Failure;
import dev.sluice.internal.dialect.Failure.Reason;
import dev.sluice.internal.dialect.Product;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.dialect.ResultRules;
import dev.sluice.internal.sqltext.EmptyList;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.sqltext.Syntax.Rule;
import dev.sluice.internal.values.SqliteValues;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** SQLite, through the xerial driver. */
public final class SqliteDialect extends Dialect {
  public static final Product PRODUCT =
      new Product(
          "jdbc:sqlite:", "SQLite", "", (connection, zones) -> new SqliteDialect(connection)) {
        /** A name that begins with a slash is shared by the process's connections. */
        @Override
        public String shared(String typed) {
          Matcher own =
              Pattern.compile("jdbc:sqlite:(?:(?:file:)?:memory:)?(?:\\?(.*))?").matcher(typed);
          return own.matches() && !typed.contains("cache=shared")
              ? "jdbc:sqlite:file:/%s?vfs=memdb%s"
                  .formatted(UUID.randomUUID(), own.group(1) == null ? "" : "&" + own.group(1))
              : typed;
        }
      };

  private static final Syntax SYNTAX =
      Syntax.of(
              Rule.BRACKET_NAMES,
              Rule.END_COMMITS,
              Rule.ROUTINES_END,
              Rule.SAVEPOINT_BEGINS,
              Rule.TEMP_SCHEMA,
              Rule.FUNCTIONS_ONLY_READ)
          .with(EmptyList.SUBQUERY);

  private SqliteDialect(Connection connection) throws SQLException {
    super(
        connection,
        SYNTAX,
        Quirk.EMBEDDED,
        Quirk.ROLLS_BACK_AT_CLOSE,
        Quirk.CANNOT_ABORT,
        Quirk.ENFORCES_READ_ONLY,
        Quirk.TELLS_OF_ROLLBACKS,
        // An open query sees the writes of the loop that reads it, and holds up their commit.
        Quirk.STREAMS_ALONE,
        Quirk.ROWS_HOLD_UP_COMMITS,
        Quirk.DROPS_LATER_STATEMENTS,
        Quirk.REPEATS_LAST_COUNT);
    use(new SqliteTransactions(this));
    use(new Cancels(connection));
    use(new SqliteValues());
    use(new Results());
  }

  /** After each statement the driver sends BEGIN and COMMIT, and here leaves the first standing. */
  @Override
  public boolean isFatal(SQLException e) {
    return String.valueOf(e.getMessage())
            .contains("commit transaction - SQL statements in progress")
        || super.isFatal(e);
  }

  /** SQLite has no SQLStates. Its message begins with the result code, and names only a check. */
  @Override
  public @Nullable Failure failureOf(SQLException e) {
    return switch (String.valueOf(e.getMessage()).replaceFirst("(?s)\\[SQLITE_(\\w+)].*", "$1")) {
      case "CONSTRAINT_UNIQUE", "CONSTRAINT_PRIMARYKEY", "CONSTRAINT_ROWID" ->
          Failure.of(Reason.UNIQUE);
      case "CONSTRAINT_FOREIGNKEY" -> Failure.of(Reason.FOREIGN_KEY);
      case "CONSTRAINT_CHECK" -> Failure.named(Reason.CHECK, e, "failed: (\\w+)\\)$");
      case "CONSTRAINT", "CONSTRAINT_NOTNULL" -> Failure.of(Reason.OTHER_CONSTRAINT);
      case "BUSY_SNAPSHOT" -> Failure.of(Reason.SERIALIZATION);
      case "BUSY", "BUSY_TIMEOUT", "LOCKED", "LOCKED_SHAREDCACHE" ->
          Failure.of(Reason.LOCK_UPGRADE);
      default -> null;
    };
  }

  /** A wait for a lock ignores a cancel, so a deadline lowers the busy timeout. */
  private static final class Cancels extends CancelRules {
    private final @Nullable DriverReflection driver;

    Cancels(Connection connection) throws SQLException {
      super(connection, "HYT00");
      driver = DriverReflection.of(connection, "org.sqlite.SQLiteConnection");
    }

    @Override
    public int limitWaits(long nanos) throws SQLException {
      int previous = driver == null ? 0 : (Integer) driver.call("getBusyTimeout");
      if (millis(nanos) >= previous) {
        return UNCHANGED;
      }
      restoreWaits(millis(nanos));
      return previous;
    }

    @Override
    public void restoreWaits(int millis) throws SQLException {
      if (driver != null) {
        DriverReflection.invoke(
            driver.method("setBusyTimeout", int.class), driver.target(), millis);
      }
    }
  }

  private static final class Results extends ResultRules {
    @Override
    public int fetchSize(int rows, boolean isFirst) {
      return 0;
    }

    @Override
    public boolean mayHaveMoreResults(SqlTraits sql) {
      return false;
    }

    @Override
    public KeySource keySource() {
      return KeySource.RETURNING;
    }

    /** A batch, which has no count, leaves the key of the statement's last run. */
    @Override
    public boolean mayRepeatKey(SqlTraits sql, int count) {
      return count <= 0;
    }
  }
}
