package dev.sluice.internal.values;

import dev.sluice.internal.base.DriverReflection;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps a plan on the server from changing an argument that pgjdbc sends as text with no type, as
 * it does a {@code Timestamp}. The server gives such a parameter the type of its column, and the
 * plan keeps that type after the column has got another. A plan from the days of a {@code date}
 * column would cut the time off each value for a {@code timestamptz}, with no error.
 *
 * <p>So a plan is used again only if its types keep the whole of each untyped value. Otherwise the
 * statement is parsed anew, which takes no extra round trip. Only private fields show a plan's
 * types, as seen in 42.7.
 */
final class PostgresPlans {
  private static final int DATE = 1082;
  private static final int TIMESTAMP = 1114;
  private static final int TIMESTAMPTZ = 1184;
  private static final int FIRST_USER_TYPE = 16_384;

  /** Text, JSON, and the arrays whose elements are either exact or refused. */
  private static final Set<Integer> NEVER_CUT =
      Set.of(25, 1043, 114, 3802, 1009, 1015, 199, 3807, 1000, 1001, 1005, 1007, 1016, 1231, 2951);

  /** An enum's label, or an array of them. */
  private static final Pattern LABELS = Pattern.compile("[{\"\\f]*(\\p{Alpha}[\\w\",]*)?}?");

  /** What the driver sends for a {@code Timestamp} or a {@code Date}. */
  private static final Pattern MOMENT =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d) (\\d\\d:[\\d:.]+)?([+-][\\d:]+)");

  private final ValueMapping session;
  private final Class<?> statementType;
  private final Field cachedQuery;
  private final Field query;
  private final Field parameters;
  private final Field subqueries;
  private final Field sublists;
  private final Field rewritten;
  private final Field untyped;
  private final Field planTypes;
  private final Field sentTypes;
  private final Field values;
  private final Method drop;

  /** Throws for a version of the driver that has other fields. */
  PostgresPlans(ValueMapping session, ClassLoader driver) throws ReflectiveOperationException {
    this.session = session;
    cachedQuery = field(driver, "jdbc.PgPreparedStatement", "preparedQuery");
    parameters = field(driver, "jdbc.PgPreparedStatement", "preparedParameters");
    query = field(driver, "core.CachedQuery", "query");
    subqueries = field(driver, "core.v3.CompositeQuery", "subqueries");
    sublists = field(driver, "core.v3.CompositeParameterList", "subparams");
    rewritten = field(driver, "core.v3.BatchedQuery", "blocks");
    untyped = field(driver, "core.v3.SimpleQuery", "unspecifiedParams");
    planTypes = field(driver, "core.v3.SimpleQuery", "preparedTypes");
    sentTypes = field(driver, "core.v3.SimpleParameterList", "paramTypes");
    values = field(driver, "core.v3.SimpleParameterList", "paramValues");
    statementType = cachedQuery.getDeclaringClass();
    drop = query.getType().getMethod("close");
  }

  private static Field field(ClassLoader driver, String owner, String name)
      throws ReflectiveOperationException {
    Field field = Class.forName("org.postgresql." + owner, false, driver).getDeclaredField(name);
    if (!field.trySetAccessible()) {
      throw new IllegalAccessException(field.toString());
    }
    return field;
  }

  /** Drops each plan of the statement that could change the arguments that are now bound. */
  void check(PreparedStatement statement) throws SQLException {
    Object own = statementType.isInstance(statement) ? statement : statement.unwrap(statementType);
    try {
      check(query.get(cachedQuery.get(own)), parameters.get(own));
    } catch (IllegalAccessException e) {
      throw new SQLException(e);
    }
  }

  private void check(Object plan, Object list) throws IllegalAccessException, SQLException {
    if (subqueries.getDeclaringClass().isInstance(plan)) {
      Object[] plans = (Object[]) subqueries.get(plan);
      for (int i = 0; i < plans.length; i++) {
        check(plans[i], ((Object[]) sublists.get(list))[i]);
      }
      return;
    }
    // With reWriteBatchedInserts there is one more plan for each size of batch.
    if (rewritten.getDeclaringClass().isInstance(plan)
        && rewritten.get(plan) instanceof Object[] others) {
      for (Object other : others) {
        if (other != null) {
          check(other, list);
        }
      }
    }
    if (untyped.get(plan) instanceof BitSet guessed && !guessed.isEmpty()) {
      int[] planned = (int[]) planTypes.get(plan);
      int[] sent = (int[]) sentTypes.get(list);
      Object[] bound = (Object[]) values.get(list);
      for (int i = 0; i < sent.length; i++) {
        if (sent[i] == 0 && bound[i] instanceof String text && !keeps(planned[i], text)) {
          DriverReflection.invoke(drop, plan);
          return;
        }
      }
    }
  }

  /** Returns whether a parameter of that type passes all of {@code text} on to any other type. */
  private boolean keeps(int type, String text) throws SQLException {
    if (type != DATE && type != TIMESTAMP && type != TIMESTAMPTZ) {
      return type >= FIRST_USER_TYPE ? LABELS.matcher(text).matches() : NEVER_CUT.contains(type);
    }
    session.readyZone();
    ZoneRules zone = session.zone();
    Matcher moment = MOMENT.matcher(text);
    if (zone == null || !moment.matches() || (type == DATE && moment.group(2) != null)) {
      return false;
    }
    // A cast between these types goes by the session's zone, and not by the offset in the text.
    try {
      LocalTime time = moment.group(2) == null ? LocalTime.MIN : LocalTime.parse(moment.group(2));
      return zone.getValidOffsets(LocalDate.parse(moment.group(1)).atTime(time))
          .equals(List.of(ZoneOffset.of(moment.group(3))));
    } catch (DateTimeException e) {
      return false;
    }
  }
}
