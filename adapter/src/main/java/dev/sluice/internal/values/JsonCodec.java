package dev.sluice.internal.values;

import dev.sluice.Converter;
import dev.sluice.internal.base.Converters;
import dev.sluice.internal.values.SqlValue.Json;
import jakarta.json.JsonArray;
import jakarta.json.JsonException;
import jakarta.json.JsonNumber;
import jakarta.json.JsonObject;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import jakarta.json.spi.JsonProvider;
import jakarta.json.stream.JsonParser;
import java.io.StringReader;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads JSON with JSON-P, and the application's objects with JSON-B.
 *
 * <p>A record without JSON-B's annotations is read as a row is. JSON-B would leave {@code
 * unitPrice} at zero where SQL wrote {@code unit_price}, and would cut 1.5 to an {@code int}.
 */
final class JsonCodec {
  /** An unsynchronised cache: a race only repeats the look-up. */
  private static volatile @Nullable JsonProvider provider;

  private JsonCodec() {}

  /** Looks from the adapter's class loader, since an application's provider would pin that. */
  private static JsonProvider provider() {
    JsonProvider known = provider;
    if (known == null) {
      Thread thread = Thread.currentThread();
      ClassLoader callers = thread.getContextClassLoader();
      thread.setContextClassLoader(JsonCodec.class.getClassLoader());
      try {
        known = JsonProvider.provider();
        provider = known;
      } catch (JsonException e) {
        throw JsonSupport.missing(e);
      } finally {
        thread.setContextClassLoader(callers);
      }
    }
    return known;
  }

  /** Converters apply to the elements of lists and maps. Inside an object, JSON-B decides. */
  static String write(@Nullable Object value, Converters converters, int level) {
    Lists.checkLevel(level);
    if ((value instanceof Double || value instanceof Float)
        && !Double.isFinite(((Number) value).doubleValue())) {
      throw new Misfit("has a number that JSON cannot hold.", null);
    } else if (value == null
        || value instanceof JsonValue
        || value instanceof Json
        || value instanceof Boolean
        || (value instanceof Number && Scalars.isListed(value.getClass()))) {
      return String.valueOf(value);
    } else if (value instanceof Map<?, ?> map) {
      StringJoiner object = new StringJoiner(",", "{", "}");
      map.forEach(
          (key, each) -> {
            String name = write(converters.stored(key), converters, level + 1);
            object.add(
                (name.startsWith("\"") ? name : quote(name))
                    + ":"
                    + write(converters.stored(each), converters, level + 1));
          });
      return object.toString();
    } else if (value instanceof Collection || value.getClass().isArray()) {
      return Lists.asCollection(value).stream()
          .map(each -> write(converters.stored(each), converters, level + 1))
          .collect(Collectors.joining(",", "[", "]"));
    } else if (value instanceof Enum<?> constant) {
      return quote(constant.name());
    }
    return value instanceof CharSequence || Scalars.isListed(value.getClass())
        ? quote(value.toString())
        : JsonObjects.write(value);
  }

  private static String quote(String text) {
    return provider().createValue(text).toString();
  }

  static @Nullable Object read(String text, Type type, Conversion conversion) {
    JsonProvider parsers = provider();
    JsonValue document;
    try (JsonParser parser = parsers.createParser(new StringReader(text))) {
      parser.next();
      document = parser.getValue();
      if (parser.hasNext()) {
        throw new JsonException("There is more after the first value");
      }
    } catch (RuntimeException e) {
      throw new Misfit(
          "cannot be read as "
              + type.getTypeName()
              + ": it is not JSON, or is past the parser's limits.",
          e);
    }
    return read(document, type, conversion, null);
  }

