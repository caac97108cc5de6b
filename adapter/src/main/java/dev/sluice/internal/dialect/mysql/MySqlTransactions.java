package dev.sluice.internal.dialect.mysql;

import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.dialect.Transactions;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Transactions on MySQL and MariaDB. The mode is a set of session variables, which one statement
 * switches together. That costs a round trip, so a session keeps its mode until another is needed.
 */
final class MySqlTransactions extends Transactions {
  private static final int LOCK_WAIT_TIMEOUT = 1205;
  private static final int LOCK_TABLE_FULL = 1206;
  private static final int RECORD_CHANGED = 1020;

  private final MySqlFamily family;
  private final String prefix;

  /** Whether initSql or the server has made the session read-only, which no mode then undoes. */
  private boolean isReadOnlyAtLogin;

  MySqlTransactions(MySqlFamily family) {
    super(family);
    this.family = family;
    // MariaDB has the longer names from 11.1 on, and not every MySQL 5.7 has them.
    boolean hasLongNames =
        family.isMariaDbServer ? family.isAtLeast(11, 1) : family.isAtLeast(8, 0);
    prefix = hasLongNames ? "@@session.transaction_" : "@@session.tx_";
  }

  /** A driver goes by the level that it last heard of, which a reset outdates. */
  @Override
  public int isolation() throws SQLException {
    return Mode.levelNamed(dialect.strings("select " + prefix + "isolation").get(0));
  }

  /** Notes what a new session is like, now that initSql has run. */
  void initialized() throws SQLException {
    isReadOnlyAtLogin = dialect.strings("select " + prefix + "read_only + 0").contains("1");
  }

  private boolean refusesWrites(Mode mode) {
    return isReadOnlyAtLogin
        || mode.access() == Mode.Access.READ_ONLY
        || (mode.access() == Mode.Access.READ_ONLY_FLAG && family.enforcesReadOnlyFlag());
  }

  /** Returns the assignments for the level and the access, each with a comma after it. */
  String assignments(@Nullable Mode from, Mode to) {
    String level = Objects.requireNonNull(to.isolationName()).replace(' ', '-');
    return (from != null && from.isolation() == to.isolation()
            ? ""
            : prefix + "isolation='" + level + "', ")
        + (!dialect.has(Quirk.ENFORCES_READ_ONLY)
                || (from != null && refusesWrites(from) == refusesWrites(to))
            ? ""
            : prefix + "read_only=" + (refusesWrites(to) ? 1 : 0) + ", ");
  }

  @Override
  public void switchMode(Mode from, Mode to) throws SQLException {
    if (to.isolationName() == null) {
      // For the driver to refuse in its own words.
      switchIsolation(to);
      throw new SQLException("There is no isolation level " + to.isolation(), "HY024");
    }
    String others = assignments(from, to);
    if (from.autoCommit() != to.autoCommit()) {
      dialect.execute("set " + others + "autocommit=" + (to.autoCommit() ? 1 : 0));
      family.noteAutoCommit(to.autoCommit());
    } else if (!others.isEmpty()) {
      // Without autocommit, which would commit a transaction that the borrower's own SQL has begun.
      dialect.execute("set " + others.substring(0, others.length() - ", ".length()));
    }
    switchFlagAlone(from, to);
  }

  @Override
  public Optional<Boolean> isInRawTransaction() throws SQLException {
    return family.isInRawTransaction();
  }

  @Override
  public boolean wasUndoneBy(SQLException e) {
    try {
      return switch (e.getErrorCode()) {
        case LOCK_TABLE_FULL, RECORD_CHANGED -> true;
        case LOCK_WAIT_TIMEOUT ->
            !dialect.strings("select @@innodb_rollback_on_timeout + 0").equals(List.of("0"));
        default -> super.wasUndoneBy(e);
      };
    } catch (SQLException cannotTell) {
      return true;
    }
  }

  /** A driver sees no transaction where only tables without any were written, and sends nothing. */
  @Override
  public @Nullable String rollBack(boolean hasWritten) throws SQLException {
    if (!hasWritten) {
      return super.rollBack(false);
    }
    try (Statement statement = connection.createStatement()) {
      statement.execute("rollback");
      return whatStays(statement.getWarnings());
    }
  }

  @Override
  public @Nullable String whatRollbackLeft() throws SQLException {
    return whatStays(family.lastWarnings());
  }

  private static @Nullable String whatStays(@Nullable SQLWarning first) {
    for (SQLWarning each = first; each != null; each = each.getNextWarning()) {
      if (each.getErrorCode() == MySqlFamily.INCOMPLETE_ROLLBACK) {
        return MySqlFamily.STAYS_STORED;
      }
    }
    return null;
  }

  /** A procedure that fails keeps its earlier statements, which a rollback would undo. */
  @Override
  public void checkSavepoint(Savepoint savepoint) throws SQLException {
    dialect.execute("release savepoint `" + savepoint.getSavepointName() + "`");
  }
}
