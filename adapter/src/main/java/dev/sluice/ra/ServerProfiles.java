package dev.sluice.ra;

import dev.sluice.internal.server.ServerProfile;
import dev.sluice.internal.server.glassfish.GlassFishProfile;
import dev.sluice.internal.server.glassfish.GlassFishRuntime;
import dev.sluice.internal.server.liberty.LibertyProfile;
import dev.sluice.internal.server.wildfly.WildFlyProfile;
import jakarta.resource.spi.BootstrapContext;

/** Tells which server the adapter is in. */
public final class ServerProfiles {
  private ServerProfiles() {}

  public static ServerProfile of(BootstrapContext context) {
    String name = context.getClass().getName();
    if (name.startsWith("com.sun.enterprise.")) {
      return new GlassFishProfile(GlassFishRuntime.find(context.getClass().getClassLoader()));
    } else if (name.startsWith("org.jboss.")) {
      return new WildFlyProfile();
    }
    return name.startsWith("com.ibm.") ? new LibertyProfile() : new ServerProfile();
  }
}
