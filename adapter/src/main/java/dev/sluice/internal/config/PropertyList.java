package dev.sluice.internal.config;

import dev.sluice.DatabaseException;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Reads the text of {@code driverProperties}. No failure quotes that text, since any part of it may
 * be the tail of a password.
 */
final class PropertyList {
  private static final Pattern SEPARATOR = Pattern.compile("(?<!\\\\);|\\R");
  private static final Pattern NAME = Pattern.compile("[^\\s\"',&?{]+");
  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"|'[^']*'");

  /**
   * A value that goes on with another entry. One that is itself a list, as in a=1,b=2, does not.
   */
  private static final Pattern RUNS_ON = Pattern.compile("[^=]*[,&|:\\s][\\w.$-]++\\s*+=");

  /** The properties that hold SQL or a command line, where a name may well stand before an =. */
  private static final Pattern HOLDS_CODE = Pattern.compile("(?i)options|init|.*sql");

  private PropertyList() {}

  /** Returns the entries, which are found under their names in any letter case. */
  static Map<String, String> parse(String text) {
    Map<String, String> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    int number = 0;
    for (String entry : SEPARATOR.splitAsStream(text).filter(each -> !each.isBlank()).toList()) {
      number++;
      int equals = entry.indexOf('=');
      String name = entry.substring(0, Math.max(0, equals)).strip();
      if (!NAME.matcher(name).matches()) {
        throw bad(
            number,
            "is not name=value. Use a list such as ssl=true;ApplicationName=bank, and write a semicolon in a value as \\;");
      }
      String value = value(name, entry.substring(equals + 1).strip().replace("\\;", ";"), number);
      String earlier = entries.put(name, value);
      if (earlier != null && !earlier.equals(value)) {
        throw bad(number, "gives an earlier entry's name another value. Remove one");
      }
    }
    return Collections.unmodifiableMap(entries);
  }

  private static String value(String name, String typed, int number) {
    boolean isQuoted = QUOTED.matcher(typed).matches();
    if (Secrets.isSecret(name)) {
      if (isQuoted) {
        throw bad(
            number,
            "is in quotes, which could be part of a secret. Remove them, or move the entry to url if they are");
      }
    } else if (isQuoted) {
      // Double quotes keep the letter case of a schema's name.
      boolean isSql = typed.startsWith("\"") && name.matches("(?i).*schema");
      return isSql ? typed : typed.substring(1, typed.length() - 1);
    } else if (RUNS_ON.matcher(typed).lookingAt() && !HOLDS_CODE.matcher(name).matches()) {
      throw bad(
          number,
          "seems to hold a further name=value. Separate entries with ; or line breaks. If it is one value, put it in quotes");
    }
    return typed;
  }

  private static DatabaseException bad(int number, String problem) {
    return new DatabaseException(
        "Entry %d of the Sluice property driverProperties %s.".formatted(number, problem));
  }
}
