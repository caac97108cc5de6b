package dev.sluice.it.databases.suite;

import static dev.sluice.it.databases.suite.Product.DERBY;
import static dev.sluice.it.databases.suite.Product.H2;
import static dev.sluice.it.databases.suite.Product.HSQLDB;
import static dev.sluice.it.databases.suite.Product.MARIADB;
import static dev.sluice.it.databases.suite.Product.MYSQL;
import static dev.sluice.it.databases.suite.Product.POSTGRES;
import static dev.sluice.it.databases.suite.Product.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.StandaloneDatabase;
import dev.sluice.Stats;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * After each of many random borrows, a pool's one session shows what a new login with the bare
 * driver shows. {@code -Dseed} and {@code -Dborrows} give other and more borrows.
 */
class FreshSessionIT {
  private static final long SEED = Long.getLong("seed", 20270105);
  private static final int BORROWS = Integer.getInteger("borrows", 120);

  /** Where a session's state at login comes from. */
  enum Source {
    NOTHING,
    URL,
    INIT_SQL,
    /** {@code ALTER ROLE}, {@code init_connect} or PgBouncer's {@code connect_query}. */
    SERVER
  }

  @On({POSTGRES, MARIADB, MYSQL, H2, DERBY, SQLITE, HSQLDB})
  void eachStatementOfTheListLeavesSomethingThatTheProbesShow(Lab lab) throws Exception {
    StateKinds kinds = StateKinds.install(lab);
    Set<String> fresh = atLogin(lab, kinds, lab.directUrl(), "");
    assertThat(kinds.leaving())
        .filteredOn(sql -> atLogin(lab, kinds, lab.directUrl(), sql).equals(fresh))
        .isEmpty();
  }

  @On(POSTGRES)
  void onPostgres(Lab lab, Source source) throws Exception {
    StateKinds kinds = StateKinds.install(lab);
    String url = lab.directUrl();
    if (source == Source.URL) {
      url += "?currentSchema=public,other&options=-c%20app.login=url%20-c%20role=weaker";
    } else if (source == Source.SERVER) {
      lab.afterwardsAsAdmin("alter role app reset all", "alter database lab reset all");
      lab.runAsAdmin(
          "alter role app set role = weaker",
          "alter role app set app.login = 'role'",
          "alter database lab set default_transaction_isolation = serializable");
    }
    Stats stats = prove(lab, kinds, url, source == Source.INIT_SQL ? POSTGRES_INIT_SQL : "");
    assertThat(stats.dials()).isOne();
  }

  private static final String POSTGRES_INIT_SQL =
      """
      set work_mem = '5MB'; set default_transaction_isolation = 'repeatable read';
      select set_config(name, 'initSql', false) from unnest(array['app.login', 'app.second', 'app.third']) name;
      set role weaker; create temp table at_login as select 1 as n; listen at_login -- A comment""";

  @ParameterizedTest
  @EnumSource
  void onTheNewestPostgres(Source source) throws Exception {
    try (Lab lab = Lab.onNewestPostgres()) {
      onPostgres(lab, source);
    }
  }

  @Test
  void underALoginTrigger() throws Exception {
    try (Lab lab = Lab.onNewestPostgres()) {
      StateKinds kinds = StateKinds.install(lab);
      lab.afterwardsAsAdmin("drop event trigger at_login");
      lab.runAsAdmin(
          """
          create function at_login() returns event_trigger language plpgsql as $$ begin
            if session_user = 'app' then set role weaker; set app.login = 'trigger'; end if; end $$""",
          "create event trigger at_login on login execute function at_login()");
      prove(lab, kinds, lab.directUrl(), "");
    }
  }

  /** With one session behind PgBouncer, another client sees whatever is left in that. */
  @On(POSTGRES)
  void behindPgBouncer(Lab lab, Source source) throws Exception {
    StateKinds kinds = StateKinds.install(lab);
    String url =
        lab.behindPgBouncer(
                source == Source.SERVER
                    ? "pool_size=1 connect_query='set search_path = public, other; set role weaker'"
                    : "pool_size=1")
            + (source == Source.URL ? "?ApplicationName=url&prepareThreshold=0" : "");
    Set<String> othersSee = atLogin(lab, kinds, url, "");
    String initSql =
        source == Source.INIT_SQL ? POSTGRES_INIT_SQL.replaceFirst("create temp table.*", "") : "";
    // The pool's own transactions get initSql, which the bare driver must not leave behind there.
    Set<String> fresh =
        initSql.isEmpty() ? othersSee : atLogin(lab, kinds, lab.directUrl(), initSql);
    Connection other =
        lab.closing(lab.connect(url + (source == Source.URL ? "" : "?prepareThreshold=0")));
    Stats stats =
        prove(
            lab,
            kinds,
            url,
            initSql,
            session -> {
              Set<String> found = differences(othersSee, kinds.shownBy(other));
              found.addAll(differences(fresh, kinds.shownBy(session)));
              return found;
            });
    assertThat(stats.dials()).isOne();
  }

  @On(POSTGRES)
  void behindPgBouncerInSessionMode(Lab lab) throws Exception {
    StateKinds kinds = StateKinds.install(lab);
    String url = lab.behindPgBouncer("pool_mode=session");
    assertThat(prove(lab, kinds, url, POSTGRES_INIT_SQL).dials()).isOne();
  }

