package dev.sluice.internal.config;

import dev.sluice.DatabaseException;
import dev.sluice.Limits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The properties of one pool. {@code ra.xml} describes each; a zero duration is no limit. */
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
    boolean isMaxIdleAuto,
    Upkeep upkeep,
    Cluster cluster,
    Duration maxWait,
    Duration connectTimeout,
    Duration validateAfterIdle,
    String initSql,
    SessionReset sessionReset,
    int statementCacheSize,
    Duration deadlockTimeout,
    Duration leakWarningTime,
    Duration recoveryWait) {

  /** The default of {@code maxIdleConns}, as in Go. */
  public static final int MAX_IDLE = 2;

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
    String url = in.url("url");
    String name = in.text("name");
    if (!in.flag("jta", true) && in.flag("xa", false)) {
      throw new DatabaseException(
          "The Sluice properties jta=false and xa=true contradict each other. Remove one.");
    }
    in.atMostOneOf("passwordFile", "credentialsFile", "credentialsClass");
    return new Settings(
        url,
        in.text("user"),
        typed.getOrDefault("password", ""),
        in.path("passwordFile"),
        in.path("credentialsFile"),
        in.text("credentialsClass"),
        in.text("driverClass"),
        PropertyList.parse(in.text("driverProperties")),
        in.flag("jta", true),
        in.flag("xa", false),
        in.text("xaDataSourceClass"),
        in.flag("allowUnrecoverableXa", false),
        name.isEmpty() ? Secrets.label(url) : name,
        new Limits(
            in.countOrAuto("maxOpenConns", 0),
            in.countOrAuto("maxIdleConns", MAX_IDLE),
            in.duration("connMaxIdleTime", Duration.ZERO),
            in.duration("connMaxLifetime", Duration.ZERO)),
        in.isAuto("maxOpenConns"),
        in.isAuto("maxIdleConns"),
        new Upkeep(
            in.count("minIdleConns", 0),
            in.duration("keepAliveTime", Duration.ZERO),
            in.duration("statementTimeout", Duration.ZERO),
            in.duration("slowStatementTime", Duration.ZERO)),
        new Cluster(
            in.flag("shareDatabaseLimit", false),
            in.duration("deadHostTimeout", Duration.ZERO),
            in.names("replicas")),
        in.duration("maxWait", Duration.ofSeconds(60)),
        in.duration("connectTimeout", Duration.ofSeconds(10)),
        in.duration("validateAfterIdle", Duration.ofMillis(500)),
        in.text("initSql"),
        in.choice("sessionReset", SessionReset.AUTO),
        in.count("statementCacheSize", 64),
        in.duration("deadlockTimeout", Duration.ofSeconds(1)),
        in.duration("leakWarningTime", Duration.ZERO),
        in.duration("recoveryWait", Duration.ZERO));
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
