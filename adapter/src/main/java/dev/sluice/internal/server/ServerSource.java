package dev.sluice.internal.server;

import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.borrow.ConnectionSource;
import dev.sluice.internal.borrow.Coordinator;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.borrow.ServerHandle;
import dev.sluice.internal.config.SettingNames;
import dev.sluice.internal.pool.Configuration;
import dev.sluice.internal.pool.LimitSource;
import dev.sluice.internal.pool.Waiter;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One connection factory's way through the server's connection manager. */
public final class ServerSource implements ConnectionSource {

  /** A server may take a moment to notice that a transaction has timed out. */
  private static final long TIMEOUT_LAG = TimeUnit.MILLISECONDS.toNanos(200);

  private static final long PROBE_WAIT = TimeUnit.MILLISECONDS.toNanos(50);

  /** The factory's side of it. */
  public interface Factory {
    /** Returns the pool, or throws if its properties are wrong. */
    ServerPool pool() throws SQLException;

    /** Calls {@code allocateConnection}. */
    EntryHandle allocate(ServerPool pool, @Nullable Credentials login) throws ResourceException;
  }

  private final Factory factory;
  private final ConnectionManager manager;
  private final ServerProfile profile;
  private final boolean transactional;
  private final boolean isApart;
  private final boolean tracksHandles;

  private final Runnable probe = this::probe;

  // Each is only ever learned again by a thread that does not see another's.
  private @Nullable Boolean wasSignedOn;
  private @Nullable Logins logins;

  /** What the server shows of the logins under one configuration. */
  private record Logins(Configuration configuration, ServerProfile.Mapping mapping) {}

  public ServerSource(Factory factory, ConnectionManager manager) throws SQLException {
    this(factory, manager, false);
  }

  private ServerSource(Factory factory, ConnectionManager manager, boolean isApart)
      throws SQLException {
    this.isApart = isApart;
    this.factory = factory;
    this.manager = manager;
    profile = factory.pool().profile();
    try {
      SettingNames.check(profile.propertyNames(manager));
    } catch (DatabaseException unknownName) {
      throw Failures.jdbc(unknownName);
    }
    transactional = profile.isTransactional(manager);
    tracksHandles = transactional && profile.tracksHandles(manager);
  }

  private ServerProfile.Allocation allocation(ServerPool server, @Nullable Credentials login) {
    ServerProfile.Allocation plain = () -> factory.allocate(server, login);
    return isApart && transactional ? () -> profile.allocateApart(manager, plain) : plain;
  }

  @Override
  public ConnectionSource apart() throws SQLException {
    return new ServerSource(factory, manager, true);
  }

  @Override
  public boolean canStayApart() throws SQLException {
    return !transactional || !lender().isInTransaction() || profile.allocatesApart();
  }

  /** Lets the pool open connections ahead of its first caller. */
  public void warm() throws SQLException {
    ServerPool server = factory.pool();
    server.lookedUpThrough(manager, probe);
    server.warm();
  }

  @Override
  public Lender lender() throws SQLException {
    return factory.pool().lender();
  }

  @Override
  public void checkSessionValues() throws SQLException {
    factory.pool().sharedCaches.check();
  }

