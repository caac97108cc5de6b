package dev.sluice.internal.connection;

import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Product;
import dev.sluice.internal.dialect.derby.DerbyDialect;
import dev.sluice.internal.dialect.h2.H2Dialect;
import dev.sluice.internal.dialect.mysql.MariaDbDialect;
import dev.sluice.internal.dialect.mysql.MySqlDialect;
import dev.sluice.internal.dialect.oracle.OracleDialect;
import dev.sluice.internal.dialect.postgres.PostgresDialect;
import dev.sluice.internal.dialect.sqlite.SqliteDialect;
import dev.sluice.internal.dialect.sqlserver.SqlServerDialect;
import dev.sluice.internal.values.ZoneCache;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** The databases that Sluice knows. */
public final class Dialects {
  private static final List<Product> KNOWN =
      List.of(
          PostgresDialect.PRODUCT,
          MariaDbDialect.PRODUCT,
          MySqlDialect.PRODUCT,
          H2Dialect.PRODUCT,
          DerbyDialect.PRODUCT,
          SqliteDialect.PRODUCT,
          OracleDialect.PRODUCT,
          SqlServerDialect.PRODUCT);

  private static final Product OTHER =
      new Product("jdbc:", "", "", (connection, zones) -> new Dialect(connection)) {
        /** DuckDB shares an in-memory database between connections only if it has a name. */
        @Override
        public String shared(String typed) {
          return typed.replaceFirst(
              "^jdbc:duckdb:(:?memory:)?(?=;|$)", "jdbc:duckdb::memory:" + UUID.randomUUID());
        }
      };

  private Dialects() {}

  public static Product at(String url) {
    return KNOWN.stream().filter(known -> url.startsWith(known.scheme)).findFirst().orElse(OTHER);
  }

  /** Goes by the metadata, since a driver may wrap another under a URL of its own. */
  public static Dialect of(Connection connection, ZoneCache zones) throws SQLException {
    DatabaseMetaData metaData = connection.getMetaData();
    for (Product known : KNOWN) {
      if (metaData != null && known.isBehind(metaData)) {
        return known.factory.create(connection, zones);
      }
    }
    return OTHER.factory.create(connection, zones);
  }
}
