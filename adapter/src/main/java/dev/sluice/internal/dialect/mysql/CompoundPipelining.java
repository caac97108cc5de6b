package dev.sluice.internal.dialect.mysql;

import dev.sluice.internal.base.Failures;
import dev.sluice.internal.dialect.Pipelining;
import dev.sluice.internal.dialect.RidingReset;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends MariaDB the statements as one compound statement, which stops at the first failure. Each is
 * followed by a query for its count, so the answers show how far it has got.
 */
final class CompoundPipelining implements Pipelining {
  private static final String COUNT = "sluice_count";

  private final MariaDbDialect dialect;
  private final MariaDbWire wire;

  CompoundPipelining(MariaDbDialect dialect, MariaDbWire wire) {
    this.dialect = dialect;
    this.wire = wire;
  }

  @Override
  public boolean takes(String sql, boolean wantsKey) {
    return MultiQueryPipelining.canBeJoined(sql);
  }

  @Override
  public String join(Steps steps, boolean commits) {
    StringBuilder text = new StringBuilder("begin not atomic\n");
    text.append(commits ? "start transaction;\n" : "");
    for (int step = 0; step < steps.size(); step++) {
      text.append(steps.sql(step)).append("\n;select row_count() as " + COUNT + ";\n");
    }
    return text.append(commits ? "commit;\nend" : "end").toString();
  }

  @Override
  public void run(
      Steps steps, PreparedStatement joined, boolean commits, @Nullable RidingReset riding)
      throws SQLException {
    // In the client's place, it has the driver's lock, without which a cancel does nothing.
    wire.intercept(
        request -> {
          wire.intercept(null);
          exchange(steps, request, commits, riding);
          return wire.noResults();
        });
    try {
      joined.execute();
    } finally {
      wire.intercept(null);
    }
  }

  private void exchange(
      Steps steps, Object[] request, boolean commits, @Nullable RidingReset riding)
      throws SQLException {
    // A failure leaves the transaction open. After a success this does nothing.
    Object rollback = wire.command("rollback");
    wire.finishStream();
    wire.send(request[0]);
    if (commits) {
      wire.send(rollback);
    }
    if (riding instanceof MariaDbRidingReset reset) {
      reset.sendArmed();
    }
    int done = 0;
    SQLException failure = null;
    try {
      ResultSet rows = null;
      while (wire.readResult(request, done < steps.size() ? steps.mostRows(done) : 0)
          instanceof ResultSet result) {
        if (result.getMetaData().getColumnLabel(1).equals(COUNT) && result.next()) {
          steps.gave(done++, rows, result.getLong(1));
          rows = null;
        } else {
          rows = result;
        }
      }
    } catch (SQLException e) {
      failure = e;
    }
    boolean isWhole = true;
    if (commits && !dialect.isClosed()) {
      try {
        wire.readAnswer(rollback);
        isWhole = failure == null || !wire.hadWarnings();
      } catch (SQLException lostAfterTheOutcome) {
        dialect.cancels().sever();
      }
    }
    if (riding != null) {
      riding.succeeded();
    }
    if (failure != null) {
      steps.failedAt(done == 0 && Failures.hasState(failure, "42") ? unparsed(steps) : done);
      throw MultiQueryPipelining.explain(failure, commits && done == steps.size(), isWhole);
    }
  }

  /** A text is parsed whole before any of it runs. Preparing shows which part is at fault. */
  private int unparsed(Steps steps) {
    for (int step = 0; step < steps.size(); step++) {
      try {
        dialect.execute("prepare sluice_probe from ?", List.of(steps.sql(step)));
        dialect.execute("deallocate prepare sluice_probe");
      } catch (SQLException e) {
        return step;
      }
    }
    return 0;
  }
}
