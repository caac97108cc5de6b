package dev.sluice;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Plain JDBC on the session of a {@link Conn}.
 *
 * @param <T> its result
 */
@FunctionalInterface
public interface JdbcWork<T extends @Nullable Object> {
  /** Does the work. {@code connection} is valid only during the call. */
  T run(Connection connection) throws SQLException;
}
