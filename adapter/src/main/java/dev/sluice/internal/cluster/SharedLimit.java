package dev.sluice.internal.cluster;

import dev.sluice.Notice;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.base.SerialWork;
import dev.sluice.internal.connection.Dialer;
import dev.sluice.internal.dialect.Census;
import dev.sluice.internal.pool.LimitSource;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Sidecar;
import dev.sluice.internal.pool.Suspension;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds a pool to its share. A worker runs one round at a time, and owns the state meanwhile. */
public final class SharedLimit implements LimitSource, Sidecar {
  private static final long ROUND = TimeUnit.MILLISECONDS.toNanos(200);
  private static final long ROUND_FOR_EACH_POOL = TimeUnit.MILLISECONDS.toNanos(10);
  private static final long AFTER_FAILURE = TimeUnit.SECONDS.toNanos(2);

  /** How long it knocks, stays out, stays on with no connection, and leaves the log alone. */
  private static final long A_WHILE = TimeUnit.SECONDS.toNanos(10);

  private enum Role {
    /** It has no connection, and will claim before it opens one. */
    AWAY,
    MEMBER,
    /** The database has no room for its claim, so it does not grow. */
    KNOCKING,
    /** It cannot take part, and has no limit but the database's refusals. */
    ALONE
  }

  private record Status(Role role, int share, String why, long since) {}

  private final Pool pool;
  private final Supplier<ClassLoader> drivers;
  private final Demand demand;
  private final SideSession session;
  private final SerialWork rounds;
  private volatile Status status = new Status(Role.AWAY, 0, "", 0);
  private volatile long nextRound;
  private volatile long lastNeeded;

  // The round's own.
  private Shares shares = new Shares();
  private int members;
  private int logged;
  private long loggedAt;
  private boolean hasWarned;

  /** Creates one that looks for the driver with what {@code drivers} gives. */
  public SharedLimit(Pool pool, Supplier<ClassLoader> drivers) {
    this.pool = pool;
    session = new SideSession(pool);
    this.drivers = drivers;
    rounds = new SerialWork(pool.scheduler());
    demand = new Demand(pool);
    nextRound = pool.scheduler().now();
    lastNeeded = nextRound - A_WHILE;
  }

  @Override
  public void tick(long now) {
    demand.sample();
    if (isNeeded()) {
      lastNeeded = now;
    }
    if (now - nextRound >= 0 && (status.role != Role.AWAY || isNeeded())) {
      start();
    }
  }

  private boolean isNeeded() {
    return pool.capacity().open() > 0 || pool.waitQueue().slots() > 0;
  }

  @Override
  public void roomWanted() {
    if (status.role == Role.AWAY) {
      start();
    }
  }

  private void start() {
    if (!session.isStopped()) {
      rounds.start(
          () -> {
            long pause = round();
            nextRound = pool.scheduler().now() + pause;
          });
    }
  }

  /** Returns how long it is to the next. */
  private long round() {
    long now = pool.scheduler().now();
    boolean isEnding = pool.suspension() != Suspension.State.RUNNING;
    if (!isNeeded() && (isEnding || now - lastNeeded >= A_WHILE)) {
      session.close();
      become(Role.AWAY, 0, "");
      return 0;
    }
    // The claim belongs with the host and the user that the pool's connections now have.
    session.closeIfRetired();
    boolean wasMember = session.isOpen();
    try {
      if (!wasMember) {
        pool.dialer().checkNotRefused(null, drivers.get());
        session.open(pool.lifecycle().loginAside(null, drivers.get()));
        shares = new Shares();
      }
      return follow(
          shares.next(
              session.ask(
                  Deadline.in(pool.connectTimeout()),
                  cluster ->
                      cluster.census(
                          demand.wants(), Math.min(Census.MOST, pool.capacity().open())))),
          now);
    } catch (SQLException e) {
      if (Dialer.isFull(e)) {
        return knock(now);
      } else if (wasMember) {
        // Its share holds while it logs in again.
        return 0;
      }
      return goAlone(
          Failures.root(e).getMessage(), Failures.hasState(e, "0A") ? 6 * A_WHILE : AFTER_FAILURE);
    }
  }

  private long follow(Shares.Share share, long now) {
    Census.Quota quota = share.quota();
    if (share.size() == ShareRule.LEFT_OUT) {
      return goAlone(quota.name() + " leaves fewer than two connections for each pool.", A_WHILE);
    }
    int pools = quota.claims().size();
    String why =
        "%s of %d, among %d %s"
            .formatted(quota.name(), quota.limit(), pools, pools == 1 ? "pool" : "pools");
    become(Role.MEMBER, share.size(), why);
    if (pools != members || (share.size() != logged && now - loggedAt >= A_WHILE)) {
      members = pools;
      logged = share.size();
      loggedAt = now;
      pool.listener()
          .notice(Notice.Kind.LIMIT, "its share is %d, under %s.".formatted(logged, why), null);
    }
    hasWarned = false;
    return Math.max(ROUND, pools * ROUND_FOR_EACH_POOL);
  }

  private long knock(long now) {
    if (status.role != Role.KNOCKING) {
      // One fewer, in case its own connections are what is in the way.
      become(Role.KNOCKING, Math.max(1, pool.capacity().open() - 1), "a full database");
    } else if (now - status.since >= A_WHILE) {
      return goAlone("the database has no room for the session that holds its claim.", A_WHILE);
    }
    return ROUND;
  }

  private long goAlone(@Nullable String why, long pause) {
    session.close();
    become(Role.ALONE, 0, "");
    if (!hasWarned && !session.isStopped()) {
      hasWarned = true;
      pool.listener()
          .warned(
              "shareDatabaseLimit is not in force, and callers wait if the database is full: "
                  + why,
              null);
    }
    return pause;
  }

  private void become(Role role, int share, String why) {
    Status before = status;
    status =
        new Status(role, share, why, role == before.role ? before.since : pool.scheduler().now());
    members = role == Role.MEMBER ? members : 0;
    if (role != before.role || share != before.share) {
      pool.limitChanged();
    }
    if (share != before.share) {
      pool.listener().tellAll(listener -> listener.shareChanged(share));
    }
  }

  @Override
  public boolean isAtRest() {
    return !session.isOpen() && !rounds.isRunning();
  }

  @Override
  public void stop() {
    session.stop();
    pool.limitChanged();
  }

  @Override
  public int callers() {
    return Math.max(1, keeps());
  }

  @Override
  public int sessions() {
    return status.role == Role.AWAY && !session.isStopped() ? 0 : callers();
  }

  /** A pool with a share of 0 keeps no idle connection, yet its next caller need not wait. */
  @Override
  public int keeps() {
    Status now = status;
    return now.role == Role.AWAY || now.role == Role.ALONE || session.isStopped()
        ? NONE
        : now.share;
  }

  @Override
  public boolean isSetByDatabase() {
    return true;
  }

  @Override
  public boolean isMaxOpen() {
    return true;
  }

  @Override
  public String name() {
    return "the database's connection limit";
  }

  @Override
  public String reason() {
    Status now = status;
    return now.role == Role.AWAY
        ? "no share of the database claimed yet"
        : "a share of %d under %s".formatted(now.share, now.why);
  }
}
