package dev.sluice.it.databases.vendors;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.StandaloneDatabase;
import dev.sluice.it.databases.suite.BareServer;
import dev.sluice.ra.SluiceManagedConnectionFactory;
import java.util.Map;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Oracle and SQL Server refuse a login with no SQLState that says so. */
@Timeout(30)
class WrongLoginIT {
  /** A wrong password, a disabled account, a locked one and an expired password. */
  @ParameterizedTest
  @ValueSource(ints = {18456, 18470, 18486, 18487})
  void onSqlServerTheErrorNamesTheLogin(int code) throws Exception {
    try (ScriptedSqlServer server = new ScriptedSqlServer()) {
      server.loginError = code;
      assertRefused(server.url(), Map.of("user", "teller", "password", "x"));
    }
  }

  /** A wrong password, no right to log in, a locked account and an expired password. */
  @ParameterizedTest
  @ValueSource(ints = {1017, 1045, 28000, 28001})
  void onOracleToo(int code) {
    assertRefused(
        OracleStandIn.SCHEME + "refusing",
        Map.of("driverClass", OracleStandIn.class.getName(), "password", "fails-" + code));
  }

  private static void assertRefused(String url, Map<String, String> settings) {
    try (StandaloneDatabase db = Database.open(url, settings)) {
      assertThatThrownBy(db::ping)
          .isInstanceOf(DatabaseException.class)
          .hasMessageContaining("check the user and password");
    }
  }

  @Test
  void recoveryStopsTrying() throws Exception {
    try (BareServer bare = new BareServer();
        ScriptedSqlServer server = new ScriptedSqlServer()) {
      server.loginError = 18456;
      SluiceManagedConnectionFactory pool = bare.xaPool(server.url());
      pool.setUser("teller");
      pool.setConnectTimeout("1s");
      XAResource resource = pool.createManagedConnection(null, null).getXAResource();
      assertThatThrownBy(() -> resource.recover(XAResource.TMSTARTRSCAN))
          .hasMessageContainingAll("will not try again", "teller", "check the user and password");
    }
  }
}
