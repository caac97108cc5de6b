package dev.sluice.internal.dialect.postgres;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.base.Failures;
import dev.sluice.internal.dialect.BulkTable;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.values.CopyText;
import dev.sluice.internal.values.PostgresValues;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table that is filled by COPY. */
final class PostgresCopy extends BulkTable {
  /** Fewer rows go quicker as a batch, which takes one round trip where a COPY takes two. */
  private static final int FEWEST_ROWS = 32;

  private static final int BUFFER = 1 << 16;

  /**
   * Each column's name and type, and whether COPY acts on it as an insert would. It passes over a
   * table's rules and a column's GENERATED ALWAYS, and is refused on a view or under a policy.
   */
  private static final String COLUMNS =
      """
      select attname, coalesce(base.typname, t.typname), relkind in ('r', 'p') and not relhasrules \
      and not pg_catalog.row_security_active(c.oid) and attidentity <> 'a' \
      from pg_catalog.pg_class c join pg_catalog.pg_attribute on attrelid = c.oid \
      join pg_catalog.pg_type t on t.oid = atttypid left join pg_catalog.pg_type base on base.oid = t.typbasetype \
      where c.oid = ?::regclass and attnum > 0 and not attisdropped order by attnum""";

  private static final Pattern LINE = Pattern.compile("COPY [^,]+, \\D+(\\d+)");

  private final PostgresValues values;
  private final DriverReflection driver;
  private final List<List<String>> described;

  private PostgresCopy(PostgresValues values, DriverReflection driver, List<List<String>> rows) {
    super(rows.stream().map(row -> row.get(0)).toList());
    this.values = values;
    this.driver = driver;
    described = rows;
  }

  static PostgresCopy of(Dialect dialect, DriverReflection driver, String table)
      throws SQLException {
    return new PostgresCopy(
        (PostgresValues) dialect.values(), driver, dialect.rows(COLUMNS, List.of(table)));
  }

  @Override
  public boolean allowsCopy(int[] places) {
    return IntStream.of(places).allMatch(place -> described.get(place).get(2).startsWith("t"));
  }

  @Override
  public boolean canCopy(int[] places, List<@Nullable Object[]> rows) {
    if (rows.size() < FEWEST_ROWS || !allowsCopy(places)) {
      return false;
    }
    for (int i = 0; i < places.length; i++) {
      if (!CopyText.keepsAll(rows, i, described.get(places[i]).get(1))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public long copy(String target, List<@Nullable Object[]> rows) throws SQLException {
    values.readyZone();
    DriverReflection manager = driver.then("getCopyAPI");
    Method start = manager.method("copyIn", String.class);
    DriverReflection copy =
        new DriverReflection(
            DriverReflection.invoke(start, manager.target(), "copy " + target + " from stdin"),
            start.getReturnType());
    try {
      Method write = copy.method("writeToCopy", byte[].class, int.class, int.class);
      StringBuilder text = new StringBuilder(BUFFER + 1024);
      for (int row = 0; row < rows.size(); row++) {
        CopyText.appendRow(text, rows.get(row), values);
        if (text.length() >= BUFFER || row == rows.size() - 1) {
          byte[] bytes = text.toString().getBytes(StandardCharsets.UTF_8);
          DriverReflection.invoke(write, copy.target(), bytes, 0, bytes.length);
          text.setLength(0);
        }
      }
      return (Long) copy.call("endCopy");
    } finally {
      if ((Boolean) copy.call("isActive")) {
        // Every later call on the connection would wait for it.
        copy.call("cancelCopy");
      }
    }
  }

  @Override
  public int failedRow(SQLException failure) {
    Object where = PostgresDialect.serverSays(Failures.root(failure), "getWhere");
    Matcher line = LINE.matcher(String.valueOf(where));
    return line.find() ? Integer.parseInt(line.group(1)) - 1 : -1;
  }
}
