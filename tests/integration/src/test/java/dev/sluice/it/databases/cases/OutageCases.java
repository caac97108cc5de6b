package dev.sluice.it.databases.cases;

import static dev.sluice.it.databases.rig.Engine.H2;
import static dev.sluice.it.databases.rig.Engine.MARIADB;
import static dev.sluice.it.databases.rig.Engine.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Database;
import dev.sluice.Tx;
import dev.sluice.TxOptions;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Link;
import dev.sluice.it.databases.rig.Purpose;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.databases.rig.Site;
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.runner.Case;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The pool replaces connections that died, turned useless or grew old. */
public class OutageCases {
  private static final String WRITE = "update account set n = n + 1 where id = 1";

  @Case
  public void killedIdleBackendsCostTheCallerNothing(Site site, Face face, Link link)
      throws Exception {
    Database pool = site.poolWithIdle(link.purpose(), 4);
    long broken = pool.stats().brokenClosed();

    site.killSessions(link.purpose());
    Site.idleUntilValidationIsDue();

    assertThat(face.on(pool).exec(WRITE)).isEqualTo(1);
    assertThat(site.balance(1)).isEqualTo(1);
    assertThat(pool.stats().brokenClosed()).isGreaterThan(broken);
  }

  @Case
  public void oneBrokenConnectionCastsDoubtOnTheIdleOnes(Site site, Face face) throws Exception {
    Database pool = site.poolWithIdle(Purpose.LOCAL, 4);
    Session held = site.closing(face.open(pool));

    site.killSessions(Purpose.LOCAL);
    face.assertFails(() -> held.exec(WRITE));

    for (int i = 0; i < 3; i++) {
      site.closing(face.open(pool)).exec(WRITE);
    }
    assertThat(site.balance(1)).isEqualTo(3);
  }

  @Case(on = {POSTGRES, MARIADB})
  public void thePoolRecoversFromEveryRestart(Site site) throws Exception {
    for (int restart = 0; restart < 5; restart++) {
      Face face = Face.alternating(restart);
      Sql local = face.on(site.poolWithIdle(Purpose.LOCAL, 4));
      Sql xa = face.on(site.poolWithIdle(Purpose.XA, 4));
      site.whileDown(
          () -> {
            Site.idleUntilValidationIsDue();
            Database hasty = site.pool(Purpose.XA).withTimeout(Duration.ofMillis(200));
            return face.assertFails(() -> face.on(hasty).exec(WRITE));
          });

      local.exec(WRITE);
      xa.exec(WRITE);
    }

    assertThat(site.balance(1)).isEqualTo(10);
  }

  @Case(on = {POSTGRES, MARIADB})
  public void aPrimaryThatTurnsReadOnlyLosesAllItsConnections(Site site, Face face)
      throws Exception {
    Database pool = site.poolWithIdle(Purpose.LOCAL, 4);
    List<Long> onOldPrimary = site.sessions(Purpose.LOCAL);

    setReadOnly(site, true);
    try {
      if (site.engine() == POSTGRES) {
        await().until(() -> face.on(pool).text("show transaction_read_only").equals("on"));
      }
      face.assertFails(() -> face.on(pool).exec(WRITE));
      await().until(() -> Collections.disjoint(site.sessions(Purpose.LOCAL), onOldPrimary));
    } finally {
      setReadOnly(site, false);
    }

    face.on(pool).exec(WRITE);
    assertThat(site.balance(1)).isEqualTo(1);
  }

  @Case(on = {POSTGRES, MARIADB})
  public void aWriteRefusedAtTheCallersOwnWishDropsNothing(Site site, Face face) throws Exception {
    Database pool = site.poolWithIdle(Purpose.LOCAL, 4);
    List<Long> sessions = site.sessions(Purpose.LOCAL);

    if (face == Face.API) {
      try (Tx tx = pool.begin(TxOptions.DEFAULT.readOnly())) {
        face.assertFails(() -> tx.exec(WRITE));
      }
    } else if (site.engine() == POSTGRES) {
      // MariaDB's driver takes setReadOnly as no more than a hint.
      try (Connection connection = pool.getConnection()) {
        connection.setReadOnly(true);
        connection.setAutoCommit(false);
        face.assertFails(() -> new JdbcSession(connection).exec(WRITE));
      }
    }
    try (Session session = face.open(pool)) {
      session.exec("start transaction read only");
      face.assertFails(() -> session.exec(WRITE));
    }
    if (site.engine() == POSTGRES) {
      for (String wish :
          List.of("SET TRANSACTION READ ONLY", "set local transaction_read_only = on")) {
        try (Tx tx = pool.begin()) {
          tx.exec(wish);
          Face.API.assertFails(() -> tx.exec(WRITE));
        }
      }
    }

    face.on(pool).exec(WRITE);
    assertThat(site.sessions(Purpose.LOCAL)).containsExactlyInAnyOrderElementsOf(sessions);
  }

  /** On H2, because its logins are quick enough to be together. */
  @Case(on = H2)
  public void connectionsOpenedTogetherCloseSpreadOut(Site site) throws Exception {
    Duration lifetime = Duration.ofSeconds(5);
    Database pool = site.poolWithIdle(Purpose.WIDE, 20);
    long closedBefore = pool.stats().maxLifetimeClosed();
    pool.setConnMaxLifetime(lifetime);

    List<Integer> levels = new ArrayList<>();
    await()
        .until(
            () -> {
              levels.add(site.sessions(Purpose.WIDE).size());
              return levels.contains(0);
            });

    assertThat(levels.stream().distinct()).as("counts seen on the way down").hasSizeGreaterThan(3);
    await().until(() -> pool.stats().maxLifetimeClosed() == closedBefore + 20);
  }

  @Case
  public void noConnectionIsLentPastItsLifetime(Site site, Face face) throws Exception {
    Duration lifetime = Duration.ofMillis(200);
    Database pool = site.poolWithIdle(Purpose.LOCAL, 0);
    pool.setConnMaxLifetime(lifetime);

    Map<Long, Long> firstSeen = new HashMap<>();
    await()
        .until(
            () -> {
              long asked = System.nanoTime();
              long session = face.on(pool).number(site.engine().sessionId());
              firstSeen.putIfAbsent(session, System.nanoTime());
              assertThat(Duration.ofNanos(asked - firstSeen.get(session))).isLessThan(lifetime);
              return firstSeen.size() > 2;
            });
  }

  private static void setReadOnly(Site site, boolean on) throws SQLException {
    Sql admin = site.outside();
    if (site.engine() == MARIADB) {
      admin.exec("set global read_only = " + on);
      return;
    }
    admin.exec("alter system set default_transaction_read_only = " + on);
    admin.exec("select pg_reload_conf()");
    await().until(() -> admin.text("show transaction_read_only").equals(on ? "on" : "off"));
  }
}
