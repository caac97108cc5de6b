package dev.sluice.it.databases.suite;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Every kind of state that one database's sessions can have.
 *
 * @param leaving statements that each leave something in their session
 * @param others statements that fail, that leave nothing, or that leave something only after DDL
 * @param migrations DDL that can run from outside at any time, and more than once
 * @param probes queries that together show all of a session's state
 */
record StateKinds(
    List<String> leaving, List<String> others, List<String> migrations, List<String> probes) {
  /** Creates the tables and code that the statements need. */
  static StateKinds install(Lab lab) throws SQLException {
    lab.createKeyed("n int");
    lab.run("create table plain (n int)", "insert into plain values (1), (2), (3)");
    return switch (lab.product()) {
      case POSTGRES, PGBOUNCER -> onPostgres(lab);
      case MARIADB, MYSQL -> onMySql(lab);
      case H2 -> onH2(lab);
      case DERBY -> onDerby(lab);
      case SQLITE -> onSqlite(lab);
      default -> onHsqldb(lab);
    };
  }

  /** Returns a line for each thing that the session shows. */
  Set<String> shownBy(Connection session) throws SQLException {
    Set<String> lines = new TreeSet<>();
    lines.add("auto-commit " + session.getAutoCommit());
    lines.add("isolation " + session.getTransactionIsolation());
    lines.add("holdability " + session.getHoldability());
    for (String probe : probes) {
      try (Statement statement = session.createStatement();
          ResultSet rows = statement.execute(probe) ? statement.getResultSet() : null) {
        while (rows != null && rows.next()) {
          StringBuilder line = new StringBuilder(probe.substring(0, Math.min(40, probe.length())));
          for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
            line.append(" | ").append(rows.getString(i));
          }
          lines.add(line.toString());
        }
      } catch (SQLException nothingToShow) {
        // As for a temporary table that is not there.
      }
    }
    return lines;
  }

  private static List<String> lines(String text) {
    return text.lines().toList();
  }

  private static StateKinds onPostgres(Lab lab) throws SQLException {
    lab.runAsAdmin("drop role if exists weaker", "create role weaker", "grant weaker to app");
    lab.afterwardsAsAdmin("drop owned by weaker", "drop role weaker");
    lab.run(
        """
        grant all on schema public to weaker;
        alter default privileges grant all on tables to weaker;
        grant all on all tables in schema public to weaker;
        create schema other;
        create sequence counter;
        grant all on all sequences in schema public to weaker;
        create function run(command text) returns int language plpgsql as 'begin execute command; return 1; end';
        create function leave() returns int language plpgsql as $$ begin
          perform set_config('app.tenant', 'by code', false), pg_advisory_lock_shared(3), nextval('public.counter');
          set lock_timeout = '33s'; listen by_code; return 1; end $$;
        create procedure leave_and_fail() language plpgsql as 'begin perform leave(); raise ''failed''; end';
        create procedure leave_more() language plpgsql as 'begin perform leave(); end';
        create function fire() returns trigger language plpgsql as 'begin perform public.leave(); return null; end';
        create view leaving as select leave() from plain;
        create table fired (n int);
        create trigger t after insert on fired execute function fire();
        create table fired_late (n int);
        create constraint trigger t after insert on fired_late initially deferred for each row execute function fire();
        create table once (n int unique deferrable initially deferred);
        create table changing (n int);
        create domain checked as int check (leave() = 1);
        create domain derived as checked;
        create function shows() returns setof text language plpgsql as $$ begin
          return query select name || ' = ' || setting from pg_settings where name <> 'application_name';
          return next 'named by a borrower: ' || (current_setting('application_name') = 'mine');
          return query select name || ' = ' || current_setting(name, true)
            from unnest(array['app.tenant', 'app.login', 'app.second', 'app.third']) name where current_setting(name, true) <> '';
          return next session_user || ' as ' || current_user;
          return query select 'listens to ' || pg_listening_channels();
          return query select 'cursor ' || name from pg_cursors where is_holdable;
          return query select 'prepared ' || name from pg_prepared_statements where from_sql;
          return query select 'lock ' || objid from pg_locks where locktype = 'advisory' and pid = pg_backend_pid();
          return query select 'temporary ' || relname from pg_class where relnamespace = pg_my_temp_schema();
          return query select 'temporary ' || proname from pg_proc where pronamespace = pg_my_temp_schema();
          if to_regclass('pg_temp.at_login') is not null then
            return query execute 'select ''row '' || n from at_login';
          end if;
          return next 'seeded: ' || (random() = (select first from public.seeded));
          begin return next 'last key ' || lastval(); exception when others then end;
          begin return next 'current value ' || currval('public.counter'); exception when others then end;
        end $$;
        select setseed(0.5);
        create table seeded as select random() as first
        """);
    return new StateKinds(
        lines(
            """
            set work_mem = '77MB'
            set search_path = other, public
            set time zone 'Asia/Kathmandu'
            set application_name = 'mine'
            set app.tenant = 'mine'
            set role weaker
            set session characteristics as transaction isolation level repeatable read
            set default_transaction_read_only = on
            set intervalstyle = iso_8601; set extra_float_digits = 0
            set statement_timeout = '44s'; discard temp
            select set_config('app.login', 'mine', false)
            update pg_settings set setting = 'off' where name = 'enable_seqscan'
            select pg_advisory_lock(1), pg_advisory_lock_shared(2)
            select (5::bigint).pg_advisory_lock
            select setseed(0.5)
            select nextval('counter')
            listen news
            prepare mine as select 1
            declare mine cursor with hold for select 1
            create temp table scratch (n int)
            select * into temporary copied from plain
            create function pg_temp.mine() returns int return 1
            insert into keyed (n) values (1)
            update keyed set id = default where id = (select min(id) from keyed); select nextval('counter')
            insert into fired values (1)
            insert into fired_late values (1)
            with w as (insert into fired values (1) returning n) select * from w
            select * from leaving
            select * from U&"le\\0061ving"
            select leave() from plain
            select 1::derived
            select run('prepare by_code as select 1')
            select run('create temp table by_code (n int)')
            select run('set role weaker')
            select run('declare by_code cursor with hold for select 1')
            call leave_more()
            do 'begin perform leave(); end'
            explain analyze select leave()
            create table if not exists made as select 1 as n with no data; select leave()
            """),
        lines(
            """
            select * from plain
            select n from plain where n = 2
            select 1
            select leave() / (n - 3) from plain
            call leave_and_fail()
            insert into once select leave() from plain
            insert into changing values (1)
            select * from changing
            insert into at_login values (2)
            select nothing
            reset all
            discard all
            deallocate all
            begin
            """),
        lines(
            """
            create or replace trigger t after insert on changing execute function fire()
            drop trigger if exists t on changing
            alter table changing add if not exists more int default leave()
            alter table changing drop if exists more
            """),
        List.of("select public.shows()"));
  }

  private static StateKinds onMySql(Lab lab) throws SQLException {
    lab.runAsAdmin(
        "drop role if exists extra",
        "create role extra",
        "grant extra to app",
        "create database if not exists second",
        "grant all on second.* to app");
    lab.afterwardsAsAdmin("drop role extra", "drop database second");
    lab.run(
        """
        create function leave_it() returns int deterministic begin
          select 'by code' into @tenant; set session max_sort_length = 33; do get_lock('kept', 0); return 1; end""",
        "create procedure leave_more() begin do leave_it(); prepare mine from 'select 1'; select 1; end",
        "create procedure leave_open() begin start transaction; set @second = 9; select n from plain for update; end",
        "create procedure leave_and_fail() begin do leave_it(); signal sqlstate '45000'; end",
        "create view leaving as select leave_it() as n from plain",
        "create table fired (n int)",
        "create trigger t before insert on fired for each row set new.n = leave_it()",
        "create table changing (n int)",
        "create table locked as select 1 as n");
    String ownToEachSession =
        "'timestamp', 'pseudo_thread_id', 'rand_seed1', 'rand_seed2', 'last_gtid', 'warning_count', 'error_count', 'statement_id', 'gtid_executed', 'original_commit_timestamp'";
    String setBySluice = "'net_write_timeout', 'session_track_state_change'";
    return new StateKinds(
        lines(
            """
            set @tenant = 'mine'
            set @login = 'mine'
            select @tenant := 7
            select n into @tenant from plain where n = 1
            set session sql_mode = 'ANSI_QUOTES'
            set time_zone = '+05:45'
            set names latin1
            set foreign_key_checks = 0, unique_checks = 0
            set session sql_select_limit = 5000
            set session transaction isolation level read uncommitted
            set session transaction read only
            set autocommit = 0
            set timestamp = 1000000
            set role extra
            use second
            select get_lock('kept', 0)
            select last_insert_id(77)
            prepare mine from 'select 1'
            create temporary table scratch (n int)
            lock tables locked read
            handler locked open as opened
            insert into keyed (n) values (1)
            insert into fired values (1)
            select * from leaving
            select leave_it() from plain
            do leave_it()
            call leave_more()
            call leave_open()
            /*! set @tenant = 'in a comment' */
            """),
        lines(
            """
            select * from plain
            select n from plain where n = 2
            select 1
            call leave_and_fail()
            select leave_it(), (select n from plain)
            insert into changing values (1)
            select * from changing
            insert into at_login values (2)
            select nothing
            begin
            """),
        lines(
            """
            create trigger if not exists c before insert on changing for each row set new.n = leave_it()
            drop trigger if exists c
            """),
        List.of(
            "show session variables where variable_name not in (%s, %s)"
                .formatted(ownToEachSession, setBySluice),
            "select hex(@tenant), hex(@login), collation(@login), @second, @third",
            "select database(), current_role(), last_insert_id(), year(now()) > 2000",
            "select is_used_lock('kept') <=> connection_id()",
            "select count(*) from scratch",
            "select count(*) from plain",
            "select * from at_login",
            "handler opened read first",
            "execute mine"));
  }

  /** Functions, procedures and triggers in Java, for the embedded databases. */
  public static final class Code implements org.h2.api.Trigger {
    public static int run(Connection session, String sql) throws SQLException {
      try (Statement statement = session.createStatement()) {
        statement.execute(sql);
      }
      return 1;
    }

    public static int runInDerby(String sql) throws SQLException {
      return run(DriverManager.getConnection("jdbc:default:connection"), sql);
    }

    public static void callInDerby(String sql) throws SQLException {
      runInDerby(sql);
    }

    @Override
    public void fire(Connection session, Object[] before, Object[] after) throws SQLException {
      run(session, "select set(@tenant, 'by code')");
    }
  }

  private static StateKinds onH2(Lab lab) throws SQLException {
    lab.run(
        "create schema other",
        "create sequence counter",
        "create alias run for '%s.run'".formatted(Code.class.getName()),
        "create view leaving as select run('set @tenant = 7') n from plain",
        "create view setting as select set(@tenant, n) n from plain",
        "create table fired (n int)",
        "create trigger t after insert on fired for each row call '%s'"
            .formatted(Code.class.getName()),
        "create table changing (n int)");
    return new StateKinds(
        lines(
            """
            set @tenant = 'mine'
            set @login = 'mine'
            select @tenant := 7
            select set(@tenant, 7)
            set schema other
            set schema_search_path other, public
            set time zone '+05:45'
            set lock_timeout 777
            set query_timeout 77000
            set non_keywords value
            set session characteristics as transaction isolation level serializable
            set autocommit false
            create local temporary table scratch (n int)
            select next value for counter
            insert into fired values (1)
            select * from leaving
            select * from setting
            select run('set schema other')
            select run('set lock_timeout 777')
            select run('set time zone ''+05:45''')
            call run('set @tenant = 7')
            execute immediate 'set @tenant = 7'
            prepare mine as select 1
            """),
        lines(
            """
            select * from plain
            select n from plain where n = 2
            select run('set @tenant = 7') / (n - 3) from plain
            insert into keyed (n) values (1)
            insert into changing values (1)
            select * from changing
            insert into at_login values (2)
            select nothing
            begin
            """),
        List.of(
            "create trigger if not exists c after insert on changing for each row call '%s'"
                .formatted(Code.class.getName()),
            "drop trigger if exists c",
            "create trigger if not exists s before select on changing call '%s'"
                .formatted(Code.class.getName()),
            "drop trigger if exists s"),
        lines(
            """
            select state_key, state_command from information_schema.session_state
            select lock_timeout(), current_schema, extract(timezone_minute from current_timestamp)
            select setting_value from information_schema.settings where setting_name in ('QUERY_TIMEOUT', 'NON_KEYWORDS')
            select current value for public.counter
            select * from at_login
            execute mine
            """));
  }

  private static StateKinds onDerby(Lab lab) throws SQLException {
    String java = "language java parameter style java";
    String code = Code.class.getName();
    lab.run(
        "create schema other",
        "create function run(s varchar(200)) returns int %s reads sql data external name '%s.runInDerby'"
            .formatted(java, code),
        "create procedure perform(s varchar(200)) %s modifies sql data external name '%s.callInDerby'"
            .formatted(java, code));
    List<String> byCode =
        lines(
            """
            set schema other
            set isolation rr
            declare global temporary table scratch (n int) on commit preserve rows not logged
            """);
    List<String> others = new ArrayList<>(List.of("select * from plain", "select nothing"));
    for (String sql : byCode) {
      String table = "fired" + byCode.indexOf(sql);
      lab.run(
          "create table %s (n int)".formatted(table),
          "create view over_%s as select run('%s') as n from plain".formatted(table, sql),
          "create trigger on_%s after insert on %1$s call perform('%s')".formatted(table, sql));
      others.add("insert into %s values (1)".formatted(table));
      others.add("select * from over_" + table);
      others.add("values run('%s')".formatted(sql));
      others.add("call perform('%s')".formatted(sql));
    }
    List<String> leaving = new ArrayList<>(byCode);
    leaving.add("insert into keyed (n) values (1)");
    return new StateKinds(
        leaving,
        others,
        List.of(),
        lines(
            """
            values current schema || current isolation
            select count(*) from session.scratch
            select * from session.at_login
            select * from (values identity_val_local()) t(n) where n is not null
            """));
  }

  private static StateKinds onSqlite(Lab lab) throws SQLException {
    lab.run(
        "create table fired (n int)",
        "create trigger t after insert on fired begin insert into keyed (n) values (1); end");
    return new StateKinds(
        lines(
            """
            create temp table scratch (n int)
            create temp trigger mine after insert on plain begin select 1; end
            create view temp.seen as select 1
            attach ':memory:' as other
            pragma foreign_keys = off
            pragma query_only = on
            pragma cache_size = 77
            insert into keyed (n) values (1)
            insert into fired values (1)
            """),
        lines(
            """
            select * from plain
            insert into at_login values (2)
            select nothing
            begin
            savepoint mine
            """),
        List.of(),
        lines(
            """
            select name from temp.sqlite_master
            select name from pragma_database_list where name <> 'temp'
            select * from pragma_foreign_keys, pragma_query_only, pragma_cache_size
            select * from at_login
            select 1 where last_insert_rowid() > 1 or last_insert_rowid() = 1 and not exists (select 1 from temp.sqlite_master)
            """));
  }

  private static StateKinds onHsqldb(Lab lab) throws SQLException {
    lab.run("create schema other");
    return new StateKinds(
        lines(
            """
            set schema other
            set time zone interval '5:45' hour to minute
            set session characteristics as transaction isolation level serializable
            set session characteristics as transaction read only
            set autocommit false
            declare local temporary table scratch (n int)
            """),
        lines(
            """
            select * from plain
            insert into keyed (n) values (1)
            select nothing
            """),
        List.of(),
        lines(
            """
            values (current_schema, timezone(), isolation_level(), is_readonly_session())
            select count(*) from session.scratch
            """));
  }
}
