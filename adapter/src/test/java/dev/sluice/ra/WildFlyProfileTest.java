package dev.sluice.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Conn;
import dev.sluice.internal.server.wildfly.WildFlyProfile;
import org.junit.jupiter.api.Test;

class WildFlyProfileTest extends OnFakePool {
  @Override
  protected FakeServer newServer() {
    return new FakeServer(new WildFlyProfile());
  }

  @Test
  void aLateEnlistmentThatFailsAfterItsBeginRunsNothingAndLosesNoLaterWrite() throws Exception {
    pool.enlists = false;
    pool.onLazyEnlist =
        connection -> {
          connection.getLocalTransaction().begin();
          throw new IllegalStateException("one local resource too many");
        };
    try (Conn conn = cued().conn()) {
      jta.begin();
      assertThatThrownBy(() -> conn.exec(WIPE)).hasRootCauseMessage("one local resource too many");
      assertThatThrownBy(() -> conn.exec(WIPE)).hasMessageContaining("has not enlisted it");
      jta.rollback();
      conn.exec("delete from account where id = 1");
      assertThat(accounts()).isOne();
    }
  }
}
