package dev.sluice.internal.dialect.mysql;

import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.dialect.InformationSchema;
import dev.sluice.internal.dialect.LoginContext;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.RidingReset;
import dev.sluice.internal.dialect.SessionReset;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.Statements;
import dev.sluice.internal.sqltext.Trait;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a MySQL or MariaDB session was like after login. The protocol's reset gives every variable
 * its global value of that moment, so one SET follows it and puts the login's values back.
 */
final class MySqlReset extends SessionReset {
  /** These give data its meaning, so they stay as at login even if their global values change. */
  private static final String PINNED =
      "time_zone|sql_mode|character_set_(client|connection|results)|collation_connection|lc_time_names"
          + "|div_precision_increment|default_week_format|foreign_key_checks|unique_checks|group_concat_max_len";

  /** These are the mode's, or cannot be set. */
  private static final String EXCLUDED =
      "autocommit|(tx|transaction)_(isolation|read_only)|.*_database|gtid_.*|max_user_connections";

  /** Each row has a name, the value as SQL, and whether it differs from the global one. */
  private static final String MARIADB_VARIABLES =
      """
      select variable_name, if(variable_type like '%INT%' or variable_type = 'DOUBLE', session_value, \
      quote(session_value)), not session_value <=> global_value from information_schema.system_variables \
      where variable_scope = 'SESSION' and read_only = 'NO' order by variable_name""";

  /** Finds the views and functions among some names, and the tables that have a trigger. */
  private static final String CODE =
      MySqlFamily.VIEWS_AND_FUNCTIONS
          + """
          union all select convert(event_object_table using utf8mb4), '' from information_schema.triggers
          where event_object_schema in (database(), :names) and event_object_table in (:names)""";

  private final MySqlFamily family;
  private final MySqlTransactions transactions;

  /** The statements that follow the protocol's reset, for each mode that it has had to restore. */
  private final Map<Mode, List<String>> restores = new HashMap<>();

  /** The login's variables, each with a comma after it. */
  private String variables = "";

  /** True while the session has the login's database and role, which a reset leaves as they are. */
  private String identity = "";

  private boolean isRestorable = true;
  private boolean tracksSettings;
  private @Nullable RidingReset riding;

  MySqlReset(MySqlFamily family, MySqlTransactions transactions) {
    super(family);
    this.family = family;
    this.transactions = transactions;
  }

  @Override
  public void initialize(LoginContext login, JdbcCall<Connection> anotherLogin)
      throws SQLException {
    initSql = login.initSql();
    if (family.isBehindProxySql) {
      isRestorable = false;
      login.warnOnce(
          "ProxySQL would stop routing a session's reads after a reset. So a connection to it is closed after any borrow that may have changed its session. If your SQL and triggers leave no state, set sessionReset=never to save those logins.");
      runInitSql();
      return;
    }
    // The server and the driver have run these before Sluice got the connection.
    String earlier =
        dialect.strings("select ifnull(@@init_connect, '')").get(0)
            + ";\n"
            + family.driversLoginSql();
    variables = assignmentsAfter(earlier);
    for (Statements.Part part : Statements.split(earlier, dialect.syntax())) {
      if (leavesMoreThanVariables(dialect.scan(part.sql()))) {
        isRestorable = false;
        login.warnOnce(
            "init_connect, or the driver's own initSql, does more than a reset can repeat. So a connection is closed after any borrow that may have changed its session. To save those logins, move that SQL to the pool's initSql property.");
      }
    }
    runInitSql();
    transactions.initialized();
    String role = family.isMariaDbServer || family.isAtLeast(8, 0) ? "current_role()" : "null";
    String who = "hex(concat_ws(',', ifnull(database(), ''), " + role + "))";
    identity = who + " = '" + dialect.strings("select " + who).get(0) + "'";
    dialect.execute("set time_zone = @@time_zone");
    tracksSettings = family.reportsChangedState();
    riding = isPossible(Residue.INDIRECT) ? family.newRidingReset(this) : null;
  }

