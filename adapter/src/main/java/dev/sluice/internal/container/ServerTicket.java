package dev.sluice.internal.container;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.lease.Demarcation;
import dev.sluice.internal.lease.Enlistment;
import dev.sluice.internal.lease.Lease;
import dev.sluice.internal.lease.Lender;
import dev.sluice.internal.lease.Ticket;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionManager;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A handle that the server counts. Callers' handles stand on it. */
public class ServerTicket extends Ticket {
  private final Permit permit;
  private final Thread borrower = Thread.currentThread();
  final boolean isFirstOfEntry;

  /** Why the borrower gets no connection, if the container's sign-on has failed. */
  final @Nullable SQLException refusal;

  /** Changed by the server, on the thread that is about to use the handle. */
  private Permit associated;

  private @Nullable ConnectionManager manager;

  /** The component that the server counts it for, where the server shows that. */
  private @Nullable Object component;

  private boolean strayed;

  /** The next that is open on its entry. Guarded by that entry. */
  @Nullable ServerTicket next;

  public ServerTicket(
      Permit permit,
      @Nullable Credentials login,
      boolean signedOn,
      @Nullable SQLException refusal) {
    super(login, signedOn);
    this.permit = permit;
    this.refusal = refusal;
    associated = permit;
    isFirstOfEntry = permit.lend(this);
  }

  final void lentBy(ConnectionManager lender, @Nullable Object toComponent) {
    manager = lender;
    component = toComponent;
  }

  public final void associateWith(Permit other) {
    associated = other;
  }

  @Override
  protected final Lender lender() {
    return permit.home.lender();
  }

  @Override
  protected final @Nullable Enlistment enlistment() {
    return associated.enlistment();
  }

  @Override
  protected final boolean isWithdrawn() {
    return permit.isDestroyed();
  }

  @Override
  protected final void askToEnlist() throws ResourceException {
    if (manager != null) {
      permit.home.profile().enlistLate(manager, associated.listeners.entry);
    }
  }

  @Override
  protected final void tell(Demarcation.LocalEvent event) {
    int id =
        switch (event) {
          case STARTED -> ConnectionEvent.LOCAL_TRANSACTION_STARTED;
          case COMMITTED -> ConnectionEvent.LOCAL_TRANSACTION_COMMITTED;
          case ROLLED_BACK -> ConnectionEvent.LOCAL_TRANSACTION_ROLLEDBACK;
        };
    // A server that was told NoTransaction may throw at these.
    if (permit.home.profile().hearsOfLocalTransactions() && lender().pool().settings().jta()) {
      associated.listeners.tell(id, this, null);
    }
  }

  /**
   * A server that counts handles by component looks for this one in the component that closes it.
   * If that is another, it goes on enlisting the entry for the first, whoever has it by then. So
   * that entry is discarded, and the first component is told once it runs again.
   */
  @Override
  protected final void tellClosed() {
    if (!permit.remove(this)) {
      return;
    }
    Object owner = component;
    boolean isAway =
        owner != null ? !owner.equals(permit.home.profile().component()) : !isThreads();
    if (isAway && owner != null && !associated.isEnlisted()) {
      ServerListeners listeners = associated.listeners.snapshot();
      strayed = true;
      permit
          .home
          .strays()
          .add(owner, () -> listeners.tell(ConnectionEvent.CONNECTION_CLOSED, this, null));
      permit.discard("a handle was closed outside the component that opened it.");
    } else {
      if (isAway) {
        permit.mayBeEnlistedByMistake = true;
      }
      associated.listeners.tell(ConnectionEvent.CONNECTION_CLOSED, this, null);
    }
  }

  @Override
  protected final void closedAgain() {
    if (strayed) {
      permit.home.strays().settle(permit.home.profile().component());
    }
  }

  /** Returns whether a server's call on the current thread is about this handle. */
  final boolean isThreads() {
    Lease lease = lease();
    return borrower == Thread.currentThread() || (lease != null && lease.isThreads());
  }

  /** Notes that the server itself is taking it back, in whatever component it is by now. */
  final void expectReclaim() {
    component = null;
  }

  final void reclaim(String reason) {
    reclaimLease(reason);
  }

  /** Ends its lease without a word to the server, which has already lent the entry on. */
  final void displace() {
    Lease lease = lease();
    if (permit.remove(this) && lease != null) {
      lease.revoke("the server gave its connection to another caller");
    }
  }
}
