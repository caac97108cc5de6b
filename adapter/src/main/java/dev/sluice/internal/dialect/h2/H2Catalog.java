package dev.sluice.internal.dialect.h2;

import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.InformationSchema;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** H2's catalog. A name stands for all objects of that name, whatever their schema. */
final class H2Catalog extends InformationSchema {
  /** A synonym counts as a view of its table. The third column names a function's Java method. */
  private static final String QUERY =
      """
      select * from (
        select TABLE_NAME N, %s T, '' M from INFORMATION_SCHEMA.VIEWS
        union all select SYNONYM_NAME, 'table ' || quote_ident(SYNONYM_FOR), '' from INFORMATION_SCHEMA.SYNONYMS
        union all select EVENT_OBJECT_TABLE, '', '' from INFORMATION_SCHEMA.TRIGGERS where EVENT_MANIPULATION = 'SELECT'
        union all select ROUTINE_NAME, '', case when ROUTINE_DEFINITION not like '%%Connection%%' then 'source' else EXTERNAL_NAME end
          from INFORMATION_SCHEMA.ROUTINES
      ) where upper(N) in (:names)
      """;

  H2Catalog(Dialect dialect) {
    super(dialect, QUERY);
  }

  @Override
  protected List<List<String>> ask(String definition, Collection<String> names)
      throws SQLException {
    return super.ask(definition, names.stream().map(name -> name.toUpperCase(Locale.ROOT)).toList())
        .stream()
        .filter(row -> reachesSession(Objects.requireNonNullElse(row.get(2), "")))
        .toList();
  }

  /** A Java function gets the session only through a parameter of type {@link Connection}. */
  private static boolean reachesSession(String javaMethod) {
    Matcher method = Pattern.compile("([\\w.$]+)\\.(\\w+).*").matcher(javaMethod);
    if (!method.matches()) {
      return !javaMethod.equals("source");
    }
    try {
      // As H2 itself would find it.
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      List<Method> named =
          Stream.of(Class.forName(method.group(1), false, loader).getMethods())
              .filter(each -> each.getName().equals(method.group(2)))
              .toList();
      return named.isEmpty()
          || named.stream()
              .anyMatch(each -> List.of(each.getParameterTypes()).contains(Connection.class));
    } catch (ClassNotFoundException | LinkageError elsewhere) {
      return true;
    }
  }
}
