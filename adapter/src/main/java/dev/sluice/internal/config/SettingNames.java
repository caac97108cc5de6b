package dev.sluice.internal.config;

import dev.sluice.DatabaseException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The names of the settings, and what an admin meant by any other. */
public final class SettingNames {
  private static final List<String> ALL =
      Stream.of(Setting.values()).map(Setting::toString).toList();

  /** What other pools and the drivers' data sources call the same things. */
  private static final Map<String, String> ELSEWHERE =
      Map.ofEntries(
          Map.entry("url", "jdbcurl|connectionurl|servername|portnumber|databasename|host|port"),
          Map.entry("user", "username"),
          Map.entry("driverClass", "driverclassname|driver"),
          Map.entry("name", "poolname"),
          Map.entry("maxOpenConns", "max(imum)?(poolsize|size|total|active|connections)"),
          Map.entry("minIdleConns", "min(imum)?(idle|poolsize|size)|steadypoolsize"),
          Map.entry("maxWait", "connectiontimeout"),
          Map.entry("connMaxIdleTime", "idletimeout|maxidletime"),
          Map.entry("connMaxLifetime", "maxlifetime"),
          Map.entry("initSql", "connectioninitsql"),
          Map.entry("leakWarningTime", "leakdetectionthreshold|leaktimeout"));

  private SettingNames() {}

  /**
   * Returns the settings under their own spelling, whatever their letter case.
   *
   * @throws DatabaseException if one is unknown, or is given twice with different values
   */
  public static Map<String, String> resolve(Map<String, String> given) {
    Map<String, String> resolved = new HashMap<>();
    given.forEach(
        (name, value) -> {
          String own = find(name);
          String earlier = value == null ? null : resolved.put(own, value);
          if (earlier != null && !earlier.equals(value)) {
            throw new DatabaseException(
                "The Sluice property "
                    + own
                    + " is set twice, in different letter case. Remove one.");
          }
        });
    return resolved;
  }

  /** Throws as {@link #resolve} does if one of them is unknown. */
  public static void check(Collection<String> names) {
    names.forEach(SettingNames::find);
  }

  /** Returns a setting's own spelling, or throws if there is no such setting. */
  public static String find(String typed) {
    String name = typed.strip();
    return ALL.stream()
        .filter(name::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () -> new DatabaseException("Sluice has no property " + name + ". " + advice(name)));
  }

  private static String advice(String name) {
    String plain = Spelling.plain(name);
    for (Map.Entry<String, String> known : ELSEWHERE.entrySet()) {
      if (plain.matches(known.getValue())) {
        return "Use " + known.getKey() + ".";
      }
    }
    String nearest = Spelling.nearest(name, ALL);
    return Spelling.distance(name, nearest)
            <= Math.max(nearest.length() > 4 ? 2 : 1, nearest.length() / 3)
        ? "Did you mean " + nearest + "?"
        : "If it is the driver's, put it into driverProperties, as in driverProperties=%s=... The nearest of Sluice's own is %s."
            .formatted(name, nearest);
  }
}
