package dev.sluice.internal.pool;

import dev.sluice.CloseReason;
import dev.sluice.ResetCause;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Scheduler;
import dev.sluice.internal.base.Signal;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.connection.DriverCallRunner;
import dev.sluice.internal.connection.Login;
import dev.sluice.internal.connection.PhysicalConnection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides which connection a caller with a slot gets, and which stay open when they come back. */
public final class ConnectionSupply {
  /** How long a connection has to answer its check, however little time its caller has. */
  private static final long SHORTEST_CHECK = TimeUnit.MILLISECONDS.toNanos(200);

  private static final long OWN_LOGIN_PAUSE = TimeUnit.MILLISECONDS.toNanos(100);

  private final IdleConnections idle = new IdleConnections();
  private final Pool pool;
  private final BackgroundResets resets;
  private final ConnectionLifecycle lifecycle;
  private final Capacity capacity;
  private final PoolLimits limits;
  private final FullDatabase full;
  private final Scheduler scheduler;

  /** Woken when a connection goes idle, or there may be room for another. */
  private final Signal changed;

  /** A connection that has not been seen to work since the last breakage is checked before use. */
  private final AtomicInteger breakages = new AtomicInteger();

  /** How many idle ones the keepalive has taken out. */
  private final AtomicInteger beingAsked = new AtomicInteger();

  private final AtomicLong generation = new AtomicLong();
  private final AtomicLong oldestGeneration = new AtomicLong();

  ConnectionSupply(
      Pool pool,
      PoolLimits limits,
      Capacity capacity,
      ConnectionLifecycle lifecycle,
      FullDatabase full,
      Signal changed) {
    this.pool = pool;
    this.limits = limits;
    this.capacity = capacity;
    this.lifecycle = lifecycle;
    this.full = full;
    this.changed = changed;
    scheduler = pool.scheduler();
    resets = new BackgroundResets(pool, changed);
  }

  int idle() {
    return idle.size() + beingAsked.get() + resets.running();
  }

  /** Returns whether no limit would close a connection, even if all were idle. */
  boolean keepsEveryConnection() {
    return capacity.open() <= limits.maxIdle() && capacity.excess() <= 0 && !changed.hasWaiters();
  }

  /** Waits until no session is opening, being reset or closing. */
  void awaitSettled(Deadline deadline) {
    changed.await(deadline, () -> resets.running() == 0 && capacity.inTransit() == 0);
  }

  // Lending

  /** Notes a caller that will want a connection, so that one is kept for it. */
  void expect() {
    idle.expect();
  }

  /** Notes that an expected caller has gone without one. */
  void withdraw() {
    idle.expectOneLess();
    trim();
  }

  /**
   * Gets a working connection for an expected caller, which is not expected after, come what may.
   *
   * @param forTransaction whether the caller is going to switch auto-commit off, if that is known
   */
  public PooledConnection acquire(
      Waiter waiter, @Nullable Credentials login, @Nullable Boolean forTransaction)
      throws SQLException {
    while (true) {
      PooledConnection found = idle.take(login, forTransaction);
      if (found == null) {
        found = resets.await(waiter.deadline(), () -> takeAny(login));
      }
      Object supply = found != null ? found : awaitSupply(waiter, login);
      idle.expectOneLess();
      if (supply instanceof PooledConnection connection) {
        waiter.finish(true);
        if (isFit(connection, waiter.deadline())) {
          return begin(connection);
        }
      } else {
        PooledConnection opened = logInFor(waiter, (Capacity.Transit) supply, login);
        if (opened != null) {
          return begin(opened);
        }
        idle.expect();
        continue;
      }
      waiter.deadline().check(pool.name());
      idle.expect();
    }
  }

