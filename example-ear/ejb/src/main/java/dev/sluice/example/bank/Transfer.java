package dev.sluice.example.bank;

import static dev.sluice.example.bank.Refusal.Reason.INVALID;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** An order to move money. */
public record Transfer(
    long from,
    long to,
    BigDecimal amount,
    @Nullable Reference reference,
    @Nullable Details details) {
  /** Refuses an order that could never be carried out. */
  public Transfer {
    if (from == to) {
      throw new Refusal(INVALID, "from and to must be different accounts.");
    }
    if (amount.signum() <= 0) {
      throw new Refusal(INVALID, "amount must be above 0, but is " + amount + ".");
    }
    if (amount.scale() > 2 && amount.stripTrailingZeros().scale() > 2) {
      throw new Refusal(INVALID, "amount must have at most 2 decimals, but is " + amount + ".");
    }
  }
}
