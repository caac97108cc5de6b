package dev.sluice.it.databases.vendors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.sluice.Cancellation;
import dev.sluice.CheckViolationException;
import dev.sluice.ConstraintException;
import dev.sluice.Database;
import dev.sluice.DatabaseDeadlockException;
import dev.sluice.DatabaseException;
import dev.sluice.ForeignKeyViolationException;
import dev.sluice.Isolation;
import dev.sluice.LockTimeoutException;
import dev.sluice.SerializationFailureException;
import dev.sluice.StandaloneDatabase;
import dev.sluice.Tx;
import dev.sluice.TxOptions;
import dev.sluice.UniqueViolationException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Microsoft's own driver against a {@link ScriptedSqlServer}. No real server has run these. */
@Timeout(60)
class SqlServerIT {
  private static final String FIRST = "insert into t values (1)";
  private static final String SECOND = "insert into t values (2)";

  private final ScriptedSqlServer server = new ScriptedSqlServer();
  private final StandaloneDatabase db = open("maxOpenConns", "1");

  SqlServerIT() throws IOException {
    server.on("raiserror", (session, reply) -> reply.error(50000, "too late"));
    server.on("select 7", (session, reply) -> reply.row(7L));
  }

  private StandaloneDatabase open(String setting, String value) {
    return Database.open(
        server.url(), Map.of("user", "teller", "password", "x", "name", "tills", setting, value));
  }

