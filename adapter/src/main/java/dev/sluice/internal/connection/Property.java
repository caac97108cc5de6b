package dev.sluice.internal.connection;

import dev.sluice.internal.dialect.Mode;

/** A setting of a JDBC connection, other than those of its {@link Mode}. */
public enum Property {
  CATALOG,
  SCHEMA,
  HOLDABILITY,
  TYPE_MAP,
  CLIENT_INFO,
  NETWORK_TIMEOUT;

  /** Returns whether a prepared statement keeps the value that it was prepared under. */
  boolean bindsStatements() {
    return this == CATALOG || this == SCHEMA || this == HOLDABILITY;
  }
}
