package dev.sluice.internal.dialect;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A catalog that one query of INFORMATION_SCHEMA reads, as on MySQL, MariaDB and H2. */
public class InformationSchema implements Catalog {
  private final Dialect dialect;
  private final String query;

  /**
   * Takes a query for names and their definitions. In it {@code %s} stands for a view's definition,
   * and {@code :names} for the names.
   */
  public InformationSchema(Dialect dialect, String query) {
    this.dialect = dialect;
    this.query = query;
  }

  @Override
  public final Set<String> notOrdinary(Collection<String> names) throws SQLException {
    Set<String> found = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    ask("''", names).forEach(row -> found.add(row.get(0)));
    return names.stream().filter(found::contains).collect(Collectors.toSet());
  }

  @Override
  public final List<String> definitions(Collection<String> names, String sessionId)
      throws SQLException {
    return ask("VIEW_DEFINITION", names).stream()
        .map(row -> Objects.requireNonNullElse(row.get(1), ""))
        .map(definition -> definition.isEmpty() ? UNKNOWN : definition)
        .toList();
  }

  protected List<List<String>> ask(String definition, Collection<String> names)
      throws SQLException {
    String[] pieces = query.formatted(definition).split(":names", -1);
    List<String> arguments = new ArrayList<>();
    for (int i = 1; i < pieces.length; i++) {
      arguments.addAll(names);
    }
    String marks = String.join(", ", Collections.nCopies(names.size(), "?"));
    return dialect.rows(String.join(marks, pieces), arguments);
  }
}
