package dev.sluice.it.databases.vendors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.sluice.CheckViolationException;
import dev.sluice.ConstraintException;
import dev.sluice.Database;
import dev.sluice.DatabaseDeadlockException;
import dev.sluice.DatabaseException;
import dev.sluice.ForeignKeyViolationException;
import dev.sluice.LockTimeoutException;
import dev.sluice.Queryable;
import dev.sluice.SerializationFailureException;
import dev.sluice.StandaloneDatabase;
import dev.sluice.Tx;
import dev.sluice.TxOptions;
import dev.sluice.UniqueViolationException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Oracle's dialect on an {@link OracleStandIn}. No real server has run these. */
@Timeout(60)
class OracleIT {
  private static final AtomicInteger SERIAL = new AtomicInteger();

  private final String name = "oracle" + SERIAL.incrementAndGet();
  private final StandaloneDatabase db =
      Database.open(
          OracleStandIn.SCHEME + name,
          Map.of("driverClass", OracleStandIn.class.getName(), "maxOpenConns", "1"));

  @BeforeEach
  void createTable() {
    db.exec("create table t (id int, due date)");
    OracleStandIn.HEARD.clear();
  }

  @AfterEach
  void close() {
    db.close();
  }

  private List<Long> stored() {
    return db.queryList("select id from t order by id", long.class);
  }

  private static Throwable failure(Queryable on, int code, String text) {
    return catchThrowable(() -> on.exec("update t set fails = " + code + " -- " + text));
  }

  /** Killed, idle for too long, logged in again by the driver, and turned into a standby. */
  @ParameterizedTest
  @ValueSource(ints = {28, 2396, 25402, 16000})
  void aSessionThatIsGivenUpCommitsNothingAsItCloses(int code) {
    try (Tx tx = db.begin()) {
      tx.exec("insert into t (id) values (1)");
      assertThat(failure(tx, code, "gone")).hasMessageContaining("gone");
      assertThatThrownBy(tx::commit).isInstanceOf(DatabaseException.class);
    }
    await().until(() -> db.stats().open() == 0);
    assertThat(stored()).isEmpty();
  }

  @Test
  void aDeadlockUndoesOnlyItsStatement() {
    try (Tx tx = db.begin()) {
      tx.exec("insert into t (id) values (1)");
      assertThat(failure(tx, 60, "deadlock")).isInstanceOf(DatabaseDeadlockException.class);
      tx.release(tx.savepoint());
      tx.commit();
    }
    assertThat(stored()).containsExactly(1L);
  }

  @ParameterizedTest
  @ValueSource(ints = {2091, 2055})
  void aFailureThatRollsAllBackLeavesNothingToCommit(int code) {
    try (Tx tx = db.begin()) {
      tx.exec("insert into t (id) values (1)");
      assertThat(failure(tx, code, "rolled back")).hasMessageContaining("rolled back");
      assertThatThrownBy(tx::commit).hasMessageContaining("nothing of it is stored");
    }
    assertThat(stored()).isEmpty();
  }

  @Test
  void aFailureHasItsTypeAndItsConstraint() {
    assertViolates(UniqueViolationException.class, 1, "unique constraint (BANK.NAMED) violated");
    assertViolates(CheckViolationException.class, 2290, "check constraint (BANK.NAMED) violated");
    assertViolates(
        ForeignKeyViolationException.class,
        2091,
        "transaction rolled back\nORA-02291: integrity constraint (BANK.NAMED) violated");
    assertThat(failure(db, 8177, "")).isInstanceOf(SerializationFailureException.class);
    assertThat(failure(db, 54, "")).isInstanceOf(LockTimeoutException.class);
  }

  private void assertViolates(Class<? extends ConstraintException> type, int code, String text) {
    assertThat(failure(db, code, text))
        .isInstanceOfSatisfying(type, e -> assertThat(e.constraint()).isEqualTo("NAMED"));
  }

  @Test
  void aBlockRunsInATransactionAndWhatWouldCommitItDoesNot() {
    try (Tx tx = db.begin()) {
      tx.exec("insert into t (id) values (1)");
      tx.exec("begin pay(q'[it's; commit]'); end;");
      assertThatThrownBy(() -> tx.exec("begin pay(2); commit; end;")).hasMessageContaining("half");
      assertThatThrownBy(() -> tx.exec("truncate table t")).hasMessageContaining("not sent");
      tx.commit();
    }
    assertThat(OracleStandIn.HEARD).filteredOn(sql -> sql.contains("pay(q")).hasSize(1);
    assertThat(stored()).containsExactly(1L);
  }

  @Test
  void aReadOnlyTxIsOneInTheDatabaseAndRefusesDdl() {
    try (Tx tx = db.begin(TxOptions.DEFAULT.readOnly())) {
      tx.queryList("select id from t", long.class);
      assertThat(OracleStandIn.HEARD).containsOnlyOnce("set transaction read only");
      assertThatThrownBy(() -> tx.exec("drop table t")).hasMessageContaining("read-only");
    }
  }

  @Test
  void aDateIsReadAsADayOnlyIfItHasNoTime() {
    LocalDate day = LocalDate.parse("2026-03-08");
    db.exec("insert into t (id, due) values (1, ?), (2, ?)", day, day.atTime(12, 0));
    assertThat(db.queryRow("select due from t where id = 1", LocalDate.class)).isEqualTo(day);
    assertThatThrownBy(() -> db.queryRow("select due from t where id = 2", LocalDate.class))
        .hasMessageContaining("DUE");
  }

  @Test
  void aMomentIsSentAtTheSessionsOffset() {
    assertThat(
            db.queryRow(
                "select cast(? as timestamp with time zone)",
                OffsetDateTime.class,
                Instant.parse("2026-07-01T12:00:00Z")))
        .hasToString("2026-07-01T08:00-04:00");
  }
}
