package dev.sluice.internal.pool;

import dev.sluice.DatabaseException;
import java.util.ConcurrentModificationException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** What a server threw in place of a connection, and what that means. */
record Refusal(Exception thrown) {
  private Stream<Throwable> causes() {
    return Stream.<Throwable>iterate(thrown, Objects::nonNull, Throwable::getCause);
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

  boolean saysPoolIsGone() {
    return causes().anyMatch(cause -> says(cause, "No Pool Meta Data"));
  }

  /** Returns whether the server tripped over its own state, as Payara does while it rebuilds. */
  boolean isStumble() {
    return causes()
        .anyMatch(
            cause ->
                cause instanceof ConcurrentModificationException
                    || (cause instanceof NullPointerException && !isOverNoConnection(cause)));
  }

  /** Returns whether an interrupt ended the wait. Each server clears the flag. */
  boolean isInterrupt() {
    return causes()
        .anyMatch(
            cause ->
                cause instanceof InterruptedException
                    || says(cause, "nterrupted")
                    // The JIT compiler drops the stack of one that is thrown often.
                    || (cause instanceof NullPointerException
                        && (cause.getStackTrace().length == 0 || isOverNoConnection(cause))));
  }

  /** After an interrupt, GlassFish goes on to use the connection that it did not get. */
  private static boolean isOverNoConnection(Throwable cause) {
    StackTraceElement[] stack = cause.getStackTrace();
    return stack.length > 0 && stack[0].getMethodName().equals("fillInResourceObjects");
  }

  private static boolean says(Throwable cause, String words) {
    return String.valueOf(cause.getMessage()).contains(words);
  }
}
