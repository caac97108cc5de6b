package dev.sluice.internal.pool;

import dev.sluice.CloseReason;
import dev.sluice.internal.connection.Login;
import dev.sluice.internal.connection.PhysicalConnection;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** A connection with its history in the pool. Whoever has taken it may change it. */
public final class PooledConnection {
  private static final AtomicReferenceFieldUpdater<PooledConnection, Holder> HOLDER =
      AtomicReferenceFieldUpdater.newUpdater(PooledConnection.class, Holder.class, "holder");

  public final Login login;

  /** The pool's generation as its login began. */
  final long generation;

  private final long born;

  /** Cut at random, so that connections opened together do not expire together. */
  private final double lifetimeShare = 1 - ThreadLocalRandom.current().nextDouble(0.1);

  /** When it was last lent, or last came back. */
  long since;

  /** When the keepalive last asked it, if later than that. */
  long keptAlive;

  /** How often it was lent. Others read it as a hint. */
  long borrows;

  /** How many of the pool's connections had broken when this one was last known to work. */
  int trust;

  /**
   * Whether it is on a database that the pool has left. Guarded by the {@link ConnectionLifecycle}.
   */
  boolean isLeftBehind;

  private volatile @Nullable Holder holder;

  PooledConnection(Login login, long generation, int trust, long now) {
    this.login = login;
    this.generation = generation;
    this.trust = trust;
    born = now;
    since = now;
    keptAlive = now;
  }

  public PhysicalConnection physical() {
    return login.connection();
  }

  public long since() {
    return since;
  }

  @Nullable Holder holder() {
    return holder;
  }

  public void heldBy(@Nullable Holder borrower) {
    HOLDER.lazySet(this, borrower);
  }

  /** Returns false unless {@code borrower} held it until now. */
  public boolean takeFrom(Holder borrower) {
    return HOLDER.compareAndSet(this, borrower, null);
  }

  /** Returns whether its lifetime ends soon: within a twentieth of it, or a second. */
  boolean isNearItsEnd(PoolLimits limits, long now) {
    long lifetime = (long) (limits.maxLifetime() * lifetimeShare);
    long notice = Math.max(lifetime / 20, Math.min(lifetime / 3, TimeUnit.SECONDS.toNanos(1)));
    return lifetime > 0 && now - born >= lifetime - notice;
  }

  /**
   * Returns the limit that it has passed first while it was idle, if any.
   *
   * @param isNeeded whether {@code minIdleConns} spares it the idle time
   */
  @Nullable CloseReason expiry(PoolLimits limits, long now, boolean isNeeded) {
    long maxIdleTime = isNeeded ? 0 : limits.maxIdleTime();
    long overIdle = maxIdleTime == 0 ? -1 : now - since - maxIdleTime;
    long lifetime = limits.maxLifetime();
    long overAge = lifetime == 0 ? -1 : now - born - (long) (lifetime * lifetimeShare);
    if (overIdle < 0 && overAge < 0) {
      return null;
    }
    return overIdle >= overAge ? CloseReason.MAX_IDLE_TIME : CloseReason.MAX_LIFETIME;
  }
}