  /**
   * Waits before another try for a caller whose own login was refused. The limit may be its user's
   * alone, so the pool's other callers are not held back.
   */
  private void pause(Waiter waiter, SQLException refusal) throws SQLException {
    long nanos = OWN_LOGIN_PAUSE + ThreadLocalRandom.current().nextLong(OWN_LOGIN_PAUSE);
    AtomicBoolean isOver = new AtomicBoolean();
    scheduler.after(
        nanos,
        () -> {
          isOver.set(true);
          changed.wake();
        });
    waiter.count(scheduler.now());
    try {
      changed.during(
          () ->
              pool.waitQueue()
                  .awaitUnderLimit(waiter, waiter.began(), () -> isOver.get() || isClosed()));
    } catch (SQLException e) {
      waiter.finish(false);
      throw waiter.deadline().endedWait() || waiter.isVictim() ? e : refusal;
    }
  }

  /** Returns null if the database is full. Once that is known, a try is part of the wait. */
  private @Nullable PooledConnection logInFor(
      Waiter waiter, Capacity.Transit place, @Nullable Credentials login) throws SQLException {
    if (!full.isInForce()) {
      waiter.finish(true);
    }
    try {
      PooledConnection opened = logIn(place, login, Dialer.callersLoader(), waiter.deadline());
      waiter.finish(true);
      return opened;
    } catch (SQLException | RuntimeException | Error e) {
      if (e instanceof SQLException refusal && Dialer.isFull(refusal) && !isClosed()) {
        waiter.waitAgain();
        if (login != null) {
          pause(waiter, refusal);
        }
        return null;
      }
      waiter.finish(false);
      throw e;
    }
  }

  private boolean isClosed() {
    return generation.get() < oldestGeneration.get();
  }

  /** Returns an idle connection, or a place for a new one. */
  private Object awaitSupply(Waiter waiter, @Nullable Credentials login) throws SQLException {
    AtomicReference<@Nullable Object> supply = new AtomicReference<>(trySupply(login));
    try {
      long start = System.nanoTime();
      long began = waiter.began();
      BooleanSupplier done =
          () -> {
            supply.set(trySupply(login));
            return supply.get() != null;
          };
      // A place that is about to come free is no wait for another caller.
      if (supply.get() == null && !changed.await(waiter.deadline().atMost(Deadline.GRACE), done)) {
        waiter.count(scheduler.now() - (System.nanoTime() - start));
        changed.during(() -> pool.waitQueue().awaitUnderLimit(waiter, began, done));
      }
      return Objects.requireNonNull(supply.get());
    } finally {
      if (supply.get() == null) {
        waiter.finish(false);
        withdraw();
      }
    }
  }

  private @Nullable PooledConnection takeAny(@Nullable Credentials login) {
    pool.parked().unparkAll();
    return idle.take(login, null);
  }

  private @Nullable Object trySupply(@Nullable Credentials login) {
    PooledConnection found = takeAny(login);
    Object supply = found != null ? found : capacity.reserve();
    if (supply == null) {
      capacity.hardLimit().roomWanted();
      PooledConnection anothers = idle.takeOldest();
      if (anothers != null && anothers.login.serves(login)) {
        return anothers;
      } else if (anothers != null) {
        lifecycle.closeLater(anothers, CloseReason.MAX_IDLE);
      }
    }
    return supply;
  }

  private PooledConnection logIn(
      Capacity.Transit place, @Nullable Credentials login, ClassLoader callers, Deadline deadline)
      throws SQLException {
    long current = generation.get();
    int trust = breakages.get();

    return lifecycle.login(
        place,
        login,
        callers,
        deadline,
        opened -> new PooledConnection(opened, current, trust, scheduler.now()),
        late -> store(late, scheduler.now()));
  }

  /** Tells the driver that a connection which the caller has taken has a new borrower. */
  public PooledConnection begin(PooledConnection connection) throws SQLException {
    try {
      connection.physical().beginRequest();
      connection.borrows++;
      return connection;
    } catch (SQLException | RuntimeException e) {
      lifecycle.closeLater(connection, CloseReason.BROKEN);
      throw e;
    }
  }

  /** Returns whether a connection that was idle can be lent, and closes it if not. */
  private boolean isFit(PooledConnection connection, Deadline deadline) {
    long now = scheduler.now();
    CloseReason expiry = expiry(connection, now);
    if (expiry != null) {
      lifecycle.closeLater(connection, expiry);
      return false;
    }
    boolean isTrusted = isTrusted(connection, now);
    connection.since = now;
    return isTrusted || validate(connection, deadline);
  }

