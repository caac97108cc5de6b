package dev.sluice.internal.cluster;

import dev.sluice.Notice;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Durations;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.SerialWork;
import dev.sluice.internal.connection.PhysicalConnection;
import dev.sluice.internal.dialect.Cluster;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Sidecar;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks a host, on a session of its own, whether it is there and takes writes, for as long as the
 * pool has connections to it. A worker runs one look at a time, and owns the state meanwhile.
 */
final class HostWatch implements Sidecar {
  private final Pool pool;
  private final Host host;
  private final long deadAfter;
  private final Supplier<ClassLoader> drivers;
  private final Runnable tryLast;
  private final SideSession session;
  private final SerialWork looks;

  /** The timer's own. */
  private long nextLook;

  /** When the first of the questions that have had no answer was put. */
  private volatile @Nullable Long silentSince;

  /** Whether the last question on its session ran out of time, and nothing has answered since. */
  private boolean timedOut;

  HostWatch(Pool pool, Host host, long deadAfter, Supplier<ClassLoader> drivers, Runnable tryLast) {
    this.pool = pool;
    session = new SideSession(pool);
    this.host = host;
    this.deadAfter = deadAfter;
    this.drivers = drivers;
    this.tryLast = tryLast;
    looks = new SerialWork(pool.scheduler());
    nextLook = pool.scheduler().now();
  }

  @Override
  public void tick(long now) {
    boolean isDue =
        host.hasConnections() ? now - nextLook >= 0 : session.isOpen() || silentSince != null;
    if (isDue && !session.isStopped() && !looks.isRunning()) {
      nextLook = now + deadAfter / 4;
      looks.start(this::look);
    }
  }

  private void look() {
    long start = System.nanoTime();
    session.closeIfRetired();
    if (!host.hasConnections()) {
      session.close();
      silentSince = null;
      timedOut = false;
    } else if (answers() || answersALogin() || session.isStopped()) {
      silentSince = null;
      timedOut = false;
    } else {
      long since = Objects.requireNonNullElse(silentSince, start);
      boolean isDead = System.nanoTime() - since >= deadAfter;
      silentSince = isDead ? null : since;
      if (isDead) {
        giveUp();
      }
    }
  }

  private boolean answers() {
    Deadline deadline = Deadline.in(deadAfter / 2);
    try {
      if (!session.ask(deadline, Cluster::takesWrites) && host.isPrimary.getAndSet(false)) {
        leave();
      }
      return true;
    } catch (SQLException e) {
      timedOut |= deadline.isOver();
      return false;
    }
  }

  /** A second opinion, since one session can be lost while the host is well. */
  private boolean answersALogin() {
    Deadline deadline = timedOut ? Deadline.in(deadAfter) : Deadline.NONE;
    try {
      Optional<PhysicalConnection> fresh =
          pool.lifecycle().probe(host.url, deadAfter / 2, drivers.get(), deadline);
      if (fresh.isPresent()) {
        session.open(fresh.get());
        answers();
      }
      return fresh.isPresent();
    } catch (SQLException refusal) {
      // A full database has answered. A failed name lookup or provider says nothing either way.
      return !(timedOut && (deadline.isOver() || Failures.hasState(refusal, "08")));
    }
  }

  private void leave() {
    tryLast.run();
    pool.evictor().retireAll();
    pool.listener()
        .notice(
            Notice.Kind.HOST_GIVEN_UP,
            host + " has turned read-only. Its connections close as their work ends.",
            null);
  }

  private void giveUp() {
    tryLast.run();
    host.isPrimary.set(false);
    List<PhysicalConnection> lost = host.takeConnections();
    lost.forEach(PhysicalConnection::markBroken);
    lost.forEach(connection -> pool.scheduler().execute(connection::sever));
    pool.supply().requireValidation();
    pool.evictor().dropIdle();
    pool.listener()
        .notice(
            Notice.Kind.HOST_GIVEN_UP,
            "%s has not answered for deadHostTimeout (%s). Its connections are cut, and a write that was under way may or may not be stored."
                .formatted(host, Durations.format(deadAfter)),
            null);
  }

  @Override
  public boolean isAtRest() {
    return !session.isOpen() && !looks.isRunning();
  }

  @Override
  public void stop() {
    session.stop();
  }
}
