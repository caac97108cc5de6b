package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.Database;
import dev.sluice.it.databases.cluster.Callers;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.runner.Alone;

/** A pool that has nothing set but its login, under load and through an outage. */
@Alone
class UntunedIT {
  @On({POSTGRES, MARIADB})
  void callersWhoPauseBetweenQueriesCauseFewLogins(Lab lab, Face face) throws Exception {
    Database db = lab.open();
    String query = lab.is(POSTGRES) ? "select pg_sleep(0.002)" : "select sleep(0.002)";
    try (Callers callers =
        new Callers(
            24,
            () -> {
              face.on(db).rows(query);
              Thread.sleep(50);
            })) {
      callers.awaitMore(1000);
    }
    assertThat(db.stats().dials()).isLessThanOrEqualTo(60);
  }

  /** A worker resets the session after each of these borrows. */
  @On({POSTGRES, MARIADB, MYSQL})
  void jdbcWritersWhoNeverPauseCauseFewLogins(Lab lab) throws Exception {
    lab.createEntries();
    for (String limit : new String[] {"maxOpenConns=0", "maxOpenConns=8", "maxOpenConns=4"}) {
      Database db = lab.open(limit);
      Sql jdbc = Face.JDBC.on(db);
      try (Callers callers = new Callers(8, () -> jdbc.exec("delete from entry where id = 1"))) {
        callers.awaitMore(3000);
      }
      assertThat(db.stats().dials()).as(limit).isLessThanOrEqualTo(32);
      assertThat(db.stats().open()).as(limit).isLessThanOrEqualTo(16);
    }
  }

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL})
  void callersWaitWhileTheNetworkRefusesThem(Lab lab) throws Exception {
    Database db = lab.open("validateAfterIdle=0");
    db.ping();
    lab.relay().refuse();
    try (Callers callers = new Callers(8, db::ping)) {
      await().until(() -> db.stats().waiting() == 8);
      lab.relay().heal();
      callers.awaitMore(50);
    }
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void callersWaitWhileTheDatabaseStarts(Lab lab) throws Exception {
    Database db = lab.open("validateAfterIdle=0", "connectTimeout=1m", "url=" + lab.directUrl());
    db.ping();
    lab.server().stop();
    try (Callers callers = new Callers(8, db::ping)) {
      try {
        await().until(() -> db.stats().waiting() == 8);
      } finally {
        lab.server().start();
      }
      callers.awaitMore(50);
    }
  }

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL})
  void aWrongPasswordIsNoOutage(Lab lab) {
    Database db = lab.open();
    db.ping();
    assertThatThrownBy(() -> db.getConnection("app", "wrong"))
        .hasMessageContaining("could not log in");
    assertThat(db.stats().waitCount()).isZero();
  }
}
