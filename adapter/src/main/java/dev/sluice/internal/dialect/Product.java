package dev.sluice.internal.dialect;

import dev.sluice.internal.base.Failures;
import dev.sluice.internal.connection.Dialects;
import dev.sluice.internal.values.ZoneCache;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * A database and its driver, with what must be known of them before there is a connection. This
 * class suits any driver. Each dialect has one of its own, which {@link Dialects} lists.
 */
public class Product {
  /** Makes a connection's dialect. */
  public interface Factory {
    Dialect create(Connection connection, ZoneCache zones) throws SQLException;
  }

  public final String scheme;
  public final Factory factory;
  private final String name;
  private final String xaDataSourceClass;

  /**
   * Describes one.
   *
   * @param scheme how its URLs begin
   * @param name how its metadata's product name begins
   * @param xaDataSourceClass empty if there is none
   */
  public Product(String scheme, String name, String xaDataSourceClass, Factory factory) {
    this.scheme = scheme;
    this.name = name;
    this.xaDataSourceClass = xaDataSourceClass;
    this.factory = factory;
  }

  /** Returns the start of a URL that names its driver, such as {@code jdbc:h2:}. */
  static String schemeOf(String url) {
    return url.substring(0, url.indexOf(':', "jdbc:".length()) + 1);
  }

  public boolean isBehind(DatabaseMetaData metaData) throws SQLException {
    return String.valueOf(metaData.getDatabaseProductName()).startsWith(name);
  }

  /** Adds to a login what this driver needs, or refuses it. */
  protected void prepare(LoginRecipe login) throws SQLException {}

  /** Returns whether {@code e} refuses a login only because there are too many connections. */
  public boolean isFull(SQLException e) {
    return Failures.hasState(e, "53300");
  }

  /** Returns whether {@code e} refuses the user or password, with no SQLState that says so. */
  public boolean isWrongLogin(SQLException e) {
    return false;
  }

  /**
   * Returns whether {@code e} refuses a login because the database is starting or stopping, or
   * because the link to it failed. Class 08 as a whole will not do: some drivers report a wrong
   * password so.
   */
  public boolean isDown(SQLException e) {
    return Failures.hasState(e, "08S01");
  }

  /** Splits a URL that names several hosts. */
  public HostList hosts(String url, Map<String, String> driverProperties) {
    return HostList.only(url);
  }

  /** Returns false where an interrupt would harm an embedded database. */
  public boolean mayInterrupt(String url) {
    return true;
  }

  /** Returns whether the database ends with this JVM, so that a crash leaves nothing to mend. */
  public boolean endsWithThisJvm(String url) {
    return url.matches("(?is)jdbc:(h2:mem|derby:memory|hsqldb:mem):.*");
  }

  /** Returns the driver's XA data source for {@code url}, or the empty string if none is known. */
  public String xaDataSourceClass(String url) {
    return xaDataSourceClass;
  }

  /** Returns the properties to give that data source, by the names of its setters. */
  protected Map<String, String> xaProperties(String url, Map<String, String> driverProperties) {
    Map<String, String> properties = new LinkedHashMap<>(Map.of("url", url));
    properties.putAll(driverProperties);
    return properties;
  }

  /** Returns the one property {@code url}, with the others as its query. */
  protected static Map<String, String> asQuery(
      String url, Map<String, String> properties, UnaryOperator<String> encode) {
    StringBuilder full = new StringBuilder(url);
    properties.forEach(
        (name, value) -> {
          if (full.indexOf("?") < 0) {
            full.append('?');
          } else if ("?&".indexOf(full.charAt(full.length() - 1)) < 0) {
            full.append('&');
          }
          full.append(name).append('=').append(encode.apply(value));
        });
    return Map.of("url", full.toString());
  }

  /**
   * Returns the URL for all of a pool's logins. It differs where {@code typed} would give each
   * connection an in-memory database of its own.
   */
  public String shared(String typed) {
    return typed;
  }
}
