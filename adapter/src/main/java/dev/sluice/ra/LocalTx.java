package dev.sluice.ra;

import dev.sluice.internal.borrow.Enlistment;
import dev.sluice.internal.jta.TwoPhaseCommit;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import java.sql.SQLException;

/** A managed connection's local transaction, as the server drives it. */
final class LocalTx implements LocalTransaction {
  private final SluiceManagedConnection connection;

  LocalTx(SluiceManagedConnection connection) {
    this.connection = connection;
  }

  @Override
  public void begin() throws ResourceException {
    try {
      connection.poolEntry().enlist(null);
    } catch (SQLException e) {
      throw new LocalTransactionException(e.getMessage(), e);
    }
  }

  @Override
  public void commit() throws ResourceException {
    Enlistment enlistment = connection.enlistment();
    // A local commit names no transaction, and the server may have lent this connection on.
    if (enlistment == null || enlistment.isAnothers()) {
      throw new LocalTransactionException(
          connection.pool().name().prefix()
              + "the server has already cleaned this transaction up, so nothing of it is stored.");
    }
    try {
      TwoPhaseCommit.commitInOnePhase(enlistment);
    } catch (SQLException e) {
      throw enlistment.coordinator.localFailure(e, false);
    }
  }

  @Override
  public void rollback() throws ResourceException {
    Enlistment enlistment = connection.enlistment();
    if (enlistment != null && !enlistment.isAnothers()) {
      enlistment.rollback();
      try {
        enlistment.checkRolledBackWhole();
      } catch (SQLException e) {
        throw enlistment.coordinator.localFailure(e, true);
      }
    }
  }
}
