package dev.sluice.internal.dialect.derby;

import dev.sluice.internal.base.Failures;
import dev.sluice.internal.dialect.CancelRules;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Failure;
import dev.sluice.internal.dialect.Failure.Reason;
import dev.sluice.internal.dialect.Product;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.dialect.ResultRules;
import dev.sluice.internal.dialect.Transactions;
import dev.sluice.internal.sqltext.EmptyList;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.sqltext.Syntax.Rule;
import dev.sluice.internal.sqltext.Trait;
import dev.sluice.internal.values.DerbyValues;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Apache Derby, embedded or through its network client. */
public final class DerbyDialect extends Dialect {
  private static final Pattern URL =
      Pattern.compile("(?s)jdbc:derby:(?://([^:/]+)(?::(\\d+))?/)?([^;]*);?(.*)");

  public static final Product PRODUCT =
      new Product(
          "jdbc:derby:", "Apache Derby", "", (connection, zones) -> new DerbyDialect(connection)) {
        @Override
        public boolean mayInterrupt(String url) {
          return isRemote(url);
        }

        @Override
        public String xaDataSourceClass(String url) {
          return "org.apache.derby.jdbc."
              + (isRemote(url) ? "Client" : "Embedded")
              + "XADataSource";
        }

        /** Derby's data sources take the parts of a URL, and not the URL itself. */
        @Override
        protected Map<String, String> xaProperties(String url, Map<String, String> properties) {
          Matcher parts = URL.matcher(url);
          Map<String, String> setters = new HashMap<>();
          if (parts.matches()) {
            StringBuilder attributes = new StringBuilder(parts.group(4));
            properties.forEach((name, value) -> attributes.append(';').append(name + "=" + value));
            setters.put("serverName", parts.group(1));
            setters.put("portNumber", parts.group(2));
            setters.put("databaseName", parts.group(3));
            setters.put("connectionAttributes", attributes.toString());
            setters.values().removeIf(Objects::isNull);
          }
          return setters;
        }
      };

  private DerbyDialect(Connection connection) throws SQLException {
    super(
        connection,
        Syntax.of(Rule.NESTED_COMMENTS, Rule.LOCAL_SETTINGS, Rule.FUNCTIONS_ONLY_READ)
            .with(EmptyList.NULL_TEST)
            .committingAt("set (current )?isolation "),
        Quirk.ENFORCES_READ_ONLY,
        // Derby would commit an open query as the next statement runs, and show it that one's
        // writes.
        Quirk.STREAMS_ALONE,
        // A statement that has run skips the check for read-only mode, and a batch finds its
        // cleared
        // arguments. Derby keeps the plans itself.
        Quirk.CANNOT_REUSE_STATEMENTS);
    if (!isRemote(connection.getMetaData().getURL())) {
      // It has no cancel, and its abort waits for the statement. An interrupt ends the connection.
      add(Quirk.EMBEDDED, Quirk.ABORTS_BY_INTERRUPT);
    }
    use(
        new Transactions(this) {
          /** Derby's error code is a severity, and from 30000 up the transaction is gone. */
          @Override
          public boolean wasUndoneBy(SQLException e) {
            return (e.getErrorCode() >= 30_000
                    && !Failures.hasState(e, "2")
                    && !Failures.hasState(e, "42"))
                || super.wasUndoneBy(e);
          }
        });
    use(new CancelRules(connection, "XCL52"));
    use(new DerbyValues());
    use(new Results());
  }

  private static boolean isRemote(String url) {
    return url.startsWith("jdbc:derby://");
  }

  @Override
  public @Nullable Failure failureOf(SQLException e) {
    return switch (String.valueOf(e.getSQLState())) {
      case "23505", "23506" -> Failure.named(Reason.UNIQUE, e, "identified by '([^']*)'");
      case "23503", "23516" -> Failure.named(Reason.FOREIGN_KEY, e, "constraint '([^']*)'");
      case "23513", "23514" -> Failure.named(Reason.CHECK, e, "'([^']*)'");
      case "40001" -> Failure.of(Reason.DEADLOCK);
      case "40XL1", "40XL2" -> Failure.of(Reason.LOCK_TIMEOUT);
      default -> super.failureOf(e);
    };
  }

  private static final class Results extends ResultRules {
    @Override
    public KeySource keySource() {
      return KeySource.AUTO_INCREMENT;
    }

    /** Only an insert of one row from a VALUES list sets the key. A batch has no count. */
    @Override
    public boolean mayRepeatKey(SqlTraits sql, int count) {
      return !sql.has(Trait.LISTS_VALUES) || Math.abs(count) != 1;
    }

    @Override
    public String keyColumn(String name) {
      return name.equals(name.toLowerCase(Locale.ROOT)) ? name.toUpperCase(Locale.ROOT) : name;
    }
  }
}
