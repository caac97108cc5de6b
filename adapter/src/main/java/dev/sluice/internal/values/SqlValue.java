package dev.sluice.internal.values;

import org.jspecify.annotations.Nullable;

/** The values that have no class of their own in Java, on their way to or from a driver. */
sealed interface SqlValue {
  /**
   * A JSON document.
   *
   * @param impliedBy for an argument, the class of the record or map that nobody has declared to be
   *     JSON. It may only go where the database expects JSON.
   */
  record Json(String text, @Nullable Class<?> impliedBy) implements SqlValue {
    Json(String text) {
      this(text, null);
    }

    @Override
    public String toString() {
      return text;
    }
  }

  /**
   * A collection or an array that is an argument. A list inside it is an {@code Object[]}.
   *
   * @param elementType the database's name for it, or null if the caller gave none
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Elements(@Nullable String elementType, @Nullable Object[] values) implements SqlValue {}

  /** A column of bits that is also an unsigned number. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Bits(byte[] bytes) implements SqlValue {}

  /** A column's value that Sluice knows only as text, such as a range. */
  record Other(String text) implements SqlValue {}
}
