package dev.sluice.internal.sql;

import dev.sluice.internal.base.Deadline;
import dev.sluice.internal.base.PoolName;
import dev.sluice.internal.dialect.Quirk;
import dev.sluice.internal.sqltext.Placeholders;
import dev.sluice.internal.sqltext.Placeholders.Place;
import dev.sluice.internal.values.Mappers;
import dev.sluice.internal.values.Names;
import dev.sluice.internal.values.RowReader;
import java.lang.reflect.RecordComponent;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls a procedure, and makes a record from its OUT parameters. */
final class Procedures {
  private final String sql;
  private final @Nullable Object[] values;

  /** The places, counted from 0, that fill a component. */
  private final BitSet out = new BitSet();

  /** The component for each of those. */
  private final List<String> labels = new ArrayList<>();

  private Procedures(
      Placeholders text, List<String> components, @Nullable Object[] args, PoolName pool) {
    sql = text.withoutNames();
    List<Place> names = text.named();
    if (names.isEmpty()) {
      values = Arrays.copyOf(args, args.length + components.size(), Object[].class);
      out.set(args.length, values.length);
      labels.addAll(text.marks().size() == values.length ? components : List.of());
    } else {
      values = new Object[names.size()];
      for (int at = 0; at < values.length; at++) {
        String plain = Names.plain(names.get(at).name());
        components.stream().filter(each -> Names.plain(each).equals(plain)).forEach(labels::add);
        out.set(at, labels.size() > out.cardinality());
        if (!out.get(at) || Fields.has(args, names.get(at).name(), pool)) {
          values[at] = Fields.byName(args, names.subList(at, at + 1), pool)[0];
        }
      }
    }
    if (labels.size() != components.size() || !labels.containsAll(components)) {
      throw Arguments.refusal(
          pool,
          "each of the components %s needs one placeholder: its :name, or a ? after those of the arguments. Nothing was sent."
              .formatted(components));
    }
  }

  static <T extends Record> T call(
      ApiHandle connection,
      Deadline deadline,
      String sql,
      Class<T> type,
      @Nullable Object @Nullable [] args)
      throws SQLException {
    Procedures procedure =
        new Procedures(
            Placeholders.of(sql, connection.dialect().syntax()),
            Stream.of(type.getRecordComponents()).map(RecordComponent::getName).toList(),
            args == null ? new Object[1] : args,
            connection.borrow().name());
    if (connection.dialect().has(Quirk.GIVES_OUT_PARAMETERS_AS_ROW)) {
      Call call = Call.ofQuery(connection, deadline, procedure.sql, procedure.values);
      // The row has them in the procedure's order, which arguments given by name need not follow.
      boolean isInOrder = !sql.contains("=>") && !sql.contains(":=");
      return procedure.read(call, call.run(call::query), type, isInOrder);
    }
    Call call =
        Call.of(
            connection,
            deadline,
            procedure.sql,
            procedure.values,
            procedure.out,
            Connection::prepareCall);
    ResultSet row = call.runUnbound(driver -> procedure.run(call, (CallableStatement) driver));
    return procedure.read(call, row, type, true);
  }

  private ResultSet run(Call call, CallableStatement driver) throws SQLException {
    ParameterMetaData declared = driver.getParameterMetaData();
    // Some drivers describe the procedure's parameters, whatever the placeholders are.
    if (declared.getParameterCount() != values.length) {
      throw call.pool()
          .failure(
              "the procedure has %d parameters, and each needs a placeholder of its own. It was not called."
                  .formatted(declared.getParameterCount()),
              "07001");
    }
    BitSet outOnly = new BitSet();
    for (int at = 0; at < values.length; at++) {
      int mode = declared.getParameterMode(at + 1);
      if (out.get(at) && mode == ParameterMetaData.parameterModeIn) {
        throw call.pool()
            .failure(
                "parameter %d is no OUT parameter, so it cannot fill a component. The procedure was not called."
                    .formatted(at + 1),
                "07001");
      } else if (out.get(at)) {
        driver.registerOutParameter(at + 1, declared.getParameterType(at + 1));
      }
      outOnly.set(at, mode == ParameterMetaData.parameterModeOut);
    }
    call.connection().dialect().values().bind(driver, sql, call.args(), outOnly::get);
    // A driver may have the OUT parameters only after the last result.
    for (boolean isRows = driver.execute(); isRows || driver.getUpdateCount() != -1; ) {
      isRows = driver.getMoreResults();
    }
    return OutParameterRow.of(driver, declared, out.stream().map(at -> at + 1).toArray());
  }

  private <T> T read(Call call, ResultSet row, Class<T> type, boolean isInOrder)
      throws SQLException {
    return Queries.read(
        call,
        row,
        Deadline.NONE,
        cursor -> {
          if (!cursor.advance() || cursor.labels().length != labels.size()) {
            throw new RowReader.Mismatch(
                "%sthe procedure gave %s, for the components %s."
                    .formatted(cursor.prefix(), Arrays.toString(cursor.labels()), labels),
                null);
          } else if (isInOrder) {
            // Each column takes its component's name as its label.
            labels.toArray(cursor.labels());
          }
          return Mappers.of(type, cursor).map(cursor);
        });
  }
}
