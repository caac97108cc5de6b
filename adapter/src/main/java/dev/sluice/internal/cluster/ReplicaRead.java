package dev.sluice.internal.cluster;

import dev.sluice.Block;
import dev.sluice.ReadRoute;
import dev.sluice.internal.base.CallOptions;
import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.borrow.Borrowing;
import dev.sluice.internal.borrow.ConnectionHandle;
import dev.sluice.internal.borrow.ConnectionHandle.Opener;
import dev.sluice.internal.borrow.ConnectionSource;
import dev.sluice.internal.borrow.Enlistment;
import dev.sluice.internal.borrow.Jta;
import dev.sluice.internal.borrow.Lender;
import dev.sluice.internal.borrow.Purpose;
import dev.sluice.internal.borrow.StatementInterceptor;
import dev.sluice.internal.borrow.StatementRunner;
import dev.sluice.internal.borrow.ThreadContext;
import dev.sluice.internal.dialect.LogPosition;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One caller's way to a handle of the read-only view: on a standby if it can, else the primary. */
public final class ReplicaRead<H extends ConnectionHandle> {
  /** How long a standby has to lend a connection and answer on it. */
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

  private final ConnectionSource primary;
  private final Lender lender;
  private final Replicas replicas;
  private final LogPosition token;
  private final @Nullable Credentials login;
  private final Opener<H> opener;
  private final Purpose purpose;
  private final CallOptions callOptions;
  private final Deadline deadline;
  private ReadRoute route = ReadRoute.UNAVAILABLE;

  /** Readies a borrow that must also see {@code token}, which is from another node. */
  public ReplicaRead(
      ConnectionSource primary,
      LogPosition token,
      @Nullable Credentials login,
      Opener<H> opener,
      Purpose purpose,
      CallOptions callOptions,
      Deadline deadline)
      throws SQLException {
    this.primary = primary;
    this.token = token;
    this.login = login;
    this.opener = opener;
    this.purpose = purpose;
    this.callOptions = callOptions;
    this.deadline = deadline;
    lender = primary.lender();
    replicas = Replicas.of(lender.pool());
  }

  /** Opens the handle, through {@code onPrimary} if no standby will do. */
  public H open(JdbcCall<H> onPrimary) throws SQLException {
    Jta jta = primary.jta(lender);
    boolean isInJta = jta.key() != null;
    boolean isInBlock = ThreadContext.transaction(lender) != null;
    H handle = null;
    if (!replicas.hasStandbys()) {
      route = ReadRoute.NO_REPLICAS;
    } else if (isInBlock || (isInJta && (isLasting() || Enlistment.mayHaveWritten(jta, lender)))) {
      // A lasting handle may be read again after the transaction has written.
      route = ReadRoute.TRANSACTION;
    } else {
      handle = onAnyStandby();
    }
    if (handle == null) {
      handle = onPrimary.call();
      handle.interceptWith(
          new ReadOnlyInterceptor(lender.pool().name(), () -> !isInBlock && jta.key() == null));
    }
    ReadRoute taken = route;
    lender.pool().listener().tellAll(listener -> listener.readRouted(taken));
    return handle;
  }

  private boolean isLasting() {
    return purpose != Purpose.CALL && purpose != Purpose.ROWS;
  }

  private @Nullable H onAnyStandby() throws SQLException {
    for (Standby standby : replicas.inTurn()) {
      ConnectionSource source = standby.source();
      if (source == null) {
        continue;
      } else if (!source.canStayApart()) {
        route = ReadRoute.TRANSACTION;
        continue;
      }
      LogPosition own = replicas.position(deadline);
      if (own == null) {
        route = ReadRoute.NO_POSITION;
        return null;
      }
      try {
        H handle = on(standby, source, own);
        if (handle != null) {
          standby.served();
          route = ReadRoute.STANDBY;
          return handle;
        }
        route = ReadRoute.LAGGING;
      } catch (SQLException e) {
        deadline.checkWithInterrupt(lender.pool().name());
        standby.failed(e);
      }
    }
    return null;
  }

  /** Returns null if it lags. */
  private @Nullable H on(Standby standby, ConnectionSource source, LogPosition own)
      throws SQLException {
    // Half of the caller's time is kept for the primary.
    Deadline soon = deadline.atMost(PATIENCE).atMost(Math.max(1, deadline.left() / 2));
    Map<String, String> values = ThreadContext.values(lender);
    Block<H, SQLException> borrow =
        () -> Borrowing.borrow(source, login, purpose, callOptions, soon, opener, true);
    H handle =
        values.isEmpty() ? borrow.run() : ThreadContext.withValues(source.lender(), values, borrow);
    boolean isFresh = false;
    try {
      isFresh = handle.locked(soon, runner -> isFresh(standby, runner, own, soon));
    } finally {
      if (!isFresh) {
        handle.close();
      }
    }
    if (!isFresh) {
      return null;
    }
    StatementInterceptor readOnly = new ReadOnlyInterceptor(lender.pool().name(), () -> true);
    handle.interceptWith(
        isLasting() ? new FreshnessInterceptor(primary, values, readOnly) : readOnly);
    return handle;
  }

  private boolean isFresh(Standby standby, StatementRunner runner, LogPosition own, Deadline soon)
      throws SQLException {
    if (standby.reaches(runner, own.and(token), soon)) {
      return true;
    }
    LogPosition replayed = runner.connection().cluster().replayed();
    if (!replayed.follows(own.and(token))) {
      // The position may be from before a failover that the standby has followed.
      LogPosition now = replicas.log.recentPosition(soon);
      if (replayed.covers(now.and(token))) {
        return true;
      }
    }
    if (!replayed.covers(own)) {
      standby.lagged();
    }
    return false;
  }
}
