package dev.sluice.internal.jdbc;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.borrow.StatementRunner;
import java.sql.CallableStatement;
import java.sql.SQLException;

/** A call of a procedure. It is not cached, since JDBC cannot unregister its out parameters. */
final class CallableStatementWrapper extends ForwardingCallableStatement {
  CallableStatementWrapper(
      ConnectionWrapper connection, StatementRunner runner, String sql, CallableStatement driver)
      throws SQLException {
    super(connection, runner, driver, sql);
    runner.beforeBinding(Deadline.NONE);
  }

  @Override
  public CallableStatement delegate() throws SQLException {
    checkOpen();
    return (CallableStatement) driver;
  }
}
