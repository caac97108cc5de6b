package dev.sluice.internal.dialect.h2;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.dialect.Catalog;
import dev.sluice.internal.dialect.ConstraintNames;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Failure;
import dev.sluice.internal.dialect.Failure.Reason;
import dev.sluice.internal.dialect.LoginRecipe;
import dev.sluice.internal.dialect.Product;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.dialect.ResultRules;
import dev.sluice.internal.dialect.Transactions;
import dev.sluice.internal.sqltext.EmptyList;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.sqltext.Syntax.Rule;
import dev.sluice.internal.sqltext.Trait;
import dev.sluice.internal.values.H2Values;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** H2, embedded or remote. */
public final class H2Dialect extends Dialect {
  public static final Syntax SYNTAX =
      Syntax.of(
              Rule.NESTED_COMMENTS,
              Rule.SLASH_COMMENTS,
              Rule.DOLLAR_QUOTES,
              Rule.ROUTINES_END,
              Rule.SET_FUNCTION)
          .with(EmptyList.SUBQUERY)
          .committingAt(
              "(?!.* transactional |alter sequence )("
                  + DDL
                  + "|(analyze|runscript|script) "
                  + "|set (?!(@|autocommit|query_timeout|lock_timeout|schema\\w*|catalog|time zone|non_keywords|lazy_\\w+|trace_\\w+) ))");

  public static final Product PRODUCT =
      new Product(
          "jdbc:h2:",
          "H2",
          "org.h2.jdbcx.JdbcDataSource",
          (connection, zones) -> new H2Dialect(connection)) {
        @Override
        protected void prepare(LoginRecipe login) {
          if (login.url().matches("(?is)jdbc:h2:(tcp|ssl):.*")) {
            login.offerSocketTimeout("NETWORK_TIMEOUT", login.timeoutMillis());
          }
        }

        /** An interrupt would close its files. */
        @Override
        public boolean mayInterrupt(String url) {
          return url.matches("(?is)jdbc:h2:(mem|tcp|ssl):.*");
        }

        @Override
        protected Map<String, String> xaProperties(String url, Map<String, String> properties) {
          StringBuilder full = new StringBuilder(url);
          properties.forEach((name, value) -> full.append(';').append(name + "=" + value));
          return Map.of("url", full.toString());
        }

        @Override
        public String shared(String typed) {
          return typed.replaceFirst("^jdbc:h2:mem:(?=;|$)", "$0" + UUID.randomUUID());
        }
      };

  static final String NO_OP = "set @sluice_no_op = null";

  /** How many pools keep each in-memory database, by its URL. */
  @GuardedBy("H2Dialect.class")
  private static final Map<String, Integer> KEPT = new HashMap<>();

  /** The embedded session. SQL's SET would do the same, but make every session prepare afresh. */
  record Session(
      Object target, Method isLazy, Method setLazy, Method getLockTimeout, Method setLockTimeout) {}

  private final @Nullable Session session;

  private H2Dialect(Connection connection) throws SQLException {
    super(
        connection,
        SYNTAX,
        Quirk.ROLLS_BACK_AT_CLOSE,
        Quirk.LOSES_PREPARED_BRANCHES,
        Quirk.TELLS_OF_ROLLBACKS,
        Quirk.READS_WHOLE_RESULTS,
        Quirk.COUNTS_ONLY_THE_FIRST,
        Quirk.KEEPS_LABELS);
    DriverReflection driver = DriverReflection.of(connection, "org.h2.jdbc.JdbcConnection");
    DriverReflection own = driver == null ? null : DriverReflection.of(driver.call("getSession"));
    session =
        own == null || !own.type().getSimpleName().equals("SessionLocal")
            ? null
            : new Session(
                own.target(),
                own.method("isLazyQueryExecution"),
                own.method("setLazyQueryExecution", boolean.class),
                own.method("getLockTimeout"),
                own.method("setLockTimeout", int.class));
    if (session != null) {
      // It streams alone, since lazy rows would see the writes of the loop that reads them.
      add(Quirk.EMBEDDED, Quirk.CANNOT_ABORT, Quirk.SWITCHES_LOCALLY, Quirk.STREAMS_ALONE);
    }
    use(
        new Transactions(this) {
          @Override
          public Optional<Boolean> isInRawTransaction() throws SQLException {
            if (session == null) {
              // Over a network, the driver learns the mode only from an update that succeeds.
              execute(NO_OP);
            }
            return Optional.of(!connection.getAutoCommit());
          }
        });
    use(new H2Reset(this, session == null ? null : own));
    use(new H2Cancels(this, session, own));
    use(new H2Values(() -> setting("TIME ZONE")));
    use(new Results());
    knownAs(strings("select session_id()").get(0));
  }

