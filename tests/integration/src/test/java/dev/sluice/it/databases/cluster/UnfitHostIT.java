package dev.sluice.it.databases.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.StandaloneDatabase;
import dev.sluice.it.scratch.ScratchMariaDb;
import dev.sluice.it.scratch.ScratchServer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;

/** A first host that takes logins and has {@code read_only} off, yet takes no write. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
class UnfitHostIT {
  /** With no address of a cluster, the node joins none and opens no port for one. */
  private static final String[] GALERA_ALONE = {
    "--wsrep-on",
    "--wsrep-provider=/usr/lib/galera/libgalera_smm.so",
    "--binlog-format=row",
    "--wsrep-sst-method=mysqldump"
  };

  private ScratchMariaDb first;
  private ScratchMariaDb second;

  @BeforeAll
  void start() {
    first = ScratchMariaDb.create();
    second = ScratchMariaDb.shared();
    Stream.of(first, second).forEach(each -> each.execute("create or replace table unfit (n int)"));
  }

  @AfterAll
  void stop() {
    first.close();
  }

  private StandaloneDatabase open() {
    return Database.open(
        "jdbc:mariadb:sequential://127.0.0.1:%d,127.0.0.1:%d/%s"
            .formatted(first.port(), second.port(), ScratchServer.DATABASE),
        Map.of(
            "user",
            ScratchServer.USER,
            "password",
            ScratchServer.PASSWORD,
            "sessionReset",
            "never"));
  }

  private void assertWritesMove(Database db, int mostFailures) {
    assertThat(
            IntStream.range(0, 20)
                .mapToObj(n -> catchThrowable(() -> db.exec("insert into unfit values (?)", n)))
                .filter(Objects::nonNull))
        .hasSizeLessThanOrEqualTo(mostFailures);
    assertThat(db.queryRow("select @@port", int.class)).isEqualTo(second.port());
  }

  @Test
  void aHostWhoseEngineIsReadOnlyIsPassedOver() {
    first.restartWith("--innodb-read-only");
    try (StandaloneDatabase db = open()) {
      assertWritesMove(db, 0);
    }
  }

  @Test
  void aGaleraNodeWithoutItsClusterIsPassedOver() {
    first.restartWith(GALERA_ALONE);
    try (StandaloneDatabase db = open()) {
      assertWritesMove(db, 0);
    }
  }

  /** Sessions that began with Galera off take writes until they turn it on. */
  @Test
  void aNodeThatLosesItsClusterUnderOpenConnectionsFailsOneWrite() {
    first.restartWith(GALERA_ALONE);
    first.execute("set global wsrep_on = off");
    try (StandaloneDatabase db = open()) {
      db.setMaxIdleConns(4);
      List<Conn> held = Stream.generate(db::conn).limit(4).toList();
      assertThat(held.get(0).queryRow("select @@port", int.class)).isEqualTo(first.port());
      first.execute("set global wsrep_on = on");
      for (Conn conn : held) {
        conn.exec("set session wsrep_on = on");
        conn.close();
      }
      assertWritesMove(db, 1);
    }
  }
}
