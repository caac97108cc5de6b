package dev.sluice.internal.sql;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.values.ValueMapping;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Converts a column's value exactly, or not at all. */
final class Values {
  private static final Map<Class<?>, Class<?>> BOXES =
      Map.of(
          long.class,
          Long.class,
          int.class,
          Integer.class,
          short.class,
          Short.class,
          byte.class,
          Byte.class,
          double.class,
          Double.class,
          float.class,
          Float.class,
          boolean.class,
          Boolean.class,
          char.class,
          Character.class);

  private static final Map<Class<?>, Function<BigDecimal, Object>> EXACT_NUMBERS =
      Map.of(
          Long.class,
          BigDecimal::longValueExact,
          Integer.class,
          BigDecimal::intValueExact,
          Short.class,
          BigDecimal::shortValueExact,
          Byte.class,
          BigDecimal::byteValueExact,
          BigInteger.class,
          BigDecimal::toBigIntegerExact,
          BigDecimal.class,
          number -> number);

  private static final Map<Class<?>, Function<OffsetDateTime, Object>> MOMENTS =
      Map.of(
          Instant.class,
          OffsetDateTime::toInstant,
          OffsetDateTime.class,
          time -> time,
          ZonedDateTime.class,
          OffsetDateTime::toZonedDateTime);

  /** For a driver that has these only as text. */
  private static final Map<Class<?>, Function<String, Object>> TIMES_AS_TEXT =
      Map.of(
          LocalDate.class, LocalDate::parse,
          LocalTime.class, LocalTime::parse,
          OffsetTime.class, OffsetTime::parse,
          Duration.class, Duration::parse);

  /** The session's clock shows that time twice, or never, or its zone is not known. */
  static final class NoSuchMoment extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private Values() {}

  /** Returns whether {@code value} needs no conversion. */
  static boolean isExactly(Object value, Class<?> type) {
    Class<?> actual = value.getClass();
    return actual == type
        || (type == long.class && actual == Long.class)
        || (type == int.class && actual == Integer.class);
  }

  /** Returns whether {@link #convert} has the last word on {@code type}, and not the driver. */
  static boolean isScalar(Class<?> type) {
    return type.isPrimitive()
        || type.isEnum()
        || BOXES.containsValue(type)
        || EXACT_NUMBERS.containsKey(type)
        || MOMENTS.containsKey(type)
        || type == LocalDateTime.class
        || type == LocalDate.class
        || type == LocalTime.class;
  }

  /**
   * Converts {@code value}, or returns null if it is not of a kind that could fit.
   *
   * @param zone that of the session
   * @param text gives the driver's text for the value
   * @throws ArithmeticException or IllegalArgumentException, if this one value does not fit
   */
  static @Nullable Object convert(
      Object value, Class<?> wanted, @Nullable ZoneRules zone, JdbcCall<String> text)
      throws SQLException {
    Class<?> type = wanted.isPrimitive() ? BOXES.getOrDefault(wanted, wanted) : wanted;
    if (value instanceof LocalDateTime time && MOMENTS.containsKey(type)) {
      List<ZoneOffset> offsets = zone == null ? List.of() : zone.getValidOffsets(time);
      if (offsets.size() != 1) {
        throw new NoSuchMoment();
      }
      return convert(time.atOffset(offsets.get(0)), type, zone, text);
    }
    if (value instanceof ValueMapping.Times times) {
      return convert(
          type.isInstance(times.drivers()) ? times.drivers() : times.exact().toArray(),
          type,
          zone,
          text);
    }
    if (type.isInstance(value)) {
      return value;
    }
    if (value instanceof OffsetDateTime time && MOMENTS.containsKey(type)) {
      return MOMENTS.get(type).apply(time);
    }
    if (value instanceof LocalDate day && type == LocalDateTime.class) {
      return day.atStartOfDay();
    }
    if (value instanceof LocalDateTime time
        && type == LocalDate.class
        && time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      // Oracle's DATE has a time of day.
      return time.toLocalDate();
    }
    if (value instanceof LocalTime time && type == Duration.class) {
      return Duration.between(LocalTime.MIDNIGHT, time);
    }
    if (value instanceof Duration && type == LocalTime.class) {
      throw new ArithmeticException();
    }
    if (value instanceof Number number && (type == Double.class || type == Float.class)) {
      return toFloating(number, type == Float.class);
    }

    if ((value instanceof Double || value instanceof Float)
        && type != BigDecimal.class
        && EXACT_NUMBERS.containsKey(type)) {
      // Its text has only as many digits as tell it from its neighbours.
      return EXACT_NUMBERS.get(type).apply(new BigDecimal(((Number) value).doubleValue()));
    }
    if (value instanceof Object[] elements && type.isArray()) {
      return convertEach(elements, type.getComponentType(), zone);
    }
    if (value instanceof byte[] bytes) {
      ByteBuffer buffer = ByteBuffer.wrap(bytes);
      return type == UUID.class && bytes.length == 16
          ? new UUID(buffer.getLong(), buffer.getLong())
          : null;
    }
    String written =
        type != String.class && (value instanceof Number || value instanceof String)
            ? value.toString()
            : text.call();
    if (value instanceof String && (MOMENTS.containsKey(type) || type == LocalDateTime.class)) {
      TemporalAccessor time =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(
              written.strip().replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from);
      return convert(time, type, zone, text);
    }
    return value instanceof String && TIMES_AS_TEXT.containsKey(type)
        ? TIMES_AS_TEXT.get(type).apply(written.strip())
        : parse(written, type);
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
    BigDecimal wanted = new BigDecimal(number.toString());
    boolean isExact = wanted.compareTo(new BigDecimal(near.doubleValue())) == 0;
    boolean keepsDigits =
        (isBinary || number instanceof BigDecimal)
            && wanted.compareTo(new BigDecimal(near.toString())) == 0;
    boolean isFraction =
        !isBinary && wanted.stripTrailingZeros().scale() > 0 && near.doubleValue() != 0;
    if (!isExact && !keepsDigits && !isFraction) {
      throw new ArithmeticException();
    }
    return near;
  }

  private static @Nullable Object parse(String text, Class<?> type) {
    Function<BigDecimal, Object> exact = EXACT_NUMBERS.get(type);
    if (type == String.class) {
      return text;
    } else if (exact != null) {
      return exact.apply(new BigDecimal(text.strip()));
    } else if (type == Boolean.class && text.matches("[01]")) {
      return text.equals("1");
    } else if (type == Character.class && text.length() == 1) {
      return text.charAt(0);
    } else if (type == UUID.class) {
      return UUID.fromString(text.strip());
    } else if (type.isEnum()) {
      return Arrays.stream(type.getEnumConstants())
          .filter(constant -> ((Enum<?>) constant).name().equals(text.strip()))
          .findFirst()
          .orElseThrow(IllegalArgumentException::new);
    }
    return null;
  }

  private static Object convertEach(
      @Nullable Object[] elements, Class<?> type, @Nullable ZoneRules zone) throws SQLException {
    Object converted = java.lang.reflect.Array.newInstance(type, elements.length);
    for (int i = 0; i < elements.length; i++) {
      Object element = elements[i];
      Object value = element == null ? null : convert(element, type, zone, element::toString);
      if (value == null && (element != null || type.isPrimitive())) {
        throw new IllegalArgumentException();
      }
      java.lang.reflect.Array.set(converted, i, value);
    }
    return converted;
  }
}