  @On({MARIADB, MYSQL})
  void onMySqlAndMariaDb(Lab lab, Source source) throws Exception {
    StateKinds kinds = StateKinds.install(lab);
    String url = lab.directUrl() + (lab.is(MYSQL) ? "&" : "?");
    String state =
        "set @login = _latin1 'it''s', @second = 1.50, @third = 1e-3, sql_safe_updates = 0, max_sort_length = 99";
    String initSql = "";
    if (source == Source.URL) {
      url +=
          "sessionVariables=@login='url',lc_time_names=de_DE,max_sort_length=99"
              + (lab.is(MARIADB) ? "&initSql=set @second = 2" : "");
    } else if (source == Source.INIT_SQL) {
      url += "allowMultiQueries=true";
      initSql =
          state
              + "; set session transaction isolation level read committed"
              + "; create temporary table at_login as select 1 as n";
    } else if (source == Source.SERVER) {
      lab.afterwardsAsAdmin("set global init_connect = ''");
      lab.runAsAdmin("set global init_connect = \"%s; set time_zone = '+02:00'\"".formatted(state));
    }
    // Only a change of role or database costs a login.
    assertThat(prove(lab, kinds, url, initSql).dials()).isLessThan(BORROWS / 5);
  }

  @On({H2, DERBY, SQLITE, HSQLDB})
  void onAnEmbeddedDatabase(Lab lab) throws Exception {
    prove(lab, StateKinds.install(lab), lab.url(), "");
  }

  @On({H2, DERBY, SQLITE, HSQLDB})
  void onAnEmbeddedDatabaseWithInitSql(Lab lab) throws Exception {
    String initSql =
        switch (lab.product()) {
          case H2 -> "set @login = 'initSql'; create local temporary table at_login as select 1 n";
          case DERBY -> "set isolation ur";
          case SQLITE -> "create temp table at_login as select 1 as n";
          default -> "set time zone interval '2:00' hour to minute";
        };
    prove(lab, StateKinds.install(lab), lab.url(), initSql);
  }

  @On(H2)
  void onH2WithStateFromTheUrl(Lab lab) throws Exception {
    prove(lab, StateKinds.install(lab), lab.url() + ";INIT=set @login = 'url'", "");
  }

  private static Set<String> atLogin(Lab lab, StateKinds kinds, String url, String initSql) {
    try (Connection bare = lab.connect(url);
        Statement statement = bare.createStatement()) {
      if (!initSql.isEmpty()) {
        statement.execute(initSql);
      }
      return kinds.shownBy(bare);
    } catch (SQLException e) {
      throw new AssertionError(initSql, e);
    }
  }

  private static Set<String> differences(Set<String> fresh, Set<String> shown) {
    Set<String> found = new TreeSet<>();
    shown.stream().filter(line -> !fresh.contains(line)).forEach(line -> found.add("+" + line));
    fresh.stream().filter(line -> !shown.contains(line)).forEach(line -> found.add("-" + line));
    return found;
  }

  private interface Inspection {
    /** Returns what is wrong with the next borrower's session. */
    Set<String> of(Connection session) throws SQLException;
  }

  private static Stats prove(Lab lab, StateKinds kinds, String url, String initSql)
      throws SQLException {
    Set<String> fresh = atLogin(lab, kinds, url, initSql);
    return prove(lab, kinds, url, initSql, session -> differences(fresh, kinds.shownBy(session)));
  }

  private static Stats prove(
      Lab lab, StateKinds kinds, String url, String initSql, Inspection inspection)
      throws SQLException {
    Random random = new Random(SEED + (initSql + url.replaceAll("\\d", "")).length());
    List<String> all =
        new ArrayList<>(Stream.concat(kinds.leaving().stream(), kinds.others().stream()).toList());
    Collections.shuffle(all, random);
    Map<Set<String>, String> found = new TreeMap<>(Comparator.comparing(Set::toString));
    try (StandaloneDatabase db = lab.open("url=" + url, "initSql=" + initSql, "maxOpenConns=1")) {
      for (int borrow = 0; borrow < BORROWS; borrow++) {
        if (!kinds.migrations().isEmpty() && random.nextInt(4) == 0) {
          lab.run(pick(kinds.migrations(), random));
        }
        // Each statement gets its turn to go first.
        List<String> statements = new ArrayList<>(List.of(all.get(borrow % all.size())));
        while (random.nextBoolean()) {
          statements.add(pick(all, random));
        }
        Ending ending = pick(List.of(Ending.values()), random);
        // The second time, Sluice has read the catalog and the driver has prepared the statement.
        for (int time = 0; time < 2; time++) {
          ending.borrow(db, statements);
          try (Connection next = db.getConnection()) {
            Set<String> wrong = inspection.of(next);
            if (!wrong.isEmpty()) {
              found.putIfAbsent(wrong, ending + " " + statements);
            }
          }
        }
      }
      assertThat(found).as("with -Dseed=" + SEED).isEmpty();
      return db.stats();
    }
  }

  private static <T> T pick(List<T> options, Random random) {
    return options.get(random.nextInt(options.size()));
  }
}
