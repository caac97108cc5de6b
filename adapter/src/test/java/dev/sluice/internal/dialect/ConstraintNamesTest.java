package dev.sluice.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The messages are those of H2 2.2.224 and 2.5.252, of which the other tests run only the first.
 */
class ConstraintNamesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ONE_E  | PUBLIC.ONE_E_INDEX_4 ON PUBLIC.C(E NULLS FIRST) VALUES ( /* 1 */ 'a' )
          ONE_E  | PUBLIC.ONE_E INDEX PUBLIC.ONE_E_INDEX_4 ON PUBLIC.C(E NULLS FIRST) VALUES ( /* 1 */ 'a' )
          a.b: c | PUBLIC.""a.b: c_INDEX_4"" ON PUBLIC.C(N NULLS FIRST) VALUES ( /* 1 */ 1 )
          a.b: c | PUBLIC.""a.b: c"" INDEX PUBLIC.""a.b: c_INDEX_4"" ON PUBLIC.C(N NULLS FIRST) VALUES ( /* 1 */ 1 )
          IX     | PUBLIC.IX ON PUBLIC.C(X NULLS FIRST) VALUES ( /* 1 */ 1 )
          my pk  | PUBLIC.""my pk"" PRIMARY KEY ON PUBLIC.P(ID) ( /* key:1 */ 1)
          QPK    | PUBLIC.QPK INDEX PUBLIC.PRIMARY_KEY_51 ON PUBLIC.Q(ID) VALUES ( /* 1 */ 'a' )
                 | PRIMARY KEY ON PUBLIC.P(ID) ( /* key:1 */ 1)
          """)
  void eachVersionOfH2NamesItsUniqueConstraint(String name, String detail) {
    SQLException e = new SQLException("Unique index or primary key violation: \"" + detail + "\"");
    assertThat(Failure.named(Failure.Reason.UNIQUE, e, ConstraintNames.H2_UNIQUE).constraint())
        .isEqualTo(name);
  }
}
