package dev.sluice.internal.dialect.mysql;

import dev.sluice.internal.dialect.Census;
import dev.sluice.internal.dialect.Cluster;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.LogPosition;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A claim is a set of named locks under its session's id, one for each bit that is set. */
public final class MySqlCluster extends Cluster {
  private static final int BITS = Integer.bitCount(Census.MOST);

  /** Set in every claim. */
  private static final int MEMBER = 2 * BITS;

  private static final String HOLDS =
      "(is_used_lock(concat('sluice.share.', id, '.%d')) is not null)";

  /** Without any privilege, the list has the user's own sessions. */
  private static final String SESSIONS =
      "select id, if(%s, %s, 0) from information_schema.processlist where user = substring_index(user(), '@', 1)"
          .formatted(
              HOLDS.formatted(MEMBER),
              IntStream.rangeClosed(0, MEMBER)
                  .mapToObj(bit -> HOLDS.formatted(bit) + " * " + (1 << bit))
                  .collect(Collectors.joining(" + ")));

  /** Unlike a select, this leaves out the variables that a server does not have. */
  private static final String ROLE =
      "show global variables where variable_name in ('read_only', 'innodb_read_only', 'wsrep_on', 'wsrep_reject_queries')";

  private final boolean isMariaDb;
  private int published;

  MySqlCluster(Dialect dialect, boolean isMariaDb) {
    super(dialect);
    this.isMariaDb = isMariaDb;
  }

  /**
   * Aurora's readers have only {@code innodb_read_only} on. A Galera node that has lost its cluster
   * shows that in {@code wsrep_ready}, which is also off where Galera itself is off.
   */
  @Override
  public boolean takesWrites() throws SQLException {
    Set<String> on =
        dialect.rows(ROLE).stream()
            .filter(row -> !isOff(row.get(1)))
            .map(row -> row.get(0))
            .collect(Collectors.toSet());
    return on.isEmpty()
        || (on.equals(Set.of("wsrep_on"))
            && dialect.rows("show global status like 'wsrep_ready'").stream()
                .noneMatch(row -> isOff(row.get(1))));
  }

  private static boolean isOff(String flag) {
    return flag.equals("0") || flag.equals("OFF") || flag.equals("NONE");
  }

  @Override
  public Census census(int wants, int has) throws SQLException {
    publish(1 << MEMBER | wants << BITS | has);
    List<List<String>> sessions = dialect.rows(SESSIONS);
    List<Census.Claim> claims = new ArrayList<>();
    for (List<String> row : sessions) {
      int bits = Integer.parseInt(row.get(1));
      if (bits != 0) {
        claims.add(
            new Census.Claim(
                Long.parseLong(row.get(0)), (bits >> BITS) & Census.MOST, bits & Census.MOST));
      }
    }
    List<String> limits = dialect.rows("select @@max_connections, @@max_user_connections").get(0);
    String connected = dialect.rows("show global status like 'Threads_connected'").get(0).get(1);
    return new Census(
        Long.parseLong(dialect.sessionId()),
        Stream.of(
                new Census.Quota(
                    "max_connections",
                    Integer.parseInt(limits.get(0)),
                    Integer.parseInt(connected),
                    claims),
                new Census.Quota(
                    "max_user_connections",
                    (int) Math.min(Integer.MAX_VALUE, Long.parseLong(limits.get(1))),
                    sessions.size(),
                    claims))
            .filter(quota -> quota.limit() > 0)
            .toList());
  }

  private void publish(int claim) throws SQLException {
    if (published == 0) {
      // A session of a host that has gone would else keep its claim.
      dialect.execute("set session wait_timeout = 60");
    }
    StringJoiner changes = new StringJoiner(", ", "do ", "");
    for (int bit = 0; bit <= MEMBER; bit++) {
      if (((claim ^ published) >> bit & 1) == 1) {
        String lock = "'sluice.share." + dialect.sessionId() + "." + bit + "'";
        changes.add(
            (claim >> bit & 1) == 1 ? "get_lock(" + lock + ", 0)" : "release_lock(" + lock + ")");
      }
    }
    if (claim != published) {
      dialect.execute(changes.toString());
      published = claim;
    }
  }

  @Override
  public LogPosition logEnd() throws SQLException {
    List<String> row =
        dialect
            .rows(
                isMariaDb
                    ? "select @@gtid_current_pos, @@read_only, @@log_bin + 0"
                    : "select @@global.gtid_executed, @@read_only, @@gtid_mode = 'ON'")
            .get(0);
    if (isOff(row.get(2))) {
      throw unsupported(
          "the database has no GTIDs. Turn " + (isMariaDb ? "log_bin" : "gtid_mode") + " on");
    } else if (!isOff(row.get(1))) {
      throw new SQLException("the pool's own database is read-only.", "25006");
    }
    return parse(row.get(0));
  }

  @Override
  protected LogPosition askReplayed() throws SQLException {
    return parse(
        dialect
            .strings(isMariaDb ? "select @@gtid_current_pos" : "select @@global.gtid_executed")
            .get(0));
  }

  private LogPosition parse(String gtids) {
    return isMariaDb ? ofMariaDb(gtids) : ofMySql(gtids);
  }

  /**
   * Reads {@code 0-1-100,1-2-7}. After a failover, another server's numbers are another history.
   */
  public static LogPosition ofMariaDb(String gtids) {
    Map<String, Long> reached = new HashMap<>();
    for (Matcher gtid = Pattern.compile("(\\d+-\\d+)-(\\d+)").matcher(gtids); gtid.find(); ) {
      reached.put(gtid.group(1), Long.valueOf(gtid.group(2)));
    }
    return new LogPosition(reached);
  }

  /** Reads {@code uuid:1-5:8:tag:1-2,uuid:1}. Each interval is a history, so that a gap counts. */
  public static LogPosition ofMySql(String gtids) {
    Map<String, Long> reached = new HashMap<>();
    for (String set : gtids.replaceAll("\\s", "").split(",", -1)) {
      String[] parts = set.split(":", -1);
      String source = parts[0];
      for (int i = 1; i < parts.length; i++) {
        String[] ends = parts[i].split("-", -1);
        if (Character.isDigit(parts[i].charAt(0))) {
          reached.put(source + "." + ends[0], Long.valueOf(ends[ends.length - 1]));
        } else {
          source = parts[0] + "." + parts[i];
        }
      }
    }
    return new LogPosition(reached);
  }

  @Override
  public List<String> sessionIds() throws SQLException {
    return dialect.strings("select id from information_schema.processlist");
  }
}
