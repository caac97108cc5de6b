package dev.sluice.internal.dialect;

import dev.sluice.internal.base.Credentials;
import dev.sluice.internal.base.DriverReflection;
import dev.sluice.internal.config.Secrets;
import dev.sluice.internal.config.Settings;
import dev.sluice.internal.config.TypedValues;
import java.lang.reflect.Method;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import org.jspecify.annotations.Nullable;

/** What one login tells its driver. */
public final class LoginRecipe {
  private final Product product;
  private final Properties properties = new Properties();

  /** The entries of {@code driverProperties}, which {@link #addDriverProperties} adds. */
  private final Map<String, String> typed;

  private final long timeoutMillis;
  private final String poolName;
  private String url;
  private boolean limitsSocket;

  /** Readies a login at {@code url}, which is the pool's own or else a caller's. */
  public LoginRecipe(
      Product product,
      String url,
      Settings settings,
      Credentials login,
      boolean isPools,
      long timeoutNanos)
      throws SQLException {
    this.product = product;
    // A driver may prefer the URL's login, which would give this caller another user's session.
    this.url = isPools ? url : url.replaceAll("(?i)(?<=[?&])(user|password)=[^&]*&?", "");
    timeoutMillis = Math.min(Integer.MAX_VALUE - 999, (timeoutNanos + 999_999) / 1_000_000);
    poolName = settings.name().replaceAll("[^\\w.:/@-]", "_").replaceFirst("(?<=.{63}).+", "");
    HarmfulOptions.check(url, settings);
    typed = settings.driverProperties();
    if (!login.user().isEmpty()) {
      properties.setProperty("user", login.user());
    }
    if (!login.password().isEmpty() || !isPools) {
      properties.setProperty("password", login.password());
    }
    if (!isPools) {
      refuseLoginBeforeHost("A login before the host cannot give way to the caller's own.");
    }
    product.prepare(this);
  }

  /**
   * Adds the admin's properties, which give way to the login, or throws if the driver would pass
   * over one.
   *
   * @param driver null if there are none, or if only a data source is known, whose setters then
   *     refuse a wrong name
   */
  public void addDriverProperties(@Nullable Driver driver) throws SQLException {
    if (driver == null) {
      TlsSwitches.check(url, typed);
      typed.forEach(properties::putIfAbsent);
    } else {
      DriverProperties.fit(url, typed, driver).forEach(properties::putIfAbsent);
    }
  }

  public void refuseLoginBeforeHost(String why) throws SQLException {
    if (Secrets.hasLogin(url)) {
      throw new SQLException(
          why + " Move it from url to the user and password properties.", "08001");
    }
  }

  /** For a driver that logs, whole, a URL that it cannot parse. */
  public void movePasswordOutOfUrl() throws SQLException {
    Matcher found = Pattern.compile("(?<=[?&])password=([^&]*)&?").matcher(url);
    if (found.find()) {
      try {
        properties.putIfAbsent(
            "password", URLDecoder.decode(found.group(1), StandardCharsets.UTF_8));
      } catch (IllegalArgumentException quotesThePassword) {
        throw new SQLException(
            "The password in url is not URL-encoded. Move it to the password property.", "08001");
      }
      url = found.replaceAll("");
    }
  }

  /** Returns how long the host may be silent, where 0 is no limit. */
  public long timeoutMillis() {
    return timeoutMillis;
  }

  public long timeoutSeconds() {
    return (timeoutMillis + 999) / 1000;
  }

  /** Returns the pool's name, in a form that any driver and database take. */
  public String poolName() {
    return poolName;
  }

  /** Returns whether the admin has written {@code word} anywhere for the driver. */
  public boolean mentions(String word) {
    return url.contains(word) || typed.values().toString().contains(word);
  }

  /** Sets a property unless the admin has, and returns whether it did. */
  public boolean offer(String name, Object value) {
    if (url.matches("(?is).*[?&;]" + Pattern.quote(name) + "\\s*=.*") || typed.containsKey(name)) {
      return false;
    }
    properties.setProperty(name, value.toString());
    return true;
  }

  /** Offers a timeout on the socket, which is for the login alone. */
  public void offerSocketTimeout(String name, long value) {
    limitsSocket = offer(name, value);
  }

  public String url() {
    return url;
  }

  public Properties properties() {
    return properties;
  }

  /** Returns whether the socket's timeout must be lifted after the login. */
  public boolean limitsSocket() {
    return limitsSocket;
  }

  /** Logs in through {@code source}. */
  public XAConnection connect(XADataSource source) throws SQLException {
    Map<String, String> rest = new TreeMap<>();
    properties.stringPropertyNames().forEach(name -> rest.put(name, properties.getProperty(name)));
    String user = rest.remove("user");
    String password = rest.remove("password");
    for (Map.Entry<String, String> property : product.xaProperties(url, rest).entrySet()) {
      set(source, property.getKey(), property.getValue());
    }
    if (user == null && password != null) {
      // Not in the URL, which a driver may log.
      set(source, "password", password);
    }
    return user == null
        ? source.getXAConnection()
        : source.getXAConnection(user, Objects.requireNonNullElse(password, ""));
  }

  private static void set(XADataSource source, String name, String value) throws SQLException {
    for (Method setter : source.getClass().getMethods()) {
      if (setter.getName().equalsIgnoreCase("set" + name) && setter.getParameterCount() == 1) {
        Object argument =
            switch (setter.getParameterTypes()[0].getSimpleName()) {
              case "String" -> value;
              case "int", "Integer" -> Integer.valueOf(value);
              case "boolean", "Boolean" ->
                  (TypedValues.isTrue(value) || TypedValues.isFalse(value))
                      ? TypedValues.isTrue(value)
                      : null;
              default -> null;
            };
        if (argument != null) {
          DriverReflection.invoke(setter, source, argument);
          return;
        }
      }
    }
    for (Method setter : source.getClass().getMethods()) {
      // Oracle's data source takes its driver's properties this way.
      if (setter.getName().equals("setConnectionProperty") && setter.getParameterCount() == 2) {
        DriverReflection.invoke(setter, source, name, value);
        return;
      }
    }
    throw new SQLException(
        "%s has no property %s that takes its value. Check xaDataSourceClass and driverProperties."
            .formatted(source.getClass().getName(), name),
        "08001");
  }
}
