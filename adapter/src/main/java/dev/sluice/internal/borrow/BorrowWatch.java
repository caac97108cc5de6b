package dev.sluice.internal.borrow;

import dev.sluice.CloseReason;
import dev.sluice.ConnectionHolder;
import dev.sluice.Notice;
import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.connection.DriverCall;
import dev.sluice.internal.connection.PhysicalConnection;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.pool.CallSites;
import dev.sluice.internal.pool.ConnectionSupply;
import dev.sluice.internal.pool.Holder;
import dev.sluice.internal.pool.Holders;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.PooledConnection;
import dev.sluice.internal.sqltext.Redaction;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A borrow as the pool and the server know it. They refer to it only weakly, so that one whose
 * handles the application has dropped is collected, and its connection can be taken back.
 */
final class BorrowWatch extends WeakReference<Borrow> implements Holder {
  /** How long a borrow outlasts its destroyed entry once its borrower has stopped using it. */
  private static final long WITHDRAWAL_GRACE = TimeUnit.SECONDS.toNanos(5);

  /** What {@code Stats.slowStatements()} counts as slow. */
  private static final long SLOW = TimeUnit.SECONDS.toNanos(1);

  private final Lender lender;
  private final PooledConnection pooled;
  private final @Nullable Throwable borrowedAt;
  private final long since;

  /**
   * The borrow's open server handles, the latest first. Guarded by its lock, for as long as it
   * exists.
   */
  private @Nullable ServerHandle serverHandles;

  // Written by the borrow's users without a fence, and read by other threads as hints.
  Purpose purpose;
  @Nullable ServerHandle latest;
  boolean closesAtEnd;
  private Thread user = Thread.currentThread();
  private boolean touched;
  String statement = "";

  /** The application's frame that holds it, once the timer has asked for that. */
  private volatile @Nullable String site;

  /** The time that the timer has seen it held for, and that is not yet booked to its site. */
  private volatile long unbooked;

  /** The driver call that the timer last found running. Only the timer writes it. */
  private volatile @Nullable SeenCall seen;

  // The timer's own.
  private long quietSince;
  private long wantedUntil;
  private boolean wasSeen;
  private boolean wasBusy;
  private boolean reported;
  private boolean collected;

  /** A call is timed from the tick that first finds it, so that its caller reads no clock. */
  private record SeenCall(DriverCall call, long since, boolean isSlow) {}

  BorrowWatch(
      Borrow borrow,
      Lender lender,
      PooledConnection pooled,
      @Nullable ServerHandle first,
      Purpose purpose) {
    super(borrow);
    this.lender = lender;
    this.pooled = pooled;
    this.purpose = purpose;
    latest = first;
    since = pooled.since();
    quietSince = since;
    wantedUntil = since;
    borrowedAt =
        lender.pool.configuration().leakWarningTime() == 0
            ? null
            : new Throwable("The connection was borrowed here");
    if (borrowedAt != null || lender.pool.callSites().takeBorrowSample()) {
      site = lender.pool.callSites().opening(purpose.noun());
    }
  }

  void add(ServerHandle serverHandle) {
    serverHandle.usedBy(this);
    serverHandle.next = serverHandles;
    serverHandles = serverHandle;
    latest = serverHandle;
  }

  void remove(ServerHandle serverHandle) {
    if (serverHandles == serverHandle) {
      serverHandles = serverHandle.next;
    }
    for (ServerHandle each = serverHandles; each != null; each = each.next) {
      if (each.next == serverHandle) {
        each.next = serverHandle.next;
      }
    }
  }

  void touch() {
    Thread thread = Thread.currentThread();
    if (user != thread) {
      user = thread;
    }
    touched = true;
    if (unbooked != 0 && site == null) {
      site = lateSite();
    }
  }

  /** Finds the site of a borrow that has lasted, although it was not sampled as it began. */
  private String lateSite() {
    CallSites sites = lender.pool.callSites();
    return purpose == Purpose.CALL ? sites.here() : sites.holding(purpose.noun());
  }

  /** Tells of its end, on the thread that has ended it. */
  void returned() {
    Pool pool = lender.pool;
    if (unbooked != 0) {
      pool.callSites()
          .add(site != null ? site : lateSite(), unbooked, pool.scheduler().now() - since);
    }
    if (pool.listener().areWatching()) {
      long held = pool.scheduler().now() - since;
      pool.listener().tellWatchers(listener -> listener.returned(held));
    }
  }

  private record Description(
      String thread,
      String handle,
      Duration age,
      String statement,
      boolean isRunning,
      Duration runningFor,
      String sessionId,
      String callSite)
      implements ConnectionHolder {}

  @Override
  public ConnectionHolder describe(long now) {
    Dialect dialect = pooled.physical().dialect();
    DriverCall call = pooled.physical().calls().running();
    SeenCall last = seen;
    return new Description(
        user.getName(),
        what(),
        Duration.ofNanos(Math.max(0, now - since)),
        Redaction.of(statement, dialect.syntax()),
        call != null,
        Duration.ofNanos(last != null && last.call == call ? Math.max(0, now - last.since) : 0),
        dialect.sessionId(),
        Objects.requireNonNullElse(site, ""));
  }

