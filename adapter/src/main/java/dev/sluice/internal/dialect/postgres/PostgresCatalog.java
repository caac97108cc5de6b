package dev.sluice.internal.dialect.postgres;

import dev.sluice.internal.dialect.Catalog;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * PostgreSQL's catalog. A name stands for all objects of that name, whatever their schema, so the
 * search path does not matter. An oid below 16384 is built in.
 */
final class PostgresCatalog implements Catalog {
  /**
   * An extension may add compiled overloads to a built-in name, as citext does to max. An operator
   * or cast has no name to ask for, so one that runs the user's code counts against every name.
   */
  private static final String OBJECTS =
      """
      with users_function as not materialized (
        select p.oid, proname, provolatile from pg_catalog.pg_proc p
        where p.oid >= 16384 and not (provolatile = 'i' and exists (
          select from pg_catalog.pg_depend
          where classid = 'pg_catalog.pg_proc'::regclass and objid = p.oid and deptype = 'e'))
      )
      select asked, %s from pg_catalog.unnest((select ?::name[])) asked, lateral (
        select relkind::text, oid, false from pg_catalog.pg_class
        where relname = asked and oid >= 16384 and (relkind in ('v', 'f') or relrowsecurity)
        union all
        select 'function', oid, provolatile = 'v' from users_function where proname = asked
        union all
        select 'function', oid, true from pg_catalog.pg_proc
        where proname = asked and oid < 16384 and (proname ~ '_to_xml' or provolatile = 'v' and proname !~
          '^(random.*|clock_timestamp|timeofday|gen_random_uuid|uuidv[47]|currval|lastval|set_config|system|bernoulli'
          '|pg_sleep.*|pg_(stat_get|current|last|is|show|get)_.*|pg_.*_(size|status)|pg_blocking_pids)$')
        union all
        select 'domain', t.oid, true from pg_catalog.pg_type t
        where typname = asked and t.oid >= 16384 and typtype = 'd' and (typbasetype >= 16384 or exists (
          select from pg_catalog.pg_constraint c, pg_catalog.pg_depend d
          where contypid = t.oid and d.classid = 'pg_catalog.pg_constraint'::regclass and d.objid = c.oid
            and d.refclassid = 'pg_catalog.pg_proc'::regclass))
        union all
        select 'function', f.oid, provolatile = 'v' from (
          select oprcode::oid from pg_catalog.pg_operator where oid >= 16384
          union all select castfunc from pg_catalog.pg_cast where oid >= 16384) used(function),
          lateral (select * from users_function where oid = function offset 0) f
        where not exists (select from pg_catalog.pg_depend
          where classid = 'pg_catalog.pg_proc'::regclass and objid = f.oid and deptype = 'e')
      ) found(kind, id, may_write)
      """;

  /** A function that is declared not to write is believed while the session has written nothing. */
  private static final String DEFINITION =
      """
      case when may_write or kind = 'f' then '%s'
        when kind = 'v' then pg_catalog.pg_get_viewdef(id)
        when kind <> 'function' then (select pg_catalog.concat('select 1, ', pg_catalog.string_agg(pg_catalog.pg_get_expr(polqual, id), ', '))
          from pg_catalog.pg_policy where polrelid = id)
        when exists (select from pg_catalog.pg_stat_get_activity(nullif(?, '')::int)
          where backend_xid is not null and pid::text = ?) then '%1$s'
        else '%s' end"""
          .formatted(UNKNOWN, HARMLESS);

  private final Connection connection;

  PostgresCatalog(Connection connection) {
    this.connection = connection;
  }

  @Override
  public Set<String> notOrdinary(Collection<String> names) throws SQLException {
    Set<String> found = Set.copyOf(ask(OBJECTS.formatted("''"), names, List.of(), 1));
    // PostgreSQL cuts a name to 63 bytes.
    return names.stream()
        .filter(
            name ->
                found.contains(name)
                    || (name.length() > 15
                        && found.stream()
                            .anyMatch(cut -> cut.length() > 15 && name.startsWith(cut))))
        .collect(Collectors.toSet());
  }

  @Override
  public List<String> definitions(Collection<String> names, String sessionId) throws SQLException {
    return ask(OBJECTS.formatted(DEFINITION), names, List.of(sessionId, sessionId), 2);
  }

  private List<String> ask(String sql, Collection<String> names, List<String> first, int column)
      throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(sql)) {
      for (int i = 0; i < first.size(); i++) {
        query.setString(i + 1, first.get(i));
      }
      query.setObject(first.size() + 1, names.toArray(String[]::new));
      List<String> values = new ArrayList<>();
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          values.add(Objects.requireNonNullElse(rows.getString(column), UNKNOWN));
        }
      }
      return values;
    }
  }
}
