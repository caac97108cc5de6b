package dev.sluice.internal.server;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.borrow.Borrow;
import dev.sluice.internal.borrow.Demarcation;
import dev.sluice.internal.borrow.Enlistment;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.borrow.ServerHandle;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionManager;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A handle that the server counts. Callers' handles stand on it. */
public class EntryHandle extends ServerHandle {
  private final PoolEntry poolEntry;
  private final Thread borrower = Thread.currentThread();
  final boolean isFirstOfEntry;

  /** Why the borrower gets no connection, if the container's sign-on has failed. */
  final @Nullable SQLException refusal;

  /** Changed by the server, on the thread that is about to use the handle. */
  private PoolEntry associated;

  private @Nullable ConnectionManager manager;

  /** The component that the server counts it for, where the server shows that. */
  private @Nullable Object component;

  private boolean strayed;

  /** The next that is open on its entry. Guarded by that entry. */
  @Nullable EntryHandle next;

  public EntryHandle(
      PoolEntry poolEntry,
      @Nullable Credentials login,
      boolean signedOn,
      @Nullable SQLException refusal) {
    super(login, signedOn);
    this.poolEntry = poolEntry;
    this.refusal = refusal;
    associated = poolEntry;
    isFirstOfEntry = poolEntry.lend(this);
  }

  final void lentBy(ConnectionManager lender, @Nullable Object toComponent) {
    manager = lender;
    component = toComponent;
  }

  public final void associateWith(PoolEntry other) {
    associated = other;
  }

  @Override
  protected final Lender lender() {
    return poolEntry.home.lender();
  }

  @Override
  protected final @Nullable Enlistment enlistment() {
    return associated.enlistment();
  }

  @Override
  protected final boolean isWithdrawn() {
    return poolEntry.isDestroyed();
  }

  @Override
  protected final void askToEnlist() throws ResourceException {
    if (manager != null) {
      poolEntry.home.profile().enlistLate(manager, associated.listeners.entry);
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
    if (poolEntry.home.profile().hearsOfLocalTransactions() && lender().pool().settings().jta()) {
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
    if (!poolEntry.remove(this)) {
      return;
    }
    Object owner = component;
    boolean isAway =
        owner != null
            ? !owner.equals(poolEntry.home.profile().component())
            : !belongsToCurrentThread();
    if (isAway && owner != null && !associated.isEnlisted()) {
      ServerListeners listeners = associated.listeners.snapshot();
      strayed = true;
      poolEntry.home.strays.add(
          owner, () -> listeners.tell(ConnectionEvent.CONNECTION_CLOSED, this, null));
      poolEntry.discard("a handle was closed outside the component that opened it.");
    } else {
      if (isAway) {
        poolEntry.mayBeEnlistedByMistake = true;
      }
      associated.listeners.tell(ConnectionEvent.CONNECTION_CLOSED, this, null);
    }
  }

  @Override
  protected final void closedAgain() {
    if (strayed) {
      poolEntry.home.strays.tellDueIn(poolEntry.home.profile().component());
    }
  }

  /** Returns whether a server's call on the current thread is about this handle. */
  final boolean belongsToCurrentThread() {
    Borrow borrow = borrow();
    return borrower == Thread.currentThread()
        || (borrow != null && borrow.belongsToCurrentThread());
  }

  /** Notes that the server itself is taking it back, in whatever component it is by now. */
  final void expectReclaim() {
    component = null;
  }

  final void reclaim(String reason) {
    reclaimBorrow(reason);
  }

  /** Ends its borrow without a word to the server, which has already lent the entry on. */
  final void displace() {
    Borrow borrow = borrow();
    if (poolEntry.remove(this) && borrow != null) {
      borrow.revoke("the server gave its connection to another caller");
    }
  }
}