  /** Returns the connection of a borrow that has ended. Returns true if its slot went with it. */
  boolean giveBack(CallOptions callOptions) {
    ConnectionSupply supply = lender.pool.supply();
    PhysicalConnection connection = pooled.physical();
    if (isWithdrawn() && !connection.isBroken()) {
      supply.discard(pooled, CloseReason.SERVER);
      return false;
    }
    boolean needsWorker = connection.release(callOptions);
    pooled.heldBy(null);
    supply.tellOfReset(pooled);
    if (closesAtEnd) {
      supply.closeNow(pooled);
      return false;
    } else if (!touched && (wasSeen || !lender.isStandalone)) {
      supply.wasQuietSince(pooled, quietSince);
    }
    if (lender.isStandalone && !needsWorker && lender.pool.parked().park(pooled)) {
      return true;
    }
    supply.giveBack(pooled, needsWorker);
    return false;
  }

  private boolean isWithdrawn() {
    return latest != null && latest.isWithdrawn();
  }

  @Override
  public Thread thread() {
    return user;
  }

  @Override
  public String what() {
    Borrow borrow = get();
    if (borrow == null || !borrow.isEnlisted()) {
      return purpose.description;
    }
    return purpose == Purpose.CONN ? "a Conn in a JTA transaction" : "a JTA transaction";
  }

  @Override
  public long since() {
    return since;
  }

  @Override
  public long quietFor(long now) {
    return touched ? 0 : now - quietSince;
  }

  @Override
  public @Nullable Throwable borrowedAt() {
    return borrowedAt;
  }

  @Override
  public void revoke(String reason) {
    Borrow borrow = get();
    if (borrow != null) {
      borrow.revoke(reason);
    } else {
      reclaimCollected();
    }
  }

  @Override
  public void lookAfter(long now) {
    Scheduler scheduler = lender.pool.scheduler();
    Borrow borrow = get();
    if (borrow == null) {
      if (!collected) {
        collected = true;
        scheduler.execute(this::reclaimCollected);
      }
      return;
    }
    wasSeen = true;
    sample(now);
    time(borrow.runningCall(), now);
    boolean isBusy = borrow.lookForInterrupt(user);
    if (isBusy && wasBusy && borrow.isEnlisted()) {
      scheduler.execute(borrow::stopIfTimedOut);
    }
    wasBusy = isBusy;
    if (isBusy || touched) {
      touched = false;
      quietSince = now;
    }
    if (borrowedAt != null
        && !reported
        && now - since >= lender.pool.configuration().leakWarningTime()) {
      reported = true;
      String leak =
          "possible leak: "
              + Holders.describe(List.of(this), now)
              + ", which is past leakWarningTime.";
      scheduler.execute(() -> lender.pool.listener().notice(Notice.Kind.LEAK, leak, borrowedAt));
    }
    if (!isWithdrawn() || borrow.isEnlisted()) {
      wantedUntil = now;
    } else if (Math.min(now - quietSince, now - wantedUntil) > WITHDRAWAL_GRACE) {
      wantedUntil = now;
      String why =
          hasOldSettings()
              ? "the pool's properties have changed"
              : "the server has flushed the pool, or taken this connection back";
      scheduler.execute(() -> takeBack(why));
    }
  }

  @SuppressWarnings("ReferenceEquality") // Each change of properties makes new settings.
  boolean hasOldSettings() {
    return pooled.login.dialer().settings() != lender.pool.settings();
  }

  private void time(@Nullable DriverCall call, long now) {
    SeenCall last = seen;
    if (last == null || last.call != call) {
      seen = call == null ? null : new SeenCall(call, now, false);
    } else if (!last.isSlow && now - last.since >= SLOW) {
      seen = new SeenCall(last.call, last.since, true);
      lender.pool.counters().sawSlowStatement();
    }
  }

  private void sample(long now) {
    String known = site;
    long held = unbooked + Scheduler.TICK;
    unbooked = known == null ? held : 0;
    if (known != null) {
      lender.pool.callSites().add(known, held, now - since);
    }
  }

  /** Closes its connection under it, and says so, since that ends any lock that it holds. */
  void takeBack(String why) {
    String message =
        "a connection was closed under its holder, since %s: %s."
            .formatted(why, Holders.describe(List.of(this), lender.pool.scheduler().now()));
    lender.pool.listener().notice(Notice.Kind.TAKEN_BACK, message, borrowedAt);
    revoke(why);
  }

  /** Closes the connection, since what the borrow knew of its state has gone with it. */
  void reclaimCollected() {
    if (pooled.takeFrom(this)) {
      warnOfLeak(what(), "nothing referred to it any more");
      lender.pool.supply().discard(pooled, CloseReason.BROKEN);
      for (ServerHandle serverHandle = serverHandles;
          serverHandle != null;
          serverHandle = serverHandle.next) {
        serverHandle.tellClosed();
      }
      lender.pool.waitQueue().release();
    }
  }

  void warnOfLeak(String what, String when) {
    String leak =
        "leak: %s was still open when %s. Its work was rolled back and its connection returned. Close it with try-with-resources%s."
            .formatted(
                what,
                when,
                site != null
                    ? ", near " + site
                    : ", and set leakWarningTime to see where it was borrowed");
    lender.pool.listener().notice(Notice.Kind.LEAK, leak, borrowedAt);
  }
}
