package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Database;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A record that holds records, from a join's prefixed columns. */
class NestedRecordsIT {
  record Town(String name) {}

  record Customer(int id, String fullName, Town town) {}

  record Sale(int id, Optional<Customer> customer) {}

  record Employee(int id, Employee manager) {}

  @On
  void aRecordWhoseColumnsAreAllNullIsAbsent(Lab lab) throws Exception {
    lab.run(
        "create table customer (id int, name varchar(9), town varchar(9))",
        "create table sale (id int, customer int)",
        "insert into customer values (1, 'Ada', 'York'), (2, null, null)",
        "insert into sale values (1, 1), (2, 2), (3, null)");
    assertThat(
            lab.open()
                .queryList(
                    """
                    select s.id, c.id as customer_id, c.name as customer_full_name, c.town as customer_town_name
                    from sale s left join customer c on c.id = s.customer order by s.id""",
                    Sale.class))
        .containsExactly(
            new Sale(1, Optional.of(new Customer(1, "Ada", new Town("York")))),
            new Sale(2, Optional.of(new Customer(2, null, null))),
            new Sale(3, Optional.empty()));
  }

  @On(H2)
  void aColumnThatIsMissingOrDoesNotFitIsNamed(Lab lab) {
    Database db = lab.open();
    assertThatThrownBy(
            () -> db.queryOne("select 1 id, 2 customer_id, 'a' customer_town_name", Sale.class))
        .hasMessageContaining("no column \"customer_fullName\"");
    assertThatThrownBy(
            () ->
                db.queryOne(
                    "select 1 id, null customer_id, 'a' customer_full_name, null customer_town_name",
                    Sale.class))
        .hasMessageContainingAll("\"CUSTOMER_ID\" is NULL", "Customer.id");
  }

  @On({H2, SQLITE})
  void aRecordThatHoldsItselfGoesAsDeepAsItsColumns(Lab lab) {
    Database db = lab.open();
    assertThat(db.queryOne("select 1 id, 2 manager_id, null manager_manager", Employee.class))
        .isEqualTo(new Employee(1, new Employee(2, null)));
    assertThatThrownBy(() -> db.queryOne("select 1 id, 2 manager_id", Employee.class))
        .hasMessageContaining("no column \"manager_manager\"");
  }

  @On(SQLITE)
  void recordsMayLieOnlySoDeep(Lab lab) {
    String columns =
        IntStream.range(0, 40)
            .mapToObj(level -> "1 " + "manager_".repeat(level) + "id")
            .collect(Collectors.joining(", "));
    assertThatThrownBy(() -> lab.open().queryOne("select " + columns, Employee.class))
        .hasMessageContaining("32 levels");
  }
}
