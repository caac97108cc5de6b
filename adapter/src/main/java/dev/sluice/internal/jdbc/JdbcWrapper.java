package dev.sluice.internal.jdbc;

import dev.sluice.internal.borrow.Handle;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Trait;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Wrapper;

/** What the JDBC wrappers that can be closed have in common. Each is also a {@link Handle}. */
interface JdbcWrapper extends Wrapper {
  /** What the driver's own objects may do. */
  SqlTraits ANYTHING = SqlTraits.READ.with(Trait.CALLS_WRITER);

  /** Returns the driver's object, or throws if this wrapper is closed. */
  Wrapper delegate() throws SQLException;

  /** Returns the connection that it belongs to. */
  ConnectionWrapper connection();

  /** Notes a failure of a forwarded call, and returns it. */
  SQLException failed(SQLException e);

  default JdbcWrapper owner() {
    return this;
  }

  /** Wraps a value that would lead to the driver's connection. Null stays null. */
  default <T> T guard(T value, Class<T> type) throws SQLException {
    if (value == null || value instanceof Number || value instanceof String) {
      return value;
    }
    // By the type asked for, since one object of a driver may be both rows and their metadata.
    Object guarded =
        type != ResultSetMetaData.class && value instanceof ResultSet rows
            ? adopt(rows)
            : connection().wrap(value, type);
    return type.isInstance(guarded) ? type.cast(guarded) : value;
  }

  /** Wraps a result set. */
  default ResultSet adopt(ResultSet rows) throws SQLException {
    return connection().adopt(rows);
  }

  @Override
  default <T> T unwrap(Class<T> type) throws SQLException {
    Wrapper driver = delegate();
    return type.isInstance(this) ? type.cast(this) : connection().expose(driver, type);
  }

  @Override
  default boolean isWrapperFor(Class<?> type) throws SQLException {
    return type.isInstance(this) || type.isInstance(delegate()) || delegate().isWrapperFor(type);
  }
}
