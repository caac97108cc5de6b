package dev.sluice.internal.server;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.sluice.internal.borrow.Borrow;
import dev.sluice.internal.borrow.Enlistment;
import dev.sluice.internal.jta.Branch;
import dev.sluice.internal.jta.TwoPhaseCommit;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/* * One of the server's pool entries. It holds no connection: it only permits a borrow, and is what
 * the server enlists. The server calls in from any thread.
 */
public final class PoolEntry {
  private static final AtomicReferenceFieldUpdater<PoolEntry, Enlistment> ENLISTMENT =
      AtomicReferenceFieldUpdater.newUpdater(PoolEntry.class, Enlistment.class, "enlistment");

  private enum State {
    LIVE,
    DESTROYED,
    /** The server is replacing it with another, which says nothing about any connection. */
    DISCARDED
  }

  final ServerPool home;
  final ServerListeners listeners;

  /** Each connection from before the oldest entry has been flushed. */
  final long generation;

  /** The handles that are open on it, in a linked list. */
  @GuardedBy("this")
  private @Nullable EntryHandle serverHandles;

  /** Whether a cleanup was ignored, which was real if the server then lends it again. */
  @GuardedBy("this")
  private boolean ignoredCleanup;

  private volatile State state = State.LIVE;
  private volatile @Nullable Enlistment enlistment;

  /** Whether the server may still count one of its handles as another component's. */
  volatile boolean mayBeEnlistedByMistake;

  // Ordered by the server's own hand-over. The timer reads them as hints only.
  private boolean lent;
  private boolean used;

  PoolEntry(ServerPool home, ServerListeners listeners, long generation) {
    this.home = home;
    this.listeners = listeners;
    this.generation = generation;
  }

  /** Notes a new handle, and returns whether it is the entry's first. */
  boolean lend(EntryHandle serverHandle) {
    List<EntryHandle> displaced = List.of();
    synchronized (this) {
      if (ignoredCleanup) {
        ignoredCleanup = false;
        displaced = isEnlisted() ? displaced : openHandles();
      }
      serverHandle.next = serverHandles;
      serverHandles = serverHandle;
    }
    displaced.forEach(EntryHandle::displace);
    boolean first = !used;
    used = true;
    lent = true;
    return first;
  }

  /** Returns false if it had been removed before. */
  synchronized boolean remove(EntryHandle serverHandle) {
    EntryHandle before = null;
    for (EntryHandle each = serverHandles; each != null; before = each, each = each.next) {
      if (each == serverHandle) {
        if (before == null) {
          serverHandles = each.next;
        } else {
          before.next = each.next;
        }
        return true;
      }
    }
    return false;
  }

  synchronized List<EntryHandle> openHandles() {
    if (serverHandles == null) {
      return List.of();
    }
    List<EntryHandle> open = new ArrayList<>();
    for (EntryHandle each = serverHandles; each != null; each = each.next) {
      open.add(each);
    }
    return open;
  }

  boolean isLent() {
    return lent;
  }

  boolean isEnlisted() {
    Enlistment current = enlistment;
    return current != null && current.isOpen();
  }

  public synchronized boolean isInUse() {
    return serverHandles != null || isEnlisted();
  }

  public @Nullable Enlistment enlistment() {
    return enlistment;
  }

  /** Records the server's begin or start, with no I/O. {@code xid} is null for a local one. */
  public void enlist(@Nullable Xid xid) throws SQLException {
    Enlistment current = enlistment;
    if (current != null && current.isOpen()) {
      if (current.isFor(xid)) {
        return;
      } else if (current.borrow() != null) {
        throw home.lender()
            .pool()
            .name()
            .failure(
                "this connection is still in another transaction, and cannot be enlisted in a second.",
                "25000");
      }
    }
    Borrow holder = holder();
    Enlistment next =
        xid == null
            ? new Enlistment(home.lender(), holder, home.coordinator())
            : new Branch(home.lender(), holder, home.coordinator(), xid);
    next.offer();
    enlistment = next;
    TwoPhaseCommit.watch(next);
  }

  /** Returns the borrow of a handle that is open on it, unless that may be a stranger's. */
  private synchronized @Nullable Borrow holder() {
    Borrow borrow = serverHandles == null ? null : serverHandles.borrow();
    return borrow != null && (!mayBeEnlistedByMistake || borrow.thread() == Thread.currentThread())
        ? borrow
        : null;
  }

  /**
   * Handles the server's {@code cleanup()}. From the borrowing thread with a handle still open,
   * that is a leak. From another it is a stray call, about a handle that was closed long ago.
   */
  public void cleanup() {
    List<EntryHandle> open = openHandles();
    Enlistment current = enlistment;
    boolean isEnlisted = current != null && current.isOpen();
    if (!open.isEmpty() || isEnlisted) {
      if (!open.stream().allMatch(EntryHandle::belongsToCurrentThread)
          || (current != null && isEnlisted && !current.wasBegunOnThisThread())) {
        synchronized (this) {
          ignoredCleanup = true;
        }
        return;
      }
      Borrow joined = current != null && isEnlisted ? current.borrowOrFinish() : null;
      open.forEach(EntryHandle::expectReclaim);
      if (joined != null) {
        joined.reclaim(
            "the server took it back in mid-transaction, as it may when a pool's properties change, or "
                + home.profile().whyHandlesAreTakenBack());
      }
      open.forEach(serverHandle -> serverHandle.reclaim(home.profile().whyHandlesAreTakenBack()));
    }
    // Ending a leaked borrow frees the entry, and its next borrower may be enlisted by now.
    if (open.isEmpty()) {
      lent = false;
    }
    if (current != null) {
      ENLISTMENT.compareAndSet(this, current, null);
    }
  }

  /**
   * Handles the server's {@code destroy()}. A live borrow may finish first. If an entry comes free
   * just as a full pool has found none, Payara destroys that one and makes another for the caller.
   */
  public void destroy() {
    boolean isSwap = home.definition() != null && !isInUse() && home.inServer.hasCurrentThread();
    end(isSwap ? State.DISCARDED : State.DESTROYED);
  }

  /** Gives it up as if the server had destroyed it. */
  void retire() {
    end(State.DESTROYED);
  }

  private void end(State last) {
    if (state == State.LIVE) {
      state = last;
      home.destroyed(this, last == State.DISCARDED);
    }
  }

  /** Has the server drop it. An entry costs nothing, but some servers then drop every other too. */
  public void discard(String why) {
    end(State.DISCARDED);
    String message = home.lender().pool().name().prefix() + why;
    listeners.tell(ConnectionEvent.CONNECTION_ERROR_OCCURRED, null, new ResourceException(message));
  }

  public boolean isLive() {
    return state == State.LIVE;
  }

  boolean isDestroyed() {
    return state == State.DESTROYED;
  }
}
