package dev.sluice.internal.server.liberty;

import static dev.sluice.internal.server.Internals.call;
import static dev.sluice.internal.server.Internals.field;
import static dev.sluice.internal.server.Internals.get;

import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.server.Internals;
import jakarta.resource.spi.ConnectionManager;
import java.util.concurrent.TimeUnit;

/**
 * One pool's part in a transaction of Open Liberty's.
 *
 * @param expiry when the transaction times out, in milliseconds of the epoch, or 0 for never
 */
record LibertyCoordinator(Object transaction, long expiry) implements Coordinator {
  static Coordinator of(ConnectionManager manager) {
    Object transactions = get(field(manager, "_pm", "connectorSvc"), "getTransactionManager");
    Object transaction = call(transactions, "getTransaction");
    if (transaction == null) {
      return UNSEEN;
    }
    boolean isTimed = (int) get(transaction, "getTimeout") > 0;
    return new LibertyCoordinator(
        transaction, isTimed ? (long) get(transaction, "getExpirationTime") : 0);
  }

  @Override
  public long timeLeft() {
    return expiry == 0
        ? ENDLESS
        : TimeUnit.MILLISECONDS.toNanos(expiry - System.currentTimeMillis());
  }

  /** By now Liberty's timer has marked it, which only its own thread can see. */
  @Override
  public boolean hasTimedOutUnseen() {
    return timeLeft() < -Scheduler.TICK;
  }

  @Override
  public boolean hasLastAgent() {
    return Internals.orElse(
        () -> {
          Object resources = get(transaction, "getResources");
          return (int) get(resources, "numRegistered") > 1
              && (boolean) get(resources, "isLastAgentEnlisted");
        },
        false,
        "see a last agent that is not its own");
  }
}
