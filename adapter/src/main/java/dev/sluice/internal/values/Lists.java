package dev.sluice.internal.values;

import java.lang.reflect.Array;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Treats an argument's collections and arrays alike. */
public final class Lists {
  /** How deep lists may lie in lists. One that holds itself has no end. */
  private static final int MOST_LEVELS = 100;

  private Lists() {}

  static void checkLevel(int level) {
    if (level >= MOST_LEVELS) {
      throw new Misfit("has more than " + MOST_LEVELS + " levels of lists or maps.", null);
    }
  }

  /**
   * Returns whether it is one of the commonest single values. That is far quicker to find out than
   * that it has none of several interfaces.
   */
  public static boolean isSurelySingle(@Nullable Object value) {
    return value == null
        || value instanceof Number
        || value instanceof String
        || value instanceof Boolean
        || value instanceof UUID
        || value instanceof LocalDate
        || value instanceof LocalDateTime
        || value instanceof Instant
        || value instanceof OffsetDateTime;
  }

  /** Returns the elements of a collection, or of any kind of array. */
  public static Collection<?> asCollection(Object list) {
    return list instanceof Collection<?> elements
        ? elements
        : IntStream.range(0, Array.getLength(list)).mapToObj(at -> Array.get(list, at)).toList();
  }
}
