package dev.sluice.internal.config;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds the name that someone meant by a misspelt one. */
public final class Spelling {
  private Spelling() {}

  /** Returns the one of {@code names}, which must not be empty, that differs least. */
  public static String nearest(String typed, Collection<String> names) {
    return Collections.min(names, Comparator.comparingInt(name -> distance(typed, name)));
  }

  /** Counts the letters to add, drop or change. Letter case and punctuation do not count. */
  public static int distance(String typed, String name) {
    String from = plain(typed);
    String to = plain(name);
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < to.length(); j++) {
        int change = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(change, Math.min(row[j], row[j + 1]) + 1);
      }
    }
    return row[to.length()];
  }

  static String plain(String name) {
    return name.replaceAll("[-_. ]", "").toLowerCase(Locale.ROOT);
  }
}
