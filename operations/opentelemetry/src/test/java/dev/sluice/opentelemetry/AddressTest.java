package dev.sluice.opentelemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Database;
import dev.sluice.StandaloneDatabase;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddressTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://db.example:6432/Bank?password=x | postgresql           | db.example | 6432 | Bank
          postgresql://[::1]/bank                      | postgresql           | ::1        | 0    | bank
          postgresql://one:5432,two:5432/bank          | postgresql           | ''         | 0    | bank
          mysql://joe:secret@db:3306/bank              | mysql                | db         | 3306 | bank
          mariadb:sequential://db/                     | mariadb              | db         | 0    | ''
          mariadb://address=(host=db)(port=1)/bank     | mariadb              | ''         | 0    | bank
          sqlserver://db:1433;password=x               | microsoft.sql_server | db         | 1433 | ''
          oracle:thin:joe/secret@//db:1521/bank        | oracle.db            | db         | 1521 | bank
          db2://db:50000/bank:user=joe;password=x;     | ibm.db2              | db         | 50000 | bank
          h2:mem:bank;DB_CLOSE_DELAY=-1                | h2database           | ''         | 0    | bank
          h2:tcp://db:9092/bank                        | h2database           | db         | 9092 | bank
          sqlite:/var/bank.db                          | sqlite               | ''         | 0    | ''
          unheard-of:anything                          | other_sql            | ''         | 0    | ''
          """)
  void aUrlGivesWhatItSaysPlainly(
      String url, String system, String host, int port, String database) {
    // Opening a pool makes no connection.
    try (StandaloneDatabase db = Database.open("jdbc:" + url)) {
      assertThat(Address.parse(db.address())).isEqualTo(new Address(system, host, port, database));
    }
  }
}