  /** Returns the assignments that give the session the variables which it has now. */
  private String assignmentsAfter(String loginSql) throws SQLException {
    StringBuilder assignments = new StringBuilder();
    List<String> mentioned = List.of(loginSql.toLowerCase(Locale.ROOT).split("\\W+"));
    for (List<String> row :
        family.isMariaDbServer ? dialect.rows(MARIADB_VARIABLES) : mySqlVariables()) {
      String name = row.get(0).toLowerCase(Locale.ROOT);
      // The login may have asked for the very value that the server has for now.
      boolean isOwn = row.get(2).equals("1") || mentioned.contains(name);
      if (name.matches(PINNED) || (isOwn && !name.matches(EXCLUDED))) {
        // MySQL's driver sets this one to NULL, which either server shows as the empty string.
        boolean isNull = name.equals("character_set_results") && row.get(1).equals("''");
        assignments.append("@@session.%s=%s, ".formatted(name, isNull ? "null" : row.get(1)));
      }
    }
    for (String name : Statements.userVariables(loginSql)) {
      assignments.append(userVariable(name));
    }
    return assignments.toString();
  }

  /** Returns whether a statement of the login's may leave something that its words do not name. */
  private boolean leavesMoreThanVariables(SqlTraits sql) throws SQLException {
    if (sql.has(Trait.HOLDS_SESSION)
        || sql.has(Trait.RUNS_PROCEDURE)
        || sql.kind() == SqlTraits.Kind.DDL) {
      return true;
    }
    return !sql.names().isEmpty()
        && !new InformationSchema(dialect, CODE).notOrdinary(sql.names()).isEmpty();
  }

  private List<List<String>> mySqlVariables() throws SQLException {
    Map<String, String> global = new HashMap<>();
    dialect.rows("show global variables").forEach(row -> global.put(row.get(0), row.get(1)));
    List<List<String>> rows = new ArrayList<>();
    for (List<String> row : dialect.rows("show session variables")) {
      String name = row.get(0);
      String value = row.get(1);
      String quoted = "'" + value.replace("'", "''") + "'";
      rows.add(
          List.of(
              name,
              value.matches("[0-9.]+") ? value : quoted,
              global.getOrDefault(name, value).equals(value) ? "0" : "1"));
    }
    return rows;
  }

  /** Returns the assignment that gives a user variable its present value and type. */
  private String userVariable(String name) throws SQLException {
    String variable = "@`" + name.replace("`", "``") + "`";
    try (Statement statement = dialect.connection.createStatement();
        ResultSet row =
            statement.executeQuery(
                "select %1$s, hex(%1$s), charset(%1$s), collation(%1$s)".formatted(variable))) {
      row.next();
      Object value = row.getObject(1);
      if (value == null) {
        return "";
      } else if (value instanceof Double number) {
        return variable + "=" + String.format(Locale.ROOT, "%.17e", number) + ", ";
      } else if (value instanceof Number) {
        return variable + "=" + row.getString(1) + ", ";
      }
      return "%s=_%s x'%s' collate `%s`, "
          .formatted(variable, row.getString(3), row.getString(2), row.getString(4));
    }
  }

  /** Returns what follows the protocol's reset. It fails if the database or role has changed. */
  List<String> restore(Mode mode) {
    return restores.computeIfAbsent(
        mode,
        any -> {
          String last =
              "%sautocommit=if(%s, %d, 2)"
                  .formatted(
                      transactions.assignments(null, mode), identity, mode.autoCommit() ? 1 : 0);
          return initSql.isEmpty()
              ? List.of("set " + variables + last)
              : List.of("set " + variables + "autocommit=1", initSql, "set " + last);
        });
  }

  @Override
  public boolean isNeeded(Residue residue) {
    return residue != Residue.NONE;
  }

  @Override
  public boolean isPossible(Residue residue) {
    return isRestorable && family.canReset();
  }

  @Override
  public void run(Residue residue, Mode mode) throws SQLException {
    family.resetAndRun(restore(mode));
    family.noteAutoCommit(mode.autoCommit());
  }

  @Override
  public @Nullable RidingReset riding() {
    return riding;
  }

  @Override
  public boolean keepsServerStatements() {
    return false;
  }

  @Override
  public boolean preparesOnServer() {
    return family.preparesOnServer();
  }

  @Override
  public boolean forgetsKeys() {
    return true;
  }

  @Override
  public boolean mayHaveChangedSettings() throws SQLException {
    return !tracksSettings || family.reportsChangedState();
  }

  @Override
  public boolean hasValues() {
    return true;
  }

  @Override
  public void setValues(Map<String, String> values) throws SQLException {
    dialect.execute(
        values.keySet().stream()
            .map(name -> "@`" + name + "` = ?")
            .collect(Collectors.joining(", ", "set ", "")),
        values.values());
  }
}
