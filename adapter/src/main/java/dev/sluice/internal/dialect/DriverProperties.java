package dev.sluice.internal.dialect;

import dev.sluice.internal.config.Secrets;
import dev.sluice.internal.config.Spelling;
import dev.sluice.internal.config.TypedValues;
import java.sql.Driver;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fits {@code driverProperties} to one driver, or refuses them. Most drivers pass over a name that
 * they do not know, and so an entry that asks for TLS or a schema could do nothing in silence.
 */
final class DriverProperties {
  /**
   * What each of these drivers reads, by its source or its manual, and does not list in {@code
   * getPropertyInfo}. With them its names are all known. Those of any other driver are not.
   */
  private static final Map<String, String> UNLISTED =
      Map.of(
          "jdbc:postgresql:",
          "user password",
          "jdbc:mariadb:",
          """
          useSsl trustServerCertificate disableSslHostnameVerification permitMysqlScheme cacheCodecs \
          clientCertificateKeyStoreUrl clientCertificateKeyStorePassword clientCertificateKeyStoreType \
          trustCertificateKeyStoreUrl trustCertificateKeyStorePassword trustCertificateKeyStoreType \
          nullCatalogMeansCurrent databaseTerm forceTransactionEnd canUseServerTimeout password2 password3 \
          getImportedKeysUsingIs getExportedKeysUsingIs importedKeysWithConstraintNames \
          resultSetMetaDataUnsignedCompatibility deniedListTimeout waitReconnectTimeout \
          enableBulkUnitResult extendedTypeInfo deprecateEof enableSkipMeta disableSessionTracking interactiveClient\
          """,
          "jdbc:mysql:",
          """
          serverTimezone cacheDefaultTimezone nullCatalogMeansCurrent parseInfoCacheFactory \
          enabledSSLCipherSuites enabledTLSProtocols haEnableJMX haLoadBalanceStrategy protocol path \
          namedPipePath type address priority idTokenFile\
          """,
          "jdbc:sqlserver:",
          "database userName server domainName port accessToken",
          "jdbc:sqlite:",
          "user",
          "jdbc:derby:",
          """
          user password databaseName create createFrom restoreFrom rollForwardRecoveryFrom upgrade \
          shutdown deregister drop territory collation logDevice dataEncryption decryptDatabase \
          bootPassword newBootPassword encryptionProvider encryptionAlgorithm encryptionKeyLength \
          encryptionKey newEncryptionKey startMaster stopMaster startSlave stopSlave slaveHost slavePort \
          failover securityMechanism retrieveMessageText ssl traceFile traceDirectory traceFileAppend traceLevel\
          """);

  /** An option that names a plug-in, which may read properties of its own. */
  private static final Pattern PLUG_IN =
      Pattern.compile(
          "(?i)(factory|class(name)?|plugins?|interceptors|transform|callback|verifier|handler|credentialType|tlsSocketType)=(?!org\\.postgresql\\.)");

  private final String url;
  private final Map<String, String> typed;
  private final Set<String> names = new TreeSet<>();

  /** The properties that are true or false, of which some drivers take "yes" for false. */
  private final Set<String> flags = new TreeSet<>(List.of("ssl", "useSsl"));

  private final boolean knowsAllNames;

  private DriverProperties(String url, Map<String, String> typed, Driver driver) {
    this.url = url;
    this.typed = typed;
    for (DriverPropertyInfo property : listedBy(driver, url)) {
      names.add(property.name);
      if (property.choices == null && String.valueOf(property.value).matches("true|false")) {
        flags.add(property.name);
      }
    }
    String scheme = Product.schemeOf(url);
    String unlisted = UNLISTED.get(scheme);
    boolean isDerby = scheme.equals("jdbc:derby:");
    if (unlisted == null || isDerby) {
      flags.clear();
    }
    // Derby lists only what the login still lacks. Any other that lists nothing cannot read the
    // URL.
    boolean hasList = unlisted != null && (isDerby || !names.isEmpty());
    if (unlisted != null && hasList) {
      names.addAll(List.of(unlisted.split(" ")));
    }
    knowsAllNames = hasList && !PLUG_IN.matcher(url + " " + typed).find();
  }

