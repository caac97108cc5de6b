package dev.sluice.internal.driver;

import java.sql.SQLException;

/** Work on a driver that gives no result. */
@FunctionalInterface
public interface JdbcAction {
  void run() throws SQLException;
}
