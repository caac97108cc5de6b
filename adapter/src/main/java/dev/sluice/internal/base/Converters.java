package dev.sluice.internal.base;

import dev.sluice.Converter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The converters of a view. Immutable. */
public final class Converters {
  public static final Converters NONE = new Converters(Map.of());

  private final Map<Class<?>, Converter<?, ?>> byType;

  private Converters(Map<Class<?>, Converter<?, ?>> byType) {
    this.byType = byType;
  }

  Converters and(List<Converter<?, ?>> more) {
    Map<Class<?>, Converter<?, ?>> all = new LinkedHashMap<>(byType);
    more.forEach(converter -> all.put(converter.type(), converter));
    return new Converters(all);
  }

  public boolean isEmpty() {
    return this == NONE;
  }

  public boolean convertsTheSameTypesAs(Converters other) {
    return this == other || byType.keySet().equals(other.byType.keySet());
  }

  public @Nullable Converter<?, ?> toRead(Class<?> type) {
    return isEmpty() ? null : byType.get(type);
  }

  public @Nullable Converter<?, ?> toWrite(Object value) {
    Converter<?, ?> exact = toRead(value.getClass());
    if (exact == null && !isEmpty()) {
      for (Converter<?, ?> each : byType.values()) {
        exact = each.type().isInstance(value) ? each : exact;
      }
    }
    return exact;
  }

  /** Returns whether a converter says that {@code value} is stored as JSON. */
  public boolean isJson(Object value) {
    Converter<?, ?> converter = toWrite(value);
    return converter != null && converter.isJson();
  }

  public boolean hasJson() {
    return byType.values().stream().anyMatch(Converter::isJson);
  }

  /** Returns what is stored for an argument. */
  public @Nullable Object stored(@Nullable Object argument) {
    Object value = argument instanceof Optional<?> optional ? optional.orElse(null) : argument;
    if (value instanceof OptionalInt number) {
      return number.isPresent() ? number.getAsInt() : null;
    } else if (value instanceof OptionalLong number) {
      return number.isPresent() ? number.getAsLong() : null;
    } else if (value instanceof OptionalDouble number) {
      return number.isPresent() ? number.getAsDouble() : null;
    }
    Converter<?, ?> converter = value == null ? null : toWrite(value);
    return value == null || converter == null ? value : write(converter, value);
  }

  private static <T> Object write(Converter<T, ?> converter, Object value) {
    return converter.write(converter.type().cast(value));
  }
}