  private Optional<String> setting(String name) throws SQLException {
    return rows("select * from INFORMATION_SCHEMA.SETTINGS").stream()
        .filter(row -> row.get(0).equals(name))
        .map(row -> row.get(1))
        .findFirst();
  }

  @Override
  public Catalog catalog() {
    return new H2Catalog(this);
  }

  /** It names a unique constraint by its index, and calls a lost update a deadlock too. */
  @Override
  public @Nullable Failure failureOf(SQLException e) {
    return switch (e.getErrorCode()) {
      case 23505 -> Failure.named(Reason.UNIQUE, e, ConstraintNames.H2_UNIQUE);
      case 23503, 23506 -> Failure.named(Reason.FOREIGN_KEY, e, ConstraintNames.H2_OTHER);
      case 23513 -> Failure.named(Reason.CHECK, e, ConstraintNames.H2_OTHER);
      case 40001 ->
          Failure.of(
              e.getCause() != null
                      && String.valueOf(e.getCause().getMessage()).contains("deadlock victim")
                  ? Reason.DEADLOCK
                  : Reason.SERIALIZATION);
      case 90131 -> Failure.of(Reason.SERIALIZATION);
      case 50200 -> Failure.of(Reason.LOCK_TIMEOUT);
      default -> super.failureOf(e);
    };
  }

  /** A connection of its own would keep it too, but would count among the pool's sessions. */
  @Override
  public @Nullable JdbcAction keepData(JdbcCall<Connection> login) throws SQLException {
    String url = connection.getMetaData().getURL();
    synchronized (H2Dialect.class) {
      if (!url.matches("(?is)jdbc:h2:(.*/)?mem:.+")
          || (!KEPT.containsKey(url) && !setting("DB_CLOSE_DELAY").orElse("0").equals("0"))) {
        return null;
      }
      execute("set db_close_delay -1");
      KEPT.merge(url, 1, Integer::sum);
    }
    return () -> letGo(url, login);
  }

  private static synchronized void letGo(String url, JdbcCall<Connection> login)
      throws SQLException {
    if (KEPT.computeIfPresent(url, (any, pools) -> pools == 1 ? null : pools - 1) == null) {
      try (Connection last = login.call();
          Statement statement = last.createStatement()) {
        statement.execute("set db_close_delay 0");
      }
    }
  }

  private final class Results extends ResultRules {
    /**
     * A lazy query that fails keeps what it has written, and a lazy join sees what others commit
     * while it is read.
     */
    @Override
    public boolean streams(SqlTraits sql) {
      return sql.kind().isRead() && (session == null || (sql.onlyReads() && !sql.has(Trait.JOINS)));
    }

    @Override
    public <T> T stream(JdbcCall<T> query) throws SQLException {
      if (session == null || (Boolean) DriverReflection.invoke(session.isLazy, session.target)) {
        return query.call();
      }
      DriverReflection.invoke(session.setLazy, session.target, true);
      try {
        return query.call();
      } finally {
        DriverReflection.invoke(session.setLazy, session.target, false);
      }
    }

    @Override
    public boolean mayHaveMoreResults(SqlTraits sql) {
      return false;
    }

    @Override
    public KeySource keySource() {
      return KeySource.NAMED_COLUMN;
    }
  }
}
