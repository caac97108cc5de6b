package dev.sluice.internal.values;

import dev.sluice.internal.values.SqlValue.Elements;
import dev.sluice.internal.values.SqlValue.Json;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Rows of normalized arguments in the text format of PostgreSQL's COPY. */
public final class CopyText {
  private static final Set<String> INTEGERS = Set.of("int2", "int4", "int8", "numeric");

  /**
   * The column types whose input makes of a class's text what an insert makes of the argument. Any
   * other pair needs a cast, which only an insert has.
   */
  private static final Map<Class<?>, Set<String>> SAME =
      Map.ofEntries(
          Map.entry(Byte.class, INTEGERS),
          Map.entry(Short.class, INTEGERS),
          Map.entry(Integer.class, INTEGERS),
          Map.entry(Long.class, INTEGERS),
          Map.entry(BigDecimal.class, Set.of("numeric")),
          Map.entry(Float.class, Set.of("float4")),
          Map.entry(Double.class, Set.of("float8")),
          Map.entry(Boolean.class, Set.of("bool")),
          Map.entry(String.class, Set.of("text", "varchar", "bpchar", "citext")),
          Map.entry(UUID.class, Set.of("uuid")),
          Map.entry(byte[].class, Set.of("bytea")),
          Map.entry(LocalDate.class, Set.of("date")),
          Map.entry(LocalTime.class, Set.of("time")),
          Map.entry(LocalDateTime.class, Set.of("timestamp")),
          Map.entry(OffsetDateTime.class, Set.of("timestamptz")),
          Map.entry(Duration.class, Set.of("interval")),
          Map.entry(Period.class, Set.of("interval")),
          Map.entry(Json.class, Set.of("json", "jsonb")),
          Map.entry(int[].class, Set.of("_int4")),
          Map.entry(long[].class, Set.of("_int8")),
          Map.entry(String[].class, Set.of("_text", "_varchar")));

  private CopyText() {}

  /** Returns whether each row's value at {@code index} is the same by COPY into that type. */
  public static boolean keepsAll(List<@Nullable Object[]> rows, int index, String columnType) {
    Class<?> known = null;
    for (@Nullable Object[] row : rows) {
      Object value = row[index];
      if (value instanceof Elements list) {
        if (list.elementType() != null
            || !columnType.startsWith("_")
            || Undecided.holdsUndecided(list.values())) {
          return false;
        }
      } else if (value != null && value.getClass() != known) {
        known = value.getClass();
        // An insert sends an enum as text with no type, as COPY does.
        if (!(value instanceof Enum) && !SAME.getOrDefault(known, Set.of()).contains(columnType)) {
          return false;
        }
      }
    }
    return true;
  }

  public static void appendRow(StringBuilder out, @Nullable Object[] row, PostgresValues session) {
    for (int i = 0; i < row.length; i++) {
      Object value = row[i];
      if (value == null) {
        out.append("\\N");
      } else if (value instanceof Long || value instanceof Integer) {
        out.append(((Number) value).longValue());
      } else if (value instanceof Number || value instanceof Boolean || value instanceof UUID) {
        out.append(value);
      } else if (value instanceof LocalDateTime time && isPlain(time)) {
        out.append(time);
      } else if (value instanceof OffsetDateTime moment
          && moment.getOffset().equals(ZoneOffset.UTC)
          && isPlain(moment.toLocalDateTime())) {
        out.append(moment);
      } else {
        escape(out, value instanceof String text ? text : session.textOf(value));
      }
      out.append(i < row.length - 1 ? '\t' : '\n');
    }
  }

  /** Returns whether PostgreSQL reads Java's own text for it, with nothing to round. */
  private static boolean isPlain(LocalDateTime time) {
    return time.getYear() > 0
        && time.getYear() < 10_000
        && time.get(ChronoField.NANO_OF_SECOND) % 1000 == 0;
  }

  private static void escape(StringBuilder out, String text) {
    int written = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\\' || c == '\t' || c == '\n' || c == '\r') {
        out.append(text, written, i).append('\\').append("\\tnr".charAt("\\\t\n\r".indexOf(c)));
        written = i + 1;
      }
    }
    out.append(written == 0 ? text : text.substring(written));
  }
}
