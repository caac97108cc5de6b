package dev.sluice;

/**
 * Turns a row into a value.
 *
 * @param <T> the value's type
 */
@FunctionalInterface
public interface RowMapper<T> {
  /** Maps {@code row}, which is valid only during the call. */
  T map(Row row);
}
