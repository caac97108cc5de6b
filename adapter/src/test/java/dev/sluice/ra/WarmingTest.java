package dev.sluice.ra;

import static dev.sluice.ra.CuedDriver.BEFORE;
import static dev.sluice.ra.FakeServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Database;
import dev.sluice.DeadlineExceededException;
import dev.sluice.internal.pool.Pool;
import dev.sluice.internal.pool.Suspension;
import dev.sluice.internal.pool.Warmer;
import dev.sluice.internal.runtime.ServerScheduler;
import java.time.Duration;
import java.util.Timer;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;

/** A session that opens with no caller waiting for it, beside a drain, a flush or a deletion. */
class WarmingTest extends OnFakePool {
  @Test
  void aWarmLoginThatWasDecidedJustBeforeADrainIsNotMade() throws Exception {
    SluiceManagedConnectionFactory factory = server.factory("minIdleConns=1");
    ServerScheduler inPlace = new ServerScheduler(() -> new Timer(true), Runnable::run, () -> 0);
    Pool drained = new Pool(factory.pool().pool().settings(), inPlace, () -> "", thread -> false);
    IntPredicate drainMeanwhile =
        sessions -> {
          drained.suspend(Suspension.State.DRAINING);
          return true;
        };
    new Warmer(drained, drainMeanwhile, getClass()::getClassLoader).tick(0);
    inPlace.stop();

    assertThat(drained.suspension()).isEqualTo(Suspension.State.DRAINING);
    assertThat(drained.stats().dials()).isZero();
    assertThat(drained.isEmpty()).isTrue();
  }

  @Test
  void aLoginThatEndsAfterTheLastEntryHasGoneLeavesNoSession() {
    Database cued = cued();
    Gate login = new Gate();
    BEFORE.put("connect", login);
    pool.onLend = connection -> pool.flush();
    assertThatThrownBy(cued.withTimeout(Duration.ofMillis(200))::ping)
        .isInstanceOf(DeadlineExceededException.class);
    // Long enough for the timer to find nothing in the pool but that login.
    await().during(Duration.ofMillis(300)).until(() -> login.held() == 1);
    login.open();
    await().until(() -> cued.stats().dials() == 1 && cued.stats().open() == 0);
  }

  @Test
  void anEntryThatTheServerForgotAsItDeletedThePoolKeepsNoSession() {
    SluiceManagedConnectionFactory factory = server.factory("minIdleConns=1");
    FakeServer.Definition definition = server.define(factory, 8);
    Database warm = server.database(factory, pool);
    await().until(() -> warm.stats().idle() == 1);
    definition.factory = null;
    await()
        .until(
            () -> {
              server.advance(Duration.ofSeconds(1));
              return warm.stats().open() == 0;
            });
    await().during(Duration.ofMillis(300)).until(() -> warm.stats().dials() == 1);
  }

  @Test
  void aKeepaliveThatIsSlowToAnswerMakesNoConnectionMissed() {
    Database warm = cued("minIdleConns=2", "keepAliveTime=1m");
    await().until(() -> warm.stats().idle() == 2);
    Gate answer = new Gate();
    BEFORE.put("isValid", answer);
    server.advance(Duration.ofMinutes(1));
    try {
      await().until(() -> answer.held() == 2);
      await().during(Duration.ofMillis(300)).until(() -> warm.stats().dials() == 2);
      assertThat(warm.stats().inUse()).isZero();
    } finally {
      answer.open();
    }
  }
}
