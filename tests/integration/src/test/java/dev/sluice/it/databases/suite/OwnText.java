package dev.sluice.it.databases.suite;

import jakarta.json.Json;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import java.io.StringReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says whether a Java value is what a database's own text for a column means. */
final class OwnText {
  private static final Pattern TIME =
      Pattern.compile(
          "(?:(\\d{4,})-(\\d\\d)-(\\d\\d))?[ T]?(\\d\\d?:\\d\\d(?::[\\d.]+)?)?(?:([+-])(\\d\\d?)(:[\\d:]+)?)?( BC)?");
  private static final Pattern CLOCK = Pattern.compile("([+-]?)(\\d+):(\\d\\d)(?::([\\d.]+))?");

  private OwnText() {}

  /**
   * Returns false, or throws, if {@code value} is another value.
   *
   * @param type the column's, in capitals
   * @param zone the session's
   */
  static boolean means(String text, String type, ZoneId zone, Object value) {
    String bare = text.strip().replace("0E0/0E0", "NaN").replace("1E0/0", "Infinity");
    if (type.startsWith("JSON")
        && text.startsWith("\"")
        && !(value instanceof String || value instanceof JsonValue || value instanceof byte[])) {
      return means(
          ((JsonString) Json.createReader(new StringReader(text)).readValue()).getString(),
          "TEXT",
          zone,
          value);
    }
    if (value instanceof String || value instanceof Character) {
      // An amount in an array is its number.
      return text.equals(value.toString())
          || (type.equals("MONEY") && value.equals(text.replaceAll("[$,]", "")));
    } else if (value instanceof Boolean flag) {
      return bare.matches(flag ? "(?i)t|true|0*1(\\.0*)?(e0)?" : "(?i)f|false|-?0+(\\.0*)?(e0)?");
    } else if (value instanceof Number number) {
      return isNumber(type.contains("MONEY") ? bare.replaceAll("[$,]", "") : bare, type, number);
    } else if (value instanceof Enum<?> || value instanceof UUID) {
      return bare.equalsIgnoreCase(value.toString());
    } else if (value instanceof JsonValue) {
      return Json.createReader(new StringReader(text)).readValue().equals(value);
    } else if (value instanceof byte[] bytes) {
      return type.matches("(BIT|BOOL|TINYINT).*")
          ? new BigInteger(1, bytes).equals(new BigInteger(text))
          : text.equals(new String(bytes, StandardCharsets.UTF_8));
    }
    return value instanceof TemporalAmount span
        ? isSpan(bare, type, span)
        : isTime(bare, zone, value);
  }

  /** A binary number's text has only the digits that tell it from its neighbours. */
  private static boolean isNumber(String text, String type, Number value) {
    boolean isBinary = type.matches("(REAL|FLOAT|DOUBLE).*");
    if (value instanceof Float single) {
      return single == Float.parseFloat(text) || (single.isNaN() && text.equals("NaN"));
    } else if (value instanceof Double wide) {
      return wide == Double.parseDouble(text)
          || (isBinary && wide == Float.parseFloat(text))
          || (wide.isNaN() && text.equals("NaN"));
    }
    BigDecimal exact = new BigDecimal(value.toString());
    return exact.compareTo(new BigDecimal(text)) == 0
        || (isBinary
            && (exact.doubleValue() == Double.parseDouble(text)
                || exact.floatValue() == Float.parseFloat(text)));
  }

  private static boolean isSpan(String text, String type, TemporalAmount value) {
    if (text.startsWith("P")) {
      return value.equals(value instanceof Period ? Period.parse(text) : Duration.parse(text));
    }
    long months = 0;
    Duration time = Duration.ZERO;
    if (type.startsWith("INTERVAL ")) {
      // SQL's form has one number for each field from the first that the type names.
      List<String> fields = List.of("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND");
      int field = fields.indexOf(type.replaceFirst("INTERVAL (\\w+).*", "$1"));
      String numbers = text.replaceFirst(".*'(.*)'.*", "$1");
      String sign = numbers.startsWith("-") ? "-" : "";
      for (String number : numbers.substring(sign.length()).split("[- :]", -1)) {
        months += field > 1 ? 0 : Long.parseLong(sign + number) * (field == 0 ? 12 : 1);
        time =
            field < 2
                ? time
                : time.plus(
                    Duration.parse(
                        sign + (field == 2 ? "P" : "PT") + number + "DHMS".charAt(field - 2)));
        field++;
      }
    } else {
      Matcher units = Pattern.compile("([+-]?\\d+) (year|mon|day)s?").matcher(text);
      while (units.find()) {
        long count = Long.parseLong(units.group(1));
        months +=
            units.group(2).equals("day") ? 0 : count * (units.group(2).equals("year") ? 12 : 1);
        time = time.plusDays(units.group(2).equals("day") ? count : 0);
      }
      String clock = units.replaceAll("").strip();
      if (!clock.isEmpty()) {
        time = time.plus(Duration.parse(CLOCK.matcher(clock).replaceFirst("$1PT$2H$3M0$4S")));
      }
    }
    return value instanceof Period period
        ? period.toTotalMonths() == months
            && time.equals(Duration.ofDays(period.get(ChronoUnit.DAYS)))
        : months == 0 && time.equals(value);
  }

  private static boolean isTime(String text, ZoneId zone, Object value) {
    if (text.endsWith("infinity")) {
      // The manual gives the ends of Java's time for these.
      return Math.abs(Long.parseLong(value.toString().replaceFirst("(.\\d+).*", "$1")))
              >= 999_999_999
          && value.toString().startsWith("-") == text.startsWith("-");
    }
    Matcher parts = TIME.matcher(text);
    if (!parts.matches()) {
      return false;
    }
    LocalTime time =
        parts.group(4) == null
            ? null
            : LocalTime.parse(parts.group(4).replaceFirst("^\\d:", "0$0"));
    ZoneOffset offset =
        parts.group(5) == null
            ? null
            : ZoneOffset.of(
                parts.group(5)
                    + parts.group(6).replaceFirst("^\\d$", "0$0")
                    + Objects.toString(parts.group(7), ""));
    if (parts.group(1) == null) {
      return value.equals(offset == null ? time : time.atOffset(offset));
    }
    int year = Integer.parseInt(parts.group(1));
    LocalDateTime local =
        LocalDate.of(
                parts.group(8) == null ? year : 1 - year,
                Integer.parseInt(parts.group(2)),
                Integer.parseInt(parts.group(3)))
            .atTime(time == null ? LocalTime.MIDNIGHT : time);
    if (value instanceof LocalDate || value instanceof LocalDateTime) {
      return offset == null
          && local.equals(value instanceof LocalDate day ? day.atStartOfDay() : value);
    }
    List<ZoneOffset> offsets =
        offset == null ? zone.getRules().getValidOffsets(local) : List.of(offset);
    return offsets.size() == 1
        && local.toInstant(offsets.get(0)).equals(Instant.from((TemporalAccessor) value));
  }
}
