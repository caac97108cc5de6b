package dev.sluice.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.sluice.internal.dialect.h2.H2Dialect;
import dev.sluice.internal.dialect.mysql.MySqlFamily;
import dev.sluice.internal.dialect.oracle.OracleDialect;
import dev.sluice.internal.dialect.postgres.PostgresDialect;
import dev.sluice.internal.dialect.sqlserver.SqlServerDialect;
import dev.sluice.internal.sqltext.Placeholders;
import dev.sluice.internal.sqltext.Residue;
import dev.sluice.internal.sqltext.SqlScan;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.sqltext.SqlTraits.Kind;
import dev.sluice.internal.sqltext.Statements;
import dev.sluice.internal.sqltext.Syntax;
import dev.sluice.internal.sqltext.Trait;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlScanTest {
  private static final Map<String, Syntax> SYNTAXES =
      new TreeMap<>(
          Map.of(
              "POSTGRES",
              PostgresDialect.SYNTAX,
              "MARIADB",
              MySqlFamily.SYNTAX,
              "H2",
              H2Dialect.SYNTAX,
              "ORACLE",
              OracleDialect.SYNTAX,
              "MSSQL",
              SqlServerDialect.SYNTAX,
              "STANDARD",
              Syntax.of(Syntax.Rule.BRACKET_NAMES, Syntax.Rule.BRACKET_STRINGS)));

  private static final String CASES =
      """
      POSTGRES | READ            | NONE     | select count(*) from t where a = 'set x; begin' and "update" = 1
      POSTGRES | READ            | NONE     | ( select $a$ ; set x $a$ , e'\\'; set' )
      POSTGRES | LOCKING_READ    | NONE     | select 1 from t for no key update
      POSTGRES | WRITE           | NONE     | update t set ( a , b ) = ( 1 , 2 ) , temp = 3
      POSTGRES | WRITE           | NONE     | insert into temp values ( 1 )
      POSTGRES | WRITE           | NONE     | with d as ( delete from t returning * ) select 1
      POSTGRES | READ            | FUNCTION | select pg_advisory_xact_lock ( 1 )
      POSTGRES | READ            | OBJECTS  | select pg_catalog . pg_advisory_lock ( 1 )
      POSTGRES | READ            | OBJECTS  | select set_config ( 'a' , 'b' , false )
      POSTGRES | WRITE           | OBJECTS  | select 1 into temp t
      POSTGRES | DDL             | OBJECTS  | create table pg_temp . t ( a int )
      POSTGRES | OTHER           | NONE     | set local work_mem = 1
      POSTGRES | OTHER           | SETTINGS | select 1 ; set role admin
      POSTGRES | CALL            | OPAQUE   | { ? = call f ( ) }
      POSTGRES | ROLLBACK_TO     | NONE     | rollback to savepoint a
      POSTGRES | END_TRANSACTION | NONE     | end
      MARIADB  | OTHER           | SETTINGS | set local sql_mode = ''
      MARIADB  | READ            | NONE     | select 'it\\'s; set x' , `update`
      MARIADB  | READ            | OBJECTS  | select @a := 1
      MARIADB  | READ            | OBJECTS  | select get_lock ( 'a' , 1 )
      MARIADB  | DDL             | OBJECTS  | create or replace temporary table t ( a int )
      MARIADB  | OTHER           | OPAQUE   | begin not atomic do 1 ; end
      POSTGRES | READ            | FUNCTION | select set_config ( 'a' , lower ( ? ) , true )
      POSTGRES | READ            | OBJECTS  | select set_config ( 'a' , 'b' , not true )
      H2       | READ            | OBJECTS  | select set ( @a , 1 )
      H2       | OTHER           | OBJECTS  | begin
      POSTGRES | END_TRANSACTION | NONE     | create table t ( event int ) ; commit
      POSTGRES | END_TRANSACTION | NONE     | create function f ( ) begin atomic select 1 ; end ; end
      POSTGRES | DDL             | NONE     | create function f ( ) begin atomic select 1 ; end ;
      MARIADB  | DDL             | NONE     | create procedure p ( ) begin if a then commit ; end if ; commit ; end
      MARIADB  | END_TRANSACTION | NONE     | create procedure p ( ) begin case a when 1 then do 1 ; end case ; end ; commit
      ORACLE   | CALL            | OPAQUE   | declare n int := 1 ; begin savepoint a ; p ( n ) ; rollback to a ; end ;
      ORACLE   | END_TRANSACTION | OPAQUE   | begin p ( 1 ) ; commit ; end ;
      ORACLE   | CALL            | OPAQUE   | declare pragma autonomous_transaction ; begin commit ; end ;
      ORACLE   | DDL             | NONE     | create or replace procedure p as n int ; begin commit ; end ;
      ORACLE   | DDL             | SETTINGS | alter session set current_schema = other
      ORACLE   | LOCKING_READ    | NONE     | select 1 from t for update skip locked
      MSSQL    | READ            | NONE     | select [commit] , @update , t . [set] from t order by 1 offset 1 rows fetch next 1 rows only
      MSSQL    | READ            | NONE     | declare @a int set @a = 1 select @a from t inner merge join u on 1 = 1
      MSSQL    | LOCKING_READ    | NONE     | select 1 from t with ( updlock )
      MSSQL    | WRITE           | NONE     | select 1 update t set a = 1
      MSSQL    | WRITE           | NONE     | merge t using u on 1 = 1 when matched then update set a = 1 ;
      MSSQL    | WRITE           | OBJECTS  | select 1 as a into #t
      MSSQL    | OTHER           | SETTINGS | update t set a = 1 set nocount on
      MSSQL    | OTHER           | SETTINGS | select 1 use other
      MSSQL    | OTHER           | NONE     | begin try delete t end try begin catch throw end catch
      MSSQL    | CALL            | OPAQUE   | select 1 exec p
      MSSQL    | CALL            | OPAQUE   | dbo . p 1
      MSSQL    | CALL            | OPAQUE   | { ? = call p ( ) }
      MSSQL    | DDL             | NONE     | create or alter procedure p as begin tran set nocount on commit
      MSSQL    | DDL             | NONE     | create table t ( a int references u on delete set null )
      MSSQL    | ROLLBACK_TO     | NONE     | rollback transaction a ;
      MSSQL    | END_TRANSACTION | NONE     | rollback transaction select 1
      MSSQL    | END_TRANSACTION | NONE     | delete t if 1 = 1 commit
      STANDARD | DDL             | NONE     | create procedure p as a int ; begin commit ; end ;
      STANDARD | OTHER           | OPAQUE   | begin p ( 1 ) ; end ;
      """;

  private static final List<String> GAPS =
      List.of(" ", "\t", "\r\n", " /* set x; ' */ ", " -- begin '\n");

  @Test
  void commentsAndLetterCaseChangeNothing() {
    Random random = new Random(20261225);
    CASES
        .lines()
        .map(line -> line.split("\\s*\\|\\s*", -1))
        .forEach(
            row -> {
              for (int round = 0; round < 50; round++) {
                String sql = round == 0 ? row[3] : disguise(row[3], random);
                SqlTraits traits = SqlScan.of(sql, SYNTAXES.get(row[0]));
                assertThat(List.of(traits.kind(), traits.residue()))
                    .as(sql)
                    .isEqualTo(List.of(Kind.valueOf(row[1]), Residue.valueOf(row[2])));
              }
            });
  }

  /** Changes the case, and the gaps of SQL that has no literal for a comment to break. */
  private static String disguise(String sql, Random random) {
    boolean hasLiteral = sql.contains("'");
    StringBuilder out = new StringBuilder(GAPS.get(random.nextInt(GAPS.size())));
    for (int i = 0; i < sql.length(); i++) {
      char c = sql.charAt(i);
      if (c == ' ' && !hasLiteral) {
        out.append(GAPS.get(random.nextInt(GAPS.size())));
      } else {
        out.append(random.nextBoolean() && !sql.contains("$") ? Character.toUpperCase(c) : c);
      }
    }
    return out.toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          false | with a as (select 1 n) select n from a union all select (select 2)
          false | insert into t output inserted.id select 1
          false | insert into t exec p
          false | exec p
          false | update t set a = case when b = 1 then 2 else 3 end;
          false | merge t using u on 1 = 1 when matched then update set a = 1 when not matched then insert values (1);
          true  | insert into t values (1) select 1
          true  | select 1 select 2
          true  | if exists (select 1 from t) delete t
          true  | update t set a = 1 raiserror('no', 16, 1)
          """)
  void aBatchNeedsNoSemicolonToBeSeveralStatements(boolean isSeveral, String sql) {
    assertThat(SqlScan.of(sql, SqlServerDialect.SYNTAX).has(Trait.SEVERAL)).isEqualTo(isSeveral);
  }

  @Test
  void aQueryThatCallsAnUnknownFunctionMayWrite() {
    assertThat(SqlScan.of("select bank.transfer(?, ?)", PostgresDialect.SYNTAX).onlyReads())
        .isFalse();
    assertThat(
            SqlScan.of("select count(*) from t where a in (1, (2))", PostgresDialect.SYNTAX)
                .onlyReads())
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          insert into t (a, b) values (f(1), 2)                    | t, f
          select a, b from s.T x, "U" join v on x.a = g(1), w where c in (1, 2) | t, U, v, g, w
          select * from (a join (select 1 from b) c on true), lateral f(1) d | a, b, f
          update only t set a = 1, b = 2 from u, v returning a, b  | t, u, v
          delete from t using u, v where exists (table w)          | t, u, v, w
          select replace(a, b), c from u, apply                    | replace, u, apply
          select a::d, cast(b as e) <=> 1                          | d, e
          """)
  void everyNameThatCouldLeadToCodeIsFound(String sql, String expected) {
    assertThat(SqlScan.of(sql, PostgresDialect.SYNTAX).names()).contains(expected.split(", "));
  }

  @Test
  void eachDatabaseHasItsOwnComments() {
    assertThat(SqlScan.of("/*!40101 SET NAMES utf8 */", MySqlFamily.SYNTAX).residue())
        .isEqualTo(Residue.SETTINGS);
    assertThat(SqlScan.of("# select\nset a = 1", MySqlFamily.SYNTAX).residue())
        .isEqualTo(Residue.SETTINGS);
    assertThat(SqlScan.of("/* a /* b */ select */ set a = 1", PostgresDialect.SYNTAX).residue())
        .isEqualTo(Residue.SETTINGS);
    assertThat(SqlScan.of("// select\nset a 1", H2Dialect.SYNTAX).residue())
        .isEqualTo(Residue.SETTINGS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "set statement a=1 for ",
        "(",
        "a in (",
        "a + b in (:c) + ",
        "case when ",
        "f(",
        ":a.b",
        "/* ",
        "$a$ $",
        "begin ",
        "select 1; ",
        "create procedure p() "
      })
  void noDepthOfNestingOverflowsTheStack(String piece) {
    String sql = piece.repeat(20_000) + " :last";
    for (Syntax syntax : SYNTAXES.values()) {
      assertThatNoException()
          .isThrownBy(
              () -> {
                SqlScan.of(sql, syntax);
                Placeholders.of(sql, syntax);
                Statements.hasSeveralResults(sql, syntax);
              });
    }
  }

  @Test
  void noTextMakesItFail() {
    Random random = new Random(7);
    String marks = "'\"`$\\/*-#!;e \n";
    for (int round = 0; round < 20_000; round++) {
      String sql =
          random
              .ints(random.nextInt(8), 0, marks.length())
              .mapToObj(i -> marks.substring(i, i + 1))
              .collect(Collectors.joining());
      assertThat(
              SqlScan.of(sql, List.copyOf(SYNTAXES.values()).get(round % 4))
                  .has(Trait.CHANGES_SCHEMA))
          .as(sql)
          .isFalse();
    }
  }
}
