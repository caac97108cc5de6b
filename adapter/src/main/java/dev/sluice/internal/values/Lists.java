package dev.sluice.internal.values;

import java.lang.reflect.Array;
import java.util.Collection;
import java.util.stream.IntStream;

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

  /** Returns the elements of a collection, or of any kind of array. */
  public static Collection<?> asCollection(Object list) {
    return list instanceof Collection<?> elements
        ? elements
        : IntStream.range(0, Array.getLength(list)).mapToObj(at -> Array.get(list, at)).toList();
  }
}