  private static List<DriverPropertyInfo> listedBy(Driver driver, String url) {
    try {
      return List.of(driver.getPropertyInfo(url, new Properties()));
    } catch (SQLException | RuntimeException hasNoList) {
      return List.of();
    }
  }

  /** Returns the entries as the driver spells them. */
  static Map<String, String> fit(String url, Map<String, String> typed, Driver driver)
      throws SQLException {
    return new DriverProperties(url, typed, driver).fit();
  }

  private Map<String, String> fit() throws SQLException {
    Map<String, String> fitted = new TreeMap<>();
    for (Map.Entry<String, String> entry : typed.entrySet()) {
      String name = spelling(entry.getKey()).orElse(entry.getKey());
      checkIsOneEntry(name, entry.getValue());
      fitted.put(name, value(name, entry.getValue()));
    }
    TlsSwitches.check(url, fitted);
    for (Map.Entry<String, String> entry : fitted.entrySet()) {
      checkName(entry.getKey());
      checkUrlAgrees(entry.getKey(), entry.getValue());
    }
    return fitted;
  }

  private Optional<String> spelling(String name) {
    return names.contains(name)
        ? Optional.of(name)
        : names.stream().filter(name::equalsIgnoreCase).findFirst();
  }

  /** Returns the name that this one is at most a slip or two away from. */
  private Optional<String> near(String name) {
    return names.stream()
        .filter(each -> Spelling.distance(name, each) <= Math.min(2, each.length() / 5))
        .findAny();
  }

  /** Looks for a further entry inside a value that may itself have an = in it. */
  private void checkIsOneEntry(String name, String value) throws SQLException {
    // In SQL or a command line, a space before a name is no separator.
    String separator = Secrets.isSecret(name) ? "[,&|:\\s]" : "[,&|:]\\s*+";
    // SQL's variables have names like a driver's, such as sql_mode, and autocommit is both.
    boolean isSql = name.matches("(?i)sessionVariables|init|.*sql");
    Matcher further =
        Pattern.compile(separator + "(?!autocommit)([\\w.$-]++)\\s*+=").matcher(value);
    while (further.find()) {
      if ((isSql ? spelling(further.group(1)) : near(further.group(1))).isPresent()) {
        throw refusal(
            "The value of %s in driverProperties seems to hold a further property. Separate entries with ; or line breaks. If it is one value, move it to url."
                .formatted(name));
      }
    }
  }

  private String value(String name, String value) throws SQLException {
    if (!flags.contains(name) || !names.contains(name) || value.isEmpty()) {
      return value;
    } else if (!TypedValues.isTrue(value) && !TypedValues.isFalse(value)) {
      throw refusal("The property %s in driverProperties must be true or false.".formatted(name));
    }
    return String.valueOf(TypedValues.isTrue(value));
  }

  private void checkName(String name) throws SQLException {
    // PostgreSQL's driver takes a class for any type under such a name.
    if (names.isEmpty() || names.contains(name) || name.startsWith("datatype.")) {
      return;
    }
    String nearest = Spelling.nearest(name, names);
    boolean isNear = near(name).isPresent();
    if (isNear || knowsAllNames) {
      // What follows a semicolon in a password looks like a name too.
      boolean maySpill =
          !isNear
              && typed.keySet().stream()
                  .anyMatch(other -> !other.equals(name) && Secrets.isSecret(other));
      throw refusal(
          "This driver has no property %s in driverProperties. The nearest is %s. Correct or remove it, or move it to url if the driver reads it all the same."
              .formatted(maySpill ? "like one of those" : name, nearest));
    }
  }

  /** The drivers differ in which of the two they follow. */
  private void checkUrlAgrees(String name, String value) throws SQLException {
    Matcher inUrl = Pattern.compile("(?i)[?&;]" + Pattern.quote(name) + "=([^&;]*)").matcher(url);
    if (inUrl.find() && !inUrl.group(1).equalsIgnoreCase(value)) {
      throw refusal(
          "The property %s has one value in url and another in driverProperties. Remove one."
              .formatted(name));
    }
  }

  private static SQLException refusal(String message) {
    return new SQLException(message, "0A000");
  }
}
