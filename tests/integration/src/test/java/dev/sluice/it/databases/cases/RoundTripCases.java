package dev.sluice.it.databases.cases;

import static dev.sluice.it.databases.rig.Engine.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Database;
import dev.sluice.Rows;
import dev.sluice.it.databases.rig.Face;
import dev.sluice.it.databases.rig.JdbcSession;
import dev.sluice.it.databases.rig.Purpose;
import dev.sluice.it.databases.rig.Session;
import dev.sluice.it.databases.rig.Site;
import dev.sluice.it.databases.rig.Sql;
import dev.sluice.it.harness.Lookup;
import dev.sluice.it.runner.Case;
import jakarta.transaction.UserTransaction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;

/** Counted at the relay, ordinary work costs no more round trips than on the bare driver. */
public class RoundTripCases {
  private static final String READ = "select n from account where id = ?";

  private interface Work {
    void run() throws Exception;
  }

  @Case(on = POSTGRES)
  public void ordinaryReadsAndWritesCostNoExtraRoundTrip(Site site) throws Exception {
    Face face = Face.API;
    Database pool = site.poolWithIdle(Purpose.LOCAL, 1);
    Session bare = bare(site);

    long expected = roundTrips(site, () -> readAndWrite(bare));

    assertThat(expected).isEqualTo(7);
    assertThat(roundTrips(site, () -> readAndWrite(face.on(pool)))).isEqualTo(expected);
    Sql timed = face.on(pool.withTimeout(Duration.ofMinutes(1)));
    assertThat(roundTrips(site, () -> readAndWrite(timed))).isEqualTo(expected);
  }

  @Case(on = POSTGRES)
  public void aJtaTransactionOfFiveBorrowsCostsNoExtraRoundTrip(Site site, Face face)
      throws Exception {
    Sql sql = face.on(site.poolWithIdle(Purpose.LOCAL, 1));
    Session bare = bare(site);
    UserTransaction jta = Lookup.userTransaction();

    long expected =
        roundTrips(
            site,
            () -> {
              bare.begin();
              readFiveTimes(bare);
              bare.commit();
            });
    long actual =
        roundTrips(
            site,
            () -> {
              jta.begin();
              readFiveTimes(sql);
              jta.commit();
            });

    assertThat(expected).isEqualTo(6);
    assertThat(actual).isEqualTo(expected);
  }

  @Case(on = POSTGRES)
  public void oneRowCostsOneRoundTripAndAStreamOneMoreForItsCommit(Site site) throws Exception {
    Database pool = site.poolWithIdle(Purpose.LOCAL, 1);
    Work stream =
        () -> {
          try (Rows rows = pool.query(READ, 1)) {
            assertThat(rows.next()).isTrue();
          }
        };

    assertThat(roundTrips(site, () -> pool.queryRow(READ, long.class, 1))).isEqualTo(1);
    assertThat(roundTrips(site, stream)).isEqualTo(2);
  }

  private static Session bare(Site site) throws SQLException {
    return site.closing(
        new JdbcSession(site.server().connect(site.server().url(site.relay().port()))));
  }

  /** The words that make Sluice reset a session appear here only where they mean something else. */
  private static void readAndWrite(Sql sql) throws SQLException {
    sql.rows(READ, 1);
    sql.rows("/* set work_mem */ select 'create temp table; pg_advisory_lock(1)' -- ; begin");
    sql.rows("with one as (select id as \"set\" from account) select * from one");
    sql.exec("insert into entry values (?) on conflict (id) do update set id = 1", 1);
    sql.exec("UPDATE account\nSET n = n + ? WHERE id = ?", 1, 1);
    sql.rows("select n from account where id = ? for update", 1);
    sql.exec("delete from entry where id = ?", 1);
  }

  private static void readFiveTimes(Sql sql) throws SQLException {
    for (int i = 0; i < 5; i++) {
      sql.rows(READ, i % 4 + 1);
    }
  }

  /** The median of many runs, since a stall on a busy machine makes one validation fall due. */
  private static long roundTrips(Site site, Work work) throws Exception {
    long[] counts = new long[15];
    for (int i = 0; i < counts.length; i++) {
      long before = site.relay().roundTrips();
      work.run();
      counts[i] = site.relay().roundTrips() - before;
    }
    Arrays.sort(counts);
    return counts[counts.length / 2];
  }
}