  /** Returns whether an idle connection can be lent without validation. */
  boolean isTrusted(PooledConnection connection, long now) {
    return now - connection.since < pool.configuration().validateAfterIdle()
        && connection.trust == breakages.get()
        && !connection.physical().mayHaveMissedReset();
  }

  /** Returns whether a connection is neither broken nor past any of its limits. */
  boolean isUsable(PooledConnection connection, long now) {
    return !connection.physical().isBroken() && expiry(connection, now) == null;
  }

  /** Returns whether a flush, a failover or new settings have ended the connection's generation. */
  boolean isRetired(PooledConnection connection) {
    return connection.generation < oldestGeneration.get();
  }

  private @Nullable CloseReason expiry(PooledConnection connection, long now) {
    return isRetired(connection) || scheduler.isStopped()
        ? CloseReason.SERVER
        : connection.expiry(limits, now, limits.keepsMinIdle());
  }

  private boolean validate(PooledConnection connection, Deadline callers) {
    int seen = breakages.get();
    PhysicalConnection physical = connection.physical();
    long connectTimeout = pool.connectTimeout();
    // Enough of the caller's time must be left to log in, if it never answers.
    Deadline deadline =
        callers.atMost(connectTimeout).atMost(Math.max(SHORTEST_CHECK, callers.left() / 4));
    if (callers.isOver()) {
      connection.trust = seen - 1;
      store(connection, connection.since);
      return false;
    } else if (physical.validate(deadline, connectTimeout)) {
      connection.trust = seen;
      return true;
    }
    requireValidation();
    lifecycle.closeLater(connection, CloseReason.BROKEN);
    if (deadline.left() <= 0 && !callers.isOver()) {
      // Silence, as behind a firewall that has forgotten them: each would take as long to check.
      dropIdle();
    }
    return false;
  }

  // Returning

  /** Notes a borrow that has left its connection unused since then, if it ends now. */
  public void wasQuietSince(PooledConnection connection, long since) {
    if (scheduler.now() - since > pool.configuration().validateAfterIdle()) {
      // Held but unused, it may have died just as an idle one may.
      connection.trust--;
    }
  }

  /** Takes back a connection whose borrower is done, and that a worker may have to reset. */
  public void giveBack(PooledConnection connection, boolean needsWorker) {
    long now = scheduler.now();
    connection.since = now;
    if (!needsWorker || !isUsable(connection, now)) {
      store(connection, now);
    } else if (idle.spare() + resets.running() >= limits.maxIdle() || capacity.excess() > 0) {
      // It would be reset only to be closed.
      discard(connection, surplusReason());
    } else {
      resets.start(connection);
    }
  }

  /** Tells the listeners if the connection's session has been reset. */
  public void tellOfReset(PooledConnection connection) {
    ResetCause cause = connection.physical().session().takeReset();
    if (cause != null) {
      pool.listener().sessionWasReset(cause);
    }
  }

  /** Closes a connection that works, but that its last borrower can still reach. */
  public void closeNow(PooledConnection connection) {
    lifecycle.close(List.of(connection), CloseReason.BROKEN);
  }

  /** A question to the database. */
  public interface Question<T> {
    T ask(PhysicalConnection connection) throws SQLException;
  }

  /** Asks on an idle connection that has the same login as {@code like}, or else on a new one. */
  public <T> T askAside(Login like, Deadline deadline, Question<T> question) throws SQLException {
    PooledConnection taken = like.dialer() == pool.dialer() ? takeAny(like.credentials()) : null;
    PhysicalConnection connection =
        taken != null
            ? taken.physical()
            : lifecycle.loginAside(
                like.dialer(), like.credentials(), Dialer.callersLoader(), deadline);
    try {
      return connection
          .calls()
          .run(
              deadline,
              null,
              DriverCallRunner.Effect.NONE,
              () -> connection.askOutsideTransaction(() -> question.ask(connection)));
    } finally {
      if (taken != null) {
        store(taken, scheduler.now());
      } else {
        scheduler.execute(() -> connection.close(pool.connectTimeout()));
      }
    }
  }

