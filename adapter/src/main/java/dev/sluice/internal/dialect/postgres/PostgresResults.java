package dev.sluice.internal.dialect.postgres;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.ResultRules;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.lang.reflect.Field;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Rows through pgjdbc, which holds a whole result unless a transaction lets it use a cursor. */
final class PostgresResults extends ResultRules {
  /**
   * The driver's limit on a result is a login property, and would bind plain JDBC too. To set it
   * for one call takes two private fields, as seen in 42.7. Without them, only rows are counted.
   */
  private final @Nullable Object stream;

  private final @Nullable Field resultLimit;

  private final Dialect dialect;

  PostgresResults(Dialect dialect, @Nullable DriverReflection driver) throws SQLException {
    this.dialect = dialect;
    stream = driver == null ? null : driver.then("getQueryExecutor").peek("pgStream");
    resultLimit =
        stream == null ? null : DriverReflection.of(stream).privateField("maxResultBuffer");
  }

  @Override
  public boolean streams(SqlTraits sql) {
    return sql.kind().isOrdinary() && !sql.has(Trait.SEVERAL);
  }

  /** Each fetch is a round trip, and outside a transaction its commit is one more. */
  @Override
  public boolean streamsLists(SqlTraits sql) {
    return false;
  }

  /** For any column but bytea, this is the driver's own array. */
  @Override
  public long rowBytes(ResultSet rows) throws SQLException {
    long bytes = 0;
    for (int column = rows.getMetaData().getColumnCount(); column > 0; column--) {
      bytes += MemoryLimits.sizeOf(rows.getBytes(column));
    }
    return bytes;
  }

  @Override
  public <T> @Nullable T holdAtMost(long bytes, JdbcCall<T> query) throws SQLException {
    try {
      if (resultLimit == null || resultLimit.getLong(stream) != -1) {
        return query.call();
      }
      resultLimit.setLong(stream, bytes);
      try {
        return query.call();
      } catch (SQLException e) {
        if (Failures.hasState(e, "08S01")) {
          return null;
        }
        throw e;
      } finally {
        resultLimit.setLong(stream, -1);
      }
    } catch (IllegalAccessException e) {
      throw new SQLException(e);
    }
  }

  /** The driver names a plan for this, which behind a proxy must go before its transaction ends. */
  @Override
  public @Nullable ResultSetMetaData describe(PreparedStatement statement) throws SQLException {
    if (!dialect.sharesSession()) {
      return super.describe(statement);
    }
    // This also begins the transaction, which describing would not.
    dialect.execute("deallocate all");
    ResultSetMetaData columns = super.describe(statement);
    dialect.execute("deallocate all");
    return columns;
  }

  /** Keeps it from becoming a named plan, whose columns are fixed. */
  @Override
  public void expectNewColumns(PreparedStatement statement) throws SQLException {
    DriverReflection own = DriverReflection.of(statement, "org.postgresql.PGStatement");
    if (own != null) {
      DriverReflection.invoke(own.method("setPrepareThreshold", int.class), own.target(), 0);
    }
  }

  @Override
  public KeySource keySource() {
    return KeySource.NAMED_COLUMN;
  }

  /** The driver quotes the name, and PostgreSQL folds a name in capitals to lower case. */
  @Override
  public String keyColumn(String name) {
    return name.equals(name.toUpperCase(Locale.ROOT)) ? name.toLowerCase(Locale.ROOT) : name;
  }
}
