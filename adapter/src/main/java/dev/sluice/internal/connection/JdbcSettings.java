package dev.sluice.internal.connection;

import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The JDBC settings that a borrower has changed, each with what gives its old value back. */
final class JdbcSettings {
  private interface Setter<T> {
    void set(T value) throws SQLException;
  }

  private final Connection connection;
  private final Dialect dialect;
  private final StatementCache statements;
  private final Map<Property, JdbcAction> undo = new EnumMap<>(Property.class);

  JdbcSettings(Connection connection, Dialect dialect, StatementCache statements) {
    this.connection = connection;
    this.dialect = dialect;
    this.statements = statements;
  }

  boolean areChanged() {
    return !undo.isEmpty();
  }

  /** Returns whether a name may now stand for something else than it did at login. */
  boolean hasMovedNames() {
    return !undo.isEmpty()
        && (undo.containsKey(Property.CATALOG) || undo.containsKey(Property.SCHEMA));
  }

  /** Remembers a property that is about to change. Returns false if only a reset can undo that. */
  boolean save(Property property) throws SQLException {
    if (property.bindsStatements()) {
      statements.clear();
    }
    JdbcAction restore = undo.containsKey(property) ? undo.get(property) : current(property);
    if (restore != null) {
      undo.put(property, restore);
    }
    return restore != null;
  }

  /** Returns what gives a property its present value back. */
  private @Nullable JdbcAction current(Property property) throws SQLException {
    return switch (property) {
      case CATALOG -> restoring(connection.getCatalog(), dialect::restoreCatalog);
      case SCHEMA -> dialect.saveSchema();
      case HOLDABILITY -> restoring(connection.getHoldability(), connection::setHoldability);
      case TYPE_MAP -> restoring(copy(connection.getTypeMap()), connection::setTypeMap);
      case CLIENT_INFO -> clientInfo();
      case NETWORK_TIMEOUT ->
          restoring(
              connection.getNetworkTimeout(),
              millis -> connection.setNetworkTimeout(Runnable::run, millis));
    };
  }

  /** A driver that has none gives null. */
  private JdbcAction clientInfo() throws SQLException {
    Properties now = connection.getClientInfo();
    return now == null ? () -> {} : restoring((Properties) now.clone(), dialect::restoreClientInfo);
  }

  private static Map<String, Class<?>> copy(@Nullable Map<String, Class<?>> typeMap) {
    return typeMap == null ? new HashMap<>() : new HashMap<>(typeMap);
  }

  private static <T> JdbcAction restoring(T value, Setter<T> setter) {
    return () -> setter.set(value);
  }

  /** Gives one property its old value back, if it was changed. */
  void restore(Property property) throws SQLException {
    JdbcAction action = undo.isEmpty() ? null : undo.remove(property);
    if (action != null) {
      action.run();
      if (property.bindsStatements()) {
        statements.clear();
      }
    }
  }

  void restoreAll() throws SQLException {
    for (Property property : Property.values()) {
      restore(property);
    }
  }
}
