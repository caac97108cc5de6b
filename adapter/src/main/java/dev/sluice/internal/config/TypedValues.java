package dev.sluice.internal.config;

import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Durations;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads values as people type them into a console. An empty one is the default. */
public final class TypedValues {
  private static final Set<String> TRUE = Set.of("true", "yes", "on", "1");
  private static final Set<String> FALSE = Set.of("false", "no", "off", "0");

  private final Map<String, String> typed;

  TypedValues(Map<String, String> typed) {
    this.typed = typed;
  }

  public static boolean isTrue(String value) {
    return TRUE.contains(value.strip().toLowerCase(Locale.ROOT));
  }

  public static boolean isFalse(String value) {
    return FALSE.contains(value.strip().toLowerCase(Locale.ROOT));
  }

  String text(Setting property) {
    String value = typed.getOrDefault(property.toString(), "").strip();
    return value.isEmpty() ? property.defaultValue() : value;
  }

  void atMostOneOf(Setting... properties) {
    List<String> set =
        Stream.of(properties).filter(each -> !text(each).isEmpty()).map(Setting::toString).toList();
    if (set.size() > 1) {
      throw new DatabaseException(
          "The Sluice properties "
              + String.join(" and ", set)
              + " contradict each other. Keep one.");
    }
  }

  String url(Setting property) {
    String url = text(property);
    Matcher scheme = Pattern.compile("(?i)jdbc:(?:(?:postgresql|mariadb|mysql|h2):)?").matcher(url);
    if (!scheme.lookingAt()) {
      throw bad(property, Secrets.label(url), "a JDBC URL, such as jdbc:postgresql://db:5432/bank");
    }
    return scheme.group().toLowerCase(Locale.ROOT) + url.substring(scheme.end());
  }

  boolean flag(Setting property) {
    String value = text(property);
    if (!isTrue(value) && !isFalse(value)) {
      throw bad(property, value, "true or false");
    }
    return isTrue(value);
  }

  boolean isAuto(Setting property) {
    return text(property).equalsIgnoreCase("auto");
  }

  /** Returns the default for {@code auto}. */
  int countOrAuto(Setting property) {
    return count(
        property, isAuto(property) ? property.defaultValue() : text(property), ", or to auto");
  }

  int count(Setting property) {
    return count(property, text(property), "");
  }

  private static int count(Setting property, String value, String or) {
    if (!value.matches("\\+?\\d{1,9}")) {
      throw bad(property, value, "a whole number from 0 up, such as 10" + or);
    }
    return Integer.parseInt(value);
  }

  Duration duration(Setting property) {
    String value = text(property);
    return Durations.parse(value)
        .orElseThrow(
            () ->
                bad(
                    property,
                    value,
                    "a duration with a unit, such as 500ms, 30s, 5m or 1h30m, or 0"));
  }

  <E extends Enum<E>> E choice(Setting property, Class<E> type) {
    String value = text(property);
    E[] choices = type.getEnumConstants();
    for (E choice : choices) {
      if (choice.name().equalsIgnoreCase(value)) {
        return choice;
      }
    }
    throw bad(property, value, "one of " + Arrays.toString(choices).toLowerCase(Locale.ROOT));
  }

  @Nullable Path path(Setting property) {
    String value = text(property);
    try {
      return value.isEmpty() ? null : Path.of(value);
    } catch (InvalidPathException e) {
      throw bad(property, value, "a file's path, such as /run/secrets/db-password");
    }
  }

  /** Reads a list. A URL in it may have commas of its own. */
  List<String> names(Setting property) {
    String value = text(property);
    return Pattern.compile(value.startsWith("jdbc:") ? ",\\s*(?=jdbc:|$)" : ",")
        .splitAsStream(value)
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .distinct()
        .toList();
  }

  private static DatabaseException bad(Setting property, String value, String expected) {
    return new DatabaseException(
        "The Sluice property %s is %s. Set it to %s."
            .formatted(property, value.isEmpty() ? "empty" : '"' + value + '"', expected));
  }
}
