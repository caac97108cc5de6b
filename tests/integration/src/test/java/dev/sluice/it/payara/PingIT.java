package dev.sluice.it.payara;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.appservers.Domain;
import dev.sluice.it.harness.Pool;
import dev.sluice.it.harness.Ports;
import java.io.IOException;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code ping-connection-pool}, and so the console's Ping button, tells an operator. */
@ParameterizedClass(name = "xa={0}")
@ValueSource(strings = {"false", "true"})
class PingIT extends OnPayaraServer {
  private static final String PING = "ping-connection-pool pinged-pool";

  private final RemoteH2 database = new RemoteH2();
  private final Pool pool;

  PingIT(String xa) throws SQLException {
    pool = database.pool("pinged").with("xa", xa);
  }

  @BeforeEach
  void deploy() {
    deployAdapter();
  }

  @Test
  void everyPingLogsInAfreshAndOutAgain() throws Exception {
    domain.create(pool);
    domain.asadmin(PING);
    eventually().untilAsserted(() -> assertThat(database.sessions()).isEmpty());

    database.setPassword("another-secret");
    assertThat(failedPing()).contains("Wrong user name or password");
  }

  @Test
  void aWrongPasswordGivesTheDriversMessageAndIsShownNowhere() throws IOException {
    domain.create(pool.with("password", "mistyped-secret"));
    assertThat(failedPing())
        .contains("Wrong user name or password")
        .doesNotContain("mistyped-secret");
    assertThat(domain.log().lines()).noneMatch(line -> line.contains("mistyped-secret"));
  }

  @Test
  void aWrongPortGivesTheDriversMessage() throws IOException {
    domain.create(pool.with("url", "jdbc:h2:tcp://127.0.0.1:" + Ports.reserve() + "/mem:none"));
    assertThat(failedPing()).contains("Connection refused");
  }

  @Test
  void aUrlThatNoDriverTakesIsBlamed() throws IOException {
    domain.create(pool.with("url", "jdbc:h3:mem:bank"));
    assertThat(failedPing()).contains("url property");
  }

  @Test
  void aBadSettingIsNamed() throws IOException {
    domain.create(pool.with("connMaxLifetime", "1800"));
    assertThat(failedPing()).contains("connMaxLifetime", "1800");
  }

  @Test
  void anUnknownNameIsAnsweredWithTheRightOne() throws IOException {
    domain.create(pool.with("maximumPoolSize", "2"));
    assertThat(failedPing()).contains("maximumPoolSize", "maxOpenConns");
  }

  private static String failedPing() {
    Domain.Reply reply = domain.attempt(PING);
    assertThat(reply.succeeded()).as("the ping succeeded").isFalse();
    return reply.output();
  }
}
