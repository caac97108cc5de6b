package dev.sluice.internal.dialect.sqlserver;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.LoginContext;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.SessionReset;
import dev.sluice.internal.sqltext.Residue;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * SQL Server's own reset, which its traces show as {@code sp_reset_connection}. It is a bit in the
 * header of the next request, and acts as a logout and a login. The driver sets that bit only for a
 * pool of its own, so this class calls its private methods, as seen in 13.2.
 */
final class SqlServerReset extends SessionReset {
  private static final String IDENTITY = "select user_id(), db_id(), @@options";

  private final DriverReflection driver;
  private final Method requestReset;
  private final Method forgetUnprepares;

  /** The request that carries the reset. It restores what the reset does not, and then checks. */
  private String request = "";

  private List<List<String>> identityAtLogin = List.of();

  private SqlServerReset(
      Dialect dialect, DriverReflection driver, Method requestReset, Method forgetUnprepares) {
    super(dialect);
    this.driver = driver;
    this.requestReset = requestReset;
    this.forgetUnprepares = forgetUnprepares;
  }

  /** Returns null for a version of the driver that lacks those methods. */
  static @Nullable SessionReset of(Dialect dialect, DriverReflection driver) {
    Method request = driver.privateMethod("resetPooledConnection");
    Method forget = driver.privateMethod("cleanupPreparedStatementDiscardActions");
    return request == null || forget == null
        ? null
        : new SqlServerReset(dialect, driver, request, forget);
  }

  @Override
  public void initialize(LoginContext login, JdbcCall<Connection> anotherLogin)
      throws SQLException {
    // The protocol leaves the level as it is, and the driver sends its lockTimeout only at login.
    request =
        "set transaction isolation level read committed set lock_timeout %s %s"
            .formatted(dialect.strings("select @@lock_timeout").get(0), IDENTITY);
    identityAtLogin = dialect.rows(IDENTITY);
    super.initialize(login, anotherLogin);
  }

  @Override
  public boolean followsQueries() {
    return true;
  }

  @Override
  public boolean isPossible(Residue residue) {
    return true;
  }

  @Override
  public void run(Residue residue, Mode mode) throws SQLException {
    // The server gives out the handles of prepared statements again from 1, so an old one would
    // run or drop another statement. Older drivers keep their cache of them through a reset.
    DriverReflection.invoke(forgetUnprepares, driver.target());
    if (driver.peek("preparedStatementHandleCache") instanceof Map<?, ?> handles) {
      handles.clear();
    }
    DriverReflection.invoke(requestReset, driver.target());
    if (!dialect.rows(request).equals(identityAtLogin)) {
      throw new SQLException("The reset has not restored the login's user, database or options.");
    }
    runInitSql();
    dialect
        .transactions()
        .switchMode(new Mode(true, Connection.TRANSACTION_READ_COMMITTED, mode.access()), mode);
  }

  @Override
  public boolean keepsServerStatements() {
    return false;
  }

  @Override
  public boolean forgetsKeys() {
    return true;
  }
}
