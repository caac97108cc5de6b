package dev.sluice.internal.values;

import dev.sluice.internal.base.Converters;
import dev.sluice.internal.values.SqlValue.Json;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * The way to {@link JsonCodec}, which cannot be loaded where JSON-P is missing. A server has JSON-P
 * and JSON-B, and without one they are optional.
 */
final class JsonSupport {
  private static final @Nullable Class<?> JSON_VALUE = find("jakarta.json.JsonValue");

  private JsonSupport() {}

  private static @Nullable Class<?> find(String name) {
    try {
      return Class.forName(name);
    } catch (ClassNotFoundException optional) {
      return null;
    }
  }

  /** Returns whether {@code value} is one of JSON-P's. */
  static boolean isValue(Object value) {
    return isValueType(value.getClass());
  }

  static boolean isValueType(Class<?> type) {
    return JSON_VALUE != null && JSON_VALUE.isAssignableFrom(type);
  }

  static Json write(Object value, Converters converters) {
    try {
      return new Json(JsonCodec.write(value, converters, 0));
    } catch (NoClassDefFoundError e) {
      throw missing(e);
    }
  }

  static @Nullable Object read(String text, Type type, Conversion conversion) {
    try {
      return JsonCodec.read(text, type, conversion);
    } catch (NoClassDefFoundError e) {
      throw missing(e);
    }
  }

  static Misfit missing(Throwable cause) {
    return new Misfit(
        "needs a Converter, or else JSON-P and JSON-B, which were not found. Without a server, add a provider such as org.eclipse:yasson to the class path. In a server, turn its JSON-B on.",
        cause);
  }
}
