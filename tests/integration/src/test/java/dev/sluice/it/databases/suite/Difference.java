package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Move.CHANGE_ROW;
import static dev.sluice.it.databases.suite.Move.CLOSE_CONNECTION;
import static dev.sluice.it.databases.suite.Move.CLOSE_ON_COMPLETION;
import static dev.sluice.it.databases.suite.Move.CLOSE_STATEMENT;
import static dev.sluice.it.databases.suite.Move.DESCRIBE_RESULT;
import static dev.sluice.it.databases.suite.Move.GET_COUNT;
import static dev.sluice.it.databases.suite.Move.GET_KEYS;
import static dev.sluice.it.databases.suite.Move.GET_NAMES;
import static dev.sluice.it.databases.suite.Move.GET_OPTIONS;
import static dev.sluice.it.databases.suite.Move.GET_RESULT;
import static dev.sluice.it.databases.suite.Move.MORE_RESULTS;
import static dev.sluice.it.databases.suite.Move.MORE_RESULTS_KEEPING;
import static dev.sluice.it.databases.suite.Move.SET_ISOLATION;
import static dev.sluice.it.databases.suite.Move.SET_READ_ONLY;
import static dev.sluice.it.databases.suite.Product.DERBY;
import static dev.sluice.it.databases.suite.Product.HSQLDB;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.SQLITE;

import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Where Sluice is meant to differ from the bare driver. Each is a row in docs/migrating.md. */
enum Difference {
  A_CLOSED_OBJECT_THROWS(
      "Closed objects",
      at -> at.sluice().wasClosed() && at.sluice().answer().equals("fails 08003")),
  CLOSING_CLOSES_WHAT_IS_BELOW(
      "Closed objects",
      at ->
          (at.is(CLOSE_CONNECTION, CLOSE_STATEMENT) || !at.driver().open().contains("c"))
              && at.hasOneAnswer()
              && at.closedOnlyByTheDriver().isEmpty()),
  A_RUN_CLOSES_THE_LAST_RESULT(
      "Closed objects",
      at ->
          at.step().move().runsSql()
              && at.hasOneAnswer()
              && at.closedOnlyByTheDriver().isEmpty()
              && at.closedOnlyBySluice().stream().allMatch(name -> name.startsWith("r"))),
  CLOSE_ON_COMPLETION_IS_JDBCS(
      "`closeOnCompletion`",
      at ->
          (at.is(CLOSE_ON_COMPLETION, GET_OPTIONS)
                  && at.on(HSQLDB)
                  && at.driver().says("Not supported"))
              || ((at.hasOneAnswer()
                      || at.step().move().runsSql()
                      || at.driver().says("statement closed")
                      || at.driver().says("statement is not executing"))
                  && at.earlier().stream().anyMatch(each -> each.is(CLOSE_ON_COMPLETION))
                  && (at.driver().wasClosed()
                      || Stream.of(at.closedOnlyBySluice(), at.closedOnlyByTheDriver())
                          .flatMap(Set::stream)
                          .anyMatch(name -> name.startsWith("s"))))),
  A_SESSION_HAS_THE_POOLS_NAME(
      "The application's name",
      at ->
          at.is(GET_NAMES)
              && at.sluice()
                  .answer()
                  .replaceFirst("postgresql:[^]]*", "PostgreSQL JDBC Driver")
                  .equals(at.driver().answer())),
  A_RESULT_KNOWS_ITS_STATEMENT(
      "`getStatement`",
      at ->
          at.is(DESCRIBE_RESULT)
              && at.sluice().answer().replace("true", "false").equals(at.driver().answer())),
  A_LABEL_IS_LOOKED_UP_FIRST(
      "An unknown label",
      at -> at.is(CHANGE_ROW) && at.driver().failed() && at.sluice().says("'n'")),
  NO_STREAM_IS_IN_THE_WAY(
      "Streams",
      at ->
          at.on(MYSQL)
              && at.driver().says("is still active")
              && !at.sluice().says("is still active")),
  ONE_UPDATABLE_RESULT_AT_A_TIME(
      "Updatable results", at -> at.on(MARIADB, MYSQL) && at.sluice().says("Use CONCUR_READ_ONLY")),
  A_WRITE_THAT_THROWS_IS_UNDONE(
      "Behind PgBouncer",
      at ->
          at.on(PGBOUNCER)
              && at.step().move().runsSql()
              && at.hasOneAnswer()
              && at.sluice().answer().matches("fails (02000|0100E)")),
  A_RESET_TAKES_THE_CLIENT_INFO(
      "Behind PgBouncer",
      at ->
          at.on(PGBOUNCER)
              && at.is(GET_NAMES)
              && at.earlier().stream().anyMatch(each -> each.is(Move.SET_CLIENT_INFO))
              && at.sluice()
                  .answer()
                  .replaceFirst("postgresql:[^]]*", "play")
                  .equals(at.driver().answer())),
  NO_SAVEPOINT_WITHOUT_A_TRANSACTION(
      "Savepoints", at -> at.on(SQLITE) && at.sluice().says("A savepoint needs a transaction")),
  CLOSING_ROLLS_BACK(
      "Closing in a transaction",
      at ->
          at.on(DERBY) && at.is(CLOSE_CONNECTION) && at.driver().failed() && !at.sluice().failed()),
  NO_RESULT_BEFORE_A_RUN(
      "A statement that has not run",
      at ->
          at.is(GET_COUNT, GET_RESULT, GET_KEYS, MORE_RESULTS, MORE_RESULTS_KEEPING)
              && at.sluice().answer().matches("-1|null|false|fails HY010")
              && at.onItsStatement().stream()
                  .noneMatch(each -> each.step().move().runsSql() && !each.sluice().failed())),
  NO_KEY_OF_ANOTHER_STATEMENT(
      "Generated keys",
      at -> at.on(DERBY, SQLITE) && at.is(GET_KEYS) && at.sluice().answer().equals("[]")),
  A_FAILED_TRANSACTION_DOES_NOT_COMMIT(
      "A swallowed error",
      at ->
          at.sluice().says("can only be rolled back")
              && at.inItsTransaction().stream().anyMatch(each -> each.driver().failed())),
  THE_LEVEL_STAYS(
      "Isolation and read-only",
      at -> at.is(SET_ISOLATION) && at.sluice().failed() && !at.inItsTransaction().isEmpty()),
  THE_LEVEL_IS_KNOWN_WITHOUT_ASKING(
      "Isolation and read-only",
      at ->
          at.is(Move.GET_SETTINGS)
              && at.driver().answer().equals("fails 25P02")
              && !at.sluice().failed()),
  SETTING_THE_SAME_DOES_NOTHING(
      "Isolation and read-only",
      at ->
          at.is(SET_ISOLATION, SET_READ_ONLY)
              && !at.sluice().failed()
              && !at.inItsTransaction().isEmpty()
              && at.driver().failed());

  final String subject;

  @SuppressWarnings("ImmutableEnumChecker") // It has no state.
  private final Predicate<Meeting> test;

  Difference(String subject, Predicate<Meeting> test) {
    this.subject = subject;
    this.test = test;
  }

  boolean holds(Meeting meeting) {
    return test.test(meeting);
  }

  static boolean explains(Meeting meeting) {
    return Stream.of(values()).anyMatch(each -> each.holds(meeting));
  }
}
