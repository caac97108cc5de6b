package dev.sluice.internal.values;

import dev.sluice.internal.base.MemoryLimits;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads one column for one component of a record. Where the column's type is the component's, it
 * asks the driver for just that. Anything unusual goes the reader's general way.
 */
record ComponentReader(int column, Type type, String component) {
  /** Returns a handle from a {@link RowReader} to the value of {@code part}. */
  static MethodHandle of(RecordComponent part, int column, RowReader reader) {
    String name = part.getDeclaringRecord().getSimpleName() + "." + part.getName();
    Class<?> type = part.getType();
    if (type == Optional.class) {
      Type element = Conversion.elementOf(part.getGenericType());
      return handle(new ComponentReader(column, element, name), "readOptional", type);
    }
    String method =
        reader.converters().toRead(type) == null
            ? directly(type, reader.fixedTypes()[column - 1])
            : "read";
    return handle(new ComponentReader(column, part.getGenericType(), name), method, type);
  }

  /** Returns a handle to a method of {@code target} that takes a {@link RowReader}. */
  static MethodHandle handle(Object target, String method, Class<?> result) {
    try {
      return MethodHandles.lookup()
          .unreflect(target.getClass().getDeclaredMethod(method, RowReader.class))
          .bindTo(target)
          .asType(MethodType.methodType(result, RowReader.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private static String directly(Class<?> type, int sqlType) {
    boolean isInt = sqlType == Types.INTEGER || sqlType == Types.SMALLINT;
    if (type == long.class && (isInt || sqlType == Types.BIGINT)) {
      return "readLong";
    } else if (type == int.class && isInt) {
      return "readInt";
    } else if (type == String.class && sqlType == Types.VARCHAR) {
      return "readString";
    }
    return type == BigDecimal.class && (sqlType == Types.NUMERIC || sqlType == Types.DECIMAL)
        ? "readDecimal"
        : "read";
  }

  @Nullable Object read(RowReader reader) {
    try {
      return reader.read(column, type);
    } catch (RowReader.Mismatch e) {
      throw new RowReader.Mismatch(
          "%s It is for %s, of type %s.".formatted(e.getMessage(), component, type.getTypeName()),
          e.getCause());
    }
  }

  Optional<?> readOptional(RowReader reader) {
    return Optional.ofNullable(read(reader));
  }

  long readLong(RowReader reader) {
    ResultSet row = reader.driversRow();
    try {
      long value = row == null ? 0 : row.getLong(column);
      if (value != 0 || (row != null && !row.wasNull())) {
        return value;
      }
    } catch (SQLException outOfRange) {
      // The general way says why.
    }
    return (Long) Objects.requireNonNull(read(reader));
  }

  int readInt(RowReader reader) {
    long value = readLongAsInt(reader);
    return value == (int) value ? (int) value : (Integer) Objects.requireNonNull(read(reader));
  }

  /** Returns a number that is no int where the general way is needed. */
  private long readLongAsInt(RowReader reader) {
    ResultSet row = reader.driversRow();
    try {
      long value = row == null ? Long.MAX_VALUE : row.getLong(column);
      return value == 0 && row != null && row.wasNull() ? Long.MAX_VALUE : value;
    } catch (SQLException e) {
      return Long.MAX_VALUE;
    }
  }

  @Nullable String readString(RowReader reader) {
    ResultSet row = reader.driversRow();
    try {
      if (row != null) {
        String value = row.getString(column);
        reader.count(value == null ? 0 : MemoryLimits.sizeOf(value));
        return value;
      }
    } catch (SQLException e) {
      // The general way says why.
    }
    return (String) read(reader);
  }

  @Nullable BigDecimal readDecimal(RowReader reader) {
    ResultSet row = reader.driversRow();
    try {
      if (row != null) {
        reader.count(MemoryLimits.sizeOf(BigDecimal.ZERO));
        return row.getBigDecimal(column);
      }
    } catch (SQLException notANumber) {
      // The general way says why.
    }
    return (BigDecimal) read(reader);
  }
}
