package dev.sluice.internal.dialect.postgres;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.LoginContext;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.RidingReset;
import dev.sluice.internal.dialect.SessionReset;
import dev.sluice.internal.dialect.TransactionPooler;
import dev.sluice.internal.sqltext.Residue;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a PostgreSQL session was like after login, and the SQL that gives that back. */
final class PostgresReset extends SessionReset {
  /** DISCARD ALL, less the plans. */
  private static final List<String> STATEMENTS =
      List.of(
          "reset session authorization",
          "reset role",
          "reset all",
          "close all",
          "unlisten *",
          "discard temp",
          "discard sequences");

  /** A seed that the last borrower chose would let it foresee the next one's random(). */
  private static final List<String> CALLS =
      List.of(
          "pg_catalog.pg_advisory_unlock_all()",
          "pg_catalog.setseed(pg_catalog.uuid_hash_extended(pg_catalog.gen_random_uuid(), 0) / 9.3e18::float8)");

  /** The settings that RESET ALL would drop, or that a reload of the configuration could change. */
  private static final String SETTINGS =
      """
      select pg_catalog.format('pg_catalog.set_config(%L, %L, false)', name, setting), \
      source from pg_catalog.pg_settings \
      where source = 'session' and name !~ '^transaction_' or name = 'default_transaction_isolation'""";

  /**
   * The session's process id, and the calls that give it back its user and role, which are not
   * listed.
   */
  private static final String IDENTITY =
      """
      select pg_catalog.pg_backend_pid(), pg_catalog.format('pg_catalog.set_config(''session_authorization'', %L, false), \
      pg_catalog.set_config(''role'', %L, false)', session_user, pg_catalog.current_setting('role'))""";

  private static final String LOGIN_TRIGGERS =
      "select evtname from pg_catalog.pg_event_trigger where evtevent = 'login' and evtenabled <> 'D'";

  private static final String DBLINK =
      "select pronamespace::regnamespace::text from pg_catalog.pg_proc where proname = 'dblink_get_connections'";

  /** Closes the session's dblink connections, of which the one without a name is not listed. */
  static final String DISCONNECT =
      """
      do $$declare home text := (%s limit 1); begin if home is not null then \
      execute pg_catalog.format('select %%1$s.dblink_disconnect(name) from pg_catalog.unnest(%%1$s.dblink_get_connections()) name; \
      select %%1$s.dblink_disconnect()', home); end if; exception when connection_does_not_exist then null; end$$"""
          .formatted(DBLINK);

  /**
   * Stands for RESET ALL and the calls ahead of a commit, which must still wait for the standbys
   * that its transaction has asked for.
   */
  private static final String KEEPING_DURABILITY =
      """
      do $sluice$declare kept text := pg_catalog.current_setting('synchronous_commit'); begin reset all; \
      perform %s, pg_catalog.set_config('synchronous_commit', kept, true); end$sluice$""";

  /**
   * Fails for a policy that may read one of the values and does not bind the current user. The cast
   * is the only way for a query to raise an error with a text of its own.
   */
  private static final String UNBOUND_POLICY =
      """
      (select ('sluice_unbound_policy ' || polname || ' on ' || polrelid::regclass)::int \
      from pg_catalog.pg_policy p where case when pg_catalog.row_security_active(polrelid) then false else \
      lower(pg_catalog.concat(pg_catalog.pg_get_expr(polqual, polrelid), pg_catalog.pg_get_expr(polwithcheck, polrelid))) ~ ? \
      or exists (select from pg_catalog.pg_depend where classid = 'pg_catalog.pg_policy'::regclass \
      and objid = p.oid and refclassid = 'pg_catalog.pg_proc'::regclass) end limit 1)""";

  private final @Nullable DriverReflection driver;
  private final PostgresTransactions transactions;

  /** The reset without initSql, or the empty string where only a new login will do. */
  private String sql = "";

  /** The same, for use inside a transaction that is about to commit. */
  private String sqlBeforeCommit = "";

  private boolean hasDblink;
  private boolean findsLeftovers;
  private int level;
  private @Nullable PostgresRidingReset riding;
  private @Nullable PgBouncer pooler;

  PostgresReset(
      Dialect dialect, @Nullable DriverReflection driver, PostgresTransactions transactions) {
    super(dialect);
    this.driver = driver;
    this.transactions = transactions;
  }