  /** Takes it from a worker. {@code uncount} runs once it is counted elsewhere. */
  void resetEnded(PooledConnection connection, Runnable uncount) {
    connection.since = scheduler.now();
    tellOfReset(connection);
    if (connection.physical().isBroken()) {
      lifecycle.closeLater(connection, CloseReason.BROKEN);
      uncount.run();
    } else {
      idle.add(connection);
      uncount.run();
      closeUnwanted(connection, idle.spare());
    }
  }

  /** Stores a connection that was parked. The timer may call it, so it waits for no close. */
  void addIdle(PooledConnection connection) {
    idle.add(connection);
    changed.wake();
    if (isRetired(connection) || idle.spare() > limits.maxIdle() || limits.isDraining()) {
      sweep(scheduler.now());
    }
  }

  /** Takes back a connection that is not to be lent again. */
  public void discard(PooledConnection connection, CloseReason reason) {
    connection.heldBy(null);
    if (reason == CloseReason.BROKEN) {
      lifecycle.closeLater(connection, reason);
    } else {
      lifecycle.close(List.of(connection), reason);
    }
  }

  private void store(PooledConnection connection, long now) {
    connection.since = now;
    CloseReason reason =
        connection.physical().isBroken() ? CloseReason.BROKEN : expiry(connection, now);
    if (reason != null || capacity.excess() > 0) {
      discard(connection, reason != null ? reason : surplusReason());
      return;
    }
    int spare = idle.add(connection);
    changed.wake();
    closeUnwanted(connection, spare);
  }

  private void closeUnwanted(PooledConnection stored, int spare) {
    if (spare + resets.running() > limits.maxIdle()
        || capacity.excess() > 0
        || limits.isDraining()) {
      trim();
    }
    if (isRetired(stored) || scheduler.isStopped()) {
      // The generation ended just as it was stored.
      closeGenerationsBefore(0);
    }
  }

  // Closing idle connections

  /** Closes the oldest while there are too many. */
  void trim() {
    lifecycle.close(surplus(), surplusReason());
  }

  private CloseReason surplusReason() {
    return limits.isDraining() ? CloseReason.SERVER : CloseReason.MAX_IDLE;
  }

  private List<PooledConnection> surplus() {
    // Callers that wait out a drain are not to keep any.
    return limits.isDraining()
        ? idle.takeAll(any -> true)
        : idle.takeSurplus(
            size -> Math.min(limits.maxIdle() - resets.running(), size - capacity.excess()));
  }

  /** Closes the oldest while more than {@code sessions} are open, as the server asks. */
  public void shrinkTo(int sessions) {
    lifecycle.close(
        idle.takeSurplus(size -> size - (capacity.open() - sessions)), CloseReason.SERVER);
  }

  /** Closes those that are past their time. Runs on the timer. */
  void sweep(long now) {
    for (PooledConnection expired : idle.takeAll(each -> expiry(each, now) != null)) {
      lifecycle.closeLater(
          expired, Objects.requireNonNullElse(expiry(expired, now), CloseReason.MAX_IDLE));
    }
    surplus().forEach(each -> lifecycle.closeLater(each, surplusReason()));
    Predicate<PooledConnection> isStale = each -> each.expiry(limits, now, false) != null;
    for (PooledConnection spare;
        limits.minIdle() > 0 && (spare = idle.takeOldest(isStale, limits.minIdle())) != null; ) {
      lifecycle.closeLater(spare, CloseReason.MAX_IDLE_TIME);
    }
  }

  /**
   * Closes those that nobody has used since {@code time}, but for {@code keep}, and counts them.
   */
  public int closeUnused(long time, int keep) {
    int closed = 0;
    for (PooledConnection spare;
        (spare = idle.takeOldest(each -> each.since - time < 0, keep)) != null;
        closed++) {
      lifecycle.closeLater(spare, CloseReason.MAX_IDLE);
    }
    return closed;
  }

  // Looking after idle connections

