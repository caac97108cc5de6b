package dev.sluice;

/** The isolation level of a {@link Tx}. */
public enum Isolation {
  /** The connection's own level. */
  DEFAULT,
  /** SQL's {@code READ UNCOMMITTED}. */
  READ_UNCOMMITTED,
  /** SQL's {@code READ COMMITTED}. */
  READ_COMMITTED,
  /** SQL's {@code REPEATABLE READ}. */
  REPEATABLE_READ,
  /** SQL's {@code SERIALIZABLE}. */
  SERIALIZABLE
}
