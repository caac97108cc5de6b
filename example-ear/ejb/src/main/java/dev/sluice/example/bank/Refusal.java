package dev.sluice.example.bank;

import jakarta.ejb.ApplicationException;

/** A request that will not be carried out. The message tells its sender why. */
@ApplicationException(rollback = true)
public class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What stands in the way. */
  public enum Reason {
    /** The request could never succeed. */
    INVALID,
    /** It names something that does not exist. */
    UNKNOWN,
    /** The present state forbids it. */
    CONFLICT
  }

  private final Reason reason;

  /** Creates one whose message is safe to show to the sender. */
  public Refusal(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  static Refusal unknownAccount(long id) {
    return new Refusal(Reason.UNKNOWN, "There is no account " + id + ".");
  }

  /** Returns what stands in the way. */
  public Reason reason() {
    return reason;
  }
}
