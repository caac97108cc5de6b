package dev.sluice.internal.values;

import dev.sluice.internal.values.SqlValue.Other;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Types;
import java.time.OffsetDateTime;

/** Values through a driver that Sluice does not know. */
public final class CautiousValues extends ValueMapping {
  /**
   * The driver's own classes are those that share the first two names of its connection's package.
   */
  public CautiousValues(Connection connection) {
    super(connection.getClass().getName().replaceFirst("^(\\w+\\.\\w+\\.).*", "$1"));
    addStructuredTypes();
    types.add(OffsetDateTime.class).binds(this::bindMoment);
    TypeTable.Reader byClass = otherColumns.value;
    // A driver may give several bits as one boolean.
    otherColumns.reads(
        (rows, at) -> {
          Object value = byClass.read(rows, at);
          return value instanceof Boolean && rows.getString(at).matches("[01]{2,}")
              ? new Other(rows.getString(at))
              : value;
        });
    otherColumns.owns(
        (rows, at) ->
            rows.getObject(at) instanceof java.sql.Array array
                ? array.getArray()
                : rows.getObject(at));
  }

  /** A driver may drop the offset for a column without a zone, which is read in the JVM's. */
  private void bindMoment(PreparedStatement statement, int index, OffsetDateTime moment)
      throws SQLException {
    statement.setObject(
        index,
        hasNoZone(statement, index)
            ? wallClockAt(moment, "Use a column with a time zone, or run the JVM in UTC.")
            : moment);
  }

  @Override
  boolean hasFixedTypes() {
    return false;
  }

  private static boolean hasNoZone(PreparedStatement statement, int index) throws SQLException {
    try {
      return statement.getParameterMetaData().getParameterType(index) == Types.TIMESTAMP;
    } catch (SQLFeatureNotSupportedException e) {
      return false;
    }
  }
}
