package dev.sluice.it.databases.cases;

import static dev.sluice.it.databases.rig.Engine.MARIADB;
import static dev.sluice.it.databases.rig.Engine.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.Load;
import dev.sluice.it.databases.rig.Purpose;
import dev.sluice.it.databases.rig.Site;
import dev.sluice.it.runner.Alone;
import dev.sluice.it.runner.Case;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;

/** A server's pool that has nothing set but its login, under load and through an outage. */
@Alone
public class UntunedCases {
  @Case(on = {POSTGRES, MARIADB})
  public void aWebLoadCausesFewLogins(Site site) throws Exception {
    Database pool = site.pool(Purpose.UNTUNED);
    String query = site.engine() == POSTGRES ? "select pg_sleep(0.002)" : "select sleep(0.002)";
    Load.Step readAndPause =
        (id, random) -> {
          Face.alternating(id).on(pool).rows(query);
          Thread.sleep(50);
        };
    try (Load load = new Load(site, 24, readAndPause)) {
      await().until(() -> load.reached(1000));
    }
    assertThat(pool.stats().dials()).isLessThanOrEqualTo(60);

    Load.Step write = (id, random) -> Face.JDBC.on(pool).exec("insert into entry values (?)", id);
    long before = pool.stats().dials();
    try (Load load = new Load(site, 40, write)) {
      await().until(() -> load.reached(2000));
    }
    assertThat(pool.stats().dials() - before).isLessThanOrEqualTo(Purpose.UNTUNED.size());
  }

  @Case(on = {POSTGRES, MARIADB})
  public void aRestartFailsNoMoreThanOneCallOfEachCaller(Site site) throws Exception {
    // Half of the callers wait for the database, and the others for the server's maximum.
    Database pool = site.pool(Purpose.LOCAL);
    AtomicInteger failures = new AtomicInteger();
    Load.Step step =
        (id, random) -> {
          try {
            Face.alternating(id).on(pool).number("select 1");
          } catch (DatabaseException | SQLException e) {
            assertThat(e).hasMessageNotContaining("could not log in");
            failures.incrementAndGet();
          }
          Thread.sleep(5);
        };
    try (Load load = new Load(site, 8, step)) {
      await().until(() -> load.reached(50));
      long steps =
          site.whileDown(
              () -> {
                await().until(() -> pool.stats().waiting() == 8 || load.reached(Long.MAX_VALUE));
                return load.steps();
              });
      await().until(() -> load.reached(steps + 50));
    }
    assertThat(failures).hasValueLessThanOrEqualTo(8);
  }
}
