package dev.sluice.internal.values;

import dev.sluice.Converter;
import dev.sluice.internal.base.Converters;
import dev.sluice.internal.values.SqlValue.Json;
import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.time.Duration;
import java.time.Period;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Converts a column's value to the type that a caller asks for, exactly, or throws a {@link
 * Misfit}. It takes lists, JSON, optionals and converters apart, down to {@link Scalars}.
 *
 * @param zone that of the session as the query ran, if it could be told
 */
record Conversion(Converters converters, @Nullable ZoneRules zone) {
  /** Returns the class that a column is read as, on the way to {@code type}. */
  Class<?> storedClass(Type type) {
    Class<?> raw = rawOf(type);
    if (isOptional(raw)) {
      return storedClass(elementOf(type));
    }
    Converter<?, ?> converter = converters.toRead(raw);
    return converter == null ? raw : converter.isJson() ? Json.class : converter.storedType();
  }

  /**
   * Returns whether {@code value} is in a form of Sluice's own, for which the driver has another.
   */
  static boolean isStandIn(@Nullable Object value) {
    return value instanceof SqlValue || value instanceof Object[];
  }

  /** Returns whether Sluice has the last word on this pair, and not the driver. */
  boolean decides(Object value, Class<?> type) {
    if (type == Object.class) {
      return !isStandIn(value);
    } else if (type == Duration.class || type == Period.class) {
      // Only a driver knows what its own class for an interval means.
      return value instanceof SqlValue
          || value.getClass().isArray()
          || Scalars.isListed(value.getClass());
    } else if (Scalars.isListed(type) || type == byte[].class) {
      return true;
    } else if (type.isArray()) {
      return type.getComponentType() != Object.class
          && decides(value, storedClass(type.getComponentType()));
    }
    return type.isInstance(value)
        || (type == Map.class ? value instanceof String : isDocument(type));
  }

  /** Returns whether a text is read as JSON for the sake of {@code type}. */
  private static boolean isDocument(Class<?> type) {
    return type.isRecord()
        || type == Map.class
        || (isList(type) && type != byte[].class)
        || JsonSupport.isValueType(type);
  }

  @Nullable Object to(@Nullable Object value, Type type) {
    Class<?> raw = rawOf(type);
    if (isOptional(raw)) {
      return optionalOf(raw, to(value, elementOf(type)));
    }
    Converter<?, ?> converter = converters.toRead(raw);
    if (converter == null) {
      return plain(value, type);
    }
    return converter.isJson()
        ? plain(value instanceof String text ? new Json(text) : value, type)
        : apply(converter, plain(value, Scalars.boxed(converter.storedType())));
  }

  /** Does the same with no converter for {@code type} itself. */
  @Nullable Object plain(@Nullable Object value, Type type) {
    Class<?> raw = rawOf(type);
    if (value == null) {
      if (raw.isPrimitive()) {
        throw new Misfit(
            "is NULL, which " + raw + " cannot hold. Use its boxed type, or coalesce.", null);
      }
      return null;
    } else if (value instanceof Json json) {
      return fromJson(json.text(), type, raw);
    } else if (value instanceof Object[] elements
        && (raw == Object.class || (isList(raw) && raw != byte[].class))) {
      return raw.isInstance(value) && (raw == Object.class || converters.isEmpty())
          ? value
          : collect(Arrays.asList(elements), type, this::to);
    } else if (value instanceof String text && isDocument(raw)) {
      return fromJson(text, type, raw);
    }
    return Scalars.convert(value, raw, zone);
  }

  private @Nullable Object fromJson(String text, Type type, Class<?> raw) {
    // The document's text, and a number, need no JSON-P.
    boolean isNumber =
        Number.class.isAssignableFrom(Scalars.boxed(raw)) && text.matches("-?\\d[\\d.eE+-]*");
    return raw == String.class || raw == byte[].class || isNumber
        ? Scalars.convert(text, raw, zone)
        : JsonSupport.read(text, type, this);
  }

  @SuppressWarnings("unchecked") // The value was read as the stored type, or as its box.
  static <S> @Nullable Object apply(Converter<?, S> converter, @Nullable Object stored) {
    try {
      return stored == null ? null : converter.read((S) stored);
    } catch (RuntimeException e) {
      throw new Misfit(
          "was refused by the converter for " + converter.type().getTypeName() + ".", e);
    }
  }

  static boolean isList(Class<?> type) {
    return type.isArray() || type == List.class || type == Set.class || type == Collection.class;
  }

  /**
   * Returns an array or an unmodifiable collection of {@code type}, with each element converted.
   */
  static <E extends @Nullable Object> Object collect(
      List<E> elements, Type type, BiFunction<E, Type, @Nullable Object> convert) {
    Class<?> raw = rawOf(type);
    Type element = elementOf(type);
    Object array =
        Array.newInstance(raw.isArray() ? rawOf(element) : Object.class, elements.size());
    for (int i = 0; i < elements.size(); i++) {
      Array.set(array, i, convert.apply(elements.get(i), element));
    }
    if (raw.isArray()) {
      return array;
    }
    List<@Nullable Object> list = Arrays.asList((Object[]) array);
    if (raw != Set.class) {
      return Collections.unmodifiableList(list);
    }
    Set<@Nullable Object> set = new LinkedHashSet<>(list);
    if (set.size() != list.size()) {
      throw Misfit.ofValue(type);
    }
    return Collections.unmodifiableSet(set);
  }

  static boolean isOptional(Class<?> type) {
    return type == Optional.class
        || type == OptionalInt.class
        || type == OptionalLong.class
        || type == OptionalDouble.class;
  }

  static Object optionalOf(Class<?> type, @Nullable Object value) {
    if (type == OptionalInt.class) {
      return value == null ? OptionalInt.empty() : OptionalInt.of((Integer) value);
    } else if (type == OptionalLong.class) {
      return value == null ? OptionalLong.empty() : OptionalLong.of((Long) value);
    } else if (type == OptionalDouble.class) {
      return value == null ? OptionalDouble.empty() : OptionalDouble.of((Double) value);
    }
    return Optional.ofNullable(value);
  }

  /** Returns what an array, a collection or an optional holds. */
  static Type elementOf(Type type) {
    if (type instanceof GenericArrayType array) {
      return array.getGenericComponentType();
    }
    Class<?> raw = rawOf(type);
    if (raw == OptionalInt.class || raw == OptionalLong.class || raw == OptionalDouble.class) {
      return raw == OptionalInt.class
          ? Integer.class
          : raw == OptionalLong.class ? Long.class : Double.class;
    }
    return raw.isArray() ? raw.getComponentType() : argumentOf(type, 0);
  }

  static Type argumentOf(Type type, int index) {
    Type argument =
        type instanceof ParameterizedType generic
            ? generic.getActualTypeArguments()[index]
            : Object.class;
    return argument instanceof WildcardType any ? any.getUpperBounds()[0] : argument;
  }

  static Class<?> rawOf(Type type) {
    if (type instanceof Class<?> plain) {
      return plain;
    } else if (type instanceof ParameterizedType generic) {
      return (Class<?>) generic.getRawType();
    }
    return type instanceof GenericArrayType array
        ? rawOf(array.getGenericComponentType()).arrayType()
        : rawOf(((TypeVariable<?>) type).getBounds()[0]);
  }
}
