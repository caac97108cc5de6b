package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.DERBY;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Stmt;
import dev.sluice.UniqueViolationException;
import java.util.List;
import java.util.stream.IntStream;

/** A batch gives each row's own key, or stores nothing. */
class BatchKeysIT {
  private static final String INSERT = "insert into keyed (n) values (:n)";

  record Line(int n) {}

  private static List<Line> lines(int... numbers) {
    return IntStream.of(numbers).mapToObj(Line::new).toList();
  }

  @On
  void eachRowGetsItsKeyInOrderPastOneChunk(Lab lab) throws Exception {
    lab.createKeyed("n int");
    Database db = lab.open();
    int[] falling = IntStream.range(0, 1010).map(at -> -at).toArray();

    assertThat(db.batchOf(INSERT, "id", long.class, lines(falling)))
        .hasSize(1010)
        .isEqualTo(lab.outside().numbers("select id from keyed order by n desc"));
    try (Stmt insert = db.prepare("insert into keyed (n) values (?)")) {
      assertThat(insert.batch("id", Long.class, List.of(new Object[] {1}, new Object[] {2})))
          .hasSize(2)
          .isEqualTo(lab.outside().numbers("select id from keyed where n > 0 order by n"));
      assertThat(insert.batchOf("id", long.class, List.of())).isEmpty();
    }
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void keysAreNotCountedOnWhereTheDriverJoinsTheRows(Lab lab) throws Exception {
    record Given(long id, int n) {}
    lab.createKeyed("n int");
    String option =
        lab.is(POSTGRES)
            ? "reWriteBatchedInserts"
            : lab.is(MYSQL) ? "rewriteBatchedStatements" : "useBulkStmts";
    Database db = lab.open("driverProperties=" + option + "=true");
    List<Given> rows = List.of(new Given(70, 1), new Given(5, 2), new Given(900, 3));

    assertThat(db.batchOf("insert into keyed values (?, ?)", "id", int.class, rows))
        .containsExactly(70, 5, 900);
  }

  @On
  void aRowThatInsertsNoneOrTwoFailsTheWholeBatch(Lab lab) throws Exception {
    lab.createKeyed("n int");
    lab.createEntries();
    lab.run("insert into entry values (1)", "insert into entry values (2)");
    Database db = lab.open();
    String sql = "insert into keyed (n) select id from entry where id <= :n";

    for (List<Line> rows : List.of(lines(1, 0), lines(1, 2), lines(2, 0))) {
      assertThatThrownBy(() -> db.batchOf(sql, "id", long.class, rows))
          .isInstanceOf(DatabaseException.class)
          .hasMessageNotContaining("is stored");
    }
    assertThat(lab.outside().numbers("select id from keyed")).isEmpty();
  }

  @On
  void aFailureNamesItsRowAndStoresNone(Lab lab) throws Exception {
    lab.createKeyed("n int not null unique");
    assertThatThrownBy(() -> lab.open().batchOf(INSERT, "id", long.class, lines(1, 2, 1)))
        .isInstanceOf(UniqueViolationException.class)
        .hasMessageContaining("3 of the batch");
    assertThat(lab.outside().numbers("select id from keyed")).isEmpty();
  }

  @On({MYSQL, DERBY})
  void aColumnThatTheDatabaseDoesNotReportIsRefused(Lab lab) throws Exception {
    lab.createKeyed("n int");
    Database db = lab.open();
    assertThatThrownBy(() -> db.batchOf(INSERT, "n", int.class, lines(1)))
        .hasMessageContaining("Nothing was sent");
    assertThat(db.batchOf(INSERT, "id", int.class, lines(1))).containsExactly(1);
  }
}
