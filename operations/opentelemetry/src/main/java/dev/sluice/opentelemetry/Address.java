package dev.sluice.opentelemetry;

import static java.util.Map.entry;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a pool's URL says of its database. A part that it does not give plainly is empty, or 0.
 *
 * @param system the conventions' name for the product
 */
record Address(String system, String host, int port, String database) {
  private static final Map<String, String> SYSTEMS =
      Map.ofEntries(
          entry("postgresql", "postgresql"),
          entry("mariadb", "mariadb"),
          entry("mysql", "mysql"),
          entry("h2", "h2database"),
          entry("derby", "derby"),
          entry("hsqldb", "hsqldb"),
          entry("sqlite", "sqlite"),
          entry("oracle", "oracle.db"),
          entry("sqlserver", "microsoft.sql_server"),
          entry("db2", "ibm.db2"),
          entry("firebirdsql", "firebirdsql"),
          entry("trino", "trino"));

  private static final Pattern REMOTE =
      Pattern.compile("[\\w:@+-]*//(?<hosts>[^/]*)(?:/(?<database>[^:]*).*)?");
  private static final Pattern ONE_HOST =
      Pattern.compile("(?:(?<name>[\\w.-]+)|\\[(?<ip>[\\w:.%]+)])(?::(?<port>\\d{1,5}))?");
  private static final Pattern IN_MEMORY = Pattern.compile("\\w+:mem(?:ory)?:(?<database>.*)");

  /** Reads what {@code Database.address()} returns. */
  static Address parse(String address) {
    String scheme = address.replaceFirst("(?s):.*", "").toLowerCase(Locale.ROOT);
    String system = SYSTEMS.getOrDefault(scheme, "other_sql");
    Matcher remote = REMOTE.matcher(address);
    if (!remote.matches()) {
      Matcher inMemory = IN_MEMORY.matcher(address);
      return new Address(system, "", 0, inMemory.matches() ? part(inMemory, "database") : "");
    }
    // Of several hosts, only the driver knows which one answered.
    Matcher host = ONE_HOST.matcher(part(remote, "hosts"));
    return host.matches()
        ? new Address(
            system,
            part(host, "name") + part(host, "ip"),
            Integer.parseInt("0" + part(host, "port")),
            part(remote, "database"))
        : new Address(system, "", 0, part(remote, "database"));
  }

  private static String part(Matcher found, String group) {
    return Objects.requireNonNullElse(found.group(group), "");
  }
}
