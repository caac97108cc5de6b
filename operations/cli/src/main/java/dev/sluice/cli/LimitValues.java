package dev.sluice.cli;

import dev.sluice.internal.base.Durations;
import java.time.Duration;
import java.util.Locale;
import javax.management.Attribute;
import picocli.CommandLine.TypeConversionException;

/** Reads limits and times as they are written in a pool's settings. */
final class LimitValues {
  private LimitValues() {}

  /** Returns the MXBean's attribute for a text such as {@code maxOpenConns=12}. */
  static Attribute parse(String assignment) {
    String[] parts = assignment.toLowerCase(Locale.ROOT).split("=", 2);
    String value = parts.length == 2 ? parts[1].strip() : "";
    return switch (parts[0].strip()) {
      case "maxopenconns" -> count("MaxOpenConns", value);
      case "maxidleconns" -> count("MaxIdleConns", value);
      case "connmaxidletime" -> millis("ConnMaxIdleTimeMillis", value);
      case "connmaxlifetime" -> millis("ConnMaxLifetimeMillis", value);
      default ->
          throw new TypeConversionException(
              "the limits are maxOpenConns, maxIdleConns, connMaxIdleTime and connMaxLifetime, as in maxOpenConns=12.");
    };
  }

  private static Attribute count(String attribute, String value) {
    if (value.equals("auto")) {
      return new Attribute(attribute + "Auto", true);
    } else if (!value.matches("\\d{1,9}")) {
      throw new TypeConversionException("after the = comes a whole number, 0 or more, or auto.");
    }
    return new Attribute(attribute, Integer.valueOf(value));
  }

  /** Rounds up, since 0 would lift the limit. */
  private static Attribute millis(String attribute, String value) {
    return new Attribute(attribute, time(value).plusNanos(999_999).toMillis());
  }

  static Duration time(String text) {
    return Durations.parse(text.strip())
        .filter(time -> !text.isBlank())
        .map(time -> Duration.ofNanos(Durations.nanos(time)))
        .orElseThrow(
            () -> new TypeConversionException("a time needs its unit, as in 500ms, 30s or 1h30m."));
  }
}
