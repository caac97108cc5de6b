package dev.sluice.internal.dialect.oracle;

import dev.sluice.internal.dialect.CancelRules;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Failure;
import dev.sluice.internal.dialect.Failure.Reason;
import dev.sluice.internal.dialect.LoginRecipe;
import dev.sluice.internal.dialect.Product;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.dialect.ResultRules;
import dev.sluice.internal.sqltext.EmptyList;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.sqltext.Syntax.Rule;
import dev.sluice.internal.values.OracleValues;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Oracle Database, through its thin driver, which commits open work as a connection closes. */
public final class OracleDialect extends Dialect {
  public static final Syntax SYNTAX =
      Syntax.of(
              Rule.ONE_STATEMENT,
              Rule.BRACKET_STRINGS,
              Rule.LOCAL_SETTINGS,
              Rule.FUNCTIONS_ONLY_READ)
          .with(EmptyList.FROM_DUAL)
          .committingAt(
              "(?!alter (session|system) |create private temporary )("
                  + DDL
                  + "|(analyze|audit|noaudit|associate|disassociate|flashback|purge) )");

  public static final Product PRODUCT =
      new Product(
          "jdbc:oracle:",
          "Oracle",
          "oracle.jdbc.xa.client.OracleXADataSource",
          (connection, zones) -> new OracleDialect(connection)) {
        @Override
        protected void prepare(LoginRecipe login) {
          login.offer("oracle.net.CONNECT_TIMEOUT", login.timeoutMillis());
          login.offerSocketTimeout("oracle.jdbc.ReadTimeout", login.timeoutMillis());
          login.offer("v$session.program", login.poolName().replaceFirst("(?<=.{48}).+", ""));
        }

        /**
         * Past the sessions, the processes or the user's sessions; or the listener has no handler.
         */
        @Override
        public boolean isFull(SQLException e) {
          return Set.of(18, 20, 2391, 12516, 12519, 12520).contains(e.getErrorCode());
        }

        /** No password or a wrong one, no right to log in, or a locked or expired account. */
        @Override
        public boolean isWrongLogin(SQLException e) {
          return Set.of(1005, 1017, 1045, 28000, 28001).contains(e.getErrorCode());
        }

        /** The instance is starting, stopping or down, or has not opened its service yet. */
        @Override
        public boolean isDown(SQLException e) {
          return Set.of(1033, 1034, 1089, 12514, 12528).contains(e.getErrorCode());
        }
      };

  /**
   * Not logged on, past the profile's idle or connect time, and contact lost. Then what the driver
   * says when it has logged in again by itself.
   */
  private static final Set<Integer> SESSION_GONE =
      Set.of(1012, 2396, 2399, 3135, 25401, 25402, 25405, 25408, 25409);

  private static final int ROLLED_BACK = 2091;
  private static final int OPEN_FOR_READING = 16000;
  private static final Pattern CAUSE = Pattern.compile("ORA-02091.*?ORA-(\\d{5})", Pattern.DOTALL);
  private static final String CONSTRAINT = "\\((?:[^().]*\\.)?([^()]+)\\)";

  private OracleDialect(Connection connection) {
    super(
        connection,
        SYNTAX,
        Quirk.LOBS_USE_SESSION,
        Quirk.RECOVERY_NEEDS_GRANT,
        Quirk.TELLS_OF_ROLLBACKS,
        Quirk.KEEPS_SAVEPOINTS);
    use(new OracleTransactions(this));
    use(new OracleReset(this));
    use(new CancelRules(connection, "72000"));
    use(new OracleValues(this::strings));
    use(
        new ResultRules() {
          @Override
          public KeySource keySource() {
            return KeySource.NAMED_COLUMN;
          }
        });
  }

  @Override
  public void initialized() throws SQLException {
    knownAs(strings("select sys_context('userenv', 'sid') from dual").get(0));
  }

  @Override
  public boolean isFatal(SQLException e) {
    return SESSION_GONE.contains(e.getErrorCode()) || super.isFatal(e);
  }

  @Override
  public boolean refusesWrites(SQLException e) {
    return e.getErrorCode() == OPEN_FOR_READING;
  }

  @Override
  public @Nullable Failure failureOf(SQLException e) {
    // A deferred constraint's own error follows that of the commit.
    Matcher cause = CAUSE.matcher(String.valueOf(e.getMessage()));
    boolean isDeferred = e.getErrorCode() == ROLLED_BACK && cause.find();
    return switch (isDeferred ? Integer.parseInt(cause.group(1)) : e.getErrorCode()) {
      case 1 -> Failure.named(Reason.UNIQUE, e, CONSTRAINT);
      case 2291, 2292 -> Failure.named(Reason.FOREIGN_KEY, e, CONSTRAINT);
      case 2290 -> Failure.named(Reason.CHECK, e, CONSTRAINT);
      case 1400, 1407 -> Failure.of(Reason.OTHER_CONSTRAINT);
      case 60 -> Failure.of(Reason.DEADLOCK);
      case 8177 -> Failure.of(Reason.SERIALIZATION);
      case 54, 2049, 30006 -> Failure.of(Reason.LOCK_TIMEOUT);
      default -> super.failureOf(e);
    };
  }
}
