package dev.sluice.it.databases.vendors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.Queryable;
import dev.sluice.StandaloneDatabase;
import dev.sluice.it.harness.CapturedLog;
import java.util.Map;
import java.util.UUID;
import java.util.logging.Level;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Oracle's reset on an {@link OracleStandIn}. No real server has run its PL/SQL. */
@Timeout(60)
class OracleResetIT {
  private static final String QUERY = "select 1 from all_users";
  private static final String SETS_VARIABLE = " -- then set @pkg = 7";

  private final String name = UUID.randomUUID().toString();
  private final CapturedLog log = new CapturedLog();

  private StandaloneDatabase open(String initSql) {
    return Database.open(
        OracleStandIn.SCHEME + name,
        Map.of(
            "driverClass", OracleStandIn.class.getName(), "maxOpenConns", "1", "initSql", initSql));
  }

  @AfterEach
  void close() {
    log.close();
  }

  private static long session(Database db) {
    return db.queryRow("select sys_context('userenv', 'sid') from dual", long.class);
  }

  private static long variable(Queryable on) {
    return on.queryRow("select nvl(@pkg, 0) from dual", long.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {QUERY, "delete from cart", "begin pay(1); end;", "call pay(1)"})
  void aPackagesVariableIsResetWithNoLogin(String sql) {
    try (StandaloneDatabase db = open("")) {
      long session = session(db);
      try (Conn conn = db.conn()) {
        conn.exec(sql + SETS_VARIABLE);
        assertThat(variable(conn)).isEqualTo(7);
      }
      assertThat(variable(db)).isZero();
      assertThat(session(db)).isEqualTo(session);
    }
    assertThat(log.messages(Level.WARNING)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        QUERY + " -- then insert into session_context values ('APP', 'TENANT', '7')",
        QUERY + " -- then insert into nls_session_parameters values ('NLS_SORT', 'GERMAN')",
        QUERY + " -- then insert into session_roles values ('AUDITOR')",
        QUERY + " -- then insert into user_private_temp_tables values ('ORA$PTT_A')",
        QUERY + " -- then insert into v$parameter values ('ddl_lock_timeout', '9', 'MODIFIED')",
        QUERY + " -- then insert into packages values ('SYS', 'DBMS_LOCK')",
        QUERY + " -- then set @schema = 'OTHER'",
        QUERY + " -- then set @zone = 'UTC'",
        "insert into cart values (1)",
        "alter session set isolation_level = serializable",
        "begin execute immediate 'alter session set constraints = deferred'; end;"
      })
  void aSessionWithWhatNoResetRemovesIsClosed(String sql) {
    try (StandaloneDatabase db = open("")) {
      long session = session(db);
      db.exec(sql);
      assertThat(session(db)).isNotEqualTo(session);
    }
  }

  @Test
  void aTemporaryTableThatIsMadeAfterLoginIsFound() {
    OracleStandIn.AT_LOGON.put(name, "create local temporary table basket (id int)");
    try (StandaloneDatabase db = open("")) {
      long session = session(db);
      db.exec("insert into all_tables values ('PUBLIC', 'BASKET', 'SYS$SESSION')");
      db.exec("insert into basket values (1)");
      await().until(() -> session(db) != session);
    }
  }

  @Test
  void initSqlAppliesAgainAndALogonTriggersContextStays() {
    OracleStandIn.AT_LOGON.put(name, "insert into session_context values ('APP', 'SITE', '1')");
    try (StandaloneDatabase db = open("begin greet; end; -- then set @pkg = 3")) {
      long session = session(db);
      db.exec(QUERY + SETS_VARIABLE);
      assertThat(variable(db)).isEqualTo(3);
      assertThat(session(db)).isEqualTo(session);
    }
  }

  @Test
  void withoutSightOfTheParametersAProcedureCostsALoginAndTheLogNamesTheGrant() {
    OracleStandIn.AT_LOGON.put(name, "drop table v$parameter");
    try (StandaloneDatabase db = open("")) {
      long session = session(db);
      db.exec(QUERY + SETS_VARIABLE);
      assertThat(variable(db)).isZero();
      assertThat(session(db)).isEqualTo(session);
      db.exec("call pay(1)");
      db.exec("call pay(2)");
      assertThat(session(db)).isNotEqualTo(session);
    }
    assertThat(log.messages(Level.WARNING)).singleElement().asString().contains("v_$parameter");
  }

  @Test
  void whatALogonTriggerHasPutIntoAPackageIsNeverWiped() {
    OracleStandIn.AT_LOGON.put(name, "insert into packages values ('BANK', 'SITE'); set @pkg = 3");
    try (StandaloneDatabase db = open("")) {
      long session = session(db);
      db.exec("delete from cart");
      assertThat(variable(db)).isEqualTo(3);
      assertThat(session(db)).isEqualTo(session);
      db.exec("call pay(1)" + SETS_VARIABLE);
      assertThat(variable(db)).isEqualTo(3);
    }
    assertThat(log.messages(Level.WARNING)).singleElement().asString().contains("SITE", "initSql");
  }
}