  @Override
  public void initialize(LoginContext login, JdbcCall<Connection> anotherLogin)
      throws SQLException {
    initSql = login.initSql();
    List<List<String>> identity = ifAllowed(IDENTITY);
    // A proxy makes up the process id that it tells the driver.
    String told = driver == null ? "" : driver.call("getBackendPID").toString();
    boolean isProxied =
        driver != null && !identity.isEmpty() && !identity.get(0).get(0).equals(told);
    if (isProxied && driver != null) {
      // A named statement could be another client's, of the same name.
      DriverReflection.invoke(driver.method("setPrepareThreshold", int.class), driver.target(), 0);
    } else {
      dialect.knownAs(told);
    }
    boolean isShared = isProxied && !ProxyProbe.keepsSessions(login, this, anotherLogin);
    if (ifAllowed(LOGIN_TRIGGERS).isEmpty()) {
      List<String> restoring = new ArrayList<>();
      for (List<String> row : ifAllowed(SETTINGS)) {
        if (!isShared || row.get(1).equals("session")) {
          restoring.add(row.get(0));
        }
      }
      if (isProxied) {
        // Last, since the role may lack the right to make the other settings.
        restoring.add(identity.get(0).get(1));
      }
      compose(login, restoring, isShared);
    } else if (isShared) {
      throw new SQLException(
          "a login trigger's settings cannot be kept behind a transaction pooler. Connect directly, or move them to the initSql property.",
          "0A000");
    } else {
      // PostgreSQL lists no custom setting, such as app.tenant, so none could be put back.
      login.warnOnce(
          "the database has a login trigger, whose work no reset can repeat. So a connection is closed after any borrow that may have changed its session. To save those logins, move that work to initSql or ALTER ROLE SET.");
    }
    if (isShared) {
      pooler = new PgBouncer(this);
      level = pooler.tryInitSql();
    } else {
      runInitSql();
      level = transactions.isolation();
    }
    transactions.wasReset(level);
    transactions.hidesWarnings =
        initSql.toLowerCase(Locale.ROOT).contains("client_min_messages")
            || ifAllowed("show client_min_messages").contains(List.of("error"));
    PostgresWire wire = ((PostgresDialect) dialect).wire();
    riding = wire == null || sql.isEmpty() ? null : new PostgresRidingReset(this, wire, isProxied);
  }

  /**
   * Builds the reset from the parts that this server allows, and so runs it once.
   *
   * @param restoring the calls that give the session its settings back
   */
  private void compose(LoginContext login, List<String> restoring, boolean isShared)
      throws SQLException {
    List<String> statements = new ArrayList<>(STATEMENTS);
    List<String> calls = new ArrayList<>(CALLS);
    calls.addAll(restoring);
    hasDblink = !ifAllowed(DBLINK).isEmpty();
    if (hasDblink) {
      statements.add(DISCONNECT);
    }
    findsLeftovers = isAllowed("select from pg_catalog.pg_prepared_statements");
    if (!isAllowed(join(statements, calls))) {
      List<String> refused = new ArrayList<>();
      for (String statement : List.copyOf(statements)) {
        // Behind a pooler, the settings must be back before the session is lent on.
        String restore = isShared ? join(List.of(), restoring) : "";
        if (!isAllowed(statement + ";" + restore) && statements.remove(statement)) {
          refused.add(statement);
        }
      }
      for (String call : List.copyOf(calls)) {
        if (!isAllowed("select " + call) && calls.remove(call)) {
          refused.add(call.replaceFirst("(?s)[(,].*", "()"));
        }
      }
      login.warnOnce(
          "this server refuses part of the session reset, so sessions are reset without it: "
              + String.join("; ", refused));
    }
    sql = join(statements, calls);
    statements.remove("reset all");
    statements.add(KEEPING_DURABILITY.formatted(String.join(", ", calls)));
    String keeping = join(statements, List.of());
    sqlBeforeCommit = isShared && isAllowed(keeping) ? keeping : sql;
  }

  private static String join(List<String> statements, List<String> calls) {
    return String.join("; ", statements)
        + (calls.isEmpty() ? "" : "; select " + String.join(", ", calls));
  }

  boolean isAllowed(String attempt) throws SQLException {
    try {
      dialect.execute(attempt);
      return true;
    } catch (SQLException e) {
      if (dialect.isFatal(e)) {
        throw e;
      }
      return false;
    }
  }

