package dev.sluice.internal.dialect;

import dev.sluice.internal.base.Failures;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Why the database refused a statement, where code can act on that.
 *
 * @param constraint its name, if the database gives one
 */
public record Failure(Reason reason, @Nullable String constraint) {
  /** The reasons that have an exception of their own. */
  public enum Reason {
    UNIQUE,
    FOREIGN_KEY,
    CHECK,
    OTHER_CONSTRAINT,
    SERIALIZATION,
    DEADLOCK,
    LOCK_TIMEOUT,
    /** A lock that may not even have been waited for, since that would have been a deadlock. */
    LOCK_UPGRADE;

    /** Returns whether the same transaction may well succeed if it runs again at once. */
    public boolean isWorthRetrying() {
      return this == SERIALIZATION || this == DEADLOCK || this == LOCK_UPGRADE;
    }
  }

  public static Failure of(Reason reason) {
    return new Failure(reason, null);
  }

  /** Takes the constraint's name from the first group of {@code pattern} in the message. */
  public static Failure named(Reason reason, SQLException e, String pattern) {
    Matcher name = Pattern.compile(pattern, Pattern.DOTALL).matcher(String.valueOf(e.getMessage()));
    return new Failure(reason, name.find() ? name.group(1) : null);
  }

  /** Goes by the SQLStates that most databases share. */
  public static @Nullable Reason byState(SQLException e) {
    return switch (String.valueOf(e.getSQLState())) {
      case "23505" -> Reason.UNIQUE;
      case "23503", "23504", "23506" -> Reason.FOREIGN_KEY;
      case "23513", "23514" -> Reason.CHECK;
      case "40001" -> Reason.SERIALIZATION;
      default -> Failures.hasState(e, "23") ? Reason.OTHER_CONSTRAINT : null;
    };
  }
}
