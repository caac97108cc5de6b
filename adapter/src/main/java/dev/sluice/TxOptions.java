package dev.sluice;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How a {@link Tx} begins. Immutable. */
public final class TxOptions {
  /** Read and write, at the connection's own isolation level. */
  public static final TxOptions DEFAULT = new TxOptions(Isolation.DEFAULT, false);

  private final Isolation isolation;
  private final boolean readOnly;

  private TxOptions(Isolation isolation, boolean readOnly) {
    this.isolation = isolation;
    this.readOnly = readOnly;
  }

  /** Returns these options at another isolation level. */
  public TxOptions withIsolation(Isolation level) {
    return new TxOptions(Objects.requireNonNull(level, "level"), readOnly);
  }

  /** Returns these options for a transaction that refuses writes. */
  public TxOptions readOnly() {
    return new TxOptions(isolation, true);
  }

  /** Returns the isolation level. */
  public Isolation isolation() {
    return isolation;
  }

  /** Returns whether the transaction refuses writes. */
  public boolean isReadOnly() {
    return readOnly;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TxOptions that
        && isolation == that.isolation
        && readOnly == that.readOnly;
  }

  @Override
  public int hashCode() {
    return Objects.hash(isolation, readOnly);
  }

  @Override
  public String toString() {
    return "TxOptions[" + isolation + (readOnly ? ", read-only]" : "]");
  }
}
