package dev.sluice.it.payara;

import dev.sluice.Database;
import dev.sluice.cdi.FromPool;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;

/** A web module's beans that have a pool injected, under each kind of name. */
public final class PoolUsers {
  private PoolUsers() {}

  @RequestScoped
  public static class WebUser {
    @Inject
    @FromPool("java:app/jdbc/shared")
    Database db;
  }

  @RequestScoped
  public static class GlobalUser {
    @Inject
    @FromPool("jdbc/global")
    Database db;
  }

  @RequestScoped
  public static class ModuleUser {
    @Inject
    @FromPool("java:module/jdbc/own")
    Database db;
  }
}
