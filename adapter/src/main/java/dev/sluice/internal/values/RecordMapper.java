package dev.sluice.internal.values;

import dev.sluice.RowMapper;
import dev.sluice.internal.base.Converters;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one class of record from rows. For each set of columns it composes one method handle, which
 * the JIT compiler turns into the code that one would write by hand.
 */
final class RecordMapper {
  /** Kept on the record's own class, so that it goes when the application does. */
  private static final ClassValue<RecordMapper> MAPPERS =
      new ClassValue<>() {
        @Override
        protected RecordMapper computeValue(Class<?> type) {
          return new RecordMapper(RecordShape.of(type));
        }
      };

  /** How many different results of one record are remembered. */
  private static final int MOST_PLANS = 32;

  /** The handle for results with these columns. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Plan(String[] labels, int[] types, Converters converters, MethodHandle fromRow) {}

  /** How deep records may lie in records. */
  private static final int MOST_LEVELS = 32;

  /** A record inside another. It is absent if each of its columns is NULL, as after a left join. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Inner(MethodHandle fromRow, int[] columns, boolean isOptional) {
    @Nullable Object read(RowReader reader) throws Throwable {
      for (int column : columns) {
        if (!reader.isNull(column)) {
          Object value = (Object) fromRow.invokeExact(reader);
          return isOptional ? Optional.of(value) : value;
        }
      }
      return isOptional ? Optional.empty() : null;
    }
  }

  private final RecordShape shape;

  /** Replaced whole. */
  private volatile List<Plan> plans = List.of();

  private RecordMapper(RecordShape shape) {
    this.shape = shape;
  }

  /** Returns the mapper for the rows of {@code reader}, or throws if their columns do not fit. */
  static <T> RowMapper<T> of(Class<T> type, RowReader reader) {
    MethodHandle fromRow = MAPPERS.get(type).planFor(reader).fromRow;
    return row -> {
      try {
        return type.cast((Object) fromRow.invokeExact(reader));
      } catch (Throwable e) {
        throw RecordShape.unchecked(e);
      }
    };
  }

  private Plan planFor(RowReader reader) {
    List<Plan> known = plans;
    for (Plan plan : known) {
      if (Arrays.equals(plan.labels, reader.labels())
          && Arrays.equals(plan.types, reader.fixedTypes())
          && plan.converters.convertsTheSameTypesAs(reader.converters())) {
        return plan;
      }
    }
    MethodHandle fromRow = compose(shape, reader, List.of(), new ArrayList<>());
    Plan plan = new Plan(reader.labels(), reader.fixedTypes(), reader.converters(), fromRow);
    plans = Stream.concat(Stream.of(plan), known.stream()).limit(MOST_PLANS).toList();
    return plan;
  }

  /**
   * Returns a handle from a {@link RowReader} to the record.
   *
   * @param path the components that lead to it, whose names its columns' labels begin with
   * @param used gets the columns that it reads
   */
  private static MethodHandle compose(
      RecordShape shape, RowReader reader, List<String> path, List<Integer> used) {
    MethodHandle[] readers = new MethodHandle[shape.components().size()];
    Arrays.setAll(readers, at -> component(shape.components().get(at), reader, path, used));
    return MethodHandles.permuteArguments(
        MethodHandles.filterArguments(shape.constructor(), 0, readers)
            .asType(
                MethodType.methodType(
                    Object.class, Collections.nCopies(readers.length, RowReader.class))),
        MethodType.methodType(Object.class, RowReader.class),
        new int[readers.length]);
  }

  private static MethodHandle component(
      RecordComponent part, RowReader reader, List<String> outer, List<Integer> used) {
    List<String> path = Stream.concat(outer.stream(), Stream.of(part.getName())).toList();
    String label = String.join("_", path);
    boolean isOptional = part.getType() == Optional.class;
    Class<?> held =
        isOptional ? Conversion.rawOf(Conversion.elementOf(part.getGenericType())) : part.getType();
    boolean isRecord = held.isRecord() && reader.converters().toRead(held) == null;
    String plain = Names.plain(label);
    List<String> labels = Stream.of(reader.labels()).map(Names::plain).toList();
    if (!isRecord
        || labels.contains(plain)
        || labels.stream().noneMatch(each -> each.startsWith(plain))) {
      String others = isRecord ? ", nor one that begins with \"" + label + "_\"," : "";
      int column =
          reader.find(
              label, others + " for the record " + part.getDeclaringRecord().getSimpleName());
      used.add(column);
      return ComponentReader.of(part, column, reader);
    } else if (path.size() > MOST_LEVELS) {
      throw new RowReader.Mismatch(
          "%sthe record %s lies more than %d levels deep in others."
              .formatted(reader.prefix(), held.getSimpleName(), MOST_LEVELS),
          null);
    }
    List<Integer> own = new ArrayList<>();
    MethodHandle fromRow = compose(RecordShape.of(held), reader, path, own);
    used.addAll(own);
    int[] columns = own.stream().mapToInt(Integer::intValue).toArray();
    return ComponentReader.handle(new Inner(fromRow, columns, isOptional), "read", part.getType());
  }
}
