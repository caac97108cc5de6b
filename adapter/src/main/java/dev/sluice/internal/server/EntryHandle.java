package dev.sluice.internal.server;

import dev.sluice.Notice;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.borrow.Borrow;
import dev.sluice.internal.borrow.Demarcation;
import dev.sluice.internal.borrow.Enlistment;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.borrow.ServerHandle;
import dev.sluice.internal.pool.Holder;
import dev.sluice.internal.pool.Holders;
import dev.sluice.internal.pool.Pool;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A handle that the server counts. Callers' handles stand on it. */
public class EntryHandle extends ServerHandle {
  /** For so long a handle that a bean has passed to its caller may lie unused without a warning. */
  private static final long UNUSED = TimeUnit.SECONDS.toNanos(1);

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

  /**
   * The call that it was lent in, until the timer has reported it. The timer reads it as a hint.
   */
  private @Nullable Object invocation;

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
    invocation = poolEntry.home.profile().invocation();
  }

  /**
   * Warns, once, if a pooled bean has returned from the call that opened it, and nobody has used it
   * since. The bean may have passed it on, so it is not taken back. Runs on the timer.
   */
  final void warnIfLeftByBean(long now) {
    Object call = invocation;
    Holder holder = holder();
    if (call == null
        || holder == null
        || holder.quietFor(now) < UNUSED
        || associated.isEnlisted()) {
      return;
    }
    String bean = poolEntry.home.profile().idleBeanOf(call);
    Borrow borrow = borrow();
    if (bean != null && borrow != null && borrow.isOpen()) {
      invocation = null;
      String leak =
          "possible leak: the bean %s has returned and left a connection open: %s. Close it before the method returns, and keep only the data source in a field."
              .formatted(bean, Holders.describe(List.of(holder), now));
      Pool pool = poolEntry.home.pool();
      pool.scheduler()
          .execute(() -> pool.listener().notice(Notice.Kind.LEAK, leak, holder.borrowedAt()));
    }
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
