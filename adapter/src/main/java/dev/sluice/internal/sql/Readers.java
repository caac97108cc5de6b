package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.NoRowsException;
import dev.sluice.RowMapper;
import dev.sluice.TooManyRowsException;
import dev.sluice.internal.base.MemoryLimits;
import dev.sluice.internal.values.Mappers;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ways in which a call takes its result from a query's rows. */
final class Readers {
  private Readers() {}

  static <T> Queries.Reader<T> first(Function<Cursor, RowMapper<T>> mappers) {
    return cursor -> {
      if (!cursor.advance()) {
        throw new NoRowsException(
            cursor.prefix()
                + "the query returned no row. Use queryOptional where that can happen.");
      }
      return mappers.apply(cursor).map(cursor);
    };
  }

  static <T> Queries.Reader<T> only(Function<Cursor, RowMapper<T>> mappers) {
    return cursor -> {
      T value = first(mappers).read(cursor);
      if (cursor.advance()) {
        throw new TooManyRowsException(
            cursor.prefix()
                + "the query returned more than one row. Use queryList where that can happen.");
      }
      return value;
    };
  }

  static <T> Queries.Reader<Optional<T>> optional(Class<T> type) {
    return optional(
        cursor -> Mappers.of(type, cursor),
        cursor ->
            cursor.mismatch(
                1,
                "is NULL, which queryOptional cannot tell from no row. Use queryList, a record, or coalesce.",
                null));
  }

  static <T> Queries.Reader<Optional<T>> optional(RowMapper<T> mapper) {
    return optional(
        cursor -> mapper,
        cursor ->
            new DatabaseException(
                cursor.prefix()
                    + "the mapper returned null, which queryOptional cannot tell from no row."));
  }

  private static <T> Queries.Reader<Optional<T>> optional(
      Function<Cursor, RowMapper<T>> mappers, Function<Cursor, DatabaseException> ifNull) {
    return cursor -> {
      if (!cursor.advance()) {
        return Optional.empty();
      }
      T value = mappers.apply(cursor).map(cursor);
      if (value == null) {
        throw ifNull.apply(cursor);
      }
      return Optional.of(value);
    };
  }

  /** Returns null if the rows are more than {@code mostRows}, or than the memory limit allows. */
  static <T> @Nullable List<T> all(
      Cursor cursor, Function<Cursor, RowMapper<T>> mappers, int mostRows) throws SQLException {
    RowMapper<T> mapper = mappers.apply(cursor);
    List<T> values = new ArrayList<>();
    while (cursor.advance()) {
      if (cursor.bytesRead() > MemoryLimits.RESULT || values.size() == mostRows) {
        return null;
      }
      values.add(mapper.map(cursor));
    }
    return values;
  }
}
