package dev.sluice.ra;

import static dev.sluice.ra.FakeServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DeadlineExceededException;
import dev.sluice.PoolListener;
import dev.sluice.PoolMXBean;
import dev.sluice.Tx;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Suspension;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** A drain, beside what the server does to the pool meanwhile. */
class MaintenanceTest extends OnFakePool {
  private static final MBeanServer JMX_SERVER = ManagementFactory.getPlatformMBeanServer();

  private final SluiceManagedConnectionFactory first = server.factory("name=kept");
  private final FakeServer.Definition definition = server.define(first, 8);
  private final Database injected = server.database(first, pool);

  private static Set<ObjectName> beans() throws JMException {
    return JMX_SERVER.queryNames(new ObjectName("dev.sluice:type=Pool,name=\"kept*\""), null);
  }

  private static PoolMXBean bean() throws JMException {
    return JMX.newMXBeanProxy(
        JMX_SERVER, new ObjectName("dev.sluice:type=Pool,name=\"kept\""), PoolMXBean.class);
  }

  private SluiceManagedConnectionFactory change(String property) {
    SluiceManagedConnectionFactory next = server.factory("name=kept", property);
    pool.flush();
    server.redefine(definition, next);
    return next;
  }

  private static void assertSuspended(Database db) {
    assertThatThrownBy(db.withTimeout(Duration.ofMillis(20))::ping)
        .isInstanceOf(DeadlineExceededException.class)
        .hasMessageContaining("suspended");
  }

  @Test
  void aPoolThatTheServerHasEmptiedCanStillBeDrained() throws Exception {
    injected.ping();
    pool.flush();
    await().during(Duration.ofMillis(300)).until(() -> beans().size() == 1);
    bean().drain();
    assertSuspended(injected);
  }

  @Test
  void aFreshLookupJustAfterAChangeOfPropertyFindsThePoolDrainedUnderItsName() throws Exception {
    injected.ping();
    bean().drain();
    Database lookedUp = server.database(change("maxIdleConns=3"), pool);
    assertSuspended(lookedUp);
    assertThat(lookedUp.name()).isEqualTo("kept");
    assertThat(beans()).hasSize(1);
  }

  @Test
  void aDrainOutlastsAPropertyThatWasMistypedAndMended() throws Exception {
    injected.ping();
    bean().drain();
    change("connMaxLifetime=30");
    assertThatThrownBy(injected::ping).hasMessageContaining("connMaxLifetime");
    assertThat(bean().getState()).isEqualTo("drained");
    assertSuspended(server.database(change("connMaxLifetime=30m"), pool));
  }

  @Test
  void workFromBeforeAChangeOfPropertyHoldsTheDrainUpAndMayFinish() throws Exception {
    try (Tx open = injected.begin()) {
      open.exec(INSERT, 7);
      bean().drain();
      change("maxIdleConns=3");
      assertThat(injected.limits().maxIdleConns()).isEqualTo(3);
      assertThat(bean().getState()).isEqualTo("draining");
      assertThat(bean().getHolders()).singleElement().asString().contains("a Tx");
      injected.withTimeout(Duration.ofSeconds(5)).exec(INSERT, 8);
      open.commit();
    }
    await().until(() -> bean().getState().equals("drained"));
    assertThat(stored()).contains(7, 8);
  }

  @Test
  void listenersAndSuspensionsReachThePoolAfterAChangeOfProperty() throws Exception {
    Pool old = first.pool().pool();
    change("maxIdleConns=3");
    injected.ping();
    AtomicInteger borrows = new AtomicInteger();
    old.addUsersListener(
        new PoolListener() {
          @Override
          public void borrowed(long nanos) {
            borrows.incrementAndGet();
          }
        });
    injected.ping();
    assertThat(borrows).hasValue(1);
    old.suspend(Suspension.State.DRAINING);
    assertSuspended(injected);
  }

  @Test
  void aPoolThatIsDeletedWhileDrainedLeavesJmx() throws Exception {
    injected.ping();
    bean().drain();
    pool.flush();
    definition.factory = null;
    await()
        .until(
            () -> {
              server.advance(Duration.ofSeconds(1));
              return beans().isEmpty();
            });
  }

  @Test
  void aHeartbeatOfPingsFailsOnceTheUrlNamesAnotherDatabase() throws Exception {
    try (Conn leader = injected.conn();
        Connection jdbc = injected.getConnection()) {
      leader.ping();
      // Some drivers take the database's name in a parameter.
      change("url=" + first.getUrl() + ";SCHEMA=INFORMATION_SCHEMA");
      injected.ping();
      assertThatThrownBy(leader::ping).hasMessageContaining("url has changed");
      assertThat(jdbc.isValid(5)).isFalse();
    }
  }
}
