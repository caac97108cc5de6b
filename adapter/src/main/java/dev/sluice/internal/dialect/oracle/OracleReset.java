package dev.sluice.internal.dialect.oracle;

import dev.sluice.internal.base.JdbcAction;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.LoginContext;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.SessionReset;
import dev.sluice.internal.sqltext.Residue;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Oracle has a reset only for the variables of PL/SQL packages. So this class runs that one, and
 * then compares all else that the session shows with what it showed after login. A session that
 * differs is closed.
 */
final class OracleReset extends SessionReset {
  /** Fails if a package that the session has used meets a condition, and else runs some code. */
  private static final String UNLESS_A_PACKAGE =
      """
      declare
        owners dbms_session.lname_array; names dbms_session.lname_array;
        kinds dbms_session.integer_array; used dbms_session.integer_array; unused dbms_session.integer_array;
      begin
        dbms_session.get_package_memory_utilization(owners, names, kinds, used, unused);
        for i in 1 .. names.count loop
          if kinds(i) in (9, 11) and %s then
            raise_application_error(-20000, 'The session has used the package ' || names(i));
          end if;
        end loop;
        %s
      end;""";

  /** The reset would wipe what a logon trigger has put into a package, and cannot repeat it. */
  private static final String CHECK_LOGON = UNLESS_A_PACKAGE.formatted("owners(i) <> 'SYS'", "");

  /** A lock of DBMS_LOCK's shows in no view that every user may read. */
  private static final String RESET =
      UNLESS_A_PACKAGE.formatted(
          "names(i) = 'DBMS_LOCK'",
          """
          dbms_session.set_identifier(?);
          dbms_application_info.set_module(?, ?);
          dbms_application_info.set_client_info(?);
          dbms_session.modify_package_state(dbms_session.reinitialize);""");

  /** The arguments of {@link #RESET}. */
  private static final String LABELS =
      """
      select sys_context('userenv', 'client_identifier'), sys_context('userenv', 'module'),
        sys_context('userenv', 'action'), sys_context('userenv', 'client_info') from dual""";

  private static final String STATE =
      """
      select namespace || '.' || attribute, value from session_context
      union all select parameter, value from nls_session_parameters
      union all select 'role', role from session_roles
      union all select 'table', table_name from user_private_temp_tables
      union all select 'zone', sessiontimezone from dual
      union all select sys_context('userenv', 'session_user'), sys_context('userenv', 'current_schema') from dual
      union all select sys_context('userenv', 'con_name'), sys_context('userenv', 'session_edition_name') from dual
      """;

  /** What ALTER SESSION has changed besides, in a view that takes a grant. */
  private static final String PARAMETERS =
      "union all select name, value from v$parameter where ismodified = 'MODIFIED'\n";

  /** The global temporary tables whose rows outlast a commit. */
  private static final String TEMPORARY_TABLES =
      """
      select owner, table_name from all_tables join all_users on username = owner
      where duration = 'SYS$SESSION' and oracle_maintained = 'N'""";

  private static final String ROWS_IN_TABLE =
      "union all select 'rows', to_char(count(*)) from \"%s\".\"%s\" having count(*) > 0\n";

  private @Nullable LoginContext login;
  private List<String> labels = List.of();
  private boolean seesParameters = true;
  private String rowsInTables = "";
  private long tablesExpireAt = System.nanoTime();

  /** Null if the session cannot be reset, and is treated as an unknown driver's. */
  private @Nullable Set<List<String>> stateAtLogin;

  OracleReset(Dialect dialect) {
    super(dialect);
  }

  @Override
  public void initialize(LoginContext context, JdbcCall<Connection> anotherLogin)
      throws SQLException {
    login = context;
    boolean canReset =
        works(
            () -> {
              dialect.execute(CHECK_LOGON);
              labels = dialect.rows(LABELS).get(0);
            });
    super.initialize(context, anotherLogin);
    if (canReset) {
      works(this::noteState);
    }
  }

  private boolean works(JdbcAction step) throws SQLException {
    try {
      step.run();
      return true;
    } catch (SQLException e) {
      if (dialect.isFatal(e)) {
        throw e;
      }
      warnOnce(
          "Oracle's sessions cannot be reset, so what a trigger or function leaves in one reaches the next borrower, unless you set sessionReset=always. If a logon trigger uses a package, move that call to the initSql property. "
              + e.getMessage());
      return false;
    }
  }

  private void noteState() throws SQLException {
    try {
      stateAtLogin = state();
    } catch (SQLException lacksTheGrant) {
      seesParameters = false;
      stateAtLogin = state();
    }
  }

  private Set<List<String>> state() throws SQLException {
    long start = System.nanoTime();
    if (start - tablesExpireAt >= 0) {
      rowsInTables =
          dialect.rows(TEMPORARY_TABLES).stream()
              .map(table -> ROWS_IN_TABLE.formatted(table.get(0), table.get(1)))
              .collect(Collectors.joining());
      // A large dictionary is slow to read, which may take a hundredth of the session's time.
      tablesExpireAt =
          start + Math.max(TimeUnit.SECONDS.toNanos(1), 100 * (System.nanoTime() - start));
    }
    return Set.copyOf(dialect.rows(STATE + (seesParameters ? PARAMETERS : "") + rowsInTables));
  }

  @Override
  public boolean followsQueries() {
    return stateAtLogin != null;
  }

  @Override
  public boolean isPossible(Residue residue) {
    if (stateAtLogin != null && residue == Residue.OPAQUE && !seesParameters) {
      warnOnce(
          "a connection is closed after a procedure call, since Sluice cannot see whether that has run ALTER SESSION. To save those logins, grant select on sys.v_$parameter to the pool's user.");
      return false;
    }
    return stateAtLogin != null && !residue.isAtLeast(Residue.OBJECTS);
  }

  @Override
  public void run(Residue residue, Mode mode) throws SQLException {
    // The packages are reset once this call has ended, so initSql needs a call of its own.
    dialect.execute(RESET, labels);
    runInitSql();
    if (!state().equals(stateAtLogin)) {
      throw new SQLException("The session has state that Oracle cannot reset.");
    }
  }

  private void warnOnce(String message) {
    Objects.requireNonNull(login).warnOnce(message);
  }
}
