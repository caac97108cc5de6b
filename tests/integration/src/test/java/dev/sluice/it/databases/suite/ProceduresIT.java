package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.DERBY;
import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.HSQLDB;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.PGBOUNCER;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static dev.sluice.it.databases.suite.Product.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Converter;
import dev.sluice.Database;
import dev.sluice.DatabaseException;
import dev.sluice.Stmt;
import dev.sluice.Tx;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A procedure's OUT parameters fill a record. */
public class ProceduresIT {
  record Note(String text) {}

  record Paid(Optional<Note> note, BigDecimal balance, Integer nothing) {}

  private static final String PAY = "call pay(:id, :balance, :note, :nothing)";
  private static final Map<String, Object> ORDER =
      Map.of("id", 7, "balance", new BigDecimal("10.25"));
  private static final Paid PAID =
      new Paid(Optional.of(new Note("paid")), new BigDecimal("3.25"), null);

  /** Derby's body of the procedure. */
  public static void pay(int id, BigDecimal[] balance, String[] note, Integer[] nothing)
      throws SQLException {
    try (Connection own = DriverManager.getConnection("jdbc:default:connection");
        Statement statement = own.createStatement()) {
      statement.execute("insert into entry values (" + id + ")");
    }
    balance[0] = balance[0] == null ? null : balance[0].subtract(BigDecimal.valueOf(id));
    note[0] = "paid";
    nothing[0] = null;
  }

  private static Database withProcedure(Lab lab) throws SQLException {
    lab.createEntries();
    String steps = "insert into entry values (n); set b = b - n; set t = 'paid'; set z = null; end";
    lab.run(
        "create procedure pay(in n int, inout b decimal(9, 2), out t varchar(9), out z int) "
            + switch (lab.product()) {
              case POSTGRES, PGBOUNCER ->
                  "language plpgsql as $$ begin " + steps.replace("set ", "") + " $$";
              case HSQLDB -> "modifies sql data begin atomic " + steps;
              case DERBY ->
                  "language java parameter style java modifies sql data external name '%s.pay'"
                      .formatted(ProceduresIT.class.getName());
              default -> "begin select 'a result that nobody reads'; " + steps;
            });
    return lab.open().withConverters(Converter.of(Note.class, String.class, Note::new, Note::text));
  }

  @On({POSTGRES, PGBOUNCER, MARIADB, MYSQL, DERBY, HSQLDB})
  void namesSayWhichParametersComeBack(Lab lab) throws Exception {
    Database db = withProcedure(lab);
    try (Tx tx = db.begin();
        Stmt pay = tx.prepare(PAY)) {
      assertThat(pay.call(Paid.class, ORDER)).isEqualTo(PAID);
      assertThat(pay.call(Paid.class, Map.of("id", 8, "balance", 9)).balance())
          .isEqualByComparingTo("1");
    }
    assertThat(lab.entries()).isEmpty();
    assertThat(db.call(PAY, Paid.class, ORDER)).isEqualTo(PAID);
    assertThat(lab.entries()).containsExactly(7L);
  }

  @On({POSTGRES, MARIADB, MYSQL, DERBY, HSQLDB})
  void theMarksAfterTheArgumentsFillTheComponentsInOrder(Lab lab) throws Exception {
    record InOrder(BigDecimal balance, String note, Integer nothing) {}
    assertThat(withProcedure(lab).call("call pay(?, ?, ?, ?)", InOrder.class, 7))
        .isEqualTo(new InOrder(null, "paid", null));
  }

  @On({POSTGRES, MARIADB, MYSQL, DERBY, HSQLDB})
  void aValueThatDoesNotFitSaysThatTheWriteIsStored(Lab lab) throws Exception {
    record Whole(int balance, String note, Integer nothing) {}
    assertThatThrownBy(() -> withProcedure(lab).call(PAY, Whole.class, ORDER))
        .hasMessageContainingAll("balance", "is stored");
    assertThat(lab.entries()).containsExactly(7L);
  }

  @On({POSTGRES, MARIADB, MYSQL, DERBY, HSQLDB})
  void placeholdersThatDoNotFitCallNothing(Lab lab) throws Exception {
    Database db = withProcedure(lab);
    List<Runnable> calls =
        List.of(
            () -> db.call(PAY.replace(":id", ":typo"), Paid.class, ORDER),
            () -> db.call(PAY.replace(":nothing", ":note"), Paid.class, ORDER),
            () -> db.call("call pay(?, ?, ?, ?)", Paid.class, 1, 2));
    assertThat(calls)
        .allSatisfy(call -> assertThatThrownBy(call::run).isInstanceOf(DatabaseException.class));
    assertThat(lab.entries()).isEmpty();
  }

  @On({MARIADB, MYSQL})
  void aLiteralAmongTheParametersIsExactOrRefused(Lab lab) throws Exception {
    Database db = withProcedure(lab);
    try {
      assertThat(db.call(PAY.replace(":id", "7"), Paid.class, ORDER)).isEqualTo(PAID);
    } catch (DatabaseException e) {
      assertThat(e).hasMessageContaining("a placeholder of its own");
      assertThat(lab.entries()).isEmpty();
    }
  }

  @On(POSTGRES)
  void argumentsGivenByNameComeBackUnderTheProceduresNames(Lab lab) throws Exception {
    record Named(String t, Integer z, BigDecimal b) {}
    String sql = "call pay(z => :z, t => :t, b => :b, n => 7)";
    assertThat(withProcedure(lab).call(sql, Named.class, Map.of("b", 8)))
        .isEqualTo(new Named("paid", null, new BigDecimal("1")));
  }

  @On({POSTGRES, MARIADB, MYSQL})
  void eachKindOfValueComesBackAsItWentIn(Lab lab) throws Exception {
    @SuppressWarnings("ArrayRecordComponent") // It is compared component by component.
    record All(
        boolean a,
        long b,
        double c,
        LocalDate d,
        LocalTime e,
        LocalDateTime f,
        Instant g,
        byte[] h,
        String i) {}
    boolean isPostgres = lab.is(POSTGRES);
    lab.run(
        "create procedure keep(inout a boolean, inout b bigint, inout c double precision, inout d date, inout e time(6), "
            + (isPostgres
                ? "inout f timestamp, inout g timestamptz, inout h bytea, inout i text) language plpgsql as 'begin end'"
                : "inout f datetime(6), inout g timestamp(6), inout h varbinary(9), inout i text) begin end"));
    All given =
        new All(
            true,
            Long.MIN_VALUE,
            0.1,
            LocalDate.of(1582, 10, 10),
            LocalTime.of(1, 2, 3, 456_789_000),
            LocalDateTime.of(2024, 3, 10, 2, 30, 0, 123_456_000),
            Instant.parse("2024-06-01T12:00:00.000001Z"),
            new byte[] {0, -1, '\''},
            "it's 😀");
    assertThat(lab.open().call("call keep(:a, :b, :c, :d, :e, :f, :g, :h, :i)", All.class, given))
        .usingRecursiveComparison()
        .isEqualTo(given);
  }

  @On({H2, SQLITE})
  void aDatabaseWithoutOutParametersRefuses(Lab lab) {
    assertThatThrownBy(() -> lab.open().call("call abs(:text)", Note.class))
        .isInstanceOf(DatabaseException.class);
  }
}
