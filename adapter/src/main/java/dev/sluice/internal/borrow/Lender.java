package dev.sluice.internal.borrow;

import dev.sluice.internal.pool.Pool;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A pool as its borrows see it, with what they share. */
public final class Lender {
  public final Pool pool;
  private final Jta serversJta;

  /** The XA branches that are being finished in the background. */
  public final Set<String> branchesInDoubt = ConcurrentHashMap.newKeySet();

  /**
   * Whether the log has said that the pool is the last agent of resources that are not Sluice's.
   */
  public volatile boolean hasWarnedOfLastAgent;

  /** Whether container-managed sign-on has ever brought a login other than the pool's own. */
  volatile boolean hasContainerLogins;

  /** Whether no server has a say in who gets a connection. */
  final boolean isStandalone;

  public Lender(Pool pool, Jta jta, boolean isStandalone) {
    this.isStandalone = isStandalone;
    this.pool = pool;
    serversJta = jta;
  }

  public Pool pool() {
    return pool;
  }

  /** Returns the transactions that the pool joins under its present settings. */
  Jta jta() {
    return pool.settings().jta() ? serversJta : Jta.OFF;
  }

  /** Returns whether the calling thread has a transaction that the pool would join. */
  public boolean isInTransaction() {
    return jta().key() != null;
  }
}
