package dev.sluice.internal.dialect.sqlserver;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.dialect.CancelRules;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Failure;
import dev.sluice.internal.dialect.Failure.Reason;
import dev.sluice.internal.dialect.LoginRecipe;
import dev.sluice.internal.dialect.Product;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.dialect.ResultRules;
import dev.sluice.internal.sqltext.EmptyList;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.sqltext.Syntax.Rule;
import dev.sluice.internal.values.SqlServerValues;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** SQL Server 2016 and later, through Microsoft's driver. */
public final class SqlServerDialect extends Dialect {
  public static final Syntax SYNTAX =
      Syntax.of(Rule.BATCHES, Rule.BRACKET_NAMES, Rule.NESTED_COMMENTS)
          .with(EmptyList.STRING_SUBQUERY);

  public static final Product PRODUCT =
      new Product(
          "jdbc:sqlserver:",
          "Microsoft SQL Server",
          "com.microsoft.sqlserver.jdbc.SQLServerXADataSource",
          (connection, zones) -> new SqlServerDialect(connection)) {
        @Override
        protected void prepare(LoginRecipe login) {
          login.offer("loginTimeout", Math.min(login.timeoutSeconds(), 65_535));
          // Without it, loginTimeout does not bound the wait for an answer.
          login.offerSocketTimeout(
              "socketTimeout", Math.min(login.timeoutMillis(), Integer.MAX_VALUE));
          login.offer("applicationName", login.poolName());
          // It would replace a dead session by itself, under a borrower that counts on its locks.
          login.offer("connectRetryCount", 0);
        }

        /** Past the server's user connections, or Azure's sessions or workers. */
        @Override
        public boolean isFull(SQLException e) {
          return e.getErrorCode() == 17809 || e.getErrorCode() == 10928;
        }

        /** The login has failed, is untrusted, disabled or locked, or needs a new password. */
        @Override
        public boolean isWrongLogin(SQLException e) {
          return Set.of(18456, 18452, 18470, 18486, 18487, 18488).contains(e.getErrorCode());
        }

        /** It is shutting down or upgrading, or Azure is moving the database. */
        @Override
        public boolean isDown(SQLException e) {
          return super.isDown(e) || Set.of(6005, 18401, 40613).contains(e.getErrorCode());
        }
      };

  private SqlServerDialect(Connection connection) throws SQLException {
    super(
        connection,
        SYNTAX,
        Quirk.ROLLS_BACK_AT_CLOSE,
        Quirk.MAY_END_UNHEARD,
        Quirk.RECOVERY_NEEDS_GRANT,
        Quirk.KEEPS_SAVEPOINTS,
        // The driver would read the rest into memory, however large.
        Quirk.STREAMS_ALONE,
        // The limit is a SET ROWCOUNT.
        Quirk.ROW_LIMIT_REACHES_WRITES,
        Quirk.COUNTS_TRIGGERS,
        Quirk.HIDES_UNREAD_FAILURES);
    DriverReflection handle =
        DriverReflection.of(connection, "com.microsoft.sqlserver.jdbc.ISQLServerConnection");
    // The driver's own connection stands behind an XA connection's, whose abort only detaches it.
    Connection physical =
        handle == null
            ? connection
            : (Connection)
                Objects.requireNonNullElse(handle.peek("wrappedConnection"), handle.target());
    use(new SqlServerTransactions(this));
    use(
        Objects.requireNonNullElse(
            SqlServerReset.of(this, DriverReflection.of(physical)), reset()));
    use(new CancelRules(physical, "HY008"));
    use(new SqlServerValues());
    use(new Results());
  }

  @Override
  public void initialized() throws SQLException {
    knownAs(strings("select @@spid").get(0));
  }

  /** The database is read-only, or is a replica that cannot be used in its present role. */
  @Override
  public boolean refusesWrites(SQLException e) {
    return e.getErrorCode() == 3906 || e.getErrorCode() == 976 || e.getErrorCode() == 983;
  }

  @Override
  public @Nullable Failure failureOf(SQLException e) {
    return switch (e.getErrorCode()) {
      case 2627 -> Failure.named(Reason.UNIQUE, e, "constraint '([^']*)'");
      case 2601 -> Failure.named(Reason.UNIQUE, e, "unique index '([^']*)'");
      case 547 -> Failure.named(kindOfConstraint(e), e, "\"([^\"]*)\"");
      case 515 -> Failure.of(Reason.OTHER_CONSTRAINT);
      case 1205 -> Failure.of(Reason.DEADLOCK);
      case 3960, 41301, 41302, 41305, 41325 -> Failure.of(Reason.SERIALIZATION);
      case 1222 -> Failure.of(Reason.LOCK_TIMEOUT);
      default -> super.failureOf(e);
    };
  }

  /**
   * Tells a check from a foreign key, which share one error number. Every language's message has
   * the kind as its keywords, and names in double quotes.
   */
  private static Reason kindOfConstraint(SQLException e) {
    String words = String.valueOf(e.getMessage()).replaceAll("\"[^\"]*\"", "");
    boolean isCheck = words.contains("CHECK");
    if (isCheck == (words.contains("FOREIGN KEY") || words.contains("REFERENCE"))) {
      return Reason.OTHER_CONSTRAINT;
    }
    return isCheck ? Reason.CHECK : Reason.FOREIGN_KEY;
  }

  /** The driver closes the statements that were made since {@code beginRequest}. */
  @Override
  public boolean mayResetAtEndRequest() {
    return true;
  }

  /** A batch runs on after a failure, which the driver throws only once its result is read. */
  private static final class Results extends ResultRules {
    /** A trigger can add results to any write. */
    @Override
    public boolean mayHaveMoreResults(SqlTraits sql) {
      return !sql.kind().isRead() || super.mayHaveMoreResults(sql);
    }

    @Override
    public KeySource keySource() {
      return KeySource.AUTO_INCREMENT_OR_NULL;
    }
  }
}
