package dev.sluice.internal.values;

import dev.sluice.internal.base.Converters;
import dev.sluice.internal.values.SqlValue.Elements;
import dev.sluice.internal.values.SqlValue.Json;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a list, record or map is bound as, from the database's description of its parameter.
 * The database is asked once for each statement of a connection.
 */
final class Undecided {
  /** What the database expects for a parameter. */
  enum Expected {
    JSON,
    JSON_ARRAY,
    ARRAY,
    /** A type that is neither JSON nor an array. */
    OTHER
  }

  /** What the database has said of each statement's parameters, by index. */
  private final Map<PreparedStatement, Map<Integer, Expected>> described = new WeakHashMap<>();

  /** A list may be an array or JSON, and a record or a map is JSON or a mistake. */
  static boolean is(@Nullable Object value) {
    return (value instanceof Elements list && list.elementType() == null)
        || (value instanceof Json json && json.impliedBy() != null);
  }

  /**
   * Binds those of {@code values}. The others must be bound, since the answer may need their types.
   */
  void bind(ValueMapping mapping, PreparedStatement statement, @Nullable Object[] values)
      throws SQLException {
    Map<Integer, Expected> known = described.computeIfAbsent(statement, any -> new HashMap<>());
    ParameterMetaData parameters = null;
    for (int index = 1; index <= values.length; index++) {
      Object value = values[index - 1];
      if (value == null || !is(value)) {
        continue;
      }
      if (known.getOrDefault(index, Expected.OTHER) == Expected.OTHER) {
        if (parameters == null) {
          mapping.bound(statement);
          parameters = statement.getParameterMetaData();
        }
        known.put(index, mapping.expected(parameters, index));
      }
      Expected expected = known.get(index);
      if (expected == Expected.JSON) {
        mapping.bind(statement, index, value instanceof Elements list ? asJson(list) : value);
      } else if (value instanceof Elements list
          && (expected == Expected.JSON_ARRAY
              || (expected == Expected.ARRAY && !holdsUndecided(list.values())))) {
        mapping.bind(statement, index, value);
      } else {
        throw new SQLException(
            "argument %d is or holds a list, record or map, and its parameter has no type for that. The statement did not run. Give its type a Converter, or Converter.json to store it as JSON."
                .formatted(index),
            "07006");
      }
    }
  }

  private static Json asJson(Elements list) throws SQLException {
    try {
      return JsonSupport.write(list.values(), Converters.NONE);
    } catch (Misfit e) {
      throw new SQLException("a list " + e.getMessage(), "07006", e.getCause());
    }
  }

  static boolean holdsUndecided(@Nullable Object value) {
    return value instanceof Object[] elements
        ? Stream.of(elements).anyMatch(Undecided::holdsUndecided)
        : is(value);
  }
}