  @Override
  public boolean isTransactional() {
    return transactional && !isApart;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Each change of properties makes a new configuration.
  public boolean bringsPoolsLogin(boolean besideSignOn) throws SQLException {
    ServerPool server = factory.pool();
    Logins known = logins;
    if (known == null || known.configuration != server.pool().configuration()) {
      known =
          new Logins(server.pool().configuration(), profile.mapping(manager, server.definition()));
      logins = known;
    }
    Boolean signedOn = wasSignedOn;
    return switch (known.mapping) {
      case NONE -> true;
      case BY_CALLER -> false;
      case UNSEEN -> signedOn != null && (besideSignOn || !signedOn);
    };
  }

  /** Asks the server until it gives an entry, refuses, or the waiter must stop. */
  @Override
  public ServerHandle allocate(Waiter waiter, @Nullable Credentials login, Asking how)
      throws SQLException {
    Deadline rebuild = null;
    while (true) {
      ServerPool server = factory.pool();
      Lender lender = server.lender();
      if (lender.pool().scheduler().isStopped()) {
        throw lender.pool().name().failure(profile.whyStopped(), "08001");
      }
      boolean allLent =
          how != Asking.AGAIN && lender.pool().waitQueue().slots() > server.entries.size();
      long start = allLent ? System.nanoTime() : 0;
      Object answer = ask(server, waiter, login, how, allLent);
      if (answer instanceof EntryHandle serverHandle) {
        if (allLent && !serverHandle.isFirstOfEntry && server.limit.callers() == LimitSource.NONE) {
          // Too briefly for the watch to see, it has waited for that entry.
          waiter.count(lender.pool().scheduler().now() - (System.nanoTime() - start));
        }
        return accept(serverHandle, login);
      } else if (answer instanceof Refusal refusal && !Thread.currentThread().isInterrupted()) {
        rebuild = rebuild == null ? Deadline.in(ServerPool.REBUILD) : rebuild;
        if (rebuild.isOver() || !profile.isRebuilding(refusal, isInFlux(server))) {
          throw explain(server, waiter, refusal);
        }
        // Nothing signals that the server is done.
        LockSupport.parkNanos(ServerWait.LOOK_EVERY);
      }
      waiter.checkTransaction();
      if (waiter.isVictim() || waiter.deadline().endedWait()) {
        throw waiter.failure();
      }
    }
  }

  /**
   * Returns the server's server handle or refusal, or null if the watch has called the waiter out.
   */
  private @Nullable Object ask(
      ServerPool server, Waiter waiter, @Nullable Credentials login, Asking how, boolean allLent) {
    boolean isTracked = tracksHandles && server.pool().settings().jta();
    Object component = isTracked ? profile.component() : null;
    server.strays.tellDueIn(component);
    server.reachThrough(manager, probe);
    boolean wasInterrupted = Thread.currentThread().isInterrupted();
    boolean poked;
    Object answer;
    ServerWait.Seat seat = server.inServer.sit(waiter, allLent || waiter.deadline().isBounded());
    try {
      long timeLeft = allLent ? transactionsTimeLeft(server) : Coordinator.ENDLESS;
      if (timeLeft != Coordinator.ENDLESS) {
        seat.expireIn(Math.max(0, timeLeft) + TIMEOUT_LAG);
      }
      ServerProfile.Allocation allocation = allocation(server, login);
      answer =
          isTracked
              ? profile.allocate(allocation, how != Asking.UNENLISTED && waiter.isInTransaction())
              : allocation.run();
      ((EntryHandle) answer).lentBy(manager, component);
    } catch (ResourceException | RuntimeException e) {
      answer = new Refusal(e, seat.blockedFor());
    } finally {
      poked = server.inServer.leave(seat, waiter);
    }
    Refusal refusal = answer instanceof Refusal thrown ? thrown : null;
    if (wasInterrupted || (refusal != null && !poked && profile.isInterrupt(refusal))) {
      // Each server clears the flag.
      Thread.currentThread().interrupt();
    }
    return refusal != null && poked ? null : answer;
  }

  private long transactionsTimeLeft(ServerPool server) {
    return jta(server.lender()).key() == null
        ? Coordinator.ENDLESS
        : profile.coordinator(manager, server.definition()).timeLeft();
  }

  private ServerHandle accept(EntryHandle serverHandle, @Nullable Credentials login)
      throws SQLException {
    if (serverHandle.refusal != null) {
      serverHandle.tellClosed();
      throw serverHandle.refusal;
    } else if (login == null
        && (wasSignedOn == null || (!wasSignedOn && serverHandle.signedOn()))) {
      wasSignedOn = serverHandle.signedOn();
    }
    return serverHandle;
  }

  private static boolean isInFlux(ServerPool server) {
    return !server.hasEntries()
        || server.pool().scheduler().now() - server.entries.lastChange() < ServerPool.REBUILD;
  }

  private SQLException explain(ServerPool server, Waiter waiter, Refusal refusal)
      throws SQLException {
    Optional<DatabaseException> own = refusal.own();
    boolean isSecondLocal =
        jta(server.lender()).key() != null
            && !server.pool().settings().xa()
            && profile.refusesSecondLocalResource(refusal);
    if (own.isPresent()) {
      return Failures.jdbc(own.get());
    } else if (transactionsTimeLeft(server) <= 0) {
      waiter.checkTransaction();
    }
    if (refusal.waited() > 0 && !isSecondLocal) {
      server.limit.refusedAfter(refusal.waited());
      return waiter.exhausted("the server's wait limit", server.limit, refusal.thrown());
    }
    String advice =
        isSecondLocal
            ? " This transaction already uses another pool or resource, and can hold only one local resource. Set xa=true on both."
            : "";
    return server
        .pool()
        .name()
        .failure(
            "the server gave no connection: "
                + refusal.words().replaceFirst("\\.?\\s*$", ".")
                + advice,
            "08004",
            refusal.thrown());
  }

  /** Borrows entries until the server has made a new one, which proves room for another session. */
  private void probe() {
    List<EntryHandle> taken = new ArrayList<>();
    try {
      ServerPool server = factory.pool();
      Waiter waiter = server.pool().unseen(Deadline.in(PROBE_WAIT));
      int size = server.entries.size();
      while (server.entries.size() <= size
          && taken.size() <= size
          && ask(server, waiter, null, Asking.UNENLISTED, true)
              instanceof EntryHandle serverHandle) {
        taken.add(serverHandle);
      }
    } catch (SQLException poolHasGone) {
      // Its callers find that out for themselves.
    } finally {
      taken.forEach(EntryHandle::tellClosed);
    }
  }
}