  @AfterEach
  void close() throws IOException {
    try (server;
        db) {
      assertThat(db.stats().inUse()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void aPoolLogsInUnderItsName(String xa) {
    try (StandaloneDatabase pool = open("xa", xa)) {
      assertThat(pool.queryRow("select 7", long.class)).isEqualTo(7);
    }
    assertThat(server.heard).anyMatch(login -> login.contains("teller") && login.contains("tills"));
  }

  @Test
  void aStatementRunsForOneBorrowerAfterAnother() {
    for (int i = 0; i < 3; i++) {
      assertThat(db.queryRow("select 7 where 1 = ?", long.class, 1)).isEqualTo(7);
    }
    assertThat(server.logins).hasValue(1);
    assertThat(server.heard).noneMatch(text -> text.contains("ROWCOUNT"));
  }

  @Test
  void aFailureInALaterResultIsThrown() {
    assertThatThrownBy(() -> db.exec(FIRST + " raiserror('too late', 16, 1)"))
        .hasMessageContaining("too late");
    assertThatThrownBy(() -> db.queryRow("select 7 raiserror('too late', 16, 1)", long.class))
        .hasMessageContaining("too late");
    assertThatThrownBy(() -> db.queryList("select 7 raiserror('too late', 16, 1)", long.class))
        .hasMessageContaining("too late");
    assertThat(server.stored).isEmpty();
  }

  @Test
  void inJdbcTheStatementsCloseThrowsWhatNobodyRead() throws SQLException {
    server.on(
        "exec pay",
        (session, reply) -> {
          reply.row(7L);
          reply.error(50000, "too late");
        });
    try (Connection connection = db.getConnection()) {
      Statement statement = connection.createStatement();
      assertThat(statement.execute("exec pay")).isTrue();
      assertThatThrownBy(statement::close).hasMessageContaining("too late");
    }
  }

  @Test
  void countsAddUpButNotThoseOfATrigger() {
    server.on(
        "insert into audited",
        (session, reply) -> {
          reply.count(5);
          reply.count(1);
        });
    assertThat(db.exec(FIRST + " " + SECOND)).isEqualTo(2);
    assertThat(db.exec("insert into audited values (?)", 1)).isEqualTo(1);
    assertThat(server.stored).containsExactly(1L, 2L);
  }

  @Test
  void aFailureOfOneStatementLeavesTheOthersToCommit() {
    try (Tx tx =
        db.withTimeout(Duration.ofSeconds(30))
            .begin(TxOptions.DEFAULT.withIsolation(Isolation.SERIALIZABLE))) {
      tx.exec(FIRST);
      assertThatThrownBy(() -> tx.exec("raiserror('no', 16, 1)")).hasMessageContaining("too late");
      tx.exec(SECOND);
      tx.commit();
    }
    assertThat(server.stored).containsExactly(1L, 2L);
  }

  /** The second way is a CATCH block that rolls back, logs the failure and throws it again. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFailureThatRollsAllBackLeavesNothingToCommit(boolean writesAgain) {
    server.on(
        "exec pay",
        (session, reply) -> {
          session.rollBack();
          if (writesAgain) {
            session.write(99);
          }
          reply.error(245, "Conversion failed");
        });
    try (Tx tx = db.begin()) {
      tx.exec(FIRST);
      assertThatThrownBy(() -> tx.exec("exec pay")).hasMessageContaining("Conversion failed");
      assertThatThrownBy(() -> tx.exec(SECOND)).hasMessageContaining("can only be rolled back");
      assertThatThrownBy(tx::commit).hasMessageContaining("nothing of it is stored");
    }
    assertThat(server.stored).isEmpty();
  }

  @Test
  void soDoesAProcedureThatRollsBackInSilence() {
    server.on("exec pay", (session, reply) -> session.rollBack());
    try (Tx tx = db.begin()) {
      tx.exec(FIRST);
      tx.exec("exec pay");
      tx.exec(SECOND);
      assertThatThrownBy(tx::commit).hasMessageContaining("a procedure has ended it");
    }
    assertThat(server.stored).isEmpty();
  }

  @Test
  void aRollbackAfterAProcedureThatCommittedSaysSo() {
    server.on("exec pay", (session, reply) -> session.commit());
    try (Tx tx = db.begin()) {
      tx.exec(FIRST);
      tx.exec("exec pay");
      assertThatThrownBy(tx::rollback).hasMessageContaining("stays stored");
    }
  }

  @Test
  void aCommitThatWouldOnlyCloseAnInnerLevelIsRefused() throws SQLException {
    server.on("exec pay", (session, reply) -> session.begin());
    try (Connection connection = db.getConnection();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute(FIRST);
      statement.execute("exec pay");
      assertThatThrownBy(connection::commit).hasMessageContaining("has had no COMMIT");
    }
    assertThat(server.stored).isEmpty();
  }

  @Test
  void aTryBlockRunsInATransactionAndACommitWithoutASemicolonDoesNot() {
    try (Tx tx = db.begin()) {
      tx.exec("begin try " + FIRST + " end try begin catch throw end catch");
      assertThatThrownBy(() -> tx.exec(SECOND + " commit")).hasMessageContaining("half of it");
      tx.commit();
    }
    assertThat(server.stored).containsExactly(1L);
  }

  @Test
  void aTransactionThatSqlLeavesOpenDoesNotReachTheNextBorrower() {
    server.on("rollback", (session, reply) -> session.rollBack());
    db.exec("begin transaction " + FIRST);
    db.exec(SECOND);
    assertThat(server.stored).containsExactly(2L);
  }

  @Test
  void aReadOnlyTxRefusesAWriteBehindAQuery() {
    try (Tx tx = db.begin(TxOptions.DEFAULT.readOnly())) {
      assertThat(tx.queryRow("select 7", long.class)).isEqualTo(7);
      assertThatThrownBy(() -> tx.exec("select 7 " + FIRST)).hasMessageContaining("read-only");
    }
    assertThat(server.heard).noneMatch(text -> text.contains(FIRST));
  }

  @Test
  void aFailureHasItsTypeAndItsConstraint() {
    assertViolates(
        UniqueViolationException.class,
        2627,
        "Violation of PRIMARY KEY constraint 'named'. Cannot insert duplicate key in object 'dbo.t'.");
    assertViolates(
        UniqueViolationException.class,
        2601,
        "Cannot insert duplicate key row in object 'dbo.t' with unique index 'named'.");
    assertViolates(
        ForeignKeyViolationException.class,
        547,
        "The DELETE statement conflicted with the REFERENCE constraint \"named\".");
    assertViolates(
        CheckViolationException.class,
        547,
        "The INSERT statement conflicted with the CHECK constraint \"named\".");
    assertThat(failure(1205, "victim")).isInstanceOf(DatabaseDeadlockException.class);
    assertThat(failure(3960, "conflict")).isInstanceOf(SerializationFailureException.class);
    assertThat(failure(1222, "timed out")).isInstanceOf(LockTimeoutException.class);
    assertThat(server.logins).hasValue(1);
  }

  private void assertViolates(Class<? extends ConstraintException> type, int code, String message) {
    assertThat(failure(code, message))
        .isInstanceOfSatisfying(type, e -> assertThat(e.constraint()).isEqualTo("named"));
  }

  private Throwable failure(int code, String message) {
    server.on("delete from t", (session, reply) -> reply.error(code, message));
    return catchThrowable(() -> db.exec("delete from t"));
  }

  @Test
  void aPrimaryThatTurnsReadOnlyIsLeft() {
    assertThat(failure(3906, "the database is read-only")).hasMessageContaining("read-only");
    db.exec(FIRST);
    assertThat(server.logins).hasValue(2);
  }

  @Test
  void aMomentIsSentInUtcAndATimeWithAllItsDigits() {
    OffsetDateTime moment = OffsetDateTime.parse("2026-11-01T01:30:00-04:00");
    server.on("select due", (session, reply) -> reply.row(moment));
    assertThat(db.queryRow("select due", OffsetDateTime.class)).isEqualTo(moment);

    String write = "update t set a = ?, b = ?, c = ?";
    db.exec(write, moment, LocalTime.parse("23:59:59.9999999"), null);
    db.exec(write, moment.toInstant(), LocalTime.parse("23:59:59.9999999"), null);
    List<String> sent =
        server.heard.stream()
            .filter(text -> text.contains("update t"))
            .map(text -> text.substring(text.indexOf("update t")))
            .toList();
    assertThat(sent).hasSize(2).containsOnly(sent.get(0));
    assertThat(sent.get(0)).contains("datetimeoffset", "23:59:59.9999999");
  }

  /** The message's language is the login's, but it never translates the kind of constraint. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          CheckViolation      | Die INSERT-Anweisung steht in Konflikt mit der CHECK-Einschränkung "named".
          CheckViolation      | L'instruction INSERT est en conflit avec la contrainte CHECK "named", column 'a'.
          CheckViolation      | INSERT 语句与CHECK约束"named"冲突。
          CheckViolation      | conflicted with the CHECK constraint "named" in table "dbo.REFERENCE".
          ForeignKeyViolation | Konflikt mit der FOREIGN KEY-Einschränkung "named", Tabelle "dbo.a CHECK b".
          ForeignKeyViolation | conflicted with the SAME TABLE REFERENCE constraint "named".
          Constraint          | conflicted with the FOREIGN KEY constraint "named", column 'CHECK'.
          Constraint          | in words that Sluice does not know: "named".
          """)
  void aCheckIsNeverTakenForAForeignKey(String type, String message) {
    Throwable failure = failure(547, message);
    assertThat(failure.getClass().getSimpleName()).isEqualTo(type + "Exception");
    assertThat(((ConstraintException) failure).constraint()).isEqualTo("named");
  }

  /** A {@code varbinary} converts to no date and to no floating-point number. */
  @Test
  void aNullIsSentAsTheDriverSendsOne() {
    db.exec("update t set due = ?", (Object) null);
    assertThat(server.heard)
        .filteredOn(text -> text.contains("update t"))
        .singleElement()
        .asString()
        .containsPattern("@P0 n?varchar");
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void aCancelEndsACallOnASilentServer(String xa) throws Exception {
    CompletableFuture<Void> mayAnswer = new CompletableFuture<>();
    server.on("waitfor", (session, reply) -> mayAnswer.join());
    try (StandaloneDatabase pool = open("xa", xa)) {
      Cancellation cancellation = Cancellation.create();
      CompletableFuture<Throwable> failure =
          CompletableFuture.supplyAsync(
              () -> catchThrowable(() -> pool.with(cancellation).exec("waitfor time '23:00'")));
      await().until(() -> server.heard.stream().anyMatch(text -> text.contains("waitfor")));
      cancellation.cancel();
      // Nothing but the abort ever ends the driver's wait.
      assertThat(failure.get(20, TimeUnit.SECONDS)).isInstanceOf(DatabaseException.class);
    } finally {
      mayAnswer.complete(null);
    }
  }
}
