package dev.sluice.internal.dialect.postgres;

import dev.sluice.internal.dialect.Census;
import dev.sluice.internal.dialect.Cluster;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.LogPosition;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A claim is part of its session's application name, which every user may read. */
final class PostgresCluster extends Cluster {
  private static final Pattern CLAIM =
      Pattern.compile("\\[sluice wants (\\d{1,4}) has (\\d{1,4})]$");

  private static final String PUBLISH =
      """
      select pg_catalog.set_config('application_name', \
      left(split_part(current_setting('application_name'), ' [sluice ', 1), 30) || ?, false)\
      """;

  /** A session of a host that has gone would else keep its claim. */
  private static final String LAPSE =
      "select pg_catalog.set_config(name, '60s', false) from pg_catalog.pg_settings where name = 'idle_session_timeout'";

  /** The type of another user's session is hidden. */
  private static final String CENSUS =
      """
      with clients as (
        select pid, application_name, usename = session_user as mine,
          datname = current_database() as here
        from pg_catalog.pg_stat_activity
        where datid is not null and usesysid is not null
          and coalesce(backend_type, 'client backend') = 'client backend')
      select pid, application_name, here::int,
        current_setting('max_connections')::int
          - current_setting('superuser_reserved_connections')::int
          - coalesce(current_setting('reserved_connections', true), '0')::int,
        (select count(*) from clients),
        case when rolsuper then -1 else rolconnlimit end,
        (select count(*) from clients where mine),
        case when rolsuper then -1 else datconnlimit end,
        (select count(*) from clients where here)
      from clients, pg_catalog.pg_roles, pg_catalog.pg_database
      where mine and application_name like '%[sluice wants %'
        and rolname = session_user and datname = current_database()
      """;

  private static final String DATABASE =
      """
      (select system_identifier from pg_catalog.pg_control_system()) || '.' || \
      (select oid from pg_catalog.pg_database where datname = current_database())\
      """;

  private static final String TIMELINE =
      "('x' || left(pg_catalog.pg_walfile_name(pg_catalog.pg_current_wal_lsn()), 8))::bit(32)::int";

  /**
   * What is not flushed does not reach a standby, so it is waited for only if it may be a commit.
   */
  private static final String END =
      """
      select %s || '.' || %s, \
      case when %%s or current_setting('synchronous_commit') = 'off' \
      then pg_catalog.pg_current_wal_insert_lsn() \
      else pg_catalog.pg_current_wal_flush_lsn() end - '0/0'\
      """
          .formatted(DATABASE, TIMELINE);

  /** The receiver's timeline shows only to pg_monitor. The others follow at a restartpoint. */
  private static final String REPLAYED =
      """
      select %s || '.' || case when pg_catalog.pg_is_in_recovery() then greatest(\
      (select timeline_id from pg_catalog.pg_control_checkpoint()), \
      (select min_recovery_end_timeline from pg_catalog.pg_control_recovery()), \
      (select received_tli from pg_catalog.pg_stat_wal_receiver \
      where receive_start_lsn < pg_catalog.pg_last_wal_replay_lsn())) else %s end, \
      case when pg_catalog.pg_is_in_recovery() then pg_catalog.pg_last_wal_replay_lsn() \
      else pg_catalog.pg_current_wal_insert_lsn() end - '0/0'\
      """
          .formatted(DATABASE, TIMELINE);

  private String published = "";

  PostgresCluster(Dialect dialect) {
    super(dialect);
  }

  @Override
  public boolean takesWrites() throws SQLException {
    return dialect.strings("show transaction_read_only").equals(List.of("off"));
  }

  @Override
  public Census census(int wants, int has) throws SQLException {
    if (dialect.sharesSession()) {
      throw unsupported("behind a proxy, the database's sessions are not the pool's");
    } else if (published.isEmpty()) {
      dialect.execute(LAPSE);
    }
    String claim = " [sluice wants " + wants + " has " + has + "]";
    if (!claim.equals(published)) {
      dialect.execute(PUBLISH, List.of(claim));
      published = claim;
    }
    List<List<String>> rows = dialect.rows(CENSUS);
    if (rows.isEmpty()) {
      throw unsupported("pg_stat_activity does not show the pool's own session");
    }
    List<Census.Claim> all = new ArrayList<>();
    List<Census.Claim> here = new ArrayList<>();
    for (List<String> row : rows) {
      Matcher found = CLAIM.matcher(row.get(1));
      if (found.find()) {
        Census.Claim one =
            new Census.Claim(
                Long.parseLong(row.get(0)),
                Integer.parseInt(found.group(1)),
                Integer.parseInt(found.group(2)));
        all.add(one);
        if (row.get(2).equals("1")) {
          here.add(one);
        }
      }
    }
    List<Integer> counts = rows.get(0).stream().skip(3).map(Integer::valueOf).toList();
    return new Census(
        Long.parseLong(dialect.sessionId()),
        Stream.of(
                new Census.Quota("max_connections", counts.get(0), counts.get(1), all),
                new Census.Quota("the role's limit", counts.get(2), counts.get(3), all),
                new Census.Quota("the database's limit", counts.get(4), counts.get(5), here))
            .filter(quota -> quota.limit() >= 0)
            .toList());
  }

  @Override
  public LogPosition logEnd(boolean unflushed) throws SQLException {
    return position(END.formatted(unflushed));
  }

  @Override
  protected LogPosition askReplayed() throws SQLException {
    return position(REPLAYED);
  }

  private LogPosition position(String sql) throws SQLException {
    try (PreparedStatement statement = dialect.connection.prepareStatement(sql);
        ResultSet row = statement.executeQuery()) {
      row.next();
      return new LogPosition(Map.of(row.getString(1), row.getLong(2)));
    }
  }

  @Override
  public List<String> sessionIds() throws SQLException {
    return dialect.strings("select pid from pg_catalog.pg_stat_activity");
  }
}
