package dev.sluice.internal.values;

import dev.sluice.internal.values.SqlValue.Elements;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.zone.ZoneRules;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes a value as PostgreSQL writes it, which PostgreSQL also reads. That serves an array that is
 * an argument, and the text of a column that came in binary.
 */
final class PostgresText {
  private static final Pattern NEEDS_QUOTES = Pattern.compile("(?is)|null|.*[\"\\\\{},\\s].*");

  private PostgresText() {}

  /**
   * Returns the text of a column's value, or of an argument from a {@link Normalizer}.
   *
   * @param zone the session's. A moment is written in it, as a column without a zone would hold it.
   */
  static String of(Object value, ZoneRules zone) {
    if (value instanceof Double || value instanceof Float) {
      return floating((Number) value);
    } else if (value instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (value instanceof byte[] bytes) {
      return "\\x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof Enum<?> constant) {
      return constant.name();
    } else if (value instanceof Elements list) {
      return of(list.values(), zone);
    } else if (value.getClass().isArray()) {
      return Lists.asCollection(value).stream()
          .map(each -> element(each, zone))
          .collect(Collectors.joining(",", "{", "}"));
    } else if (value instanceof Timestamp stamp) {
      // The driver sends one in the JVM's zone.
      return of(stamp.toInstant().atOffset(ZoneOffset.UTC), ZoneId.systemDefault().getRules());
    }
    return value instanceof TemporalAccessor time ? time(time, zone) : value.toString();
  }

  private static String element(@Nullable Object value, ZoneRules zone) {
    if (value == null) {
      return "NULL";
    }
    String text = of(value, zone);
    boolean isArray = value.getClass().isArray() && !(value instanceof byte[]);
    return isArray || !NEEDS_QUOTES.matcher(text).matches()
        ? text
        : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private static String floating(Number number) {
    if (!Double.isFinite(number.doubleValue()) || number.doubleValue() == 0) {
      return number.toString().replace(".0", "");
    }
    BigDecimal digits = Digits.shortestInside(number);
    int exponent = Digits.exponentOf(digits);
    return exponent >= -4 && exponent < (number instanceof Float ? 6 : 15)
        ? digits.toPlainString()
        : digits.scaleByPowerOfTen(-exponent).toPlainString()
            + (exponent < 0 ? "e-" : "e+")
            + padded(Math.abs(exponent), 2);
  }

  private static String time(TemporalAccessor value, ZoneRules zone) {
    if (List.of(LocalDate.MAX, LocalDateTime.MAX, OffsetDateTime.MAX).contains(value)) {
      return "infinity";
    } else if (List.of(LocalDate.MIN, LocalDateTime.MIN, OffsetDateTime.MIN).contains(value)) {
      return "-infinity";
    } else if (value instanceof LocalDate day) {
      return dated(day, "");
    } else if (value instanceof LocalTime time) {
      return clock(time);
    } else if (value instanceof OffsetTime time) {
      return clock(time.toLocalTime()) + offset(time.getOffset());
    }
    // Half a microsecond rounds up, as in the driver.
    LocalDateTime local = LocalDateTime.from(value).plusNanos(500).truncatedTo(ChronoUnit.MICROS);
    String suffix = "";
    if (value instanceof OffsetDateTime given) {
      Instant moment = local.toInstant(given.getOffset());
      local = LocalDateTime.ofInstant(moment, zone.getOffset(moment));
      suffix = offset(zone.getOffset(moment));
    }
    return dated(local.toLocalDate(), " " + clock(local.toLocalTime()) + suffix);
  }

  private static String dated(LocalDate day, String time) {
    int year = day.getYear();
    return padded(year > 0 ? year : 1 - year, 4)
        + ("-" + padded(day.getMonthValue(), 2) + "-" + padded(day.getDayOfMonth(), 2))
        + time
        + (year > 0 ? "" : " BC");
  }

  private static String clock(LocalTime time) {
    long micros = (time.toNanoOfDay() + 500) / 1000;
    long seconds = micros / 1_000_000;
    String fraction =
        BigDecimal.valueOf(micros % 1_000_000, 6).stripTrailingZeros().toPlainString();
    return padded(seconds / 3600, 2)
        + (":" + padded(seconds / 60 % 60, 2) + ":" + padded(seconds % 60, 2))
        + fraction.substring(1);
  }

  private static String offset(ZoneOffset offset) {
    String id = offset.getId();
    return id.equals("Z") ? "+00" : id.endsWith(":00") ? id.substring(0, id.length() - 3) : id;
  }

  private static String padded(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }
}
