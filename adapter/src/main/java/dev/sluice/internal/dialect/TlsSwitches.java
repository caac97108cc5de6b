package dev.sluice.internal.dialect;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Each driver passes over another's way to ask for TLS, and would then log in without it. */
final class TlsSwitches {
  /** Finds a switch that is on, also behind a separator that is not the driver's. */
  private static final Pattern ASKS =
      Pattern.compile(
          "(?i)(?:^|[?&;,|:\\s])(ssl|ssl[-_]?mode|usessl|requiressl|encrypt)\\s*=(?!\\s*(false|no|off|0|disabled?)\\b)");

  /**
   * One driver's ways.
   *
   * @param usual the switch that its manual gives
   * @param heeded matches each {@code name=value} that it takes for a word on TLS
   * @param separator stands between the parameters of its URL
   */
  private record Switches(String usual, String heeded, String separator) {}

  private static final Map<String, Switches> BY_SCHEME =
      Map.of(
          "jdbc:postgresql:", new Switches("sslmode", "sslmode=.*|ssl(=(?i:true)?)?", "&"),
          "jdbc:mariadb:", new Switches("sslMode", "(?i:sslMode)=.*|useS(sl|SL)(=(true|1)?)?", "&"),
          "jdbc:mysql:", new Switches("sslMode", "\\s*(sslMode|useSSL|requireSSL)\\s*=.*", "&"),
          "jdbc:sqlserver:", new Switches("encrypt", "(?i)\\s*encrypt\\s*=.*", ";"));

  private TlsSwitches() {}

  /**
   * Throws if the URL or the properties ask for TLS only in words that the driver does not heed.
   */
  static void check(String url, Map<String, String> properties) throws SQLException {
    Switches own = BY_SCHEME.get(Product.schemeOf(url));
    if (own == null) {
      return;
    }
    String parameters = url.replaceFirst("^[^?;]*", "");
    List<String> entries =
        new ArrayList<>(List.of(parameters.replaceFirst("^\\?", "").split(own.separator)));
    properties.forEach((name, value) -> entries.add(name + "=" + value));
    Matcher asks = ASKS.matcher(String.join("&", entries));
    if (asks.find() && entries.stream().noneMatch(entry -> entry.matches(own.heeded))) {
      throw new SQLException(
          "This driver would ignore the property %s, as it stands in url or driverProperties. Use %s, in an entry of its own."
              .formatted(asks.group(1), own.usual),
          "0A000");
    }
  }
}
