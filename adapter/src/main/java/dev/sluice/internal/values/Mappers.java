package dev.sluice.internal.values;

import dev.sluice.RowMapper;
import java.util.Arrays;

/** Maps a row to a {@code Class<T>}: a record by its components' names, or a scalar. */
public final class Mappers {
  private Mappers() {}

  /** Returns the mapper for the rows of {@code reader}, or throws if their columns do not fit. */
  public static <T> RowMapper<T> of(Class<T> type, RowReader reader) {
    if (type.getSuperclass() == Record.class && reader.converters().toRead(type) == null) {
      if (reader.labels().length > 1 || isReadFrom(RecordShape.of(type), reader.labels()[0])) {
        return RecordMapper.of(type, reader);
      }
      // The only column may be the whole record as JSON. If it is not, columns are missing.
      return row ->
          reader.holdsDocument(1) ? row.get(1, type) : RecordMapper.of(type, reader).map(row);
    }
    if (reader.labels().length != 1) {
      throw new RowReader.Mismatch(
          "%s%s takes one column, but the query has %s. Select one, or use a record or a RowMapper."
              .formatted(reader.prefix(), type.getTypeName(), Arrays.toString(reader.labels())),
          null);
    }
    return row -> row.get(1, type);
  }

  private static boolean isReadFrom(RecordShape shape, String label) {
    return shape.components().stream()
        .allMatch(part -> Names.plain(label).startsWith(Names.plain(part.getName())));
  }
}
