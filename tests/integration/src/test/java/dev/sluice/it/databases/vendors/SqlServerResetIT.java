package dev.sluice.it.databases.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.StandaloneDatabase;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL Server's reset, through Microsoft's own driver against a {@link ScriptedSqlServer}. */
@Timeout(60)
class SqlServerResetIT {
  private static final String TENANT = "select session_context(n'tenant')";

  private final ScriptedSqlServer server = new ScriptedSqlServer();

  SqlServerResetIT() throws IOException {
    server.on(TENANT, (session, reply) -> reply.row(session.tenant));
    server.on("sets_tenant", (session, reply) -> session.tenant = 7);
  }

  private StandaloneDatabase open(String... settings) {
    Map<String, String> all =
        new HashMap<>(Map.of("user", "teller", "password", "x", "maxOpenConns", "1"));
    for (String setting : settings) {
      all.put(setting.split("=", 2)[0], setting.split("=", 2)[1]);
    }
    return Database.open(server.url(), all);
  }

  @AfterEach
  void close() throws IOException {
    server.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"xa=false", "xa=true"})
  void whateverLeavesStateIsFollowedByAResetAndNoLogin(String xa) {
    try (StandaloneDatabase db = open(xa)) {
      db.ping();
      int logins = server.logins.get();
      for (String sql :
          new String[] {
            "exec sets_tenant",
            "update sets_tenant set a = 1",
            "select a from sets_tenant",
            "select dbo.sets_tenant()",
            "create table #sets_tenant (a int)",
            "set context_info @sets_tenant"
          }) {
        try (Conn conn = db.conn()) {
          conn.exec(sql);
          assertThat(conn.queryRow(TENANT, long.class)).as(sql).isEqualTo(7);
        }
        assertThat(db.queryRow(TENANT, long.class)).as(sql).isZero();
      }
      assertThat(server.logins).hasValue(logins);
    }
  }

  @Test
  void theIsolationLevelIsRestoredThoughTheProtocolLeavesIt() {
    try (StandaloneDatabase db = open()) {
      db.exec("set transaction isolation level serializable");
      assertThat(db.queryRow("select transaction_isolation_level", long.class)).isEqualTo(2);
      assertThat(server.logins).hasValue(1);
    }
  }

  @Test
  void initSqlAndTheDriversLockTimeoutApplyAgain() {
    try (StandaloneDatabase db =
        open(
            "initSql=set transaction isolation level serializable exec sets_tenant",
            "driverProperties=lockTimeout=500")) {
      db.exec("exec pay");
      assertThat(db.queryRow(TENANT, long.class)).isEqualTo(7);
      assertThat(db.queryRow("select transaction_isolation_level", long.class)).isEqualTo(4);
      assertThat(db.queryRow("select @@lock_timeout", long.class)).isEqualTo(500);
      assertThat(db.stats().sessionResets()).isPositive();
      assertThat(server.logins).hasValue(1);
    }
  }

  @Test
  void aSessionThatIsStillAnotherUsersIsClosed() {
    server.on("execute as", (session, reply) -> session.user = 2);
    try (StandaloneDatabase db = open()) {
      db.exec("execute as user = 'auditor'");
      db.ping();
      assertThat(server.logins).hasValue(2);
    }
  }

  /** The server gives out the same handles again, so an old one would stand for other SQL. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "serverPreparedStatementDiscardThreshold=2",
        "disableStatementPooling=false;statementPoolingCacheSize=10"
      })
  void noPreparedHandleIsUsedAfterAReset(String properties) {
    server.on("update prepared", (session, reply) -> reply.handle(1));
    // With initSql the driver is not told of requests, at whose end it would close statements.
    try (StandaloneDatabase db =
        open(
            "initSql=set nocount off",
            "driverProperties=enablePrepareOnFirstPreparedStatementCall=true;" + properties)) {
      for (int i = 0; i < 6; i++) {
        db.exec("update prepared set a = ?", i);
      }
      assertThat(server.heard).filteredOn(text -> text.contains("update prepared")).hasSize(6);
      assertThat(server.heard).noneMatch(text -> text.contains("sp_unprepare"));
      assertThat(server.logins).hasValue(1);
    }
  }
}
