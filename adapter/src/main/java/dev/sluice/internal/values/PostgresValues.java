package dev.sluice.internal.values;

import dev.sluice.internal.base.Vendor;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Values through pgjdbc. */
public final class PostgresValues extends ValueMapping {
  /** POSIX counts its hours westwards. */
  private static final Pattern POSIX_ZONE =
      Pattern.compile("(?:<[^>]*>|[A-Za-z]*)([+-]?)(\\d{1,2})(?::(\\d\\d))?");

  private final SessionQuery session;
  private final @Nullable Object driver;
  private final @Nullable Method parameterStatus;
  private final @Nullable PostgresPlans plans;
  private String zoneName = "";

  public PostgresValues(SessionQuery session, Connection connection) throws SQLException {
    this.session = session;
    Vendor own = Vendor.of(connection, "org.postgresql.core.BaseConnection");
    driver = own == null ? null : own.target();
    parameterStatus = own == null ? null : own.method("getParameterStatus", String.class);
    plans = own == null ? null : plansOf(own);
  }

  private @Nullable PostgresPlans plansOf(Vendor driver) throws SQLException {
    try {
      return new PostgresPlans(this, driver.type().getClassLoader());
    } catch (ReflectiveOperationException anotherVersion) {
      // Plans that cannot be checked are not kept.
      Vendor.invoke(driver.method("setPrepareThreshold", int.class), driver.target(), 0);
      return null;
    }
  }

  @Override
  public void bound(PreparedStatement statement) throws SQLException {
    if (plans != null) {
      plans.check(statement);
    }
  }

  private @Nullable String reportedZone() throws SQLException {
    return driver == null || parameterStatus == null
        ? null
        : (String) Vendor.invoke(parameterStatus, driver, "TimeZone");
  }

  /** The server tells the driver of each change. */
  @Override
  public void readyZone() throws SQLException {
    String reported = reportedZone();
    if (reported != null && !reported.equals(zoneName)) {
      forgetZone();
    }
    super.readyZone();
  }

  @Override
  public Runnable saveZone() {
    return this::forgetZone;
  }

  @Override
  @Nullable ZoneRules askZone() throws SQLException {
    String reported = reportedZone();
    zoneName = reported != null ? reported : session.strings("show timezone").get(0);
    Matcher posix = POSIX_ZONE.matcher(zoneName);
    if (posix.matches()) {
      int minutes =
          60 * Integer.parseInt(posix.group(2))
              + Integer.parseInt(Objects.requireNonNullElse(posix.group(3), "0"));
      return minutes > 18 * 60
          ? null
          : ZoneOffset.ofTotalSeconds((posix.group(1).equals("-") ? 60 : -60) * minutes).getRules();
    }
    try {
      return ZoneId.of(zoneName).getRules();
    } catch (DateTimeException unknownToJava) {
      return null;
    }
  }

  /** The driver leaves the type of a NULL date or time to the server, unless it is named. */
  @Override
  void bindNull(PreparedStatement statement, int index, int type) throws SQLException {
    String name =
        switch (type) {
          case Types.TIMESTAMP -> "timestamp";
          case Types.TIMESTAMP_WITH_TIMEZONE -> "timestamptz";
          case Types.TIME -> "time";
          case Types.TIME_WITH_TIMEZONE -> "timetz";
          default -> null;
        };
    statement.setNull(index, type, name);
  }

  /** An untyped value fits a text column and an enum type alike. */
  @Override
  void bindEnum(PreparedStatement statement, int index, String name) throws SQLException {
    statement.setObject(index, name, Types.OTHER);
  }

  /** Only the type's name tells. */
  @Override
  boolean hasZone(ResultSet rows, int column) throws SQLException {
    return rows.getMetaData().getColumnTypeName(column).endsWith("tz");
  }
}
