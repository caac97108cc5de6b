package dev.sluice.internal.dialect.postgres;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.dialect.LoginContext;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Finds out, once for a pool, what kind of proxy stands in front of PostgreSQL. A proxy counts as a
 * transaction pooler unless it shows that it ties a session to its client.
 */
final class ProxyProbe {
  private static final int CLIENTS = 3;
  private static final int TURNS = 24;
  private static final int PATIENCE_MILLIS = 2000;
  private static final int POLLS = 40;

  /** Gives the session that runs it, and the last SQL of the session with the given process id. */
  private static final String LOOK =
      "select pg_catalog.pg_backend_pid(), (select query from pg_catalog.pg_stat_activity where pid = %d)";

  private record Sight(int session, String othersSql) {}

  /**
   * The custom settings that a policy, default, view or function reads, and that have a value.
   * PostgreSQL has no list of them. 2077 and 3294 are the two forms of current_setting.
   */
  private static final String CUSTOM_SETTINGS =
      """
      select distinct lower(found[1]), pg_catalog.current_setting(found[1], true) from (
        select pg_catalog.pg_get_functiondef(oid) from pg_catalog.pg_proc p
          where oid >= 16384 and prokind in ('f', 'p') and p::text ~* 'current_setting|:funcid (2077|3294) '
        union all select pg_catalog.pg_get_expr(tree, id) from (
          select polqual, polrelid from pg_catalog.pg_policy
          union all select polwithcheck, polrelid from pg_catalog.pg_policy
          union all select adbin, adrelid from pg_catalog.pg_attrdef
          union all select conbin, conrelid from pg_catalog.pg_constraint) trees(tree, id)
          where tree::text ~ ':funcid (2077|3294) '
        union all select pg_catalog.pg_get_ruledef(oid) from pg_catalog.pg_rewrite
          where ev_class >= 16384 and ev_action::text ~ ':funcid (2077|3294) '
      ) code(source), pg_catalog.regexp_matches(source, $$current_setting\\s*\\(\\s*'+(\\w+\\.[\\w.]+)$$, 'gi') found
      where pg_catalog.current_setting(found[1], true) <> ''""";

  private ProxyProbe() {}

  /** Returns whether the proxy gives each client a session of its own. */
  static boolean keepsSessions(
      LoginContext login, PostgresReset reset, JdbcCall<Connection> another) throws SQLException {
    Boolean known = login.proxyKeepsSessions;
    if (known != null) {
      return known;
    }
    try {
      known = probe(reset.dialect.connection, another);
    } catch (SQLException cannotTellNow) {
      // The pool's next login tries again.
    }
    boolean keeps = known != null && known;
    if (!keeps) {
      checkCustomSettings(reset);
    }
    login.proxyKeepsSessions = known;
    return keeps;
  }

  /**
   * Two clients take turns, and under transaction pooling they soon meet the same session, or a new
   * one. That they do not is no proof, since a load balancer may have given each a pooler of its
   * own. The proof is that a session is cleared or closed when its client leaves.
   */
  private static boolean probe(Connection first, JdbcCall<Connection> another) throws SQLException {
    // Another client may take the session over before it is seen to be cleared, so it tries again.
    for (int client = 0; client < CLIENTS; client++) {
      int others;
      try (Connection second = another.call()) {
        second.setNetworkTimeout(Runnable::run, PATIENCE_MILLIS);
        Sight undisturbed = new Sight(look(first, 0).session, LOOK.formatted(0));
        others = look(second, 0).session;
        for (int turn = 0; turn < TURNS; turn++) {
          // Not strictly in turn, since a round robin over two sessions would keep pace with that.
          if (!look(first, others).equals(undisturbed)
              || (turn % 2 == 0 && look(second, 0).session != others)) {
            return false;
          }
        }
      }
      if (isCleared(first, others)) {
        return true;
      }
    }
    return false;
  }

  /** It polls, since nothing signals what the proxy does. */
  private static boolean isCleared(Connection watcher, int session) throws SQLException {
    for (int poll = 0; poll < POLLS; poll++) {
      String sql = look(watcher, session).othersSql;
      if (!sql.equals(LOOK.formatted(0))) {
        // A session that is gone has none.
        return sql.matches("(?is)|\\s*(discard|reset) all.*");
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    }
    return false;
  }

  private static Sight look(Connection connection, int at) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(LOOK.formatted(at))) {
      row.next();
      return new Sight(row.getInt(1), Objects.requireNonNullElse(row.getString(2), ""));
    }
  }

  /**
   * Throws if the proxy has made a custom setting that a reset would drop. It is not put back,
   * since it could as well be a tenant that another client has left, which would then reach every
   * session.
   */
  private static void checkCustomSettings(PostgresReset reset) throws SQLException {
    if (reset.ifAllowed(CUSTOM_SETTINGS).isEmpty()) {
      return;
    }
    reset.dialect.execute("begin");
    List<List<String>> lost = new ArrayList<>(reset.dialect.rows(CUSTOM_SETTINGS));
    reset.dialect.execute("reset all");
    lost.removeAll(reset.dialect.rows(CUSTOM_SETTINGS));
    reset.dialect.execute("rollback");
    if (!lost.isEmpty()) {
      throw new SQLException(
          "the proxy's session already has %s, as from PgBouncer's connect_query or a login trigger, and a reset would drop that for all of its clients. Set it with ALTER ROLE SET or in the initSql property instead."
              .formatted(lost.get(0).get(0)),
          "0A000");
    }
  }
}
