package dev.sluice.internal.values;

import dev.sluice.Arg;
import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Converters;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.values.SqlValue.Elements;
import dev.sluice.internal.values.SqlValue.Json;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns each argument into a value of a class in the database's {@link TypeTable}, or of the
 * driver's own, and refuses any other. What it makes of a list or a record is a copy.
 */
public record Normalizer(ValueMapping mapping, Converters converters) {
  /**
   * Takes arguments that {@link Converters#stored} has seen. It sends nothing, and returns the same
   * array if nothing in it changes.
   */
  public @Nullable Object[] all(@Nullable Object[] stored, PoolName pool) {
    @Nullable Object[] normal = stored;
    for (int i = 0; i < stored.length; i++) {
      try {
        Object value = one(stored[i], 0);
        if (value != stored[i]) {
          normal = normal == stored ? Arrays.copyOf(stored, stored.length, Object[].class) : normal;
          normal[i] = value;
        }
      } catch (Misfit e) {
        throw new DatabaseException(
            "%sargument %d %s Nothing was sent.".formatted(pool.prefix(), i + 1, e.getMessage()),
            "07006",
            e.getCause(),
            false);
      }
    }
    return normal;
  }

  @SuppressWarnings("JavaUtilDate") // JDBC lists it as an argument.
  private @Nullable Object one(@Nullable Object value, int level) {
    if (value == null || value instanceof Long || value instanceof Integer) {
      return value;
    } else if (value instanceof String text) {
      return whole(text);
    } else if (converters.isJson(value)) {
      return JsonSupport.write(value, converters);
    } else if (value instanceof Arg arg && arg.nullType().isEmpty()) {
      if (mapping.types.binder(Elements.class) == null) {
        throw new Misfit(
            "is an array, and this database has none. Use a list for IN, or Converter.json.", null);
      }
      return new Elements(arg.elementType(), elements(arg.elements(), level));
    } else if (value instanceof CharSequence || value instanceof Character) {
      return whole(value.toString());
    } else if (value instanceof Instant moment) {
      // JDBC defines no mapping for an Instant or a ZonedDateTime.
      return inRange(Scalars.atUtc(moment));
    } else if (value instanceof ZonedDateTime moment) {
      return inRange(moment.toOffsetDateTime());
    } else if (value instanceof LocalDate
        || value instanceof LocalDateTime
        || value instanceof OffsetDateTime) {
      return inRange((TemporalAccessor) value);
    } else if (value instanceof BigInteger number) {
      return new BigDecimal(number);
    } else if (value.getClass() == java.util.Date.class) {
      return new Timestamp(((java.util.Date) value).getTime());
    } else if (mapping.types.binder(value.getClass()) != null) {
      return value;
    } else if (JsonSupport.isValue(value)) {
      return JsonSupport.write(value, converters);
    } else if (mapping.isDriversOwn(value.getClass())) {
      return value;
    } else if (value instanceof Collection || value.getClass().isArray()) {
      return list(value, level);
    } else if (mapping.describesParameters() && (value instanceof Record || value instanceof Map)) {
      return new Json(JsonSupport.write(value, converters).text(), value.getClass());
    }
    throw unlisted(value);
  }

  /** A driver would send a question mark for half of a surrogate pair. */
  private static String whole(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
        throw new Misfit("has half of a character, as when a text is cut inside an emoji.", null);
      }
    }
    return text;
  }

  /** A driver would send the year -43 as 44, or as minus infinity. */
  private TemporalAccessor inRange(TemporalAccessor time) {
    if (!mapping.hasYear(time.get(ChronoField.YEAR))) {
      throw new Misfit("has a year outside the range of this database.", null);
    }
    return time;
  }

  private Object list(Object list, int level) {
    Collection<?> given = Lists.asCollection(list);
    if (mapping.describesParameters()) {
      return new Elements(null, elements(given, level));
    }
    // Nothing tells what the column is, so only the elements can say that the list is JSON.
    boolean isJson =
        given.isEmpty()
            ? converters.hasJson()
            : given.stream()
                .allMatch(
                    each -> each != null && (converters.isJson(each) || JsonSupport.isValue(each)));
    if (!isJson) {
      throw unlisted(list);
    }
    return JsonSupport.write(list, converters);
  }

  private @Nullable Object[] elements(Collection<?> given, int level) {
    Lists.checkLevel(level);
    @Nullable Object[] elements = Arrays.copyOf(given.toArray(), given.size(), Object[].class);
    for (int i = 0; i < elements.length; i++) {
      Object value = one(converters.stored(elements[i]), level + 1);
      if (value instanceof InputStream
          || value instanceof Reader
          || value instanceof Blob
          || value instanceof Clob) {
        throw unlisted(value);
      } else if (value != null && !(value instanceof byte[]) && value.getClass().isArray()) {
        value = Lists.asCollection(value).toArray();
      }
      elements[i] =
          value instanceof Elements inner ? inner.values() : value instanceof Arg ? null : value;
    }
    return elements;
  }

  private static Misfit unlisted(Object value) {
    return new Misfit(
        "is or holds a %s, which Sluice does not store on this database. Give its type a Converter, or Converter.json to store it as JSON."
            .formatted(value.getClass().getTypeName()),
        null);
  }
}
