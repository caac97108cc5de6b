package dev.sluice.internal.connection;

import dev.sluice.DatabaseException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import org.jspecify.annotations.Nullable;

/** A login that failed because the database is unreachable, starting, stopping or failing over. */
public final class DatabaseDown extends SQLNonTransientConnectionException {
  private static final long serialVersionUID = 1L;

  /** Creates one whose cause is the API's exception, as with every failure of Sluice's own. */
  public DatabaseDown(String message, @Nullable String sqlState, @Nullable Throwable cause) {
    super(
        message,
        sqlState,
        cause instanceof SQLException driver ? driver.getErrorCode() : 0,
        new DatabaseException(message, sqlState, cause, false));
  }
}
