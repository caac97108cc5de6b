package dev.sluice.internal.sql;

import dev.sluice.DatabaseException;
import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.dialect.BulkTable;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.sqltext.SqlTraits;
import dev.sluice.internal.values.Names;
import java.lang.reflect.RecordComponent;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stores records in a table, each chunk in the quickest way that keeps its values. */
final class BulkInsert {
  /** The rows of one COPY or batch. Their bytes are limited too. */
  private static final int CHUNK_ROWS = 50_000;

  /** The values of one insert of several rows, which keeps its text in the statement cache. */
  private static final int INSERT_VALUES = 10_000;

  private final ApiHandle connection;

  private final BulkTable table;

  /** The table and its columns, as an insert or a COPY has them. */
  private final String target;

  /** The place of each component's column in the table. */
  private final int[] columns;

  private final Call insert;
  private final Batch<?> batch;
  private long stored;

  private BulkInsert(ApiHandle connection, Deadline deadline, String name, Class<?> type)
      throws SQLException {
    this.connection = connection;

    Dialect dialect = connection.dialect();
    table = connection.runAs(SqlTraits.READ, deadline, () -> dialect.describeTable(name));
    columns =
        Stream.of(type.getRecordComponents()).mapToInt(each -> columnOf(each, name)).toArray();
    target =
        IntStream.of(columns)
            .mapToObj(column -> dialect.syntax().quote(table.columns().get(column)))
            .collect(Collectors.joining(", ", name + " (", ")"));
    insert = Call.of(connection, deadline, insertOf(1), null);
    batch =
        new Batch<>(
            insert, null, count -> stored += count == Statement.SUCCESS_NO_INFO ? 1 : count);
  }

  static long run(
      ApiHandle connection, Deadline deadline, String table, Iterator<? extends Record> rows)
      throws SQLException {
    String name = table.strip();
    PoolName pool = connection.borrow().name();
    if (!connection.dialect().syntax().isQualifiedName(name)) {
      throw Arguments.refusal(
          pool, "bulkInsert takes the name of a table, such as shop.order_line, and no other SQL.");
    } else if (!rows.hasNext()) {
      return 0;
    }
    Values values = new Values(rows, pool);
    return AllOrNothing.run(
        connection,
        deadline,
        () -> new BulkInsert(connection, deadline, name, values.type).store(values));
  }

  /** The components of each record in turn. */
  private static final class Values implements Iterator<@Nullable Object[]> {
    final Class<?> type;
    private final Iterator<? extends Record> rows;
    private final PoolName pool;
    private @Nullable Record first;

    Values(Iterator<? extends Record> rows, PoolName pool) {
      this.rows = rows;
      this.pool = pool;
      first = Objects.requireNonNull(rows.next(), "row");
      type = first.getClass();
    }

    @Override
    public boolean hasNext() {
      return first != null || rows.hasNext();
    }

    @Override
    public @Nullable Object[] next() {
      Record row = first != null ? first : Objects.requireNonNull(rows.next(), "row");
      first = null;
      if (row.getClass() != type) {
        throw new DatabaseException(
            "%sbulkInsert takes records of one class, but got a %s after a %s."
                .formatted(pool.prefix(), row.getClass().getName(), type.getName()));
      }
      return Fields.inOrder(row);
    }
  }

  private int columnOf(RecordComponent component, String name) {
    List<String> all = table.columns();
    String plain = Names.plain(component.getName());
    int[] found =
        all.contains(component.getName())
            ? new int[] {all.indexOf(component.getName())}
            : IntStream.range(0, all.size())
                .filter(column -> Names.plain(all.get(column)).equals(plain))
                .toArray();
    if (found.length != 1) {
      throw new DatabaseException(
          "%s%s has %s column for the component \"%s\". Its columns are %s. Nothing was stored."
              .formatted(
                  connection.borrow().name().prefix(),
                  name,
                  found.length == 0 ? "no" : "more than one",
                  component.getName(),
                  all),
          "42703",
          null,
          false);
    }
    return found[0];
  }

  private String insertOf(int rows) {
    String marks = "(" + String.join(", ", Collections.nCopies(columns.length, "?")) + ")";
    return "insert into "
        + target
        + " values "
        + String.join(",", Collections.nCopies(rows, marks));
  }

  private long store(Iterator<@Nullable Object[]> rows) {
    boolean joinsRows = connection.dialect().insertsRowsTogether();
    int most =
        joinsRows && !table.allowsCopy(columns)
            ? Math.max(1, INSERT_VALUES / columns.length)
            : CHUNK_ROWS;
    while (rows.hasNext()) {
      List<@Nullable Object[]> chunk = batch.gather(rows, most);
      if (table.canCopy(columns, chunk)) {
        batch.send(chunk, this::copy);
      } else {
        batch.send(chunk, joinsRows ? this::insertTogether : batch::sendAsBatch);
      }
    }
    return stored;
  }

  private void copy(List<@Nullable Object[]> chunk) throws SQLException {
    try {
      stored += insert.runUnbound(unused -> table.copy(target, chunk));
    } catch (SQLException e) {
      batch.failedAt(table.failedRow(e));
      throw e;
    }
  }

  private void insertTogether(List<@Nullable Object[]> chunk) throws SQLException {
    @Nullable Object[] values = new Object[chunk.size() * columns.length];
    for (int row = 0; row < chunk.size(); row++) {
      System.arraycopy(chunk.get(row), 0, values, row * columns.length, columns.length);
    }
    try (Call all = insert.part(insertOf(chunk.size()), values)) {
      stored += Updates.run(all);
    }
  }
}
