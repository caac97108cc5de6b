package dev.sluice.internal.values;

import dev.sluice.Arg;
import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.values.SqlValue.Elements;
import dev.sluice.internal.values.SqlValue.Json;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * Copies the normalized arguments of a batch. They are sent later, and an iterator may refill one
 * array or timestamp for every row.
 */
public final class Snapshots {
  private boolean complete = true;

  /** Returns whether each value so far was copied, or cannot change. */
  public boolean areComplete() {
    return complete;
  }

  public @Nullable Object[] of(@Nullable Object[] row) {
    @Nullable Object[] copy = row.clone();
    for (int i = 0; i < copy.length; i++) {
      Object value = copy[i];
      if (value != null && !Scalars.isListed(value.getClass())) {
        copy[i] = ofValue(value);
      }
    }
    return copy;
  }

  private Object ofValue(Object value) {
    if (value instanceof Object[] elements) {
      return of(elements);
    } else if (value.getClass().isArray()) {
      int length = Array.getLength(value);
      Object copy = Array.newInstance(value.getClass().getComponentType(), length);
      System.arraycopy(value, 0, copy, 0, length);
      return copy;
    } else if (value instanceof Elements list) {
      return new Elements(list.elementType(), of(list.values()));
    } else if (value instanceof Enum<?> || value instanceof Arg || value instanceof Json) {
      return value;
    }
    try {
      // The dates of java.sql, and the drivers' own value classes.
      if (value instanceof Cloneable) {
        return value.getClass().getMethod("clone").invoke(value);
      }
    } catch (ReflectiveOperationException hasNoPublicClone) {
      // As for any other class.
    }
    complete = false;
    return value;
  }

  /** Returns about how much of the heap a row of normalized arguments takes. */
  public static long sizeOf(@Nullable Object[] row) {
    long bytes = 24;
    for (Object value : row) {
      bytes += MemoryLimits.sizeOf(value instanceof Elements list ? list.values() : value);
    }
    return bytes;
  }
}
