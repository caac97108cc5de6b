package dev.sluice.example.rest;

import static dev.sluice.example.bank.Refusal.Reason.INVALID;

import dev.sluice.example.bank.Refusal;
import jakarta.json.Json;
import jakarta.json.JsonArray;
import jakarta.json.JsonNumber;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import jakarta.json.stream.JsonParser;
import jakarta.json.stream.JsonParserFactory;
import java.io.StringReader;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request's JSON object. Unlike JSON-B, it rounds nothing, and names the field at fault. */
final class JsonBody {
  private static final JsonParserFactory PARSERS = Json.createParserFactory(Map.of());
  private static final Duration YEAR = Duration.ofDays(365);

  private final Map<String, JsonValue> fields = new HashMap<>();

  /** Refuses any other field than those named, so that a misspelt optional one is noticed. */
  JsonBody(String text, String... names) {
    List<String> known = List.of(names);
    for (Map.Entry<String, JsonValue> field : parse(text)) {
      if (!known.contains(field.getKey())) {
        throw new Refusal(INVALID, "Unknown field " + field.getKey() + ". Use " + known + ".");
      }
      if (fields.put(field.getKey(), field.getValue()) != null) {
        throw new Refusal(INVALID, field.getKey() + " is given twice.");
      }
    }
  }

  boolean has(String name) {
    return fields.containsKey(name);
  }

  /** Returns whether the field is that word, and refuses any other string. */
  boolean isWordInPlaceOfNumber(String name, String word) {
    if (!(fields.get(name) instanceof JsonString)) {
      return false;
    }
    if (text(name).equalsIgnoreCase(word)) {
      return true;
    }
    throw wrong(name, "a number or \"" + word + "\"");
  }

  BigDecimal decimal(String name) {
    if (fields.get(name) instanceof JsonNumber number) {
      return number.bigDecimalValue();
    }
    throw wrong(name, "a number");
  }

  int wholeNumber(String name) {
    try {
      int value = decimal(name).intValueExact();
      if (value >= 0) {
        return value;
      }
      throw wrong(name, "0 or more");
    } catch (ArithmeticException e) {
      throw wrong(name, "a whole number up to " + Integer.MAX_VALUE);
    }
  }

  Duration duration(String name) {
    try {
      Duration value = Duration.parse(text(name));
      if (!value.isNegative() && value.compareTo(YEAR) <= 0) {
        return value;
      }
      throw wrong(name, "between 0 and 365 days");
    } catch (DateTimeParseException e) {
      throw wrong(name, "an ISO 8601 duration such as \"PT30S\"");
    }
  }

  @Nullable String optionalText(String name) {
    return JsonValue.NULL.equals(fields.getOrDefault(name, JsonValue.NULL)) ? null : text(name);
  }

  List<String> optionalTexts(String name) {
    JsonValue value = fields.getOrDefault(name, JsonValue.NULL);
    if (value instanceof JsonArray array && array.stream().allMatch(JsonString.class::isInstance)) {
      return array.getValuesAs((JsonString each) -> each.getString().strip());
    } else if (JsonValue.NULL.equals(value)) {
      return List.of();
    }
    throw wrong(name, "a list of strings");
  }

  private String text(String name) {
    if (fields.get(name) instanceof JsonString string) {
      return string.getString().strip();
    }
    throw wrong(name, "a string");
  }

  private Refusal wrong(String name, String expected) {
    Object found = fields.containsKey(name) ? fields.get(name) : "missing";
    return new Refusal(INVALID, "%s must be %s, but is %s.".formatted(name, expected, found));
  }

  private static List<Map.Entry<String, JsonValue>> parse(String text) {
    try (JsonParser parser = PARSERS.createParser(new StringReader(text))) {
      if (!text.isBlank() && parser.next() == JsonParser.Event.START_OBJECT) {
        List<Map.Entry<String, JsonValue>> entries = parser.getObjectStream().toList();
        if (!parser.hasNext()) {
          return entries;
        }
      }
    } catch (RuntimeException e) {
      // Not only JsonException: the parser's limits on depth and on numbers throw other types.
      throw new Refusal(INVALID, "The body is not valid JSON: " + e.getMessage());
    }
    throw new Refusal(INVALID, "The body must be one JSON object.");
  }
}
