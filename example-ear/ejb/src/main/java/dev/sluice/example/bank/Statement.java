package dev.sluice.example.bank;

import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An account's transfers, oldest first, and their totals. */
public record Statement(long account, BigDecimal opening, List<Entry> entries, Totals totals) {
  /** One transfer, negative if paid out, and the balance after it. */
  public record Entry(
      long transfer,
      long otherAccount,
      BigDecimal amount,
      BigDecimal balance,
      @Nullable Details details) {}

  /** The sums of the entries, and the balance after the last. */
  public record Totals(BigDecimal paidIn, BigDecimal paidOut, BigDecimal closing) {}
}
