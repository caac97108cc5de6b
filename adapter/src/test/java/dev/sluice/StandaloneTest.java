package dev.sluice;

import static dev.sluice.ra.FakeServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.internal.config.Setting;
import dev.sluice.ra.SluiceManagedConnectionFactory;
import jakarta.resource.ResourceException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StandaloneTest {
  private final String url = "jdbc:h2:mem:" + UUID.randomUUID();

  private static long threads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("sluice-"))
        .count();
  }

  @AfterEach
  void nothingIsLeftRunning() {
    await().until(() -> threads() == 0);
  }

  private static boolean isInJmx(String name) throws Exception {
    return ManagementFactory.getPlatformMBeanServer()
        .isRegistered(new ObjectName("dev.sluice:type=Pool,name=" + ObjectName.quote(name)));
  }

  @Test
  void itHasTheSameLimitsAndCounters() throws Exception {
    try (StandaloneDatabase db =
            Database.open(url, Map.of("MAXOPENCONNS", "1", " name ", "alone", "maxWait", "20ms"));
        Connection held = db.getConnection()) {
      assertThat(held.isValid(1)).isTrue();
      assertThatThrownBy(db::ping).isInstanceOf(PoolExhaustedException.class);
      assertThat(db.stats().waitCount()).isOne();
      assertThat(isInJmx("alone")).isTrue();
    }
    assertThat(isInJmx("alone")).isFalse();
  }

  @Test
  void theFactoryOpensOneWithoutAConnectionManager() throws Exception {
    SluiceManagedConnectionFactory factory = new SluiceManagedConnectionFactory();
    factory.setUrl(url);
    try (StandaloneDatabase db = (StandaloneDatabase) factory.createConnectionFactory()) {
      assertThat(db.queryRow("select 7", int.class)).isEqualTo(7);
    }
    factory.setMaxWait("soon");
    assertThatThrownBy(factory::createConnectionFactory)
        .isInstanceOf(ResourceException.class)
        .hasMessageContaining("maxWait");
  }

  @Test
  void closingRefusesNewCallsAndLetsOpenWorkFinish() throws Exception {
    StandaloneDatabase db = Database.open(url + ";DB_CLOSE_DELAY=-1", Map.of("maxOpenConns", "1"));
    db.exec("create table t(i int)");
    Tx tx = db.begin();
    tx.exec("insert into t values (1)");
    CompletableFuture<Void> waiter = CompletableFuture.runAsync(db::ping);
    await().until(() -> db.stats().waiting() == 1);

    db.close();
    db.close();

    assertThatThrownBy(waiter::join).hasCauseInstanceOf(HandleClosedException.class);
    assertThatThrownBy(db::conn).isInstanceOf(HandleClosedException.class);
    tx.commit();
    assertThat(db.stats().open()).isZero();
    try (StandaloneDatabase again = Database.open(url)) {
      assertThat(again.queryList("select i from t", int.class)).containsExactly(1);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "maxOpenConn, maxOpenConns",
    "max_idle_conns, maxIdleConns",
    "maximumPoolSize, maxOpenConns",
    "username, user",
    "pasword, password",
    "currentSchema, driverProperties",
    "sslmode, driverProperties"
  })
  void anUnknownSettingIsAnsweredWithTheRightOne(String typed, String meant) {
    assertThatThrownBy(() -> Database.open(url, Map.of(typed, "s3cret")))
        .isInstanceOf(DatabaseException.class)
        .hasMessageContainingAll(typed, meant)
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aSettingThatIsGivenTwiceIsRefused() {
    assertThatThrownBy(() -> Database.open(url, Map.of("user", "a", "USER", "b")))
        .hasMessageContaining("twice");
    assertThatThrownBy(() -> Database.open(url, Map.of("url", url + "2")))
        .hasMessageContaining("differs");
  }

  @Test
  void everySettingHasASetter() {
    assertThat(SluiceManagedConnectionFactory.class.getMethods())
        .extracting(Method::getName)
        .filteredOn(name -> name.matches("set(?!LogWriter|ResourceAdapter).*"))
        .map(name -> Character.toLowerCase(name.charAt(3)) + name.substring(4))
        .containsAll(Stream.of(Setting.values()).map(Setting::toString).toList());
  }
}
