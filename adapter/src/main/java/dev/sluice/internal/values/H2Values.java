package dev.sluice.internal.values;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.values.SqlValue.Json;
import dev.sluice.internal.values.Undecided.Expected;
import java.nio.charset.StandardCharsets;
import java.sql.ParameterMetaData;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.RowId;
import java.sql.SQLData;
import java.sql.SQLException;
import java.sql.Struct;
import java.sql.Types;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.Optional;
import java.util.UUID;

/** Values on H2. */
public final class H2Values extends ValueMapping {
  private final JdbcCall<Optional<String>> zoneSetting;

  public H2Values(JdbcCall<Optional<String>> zoneSetting) {
    super("org.h2.", "org.locationtech.jts.geom.");
    this.zoneSetting = zoneSetting;
    addStructuredTypes();
    // The driver would serialize them.
    types.refuse(Struct.class, Ref.class, RowId.class, SQLData.class);
    types.add(UUID.class, "UUID");
    types.add(LocalDate.class, Types.DATE).reads(as(LocalDate.class));
    types.add(LocalTime.class, Types.TIME).reads(as(LocalTime.class));
    types.add(LocalDateTime.class, Types.TIMESTAMP).reads(as(LocalDateTime.class));
    types.add(byte[].class, Types.BINARY, Types.VARBINARY, Types.BLOB).showsValue();
    types
        .add(Duration.class, "INTERVAL DAY", "INTERVAL HOUR", "INTERVAL MINUTE", "INTERVAL SECOND")
        .reads(as(Duration.class));
    types.add(Period.class, "INTERVAL YEAR", "INTERVAL MONTH").reads(as(Period.class));
    types
        .add(Json.class, "JSON")
        .binds((statement, at, json) -> statement.setObject(at, arrayElement(json)))
        .reads(fromText(Json::new));
  }

  /** H2 reads bytes as a JSON document, and would store a text as one JSON string. */
  @Override
  Object arrayElement(Object value) {
    return value instanceof Json json
        ? json.text().getBytes(StandardCharsets.UTF_8)
        : super.arrayElement(value);
  }

  @Override
  boolean hasYear(int year) {
    return true;
  }

  @Override
  boolean describesParameters() {
    return true;
  }

  /** A parameter that is not for a column, as in {@code = any(?)}, has a precision of zero. */
  @Override
  Expected expected(ParameterMetaData parameters, int index) throws SQLException {
    String name = parameters.getParameterTypeName(index);
    if (name.startsWith("JSON")) {
      return name.contains("ARRAY") ? Expected.JSON_ARRAY : Expected.JSON;
    }
    return parameters.getParameterType(index) == Types.ARRAY || parameters.getPrecision(index) == 0
        ? Expected.ARRAY
        : Expected.OTHER;
  }

  /** An interval's first field tells whether it counts months. */
  @Override
  String typeName(ResultSet rows, int column) throws SQLException {
    String name = super.typeName(rows, column);
    return name.startsWith("INTERVAL") && !name.contains("ARRAY")
        ? name.replaceFirst("(INTERVAL \\w+).*", "$1")
        : name;
  }

  @Override
  ZoneRules askZone() throws SQLException {
    return zoneSetting.call().map(ZoneId::of).orElseGet(ZoneId::systemDefault).getRules();
  }
}
