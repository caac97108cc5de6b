package dev.sluice;

import java.time.Duration;
import java.util.Map;

/**
 * An immutable snapshot of a pool, counted in physical connections. Only Sluice implements this
 * interface; it may grow.
 */
public interface Stats {
  /**
   * Returns {@code maxOpenConns}, or what is in force for {@code auto} or under a shared limit. It
   * is 0 where only the server's limit applies: see {@link #limit()}.
   */
  int maxOpen();

  /**
   * Returns the lowest limit on connections in use, whoever sets it: the server's maximum pool size
   * counts too. It is 0 if no limit is known. A suspension does not change it.
   */
  int limit();

  /** Says which limit callers run into first, and why it is what it is. */
  String limitReason();

  /** Returns whether {@code maxOpenConns} is {@code auto}. */
  boolean isMaxOpenAuto();

  /** Returns how many connections may stay idle just now. */
  int maxIdle();

  /** Returns whether {@code maxIdleConns} is {@code auto}, or is unset and follows demand now. */
  boolean isMaxIdleAuto();

  /** Returns the connections that are open: in use or idle. */
  int open();

  /** Returns the connections that callers hold. */
  int inUse();

  /** Returns the connections that are open and free. */
  int idle();

  /** Returns the callers that now wait for a connection. */
  int waiting();

  /** Returns how often a connection was lent. All calls in one transaction are one borrow. */
  long borrowCount();

  /** Returns how many calls have had to wait, those still waiting included. */
  long waitCount();

  /** Returns the total length of the waits that have ended. */
  Duration waitDuration();

  /** Returns how many callers have given up, or been turned away, while they waited. */
  long timeouts();

  /** Returns how many statements and commits have run for over a second, give or take 100 ms. */
  long slowStatements();

  /** Returns how many leaks have been logged, the warnings of {@code leakWarningTime} included. */
  long leaks();

  /** Returns the connections closed because no more could stay idle. */
  long maxIdleClosed();

  /** Returns the connections closed by {@code connMaxIdleTime}. */
  long maxIdleTimeClosed();

  /** Returns the connections closed by {@code connMaxLifetime}. */
  long maxLifetimeClosed();

  /** Returns the connections closed because they had failed, or could not be made clean again. */
  long brokenClosed();

  /** Returns the connections closed by the server: its idle timeout, age limit or a flush. */
  long serverClosed();

  /** Returns how often a session was reset between borrowers. */
  long sessionResets();

  /** Returns the logins that succeeded. */
  long dials();

  /** Returns the logins that failed. */
  long loginFailures();

  /** Returns the connections that {@code shareDatabaseLimit} now grants the pool, or else 0. */
  int share();

  /** Returns how often {@code deadHostTimeout} has left a host that was dead or read-only. */
  long hostsGivenUp();

  /** Returns how many borrows from {@link Database#replica()} have gone each way. */
  Map<ReadRoute, Long> replicaReads();
}
