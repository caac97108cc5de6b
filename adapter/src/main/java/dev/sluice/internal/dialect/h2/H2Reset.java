package dev.sluice.internal.dialect.h2;

import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.base.JdbcCall;
import dev.sluice.internal.dialect.Dialect;
import dev.sluice.internal.dialect.LoginContext;
import dev.sluice.internal.dialect.Mode;
import dev.sluice.internal.dialect.SessionReset;
import dev.sluice.internal.sqltext.Residue;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * H2's reset. H2 lists a session's variables and temporary tables, but not most of its settings, so
 * a session with a changed setting is closed. An embedded session also shows, with no query,
 * whether anything in it has changed. That takes private fields, as seen in 2.2 to 2.4.
 */
final class H2Reset extends SessionReset {
  /** The settings that a function or trigger could change without H2 counting that. */
  private static final List<String> SETTINGS =
      List.of("getLockTimeout", "getQueryTimeout", "isLazyQueryExecution", "getNonKeywords");

  /** The embedded session, or null over a network. */
  private final @Nullable DriverReflection session;

  private final List<Method> settings = new ArrayList<>();
  private @Nullable Method changes;
  private @Nullable Field sequenceValues;
  private @Nullable Field lastKey;
  private @Nullable Field random;
  private @Nullable Object noKey;
  private final List<@Nullable Object> settingsAtLogin = new ArrayList<>();
  private int changesWhenClean;
  private Set<List<String>> loginState = Set.of();
  private String loginSchema = "";

  H2Reset(Dialect dialect, @Nullable DriverReflection session) {
    super(dialect);
    this.session = session;
  }

  @Override
  public void initialize(LoginContext login, JdbcCall<Connection> anotherLogin)
      throws SQLException {
    loginState = Set.copyOf(state());
    loginSchema = dialect.connection.getSchema();
    if (session != null) {
      sequenceValues = session.privateField("currentValueFor");
      lastKey = session.privateField("lastIdentity");
      random = session.privateField("random");
      noKey = session.peek("lastIdentity");
      changes = session.method("getModificationId");
    }
    super.initialize(login, anotherLogin);
    writesLeaveState = state().stream().anyMatch(row -> row.get(0).startsWith("TABLE "));
    for (int i = 0; session != null && i < SETTINGS.size(); i++) {
      settings.add(session.method(SETTINGS.get(i)));
      settingsAtLogin.add(DriverReflection.invoke(settings.get(i), session.target()));
    }
    changesWhenClean = changes();
  }

  /** Spelled so that it works whatever the URL says of letter case and the schema's version. */
  private List<List<String>> state() throws SQLException {
    return dialect.rows("select * from INFORMATION_SCHEMA.SESSION_STATE");
  }

  private int changes() throws SQLException {
    return session == null || changes == null
        ? 0
        : (Integer) DriverReflection.invoke(changes, session.target());
  }

  private boolean hasLoginsSettings() throws SQLException {
    for (int i = 0; session != null && i < settings.size(); i++) {
      if (!Objects.equals(
          settingsAtLogin.get(i), DriverReflection.invoke(settings.get(i), session.target()))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public boolean forgetsKeys() {
    return sequenceValues != null && lastKey != null;
  }

  @Override
  public boolean isNeeded(Residue residue) throws SQLException {
    if (residue == Residue.NONE || session == null) {
      return residue != Residue.NONE;
    }
    return super.isNeeded(residue) || changes() != changesWhenClean || !hasLoginsSettings();
  }

  @Override
  public void borrowerLeft() throws SQLException {
    set(sequenceValues, null);
    set(lastKey, noKey);
    set(random, null);
  }

  private void set(@Nullable Field field, @Nullable Object value) throws SQLException {
    try {
      if (field != null && session != null) {
        field.set(session.target(), value);
      }
    } catch (IllegalAccessException e) {
      throw new SQLException(e);
    }
  }

  @Override
  public boolean isPossible(Residue residue) throws SQLException {
    // Not in run(), whose own deadline may have lowered the lock timeout.
    return residue != Residue.SETTINGS && hasLoginsSettings();
  }

  @Override
  public void run(Residue residue, Mode mode) throws SQLException {
    Set<List<String>> missing = new HashSet<>(loginState);
    for (List<String> row : state()) {
      String key = row.get(0);
      boolean isTable = key.startsWith("TABLE ");
      if (!isTable && missing.remove(row)) {
        continue;
      }
      if (isTable) {
        dialect.execute(
            "drop table if exists " + quote(key.substring("TABLE ".length())) + " cascade");
      } else if (key.startsWith("@")) {
        dialect.execute("set @" + quote(key.substring(1)) + " = null");
      } else if (key.equals("SCHEMA")) {
        dialect.connection.setSchema(loginSchema);
      } else if (initSql.isEmpty() || missing.stream().noneMatch(own -> own.get(0).equals(key))) {
        throw new SQLException("H2 cannot reset " + key);
      }
    }
    // What the URL's INIT has made, as the SQL that makes it again.
    for (List<String> row : missing) {
      dialect.execute(row.get(1));
    }
    runInitSql();

    changesWhenClean = changes();
  }

  @Override
  public boolean hasValues() {
    return true;
  }

  @Override
  public void setValues(Map<String, String> values) throws SQLException {
    for (Map.Entry<String, String> each : values.entrySet()) {
      String name = each.getKey().contains(".") ? quote(each.getKey()) : each.getKey();
      dialect.execute("set @" + name + " = ?", List.of(each.getValue()));
    }
  }

  private static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }
}
