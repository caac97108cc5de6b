package dev.sluice.internal.dialect;

import dev.sluice.internal.sqltext.Residue;
import java.sql.SQLException;
import java.util.Map;

/**
 * A proxy that lends a server's session for one transaction at a time, as PgBouncer can. Each
 * transaction must bring its own settings, and take away what it has left before it ends.
 */
public interface TransactionPooler {
  /** Returns whether a transaction in that mode needs {@link #begin}, apart from session values. */
  boolean needsBegin(Mode mode);

  /** Gives the transaction that is beginning its level, initSql and session values. */
  void begin(Mode mode, Map<String, String> values) throws SQLException;

  /** Resets the session inside the open transaction, ahead of a commit that someone else sends. */
  void resetBeforeCommit(Residue residue) throws SQLException;

  /** Resets the session and commits, in that order. */
  void commit(Residue residue) throws SQLException;

  /** Rolls back and resets the session, before the proxy can lend it on. */
  void rollBack(Residue residue) throws SQLException;
}
