package dev.sluice.ra;

import static dev.sluice.ra.CuedDriver.BEFORE;
import static dev.sluice.ra.FakeServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.DeadlineExceededException;
import dev.sluice.PoolExhaustedException;
import dev.sluice.PoolMXBean;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.time.Duration;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** The MXBean's numbers tell one fault from another, with no listener on the pool. */
class PoolBeanTest extends OnFakePool {
  private static final MBeanServer JMX_SERVER = ManagementFactory.getPlatformMBeanServer();

  private static ObjectName nameOf(Database db) throws JMException {
    return new ObjectName("dev.sluice:type=Pool,name=" + ObjectName.quote(db.name()));
  }

  private static PoolMXBean beanOf(Database db) throws JMException {
    db.ping();
    return JMX.newMXBeanProxy(JMX_SERVER, nameOf(db), PoolMXBean.class);
  }

  @Test
  void everyAttributeCanBeReadAndTheVersionIsANumber() throws JMException {
    assertThat(beanOf(db).getVersion()).matches("\\d+\\.\\d+\\.\\d+(-\\w+)?");
    for (MBeanAttributeInfo each : JMX_SERVER.getMBeanInfo(nameOf(db)).getAttributes()) {
      assertThat(JMX_SERVER.getAttribute(nameOf(db), each.getName()))
          .as(each.getName())
          .isNotNull();
    }
  }

  @Test
  void theLimitIsTheLowerOfTheServersAndThePoolsOwnEvenWhileSuspended() throws JMException {
    SluiceManagedConnectionFactory factory = server.factory("name=limited");
    server.define(factory, 20);
    PoolMXBean bean = beanOf(server.database(factory, pool));
    assertThat(bean.getLimit()).isEqualTo(20);
    assertThat(bean.getMaxOpen()).isZero();

    bean.setMaxOpenConns(30);
    assertThat(bean.getLimit()).isEqualTo(20);
    bean.setMaxOpenConns(5);
    bean.suspend();
    assertThat(bean.getLimit()).isEqualTo(5);
    bean.resume();
  }

  @Test
  void aLeakIsAnOldQuietHold() throws JMException {
    Database leaky = cued("leakWarningTime=1m");
    PoolMXBean bean = beanOf(leaky);
    try (Conn unused = leaky.conn()) {
      server.advance(Duration.ofMinutes(2));
      await().until(() -> bean.getLeaks() == 1);
      assertThat(bean.getOldestHoldMillis()).isGreaterThanOrEqualTo(120_000);
      assertThat(bean.getOldestQuietHoldMillis()).isGreaterThanOrEqualTo(120_000);
      assertThat(bean.getOldestRunningHoldMillis()).isZero();
      assertThat(bean.getOldestStatementMillis()).isZero();
      assertThat(bean.getSlowStatements()).isZero();
    }
    assertThat(bean.getOldestHoldMillis()).isZero();
  }

  @Test
  void aSlowStatementIsTimedFromItsOwnStartAndCountedOnce() throws Exception {
    Database slow = cued();
    PoolMXBean bean = beanOf(slow);
    try (Conn conn = slow.conn()) {
      server.advance(Duration.ofHours(1));
      for (int count = 1; count <= 2; count++) {
        Gate database = new Gate();
        BEFORE.put("statement.execute", database);
        Caller<Long> caller = new Caller<>(() -> conn.exec(WIPE));
        try {
          database.awaitCaller();
          await()
              .until(
                  () -> {
                    server.advance(Duration.ofMillis(1));
                    return bean.getOldestStatementMillis() > 0;
                  });
          server.advance(Duration.ofMinutes(1));
          long expected = count;
          await().during(Duration.ofMillis(250)).until(() -> bean.getSlowStatements() == expected);
          assertThat(bean.getOldestStatementMillis()).isBetween(60_000L, 119_999L);
          assertThat(bean.getOldestRunningHoldMillis()).isGreaterThan(3_600_000);
          assertThat(bean.getOldestQuietHoldMillis()).isZero();
        } finally {
          database.open();
        }
        caller.result();
        assertThat(bean.getOldestStatementMillis()).isZero();
      }
    }
  }

  @Test
  void eachWayOfWaitingInVainIsATimeout() throws JMException {
    Database small = cued("maxOpenConns=1", "maxWait=50ms");
    await().ignoreExceptions().untilAsserted(small::ping);
    PoolMXBean bean = beanOf(small);
    long before = bean.getTimeouts();
    try (Conn unused = small.conn()) {
      assertThatThrownBy(small::ping).isInstanceOf(PoolExhaustedException.class);
      assertThatThrownBy(small.withTimeout(Duration.ofMillis(10))::ping)
          .isInstanceOf(DeadlineExceededException.class);
    }
    assertThat(bean.getTimeouts() - before).isEqualTo(2);
    assertThat(bean.getLoginFailures()).isZero();
  }

  @Test
  void aRefusedLoginIsNoTimeout() throws JMException {
    Database refused = cued();
    PoolMXBean bean = beanOf(refused);
    try (Conn unused = refused.conn()) {
      BEFORE.put("connect", CuedDriver.throwing(new SQLException("wrong password", "28000")));
      assertThatThrownBy(refused::conn).isInstanceOf(DatabaseException.class);
    }
    assertThat(bean.getLoginFailures()).isOne();
    assertThat(bean.getDials()).isOne();
    assertThat(bean.getTimeouts()).isZero();
  }
}
