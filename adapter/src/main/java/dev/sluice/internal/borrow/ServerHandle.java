package dev.sluice.internal.borrow;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.pool.Holder;
import jakarta.resource.ResourceException;
import org.jspecify.annotations.Nullable;

/** A handle that the server has counted. Its pool entry stays lent until it is closed. */
public abstract class ServerHandle {
  private final @Nullable Credentials login;
  private final boolean signedOn;

  /** Null while its caller is still getting a connection. Others read it as a hint. */
  private @Nullable BorrowWatch borrow;

  /** How many of Sluice's handles stand on it. Guarded by their borrow's lock. */
  int users;

  /** The next that is open on its borrow or, once it is closed, the next that is yet to be told. */
  @Nullable ServerHandle next;

  /**
   * Creates the server handle for one lending of an entry.
   *
   * @param login the caller's or the container's, or null for the pool's own
   * @param signedOn whether the container had a say in the login
   */
  protected ServerHandle(@Nullable Credentials login, boolean signedOn) {
    this.login = login;
    this.signedOn = signedOn;
  }

  /** One that no server counts. */
  public static final class Unmanaged extends ServerHandle {
    private final Lender lender;

    public Unmanaged(Lender lender, @Nullable Credentials login) {
      super(login, false);
      this.lender = lender;
    }

    @Override
    protected Lender lender() {
      return lender;
    }
  }

  /** Returns the pool that its entry belongs to. */
  protected abstract Lender lender();

  /** Returns the latest enlistment of the entry that the server now associates it with. */
  protected @Nullable Enlistment enlistment() {
    return null;
  }

  /** Returns whether the server has destroyed its entry. */
  protected boolean isWithdrawn() {
    return false;
  }

  /** Asks the server to enlist it in the caller's transaction, if the server takes requests. */
  protected void askToEnlist() throws ResourceException {}

  /** Tells the server of a transaction that the application runs on it. */
  protected void tell(Demarcation.LocalEvent event) {}

  /** Tells the server that the handle is closed. */
  protected void tellClosed() {}

  /** Hears that its owner has closed a handle on it that had already ended. */
  protected void closedAgain() {}

  public final @Nullable Borrow borrow() {
    return borrow == null ? null : borrow.get();
  }

  protected final @Nullable Holder holder() {
    return borrow;
  }

  /** Ends its borrow, whose entry the server has taken back. */
  protected final void reclaimBorrow(String reason) {
    Borrow held = borrow();
    if (held != null) {
      held.reclaim(reason);
    } else if (borrow != null) {
      borrow.reclaimCollected();
    }
  }

  final void usedBy(BorrowWatch holder) {
    borrow = holder;
  }

  /** Returns its entry's enlistment if that is open and belongs to transaction {@code key}. */
  final @Nullable Enlistment enlistmentIn(@Nullable Object key) {
    Enlistment current = enlistment();
    return current != null && current.isOpen() && current.belongsTo(key) ? current : null;
  }

  final @Nullable Credentials login() {
    return login;
  }

  public final boolean signedOn() {
    return signedOn;
  }
}
