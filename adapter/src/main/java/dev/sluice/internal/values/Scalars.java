package dev.sluice.internal.values;

import dev.sluice.internal.values.SqlValue.Bits;
import dev.sluice.internal.values.SqlValue.Other;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts a single value exactly, or not at all. */
final class Scalars {
  /** More digits than any database's number has. A text such as 1e999999999 would fill the heap. */
  private static final int MOST_DIGITS = 200_000;

  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private static final Map<Class<?>, Class<?>> BOXES =
      Map.of(
          long.class, Long.class,
          int.class, Integer.class,
          short.class, Short.class,
          byte.class, Byte.class,
          double.class, Double.class,
          float.class, Float.class,
          boolean.class, Boolean.class,
          char.class, Character.class);

  private static final Map<Class<?>, Function<BigDecimal, Object>> EXACT_NUMBERS =
      Map.of(
          Long.class, BigDecimal::longValueExact,
          Integer.class, BigDecimal::intValueExact,
          Short.class, BigDecimal::shortValueExact,
          Byte.class, BigDecimal::byteValueExact,
          BigInteger.class, BigDecimal::toBigIntegerExact,
          BigDecimal.class, number -> number);

  private static final List<Class<?>> MOMENTS =
      List.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class);

  /** Reads what SQLite and JSON have only as text. */
  private static final Map<Class<?>, Function<String, Object>> FROM_TEXT =
      Map.of(
          LocalDate.class, LocalDate::parse,
          LocalTime.class, LocalTime::parse,
          OffsetTime.class, OffsetTime::parse,
          Duration.class, Duration::parse,
          Period.class, Period::parse,
          UUID.class, Scalars::uuid);

  private static final Set<Class<?>> LISTED =
      Stream.of(
              BOXES.values(),
              EXACT_NUMBERS.keySet(),
              MOMENTS,
              FROM_TEXT.keySet(),
              Set.of(String.class, LocalDateTime.class))
          .flatMap(Collection::stream)
          .collect(Collectors.toSet());

  private Scalars() {}

  static Class<?> boxed(Class<?> type) {
    if (!type.isPrimitive()) {
      return type;
    }
    // The usual ones need no look-up.
    return type == long.class
        ? Long.class
        : type == int.class ? Integer.class : BOXES.getOrDefault(type, type);
  }

  /** Returns whether {@code type} is one of the single values that the manual lists. */
  static boolean isListed(Class<?> type) {
    return type.isPrimitive() || LISTED.contains(type) || type.isEnum();
  }

  /** The ends of time stay the ends, which pgjdbc has for PostgreSQL's infinities. */
  static OffsetDateTime atUtc(Instant moment) {
    if (moment.equals(Instant.MAX) || moment.equals(Instant.MIN)) {
      return moment.equals(Instant.MAX) ? OffsetDateTime.MAX : OffsetDateTime.MIN;
    }
    try {
      return moment.atOffset(ZoneOffset.UTC);
    } catch (DateTimeException e) {
      throw new Misfit("is outside the range of any database.", null);
    }
  }

  /** Converts {@code value}, where a time without a zone is in {@code zone}. */
  static Object convert(Object value, Class<?> wanted, @Nullable ZoneRules zone) {
    try {
      Object converted = convertOrNull(value, boxed(wanted), zone);
      if (converted == null) {
        throw Misfit.ofKind(wanted, null);
      }
      return converted;
    } catch (ArithmeticException | IllegalArgumentException | DateTimeException e) {
      // Without the cause, which may quote the value.
      throw Misfit.ofValue(wanted);
    }
  }

  /** Returns null for a value of a kind that never fits, and throws if only this one does not. */
  private static @Nullable Object convertOrNull(
      Object value, Class<?> type, @Nullable ZoneRules zone) {
    if (value instanceof Other other) {
      boolean isText = type == String.class || type == Object.class || type == Character.class;
      return isText || type.isEnum() ? convertOrNull(other.text(), type, zone) : null;
    } else if (value instanceof Bits bits) {
      byte[] bytes = bits.bytes();
      return type == byte[].class
          ? bytes
          : fromNumber(
              bytes.length == 1 ? (Number) Byte.toUnsignedInt(bytes[0]) : new BigInteger(1, bytes),
              type);
    } else if (type.isInstance(value)) {
      return value;
    } else if (value instanceof Number number) {
      return fromNumber(number, type);
    } else if (value instanceof String text) {
      return fromText(text, type, zone);
    } else if (value instanceof byte[] bytes && type == UUID.class) {
      // A UUID is an argument as its text, also for a binary column.
      ByteBuffer buffer = ByteBuffer.wrap(bytes);
      return bytes.length == 16
          ? new UUID(buffer.getLong(), buffer.getLong())
          : uuid(new String(bytes, StandardCharsets.US_ASCII));
    } else if (value instanceof UUID && type == String.class) {
      return value.toString();
    }
    return value instanceof Duration || value instanceof Period
        ? fromSpan((TemporalAmount) value, type)
        : fromTime(value, type, zone);
  }

  private static @Nullable Object fromNumber(Number number, Class<?> type) {
    if (type == Double.class || type == Float.class) {
      return toFloating(number, type == Float.class);
    } else if (number instanceof Integer small && (type == Long.class || type == Boolean.class)) {
      return type == Long.class ? (Object) small.longValue() : flag(small.toString());
    }
    Function<BigDecimal, Object> exact = EXACT_NUMBERS.get(type);
    boolean isBinary = number instanceof Double || number instanceof Float;
    if (exact == null && type != Boolean.class && (type != String.class || isBinary)) {
      return null;
    }
    // A whole number must be the binary value itself, and not the few digits that tell it apart.
    BigDecimal decimal =
        !isBinary
            ? decimalOf(number)
            : type == BigDecimal.class
                ? new BigDecimal(number.toString())
                : new BigDecimal(number.doubleValue());
    if (exact != null) {
      return exact.apply(decimal);
    }
    return type == String.class ? decimal.toPlainString() : flag(decimal.toPlainString());
  }

  private static BigDecimal decimalOf(Number number) {
    BigDecimal decimal =
        number instanceof BigDecimal given
            ? given
            : number instanceof Long || number instanceof Integer
                ? BigDecimal.valueOf(number.longValue())
                : new BigDecimal(number.toString());
    if (Math.abs((long) decimal.scale()) > MOST_DIGITS) {
      throw new ArithmeticException();
    }
    return decimal;
  }

  /**
   * A decimal fraction has no exact binary form, and gets the nearest. Any other number must keep
   * its value, or at least the digits that it is written with.
   */
  private static Object toFloating(Number number, boolean toFloat) {
    Number near = toFloat ? (Number) number.floatValue() : (Number) number.doubleValue();
    boolean isBinary = number instanceof Double || number instanceof Float;
    if (isBinary && Double.compare(near.doubleValue(), number.doubleValue()) == 0) {
      return near;
    }
    // These throw for an infinity.
    BigDecimal wanted = decimalOf(number);
    boolean isExact = wanted.compareTo(new BigDecimal(near.doubleValue())) == 0;
    boolean isFraction =
        !isBinary && wanted.stripTrailingZeros().scale() > 0 && near.doubleValue() != 0;
    if (!isExact
        && !isFraction
        && !((isBinary || number instanceof BigDecimal) && Digits.areOf(near, wanted))) {
      throw new ArithmeticException();
    }
    return near;
  }

  private static @Nullable Object fromText(String text, Class<?> type, @Nullable ZoneRules zone) {
    Function<String, Object> parser = FROM_TEXT.get(type);
    if (parser != null) {
      return parser.apply(text.strip());
    } else if (Number.class.isAssignableFrom(type)) {
      if (text.length() > MOST_DIGITS) {
        throw new ArithmeticException();
      }
      return fromNumber(new BigDecimal(text.strip()), type);
    } else if (type == Boolean.class) {
      return flag(text);
    } else if (type == byte[].class) {
      return text.getBytes(StandardCharsets.UTF_8);
    } else if (type == Character.class) {
      return text.length() == 1 ? text.charAt(0) : null;
    } else if (type.isEnum()) {
      return Arrays.stream(type.getEnumConstants())
          .filter(constant -> ((Enum<?>) constant).name().equals(text.strip()))
          .findFirst()
          .orElseThrow(IllegalArgumentException::new);
    } else if (!MOMENTS.contains(type) && type != LocalDateTime.class) {
      return null;
    }
    TemporalAccessor time =
        DateTimeFormatter.ISO_DATE_TIME.parseBest(
            text.strip().replace(' ', 'T'), ZonedDateTime::from, LocalDateTime::from);
    return convertOrNull(
        time instanceof ZonedDateTime moment && type != ZonedDateTime.class
            ? moment.toOffsetDateTime()
            : time,
        type,
        zone);
  }

  private static Boolean flag(String text) {
    if (!text.equals("0") && !text.equals("1")) {
      throw new IllegalArgumentException();
    }
    return text.equals("1");
  }

  /** {@link UUID#fromString} also takes groups that are too short, or too long. */
  private static UUID uuid(String text) {
    if (!UUID_TEXT.matcher(text).matches()) {
      throw new IllegalArgumentException();
    }
    return UUID.fromString(text);
  }

  /** A day is 24 hours, as in SQL's comparisons of intervals. A month has no fixed length. */
  private static @Nullable Object fromSpan(TemporalAmount span, Class<?> type) {
    if (span instanceof Period period && type == Duration.class && period.toTotalMonths() == 0) {
      return Duration.ofDays(period.get(ChronoUnit.DAYS));
    } else if (span instanceof Duration time
        && type == Period.class
        && time.equals(Duration.ofDays(time.toDays()))) {
      return Period.ofDays(Math.toIntExact(time.toDays()));
    } else if (type == Duration.class || type == Period.class || type == LocalTime.class) {
      throw new ArithmeticException();
    }
    return null;
  }

  private static @Nullable Object fromTime(Object value, Class<?> type, @Nullable ZoneRules zone) {
    if (value instanceof LocalDateTime time && MOMENTS.contains(type)) {
      List<ZoneOffset> offsets = zone == null ? List.of() : zone.getValidOffsets(time);
      if (time.equals(LocalDateTime.MAX) || time.equals(LocalDateTime.MIN)) {
        throw new ArithmeticException();
      } else if (offsets.size() != 1) {
        throw new Misfit(
            "has a time that is not one moment in the session's time zone, or that zone is not known. Read it as a LocalDateTime, or run the session in UTC.",
            null);
      }
      return convertOrNull(time.atOffset(offsets.get(0)), type, zone);
    } else if (value instanceof OffsetDateTime moment && MOMENTS.contains(type)) {
      if (type == Instant.class
          && (moment.equals(OffsetDateTime.MAX) || moment.equals(OffsetDateTime.MIN))) {
        return moment.getYear() > 0 ? Instant.MAX : Instant.MIN;
      }
      return type == Instant.class ? moment.toInstant() : moment.toZonedDateTime();
    } else if (value instanceof LocalDate day && type == LocalDateTime.class) {
      return day.equals(LocalDate.MAX) ? LocalDateTime.MAX : day.atStartOfDay();
    } else if (value instanceof LocalDateTime time
        && type == LocalDate.class
        && time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      // Oracle's DATE has a time of day.
      return time.toLocalDate();
    }
    return value instanceof LocalTime time && type == Duration.class
        ? Duration.between(LocalTime.MIDNIGHT, time)
        : null;
  }
}
