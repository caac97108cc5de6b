package dev.sluice.it.databases.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.Database;
import dev.sluice.PoolExhaustedException;
import dev.sluice.Tx;
import dev.sluice.it.runner.Alone;
import dev.sluice.it.scratch.Replicated;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.postgresql.PGConnection;

class PostgresPairIT extends PairCases {
  @Override
  Replicated create() {
    return Replicated.postgres();
  }

  @Override
  String sleep(int seconds) {
    return "select pg_sleep(" + seconds + ")";
  }

  @Override
  String writingFunction() {
    return "create function add_entry(int) returns int language sql as 'insert into entry values ($1) returning id'";
  }

  @Test
  void aCommitThatDoesNotWaitForTheDiskIsSeenHoweverThatWasSet() throws Throwable {
    String insert = "insert into entry values (?)";
    pair.primary()
        .execute(
            "create function hurry() returns trigger language plpgsql as $$ begin perform set_config('synchronous_commit', 'off', true); insert into entry values (new.id); return null; end $$",
            "create table hurried (id int)",
            "create constraint trigger hurry after insert on hurried initially deferred for each row execute function hurry()");
    Database db = warm();
    Database hasty = warm("initSql=set synchronous_commit = off");
    Map<Executable, Database> writes = new LinkedHashMap<>();
    for (String wish :
        List.of(
            "set local synchronous_commit = off",
            "select set_config('synchronous_' || 'commit', 'off', true)")) {
      writes.put(() -> db.inTransaction(tx -> tx.exec(wish) + tx.exec(insert, ++ids)), db);
    }
    writes.put(
        () ->
            db.withSessionValues(Map.of("synchronous_commit", "off"), () -> db.exec(insert, ++ids)),
        db);
    writes.put(() -> db.exec("insert into hurried values (?)", ++ids), db);
    writes.put(() -> hasty.exec(insert, ++ids), hasty);
    for (Map.Entry<Executable, Database> write : writes.entrySet()) {
      String before = write.getValue().commitToken();
      assertSeenAtOnce(write.getValue(), write.getKey());
      assertThat(write.getValue().commitToken()).isNotEqualTo(before);
    }
  }

  @Test
  void aLevelStandbyServesAfterAWalSwitch() {
    Database db = warm();
    db.exec("insert into entry values (?)", ++ids);
    pair.primary().execute("select pg_switch_wal()");
    // A token from a pool without standbys asks the primary now, and makes it write nothing.
    String token = open(primaryUrl()).commitToken();
    assertThat(Long.parseLong(token.substring(token.lastIndexOf('.') + 1)) % (1 << 20)).isZero();
    await().until(() -> isOnStandby(db.replica(token)));
  }

  @Test
  @Alone
  void workThatIsNotCommittedKeepsNoReadFromALevelStandby() {
    Database db = warm();
    try (Tx open = db.begin()) {
      db.exec("insert into entry values (?)", ++ids);
      // The primary sends this record on only with a later commit.
      open.exec("insert into entry values (?)", ++ids);
      await().atMost(Duration.ofSeconds(4)).until(() -> isOnStandby(db.replica()));
      for (int round = 0; round < 20; round++) {
        open.exec("insert into entry values (?)", ++ids);
        assertThat(isOnStandby(db.replica())).isTrue();
      }
    }
  }

  @Test
  void aWriteThroughTheDriversOwnConnectionIsSeen() throws Throwable {
    Database db = warm();
    assertSeenAtOnce(
        db,
        () -> {
          try (Connection connection = db.getConnection()) {
            connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("copy entry from stdin", new StringReader(++ids + "\n"));
          }
        });
  }

  @Test
  void sessionValuesGoWithTheRead() {
    Database db = warm();
    String seen =
        db.withSessionValues(
            Map.of("app.tenant", "7"),
            () ->
                db.replica()
                    .queryRow(
                        "select current_setting('app.tenant') || pg_is_in_recovery()",
                        String.class));
    assertThat(seen).isEqualTo("7true");
  }

  @Test
  void aWriteToALargeObjectIsSeenAndTheViewMakesNone() throws Throwable {
    Database db = warm();
    long id = db.queryRow("select lo_from_bytea(0, 'a')", long.class);
    db.exec("create table document as select " + id + "::oid as body");
    assertSeenAtOnce(db, () -> db.exec("insert into entry values (?)", ++ids));
    pair.replay(false);
    try {
      overwrite(db);
      assertThat(db.replica().queryRow("select lo_get(body) from document", byte[].class))
          .asString()
          .isEqualTo("b");
    } finally {
      pair.replay(true);
    }
    assertThatThrownBy(() -> overwrite(open(bothUrl()).replica()))
        .hasMessageContaining("replica() is read-only");
  }

  private static void overwrite(Database db) throws SQLException {
    try (Connection connection = db.getConnection();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      try (ResultSet rows = statement.executeQuery("select body from document")) {
        assertThat(rows.next()).isTrue();
        rows.getBlob(1).setBytes(1, new byte[] {'b'});
      }
      connection.commit();
    }
  }

  @Test
  void anotherUsersLimitHoldsNobodyElseBack() {
    pair.primary().execute("create role guest login password 'guest' connection limit 0");
    Database db = open(bothUrl(), "maxWait=500ms");
    assertThatThrownBy(() -> db.getConnection("guest", "guest"))
        .hasMessageContaining("too many connections");
    assertThat(db.stats().waitCount()).isPositive();
    assertThat(db.stats().limitReason()).doesNotContain("full");
  }

  @Test
  void aFullPrimaryIsWaitedForThoughTheUrlHasAStandby() {
    pair.primary().execute("alter role app connection limit 0");
    try {
      assertThatThrownBy(() -> open(bothUrl(), "maxWait=500ms").ping())
          .isInstanceOf(PoolExhaustedException.class)
          .hasMessageContaining("too many connections");
    } finally {
      pair.primary().execute("alter role app connection limit -1");
    }
  }
}
