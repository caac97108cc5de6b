package dev.sluice.it.payara;

import dev.sluice.Database;
import dev.sluice.it.harness.Lookup;

/** Tells {@link DockerfileIT} which settings have reached the pool {@code jdbc/shop}. */
public class PoolProbe {
  /** Returns the user, the application's name, the pool's size and the connections' lifetime. */
  public String look() {
    Database db = Lookup.named("jdbc/shop", Database.class);
    return "%s, %s, %d, %s"
        .formatted(
            db.queryOne("select current_user", String.class),
            db.queryOne("show application_name", String.class),
            db.stats().limit(),
            db.limits().connMaxLifetime());
  }
}
