package dev.sluice.it.databases.rig;

import java.util.Locale;

/**
 * What a pool is for. Each database has one pool for each purpose, and each pool has a database
 * user of the same name, so that the database can count that pool's sessions.
 */
public enum Purpose {
  /** Default settings. */
  LOCAL,
  /** {@code xa=true}. */
  XA,
  /** Default settings, and room for twenty connections. */
  WIDE,
  /** Default settings that no case has changed before, and the server's default size. */
  UNTUNED,
  /** XA, an {@code initSql} that {@link Layout#initSetting} shows, and a short connect timeout. */
  TUNED,
  /** A local pool with a short connect timeout. */
  HASTY,
  /** The password is in {@link Layout#passwordFile}. */
  ROTATING,
  /** On PostgreSQL, the driver keeps each session read-only. */
  READ_ONLY,
  /** The container passes the login. */
  SIGN_ON;

  /** The name of the pool and of its user. */
  public String nameOn(Engine engine) {
    return (engine + "_" + this).toLowerCase(Locale.ROOT);
  }

  /** The server's maximum pool size. */
  public int size() {
    return switch (this) {
      case WIDE -> 20;
      case UNTUNED -> 32;
      default -> 4;
    };
  }
}