  /** Returns how many more should be idle, those that are soon to expire aside. */
  public int shortOfMinIdle(long now) {
    int wanted = limits.minIdle();
    return wanted == 0
        ? 0
        : wanted
            - beingAsked.get()
            - resets.running()
            - idle.count(each -> !each.isNearItsEnd(limits, now));
  }

  /**
   * Opens one for nobody, in place of one that is soon to expire. Returns false for want of room.
   */
  public boolean openIdle() throws SQLException {
    Capacity.Transit place = capacity.reserve();
    // Only now, when a drain or a close would wait for it.
    if (place != null && (limits.minIdle() == 0 || isClosed())) {
      place.end();
      return false;
    } else if (place == null) {
      capacity.hardLimit().roomWanted();
    }
    PooledConnection fresh =
        place == null ? null : logIn(place, null, Dialer.callersLoader(), Deadline.NONE);
    long now = scheduler.now();
    PooledConnection old = idle.takeOldest(each -> each.isNearItsEnd(limits, now), 0);
    if (fresh != null) {
      store(fresh, now);
    }
    if (old != null) {
      lifecycle.close(List.of(old), CloseReason.MAX_LIFETIME);
    }
    return fresh != null || old != null;
  }

  /** Opens one for nobody, if the limits leave room for it and would let it stay. */
  void openSpare(ClassLoader callers) throws SQLException {
    boolean wouldStay = limits.maxIdle() > Math.max(1, idle()) && !full.isInForce();
    Capacity.Transit place = wouldStay ? capacity.reserve() : null;
    if (place != null && (isClosed() || capacity.callers() <= capacity.open())) {
      place.end();
    } else if (place != null) {
      store(logIn(place, null, callers, Deadline.NONE), scheduler.now());
    }
  }

  /** Has a worker ask each one that has been silent for so long. Runs on the timer. */
  public void keepAlive(long now, long after) {
    for (PooledConnection silent :
        idle.takeAll(each -> now - each.since >= after && now - each.keptAlive >= after)) {
      silent.keptAlive = now;
      beingAsked.incrementAndGet();
      scheduler.execute(
          () -> {
            long connectTimeout = pool.connectTimeout();
            if (silent.physical().answers(Deadline.in(connectTimeout), connectTimeout)) {
              idle.addAsOldest(silent);
              beingAsked.decrementAndGet();
              changed.wake();
              closeGenerationsBefore(0);
            } else {
              beingAsked.decrementAndGet();
              requireValidation();
              lifecycle.closeLater(silent, CloseReason.BROKEN);
            }
          });
    }
  }

  /** Closes every one unchecked. */
  public void dropIdle() {
    pool.parked().unparkAll();
    for (PooledConnection each : idle.takeAll(any -> true)) {
      each.physical().markBroken();
      lifecycle.closeLater(each, CloseReason.BROKEN);
    }
  }

  /** Begins a generation, to which each connection from now on belongs, and returns it. */
  public long newGeneration() {
    return generation.incrementAndGet();
  }

  /**
   * Closes the connections of earlier generations: the idle ones now, the others as they return.
   */
  public void closeGenerationsBefore(long first) {
    long oldest = oldestGeneration.accumulateAndGet(first, Math::max);
    pool.parked().unparkAll();
    lifecycle.close(idle.takeAll(each -> each.generation < oldest), CloseReason.SERVER);
  }

  /** Closes every connection there is as its work ends, since new ones go to another host. */
  public void leaveHost() {
    requireValidation();
    closeGenerationsBefore(newGeneration());
  }

  /** Returns whether a connection of an ended generation is still open or opening. */
  public boolean hasRetiredConnections() {
    return lifecycle.loggingIn() > 0 || lifecycle.open().stream().anyMatch(this::isRetired);
  }

  /** Returns a number that rises whenever the connections so far are to close. */
  public long oldestGeneration() {
    return oldestGeneration.get();
  }

  // What borrowers find out

  /** Returns a count that rises whenever a connection is found broken. */
  public int breakages() {
    return breakages.get();
  }

  /** Has each connection checked before its next use. */
  public void requireValidation() {
    breakages.incrementAndGet();
  }
}