  /** A server that only speaks PostgreSQL's protocol may lack these catalogs. */
  List<List<String>> ifAllowed(String query) throws SQLException {
    try {
      return dialect.rows(query);
    } catch (SQLException e) {
      if (dialect.isClosed()) {
        throw e;
      }
      return List.of();
    }
  }

  /** Returns the reset without initSql. */
  String sql() {
    return sql;
  }

  String sqlBeforeCommit() {
    return sqlBeforeCommit;
  }

  /**
   * Returns a query that fails if code has left what the reset does not remove, or the empty
   * string. It takes long with many plans, so it runs only after a call of a function or procedure.
   */
  String leftoverCheck() {
    return !findsLeftovers
        ? ""
        : "select 1 / (not (exists (select from pg_catalog.pg_prepared_statements where from_sql)"
            + (hasDblink ? "" : " or exists (" + DBLINK + ")")
            + "))::int";
  }

  int level() {
    return level;
  }

  @Override
  public boolean isNeeded(Residue residue) {
    return residue != Residue.NONE;
  }

  @Override
  public boolean isPossible(Residue residue) {
    return !sql.isEmpty();
  }

  @Override
  public void run(Residue residue, Mode mode) throws SQLException {
    if (pooler != null) {
      // Each transaction has cleaned up after itself, and the session is another client's by now.
      return;
    }
    // A plan that was made under another search path may have other columns.
    if (residue == Residue.SETTINGS || !runKeepingPlans(residue)) {
      dialect.execute(String.join(";\n", "deallocate all", sql, leftoverCheck()));
      // In a transaction of its own, since the last one began under the borrower's settings.
      runInitSql();
    }
    wasReset();
  }

  /** Returns false if it has failed, as it does where code has prepared statements of its own. */
  private boolean runKeepingPlans(Residue residue) throws SQLException {
    String check = residue.isAtLeast(Residue.FUNCTION) ? leftoverCheck() : "";
    return riding != null
        ? riding.sendAlone(residue)
        : isAllowed(String.join(";\n", sql, check, initSql));
  }

  /** Brings the driver's side in step with a session that has been reset. */
  void wasReset() throws SQLException {
    transactions.wasReset(level);
    ((PostgresDialect) dialect).dropNotifications();
  }

  @Override
  public @Nullable RidingReset riding() {
    return riding;
  }

  @Override
  public @Nullable TransactionPooler pooler() {
    return pooler;
  }

  @Override
  public boolean forgetsKeys() {
    return true;
  }

  @Override
  public boolean hasValues() {
    return true;
  }

  @Override
  public void setValues(Map<String, String> values) throws SQLException {
    setValues(values, false);
  }

  void setValues(Map<String, String> values, boolean forTransaction) throws SQLException {
    try (PreparedStatement statement = valuesStatement(values, forTransaction)) {
      statement.execute();
    } catch (SQLException e) {
      throw explainPolicy(e);
    }
  }

  /** Returns the bound query that sets the values, and then looks at the policies. */
  PreparedStatement valuesStatement(Map<String, String> values, boolean forTransaction)
      throws SQLException {
    String one = "pg_catalog.set_config(?, ?, " + forTransaction + "), ";
    PreparedStatement statement =
        dialect.connection.prepareStatement("select " + one.repeat(values.size()) + UNBOUND_POLICY);
    int index = 1;
    for (Map.Entry<String, String> each : values.entrySet()) {
      statement.setString(index++, each.getKey());
      statement.setString(index++, each.getValue());
    }
    statement.setString(
        index, "'(" + String.join("|", values.keySet()).toLowerCase(Locale.ROOT) + ")'");
    return statement;
  }

  static SQLException explainPolicy(SQLException e) {
    Matcher policy =
        Pattern.compile("sluice_unbound_policy (.*) on (\\S*[\\w\"])\\W$", Pattern.MULTILINE)
            .matcher(String.valueOf(e.getMessage()));
    return !policy.find()
        ? e
        : new SQLException(
            "the policy %s on %s does not bind this database user, who would see every tenant's rows. Nothing was run. Log in as a user who is no superuser and lacks BYPASSRLS, and if that user owns the table, run ALTER TABLE %2$s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY."
                .formatted(policy.group(1), policy.group(2)),
            "42501");
  }
}
