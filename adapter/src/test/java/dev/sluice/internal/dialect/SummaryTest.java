package dev.sluice.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.internal.dialect.mysql.MySqlFamily;
import dev.sluice.internal.dialect.postgres.PostgresDialect;
import dev.sluice.internal.sqltext.Summary;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SummaryTest {
  private static String of(String sql) {
    return Summary.of(sql, PostgresDialect.SYNTAX);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT a, b FROM Orders WHERE id = 1                              | SELECT Orders
          select 1                                                          | select
          /* why */ (select a from shop.orders o) order by a, b             | select shop.orders
          select * from a, b x join c on c.id = x.id, "my d" order by 1, e  | select a b c "my d"
          select n from (select * from a left join b using (id, k)) t, c    | select select a b c
          select * from (a join b on true)                                  | select a b
          select extract(year from born), a is distinct from b from people  | select people
          select * from jobs for update skip locked                         | select jobs
          insert into archive (a, b) select a, b from orders                | insert archive select orders
          insert into t values (1, 2) on conflict (a) do update set a=1, b=2 | insert t
          update only account set a = 1, b = (select max(b) from other)     | update account select other
          delete from t where id in (select id from u) returning a, b       | delete t select u
          with old as (delete from t returning *) insert into u table old   | delete t insert u old
          {? = call billing.close_day(?)}                                   | call billing.close_day
          create table if not exists t (a int, b int)                       | create t
          truncate table t; vacuum                                          | truncate t vacuum
          alter user ada password 'private'                                 | alter
          select * from a /* private */ . b                                 | select a . b
          """)
  void itHasTheVerbsAndTheirTargetsInOrder(String sql, String summary) {
    assertThat(of(sql)).isEqualTo(summary);
  }

  @Test
  void theTableOfAWideQueryIsFoundAndALongSummaryEndsAtAWholeName() {
    assertThat(of("select " + "some_column, ".repeat(5000) + "id from wide"))
        .isEqualTo("select wide");
    assertThat(of("select 1 from first" + ", another".repeat(5000)))
        .hasSizeBetween(247, 255)
        .endsWith(" another");
  }

  @Test
  void noLiteralOrCommentReachesIt() {
    List<String> parts =
        List.of(
            "select from join into table call update ( ) , . ; t 'private' \"private\" /*private*/ 4711"
                .split(" "));
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      String sql =
          random.ints(8, 0, parts.size()).mapToObj(parts::get).collect(Collectors.joining(" "));
      assertThat(Summary.of(sql, MySqlFamily.SYNTAX)).as(sql).doesNotContain("private", "4711");
    }
  }
}
