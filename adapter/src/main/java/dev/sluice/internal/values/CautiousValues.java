package dev.sluice.internal.values;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Types;
import java.time.OffsetDateTime;

/** Values through a driver that Sluice does not know. */
public final class CautiousValues extends ValueMapping {
  /** A driver may drop the offset for a column without a zone, which is read in the JVM's. */
  @Override
  void bindOther(PreparedStatement statement, int index, Object value) throws SQLException {
    super.bindOther(
        statement,
        index,
        value instanceof OffsetDateTime moment && hasNoZone(statement, index)
            ? wallClockAt(moment, "Use a column with a time zone, or run the JVM in UTC.")
            : value);
  }

  @Override
  public boolean hasFixedTypes() {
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
