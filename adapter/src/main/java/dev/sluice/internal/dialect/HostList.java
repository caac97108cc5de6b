package dev.sluice.internal.dialect;

import dev.sluice.internal.config.Secrets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The hosts of a URL, for Sluice to try one by one.
 *
 * @param urls one for each host. They may hold secrets
 * @param isBalanced whether logins take turns over them
 * @param isDriverUnfit whether the driver must not be left to choose, even with no {@code
 *     deadHostTimeout}
 */
public record HostList(
    List<String> urls, Wanted wanted, boolean isBalanced, boolean isDriverUnfit) {
  /** The kind of host that the pool is for. */
  public enum Wanted {
    /** One that takes writes, unless none ever has. */
    PRIMARY,
    PRIMARY_IF_ANY,
    STANDBY_IF_ANY
  }

  private static final Pattern POSTGRES = Pattern.compile("(?s)(jdbc:postgresql://)([^/?]+)(.*)");

  private static final Pattern MYSQL =
      Pattern.compile(
          "(?s)(jdbc:(?:mariadb|mysql):)(?:([\\w-]+):)?//((?:[^/?(]|\\([^)]*\\))++)(.*)");

  /** An entry of a list, where a comma in parentheses ends none. */
  private static final Pattern HOST = Pattern.compile("(?:[^,(]|\\([^)]*\\))++");

  static HostList only(String url) {
    return new HostList(List.of(url), Wanted.PRIMARY, false, false);
  }

  /** Where it must find the primary, the driver reports a full one as none at all. */
  public static HostList ofPostgres(String url, Map<String, String> properties) {
    Matcher parts = POSTGRES.matcher(url);
    if (!parts.matches()) {
      return only(url);
    }
    String type = setting("targetServerType", url, properties);
    List<String> urls =
        hosts(parts.group(2)).map(host -> parts.group(1) + host + parts.group(3)).toList();
    return new HostList(
        urls,
        type.matches(".*(secondary|slave)")
            ? Wanted.STANDBY_IF_ANY
            : type.equals("preferprimary") ? Wanted.PRIMARY_IF_ANY : Wanted.PRIMARY,
        setting("loadBalanceHosts", url, properties).equals("true"),
        urls.size() > 1 && type.matches("primary|master"));
  }

  /**
   * In each of its failover modes, MariaDB's driver sends a statement again on a new connection if
   * the answer to it was lost. Replicas are left out, since they may lag.
   */
  public static HostList ofMySql(String url, Map<String, String> properties) {
    Matcher parts = MYSQL.matcher(url);
    // MySQL's driver also takes a sublist of hosts under one login.
    if (!parts.matches() || parts.group(3).matches("(?s).*\\[[^]]*,.*")) {
      return only(url);
    }
    String mode = Objects.requireNonNullElse(parts.group(2), "none").toLowerCase(Locale.ROOT);
    List<String> all = hosts(parts.group(3)).toList();
    List<String> primaries =
        IntStream.range(0, all.size())
            .filter(
                at ->
                    all.get(at).matches("(?is).*type\\s*=.*")
                        ? all.get(at).matches("(?is).*type\\s*=\\s*(primary|master|source).*")
                        : at == 0 || !mode.equals("replication"))
            .mapToObj(all::get)
            .toList();
    return new HostList(
        (primaries.isEmpty() ? all : primaries)
            .stream().map(host -> parts.group(1) + "//" + host + parts.group(4)).toList(),
        Wanted.PRIMARY,
        mode.matches("load-?balance|failover"),
        !mode.equals("none")
            && (url.startsWith("jdbc:mariadb:")
                || properties.containsKey("permitMysqlScheme")
                || url.contains("permitMysqlScheme")));
  }

  /** Returns one of the {@link #urls}, such that the driver logs in whatever the host's role is. */
  public static String inAnyRole(String url) {
    return POSTGRES.matcher(url).matches()
        ? url + (url.contains("?") ? "&" : "?") + "targetServerType=any"
        : url;
  }

  private static Stream<String> hosts(String list) {
    return HOST.matcher(list).results().map(host -> host.group().strip());
  }

  /** Returns it in lower case, or the empty string. */
  private static String setting(String name, String url, Map<String, String> properties) {
    Matcher inUrl = Pattern.compile("[?&]" + name + "=([^&]*)").matcher(url);
    return (inUrl.find() ? inUrl.group(1) : properties.getOrDefault(name, ""))
        .toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return urls.stream().map(Secrets::label).toList().toString();
  }
}
