package dev.sluice.internal.dialect.oracle;

import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.Transactions;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;

/**
 * Transactions on Oracle, where any failure but a few, even a deadlock, undoes only its statement.
 */
final class OracleTransactions extends Transactions {
  /** After these a distributed transaction can only roll back, or has. */
  private static final Set<Integer> MUST_ROLL_BACK = Set.of(2049, 2050, 2055, 2067, 24761);

  OracleTransactions(Dialect dialect) {
    super(dialect);
  }

  /** The driver only notes its flag. */
  @Override
  protected void switchAccess(Mode from, Mode to) throws SQLException {
    switchFlagAlone(from, to);
  }

  @Override
  public boolean needsBegin(Mode mode) {
    return !mode.autoCommit() && mode.access() == Mode.Access.READ_ONLY;
  }

  /** DDL would end such a transaction and then run, so Sluice refuses by the words as well. */
  @Override
  public void begin(Mode mode) throws SQLException {
    dialect.execute("set transaction read only");
  }

  /** No SQL holds a transaction open under auto-commit. */
  @Override
  public Optional<Boolean> isInRawTransaction() throws SQLException {
    return Optional.of(!connection.getAutoCommit());
  }

  @Override
  public boolean wasUndoneBy(SQLException e) {
    return MUST_ROLL_BACK.contains(e.getErrorCode()) || super.wasUndoneBy(e);
  }
}
