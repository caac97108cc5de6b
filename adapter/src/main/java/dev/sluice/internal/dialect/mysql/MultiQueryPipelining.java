package dev.sluice.internal.dialect.mysql;

import dev.sluice.internal.dialect.Pipelining;
import dev.sluice.internal.dialect.RidingReset;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sends the statements as one text, where the URL has {@code allowMultiQueries}. */
final class MultiQueryPipelining implements Pipelining {
  /** Only the server knows whether it runs such a comment, and the others look at what ran last. */
  private static final Pattern NOT_JOINED =
      Pattern.compile("(?i)/\\*M?!|row_count|warning_count|error_count|found_rows");

  /** A kill and a time limit, which may have come just after the commit. */
  private static final Set<Integer> STOPPED = Set.of(1317, 1969, 3024);

  private final MySqlFamily dialect;

  MultiQueryPipelining(MySqlFamily dialect) {
    this.dialect = dialect;
  }

  static boolean canBeJoined(String sql) {
    return !NOT_JOINED.matcher(sql).find();
  }

  @Override
  public boolean takes(String sql, boolean wantsKey) {
    return canBeJoined(sql) && (!wantsKey || dialect.isMariaDbServer);
  }

  @Override
  public boolean leavesState() {
    return true;
  }

  /**
   * The driver drops the earlier results at a failure, so a variable keeps the place. Its own limit
   * on rows would take a round trip.
   */
  @Override
  public String join(Steps steps, boolean commits) {
    StringBuilder text = new StringBuilder("set @sluice_limit = @@sql_select_limit;");
    text.append(commits ? "start transaction;" : "");
    for (int step = 0; step <= steps.size(); step++) {
      int most = step < steps.size() ? steps.mostRows(step) : 0;
      text.append("set @sluice_step = " + step + ", sql_select_limit = ")
          .append(most > 0 ? String.valueOf(most) : "@sluice_limit")
          .append(step < steps.size() ? ";\n" + steps.sql(step) + "\n;" : "");
    }
    return text.append(commits ? ";commit" : "").toString();
  }

  @Override
  public void run(
      Steps steps, PreparedStatement joined, boolean commits, @Nullable RidingReset riding)
      throws SQLException {

    try {
      joined.execute();
    } catch (SQLException e) {
      if (dialect.isFatal(e)) {
        throw e;
      }
      dialect.cancels().forgetCancel();
      dialect.execute("set sql_select_limit = ifnull(@sluice_limit, @@sql_select_limit)");
      int step = Integer.parseInt(dialect.strings("select ifnull(@sluice_step, 0)").get(0));
      steps.failedAt(step);
      boolean isWhole = !commits || dialect.transactions().rollBack(true) == null;
      throw explain(e, commits && step == steps.size(), isWhole);
    }
    joined.getMoreResults();
    if (commits) {
      joined.getMoreResults();
    }
    for (int step = 0; step < steps.size(); step++) {
      joined.getMoreResults(Statement.KEEP_CURRENT_RESULT);
      steps.gave(step, joined.getResultSet(), joined.getLargeUpdateCount());
      joined.getMoreResults(Statement.KEEP_CURRENT_RESULT);
    }
  }

  /** Returns what the caller is to get for the failure of a joined text. */
  static SQLException explain(SQLException failure, boolean reachedCommit, boolean isRolledBack) {
    if (reachedCommit && STOPPED.contains(failure.getErrorCode())) {
      return new SQLException("it was stopped as it committed", "40003", failure);
    }
    return isRolledBack
        ? failure
        : new SQLException(
            "some of its work stays stored in spite of the rollback, since %s. Check the data. %s"
                .formatted(MySqlFamily.STAYS_STORED, failure.getMessage()),
            "2D522",
            failure);
  }
}
