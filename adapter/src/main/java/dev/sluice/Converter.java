package dev.sluice;

import java.util.Objects;
import java.util.function.Function;

/**
 * Stores one of the application's types as a type that Sluice knows: see {@link
 * Database#withConverters}. Its functions never get null, which is always NULL. Immutable.
 *
 * @param <T> the application's type
 * @param <S> the type that is stored
 */
public final class Converter<T, S> {
  private final Class<T> type;
  private final Class<S> storedType;
  private final Function<? super S, ? extends T> read;
  private final Function<? super T, ? extends S> write;
  private final boolean isJson;

  private Converter(
      Class<T> type,
      Class<S> storedType,
      Function<? super S, ? extends T> read,
      Function<? super T, ? extends S> write,
      boolean isJson) {
    this.isJson = isJson;
    this.type = Objects.requireNonNull(type, "type");
    this.storedType = Objects.requireNonNull(storedType, "storedType");
    this.read = Objects.requireNonNull(read, "read");
    this.write = Objects.requireNonNull(write, "write");
  }

  /** Returns one such as {@code of(OrderId.class, Long.class, OrderId::new, OrderId::value)}. */
  public static <T, S> Converter<T, S> of(
      Class<T> type,
      Class<S> storedType,
      Function<? super S, ? extends T> read,
      Function<? super T, ? extends S> write) {
    return new Converter<>(type, storedType, read, write, false);
  }

  /**
   * Returns one that stores {@code type} as JSON, through JSON-B. A list of such values is a JSON
   * array. PostgreSQL and H2 need none for a record, list or map in a JSON column.
   */
  public static <T> Converter<T, T> json(Class<T> type) {
    return new Converter<>(type, type, Function.identity(), Function.identity(), true);
  }

  /** Returns whether this is one from {@link #json}, whose functions change nothing. */
  public boolean isJson() {
    return isJson;
  }

  /** Returns the application's type. Arguments of its subtypes are converted too. */
  public Class<T> type() {
    return type;
  }

  /** Returns the type that a column is read as. */
  public Class<S> storedType() {
    return storedType;
  }

  /** Converts a column's value. */
  public T read(S stored) {
    return read.apply(stored);
  }

  /** Converts an argument. */
  public S write(T value) {
    return write.apply(value);
  }
}
