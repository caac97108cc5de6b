package dev.sluice.internal.dialect;

import java.sql.Connection;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a connection runs its statements.
 *
 * @param isolation one of JDBC's levels
 */
public record Mode(boolean autoCommit, int isolation, Access access) {
  /** Whether it may write. */
  public enum Access {
    READ_WRITE,
    /** JDBC's {@code setReadOnly(true)}, which means what it means to the driver. */
    READ_ONLY_FLAG,
    /** Writes must be refused. */
    READ_ONLY
  }

  public Mode withAutoCommit(boolean on) {
    return on == autoCommit ? this : new Mode(on, isolation, access);
  }

  public Mode withIsolation(int level) {
    return level == isolation ? this : new Mode(autoCommit, level, access);
  }

  public Mode withAccess(Access other) {
    return other == access ? this : new Mode(autoCommit, isolation, other);
  }

  public boolean isReadOnly() {
    return access != Access.READ_WRITE;
  }

  /** Returns SQL's name for its level, or null for a level that the standard lacks. */
  public @Nullable String isolationName() {
    return switch (isolation) {
      case Connection.TRANSACTION_READ_UNCOMMITTED -> "read uncommitted";
      case Connection.TRANSACTION_READ_COMMITTED -> "read committed";
      case Connection.TRANSACTION_REPEATABLE_READ -> "repeatable read";
      case Connection.TRANSACTION_SERIALIZABLE -> "serializable";
      default -> null;
    };
  }

  /** Returns JDBC's level for a name such as {@code READ-COMMITTED} or {@code read committed}. */
  public static int levelNamed(String name) {
    return switch (name.toLowerCase(Locale.ROOT).replace('-', ' ')) {
      case "read uncommitted" -> Connection.TRANSACTION_READ_UNCOMMITTED;
      case "read committed" -> Connection.TRANSACTION_READ_COMMITTED;
      case "serializable" -> Connection.TRANSACTION_SERIALIZABLE;
      default -> Connection.TRANSACTION_REPEATABLE_READ;
    };
  }
}
