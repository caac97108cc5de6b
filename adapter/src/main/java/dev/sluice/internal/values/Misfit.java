package dev.sluice.internal.values;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * A value does not fit. The message is the rest of a sentence that begins with the column or the
 * argument, and never quotes the value.
 */
final class Misfit extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Misfit(String problem, @Nullable Throwable cause) {
    super(problem, cause, false, false);
  }

  /** No value of this kind can be read as {@code type}. */
  static Misfit ofKind(Type type, @Nullable Throwable cause) {
    return new Misfit(
        "cannot be read as " + type.getTypeName() + ". Use a type that fits it, or a Converter.",
        cause);
  }

  /** This one value cannot be read as {@code type}. */
  static Misfit ofValue(Type type) {
    return new Misfit("has a value that does not fit " + type.getTypeName() + " exactly.", null);
  }
}
