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
   * Any trigger or function may turn {@code synchronous_commit} off, so only the insert position is
   * sure to cover each commit. The fourth column rises with each transaction that ends after a
   * write.
   */
  private static final String END =
      """
      select %s || '.' || %s, pg_catalog.pg_current_wal_insert_lsn() - '0/0', \
      pg_catalog.pg_current_wal_flush_lsn() - '0/0', \
      pg_catalog.txid_snapshot_xmax(s) - (select count(*) from pg_catalog.txid_snapshot_xip(s)), \
      current_setting('wal_block_size') from pg_catalog.txid_current_snapshot() s\
      """
          .formatted(DATABASE, TIMELINE);

  /** The commit of an empty transaction has the WAL writer flush all that comes before it. */
  private static final String FLUSH =
      "select pg_catalog.txid_current() where pg_catalog.pg_current_wal_flush_lsn() - '0/0' < ";

  /** The longest header of a WAL page. No whole record fits in so many bytes with a header. */
  private static final int PAGE_HEADER = 40;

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

  /** The last {@link #logEnd}. */
  private LogPosition end = LogPosition.START;

  /** How many transactions had ended by then, with those of {@link #flushLog} added since. */
  private long ended = -1;

  /** The number in {@link #end} if the log was not flushed so far, and else 0. */
  private long unflushed;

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
  public LogPosition logEnd() throws SQLException {
    List<String> row = ask(END);
    long inserted = Long.parseLong(row.get(1));
    long endedNow = Long.parseLong(row.get(3));
    // The insert position skips the header of an empty page, and a standby's position does not.
    long inPage = inserted % Long.parseLong(row.get(4));
    long number = inPage <= PAGE_HEADER ? inserted - inPage : inserted;
    // While no transaction ends, a standby need not wait for the records of those that are open.
    // Behind a proxy the server may have restarted unnoticed, and counted the same again.
    if (endedNow != ended || !end.reached().containsKey(row.get(0)) || dialect.sharesSession()) {
      end = new LogPosition(Map.of(row.get(0), number));
      ended = endedNow;
      unflushed = number > Long.parseLong(row.get(2)) ? number : 0;
    }
    return end;
  }

  /** A quiet primary holds the records behind its last commit back for up to 15 s. */
  @Override
  public void flushLog() throws SQLException {
    if (unflushed > 0) {
      ended += dialect.rows(FLUSH + unflushed).size();
      unflushed = 0;
    }
  }

  @Override
  protected LogPosition askReplayed() throws SQLException {
    List<String> row = ask(REPLAYED);
    return new LogPosition(Map.of(row.get(0), Long.valueOf(row.get(1))));
  }

  /** Returns the one row of a query that is worth preparing. */
  private List<String> ask(String sql) throws SQLException {
    try (PreparedStatement statement = dialect.connection.prepareStatement(sql);
        ResultSet row = statement.executeQuery()) {
      row.next();
      List<String> values = new ArrayList<>();
      for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
        values.add(row.getString(column));
      }
      return values;
    }
  }

  @Override
  public List<String> sessionIds() throws SQLException {
    return dialect.strings("select pid from pg_catalog.pg_stat_activity");
  }
}
