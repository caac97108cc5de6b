package dev.sluice.internal.jdbc;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ParameterMetaData;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Wrapper;

/** Metadata, which has no close of its own and so ends with its connection handle. */
abstract class Part implements Wrapper {
  private final ConnectionWrapper owner;

  Part(ConnectionWrapper owner) {
    this.owner = owner;
  }

  abstract Wrapper delegate() throws SQLException;

  final ConnectionWrapper owner() {
    return owner;
  }

  /** Returns {@code driver} unless the connection handle is closed. */
  final <T> T ifOpen(T driver) throws SQLException {
    owner.checkOpen();
    return driver;
  }

  @Override
  public final <T> T unwrap(Class<T> type) throws SQLException {
    return type.isInstance(this) ? type.cast(this) : owner.expose(delegate(), type);
  }

  @Override
  public final boolean isWrapperFor(Class<?> type) throws SQLException {
    return type.isInstance(this) || type.isInstance(delegate()) || delegate().isWrapperFor(type);
  }

  /** Of the database. */
  static final class Catalog extends ForwardingDatabaseMetaData {
    private final DatabaseMetaData driver;

    Catalog(ConnectionWrapper owner, DatabaseMetaData driver) {
      super(owner);
      this.driver = driver;
    }

    @Override
    public DatabaseMetaData delegate() throws SQLException {
      owner().beforeDriversSql();
      return ifOpen(driver);
    }

    @Override
    public Connection getConnection() throws SQLException {
      return ifOpen(owner());
    }

    @Override
    public int getDriverMajorVersion() {
      return driver.getDriverMajorVersion();
    }

    @Override
    public int getDriverMinorVersion() {
      return driver.getDriverMinorVersion();
    }
  }

  /** Of a result. */
  static final class Columns extends ForwardingResultSetMetaData {
    private final ResultSetMetaData driver;

    Columns(ConnectionWrapper owner, ResultSetMetaData driver) {
      super(owner);
      this.driver = driver;
    }

    @Override
    public ResultSetMetaData delegate() throws SQLException {
      return ifOpen(driver);
    }
  }

  /** Of a statement's parameters. */
  static final class Parameters extends ForwardingParameterMetaData {
    private final ParameterMetaData driver;

    Parameters(ConnectionWrapper owner, ParameterMetaData driver) {
      super(owner);
      this.driver = driver;
    }

    @Override
    public ParameterMetaData delegate() throws SQLException {
      return ifOpen(driver);
    }
  }
}
