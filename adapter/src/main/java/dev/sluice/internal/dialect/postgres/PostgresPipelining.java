package dev.sluice.internal.dialect.postgres;

import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.Pipelining;
import dev.sluice.internal.dialect.RidingReset;
import dev.sluice.internal.dialect.postgres.PostgresWire.Part;
import dev.sluice.internal.dialect.postgres.PostgresWire.Replies;
import dev.sluice.internal.dialect.postgres.PostgresWire.Request;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends each statement with its own plan and arguments, and one Sync message behind them all. */
final class PostgresPipelining implements Pipelining {
  private final Dialect dialect;
  private final PostgresWire wire;
  private final Part begin;
  private final Part commit;

  PostgresPipelining(Dialect dialect, PostgresWire wire) throws SQLException {
    this.dialect = dialect;
    this.wire = wire;
    begin = wire.parse("begin").get(0);
    commit = wire.parse("commit").get(0);
  }

  @Override
  public boolean takes(String sql, boolean wantsKey) {
    return true;
  }

  /** The driver reads only once it has sent all, so what follows must fit the network's buffers. */
  @Override
  public long mostBytesAfterQuery() {
    return 32 << 10;
  }

  @Override
  public @Nullable String join(Steps steps, boolean commits) {
    return null;
  }

  @Override
  public void run(
      Steps steps, PreparedStatement unused, boolean commits, @Nullable RidingReset riding)
      throws SQLException {
    List<PreparedStatement> statements = new ArrayList<>();
    List<Part> parts = new ArrayList<>();
    List<Part> unplanned = new ArrayList<>();
    int flags = PostgresWire.ROWS_AND_STATUS;
    wire.intercept(null);
    for (int step = 0; step < steps.size(); step++) {
      statements.add(steps.bind(step));
      Request request = wire.capture(statements.get(step));
      parts.add(request.part());
      flags |= request.flags() & ~PostgresWire.UNNAMED_PLAN;
      if ((request.flags() & PostgresWire.UNNAMED_PLAN) != 0) {
        unplanned.add(request.part());
      }
    }
    steps.failedAt(-1);
    // The flags hold for all parts, so one that is to have no plan loses it afterwards.
    flags |= unplanned.size() == parts.size() ? PostgresWire.UNNAMED_PLAN : 0;
    int ahead = riding instanceof PostgresRidingReset reset ? reset.ahead() : commits ? 1 : 0;
    Replies replies =
        riding instanceof PostgresRidingReset reset
            ? reset.send(parts, 0, flags)
            : commits ? sendAsTransaction(parts, flags) : wire.send(parts, 0, flags);
    for (Part part : unplanned) {
      wire.forgetPlan(part);
    }
    if (replies.failure != null) {
      steps.failedAt(replies.completed - ahead);
      throw replies.failure;
    }
    for (int step = 0; step < steps.size(); step++) {
      PreparedStatement statement = statements.get(step);
      wire.replay(statement, replies, ahead + step);
      steps.gave(step, statement.getResultSet(), statement.getLargeUpdateCount());
    }
  }

  private Replies sendAsTransaction(List<Part> parts, int flags) throws SQLException {
    List<Part> all = new ArrayList<>(List.of(begin));
    all.addAll(parts);
    all.add(commit);
    Replies replies = wire.send(all, 0, flags);
    if (replies.failure == null) {
      PostgresTransactions.checkDurable(replies.warnings);
    } else if (!dialect.isClosed() && dialect.transactions().isInRawTransaction().orElse(true)) {
      dialect.execute("rollback");
    }
    return replies;
  }
}
