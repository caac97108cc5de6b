package dev.sluice.internal.values;

import java.sql.SQLException;
import java.util.List;

/** Asks a connection's session about itself. */
@FunctionalInterface
public interface SessionQuery {
  /** Returns the first column of each row. */
  List<String> strings(String sql) throws SQLException;
}
