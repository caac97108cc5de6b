package dev.sluice.it.payara;

import dev.sluice.Database;
import dev.sluice.cdi.FromPool;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import jakarta.resource.ConnectionFactoryDefinition;

/** Session beans that have a pool injected, under each kind of name. */
public final class PoolEjbs {
  private PoolEjbs() {}

  @Stateless
  public static class EjbUser {
    @Inject
    @FromPool("java:app/jdbc/shared")
    Database db;
  }

  @Stateless
  @ConnectionFactoryDefinition(
      name = "java:comp/env/jdbc/mine",
      interfaceName = "dev.sluice.Database",
      resourceAdapter = "sluice",
      properties = "url=jdbc:h2:mem:mine")
  public static class EjbWithItsOwn {
    @Inject
    @FromPool("java:comp/env/jdbc/mine")
    Database db;
  }
}
