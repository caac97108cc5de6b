package dev.sluice.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Database;
import dev.sluice.internal.server.glassfish.GlassFishProfile;
import java.time.Duration;
import java.util.ConcurrentModificationException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What holds without the server's own classes, as in a version that has changed them. */
class GlassFishProfileTest extends OnFakePool {
  @Override
  protected FakeServer newServer() {
    return new FakeServer(new GlassFishProfile(null));
  }

  private void refuseOnce(RuntimeException refusal) {
    pool.onLend =
        connection -> {
          pool.onLend = next -> {};
          throw refusal;
        };
  }

  @Test
  void aServerThatStumblesIsAskedAgainOnlyWhileItsPoolIsNew() {
    Database cued = cued();
    cued.ping();
    for (RuntimeException stumble :
        List.of(new NullPointerException(), new ConcurrentModificationException())) {
      refuseOnce(stumble);
      assertThat(cued.queryRow("select 1", int.class)).isOne();
    }

    server.advance(Duration.ofSeconds(3));
    refuseOnce(new ConcurrentModificationException());
    assertThatThrownBy(cued::ping)
        .hasMessageContainingAll("gave no connection", "ConcurrentModification");
  }
}
