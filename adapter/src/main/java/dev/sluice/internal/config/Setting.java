package dev.sluice.internal.config;

/**
 * The one table of a pool's settings. The build generates the factory's setters and the properties
 * in {@code ra.xml} from it. It compiles this file alone for that, so it may use only the JDK.
 */
public enum Setting {
  URL("url", "", "The JDBC URL, such as jdbc:postgresql://db:5432/bank. Required."),
  USER("user", "", "The database user."),
  PASSWORD("password", "", "The user's password, exactly as typed."),
  PASSWORD_FILE(
      "passwordFile",
      "",
      "A file that holds the password. It is read at each login, so rotation needs no restart, and it wins over password."),
  CREDENTIALS_FILE(
      "credentialsFile",
      "",
      "A file with the lines user=... and password=..., read at each login. It wins over user and password."),
  CREDENTIALS_CLASS(
      "credentialsClass",
      "",
      "A class that gives the user and password at each login: a BiFunction from url and user to a PasswordAuthentication."),
  DRIVER_CLASS(
      "driverClass", "", "The java.sql.Driver class. Empty: the driver that accepts the URL."),
  DRIVER_PROPERTIES(
      "driverProperties",
      "",
      "More properties for the driver, such as ssl=true;ApplicationName=bank."),
  JTA("jta", "true", "false for a pool that never joins a JTA transaction."),
  XA("xa", "false", "true for two-phase commit through the XADataSource of the driver."),
  XA_DATA_SOURCE_CLASS(
      "xaDataSourceClass",
      "",
      "The javax.sql.XADataSource class. Empty: the one that Sluice knows for the URL."),
  ALLOW_UNRECOVERABLE_XA(
      "allowUnrecoverableXa",
      "false",
      "true for a demo: allows two-phase commits that a crash would leave half done for good."),
  NAME("name", "", "A label for messages and metrics. Empty: the server's name for the pool."),
  MAX_OPEN_CONNS(
      "maxOpenConns",
      "0",
      "A tighter cap on open connections than the server's maximum pool size. 0: the server's limit alone. auto: what the database does the most work at."),
  MAX_WAIT(
      "maxWait",
      "60s",
      "The longest wait for a connection, for a call without a deadline. 0: no limit."),
  MAX_WAITERS(
      "maxWaiters",
      "0",
      "How many callers may wait for a connection. Any more fail at once. 0: no limit."),
  MAX_IDLE_CONNS(
      "maxIdleConns",
      "",
      "How many idle connections stay open. 0 keeps none. auto: what recent demand needs. Empty: 2, and auto while that would close connections only to open them again."),
  MIN_IDLE_CONNS("minIdleConns", "0", "How many idle connections are kept open ahead of need."),
  CONN_MAX_IDLE_TIME(
      "connMaxIdleTime",
      "0",
      "Closes a connection that was idle for this long, such as 5m. 0: no limit."),
  CONN_MAX_LIFETIME(
      "connMaxLifetime",
      "0",
      "Closes a connection of this age, such as 30m, once it is not in use. Each lifetime is cut by a random 0 to 10%. 0: no limit."),
  CONNECT_TIMEOUT(
      "connectTimeout",
      "10s",
      "Bounds a login, the wait for a database that is down, and also validation, reset and close. 0: no limit."),
  VALIDATE_AFTER_IDLE(
      "validateAfterIdle",
      "500ms",
      "A connection that was idle for longer is checked before use. 0: always check."),
  KEEP_ALIVE_TIME(
      "keepAliveTime",
      "0",
      "Pings a connection that has been idle for this long, so that no firewall forgets it. 0: off."),
  STATEMENT_TIMEOUT(
      "statementTimeout",
      "0",
      "Stops a statement that runs for this long, unless its caller set a timeout. 0: off."),
  SLOW_STATEMENT_TIME(
      "slowStatementTime",
      "0",
      "Logs a statement that takes this long, without its values. 0: off."),
  INIT_SQL("initSql", "", "SQL that runs on each new or reset connection."),
  SESSION_RESET(
      "sessionReset",
      "auto",
      "When to reset the database session between borrowers: auto (unless it is known to be clean), always, or never."),
  STATEMENT_CACHE_SIZE(
      "statementCacheSize", "64", "How many prepared statements each connection keeps. 0: off."),
  DEADLOCK_TIMEOUT(
      "deadlockTimeout",
      "1s",
      "How long a pool deadlock lasts before one waiter fails with a report. 0: off."),
  LEAK_WARNING_TIME(
      "leakWarningTime",
      "0",
      "Logs where a connection that is held for this long was borrowed. 0: off."),
  RECOVERY_WAIT(
      "recoveryWait",
      "0",
      "How long XA recovery waits for a database that is down. 0: until it is back, which a server whose recovery runs only once needs in order not to split a transaction."),
  SHARE_DATABASE_LIMIT(
      "shareDatabaseLimit",
      "false",
      "true to share the database's connection limit fairly with the other Sluice pools of the same user, in any JVM. PostgreSQL, MySQL and MariaDB."),
  DEAD_HOST_TIMEOUT(
      "deadHostTimeout",
      "0",
      "Give up a host that has not answered for this long, such as 5s, and go to the next host of the url. 0 is never."),
  REPLICAS(
      "replicas",
      "",
      "The JNDI names of the standbys' Sluice pools, separated by commas. Database.replica() reads from them.");

  private final String property;
  private final String defaultValue;
  private final String description;

  Setting(String property, String defaultValue, String description) {
    this.property = property;
    this.defaultValue = defaultValue;
    this.description = description;
  }

  /** Returns the default, as an admin would type it. It is empty if there is none. */
  public String defaultValue() {
    return defaultValue;
  }

  public String description() {
    return description;
  }

  /** Returns whether a console should hide its value. */
  public boolean isConfidential() {
    return this == PASSWORD;
  }

  /** Returns the property's name. */
  @Override
  public String toString() {
    return property;
  }
}
