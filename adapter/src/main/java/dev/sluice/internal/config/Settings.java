package dev.sluice.internal.config;

import dev.sluice.DatabaseException;
import dev.sluice.Limits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The properties of one pool. {@link Setting} describes each, and a zero duration is no limit. */
public record Settings(
    String url,
    String user,
    String password,
    @Nullable Path passwordFile,
    @Nullable Path credentialsFile,
    String credentialsClass,
    String driverClass,
    Map<String, String> driverProperties,
    boolean jta,
    boolean xa,
    String xaDataSourceClass,
    boolean allowUnrecoverableXa,
    String name,
    Limits limits,
    boolean isMaxOpenAuto,
    MaxIdle maxIdle,
    Upkeep upkeep,
    Cluster cluster,
    Duration maxWait,
    int maxWaiters,
    Duration connectTimeout,
    Duration validateAfterIdle,
    String initSql,
    SessionReset sessionReset,
    int statementCacheSize,
    Duration deadlockTimeout,
    Duration leakWarningTime,
    Duration recoveryWait) {

  /** How many idle connections a quiet pool keeps if no number is set, as in Go. */
  public static final int MAX_IDLE = 2;

  /** What {@code maxIdleConns} is set to. */
  public enum MaxIdle {
    UNSET,
    AUTO,
    NUMBER
  }

  /** What a pool does for its operator, each off at 0. */
  public record Upkeep(
      int minIdleConns,
      Duration keepAliveTime,
      Duration statementTimeout,
      Duration slowStatementTime) {}

  /** What a pool does beside other pools and hosts, each off by default. */
  public record Cluster(
      boolean shareDatabaseLimit, Duration deadHostTimeout, List<String> replicas) {
    /** Leaves out the replicas, which may be URLs. */
    @Override
    public String toString() {
      return "Cluster";
    }
  }

  /** When a database session is reset between borrowers. */
  public enum SessionReset {
    AUTO,
    ALWAYS,
    NEVER
  }

  /**
   * Parses the properties as an admin typed them.
   *
   * @throws DatabaseException that names the property, its value and a good example
   */
  public static Settings parse(Map<String, String> typed) {
    TypedValues in = new TypedValues(typed);
    String url = in.url(Setting.URL);
    String name = in.text(Setting.NAME);
    if (!in.flag(Setting.JTA) && in.flag(Setting.XA)) {
      throw new DatabaseException(
          "The Sluice properties jta=false and xa=true contradict each other. Remove one.");
    }
    in.atMostOneOf(Setting.PASSWORD_FILE, Setting.CREDENTIALS_FILE, Setting.CREDENTIALS_CLASS);
    MaxIdle typedIdle = in.isAuto(Setting.MAX_IDLE_CONNS) ? MaxIdle.AUTO : MaxIdle.NUMBER;
    MaxIdle maxIdle = in.text(Setting.MAX_IDLE_CONNS).isEmpty() ? MaxIdle.UNSET : typedIdle;
    return new Settings(
        url,
        in.text(Setting.USER),
        typed.getOrDefault("password", ""),
        in.path(Setting.PASSWORD_FILE),
        in.path(Setting.CREDENTIALS_FILE),
        in.text(Setting.CREDENTIALS_CLASS),
        in.text(Setting.DRIVER_CLASS),
        PropertyList.parse(in.text(Setting.DRIVER_PROPERTIES)),
        in.flag(Setting.JTA),
        in.flag(Setting.XA),
        in.text(Setting.XA_DATA_SOURCE_CLASS),
        in.flag(Setting.ALLOW_UNRECOVERABLE_XA),
        name.isEmpty() ? Secrets.label(url) : name,
        new Limits(
            in.countOrAuto(Setting.MAX_OPEN_CONNS),
            maxIdle == MaxIdle.NUMBER ? in.countOrAuto(Setting.MAX_IDLE_CONNS) : MAX_IDLE,
            in.duration(Setting.CONN_MAX_IDLE_TIME),
            in.duration(Setting.CONN_MAX_LIFETIME)),
        in.isAuto(Setting.MAX_OPEN_CONNS),
        maxIdle,
        new Upkeep(
            in.count(Setting.MIN_IDLE_CONNS),
            in.duration(Setting.KEEP_ALIVE_TIME),
            in.duration(Setting.STATEMENT_TIMEOUT),
            in.duration(Setting.SLOW_STATEMENT_TIME)),
        new Cluster(
            in.flag(Setting.SHARE_DATABASE_LIMIT),
            in.duration(Setting.DEAD_HOST_TIMEOUT),
            in.names(Setting.REPLICAS)),
        in.duration(Setting.MAX_WAIT),
        in.count(Setting.MAX_WAITERS),
        in.duration(Setting.CONNECT_TIMEOUT),
        in.duration(Setting.VALIDATE_AFTER_IDLE),
        in.text(Setting.INIT_SQL),
        in.choice(Setting.SESSION_RESET, SessionReset.class),
        in.count(Setting.STATEMENT_CACHE_SIZE),
        in.duration(Setting.DEADLOCK_TIMEOUT),
        in.duration(Setting.LEAK_WARNING_TIME),
        in.duration(Setting.RECOVERY_WAIT));
  }

  /** Returns whether {@code value} says no more than leaving the property out would. */
  public static boolean isDefault(String property, String value) {
    Map<String, String> least = Map.of("url", "jdbc:");
    Map<String, String> withIt = new HashMap<>(least);
    withIt.put(property, value);
    try {
      return parse(withIt).equals(parse(least));
    } catch (DatabaseException badValue) {
      return false;
    }
  }

  /** Reads {@code xa} alone, for a server that asks before the other properties matter. */
  public static boolean asksForXa(Map<String, String> typed) {
    return TypedValues.isTrue(typed.getOrDefault("xa", ""));
  }

  /** Reads {@code jta} alone, likewise. */
  public static boolean asksForNoJta(Map<String, String> typed) {
    return TypedValues.isFalse(typed.getOrDefault("jta", ""));
  }

  /** Returns whether the pool has work to do before its first caller comes. */
  public static boolean asksForWarmth(Map<String, String> typed) {
    return !isDefault("minIdleConns", typed.getOrDefault("minIdleConns", ""));
  }

  /** Leaves out every value that may hold a secret. */
  @Override
  public String toString() {
    return "Settings[" + name + "]";
  }
}
