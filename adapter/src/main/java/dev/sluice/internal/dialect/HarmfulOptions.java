package dev.sluice.internal.dialect;

import dev.sluice.internal.config.Settings;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses the drivers' options under which a transaction would not be what its caller expects. */
final class HarmfulOptions {
  private static final String ON = "(=(true|yes|on|1)?)?(?![\\w=])";

  /** The pattern's first group is the option's name. */
  private record Option(String scheme, Pattern pattern, String harm) {
    Option(String scheme, String pattern, String harm) {
      this(scheme, Pattern.compile("(?i)" + pattern), harm);
    }
  }

  /** It is also looked for inside values and SQL, such as {@code sessionVariables}. */
  private static final Option NO_AUTO_COMMIT =
      new Option(
          "jdbc:",
          "(?<![a-z])(auto_?commit)(\\s*:?=\\s*|%3D|\\s+)['\"]?(false|off|no|0)\\b",
          "Sluice lends each connection in auto-commit mode, so a rollback would undo nothing. Call begin() or setAutoCommit(false) instead");

  private static final List<Option> ALL =
      List.of(
          NO_AUTO_COMMIT,
          new Option(
              "jdbc:mysql:",
              "[?&(,](autoReconnect|autoReconnectForPools|reconnectAtTxEnd)" + ON,
              "The driver would go on in a new session, without the transaction or the state of the old one. Sluice replaces lost connections itself"),
          new Option(
              "jdbc:mariadb:",
              "[?&](transactionReplay)" + ON,
              "It asks the driver to send a transaction's writes again. Use TxOptions.retrying() instead"),
          new Option(
              "jdbc:mariadb:",
              "[?&](pool)" + ON,
              "The driver's own pool would keep a session that Sluice closes in order to end it"),
          new Option(
              "jdbc:sqlite:",
              "[?&](journal_mode)=off\\b",
              "SQLite cannot roll back without a journal"));

  private HarmfulOptions() {}

  static void check(String url, Settings settings) throws SQLException {
    StringBuilder options = new StringBuilder(url);
    settings
        .driverProperties()
        .forEach((name, value) -> options.append('&').append(name + "=" + value));
    for (Option option : ALL) {
      if (url.startsWith(option.scheme)) {
        refuse(option, options, "url and driverProperties");
      }
    }
    refuse(NO_AUTO_COMMIT, settings.initSql(), "initSql");
  }

  private static void refuse(Option option, CharSequence text, String where) throws SQLException {
    Matcher found = option.pattern.matcher(text);
    if (found.find()) {
      throw new SQLException(
          "Remove the driver's property %s from %s. %s."
              .formatted(found.group(1), where, option.harm),
          "0A000");
    }
  }
}
