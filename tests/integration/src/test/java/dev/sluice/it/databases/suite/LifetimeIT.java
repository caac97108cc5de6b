package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Conn;
import dev.sluice.Database;
import dev.sluice.StandaloneDatabase;
import dev.sluice.it.harness.CapturedLog;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What lasts as long as its pool, and what does not outlast its last reference. */
class LifetimeIT {
  @On
  void aTxThatNothingRefersToIsRolledBackAndReturned(Lab lab) throws Exception {
    lab.createEntries();
    Database db = lab.open("maxOpenConns=1");
    db.ping();
    CapturedLog log = lab.closing(new CapturedLog());
    CompletableFuture.runAsync(() -> db.begin().exec("insert into entry values (1)")).join();

    System.gc();

    db.exec("insert into entry values (1)");
    assertThat(log.messages(Level.WARNING)).singleElement().asString().contains("leak: a Tx");
  }

  @On({POSTGRES, H2})
  void aResultThatIsStillReadKeepsItsConnection(Lab lab) throws Exception {
    Database db = lab.open();
    ResultSet rows = db.getConnection().createStatement().executeQuery("select 7");
    System.gc();
    await().during(Duration.ofMillis(300)).until(() -> db.stats().inUse() == 1);
    assertThat(rows.next()).isTrue();
    rows.getStatement().getConnection().close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdbc:h2:mem:kept", "jdbc:h2:mem:", "jdbc:sqlite::memory:"})
  void anInMemoryDatabaseLastsAsLongAsItsPool(String url) {
    for (int pool = 0; pool < 2; pool++) {
      try (StandaloneDatabase db = Database.open(url, Map.of("maxIdleConns", "0"));
          Conn other = db.conn()) {
        db.exec("create table kept as select 7 as n");
        assertThat(other.queryRow("select n from kept", int.class)).isEqualTo(7);
      }
    }
    try (StandaloneDatabase db = Database.open(url, Map.of("maxIdleConns", "0"))) {
      db.exec("create table kept as select 7 as n");
      assertThat(db.queryRow("select n from kept", int.class)).isEqualTo(7);
      assertThat(db.stats().dials()).isEqualTo(2);
    }
  }
}
