package dev.sluice;

import java.util.List;
import java.util.Map;

/**
 * A pool in JMX, named {@code dev.sluice:type=Pool,name="<the pool's name>"}. It is registered from
 * the first lookup until the pool is deleted or, in a server that does not show that, while the
 * server's pool has any entry. The counters are those of {@link Stats}, and the limits those of
 * {@link Database}. Only Sluice implements this interface; it may grow.
 */
public interface PoolMXBean {
  /** Returns the version of Sluice, such as {@code 2.0.0}. */
  String getVersion();

  /** See {@link Stats#limit()}. */
  int getLimit();

  /** See {@link Stats#maxIdle()}. */
  int getMaxIdle();

  /** See {@link Stats#maxOpen()}. */
  int getMaxOpen();

  /** See {@link Stats#open()}. */
  int getOpen();

  /** See {@link Stats#inUse()}. */
  int getInUse();

  /** See {@link Stats#idle()}. */
  int getIdle();

  /** See {@link Stats#waiting()}. */
  int getWaiting();

  /** See {@link Stats#waitCount()}. */
  long getWaitCount();

  /** See {@link Stats#waitDuration()}. */
  long getWaitDurationMillis();

  /** See {@link Stats#maxIdleClosed()}. */
  long getMaxIdleClosed();

  /** See {@link Stats#maxIdleTimeClosed()}. */
  long getMaxIdleTimeClosed();

  /** See {@link Stats#maxLifetimeClosed()}. */
  long getMaxLifetimeClosed();

  /** See {@link Stats#brokenClosed()}. */
  long getBrokenClosed();

  /** See {@link Stats#serverClosed()}. */
  long getServerClosed();

  /** See {@link Stats#dials()}. */
  long getDials();

  /** See {@link Stats#loginFailures()}. */
  long getLoginFailures();

  /** See {@link Stats#timeouts()}. */
  long getTimeouts();

  /** See {@link Stats#slowStatements()}. */
  long getSlowStatements();

  /** See {@link Stats#leaks()}. */
  long getLeaks();

  /** See {@link Stats#sessionResets()}. */
  long getSessionResets();

  /** See {@link Stats#borrowCount()}. */
  long getBorrowCount();

  /** See {@link Stats#share()}. */
  int getShare();

  /** See {@link Stats#hostsGivenUp()}. */
  long getHostsGivenUp();

  /** See {@link Stats#replicaReads()}. */
  Map<String, Long> getReplicaReads();

  /** See {@link Stats#limitReason()}. */
  String getLimitReason();

  /** Returns the age of the oldest of {@link Database#holders()}, or 0 if there is none. */
  long getOldestHoldMillis();

  /** Returns the age of the oldest holder that is waiting for the database, or 0. */
  long getOldestRunningHoldMillis();

  /** Returns the age of the oldest holder that is not waiting for the database, or 0. */
  long getOldestQuietHoldMillis();

  /** Returns the longest {@link ConnectionHolder#runningFor()} among the holders. */
  long getOldestStatementMillis();

  /** Describes each of {@link Database#holders()}. */
  List<String> getHolders();

  /** Describes each of {@link Database#callSites()}. */
  List<String> getCallSites();

  /** Returns {@code running}, {@code suspended}, {@code draining} or {@code drained}. */
  String getState();

  /**
   * Lends no more connections until {@link #resume()}. Callers wait, within their deadlines. A
   * thread that holds one may still get another, so that open work finishes.
   */
  void suspend();

  /** Suspends the pool and closes its connections, each busy one when its work ends. */
  void drain();

  /** Ends a suspension. */
  void resume();

  /** See {@link Limits#maxOpenConns()}. */
  int getMaxOpenConns();

  /** See {@link Database#setMaxOpenConns}. */
  void setMaxOpenConns(int n);

  /** See {@link Limits#maxIdleConns()}. */
  int getMaxIdleConns();

  /** See {@link Database#setMaxIdleConns}. */
  void setMaxIdleConns(int n);

  /** Returns whether {@code maxOpenConns} is {@code auto}. */
  boolean isMaxOpenConnsAuto();

  /** Sets it to {@code auto}, or with false, to the number that is in force. */
  void setMaxOpenConnsAuto(boolean auto);

  /** See {@link Stats#isMaxIdleAuto()}. */
  boolean isMaxIdleConnsAuto();

  /** Sets it to {@code auto}, or with false, to the number that is in force. */
  void setMaxIdleConnsAuto(boolean auto);

  /** See {@link Limits#connMaxIdleTime()}. */
  long getConnMaxIdleTimeMillis();

  /** See {@link Database#setConnMaxIdleTime}. */
  void setConnMaxIdleTimeMillis(long millis);

  /** See {@link Limits#connMaxLifetime()}. */
  long getConnMaxLifetimeMillis();

  /** See {@link Database#setConnMaxLifetime}. */
  void setConnMaxLifetimeMillis(long millis);
}
