package dev.sluice.internal.values;

import java.util.Locale;

/** How a record's components are matched to columns, JSON keys and named placeholders. */
public final class Names {
  private Names() {}

  /** Returns a name in the form in which names are compared: without case or underscores. */
  public static String plain(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }
}