  /** {@code owner} is the innermost record that holds the value, if there is one. */
  private static @Nullable Object read(
      JsonValue json, Type type, Conversion conversion, @Nullable Class<?> owner) {
    Class<?> raw = Conversion.rawOf(type);
    if (JsonValue.class.isAssignableFrom(raw) && raw.isInstance(json)) {
      return json;
    } else if (Conversion.isOptional(raw)) {
      return Conversion.optionalOf(raw, read(json, Conversion.elementOf(type), conversion, owner));
    }
    Converter<?, ?> converter = conversion.converters().toRead(raw);
    // JSON-B writes a record as an object, so a plain value in its place came from a column.
    if (converter != null
        && !converter.isJson()
        && (owner == null || (raw.isRecord() && !(json instanceof JsonObject)))) {
      Class<?> stored = Scalars.boxed(converter.storedType());
      return Conversion.apply(converter, plain(json, stored, conversion, owner));
    }
    return plain(json, type, conversion, owner);
  }

  private static @Nullable Object plain(
      JsonValue json, Type type, Conversion conversion, @Nullable Class<?> owner) {
    Class<?> raw = Conversion.rawOf(type);
    Object scalar = scalarOf(json);
    if (json.getValueType() == JsonValue.ValueType.NULL) {
      return conversion.plain(null, type);
    } else if (JsonValue.class.isAssignableFrom(raw)) {
      if (raw.isInstance(json)) {
        return json;
      }
    } else if (scalar != null && (raw == Object.class || Scalars.isListed(raw))) {
      return conversion.plain(scalar, type);
    } else if (json instanceof JsonArray array && (raw == Object.class || Conversion.isList(raw))) {
      return Conversion.collect(
          array, type, (each, element) -> read(each, element, conversion, owner));
    } else if (json instanceof JsonObject object && raw.isAssignableFrom(Map.class)) {
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      object.forEach(
          (key, each) ->
              map.put(
                  read(
                      provider().createValue(key),
                      Conversion.argumentOf(type, 0),
                      conversion,
                      owner),
                  read(each, Conversion.argumentOf(type, 1), conversion, owner)));
      return map;
    } else if (raw.isRecord() && RecordShape.of(raw).isPlain()) {
      if (json instanceof JsonObject object) {
        return record(object, raw, conversion);
      }
    } else if (raw == Map.class
        // JSON-B may write a map whose keys are no texts as an array.
        ? Conversion.argumentOf(type, 0) != String.class
        : !Scalars.isListed(raw) && !Conversion.isList(raw)) {
      return JsonObjects.read(json.toString(), type, owner == null ? raw : owner);
    }
    throw Misfit.ofValue(type);
  }

  private static @Nullable Object scalarOf(JsonValue json) {
    return switch (json.getValueType()) {
      case STRING -> ((JsonString) json).getString();
      case NUMBER -> ((JsonNumber) json).bigDecimalValue();
      case TRUE -> true;
      case FALSE -> false;
      default -> null;
    };
  }

  /** A key that is missing counts as null, since JSON-B leaves nulls out. */
  private static Object record(JsonObject object, Class<?> type, Conversion conversion) {
    RecordShape shape = RecordShape.of(type);
    @Nullable Object[] values = new Object[shape.components().size()];
    for (int i = 0; i < values.length; i++) {
      RecordComponent component = shape.components().get(i);
      try {
        JsonValue json = member(object, component.getName());
        values[i] =
            json == null && JsonValue.class.isAssignableFrom(component.getType())
                ? null
                : read(
                    json == null ? JsonValue.NULL : json,
                    component.getGenericType(),
                    conversion,
                    type);
      } catch (Misfit e) {
        throw new Misfit(
            "%s That is at %s.%s in its JSON."
                .formatted(e.getMessage(), type.getSimpleName(), component.getName()),
            e.getCause());
      }
    }
    return shape.create(values);
  }

  private static @Nullable JsonValue member(JsonObject object, String name) {
    JsonValue found = object.get(name);
    if (found == null) {
      String plain = Names.plain(name);
      for (Map.Entry<String, JsonValue> member : object.entrySet()) {
        if (Names.plain(member.getKey()).equals(plain)) {
          if (found != null) {
            throw new Misfit("has more than one key for a component.", null);
          }
          found = member.getValue();
        }
      }
    }
    return found;
  }
}
