package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.RowMapper;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Maps a row to a {@code Class<T>}: a record by its components' names, or a scalar. */
final class Mappers {
  /** Kept on the record's own class, so that it goes when the application does. */
  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          return new Shape(type);
        }
      };

  private Mappers() {}

  /** Returns the mapper for the rows of {@code cursor}, or throws if their columns do not fit. */
  static <T> RowMapper<T> of(Class<T> type, Cursor cursor) {
    if (type.getSuperclass() == Record.class) {
      Shape shape = SHAPES.get(type);
      int[] columns = shape.columnsIn(cursor);
      return row -> type.cast(shape.create(cursor, columns));
    }
    if (cursor.labels().length != 1) {
      throw new Cursor.Mismatch(
          "%s%s takes one column, but the query has %s. Select one, or use a record or a RowMapper."
              .formatted(cursor.prefix(), type.getTypeName(), Arrays.toString(cursor.labels())),
          null);
    }
    return row -> row.get(1, type);
  }

  /** The columns that a record's components had in a result with these labels. */
  private static final class Match {
    final String[] labels;
    final int[] columns;

    Match(String[] labels, int[] columns) {
      this.labels = labels;
      this.columns = columns;
    }
  }

  private static final class Shape {
    private final String name;
    private final RecordComponent[] components;
    private final Class<?>[] types;
    private final MethodHandle constructor;
    private volatile @Nullable Match last;

    Shape(Class<?> type) {
      name = type.getSimpleName();
      components = type.getRecordComponents();
      types = Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
      try {
        Constructor<?> canonical = type.getDeclaredConstructor(types);
        canonical.trySetAccessible();
        constructor =
            MethodHandles.lookup()
                .unreflectConstructor(canonical)
                .asFixedArity()
                .asSpreader(Object[].class, types.length)
                .asType(MethodType.methodType(Object.class, Object[].class));
      } catch (ReflectiveOperationException e) {
        throw new DatabaseException(
            "Sluice cannot create the record "
                + type.getName()
                + ". Make it public, or open its package.",
            null,
            e,
            false);
      }
    }

    int[] columnsIn(Cursor cursor) {
      Match match = last;
      if (match == null || !Arrays.equals(match.labels, cursor.labels())) {
        match =
            new Match(
                cursor.labels(),
                Arrays.stream(components)
                    .mapToInt(part -> cursor.find(part.getName(), " for the record " + name))
                    .toArray());
        last = match;
      }
      return match.columns;
    }

    Object create(Cursor row, int[] columns) {
      Object[] values = new Object[columns.length];
      for (int i = 0; i < columns.length; i++) {
        values[i] = row.get(columns[i], types[i]);
      }
      try {
        return (Object) constructor.invokeExact(values);
      } catch (RuntimeException | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new AssertionError("A record's constructor declares no checked exception", e);
      }
    }
  }
}
