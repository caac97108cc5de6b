package dev.sluice.internal.config;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the secrets in a pool's settings, and keeps them out of text and exceptions. */
public final class Secrets {
  private static final String SECRET_NAME = "[\\w.-]*(?:pass|pwd|secret|token|key)[\\w.-]*";
  private static final Pattern PARAMETER =
      Pattern.compile("(?i)" + SECRET_NAME + "\\s*=\\s*(?:\\{((?:[^}]|}})*)}|([^&;]*))");

  /** {@code //user:secret@host}, and Oracle's {@code :user/secret@host}. */
  private static final Pattern LOGIN =
      Pattern.compile("(?://[^:/@?;=]*:(?!\\d+[/?;])|:\\w+/(?!/))(.*)@");

  /** Hosts, ports and a database, up to a parameter. An {@code @} after that ends no login. */
  private static final Pattern PLAIN_ADDRESS =
      Pattern.compile(
          "([^/]*//(?:[\\w.,-]++|:\\d+(?=[,/?;])|\\[[^\\]/@]*])*+(?!:)(?:/[^@?;]*?)?)(?:[?;][\\w.-]+[=&;]|:[\\w.-]+=)");

  /** A secret this short also occurs inside innocent words, which stay readable. */
  private static final int SHORT = 6;

  private static final int MAX_CHAIN = 16;

  private final String url;
  private final List<String> values = new ArrayList<>();

  /** Collects the secrets of {@code settings}, and the password that one login uses. */
  public Secrets(Settings settings, String password) {
    url = settings.url();
    values.add(password);
    values.add(settings.password());
    settings
        .driverProperties()
        .forEach(
            (name, value) -> {
              if (isSecret(name) && !value.matches("(?i)true|false")) {
                values.add(value);
              }
            });
    for (Matcher found = PARAMETER.matcher(url); found.find(); ) {
      addEncoded(Objects.requireNonNullElse(found.group(1), found.group(2)));
    }
    String address = address(url);
    addLogin(address);
    // A parameter may be a URL itself, such as a proxy's.
    Pattern.compile("[&;]").splitAsStream(url.substring(address.length())).forEach(this::addLogin);
    values.removeIf(String::isBlank);
    values.sort(Comparator.comparingInt(String::length).reversed());
  }

  /** Returns whether a driver's property of this name may hold a secret. */
  public static boolean isSecret(String name) {
    return name.matches("(?i)" + SECRET_NAME);
  }

  /** Returns {@code url} without its {@code jdbc:}, its login and its parameters. */
  public static String label(String url) {
    String label = loginIn(url).replaceFirst(found -> found.group().startsWith("//") ? "//" : ":@");
    return label.replaceFirst("(?i)^jdbc:", "").replaceFirst("(?s)[?;].*", "").strip();
  }

  /** Returns whether the URL has a login before its host. */
  public static boolean hasLogin(String url) {
    return loginIn(url).find();
  }

  private static Matcher loginIn(String url) {
    return LOGIN.matcher(PARAMETER.matcher(address(url)).replaceAll(""));
  }

  /** Returns {@code url} without its parameters, where it is plain enough to tell them. */
  private static String address(String url) {
    Matcher plain = PLAIN_ADDRESS.matcher(url);
    return plain.lookingAt() ? plain.group(1) : url;
  }

  private void addLogin(String address) {
    Matcher login = LOGIN.matcher(address);
    if (login.find()) {
      addEncoded(login.group(1));
    }
  }

  private void addEncoded(String value) {
    values.add(value);
    if (!value.matches("(?s).*%(?!\\p{XDigit}{2}).*")) {
      values.add(URLDecoder.decode(value, StandardCharsets.UTF_8));
    }
  }

  /** Returns {@code text} with each secret replaced. */
  public String scrub(String text) {
    String clean = text.replace(url, "jdbc:" + label(url));
    for (String value : values) {
      String quoted = Pattern.quote(value);
      clean =
          clean.replaceAll(
              value.length() < SHORT ? "(?<!\\p{Alnum})" + quoted + "(?!\\p{Alnum})" : quoted,
              "***");
    }
    return clean;
  }

  /** Returns {@code failure} itself if nothing in it tells a secret, and else a clean copy. */
  public SQLException scrub(SQLException failure) {
    StringWriter printed = new StringWriter();
    for (SQLException e = failure; e != null; e = e.getNextException()) {
      e.printStackTrace(new PrintWriter(printed));
    }
    return scrub(printed.toString()).contentEquals(printed.getBuffer())
        ? failure
        : copy(failure, MAX_CHAIN);
  }

  private SQLException copy(Throwable failure, int depth) {
    SQLException copy =
        failure instanceof SQLException e
            ? new SQLException(
                scrub(String.valueOf(e.getMessage())), e.getSQLState(), e.getErrorCode())
            : new SQLException(scrub(failure.toString()));
    copy.setStackTrace(failure.getStackTrace());
    Throwable cause = failure.getCause();
    if (cause != null && depth > 0) {
      copy.initCause(copy(cause, depth - 1));
    }
    return copy;
  }
}
