package dev.sluice.internal.server;

import dev.sluice.DatabaseException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a server threw in place of an entry.
 *
 * @param waited for how long the caller was seen to wait in the server, or 0
 */
public record Refusal(Exception thrown, long waited) {
  private Stream<Throwable> causes() {
    return Stream.<Throwable>iterate(thrown, Objects::nonNull, Throwable::getCause).limit(32);
  }

  /** Returns the failure of Sluice's own that the server has wrapped, if any. */
  Optional<DatabaseException> own() {
    return causes()
        .filter(DatabaseException.class::isInstance)
        .map(DatabaseException.class::cast)
        .findFirst();
  }

  /** Returns the innermost message, or else the exception's name. */
  String words() {
    return causes()
        .map(Throwable::getMessage)
        .filter(Objects::nonNull)
        .reduce((outer, inner) -> inner)
        .orElseGet(thrown::toString);
  }

  public boolean anyCause(Predicate<Throwable> test) {
    return causes().anyMatch(test);
  }

  boolean has(Class<? extends Throwable> type) {
    return anyCause(type::isInstance);
  }

  public boolean says(String words) {
    return anyCause(cause -> String.valueOf(cause.getMessage()).contains(words));
  }
}
